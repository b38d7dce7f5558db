"""Howard's policy iteration in exact arithmetic, which ends at an optimum from any first guess.

A policy is one choice per state, and a choice is replaced only by a strictly better one. Values
are numerators over one denominator.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from superlevel.exact.effort import report
from superlevel.exact.graphs import closed_components
from superlevel.exact.linear.system import solve_sparse
from superlevel.exact.numbers import ONE, Vector, scaled, sparse_dot
from superlevel.tabular.model import MDP
from superlevel.tabular.policies import MarkovChain

if TYPE_CHECKING:
    from superlevel.tabular.solvers.question import Question

Candidate = tuple[
    int, int, dict[int, int], int, int
]  # state, choice, row, total, reward times total

_WORTH_REPORTING = 200  # states


class Witness(NamedTuple):
    """What a value certificate needs, for rewards to maximise. If exact, `upper` is `lower`."""

    policy: list[int]
    lower: list[int]
    upper: list[int]
    denominator: int
    potential: list[int] | None = None  # an h with g + h = r + P h, or the like
    offset: list[int] | None = None  # a w = h + P w, which shows that h is the bias
    rank: list[int] | None = None
    policy_rank: list[int] | None = None
    infinity: list[int] | None = None  # per state: the sign of an infinite value, or else 0
    changes: list[tuple[int, list[int]]] | None = None  # steps, and the choices that then take over


class Options(Protocol):
    """The choices of a model, with rewards to maximise."""

    def chain(self, policy: list[int]) -> MarkovChain: ...

    def candidates(
        self, policy: list[int], values: list[int], denominator: int, discount: Fraction
    ) -> Iterable[Candidate]:
        """At least every choice whose r + discount P values exceeds the policy's in its state.

        A denominator of 0 leaves r out.
        """


class Listed:
    """A small model's choices, all compared exactly. Unlike Sparse, it spares importing NumPy."""

    def __init__(self, choices: list[Candidate]) -> None:
        self.choices = choices

    @classmethod
    def of(cls, mdp: MDP, sign: int) -> Self:
        rows, pairs, choices = mdp.rows, mdp.pairs, []
        for c, reward in enumerate(mdp.listed("reward_numerators")):
            total = sum(rows[c].values())
            choices.append((pairs[c][0], c, rows[c], total, sign * reward * total))
        return cls(choices)

    @classmethod
    def of_chain(cls, chain: MarkovChain) -> Self:
        return cls([(s, s, *rest) for s, rest in enumerate(zip(*chain, strict=True))])

    def greedy(self) -> list[int]:
        best: dict[int, tuple[int, int]] = {}
        for s, c, _, total, earned in self.choices:
            reward = earned // total
            if s not in best or reward > best[s][1]:
                best[s] = c, reward
        return [c for c, _ in best.values()]

    def chain(self, policy: list[int]) -> MarkovChain:
        _, _, rows, totals, rewards = zip(*map(self.choices.__getitem__, policy), strict=True)
        return MarkovChain(list(rows), list(totals), list(rewards))

    def candidates(
        self, policy: list[int], values: list[int], denominator: int, discount: Fraction
    ) -> Iterable[Candidate]:
        return [each for each in self.choices if each[1] != policy[each[0]]]


def optimise(question: "Question") -> Witness:
    options, discount = question.listed(), question.discount
    if discount is None:
        return best_gain(options, options.greedy())
    return best_total(options, options.greedy(), discount)


def best_total(options: Options, policy: list[int], discount: Fraction) -> Witness:
    """Improve `policy` in place until its discounted or total reward is optimal."""
    top, bottom = discount.as_integer_ratio()
    while True:
        value, unit = total_reward(options.chain(policy), discount)
        excesses = (
            (s, c, bottom * (r * unit - total * value[s]) + top * sparse_dot(row, value), total)
            for s, c, row, total, r in options.candidates(policy, value, unit, discount)
        )
        if not _switch(policy, excesses):
            return Witness(policy, value, value, unit)


