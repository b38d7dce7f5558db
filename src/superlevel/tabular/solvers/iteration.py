"""Howard's policy iteration in exact arithmetic, which ends at an optimum from any first guess.

A policy is one choice per state, and a choice is replaced only by a strictly better one.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import mul
from typing import Protocol, Self

from superlevel.exact.effort import report
from superlevel.tabular.evaluation import Averages, Chain, averages, total_reward
from superlevel.tabular.model import MDP

Rival = tuple[int, int, dict[int, int], int, int]  # state, choice, row, total, reward times total

SMALL_MODEL = 32  # states; up to here, importing SciPy takes longer than solving without it
_WORTH_REPORTING = 200  # states


class Options(Protocol):
    """The choices of a model, with rewards to maximise."""

    def chain(self, policy: list[int]) -> Chain: ...

    def rivals(
        self, policy: list[int], values: list[int], denominator: int, discount: Fraction
    ) -> Iterable[Rival]:
        """At least every choice whose r + discount P values exceeds the policy's in its state.

        A denominator of 0 leaves r out.
        """


class Listed:
    """A small model's choices, all of which are compared exactly."""

    def __init__(self, choices: list[Rival]) -> None:
        self.choices = choices

    @classmethod
    def of(cls, mdp: MDP, sign: int) -> Self:
        choices = []
        for c, reward in enumerate(mdp.listed("reward_numerators")):
            total = sum(mdp.rows[c].values())
            choices.append((mdp.pairs[c][0], c, mdp.rows[c], total, sign * reward * total))
        return cls(choices)

    @classmethod
    def of_chain(cls, chain: Chain) -> Self:
        return cls([(s, s, *rest) for s, rest in enumerate(zip(*chain, strict=True))])

    def greedy(self) -> list[int]:
        best: dict[int, tuple[int, int]] = {}
        for s, c, _, total, earned in self.choices:
            if s not in best or earned // total > best[s][1]:
                best[s] = c, earned // total
        return [c for c, _ in best.values()]

    def chain(self, policy: list[int]) -> Chain:
        _, _, rows, totals, rewards = zip(*map(self.choices.__getitem__, policy), strict=True)
        return Chain(list(rows), list(totals), list(rewards))

    def rivals(
        self, policy: list[int], values: list[int], denominator: int, discount: Fraction
    ) -> Iterable[Rival]:
        return [rival for rival in self.choices if rival[1] != policy[rival[0]]]


def best_total(options: Options, policy: list[int], discount: Fraction) -> tuple[list[int], int]:
    """Improve `policy` in place until its discounted or total reward is optimal."""
    top, bottom = discount.as_integer_ratio()
    while True:
        value, denominator = total_reward(options.chain(policy), discount)
        excesses = (
            (s, c, bottom * (r * denominator - total * value[s]) + top * _sum(row, value), total)
            for s, c, row, total, r in options.rivals(policy, value, denominator, discount)
        )
        if not _switch(policy, excesses):
            return value, denominator


def best_gain(options: Options, policy: list[int]) -> Averages:
    """Improve `policy` in place until it solves the multichain optimality equations.

    First lead to a better gain; failing that, keep the gain and lead to a better potential.
    """
    one = Fraction(1)
    while True:
        gain, potential, denominator = averages(options.chain(policy))
        varies = gain.count(gain[0]) < len(gain)
        if varies:
            rivals = options.rivals(policy, gain, 0, one)
            drifts = ((s, c, _sum(row, gain) - n * gain[s], n) for s, c, row, n, _ in rivals)
            if _switch(policy, drifts):
                continue
        excesses = (
            (s, c, r * denominator + _sum(row, potential) - total * (gain[s] + potential[s]), total)
            for s, c, row, total, r in options.rivals(policy, potential, denominator, one)
            if not varies or _sum(row, gain) == total * gain[s]
        )
        if not _switch(policy, excesses):
            return Averages(gain, potential, denominator)


def _sum(row: dict[int, int], values: Sequence[int]) -> int:
    total: int = sum(map(mul, row.values(), map(values.__getitem__, row)))
    return total


def _switch(policy: list[int], excesses: Iterable[tuple[int, int, int, int]]) -> bool:
    """Give each state its choice of greatest excess / total, if that is positive."""
    best: dict[int, tuple[int, int]] = {}
    for s, c, excess, total in excesses:
        if excess > 0 and (s not in best or excess * best[s][1] > best[s][0] * total):
            best[s], policy[s] = (excess, total), c
    if best and len(policy) > _WORTH_REPORTING:
        report(f"exact policy iteration: {len(best):,} states improve")
    return bool(best)
