"""Exact numbers, distributions and matrices, over their whole range and often plain."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import repeat

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from superlevel.exact.numbers import Number, Table, rational
from superlevel.strategies.choices import Choices, generator
from superlevel.strategies.scales import Discounts, PositiveWeights, Rationals, Weights

# Probabilities are weights over their sum. The last few make rows that mix slowly.
WEIGHTS = Weights((0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 19, 49, 99, 999, 10**6))
POSITIVE_WEIGHTS = PositiveWeights(WEIGHTS[1:])

_SHARES = tuple(
    dict.fromkeys(
        [Fraction(top, bottom) for bottom in (1, 2, 3, 4, 5, 8, 10) for top in range(bottom + 1)]
        + [edge for k in (20, 100, 1000) for edge in (Fraction(1, k), Fraction(k - 1, k))]
    )
)
_DISCOUNTS = Discounts(
    map(Fraction, ("1/2", "2/3", "3/4", "9/10", "1/3", "1/10", "19/20", "99/100", "0.01", "0.999"))
)


_share = lru_cache(4096)(Fraction)  # the same few come up all the time, and are slow to build


@lru_cache
def between(low: Number, high: Number) -> Rationals:
    """Any number from low to high. The plainest are 0 if it lies there, and the ends."""
    start, end = rational(low, "low"), rational(high, "high")
    if start > end:
        raise InvalidArgument(f"no number lies from {low} up to {high}")
    integers = [Fraction(n) for n in (0, 1, -1, 2, -2, 3, -3) if start <= n <= end]
    return Rationals(dict.fromkeys(integers + [start + (end - start) * share for share in _SHARES]))


def normalised(weights: Sequence[int]) -> tuple[Fraction, ...]:
    """Weights over their sum; all mass on the first place if they are all 0."""
    total = sum(weights)
    if not total:
        return normalised([1, *weights[1:]])
    return tuple(map(_share, weights, repeat(total)))


def checked_radius(within: Number) -> Fraction:
    radius = rational(within, "within")
    if radius < 0:
        raise InvalidArgument(f"within is {within}, but a distance is at least 0")
    return radius


def rationals(low: Number = 0, high: Number = 1) -> SearchStrategy[Fraction]:
    """Fractions from low to high, ends included."""
    options = between(low, high)
    return generator(lambda choices: choices.pick("rational", options))


def discounts() -> SearchStrategy[Fraction]:
    """Discounts from 1/10000 to 9999/10000."""
    return generator(lambda choices: choices.pick("discount", _DISCOUNTS))


def distributions(
    length: int, *, positive: bool = False, axis: str = "state"
) -> SearchStrategy[tuple[Fraction, ...]]:
    """Probability vectors. A search that deletes one `axis` deletes its entry."""
    if length < 1:
        raise InvalidArgument("a distribution needs a length of at least 1")
    options = POSITIVE_WEIGHTS if positive else WEIGHTS
    return generator(
        lambda choices: normalised(choices.table("distribution", options, (axis, length)))
    )


def vectors(
    length: int, *, low: Number = -4, high: Number = 4, axis: str = "state"
) -> SearchStrategy[tuple[Fraction, ...]]:
    """Tuples of Fractions from low to high. A search that deletes one `axis` deletes its entry."""
    options = between(low, high)
    return generator(lambda choices: tuple(choices.table("vector", options, (axis, length))))


def near(
    values: Sequence[Number], within: Number, *, axis: str = "state"
) -> SearchStrategy[tuple[Fraction, ...]]:
    """Tuples that differ from the values by at most `within` in each entry."""
    centre, radius = [rational(value) for value in values], checked_radius(within)

    def build(choices: Choices) -> tuple[Fraction, ...]:
        offsets = choices.table("offset", between(-1, 1), (axis, len(centre)))
        return tuple(x + radius * offset for x, offset in zip(centre, offsets, strict=True))

    return generator(build)


def matrices(
    rows: int,
    columns: int,
    *,
    low: Number = -4,
    high: Number = 4,
    axes: tuple[str, str] = ("row", "column"),
) -> SearchStrategy[Table]:
    """Nested tuples of Fractions from low to high."""
    if min(rows, columns) < 1:
        raise InvalidArgument("a matrix needs at least one row and one column")
    options = between(low, high)

    def build(choices: Choices) -> Table:
        entries = choices.table("matrix", options, (axes[0], rows), (axes[1], columns))
        return tuple(map(tuple, entries))

    return generator(build)
