"""Rules on vectors over choices, kept as integers over one denominator; and the restart kernel."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from math import gcd
from operator import mul
from typing import Any

from ..meter import common_multiple, need_memory
from ..reading import (
    Vector,
    discount_factor,
    distribution,
    need_distribution,
    rational,
    show,
    vector,
)
from ..refusal import need
from .model import Model

MAX_RESTART_ENTRIES = 5_000_000


def start_of(states: int, initial: Any) -> Vector:
    return ([1] * states, states) if initial is None else distribution(initial, "initial", states)


def restart_terms(states: int, discount: Any, initial: Any) -> tuple[Fraction, list[int], int, str]:
    """The discount (1 if there is none), the start as shares of a whole, and what a return is."""
    shares, whole = start_of(states, initial)
    if discount is None:
        need(initial is None, "initial has no meaning without a discount")
        return Fraction(1), shares, whole, "average reward"
    g = discount_factor(discount)
    origin = "a uniform" if initial is None else "the given"
    words = f"return ({show(1 - g)} times the sum discounted by {show(g)} from {origin} start)"
    return g, shares, whole, words


def restarted(document: Any, discount: Any, initial: Any) -> tuple[Model, str]:
    """The model, or with a discount g its kernel g P + (1 - g) start; and what a return is."""
    model = Model(document)
    g, shares, whole, words = restart_terms(model.states, discount, initial)
    if g == 1:
        return model, words
    added = model.choices * sum(map(bool, shares))
    need(added <= MAX_RESTART_ENTRIES, "the restart kernel is too large")
    need_memory(added + len(model.weight), (g.denominator * whole * max(model.weight)).bit_length())
    start = {t: (g.denominator - g.numerator) * share for t, share in enumerate(shares) if share}
    rows = []
    for successors, weights in map(model.row, range(model.choices)):
        total = sum(weights)
        rows.append({t: share * total for t, share in start.items()})
        for t, weight in zip(successors, weights, strict=True) if g else ():
            rows[-1][t] = rows[-1].get(t, 0) + g.numerator * whole * weight
    entries = {
        "first_entry": [0, *accumulate(map(len, rows))],
        "successor": [t for row in rows for t in row],
        "weight": [weight for row in rows for weight in row.values()],
    }
    return Model(document | entries), words


def aligned(*vectors: Vector) -> tuple[list[list[int]], int]:
    """The vectors' numerators over one denominator."""
    nonzero = sum(len(xs) - xs.count(0) for xs, _ in vectors)
    common = common_multiple((scale for _, scale in vectors), nonzero)
    factors = [common // scale for _, scale in vectors]
    return [[x * k for x in xs] for (xs, _), k in zip(vectors, factors, strict=True)], common


def single(value: Fraction) -> Vector:
    return [value.numerator], value.denominator


def inner(left: Vector, right: Vector) -> Fraction:
    return Fraction(sum(map(mul, left[0], right[0])), left[1] * right[1])


def largest_size(values: Vector) -> Fraction:
    return Fraction(max(map(abs, values[0])), values[1])


def least(weights: Iterable[int], lows: Iterable[Any], highs: Iterable[Any]) -> Any:
    """The minimum of <weights, x> for x from lows to highs, where None is no limit."""
    ends = [(w, a if w > 0 else b) for w, a, b in zip(weights, lows, highs, strict=True) if w]
    need(all(end is not None for _, end in ends), "the multipliers leave the return unbounded")
    return sum(w * end for w, end in ends)


def between(values: Iterable[Any], scale: int, lows: Iterable[Any], highs: Iterable[Any]) -> bool:
    """Each value, over the scale, is within its limits, where None is no limit."""
    return all(
        (low is None or low * scale <= x) and (high is None or x <= high * scale)
        for x, low, high in zip(values, lows, highs, strict=True)
    )


def need_circulation(model: Model, flow: list[int], where: str) -> None:
    """What enters each state also leaves it."""
    rows = list(map(model.row, range(model.choices)))
    totals = [sum(weights) for _, weights in rows]
    needed = (total // gcd(mass, total) for mass, total in zip(flow, totals, strict=True))
    scale = common_multiple(needed, model.states)
    net = [-scale * sum(map(flow.__getitem__, model.choices_of(s))) for s in range(model.states)]
    for mass, total, row in zip(flow, totals, rows, strict=True):
        share = mass * scale // total
        for t, weight in zip(*row, strict=True) if share else ():
            net[t] += share * weight
    need(not any(net), f"{where} breaks flow balance")


def need_balance(model: Model, occupancy: Sequence[Fraction], where: str) -> None:
    need_distribution(occupancy, where)
    need_circulation(model, [mass for [mass] in aligned(*map(single, occupancy))[0]], where)


def advantages(model: Model, reward: Vector, bias: Any, gain: Any) -> Vector:
    """r(s, a) + E bias(next) - bias(s) - gain, each times its choice's total weight."""
    potential, level = vector(bias, "bias", model.states), single(rational(gain, "gain"))
    (r, h, [g]), scale = aligned(reward, potential, level)
    need_memory(model.choices, max(map(abs, [g, *h])).bit_length())
    found = []
    for s in range(model.states):
        for choice in model.choices_of(s):
            successors, weights = model.row(choice)
            onward = sum(map(mul, weights, map(h.__getitem__, successors)))
            found.append(onward + sum(weights) * (r[choice] - h[s] - g))
    return found, scale
