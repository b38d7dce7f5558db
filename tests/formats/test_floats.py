"""What numbers in files and arrays mean, and which rows are repaired."""

import math
from fractions import Fraction

import numpy as np
import pytest

from superlevel import InputError, from_arrays
from superlevel.formats import read_number
from superlevel.formats.numbers.rationals import read_rationals
from superlevel.formats.numbers.raw import RawNumbers


def meanings(values):
    column = read_rationals(RawNumbers(values))
    return [column.value(code) for code in column.codes], column


def first_row(row, **options):
    mdp = from_arrays([row] * len(row), **options)
    return mdp.transitions[0][0], mdp.repairs


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (0.33333333333333337, "1/3"),
        (0.09999999999999998, "1/10"),
        (1 - 0.999, "1/1000"),
        (-2 / 3, "-2/3"),
        (1e-9 / 3, "1/3000000000"),
        (3.0000000000000004e-20, "3e-20"),
        (0.9999999999999999, "1"),
        (np.float32(1 / 3), "1/3"),
        (np.float32(0.1), "1/10"),
        ("0.142857142857143", "1/7"),
        ("3.333333333333333148e-01", "1/3"),
        ("\u22121/3", "-1/3"),
        (0.3333333333, "0.3333333333"),
        (0.999999999999999, "0.999999999999999"),
        (0.3333333333333343, "0.3333333333333343"),
        (5e-324, "5e-324"),
        (1e23, "1e23"),
        (1000000000000001.0, "1000000000000001"),
        ("1e-400", "1e-400"),
        ("0.99999999999999999", "0.99999999999999999"),
        ("-9223372036854775808", "-9223372036854775808"),
    ],
)
def test_meaning_of_one_number(written, meant):
    assert read_number(written) == Fraction(meant)
    assert meanings([written])[0] == [Fraction(meant)]


@pytest.mark.parametrize("value", [math.nan, math.inf, "nan", "", "1/0", True, None, [1], "1_0"])
def test_what_is_no_number_is_refused(value):
    with pytest.raises(InputError, match="the entry"):
        read_number(value, "the entry")


def test_a_float_is_its_printout_unless_it_is_listed_as_repaired():
    chance = np.random.default_rng(0)
    spread = chance.normal(size=20_000) * 10.0 ** chance.integers(-12, 22, 20_000)
    short = np.round(chance.random(5_000), 6)
    edges = [np.nextafter(x, y) for x in 10.0 ** np.arange(-9, 20) for y in (0, x, np.inf)]
    values = np.concatenate([spread, short, edges, 2.0 ** np.arange(-1074, 1024, 7), [0]])
    found, column = meanings(values)
    repaired = set(column.originals.tolist())
    for value, meant in zip(values.tolist(), found, strict=True):
        assert (meant == Fraction(repr(value))) == (value not in repaired)
        assert abs(meant - Fraction(value)) <= 9 * Fraction(math.ulp(value))


def test_every_small_fraction_is_recovered_from_a_few_units_away():
    chance = np.random.default_rng(1)
    bottom = chance.integers(2, 100_000, 5_000)
    top = chance.integers(1, bottom)
    exact = [Fraction(p, q) for p, q in zip(top.tolist(), bottom.tolist(), strict=True)]
    assert meanings(top / bottom)[0] == exact
    nudged = top / bottom + chance.integers(-3, 4, 5_000) * np.spacing(top / bottom)
    for value, found, meant in zip(nudged.tolist(), meanings(nudged)[0], exact, strict=True):
        assert found == meant or float(f"{value:.15g}") == value


def test_arbitrary_rewards_keep_a_short_common_denominator():
    rewards = np.random.default_rng(2).uniform(0.1, 1, (1, 99_999))
    rewards[0, :2] = 12345 / 54323, 1 / 3
    mdp = from_arrays(np.ones((1, 99_999, 1)), rewards)
    assert 3 * 10**17 % mdp.reward_denominator == 0
    assert mdp.reward_vector[1] == Fraction(1, 3)


def test_repairs_are_listed():
    row, repairs = first_row([0.33333333333333337, 0.6666666666666666])
    assert row == (Fraction(1, 3), Fraction(2, 3))
    assert "read the probability 0.33333333333333337 as 1/3" in repairs
    assert first_row([0.25, "3/4"])[1] == ()


def test_a_row_that_misses_by_rounding_is_rescaled():
    row, repairs = first_row([0.3333333333] * 3)
    assert row == (Fraction(1, 3),) * 3
    assert repairs[0] == "rescaled for rounding: state 0, action 0 sums to 1 - 1e-10"


def test_no_repair_changes_which_entries_are_zero():
    row, _ = first_row([1.0, 1e-20, 0.0, 5e-324])
    assert [p > 0 for p in row] == [True, True, False, True]
    assert row[1] / row[0] == Fraction(1, 10**20)


@pytest.mark.parametrize(
    "row", [[0.33333333] * 3, ["1/2", "1/2", "1/1000000000000"], [0.5, 0.6], [1e308, 1e308]]
)
def test_a_row_further_off_is_rescaled_only_on_request(row):
    with pytest.raises(InputError, match=r"state 0, action 0 sums to .*--normalize"):
        first_row(row)
    rescaled, repairs = first_row(row, normalize=True)
    assert sum(rescaled) == 1
    assert repairs[0].startswith("rescaled on request")


def test_a_transposed_matrix_is_recognised():
    with pytest.raises(InputError, match="the transpose would fit"):
        from_arrays([[0.9, 0.5], [0.1, 0.5]])


def test_random_rows_are_their_decimals_rescaled():
    kernel = np.random.default_rng(3).dirichlet([0.2] * 30, (30, 2))
    mdp = from_arrays(kernel)
    for s, a in mdp.pairs:
        decimals = list(map(read_number, kernel[s, a]))
        assert list(mdp.transitions[s][a]) == [p / sum(decimals) for p in decimals]


def test_single_precision_rows_are_rescaled():
    kernel = np.random.default_rng(4).dirichlet([1] * 9, 9).astype(np.float32)
    rows = np.array(from_arrays(kernel).transitions, dtype=float)[:, 0]
    assert np.abs(rows - kernel).max() < 1e-6
