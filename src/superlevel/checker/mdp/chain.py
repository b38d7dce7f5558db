"""The Markov chain of a given policy, and its stationary distributions."""

from typing import Any

from ..meter import common_multiple
from ..reading import fields, integers, items, show
from ..refusal import need
from .graphs import all_reach, reached
from .model import Model


def mixture(model: Model, policy: Any) -> list[dict[int, int]]:
    """For each state, `{choice: k}`: its row is the sum of k times the weights of each choice.

    The policy is one weight per choice, in proportion to its probability within the state.
    """
    weights = integers(policy, "policy", model.choices)
    need(min(weights) >= 0, "policy must not be negative")
    mixed = []
    for s in range(model.states):
        totals = {c: sum(model.row(c)[1]) for c in model.choices_of(s) if weights[c]}
        need(len(totals) > 0, f"policy takes no action in state {s}")
        common = common_multiple(totals.values(), len(totals))
        mixed.append({c: weights[c] * common // total for c, total in totals.items()})
    return mixed


def mixed_row(model: Model, mix: dict[int, int]) -> dict[int, int]:
    row: dict[int, int] = {}
    for choice, k in mix.items():
        for t, weight in zip(*model.row(choice), strict=True):
            row[t] = row.get(t, 0) + k * weight
    return row


def stationary(problem: Any, witness: Any) -> str:
    """Each class has weights x, and the probability of s is in proportion to x(s) total(s)."""
    document, policy = fields(problem, "problem", "model", "policy")
    model = Model(document)
    rows = [mixed_row(model, mix) for mix in mixture(model, policy)]
    recurrent: set[int] = set()
    shown = []
    for k, listed in enumerate(items(fields(witness, "witness", "classes")[0], "classes")):
        where = f"classes[{k}]"
        members, masses = fields(listed, where, "states", "masses")
        members = integers(members, f"{where}.states")
        mass = dict(zip(members, integers(masses, f"{where}.masses", len(members)), strict=True))
        need(0 <= members[0] < model.states, f"{where} names a state that does not exist")
        need(members == sorted(reached(members[:1], rows)), f"{where} is not one closed class")
        need(recurrent.isdisjoint(members), f"{where} repeats a class")
        need(min(mass.values()) > 0, f"{where}.masses must be positive")
        outflow = {s: x * sum(rows[s].values()) for s, x in mass.items()}
        inflow = dict.fromkeys(members, 0)
        for s, x in mass.items():
            for t, weight in rows[s].items():
                inflow[t] += x * weight
        need(inflow == outflow, f"{where} breaks flow balance")
        recurrent.update(members)
        if k < 3:
            whole = sum(outflow.values())
            first = [f"{show(outflow[s], whole)} at state {s}" for s in members[:4]]
            shown.append(f"({', '.join(first)}{', ...' * (len(members) > 4)})")
    need(all_reach(recurrent, rows), "a recurrent class is missing")
    if k == 0:
        return f"the policy has exactly one stationary distribution: {shown[0]}"
    return (
        f"the policy has {k + 1} recurrent classes, and its stationary distributions are the"
        f" mixtures of {', '.join(shown)}{', ...' * (k > 2)}"
    )
