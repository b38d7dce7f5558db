"""Values and occupancy in one episode.

    Q(s,a) = l(s,a) + sum_s' P(s'|s,a) V(s')      V(s) = <pi(s), Q(s)>      V(terminal) = 0

These formulas only add and multiply, so they also run on polynomials. They take tables as they
are: `Layout.kernel`, `Layout.losses` and `Layout.policy` are what checks a table.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from superlevel.episodic.layout import Kernel, Layout
from superlevel.exact.numbers import Table

Vector = Sequence[Fraction]

ZERO, ONE = Fraction(0), Fraction(1)


class ValueFunctions(NamedTuple):
    """`v` ends with the terminal state's 0."""

    q: Table
    v: tuple[Fraction, ...]


def inner(weights: Vector, values: Vector) -> Fraction:
    products = [w * x for w, x in zip(weights, values, strict=True) if w and x]
    return sum(products[1:], products[0]) if products else ZERO


def backward(
    layout: Layout, kernel: Kernel, losses: Table, choose: Callable[[int, Vector], Fraction]
) -> ValueFunctions:
    """The recursion with V(s) = choose(s, Q(s))."""
    q: list[tuple[Fraction, ...]] = [()] * (layout.states - 1)
    v = [ZERO] * layout.states
    for s in reversed(range(layout.states - 1)):
        ahead = layout.successors(s)
        future = v[ahead.start : ahead.stop]
        rows = zip(losses[s], kernel[s], strict=True)
        q[s] = tuple([loss + inner(row, future) for loss, row in rows])
        v[s] = choose(s, q[s])
    return ValueFunctions(tuple(q), tuple(v))


def evaluate(layout: Layout, kernel: Kernel, losses: Table, policy: Table) -> ValueFunctions:
    return backward(layout, kernel, losses, lambda s, q: inner(policy[s], q))


def optimal_values(layout: Layout, kernel: Kernel, losses: Table) -> ValueFunctions:
    return backward(layout, kernel, losses, lambda s, q: min(q))


def visits(layout: Layout, kernel: Kernel, policy: Table) -> tuple[Fraction, ...]:
    """The probability of passing through each state but the terminal one."""
    chance = [ONE]
    for here in layout.ranges[:-2]:
        flows = [chance[s] * p for s in here for p in policy[s]]
        rows = [row for s in here for row in kernel[s]]
        chance += [inner(flows, column) for column in zip(*rows, strict=True)]
    return tuple(chance)


def occupancy(layout: Layout, kernel: Kernel, policy: Table) -> Table:
    """The probability of playing each action in each state. Each layer adds up to 1."""
    rows = zip(visits(layout, kernel, policy), policy, strict=True)
    return tuple(tuple(chance * p for p in row) for chance, row in rows)
