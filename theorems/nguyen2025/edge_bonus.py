import math
from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.episodic import inner

from ._formulas import Vector, amortised
from ._glossary import with_glossary
from ._inputs import GUESS, SHIFTS, by_episode, count
from ._instances import PROOF


@claim(
    SHIFTS.replacing(
        halvings=count("halving", 0, 4),  # rho is 2^-halvings
        _up=by_episode,
        u=lambda _up, halvings: tuple(max(up, Fraction(1, 2**halvings)) for up in _up),
    ),
    title="L3 and L10: the certified learner's corruption bonus",
    source=PROOF,
    ours=True,
    assumes=[GUESS],
)
@with_glossary
def edge_bonus(
    evidence: Evidence, halvings: int, u: Vector, shifts: Vector, guess: Fraction
) -> None:
    r"""Let $u_t \in [\rho, 1]$, and call the largest power of two not above $u_t$ its edge. Let
    $b^C_t$ be 1 over the edge in the first $\lceil G/2 \rceil$ episodes with that edge, and else 0.
    If $d_t \in [0,1]$ add up to at most $G/2$, then $\sum_t d_t/u_t \le \sum_t b^C_t$. Also $\sum_t
    u_t b^C_t \le (G+2) (1 + \log_2(1/\rho))$.

    Notes:
    Both sides are shown without their common factor $H - h$. <SYMBOLS> The other presets' bonus is
    the subject of corruption-bonus.
    """
    heights = list(map(over_its_edge, u))
    bonuses = amortised(heights, bins=heights, allowance=allowance(guess))
    bias = sum(d / u_t for d, u_t in zip(shifts, u, strict=True))
    sides = ("the bias", "the total bonus")
    evidence.conclude("the bonus covers the bias", bias, "<=", sum(bonuses), sides=sides)

    price, most = inner(u, bonuses), (guess + 2) * (1 + halvings)
    sides = ("the price", "its bound")
    evidence.conclude("the price is linear in the guess", price, "<=", most, sides=sides)
    evidence.nontrivial(bias > 0)
    evidence.classify("some edge runs out" if 0 in bonuses else "no edge runs out")


def over_its_edge(u: Fraction) -> Fraction:
    """The least power of two that reaches 1/u."""
    return Fraction(2 ** (math.ceil(1 / u) - 1).bit_length())


def allowance(guess: Fraction) -> int:
    return math.ceil(guess / 2)


edge_bonus.mutant("each edge pays only once", allowance=lambda guess: 1)
edge_bonus.mutant("each edge pays for ever", allowance=lambda guess: math.inf)
edge_bonus.mutant("the bonus is three times as large", over_its_edge=lambda u: 3 * over_its_edge(u))
