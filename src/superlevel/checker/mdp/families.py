"""Rules for counterexamples: the return of one policy, and a bound over a family of policies.

Returns are long-run averages from a start distribution, uniform unless one is given. The rules
hold in any finite model, also where the return jumps as a policy changes.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import prod
from operator import mul
from typing import Any

from ..reading import fields, index, items, rationals
from ..refusal import need
from .flows import start_of
from .graphs import need_always_irreducible, successor_sets
from .model import Model

MAX_STATES = 12
MAX_POLICIES = 4096
MAX_STEPS = 5_000_000  # products of rationals in one rule
Vector = Sequence[Fraction]


def need_steps(count: int) -> None:
    need(count <= MAX_STEPS, f"a rule would take more than {MAX_STEPS} steps")


def dot(left: Iterable[Fraction], right: Iterable[Fraction]) -> Fraction:
    return sum(map(mul, left, right), Fraction())


def state_of(model: Model, choice: int) -> int:
    return bisect_right(model.first_choice, choice) - 1


def excess(model: Model, rewards: Vector, bias: Vector, gain: Vector) -> list[Fraction]:
    """Per choice, r + Ph - h - g."""
    return [
        rewards[c] + model.expected(c, bias) - bias[s] - gain[s]
        for s in range(model.states)
        for c in model.choices_of(s)
    ]


def deterministic_policies(model: Model) -> list[tuple[int, ...]]:
    need(model.states <= MAX_STATES, f"this kind takes at most {MAX_STATES} states")
    offered = [model.choices_of(s) for s in range(model.states)]
    few = prod(map(len, offered)) <= MAX_POLICIES
    need(few, f"this kind takes at most {MAX_POLICIES} deterministic policies")
    return list(product(*offered))


def kept_assumptions(model: Model, initial: Any) -> tuple[list[Fraction], str]:
    """The start distribution, and the words for what was established."""
    onward = successor_sets(model)
    for policy in deterministic_policies(model):
        successors = [onward[choice] for choice in policy]
        for s in range(model.states):
            # In a periodic closed class, the states after k and after k + 1 steps never overlap.
            before, after, steps = {s}, successors[s], 0
            while before.isdisjoint(after):
                need(steps < model.states**2, f"some policy is periodic from state {s}")
                before, after, steps = after, {u for t in after for u in successors[t]}, steps + 1
    shares, whole = start_of(model.states, initial)
    start = [Fraction(share, whole) for share in shares]
    if initial is None:
        need_always_irreducible(model)
        return start, "every policy is irreducible and aperiodic"
    return start, "every policy is aperiodic, and returns count from the given start"


def aliased_choices(model: Model, aliased: Any) -> list[int]:
    """The first choice of each of the states that look alike, which offer the same actions."""
    states = [index(s, "a state in aliased", model.states) for s in items(aliased, "aliased")]
    need(len(set(states)) == len(states) > 1, "aliased must list two or more different states")
    offered = {tuple(model.action[c] for c in model.choices_of(s)) for s in states}
    need(len(offered) == 1, "aliased states must offer the same actions")
    need(all(len(set(own)) == len(own) for own in offered), "an aliased state repeats an action")
    return [model.first_choice[s] for s in states]


def need_alike(model: Model, policy: Vector, firsts: Sequence[int], where: str) -> None:
    rows = {tuple(policy[c] for c in model.choices_of(state_of(model, f))) for f in firsts}
    need(len(rows) <= 1, f"{where} tells aliased states apart")


def need_occupancy(
    model: Model, start: Vector, policy: Vector, witness: Any, where: str
) -> list[Fraction]:
    """If m = mP and m + y = start + yP, then m is the long-run distribution from the start."""
    listed = fields(witness, where, "stationary", "deviation")
    stationary, deviation = (rationals(item, where, model.states) for item in listed)
    occupancy, moved = [], [[Fraction()] * model.states for _ in range(2)]
    for choice, share in enumerate(policy):
        s, (successors, weights) = state_of(model, choice), model.row(choice)
        occupancy.append(stationary[s] * share)
        unit = share / sum(weights)
        for t, weight in zip(successors, weights, strict=True):
            moved[0][t] += stationary[s] * unit * weight
            moved[1][t] += deviation[s] * unit * weight
    need(moved[0] == stationary, f"{where} is not stationary")
    reached = all(stationary[s] + deviation[s] == start[s] + y for s, y in enumerate(moved[1]))
    need(reached, f"{where} is not the long-run distribution from the start")
    return occupancy


def need_cover(
    model: Model,
    tied: Sequence[int],
    span: tuple[Fraction, Fraction],
    rewards: Sequence[Vector],
    level: Fraction,
    witness: Any,
    *,
    start: Vector | None = None,
    strict: bool = False,
) -> None:
    """Every policy that gives the tied choices one common probability, which lies in the span,
    has a return of at most the level (or, if strict, below it) under one of the rewards.
    """
    lead = {state_of(model, choice): choice for choice in tied}
    need(len(lead) == len(tied), "two tied choices belong to one state")
    need(all(len(model.choices_of(s)) > 1 for s in lead), "a tied state has only one action")
    start = start or [Fraction(1, model.states)] * model.states
    # In a tied state a policy mixes the tied choice with the others. Elsewhere it is free.
    mixes = [(lead.get(state_of(model, c), c), c) for c in range(model.choices) if c not in tied]
    listed, pieces = fields(witness, "cover", "cuts", "pieces")
    cuts = rationals(listed, "cover.cuts")
    rising = (cuts[0], cuts[-1]) == span and all(low < high for low, high in pairwise(cuts))
    need(rising, "cover.cuts must rise strictly from one end of the span to the other")
    parts = list(pairwise(sorted(cuts * 2)))  # each cut alone, and the open intervals between
    pieces = [items(piece, "a piece") for piece in items(pieces, "cover.pieces", len(parts))]
    need_steps(sum(map(len, pieces)) * (len(model.weight) + model.choices * (len(rewards) + 16)))
    for (low, high), piece in zip(parts, pieces, strict=True):
        terms = [_term(model, rewards, level, start, term) for term in piece]
        some = any(value < 0 if strict else weight > 0 for weight, value, _ in terms)
        need(some, "a piece of the cover does not establish the bound")
        # With p = y low + x high, term k is the coefficient of x^k y^(n-k), and x, y > 0.
        blank = [Fraction()] * model.choices
        for inequality in range(2):
            padded = [blank, *(term[2][inequality] for term in terms), blank]
            for (before, now), (c, other) in product(pairwise(padded), mixes):
                at_low = low * now[c] + (1 - low) * now[other]
                at_high = high * before[c] + (1 - high) * before[other]
                need(at_low + at_high <= 0, "a piece of the cover breaks a Bellman inequality")


def _term(
    model: Model, rewards: Sequence[Vector], level: Fraction, start: Vector, term: Any
) -> tuple[Fraction, Fraction, tuple[Vector, Vector]]:
    """The total weight, the gain from the start, and per choice Pg - g and r + Ph - h - g."""
    listed = fields(term, "a term", "weights", "gain", "bias")
    weights = rationals(listed[0], "a term's weights", len(rewards))
    gain, bias = (rationals(item, "a term's gain or bias", model.states) for item in listed[1:])
    need(min(weights) >= 0, "a term has a negative weight")
    need(dot(start, gain) <= 0, "a term's gain from the start is positive")
    mixed = [dot(weights, (each[c] - level for each in rewards)) for c in range(model.choices)]
    drift = excess(model, [Fraction()] * model.choices, gain, [Fraction()] * model.states)
    advantage = excess(model, mixed, bias, gain)
    return sum(weights, Fraction()), dot(start, gain), (drift, advantage)
