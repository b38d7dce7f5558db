from fractions import Fraction

from superlevel import Assumption, Evidence, claim
from superlevel.episodic import History, Kernel

from ._errors import CORNERS, ERRORS, assumptions, conclude_bound, sharp_constant
from ._instances import OURS, two_chains

WITNESSES = [two_chains(H) for H in range(2, 9)]
WHOLE_CONSTANT = Assumption(
    name="constant",
    meaning="the whole constant is allowed; without it, $999/1000$ of it",
    holds=lambda share=1: share >= 1,
    instead=CORNERS | {"share": lambda: Fraction(999, 1000)},
    expects="refuted",
)


@claim(
    ERRORS,
    given=WITNESSES,
    title="The sharp form of Lemma 5.1",
    source=OURS,
    ours=True,
    assumes=[*assumptions(weakened="refuted"), WHOLE_CONSTANT],
)
def lemma_5_1_sharp(
    evidence: Evidence,
    history: History,
    reference: Kernel,
    measure: str = "maximum",
    share: Fraction = Fraction(1),
) -> None:
    r"""The left side of Lemma 5.1 is at most $\lfloor H^2/4 \rfloor C^P / 2$, with no factor of $S$
    or $A$, and two parallel chains attain this for $H = 2, \ldots, 8$.

    Notes:
    With losses in $[-1, 1]$ the pointwise bound is checked with its constant doubled.

    Counting only the pairs that the learner may visit under $P_t$ breaks the bound for states drawn
    under $P$, which may lie elsewhere.
    """
    constant = share * sharp_constant(history.layout.horizon)
    error = conclude_bound(evidence, history, reference, measure, constant, "the constant claimed")
    if {"history": history, "reference": reference} in WITNESSES:
        bound = constant * history.corruption.value
        evidence.conclude("the two chains attain the bound", error, "==", bound)


lemma_5_1_sharp.mutant("the constant is (H-1)/2", sharp_constant=lambda H: Fraction(H - 1, 2))
lemma_5_1_sharp.mutant("the constant is H^2/9", sharp_constant=lambda H: Fraction(H**2, 9))
