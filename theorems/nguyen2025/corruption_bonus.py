import math
from fractions import Fraction

from superlevel import Assumption, Evidence, claim
from superlevel.certificate.episodic import uncovered_bias
from superlevel.episodic import inner

from ._formulas import Vector, amortised, ball
from ._inputs import GUESS, SHIFTS, by_episode, one_over
from ._instances import OURS

HEIGHT = 2
NARROW_BINS = Assumption(
    name="narrow-bins",
    meaning="a bin spans a factor of 2; without it, of 3",
    holds=lambda ratio=2: ratio == 2,
    instead={"ratio": lambda: 3},
    expects="refuted",
)
POSITIVE_GAMMA = Assumption(
    name="positive-gamma",
    meaning=r"$\gamma > 0$",
    holds=lambda gamma: gamma > 0,
    instead={"gamma": lambda: Fraction()},
    check=lambda evidence: evidence.undefined(
        "the bound on the price divides by gamma, which is 0"
    ),
    expects="undefined",
)
# The shift falls on the last episode, at the bottom of a bin whose bonus went to its top.
LATE = {"gamma": Fraction(1, 4), "up": (1, Fraction(1, 5), 0), "shifts": (0, 0, 1), "guess": 2}


@claim(
    SHIFTS.replacing(up=by_episode, gamma=one_over("gamma", 2, 4, 10, 100)),
    given=[LATE],
    title="The corruption bonus covers the bias",
    source=OURS,
    ours=True,
    assumes=[GUESS, NARROW_BINS, POSITIVE_GAMMA],
)
def corruption_bonus(
    evidence: Evidence, gamma: Fraction, up: Vector, shifts: Vector, guess: Fraction, ratio: int = 2
) -> None:
    r"""Sort a state's episodes into bins by $\lfloor \log_2(u_t + \gamma) \rfloor$, and let $b^C_t
    = 2/(u_t + \gamma)$ in the first $\lceil G/2 \rceil$ of each bin, else 0. If $d_t \in [0,1]$
    add up to at most $G/2$, then $\sum_t b^C_t \ge \sum_t d_t/(u_t + \gamma)$, and $\sum_t u_t
    b^C_t \le 2 \lceil G/2 \rceil (\log_2(1 + 1/\gamma) + 2)$.

    Notes:
    The summary names a corruption bonus but does not give it. This one is our design. It follows
    the amortised bonus of Jin et al. (2023) as recalled, not as read. The certified learner has a
    variant of it; see edge-bonus.
    """
    # The bonus and the bias are shown without their common factor H - h.
    denominators, allowance = [u + gamma for u in up], math.ceil(Fraction(guess, 2))
    bins = [bin_of(x, ratio) for x in denominators]
    bonuses = amortised([HEIGHT / x for x in denominators], bins, allowance)
    bias = sum(d / x for d, x in zip(shifts, denominators, strict=True))
    sides = ("the total bonus", "the bias")
    if not evidence.conclude("the bonus covers the bias", sum(bonuses), ">=", bias, sides=sides):
        evidence.certify(uncovered_bias(denominators, shifts, guess, ratio))

    most = 2 * allowance * (ball(1 + 1 / gamma).log_base(2) + 2)
    evidence.conclude("its price is linear in the guess", inner(up, bonuses), "<=", most)
    evidence.nontrivial(bias > 0)
    evidence.classify("some bin runs out" if 0 in bonuses else "no bin runs out")


def bin_of(x: Fraction, ratio: int) -> int:
    """The floor of the logarithm of x, for 0 < x <= 2."""
    place = 1
    while Fraction(ratio) ** place > x:
        place -= 1
    return place


corruption_bonus.mutant("the bonus lacks its factor 2", HEIGHT=1)
corruption_bonus.mutant("one count serves for all bins", bin_of=lambda x, ratio: 0)
