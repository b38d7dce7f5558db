from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.certificate import vector_document
from superlevel.certificate.episodic import undilated
from superlevel.episodic import (
    Episode,
    History,
    Kernel,
    Layout,
    backward,
    inner,
    tables_document,
    visits,
)
from superlevel.exact.numbers import Table
from superlevel.strategies import Choices, layouts

from ._formulas import Vector, scaling, sum_of
from ._inputs import any_kernel, any_policy, any_table, by_state

# One episode, since the lemma for a run is the sum of its episodes'. `local` is b, `dilated` is B.
BONUSES = inputs(
    layout=layouts(),
    kernel=any_kernel,
    policy=any_policy,
    _leaning=any_policy,
    comparator=lambda _leaning: tuple(row.index(max(row)) for row in _leaning),
    local=partial(by_state, most=4),
    _factor=lambda layout: 1 + Fraction(1, layout.horizon),
    dilated=lambda choices, layout, kernel, policy, local, _factor: dilate(
        choices, layout, kernel, policy, local, _factor
    ),
)
DILATION = Assumption(
    name="dilation",
    meaning="the premise has the factor $1 + 1/H$; without it, the factor 1",
    holds=lambda layout, kernel, policy, local, dilated: (
        min(slacks(layout, kernel, policy, local, dilated)) >= 0
    ),
    instead={"_factor": lambda: 1},
    expects="refuted",
)


@claim(
    BONUSES,
    title="Dilated bonuses pay for themselves",
    source="Our derivation; its form is recalled from Luo, Wei and Lee (2021)",
    ours=True,
    assumes=[DILATION],
)
def dilated_bonus(
    evidence: Evidence,
    layout: Layout,
    kernel: Kernel,
    policy: Table,
    comparator: Sequence[int],
    local: Vector,
    dilated: Table,
) -> None:
    r"""Let $W(s) = \langle \pi(s), B(s) \rangle$. If $B(s,a) \ge b(s) + (1 + 1/H) \sum_{s'}
    P(s'|s,a) W(s')$ everywhere, then $\sum_s \mu(s) \langle \pi - \pi^*, B \rangle(s) \le (1 + 1/H)
    W(s_0) - \sum_s \mu(s) (b(s) + W(s)/H)$, where $\mu$ is the chance that $\pi^*$ visits a state
    under $P$. Equality in the premise gives equality here.

    Notes:
    The premise holds for the reconstruction whenever $P$ lies in its confidence sets. Without the
    dilation the bound loses its negative term in $W$, which the usual analysis needs.
    """
    H, W = layout.horizon, list(map(inner, policy, dilated))
    mu = visits(layout, kernel, layout.policy(comparator))
    bonus = inner(mu, [W[s] - dilated[s][a] for s, a in enumerate(comparator)])
    bound = sum_of(start=W[0], dilation=W[0] / H, b=-inner(mu, local), refund=-inner(mu, W) / H)
    what, sides = "the bonus term is within its bound", ("the bonus term", "its bound")
    if not evidence.conclude(what, bonus, "<=", bound, sides=sides):
        # With no losses, every policy is a best one, so the comparator can stand as pi*.
        regret = History(layout, (Episode(kernel, layout.zeros, policy),)).certificate()
        bonuses = tables_document([dilated]), vector_document(local)
        best = {"comparator": regret.witness["comparator"] | {"policy": comparator}}
        evidence.certify(undilated(regret.problem, regret.witness | best, *bonuses))
    if tight := not any(slacks(layout, kernel, policy, local, dilated)):
        evidence.conclude("an equality in the premise gives one here", bonus, "==", bound)
    evidence.nontrivial(H > 1 and bonus != 0)
    evidence.classify("the premise is an equality" if tight else "the premise has slack")


def slacks(layout: Layout, kernel: Kernel, policy: Table, b: Vector, B: Table) -> list[Fraction]:
    """Of the premise, at each pair."""
    W, factor = [*map(inner, policy, B), Fraction()], 1 + Fraction(1, layout.horizon)
    return [
        B[s][a] - b[s] - factor * inner(row, [W[x] for x in layout.successors(s)])
        for s, rows in enumerate(kernel)
        for a, row in enumerate(rows)
    ]


def dilate(
    choices: Choices, layout: Layout, kernel: Kernel, policy: Table, b: Vector, factor: Fraction
) -> Table:
    """B for the premise with this factor, as an equality or with some slack."""
    slack, optimism = any_table(choices, layout), choices.pick("optimism", (0, 1))
    local = tuple(tuple(b[s] + optimism * x for x in row) for s, row in enumerate(slack))
    return backward(layout, kernel, local, lambda s, B: factor * inner(policy[s], B)).q


dilated_bonus.mutant("W(s_0) is not dilated", sum_of=scaling(dilation=0))
dilated_bonus.mutant("the term W/H is doubled", sum_of=scaling(refund=2))
dilated_bonus.mutant("the term W/H is left out", sum_of=scaling(refund=0))
