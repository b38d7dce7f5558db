"""A series is a fraction for each place, and never understates the length that it pays for."""

from fractions import Fraction
from operator import add, mul, sub

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superlevel.checker import meter
from superlevel.checker.tables.arithmetic import held, largest, smallest
from superlevel.checker.tables.series import Series

TOPS = st.lists(st.integers(-(2**70), 2**70), min_size=3, max_size=3)
SERIES = st.builds(Series, TOPS, st.integers(1, 12))
RULES = [
    *((rule, rule) for rule in (add, sub, mul)),
    (lambda x, y: largest([x, y]), max),
    (lambda x, y: smallest([x, y]), min),
]


def each(x):
    return [Fraction(top, x.bottom) for top in x.tops] if type(x) is Series else [x] * 3


@given(SERIES, SERIES | st.fractions())
def test_arithmetic_goes_place_by_place(series, other):
    for on_series, on_fractions in RULES:
        for x, y in (series, other), (other, series):
            result = on_series(x, y)
            assert each(result) == list(map(on_fractions, each(x), each(y)))
            if type(result) is Series:
                assert result.bits >= max(top.bit_length() for top in result.tops)


@given(SERIES)
def test_taking_places(series):
    assert each(series.take([2, 0, 0])) == [each(series)[place] for place in (2, 0, 0)]


@pytest.mark.parametrize(
    "tops_and_bottom", [([2**60_000], 1), ([1], 2**60_000)], ids=["top", "bottom"]
)
def test_memory_is_paid_for_once(tops_and_bottom):
    series = Series(*tops_and_bottom)
    with meter.metered(15_000):
        assert held(held(series)) is series
        with pytest.raises(meter.TooLarge):
            held(Series(*tops_and_bottom))
