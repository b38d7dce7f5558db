"""From a raw model to a checked, exact one, on arrays, with the repairs that its floats need."""

import math
from fractions import Fraction

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import readable
from superlevel.formats.limits import common_denominator
from superlevel.formats.models.raw import Graph, RawModel
from superlevel.formats.numbers.distributions import (
    ROOM,
    BadSum,
    as_fractions,
    merged,
    offsets,
    to_weights,
)
from superlevel.formats.numbers.rationals import Rationals, read_rationals
from superlevel.tabular.model import MDP, Integers

Scaled = tuple[Integers, int]  # numerators over one denominator


def convert(raw: RawModel, normalize: bool) -> MDP:
    states, actions, *indices, successor = raw.graph
    state, action, first = (np.asarray(each, dtype=np.int64) for each in indices)
    successor = np.array(successor, dtype=np.int64)  # `merged` must not write into the user's own
    graph = Graph(states, actions, state, action, first, successor)
    probability = read_rationals(raw.probability)
    rewards = list(map(read_rationals, raw.rewards))
    entry_rewards = read_rationals(raw.entry_rewards) if raw.entry_rewards else None
    first_choice = _first_choice(graph)
    signs = probability.signs
    _check_entries(graph, probability, signs)
    if not signs.all():
        kept = signs > 0
        first, successor = offsets(kept)[first], successor[kept]
        graph = graph._replace(first_entry=first, successor=successor)
        probability, entry_rewards = probability[kept], entry_rewards and entry_rewards[kept]
    try:
        weight, notes = to_weights(first, probability, graph.choice_name, normalize)
    except BadSum as error:
        raise InputError(f"{error}. {_advice(graph, probability)}") from None
    repairs = probability.repairs("probability") + notes
    for numbers in filter(None, [*rewards, entry_rewards]):
        repairs += numbers.repairs("reward")
    parts = list(map(_over_one_denominator, rewards))
    if entry_rewards:
        parts.append(_averaged(first, weight, entry_rewards))
    numerators, denominator = _added(parts, len(state))
    initial, notes = _initial(raw, normalize)
    first, successor, weight = merged(first, successor, weight)
    return MDP.from_sparse(
        first_choice=first_choice,
        action=action,
        first_entry=first,
        successor=successor,
        weight=_narrowest(weight),
        reward_numerators=_narrowest(numerators),
        reward_denominator=denominator,
        actions=actions.size,
        initial=initial,
        repairs=(*repairs, *notes),
    )


def _first_choice(graph: Graph) -> Integers:
    offered = np.bincount(graph.state, minlength=graph.states.size)
    if not offered.all():
        raise InputError(
            f"state {graph.states.label(int(np.argmin(offered)))} has no available action; "
            "if it is terminal, give it one that stays there with reward 0"
        )
    return offsets(offered)


def _check_entries(graph: Graph, probability: Rationals, signs: Integers) -> None:
    states, successor = graph.states, graph.successor
    if (stray := (successor < 0) | (successor >= states.size)).any():
        i = int(np.argmax(stray))
        raise InputError(
            f"{graph.owner_name(i)} leads to state {successor[i]}, "
            f"but the states are 0 to {states.size - 1}"
        )
    if (signs < 0).any():
        i = int(np.argmin(signs))
        raise InputError(
            f"{graph.owner_name(i)} gives state {states.label(successor[i])} the negative "
            f"probability {readable(probability.value(probability.codes[i]))}"
        )


def _advice(graph: Graph, probability: Rationals) -> str:
    """What to do about rows that do not sum to 1."""
    top, bottom = probability.numerator, probability.denominator
    size = (np.minimum(top, bottom) / bottom).astype(float)[probability.codes]
    lengths = np.diff(graph.first_entry)
    into = np.repeat(graph.action, lengths) * graph.states.size + graph.successor
    columns = np.bincount(np.unique(into, return_inverse=True)[1], size)
    rows = np.diff(np.append(0, np.cumsum(size))[graph.first_entry])
    fits = len(columns) == len(rows) and (np.abs(columns - 1) < 1e-6).all()
    if fits and (np.abs(rows - 1) > 1e-5).any():
        return "The columns sum to 1, so the transpose would fit: swap state and next (--axes)"
    if not lengths.all():
        return "Mark an unavailable action with null, or with a reward of -inf"
    return "Correct the model, or ask for rescaling with --normalize"


def _initial(raw: RawModel, normalize: bool) -> tuple[dict[int, Fraction] | None, list[str]]:
    if raw.initial is None:
        return None, []
    where = "the initial distribution"
    starts, shares = np.array(raw.initial[0], dtype=np.int64), read_rationals(raw.initial[1])
    if (negative := shares.signs < 0).any():
        state = raw.graph.states.label(starts[np.argmax(negative)])
        raise InputError(f"{where} gives state {state} a negative probability")
    [row], notes = as_fractions(offsets([len(starts)]), starts, shares, lambda _: where, normalize)
    return row, shares.repairs("initial probability") + notes


def _added(parts: list[Scaled], count: int) -> Scaled:
    """Their sum, over the least denominator."""
    denominator = math.lcm(*(scale for _, scale in parts))
    total: Integers = np.zeros(count, dtype=np.int64)
    for numerators, scale in parts:
        total = total + _times(numerators, np.array([denominator // scale], dtype=object))
    shared = math.gcd(denominator, int(np.gcd.reduce(total))) if denominator > 1 else 1
    if shared > 1:
        total = (total if shared < ROOM else total.astype(object)) // shared
    return total, denominator // shared


def _largest(values: Integers) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def _narrowest(values: Integers) -> Integers:
    small = values.dtype == object and _largest(values) < ROOM
    return values.astype(np.int64) if small else values


def _times(left: Integers, right: Integers, terms: int = 1) -> Integers:
    """The products, in int64 only if a sum of `terms` of them cannot overflow."""
    fits = max(_largest(left), 1) * max(_largest(right), 1) * terms < ROOM
    kind = np.int64 if fits else object
    product: Integers = left.astype(kind, copy=False) * right.astype(kind, copy=False)
    return product


def _rescaled(top: Integers, bottom: Integers, count: int) -> Scaled:
    distinct = set(bottom.tolist()) if bottom.dtype == object else np.unique(bottom).tolist()
    common = common_denominator(distinct, count, "the rewards")
    return _times(top, common // (bottom if common < ROOM else bottom.astype(object))), common


def _over_one_denominator(rewards: Rationals) -> Scaled:
    numerators, common = _rescaled(rewards.numerator, rewards.denominator, len(rewards.codes))
    return numerators[rewards.codes], common


def _averaged(first: Integers, weight: Integers, rewards: Rationals) -> Scaled:
    """Each choice's expected reward, from those of its entries."""
    numerators, scale = _over_one_denominator(rewards)
    starts, lengths = first[:-1], np.diff(first)
    if (numerators == np.repeat(numerators[starts], lengths)).all():
        return numerators[starts], scale
    top = np.add.reduceat(_times(numerators, weight, int(lengths.max())), starts)
    bottom = np.add.reduceat(weight, starts)
    shared = np.gcd(top, bottom)
    numerators, common = _rescaled(top // shared, bottom // shared, len(starts))
    return numerators, common * scale
