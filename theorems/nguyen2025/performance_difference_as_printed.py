from superlevel import Evidence, claim
from superlevel.episodic import History

from ._formulas import pi_star
from ._identities import advantages, q_less_bonus, q_values, without_bonuses
from ._instances import ONE_BONUS, SOURCE


@claim(
    given=[ONE_BONUS],
    title="The performance difference identity, as printed",
    source=f"{SOURCE}, proofs",
    expects="refuted",
)
def performance_difference_as_printed(evidence: Evidence, history: History) -> None:
    r"""$R_T = \sum_t \sum_h \mathbb{E}_{s_h \sim \pi^*} \langle \pi_t(s_h) - \pi^*(s_h), Q_t(s_h) -
    B_t(s_h) \rangle$.

    Notes:
    This is one slip, a stray bonus term, which shows in two displays: here, and in
    decomposition-as-printed.

    The summary does not define $B_t$, which we read as the bonus. Here it is the dilation of a
    bonus of 1 in one state: our choice, not the output of the authors' algorithm.

    The instance has one episode, so it does not matter under which kernel states are drawn.

    The right side is short of $R_T$ by the sum of $\langle \pi_t - \pi^*, B_t \rangle$. This is
    probably a slip of exposition: the dilated-bonus lemma is what pays for that term. It concerns
    the summary alone; we have not seen the manuscript.
    """
    total = advantages(history, pi_star(history), q_less_bonus)
    what, sides = "the regret equals the displayed sum", ("the regret", "the displayed sum")
    evidence.conclude(what, history.regret, "==", total, sides=sides)
    evidence.certify(history.certificate())


performance_difference_as_printed.mutant(
    "the bonus is left out of the identity", q_less_bonus=q_values
)
performance_difference_as_printed.mutant("the instance has no bonus", history=without_bonuses)
