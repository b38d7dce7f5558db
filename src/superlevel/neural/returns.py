"""What a network earns, in rigorous balls, since softmax leaves the rationals."""

import copy
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from superlevel.checker.mdp.graphs import reached
from superlevel.errors import InputError
from superlevel.exact.graphs import closed_components
from superlevel.exact.numbers import Number, Table, to_flint
from superlevel.neural.conditions import require_fit
from superlevel.neural.network import Network
from superlevel.tabular.chains import checked_discount, restart
from superlevel.tabular.model import MDP, TableLike

BITS = 96
Balls = list[list[Any]]
Rows = dict[int, dict[int, Any]]  # for each state, the probability of each successor


class Bounds(NamedTuple):
    """A real number lies between these two."""

    lower: Fraction
    upper: Fraction

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)


def refined(compute: Callable[[], Balls], bits: int = BITS) -> Balls:
    """Raise the working precision until every ball has a radius below 2^-bits."""
    precision, small = bits + 64, arb(2) ** -bits
    while True:
        with ctx.workprec(precision):
            balls = compute()
        if all(ball.rad() < small for row in balls for ball in row):
            return balls
        precision *= 2


def enclose(ball: Any, bits: int = BITS) -> Bounds:
    """Multiples of 2^-bits on either side of a ball."""
    with ctx.workprec(ball.bits() + bits + 64):
        scaled = ball * 2**bits
        ends = scaled.lower().floor(), scaled.upper().ceil()
    return Bounds(*(Fraction(int(end.unique_fmpz()), 2**bits) for end in ends))


def softmax(logits: Sequence[Sequence[Any]]) -> Balls:
    """Row by row, from Fractions or balls, at the working precision."""
    powers = [[arb(x if isinstance(x, arb) else to_flint(x)).exp() for x in row] for row in logits]
    return [[power / sum(row) for power in row] for row in powers]


class Chain:
    """The chain whose stationary distribution is the occupancy; with a discount, it restarts."""

    def __init__(self, mdp: MDP, discount: Number | None = None) -> None:
        self.discount = None if discount is None else checked_discount(discount)
        self.mdp = mdp if self.discount is None else restart(mdp, self.discount)
        self._remembered = lru_cache(4)(self._solve)  # a path asks for its two ends again and again
        successors: list[set[int]] = [set() for _ in range(mdp.states)]
        for (state, _), row in zip(self.mdp.pairs, self.mdp.rows, strict=True):
            successors[state].update(row)
        self.classes = closed_components(successors)
        self.recurrent = {state for members in self.classes for state in members}
        self.visited = list(self.classes[0])
        if len(self.classes) > 1:
            if mdp.initial is None:
                raise InputError(
                    f"Assumption 1 fails: whatever the actions, states {self.classes[0][0]} and "
                    f"{self.classes[1][0]} never reach each other. With an initial distribution "
                    "or a discount, any model will do"
                )
            self.visited = sorted(reached(mdp.initial, successors))

    def with_rewards(self, rewards: TableLike) -> "Chain":
        changed = copy.copy(self)
        changed.mdp = self.mdp.with_rewards(rewards)
        return changed

    def occupancy(self, logits: Table) -> Balls:
        rows = enumerate(self.flows(logits))
        return [row if s in self.recurrent else [arb(0)] * len(row) for s, row in rows]

    def flows(self, logits: Table) -> Balls:
        """The occupancy and, if there are several recurrent classes, the expected visits to
        transient states. Flows mix: the policy in proportion to a mixture has that mixture.
        """
        return self._remembered(logits, ctx.prec)

    def _solve(self, logits: Table, _precision: int) -> Balls:
        """Softmax is taken over the actions that a state offers."""
        offered = zip(logits, self.mdp.available, strict=True)
        shares = softmax([[row[a] for a in actions] for row, actions in offered])
        policy = self.mdp.nest((p for row in shares for p in row), arb(0))
        leaving: Rows = {state: {} for state in self.visited}
        for (s, a), row in zip(self.mdp.pairs, self.mdp.rows, strict=True):
            if s in leaving:
                _add(leaving[s], policy[s][a] / sum(row.values()), row)
        several = len(self.classes) > 1
        mass = self._visits_until_recurrent(leaving) if several else {}
        for members in self.classes:
            if members[0] in leaving:
                weights = _stationary_weights({s: leaving[s] for s in members})
                arrivals = sum(mass[s] for s in members) if several else 1
                scale = arrivals / sum(weights.values())
                mass |= {s: weight * scale for s, weight in weights.items()}
        return [[p * mass.get(s, 0) for p in row] for s, row in enumerate(policy)]

    def _visits_until_recurrent(self, leaving: Rows) -> dict[int, Any]:
        """Let each recurrent state lead to a new start, and count visits for each such start."""
        anew, initial = -1, self.mdp.initial or {}
        rows = {s: {anew: arb(1)} if s in self.recurrent else row for s, row in leaving.items()}
        return _stationary_weights({anew: {s: arb(to_flint(p)) for s, p in initial.items()}} | rows)

    def value(self, logits: Table) -> Bounds:
        scale = 1 / (1 - (self.discount or Fraction(0)))
        rewards: list[fmpq] = [to_flint(r * scale) for r in self.mdp.reward_vector]

        def earned() -> Balls:
            masses, pairs = self.occupancy(logits), zip(self.mdp.pairs, rewards, strict=True)
            return [[sum(masses[s][a] * r for (s, a), r in pairs)]]

        return enclose(refined(earned)[0][0])


def _stationary_weights(leaving: Rows) -> dict[int, Any]:
    """With weight 1 at the first state, which all must reach. This uses up the rows.

    The elimination is that of Grassmann, Taksar and Heyman. It never subtracts, so even the tiny
    probabilities of a saturated policy keep their relative accuracy.
    """
    first, *others = leaving
    entering = {}
    for t in reversed(others):
        onward = leaving.pop(t)
        onward.pop(t, None)
        total = sum(onward.values())
        entering[t] = {s: row.pop(t) / total for s, row in leaving.items() if t in row}
        for s, share in entering[t].items():
            _add(leaving[s], share, onward)
    weights = {first: arb(1)}
    for t in others:
        weights[t] = sum(weights[s] * share for s, share in entering[t].items())
    return weights


def _add(row: dict[int, Any], factor: Any, other: dict[int, Any]) -> None:
    for t, weight in other.items():
        row[t] = row.get(t, 0) + factor * weight


def value(mdp: MDP, network: Network, discount: Number | None = None) -> Bounds:
    """A network's long-run average reward or, with a discount, its value from the start."""
    require_fit(mdp, network)
    return Chain(mdp, discount).value(network.log_odds)


def occupancy_balls(mdp: MDP, network: Network, discount: Number | None = None) -> Balls:
    """A network's occupancy `[state][action]`, as python-flint balls of radius below 2^-96."""
    require_fit(mdp, network)
    chain = Chain(mdp, discount)
    return refined(lambda: chain.occupancy(network.log_odds))


def policy(network: Network) -> tuple[tuple[Bounds, ...], ...]:
    """The probabilities `[state][action]` that a network plays."""
    return tuple(tuple(map(enclose, row)) for row in refined(lambda: softmax(network.log_odds)))


def rounded_log_odds(masses: Callable[[], Balls]) -> list[list[Fraction]]:
    """The log-odds of the policy that plays in proportion to positive masses, to within 2^-94."""
    logs = refined(lambda: [[(mass / row[-1]).log() for mass in row[:-1]] for row in masses()])
    return [[enclose(ball).lower for ball in row] + [Fraction(0)] for row in logs]
