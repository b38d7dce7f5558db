from collections.abc import Callable
from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.episodic import History, Kernel

from ._errors import ERRORS, assumptions, conclude_bound
from ._formulas import Vector, corruption_table
from ._instances import SOURCE, two_chains


@claim(
    ERRORS,
    given=[two_chains(4)],
    title="The error terms are bounded by the corruption",
    source=f"{SOURCE}, Lemma 5.1",
    assumes=assumptions(weakened="held"),
)
def lemma_5_1(
    evidence: Evidence, history: History, reference: Kernel, measure: str = "maximum"
) -> None:
    r"""For any policies, $\sum_t \sum_h \mathbb{E}_{s_h \sim \pi_t} \langle \pi_t(s_h), Q_t(s_h) -
    Q_t^P(s_h) \rangle \le A S H^2 C^P$, with states drawn under $P_t$ or under $P$.

    Notes:
    The bound has room to spare: by lemma-5.1-sharp, no case can reach more than $1/32$ of it. So a
    case counts as hard if it reaches half of that sharp bound. The room is also why cases with a
    smaller measure of corruption, or with losses in $[-1, 1]$, keep to it.

    The lemma draws states from $\pi_t$, while the ERROR terms draw them from $\pi^*$. The pointwise
    bound that is checked as a step covers both.
    """
    A, S, H = history.layout.actions, history.layout.states, history.layout.horizon
    constant = Fraction(A * S * H**2)
    conclude_bound(evidence, history, reference, measure, constant, "the lemma's constant")


def counting(part: Callable[[list[Vector]], object]) -> Callable[..., object]:
    """`measured`, from part of the distances C[t][h]."""
    return lambda history, reference, measure: part(corruption_table(history, reference))


lemma_5_1.mutant(
    "only the first layer's corruption counts", measured=counting(lambda C: sum(c[0] for c in C))
)
lemma_5_1.mutant(
    "only the first episode's corruption counts", measured=counting(lambda C: sum(C[0]))
)
lemma_5_1.mutant(
    "each episode counts its least corrupted layer",
    measured=counting(lambda C: sum(min(c[:-1]) for c in C)),
)
