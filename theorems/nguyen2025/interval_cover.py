from fractions import Fraction
from itertools import pairwise

from superlevel import Assumption, Evidence, claim, inputs

from ._formulas import ball
from ._glossary import with_glossary
from ._inputs import one_of
from ._instances import PROOF

ROOT, FLAT = 2, 2  # the factors of ell under the square root, and beside it
UNIT = 16  # `reference` and `shift` are in sixteenths
# At most `shifts` of the draws have a chance that is moved by `shift`, either way.
DRAWS = inputs(
    length=one_of("length", 1, 2, 4, 6, 8, 12, 16, 24, 48),
    reference=one_of("reference", *range(UNIT + 1)),
    shift=one_of("shift", 16, 8, 3),
    shifts=one_of("shifts", 0, 1, 2, 4, 8),
    log_factor=one_of("log", *map(Fraction, ("1", "3/4", "2", "4"))),
    guess=lambda shift, shifts: Fraction(2 * shifts * shift, UNIT),
)
ENLARGED = Assumption(
    name="enlarged",
    meaning="the interval is widened by all of $G/(2m)$; without it, by a sixteenth of it",
    holds=lambda guess, shift, shifts: guess * UNIT >= 2 * shifts * shift,
    instead={"guess": lambda shift, shifts: Fraction(2 * shifts * shift, 16 * UNIT)},
    expects="refuted",
)


@claim(
    DRAWS,
    given=[{"length": 96, "reference": 8, "shift": 0, "shifts": 0, "log_factor": 2, "guess": 0}],
    title="L8: the enlarged intervals hold the reference",
    source=PROOF,
    ours=True,
    assumes=[ENLARGED],
)
@with_glossary
def interval_cover(
    evidence: Evidence,
    length: int,
    reference: int,
    shift: int,
    shifts: int,
    log_factor: Fraction,
    guess: Fraction,
) -> None:
    r"""Let the chances of $m$ successive draws, which may depend on the past, differ from $p$ by at
    most $G/2$ in all, and let $y$ be their frequency of success. Then $|y - p| > \sqrt{2 y \ell/m}
    + (2 \ell + G/2)/m$ has probability at most $2 e^{-\ell}$.

    Notes:
    Each probability is exact, and is that of the worst adversary who may move so many draws by so
    much. This gives the event COVER. <SYMBOLS>
    """
    mean, flat = Fraction(length * reference, UNIT), FLAT * log_factor + Fraction(guess, 2)
    beyond = [abs(hits - mean) - flat for hits in range(length + 1)]
    missed = [x > 0 and x**2 > ROOT * hits * log_factor for hits, x in enumerate(beyond)]
    chance = worst_chance(missed, reference, shift, shifts) if any(missed) else Fraction()
    what, sides = "the interval rarely misses the reference", ("the chance of a miss", "its bound")
    evidence.conclude(what, chance, "<=", 2 * ball(-log_factor).exp(), sides=sides)
    evidence.nontrivial(chance > 0)
    evidence.classify("corrupted" if shifts else "not corrupted")


def worst_chance(missed: list[bool], p: int, shift: int, shifts: int) -> Fraction:
    """The largest chance of ending on a count of successes that misses, by backward induction."""
    length, options = len(missed) - 1, ((p, 0), (max(p - shift, 0), 1), (min(p + shift, UNIT), 1))
    ahead = [[int(miss)] * (shifts + 1) for miss in missed]  # [successes][shifts left]
    for _ in range(length):
        ahead = [
            [
                max(
                    chance * success[left - used] + (UNIT - chance) * failure[left - used]
                    for chance, used in options
                    if used <= left
                )
                for left in range(shifts + 1)
            ]
            for failure, success in pairwise(ahead)
        ]
    return Fraction(ahead[0][-1], UNIT**length)


interval_cover.mutant("the square root is left out", ROOT=0)
interval_cover.mutant("the term without a square root is left out", FLAT=0)
