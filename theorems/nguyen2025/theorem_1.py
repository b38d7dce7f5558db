from fractions import Fraction
from typing import Any

from superlevel import Assumption, Evidence, claim
from superlevel.episodic import Reconstruction, Robust, TrialResult

from . import _glossary as glossary
from ._experiments import LATE_LEAK, TIDE, figure, runs, seeds
from ._instances import SOURCE

GUESS = Assumption(
    name="guess",
    meaning="the learner is told a bound on $C^P$; without it, $C^P/128$",
    holds=lambda guess_share: guess_share >= 1,
    given=[{"guess_share": Fraction(1, 128)}],
    check=lambda evidence, guess_share: on_the_late_leak(evidence, guess_share),
    expects="inconsistent",
)


@claim(
    given=[{"guess_share": Fraction(1)}],
    title="Square-root regret under corruption, for a reconstruction",
    source=f"{SOURCE}, Theorem 1",
    expects="consistent",
    assumes=[GUESS],
    mutants=LATE_LEAK.mutants | TIDE.mutants,
)
@glossary.with_glossary
def theorem_1(evidence: Evidence, guess_share: Fraction) -> None:
    r"""With high probability CR-UOB-REPS has $R_T \le \tilde{O}(H^4 + A S H^6 + S H^2 \sqrt{A T} +
    S A H^2 C^P)$. No run can test that bound. Two weaker things are tested, for our reconstruction:
    its regret grows like $\sqrt{T}$ under changing losses, and stays low on an adversary where it
    does not without its handling of corruption.

    Notes:
    The summary does not give the algorithm's bonuses, so the learner is a reconstruction. These
    runs say nothing about the authors' own algorithm. For a bound that is proved, about another
    version of the reconstruction, see regret-bound and explicit-bound.

    Both tests use the practical preset. <PRACTICAL>

    <TIDE> A slope is no evidence for any bonus. For the exploration bonus, see bonus-needed.

    <LATE_LEAK> The test shows that the corruption bonus helps at these constants. It does not show
    that no other tuning could do without it.

    Our runs do not show that the enlarged set lowers regret. The proof needs it for COVER, the
    event that the confidence set holds the reference kernel.

    <METHOD>
    """
    # Some runs exceed the bound with its hidden constant set to 1, so that is never asserted.
    on_the_late_leak(evidence, guess_share)
    tides = TIDE.test(evidence)
    evidence.record("regret_figures", figures(tides, seeds(evidence, 1)))


def on_the_late_leak(evidence: Evidence, guess_share: Fraction) -> None:
    """The learner is told this share of C^P, which is 1,024."""
    LATE_LEAK.test(evidence, Reconstruction(guess_share * 1024))


def figures(tides: list[TrialResult], used: range) -> list[dict[str, Any]]:
    presets = [Robust(preset) for preset in ("practical", "certified", "theory")]
    ladders = runs("ladder", presets, (2**12, 2**14, 2**16, 2**18), used)
    locks = runs("lock", [Robust()], [2**10], used, (0, 1472, 2944, 5888))
    return [
        figure(
            tides,
            "episodes",
            "Regret on tides of five shapes",
            r"Each line is nearly parallel to the guide for $\sqrt{T}$. All show the learner with "
            f"the practical preset. {glossary.TIDE}",
        )
        | {"learner": locks[0].learner},
        figure(
            ladders,
            "episodes",
            "Regret on the ladder under three presets, without corruption",
            r"The practical and certified presets grow about like $\sqrt{T}$, while the theory "
            f"preset is still about linear at these lengths. {glossary.LADDER} {glossary.THEORY} "
            f"{glossary.CERTIFIED}",
        ),
        figure(
            locks,
            "corruption",
            "Regret on the lock, over 1,024 episodes",
            "The line is straight: each corrupted episode costs any learner nearly 1, so regret "
            f"is linear in $C^P$. {glossary.LOCK}",
        ),
    ]
