from fractions import Fraction

import pytest

from superlevel import MDP, solve

VALUES = solve(MDP([[[1, 0]], [[0, 1]]], [[1], [2]]), "1/2").value


def test_values_have_arithmetic_and_an_order_state_by_state():
    assert abs(1 - VALUES / 2 * [1, 3]) + VALUES == [2, 9]
    assert -(Fraction(1, 4) * VALUES - 1) == [Fraction(1, 2), 0]
    assert VALUES <= 4
    assert [1, 4] <= VALUES  # noqa: SIM300
    assert not VALUES < 4
    assert not VALUES <= [3, 3]
    assert not VALUES >= [3, 3]


@pytest.mark.parametrize(("other", "error"), [(0.5, TypeError), ([1], ValueError)])
def test_floats_and_other_lengths_are_refused(other, error):
    with pytest.raises(error):
        VALUES + other
