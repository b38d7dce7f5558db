"""The Markov chain of a given policy, as a model with one choice in each state."""

from typing import Any

from .. import meter
from ..reading import integers
from ..refusal import Invalid, need
from .model import Model
from .vectors import longest

Mix = dict[int, int]  # {choice: k} stands for the sum of k times the weights of each choice


def read_mixes(model: Model, policy: Any) -> list[Mix]:
    """The policy is one weight per choice, in proportion to its probability within the state."""
    weights = integers(policy, "policy", model.choices)
    need(min(weights) >= 0, "policy must not be negative")
    mixes, bits = [], longest(weights) + model.bits
    for s in range(model.states):
        mix = {c: weights[c] for c in model.choices_of(s) if weights[c]}
        if not mix:
            raise Invalid(f"policy takes no action in state {s}")
        if len(mix) > 1:  # bring their rows to one total
            common = meter.common_multiple(map(model.total, mix), len(mix))
            meter.pay_for_products(len(mix), common.bit_length(), bits)
            meter.pay_for_keeping(len(mix), common.bit_length())
            mix = {c: weight * (common // model.total(c)) for c, weight in mix.items()}
        mixes.append(mix)
    return mixes


def mixed_row(model: Model, mix: Mix) -> dict[int, int]:
    """The weight of each successor."""
    row: dict[int, int] = {}
    for choice, k in mix.items():
        for t, weight in zip(model.successors(choice), model.weights(choice), strict=True):
            row[t] = row.get(t, 0) + k * weight
    return row


def chain_of(model: Model, mixes: list[Mix]) -> Model:
    bits = longest([k for mix in mixes for k in mix.values()])
    meter.pay_for_products(len(model.weight), bits, model.bits)
    meter.need_memory(min(len(model.weight), model.states**2), bits + model.bits)
    first_entry = [0]
    successor: list[int] = []
    weight: list[int] = []
    for mix in mixes:
        row = mixed_row(model, mix)
        successor += row.keys()
        weight += row.values()
        first_entry.append(len(weight))
    return Model(list(range(model.states + 1)), [0] * model.states, first_entry, successor, weight)
