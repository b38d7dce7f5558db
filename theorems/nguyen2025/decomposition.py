from superlevel import Evidence, claim
from superlevel.episodic import History, Terms

from ._formulas import pi_star, scaling, sum_of
from ._identities import EPISODE_KERNEL, HISTORY
from ._instances import ONE_BONUS, ONE_DETOUR, SOURCE, symbolic_cases


@claim(
    HISTORY,
    given=[{"history": ONE_BONUS}, {"history": ONE_DETOUR}],
    title="The regret decomposition",
    source=f"{SOURCE}, proofs",
    assumes=[EPISODE_KERNEL],
)
def decomposition(evidence: Evidence, history: History, under: str = "P_t") -> None:
    r"""With states drawn from $\pi^*$ under $P_t$, $R_T = \mathrm{ERROR1} + \mathrm{BIAS1} +
    \mathrm{BIAS2} + \mathrm{ERROR2} + \mathrm{REG} + \mathrm{BONUS}$, where BONUS is the sum of
    $\langle \pi_t - \pi^*, B_t \rangle$. With states drawn under $P$, $R_T = \mathrm{SHIFT} +
    \mathrm{BIAS1} + \mathrm{BIAS2} + \mathrm{REG} + \mathrm{BONUS}$. Both $|\mathrm{SHIFT}|$ and
    $|\mathrm{ERROR1} + \mathrm{ERROR2}|$ are at most $(H-1) C^P$.

    Notes:
    The summary lists five terms; see decomposition-as-printed.

    Each term is a sum over episodes and the states of $\pi^*$. ERROR1 is that of $\langle \pi_t,
    Q_t - Q_t^P \rangle$, BIAS1 of $\langle \pi_t, Q_t^P - \widehat{Q}_t \rangle$, BIAS2 of $\langle
    \pi^*, \widehat{Q}_t - Q_t^P \rangle$, ERROR2 of $\langle \pi^*, Q_t^P - Q_t \rangle$, and REG
    of $\langle \pi_t - \pi^*, \widehat{Q}_t - B_t \rangle$.

    The identity needs weights under $P_t$, while the usual bounds on REG and BIAS need weights that
    do not change with $t$. The second form, which is ours, serves both. SHIFT is $R_T$ minus the
    regret against the same $\pi^*$ with every $P_t$ replaced by $P$.
    """
    best, P, regret = pi_star(history), history.corruption.reference, history.regret
    terms = history.terms(best, P, under=P if under == "P" else None)
    what, sides = "the regret is the sum of the six terms", ("the regret", "the six terms")
    evidence.conclude(what, regret, "==", sum_of(**terms._asdict()), sides=sides)
    evidence.certify(history.certificate())

    under_P = history.terms(best, P, under=P)
    uncorrupted = History(history.layout, tuple(e._replace(kernel=P) for e in history.episodes))
    shift = regret - (uncorrupted.loss - uncorrupted.total(best))
    rest = under_P.bias1 + under_P.bias2 + under_P.reg + under_P.bonus
    evidence.conclude("under P, SHIFT replaces both ERROR terms", regret, "==", shift + rest)

    allowed = (history.layout.horizon - 1) * history.corruption.value
    error = max(abs(each.error1 + each.error2) for each in (terms, under_P))
    evidence.conclude("|SHIFT| is at most (H-1) C^P", abs(shift), "<=", allowed)
    evidence.conclude("|ERROR1 + ERROR2| is at most (H-1) C^P", error, "<=", allowed)
    evidence.nontrivial(terms.bonus != 0 or terms.error1 != 0)
    evidence.classify("corrupted" if history.corruption.value else "not corrupted")


@decomposition.on_symbols
def identities(evidence: Evidence) -> None:
    for shape, history, comparator, reference in symbolic_cases():
        regret = history.loss - history.total(comparator)
        residual = regret - sum(history.terms(comparator, reference))
        evidence.identity("six terms, for every comparator and reference", [residual], shape=shape)


for term in Terms._fields:
    decomposition.mutant(f"{term.upper()} is left out", sum_of=scaling(**{term: 0}))
decomposition.mutant("the six terms draw states under the reference kernel", under=lambda: "P")
