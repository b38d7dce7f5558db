from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from superlevel import Evidence, claim
from superlevel.episodic import CertifiedRun, certify_bound, fork

from ._glossary import with_glossary
from ._instances import OURS


@claim(
    given=[{"episodes": 2**16, "seed": 0}],
    title="A certified regret bound, for a reconstruction",
    source=OURS,
    ours=True,
)
@with_glossary
def regret_bound(evidence: Evidence, episodes: int, seed: int) -> None:
    r"""On the fork with $T = 2^{16}$ and seed 0, the certified learner has regret $R_T \le U = (H -
    1 + \lfloor H^2/4 \rfloor) G + H ((\Lambda + \ln A)/\eta + 1) + H (H+1) \Lambda / (4 \gamma) +
    (1 + \theta) \sum_t W_t(s_0)$, and $U$ is below the largest possible regret. $U$ uses only the
    learner's settings, its guess $G \ge C^P$ and what it saw.

    Notes:
    <FORK> On it $U$ is under a quarter of the largest possible regret, which is that of playing
    each episode's worst policy.

    The certified learner is a version of our reconstruction whose bonuses and constants are chosen
    so that the bound can be proved. $\eta$ is its learning rate, $\gamma$ its implicit exploration,
    $1 + \theta$ the dilation of its bonuses, and $W_t(s_0)$ its mean bonus at the start of episode
    $t$. With $N$ states before the terminal one, $\Lambda = \ln(3N(A+1)/\delta)$.

    The checker plays the run itself, checks the four events that the proof rests on, and compares
    $R_T$ with $U$. That covers one seed. That $R_T \le U$ with probability at least $1 -
    2\delta/3$, against every oblivious adversary, is our theorem. It rests on the written proof in
    the manual, whose lemmas L1 to L8 are claims of their own.
    """
    run = run_on_the_fork(episodes, seed)
    evidence.certify(run.certificate)
    evidence.statement_is_certified = True
    U, largest = run.bound, run.largest.value
    evidence.conclude("the regret is at most U", run.regret, "<=", U, sides=("the regret", "U"))
    sides = ("U", "the largest possible regret")
    evidence.conclude("U is below the largest possible regret", U, "<", largest, sides=sides)
    evidence.step("U is under a quarter of it", U, "<", largest / 4)


@cache
def run_on_the_fork(episodes: int, seed: int) -> CertifiedRun:
    return certify_bound(fork(episodes), seed=seed)


def forging(part: str, name: str, change: Callable[[Any], Any]) -> Callable[..., CertifiedRun]:
    """The real run, with a short run's certificate in which one field is changed."""

    def forged(episodes: int, seed: int) -> CertifiedRun:
        honest = run_on_the_fork(256, seed).certificate
        fields = getattr(honest, part)
        certificate = replace(honest, **{part: fields | {name: change(fields[name])}})
        return replace(run_on_the_fork(episodes, seed), certificate=certificate)

    return forged


regret_bound.mutant("the run is too short for the bound to say anything", episodes=lambda: 2**10)
regret_bound.mutant(
    "a smaller bound is claimed", run_on_the_fork=forging("witness", "bound", lambda U: U - 1)
)
regret_bound.mutant(
    "the guess is below the corruption",
    run_on_the_fork=forging("problem", "guess", lambda G: G - 1),
)
regret_bound.mutant(
    "the learning rate is too large for the dilation",
    run_on_the_fork=forging("problem", "settings", lambda old: old | {"theta": Fraction(1, 256)}),
)