def best_gain(options: Options, policy: list[int]) -> Witness:
    """Improve `policy` in place until it solves the multichain optimality equations.

    First lead to a better gain; failing that, keep the gain and lead to a better potential.
    """
    while True:
        gain, h, unit = averages(options.chain(policy))
        varies = gain.count(gain[0]) < len(gain)
        if varies:
            drifts = (
                (s, c, sparse_dot(row, gain) - total * gain[s], total)
                for s, c, row, total, _ in options.candidates(policy, gain, 0, ONE)
            )
            if _switch(policy, drifts):
                continue
        excesses = (
            (s, c, r * unit + sparse_dot(row, h) - total * (gain[s] + h[s]), total)
            for s, c, row, total, r in options.candidates(policy, h, unit, ONE)
            if not varies or sparse_dot(row, gain) == total * gain[s]
        )
        if not _switch(policy, excesses):
            return Witness(policy, gain, gain, unit, h)


def _switch(policy: list[int], excesses: Iterable[tuple[int, int, int, int]]) -> bool:
    """Give each state its choice of greatest excess / total, if that is positive."""
    best: dict[int, tuple[int, int]] = {}
    for s, c, excess, total in excesses:
        if excess > 0 and (s not in best or excess * best[s][1] > best[s][0] * total):
            best[s], policy[s] = (excess, total), c
    if best and len(policy) > _WORTH_REPORTING:
        report(f"exact policy iteration: {len(best):,} states improve")
    return bool(best)


def total_reward(chain: MarkovChain, discount: Fraction) -> Vector:
    """The v with v = r + discount P v, for a discount below 1 or a chain that always stops."""
    top, bottom = discount.as_integer_ratio()
    equations = []
    for s, (row, total) in enumerate(zip(chain.rows, chain.totals, strict=True)):
        equation = {t: -top * w for t, w in row.items()} if top else {}
        equation[s] = equation.get(s, 0) + bottom * total
        equations.append(equation)
    return solve_sparse(equations, [bottom * reward for reward in chain.rewards])


def averages(chain: MarkovChain) -> tuple[list[int], list[int], int]:
    """The gain, and the potential that is 0 at the first state of each recurrent class.

    That state's unknown stands for its class's gain instead. Where there are several classes,
    each transient state has a second unknown for its own gain.
    """
    rows, totals, rewards = chain
    states = len(rows)
    classes = closed_components(rows)
    anchors = {members[0] for members in classes}
    gain_at = [classes[0][0]] * states
    equations = []
    transient = []
    if len(classes) > 1:
        anchor_of = {s: members[0] for members in classes for s in members}
        transient = [s for s in range(states) if s not in anchor_of]
        anchor_of.update({s: states + i for i, s in enumerate(transient)})
        gain_at = [anchor_of[s] for s in range(states)]
    for s, (row, total) in enumerate(zip(rows, totals, strict=True)):
        equation = {t: -w for t, w in row.items() if t not in anchors}
        if s not in anchors:
            equation[s] = equation.get(s, 0) + total
        equation[gain_at[s]] = total
        equations.append(equation)
    for s in transient:
        equation = {gain_at[s]: totals[s]}
        for t, w in rows[s].items():
            equation[gain_at[t]] = equation.get(gain_at[t], 0) - w
        equations.append(equation)
    solution, denominator = solve_sparse(equations, rewards + [0] * len(transient))
    gain = [solution[unknown] for unknown in gain_at]
    for anchor in anchors:
        solution[anchor] = 0
    return gain, solution[:states], denominator


def with_bias(chain: MarkovChain, found: Witness) -> Witness:
    """The bias is the potential less its own long-run mean."""
    assert found.potential is not None
    weighted = [h * total for h, total in zip(found.potential, chain.totals, strict=True)]
    mean, offset, scale = averages(chain._replace(rewards=weighted))
    bias = [h - m for h, m in zip(scaled(found.potential, scale), mean, strict=True)]
    gain = scaled(found.lower, scale)
    return Witness(found.policy, gain, gain, found.denominator * scale, bias, offset)
