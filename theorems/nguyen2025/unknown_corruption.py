from superlevel import Evidence, claim
from superlevel.episodic import Reconstruction, Robust, UnknownCorruption

from ._experiments import LEAK_EPISODES, UNKNOWN, figure, runs, seeds
from ._glossary import LEAK, with_glossary
from ._instances import SOURCE


@claim(
    given=[{"preset": "practical"}],
    title="Robust without knowing the corruption, for a reconstruction",
    source=f"{SOURCE}, after Theorem 1",
    expects="consistent",
    mutants=UNKNOWN.mutants,
)
@with_glossary
def unknown_corruption(evidence: Evidence, preset: str) -> None:
    """A bandit algorithm over copies of the learner with different guesses keeps the order of
    regret without knowing $C^P$. What is tested is that our reconstruction of this reduction
    escapes the linear regret of the plain learner on one adversary.

    Notes:
    <LEAK>

    The reduction's structure is recalled from Jin et al. (2023), and its constants are ours. The
    result needs the practical preset. <PRACTICAL>

    The test does not show that the master finds the right guess, or that corruption must be handled
    at all: on this adversary a larger exploration bonus is enough.

    <METHOD>
    """
    learner = UnknownCorruption(preset=preset)
    rows = UNKNOWN.test(evidence, learner)

    shorter, used = (LEAK_EPISODES // 16, LEAK_EPISODES // 4), seeds(evidence, 2)
    others = Robust(preset), Reconstruction(preset=preset)
    rows += runs("leak", [learner], shorter, used)
    rows += runs("leak", others, (*shorter, LEAK_EPISODES), used)
    title = "Regret on the leak, with corruption known, unknown and ignored"
    caption = (
        "The plain learner, which assumes no corruption, has linear regret. The robust learner is "
        "told $C^P$ and the unknown one is not, and both escape that. Regret can be negative, "
        f"since the comparator is one fixed policy. {LEAK}"
    )
    evidence.record("regret_figures", [figure(rows, "episodes", title, caption)])
