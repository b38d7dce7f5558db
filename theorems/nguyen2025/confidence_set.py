from fractions import Fraction
from functools import partial

from superlevel import Assumption, Evidence, claim
from superlevel.episodic import Reconstruction, best_policy, corruption, ladder, play

from ._experiments import rounded_up, seeds, tail
from ._glossary import with_glossary
from ._instances import SOURCE

EPISODES, SWAPPED = 2**15, 2**12
RUNS, TOO_MANY, DELTA = 20, 6, Fraction(1, 20)

# Each interval is widened by `enlargement` times C^P, over its pair's count.
ENLARGED = Assumption(
    name="enlarged",
    meaning="intervals are widened in proportion to $C^P$",
    holds=lambda enlargement: enlargement >= Fraction(1, 2),
    given=[{"enlargement": Fraction()}],
    expects="inconsistent",
)


@claim(
    given=[{"enlargement": Fraction(1, 2)}],
    title="The enlarged confidence set, for a reconstruction",
    source=f"{SOURCE}, after Jin et al. (2023)",
    expects="consistent",
    assumes=[ENLARGED],
)
@with_glossary
def confidence_set(evidence: Evidence, enlargement: Fraction) -> None:
    r"""With probability at least $1 - \delta$, here $19/20$, the enlarged confidence set holds the
    reference kernel $P$ in every episode, and it shrinks as pairs are visited.

    Notes:
    The summary does not give the widths, so the set is our reconstruction's. <TIGHT>

    <LADDER> Here its first episodes swap two actions at the start.

    This tests that the set holds $P$. Our runs do not show that enlarging it lowers regret.

    The false-alarm rate is derived: if the statement is true, each independent run misses with
    probability at most $\delta$, and the test fails only on the binomial tail.
    """
    adversary = ladder(EPISODES, swapped=SWAPPED)
    level, best = corruption(adversary), best_policy(adversary)
    learner = tight_learner(level.value, c3=float(enlargement))
    made = lost = wide = 0
    for seed in seeds(evidence, RUNS):
        boxes = play(adversary, learner, seed=seed, best=best).confidence
        assert boxes is not None
        # One action at the start ends with an epoch count of T/4 or more, so a width below 3/4.
        rows = zip(boxes.low[0], boxes.high[0], strict=True)
        width = min(high - low for ends in rows for low, high in zip(*ends, strict=True))
        made += 1
        if not boxes.contains(level.reference):
            lost += 1
        elif width > Fraction(3, 4):
            wide += 1
        if lost + wide == TOO_MANY:
            break
    evidence.test(
        f"on the ladder with $T = {EPISODES}$, $C^P = {SWAPPED}$ and the tight preset, fewer than "
        f"{TOO_MANY} of {RUNS} runs ever lose $P$ from the confidence set, or end with every "
        "interval at the start wider than $3/4$",
        lost + wide < TOO_MANY,
        observed=f"of {made} runs, P left the set in {lost}, and the set stayed wide in {wide}",
        false_alarm=rounded_up(tail(RUNS, TOO_MANY, DELTA)),
        derived=True,
    )


def tight_learner(guess: Fraction, **changes: float) -> Reconstruction:
    return Reconstruction(guess, preset="tight", changes=changes)


confidence_set.mutant("the set is not enlarged", enlargement=lambda: 0)
confidence_set.mutant("the set never shrinks", tight_learner=partial(tight_learner, c2=2**20))
