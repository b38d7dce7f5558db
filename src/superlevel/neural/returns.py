"""What a network earns: the chain that its policy induces, solved in rigorous balls."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, ctx

from superlevel.checker.mdp.graphs import reached
from superlevel.errors import InputError
from superlevel.exact.graphs import closed_components
from superlevel.exact.numbers import Number, Table, to_flint
from superlevel.neural.balls import Balls, Bounds, enclose, refined, softmax
from superlevel.neural.conditions import require_fit
from superlevel.neural.network import Network
from superlevel.tabular.chains import checked_discount, restart
from superlevel.tabular.model import MDP, TableLike

Rows = dict[int, dict[int, Any]]  # for each state, the probability of each successor


class SoftmaxChain:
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

    def value(self, logits: Table, rewards: TableLike | None = None) -> Bounds:
        """Under the model's rewards, unless others are given."""
        mdp = self.mdp if rewards is None else self.mdp.with_rewards(rewards)
        scale = 1 / (1 - (self.discount or Fraction(0)))
        scaled = [to_flint(r * scale) for r in mdp.reward_vector]

        def earned() -> Balls:
            masses = self.occupancy(logits)
            return [[sum(masses[s][a] * r for (s, a), r in zip(mdp.pairs, scaled, strict=True))]]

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
    return SoftmaxChain(mdp, discount).value(network.log_odds)


def occupancy_balls(mdp: MDP, network: Network, discount: Number | None = None) -> Balls:
    """A network's occupancy `[state][action]`, as python-flint balls of radius below 2^-96."""
    require_fit(mdp, network)
    chain = SoftmaxChain(mdp, discount)
    return refined(lambda: chain.occupancy(network.log_odds))


def policy(network: Network) -> tuple[tuple[Bounds, ...], ...]:
    """The probabilities `[state][action]` that a network plays."""
    return tuple(tuple(map(enclose, row)) for row in refined(lambda: softmax(network.log_odds)))
