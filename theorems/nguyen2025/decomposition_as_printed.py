from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.episodic import History, Terms

from ._formulas import pi_star
from ._identities import without_bonuses
from ._instances import ONE_BONUS, SOURCE


@claim(
    given=[ONE_BONUS],
    title="The regret decomposition, as printed",
    source=f"{SOURCE}, proofs",
    expects="refuted",
)
def decomposition_as_printed(evidence: Evidence, history: History) -> None:
    r"""$R_T = \mathrm{ERROR1} + \mathrm{BIAS1} + \mathrm{BIAS2} + \mathrm{ERROR2} + \mathrm{REG}$.

    Notes:
    This is no second slip. It is the stray bonus term of performance-difference-as-printed, carried
    into the next display.

    The five terms add up to $R_T$ minus the sum of $\langle \pi_t - \pi^*, B_t \rangle$, whatever
    $\widehat{Q}_t$ is. The slip is probably one of exposition, and it concerns the summary alone;
    we have not seen the manuscript.

    The summary does not define $B_t$, which we read as the bonus. The one in the instance is our
    choice, not the output of the authors' algorithm.
    """
    terms = history.terms(pi_star(history), history.corruption.reference)
    what, sides = "the regret is the sum of the five terms", ("the regret", "the five terms")
    evidence.conclude(what, history.regret, "==", five(terms), sides=sides)
    evidence.certify(history.certificate())


def five(terms: Terms) -> Fraction:
    return terms.error1 + terms.bias1 + terms.bias2 + terms.error2 + terms.reg


decomposition_as_printed.mutant("BONUS is added", five=lambda terms: five(terms) + terms.bonus)
decomposition_as_printed.mutant("the instance has no bonus", history=without_bonuses)
