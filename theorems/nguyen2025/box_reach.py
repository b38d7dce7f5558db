from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.episodic import Kernel, Layout, inner, visits
from superlevel.exact.numbers import Table

from ._boxes import BOXES, box_maximum, box_minimum, reach
from ._formulas import Vector
from ._glossary import SYMBOLS
from ._instances import PROOF

FACTOR = 2


@claim(
    BOXES,
    title="L4 and L11: the chance of reaching a state",
    source=PROOF,
    ours=True,
    notes=[SYMBOLS],
)
def box_reach(
    evidence: Evidence, layout: Layout, reference: Kernel, low: Kernel, high: Kernel, policy: Table
) -> None:
    r"""Let $\tau(s,a)$ be half the total length of a box's intervals, or 1 if that is less. If $P$
    lies in every box, then each state has $\mathrm{dn} \le q^P \le \mathrm{up}$, and $\mathrm{up}
    - \mathrm{dn} \le 2 \sum_{s,a} q^P(s) \pi(a|s) \tau(s,a)$.
    """
    q = visits(layout, reference, policy)
    up, dn = (reach(extreme, layout, low, high, policy) for extreme in (box_maximum, box_minimum))
    evidence.conclude("a state's chance is at most up", q, "<=", up)
    evidence.conclude("a state's chance is at least dn", q, ">=", dn)

    gap = max(most - least for most, least in zip(up, dn, strict=True))
    sizes = [inner(pi, list(map(tau, low[s], high[s]))) for s, pi in enumerate(policy)]
    what = "the gap between up and dn is bounded by the boxes on the way"
    sides = ("the widest gap", "its bound")
    evidence.conclude(what, gap, "<=", FACTOR * inner(q, sizes), sides=sides)
    evidence.nontrivial(gap > 0)
    evidence.classify(f"H = {layout.horizon}")


def tau(low: Vector, high: Vector) -> Fraction:
    return min(Fraction(1), Fraction(sum(high) - sum(low), 2))


box_reach.mutant("the factor 2 is 1/2", FACTOR=Fraction(1, 2))
box_reach.mutant("the boxes do not hold the reference", high=lambda low: low)
