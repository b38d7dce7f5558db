from fractions import Fraction
from functools import partial

from superlevel import Evidence, claim
from superlevel.episodic import Kernel, Layout, inner, visits
from superlevel.exact.numbers import Table
from superlevel.strategies import between

from ._boxes import BOXES, box_maximum, box_minimum, reach
from ._formulas import Vector
from ._glossary import SYMBOLS
from ._inputs import any_policy, by_state
from ._instances import PROOF


@claim(
    BOXES.replacing(
        comparator=any_policy,
        local=partial(by_state, most=4),
        theta=lambda choices: 1 - choices.pick("theta", between(0, 1)),
    ),
    title="L4 and L9: bonuses dilated through the boxes",
    source=PROOF,
    ours=True,
    notes=[f"{SYMBOLS} The first inequality is that of dilated-bonus, for any dilation."],
)
def box_bonuses(
    evidence: Evidence,
    layout: Layout,
    reference: Kernel,
    low: Kernel,
    high: Kernel,
    policy: Table,
    comparator: Table,
    local: Vector,
    theta: Fraction,
) -> None:
    r"""Let $B(s,a) = \beta(s) + (1+\theta) \max \langle p, W \rangle$ over $p$ in the pair's box,
    where $\beta = b + b^C \ge 0$ and $W = \langle \pi, B \rangle$. If $P$ lies in every box, then
    $\sum_s \mu(s) (\beta(s) + (1+\theta) W(s) - B(s, \pi^*)) \le (1+\theta) W(s_0)$, and $W(s_0)
    \le (1+\theta)^{H-1} \sum_s \mathrm{up}(s) \beta(s)$.
    """
    W, margins, factor = [Fraction()] * layout.states, [Fraction()] * len(local), 1 + theta
    for s in reversed(range(layout.states - 1)):
        ahead = [W[x] for x in layout.successors(s)]
        B = [local[s] + dilated(factor, *box, ahead) for box in zip(low[s], high[s], strict=True)]
        W[s] = inner(policy[s], B)
        margins[s] = local[s] + factor * W[s] - inner(comparator[s], B)
    paid = inner(visits(layout, reference, comparator), margins)
    sides = ("the bonuses on the comparator's path", "the dilated bonus at the start")
    evidence.conclude("the bonuses pay for themselves", paid, "<=", factor * W[0], sides=sides)

    up = reach(box_maximum, layout, low, high, policy)
    most = growth(factor, layout.horizon) * inner(up, local)
    sides = ("the bonus at the start", "its bound")
    evidence.conclude("the bonus at the start is bounded by reach", W[0], "<=", most, sides=sides)
    evidence.nontrivial(W[0] > local[0])
    evidence.classify(f"H = {layout.horizon}")


def dilated(factor: Fraction, low: Vector, high: Vector, W: Vector) -> Fraction:
    return factor * box_maximum(low, high, W)


def growth(factor: Fraction, horizon: int) -> Fraction:
    return factor ** (horizon - 1)


box_bonuses.mutant(
    "the box's minimum stands in for its maximum",
    dilated=lambda factor, low, high, W: factor * box_minimum(low, high, W),
)
box_bonuses.mutant(
    "one layer's dilation is left out of the bound", growth=lambda factor, H: factor ** (H - 2)
)
