"""How the checker reads and words numbers."""

from superlevel.checker import reading


def test_plurals():
    assert [reading.counted(n, "state") for n in (0, 1, 2)] == ["0 states", "1 state", "2 states"]


def test_a_long_decimal_keeps_its_last_digits():
    assert reading.integer("7" * 2000, "x") == 7 * (10**2000 - 1) // 9
