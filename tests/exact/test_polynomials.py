from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from superlevel.errors import InputError
from superlevel.exact.polynomials import (
    antiderivative,
    derivative,
    minus,
    product,
    real_roots,
    signs,
    value_at,
)

factors = st.lists(st.integers(-4, 4), min_size=2, max_size=4).filter(any)


@given(st.lists(factors, min_size=1, max_size=3), st.integers(-3, 0), st.integers(0, 3))
def test_roots_agree_with_sturm_sequences(parts, low, high):
    polynomial = product(*parts, parts[0])
    reference = sympy.Poly(polynomial[::-1], sympy.Symbol("x"))
    roots = real_roots(polynomial, low, high)
    assert len(roots) == reference.count_roots(low, high) == signs(polynomial, low, high).count(0)
    assert all(reference.count_roots(root.low, root.high) == 1 for root in roots)
    ends = [low, *(end for root in roots for end in (root.low, root.high)), high]
    assert ends == sorted(ends)


@pytest.mark.parametrize(
    ("polynomial", "low", "high", "expected"),
    [
        ([-2, 0, 1], -2, 2, [1, 0, -1, 0, 1]),
        ([0, 0, 1], -1, 1, [1, 0, 1]),
        ([0, 1, -1], 0, 1, [0, 1, 0]),
        ([0, 1], 0, 1, [0, 1]),
        ([0, 1], -1, 0, [-1, 0]),
        ([0, 1], 0, 0, [0]),
        ([-1], 0, 1, [-1]),
        ([], 0, 1, [0]),
    ],
)
def test_signs(polynomial, low, high, expected):
    assert signs(polynomial, low, high) == expected


def test_numbers_closer_than_floats_can_tell():
    tiny = Fraction(1, 10**60)
    first, second = real_roots(product([-2, 0, 1], [-2 - tiny, 0, 1]), 0, 2)
    assert [first.sign_of([-2 - shift, 0, 1]) for shift in (-tiny, 0, tiny)] == [1, 0, -1]
    assert second.sign_of([-2, 0, 1]) == 1
    below = Fraction(int(sympy.integer_nthroot(2 * 10**120, 2)[0]), 10**60)
    assert [first.sign_of([-x, 1]) for x in (below, below + tiny)] == [1, -1]
    assert [len(real_roots([-2, 0, 1], 0, x)) for x in (below, below + tiny)] == [0, 1]


def test_calculus():
    assert derivative(antiderivative([1, 2, 3])) == (1, 2, 3)
    assert value_at(minus([1, 2, 3], 1), Fraction(1, 3)) == 1


def test_the_zero_polynomial_is_refused():
    with pytest.raises(InputError, match="zero polynomial"):
        real_roots([0], 0, 1)
