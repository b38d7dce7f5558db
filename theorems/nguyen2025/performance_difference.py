from superlevel import Evidence, claim
from superlevel.episodic import History

from ._formulas import pi_star
from ._identities import (
    EPISODE_KERNEL,
    HISTORY,
    advantages,
    q_less_bonus,
    q_values,
    without_bonuses,
)
from ._instances import ONE_BONUS, ONE_DETOUR, SOURCE, symbolic_cases


@claim(
    HISTORY,
    given=[{"history": ONE_BONUS}, {"history": ONE_DETOUR}],
    title="The performance difference identity",
    source=f"{SOURCE}, proofs",
    assumes=[EPISODE_KERNEL],
)
def performance_difference(evidence: Evidence, history: History, under: str = "P_t") -> None:
    r"""$R_T = \sum_t \sum_h \mathbb{E}_{s_h \sim \pi^*, P_t} \langle \pi_t(s_h) - \pi^*(s_h),
    Q_t(s_h) \rangle$, for any policies, losses and kernels.

    Notes:
    The summary displays $Q_t - B_t$ in place of $Q_t$; see performance-difference-as-printed.

    The summary does not say under which kernel the states are drawn. Only $P_t$ makes the identity
    true.
    """
    kernel = history.corruption.reference if under == "P" else None
    total = advantages(history, pi_star(history), q_values, kernel)
    what = "the regret equals the sum of advantages over the comparator's states"
    sides = ("the regret", "the sum of advantages")
    if not evidence.conclude(what, history.regret, "==", total, sides=sides):
        evidence.certify(without_bonuses(history).certificate())
    evidence.nontrivial(history.regret != 0)
    changing = len({episode.kernel for episode in history.episodes}) > 1
    evidence.classify("kernels change" if changing else "one kernel")


@performance_difference.on_symbols
def identities(evidence: Evidence) -> None:
    for shape, history, comparator, _ in symbolic_cases():
        regret = history.loss - history.total(comparator)
        residual = regret - advantages(history, comparator, q_values)
        evidence.identity("the identity holds for every comparator", [residual], shape=shape)


performance_difference.mutant("the bonus is subtracted from Q", q_values=q_less_bonus)
performance_difference.mutant("states are drawn under the reference kernel", under=lambda: "P")
performance_difference.mutant(
    "the first policy stands in for the best one",
    pi_star=lambda history: history.episodes[0].policy,
)
