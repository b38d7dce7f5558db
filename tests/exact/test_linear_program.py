import random
from fractions import Fraction

import highspy
import pytest

from superlevel.exact import linear_program as lp
from superlevel.exact.linear import routes
from superlevel.exact.linear_program import proposal
from superlevel.exact.linear_program.pivoting import IntegerProgram
from superlevel.exact.numbers import dot

TINY = Fraction(1, 10**400)


def within(value, lower, upper):
    return (lower is None or lower <= value) and (upper is None or value <= upper)


def largest(weights, limits):
    """The maximum of <weights, x> within the limits; a TypeError if there is none."""
    return sum(
        w * (high if w > 0 else low) for w, (low, high) in zip(weights, limits, strict=True) if w
    )


def assert_proved(outcome, objective, constraints, bounds):
    """Check, from the definitions, the proof that comes with a maximisation's outcome."""
    limits = [(c.lower, c.upper) for c in constraints]
    if not isinstance(outcome, lp.Infeasible):
        values = [*outcome.point, *(dot(c.coefficients, outcome.point) for c in constraints)]
        assert all(within(x, *pair) for x, pair in zip(values, bounds + limits, strict=True))
    if isinstance(outcome, lp.Unbounded):
        rates = [*outcome.ray, *(dot(c.coefficients, outcome.ray) for c in constraints)]
        for rate, (lower, upper) in zip(rates, bounds + limits, strict=True):
            assert within(rate, None if lower is None else 0, None if upper is None else 0)
        assert dot(objective, outcome.ray) > 0
        return
    cost = objective if isinstance(outcome, lp.Optimum) else [0] * len(objective)
    reduced = [
        c - dot(outcome.multipliers, [row.coefficients[j] for row in constraints])
        for j, c in enumerate(cost)
    ]
    ceiling = largest(reduced, bounds) + largest(outcome.multipliers, limits)
    if isinstance(outcome, lp.Optimum):
        assert ceiling == outcome.value == dot(objective, outcome.point)
    else:
        assert ceiling < 0


def drawn(rng, numbers):
    def limits():
        low, high = sorted(rng.choices(numbers, k=2))
        return rng.choice([(low, high), (low, None), (None, high), (low, low), (None, None)])

    size = rng.randint(0, 5)
    rows = [
        lp.Constraint(rng.choices(numbers, k=size), *limits()) for _ in range(rng.randint(0, 5))
    ]
    return rng.choices(numbers, k=size), rows, [limits() for _ in range(size)]


def any_basis(rng):
    def propose(program):
        held = rng.sample(range(len(program.lower)), len(program.cost))
        return {k: program.resting(k, high=rng.random() < 0.5) for k in held}

    return propose


@pytest.mark.parametrize("proposal", ["HiGHS", "arbitrary"])
@pytest.mark.parametrize(
    "numbers",
    [[0, 0, 1, -1], [0, 1, -2, Fraction(1, 3), 7], [0, 1, -1, 1 + TINY, TINY, 1 / TINY, 10**12]],
    ids=["degenerate", "plain", "beyond floats"],
)
def test_every_outcome_comes_with_its_proof(numbers, proposal, monkeypatch):
    rng = random.Random(0)
    if proposal == "arbitrary":
        monkeypatch.setattr(lp, "propose", any_basis(rng))
    seen = set()
    for _ in range(200):
        program = drawn(rng, numbers)
        outcome = lp.maximize(*program)
        assert_proved(outcome, *program)
        seen.add(type(outcome))
    assert seen == {lp.Optimum, lp.Infeasible, lp.Unbounded}


def test_multipliers_are_slopes_in_either_sense():
    rows = [lp.at_most([1, 1], 4), lp.at_most({0: Fraction(1, 2)}, 1)]
    assert lp.maximize([3, 2], rows) == lp.Optimum(10, (2, 2), (2, 2))
    assert lp.minimize([-3, -2], rows) == lp.Optimum(-10, (2, 2), (-2, -2))


def test_a_program_on_which_the_largest_slope_rule_cycles(monkeypatch):
    monkeypatch.setattr(lp, "propose", lambda program: dict.fromkeys(range(4), 0))
    half = Fraction(1, 2)
    rows = [
        lp.at_most([half, -11 * half, -5 * half, 9], 0),
        lp.at_most([half, -3 * half, -half, 1], 0),
        lp.at_most({0: 1}, 1),
    ]
    assert lp.maximize([10, -57, -9, -24], rows).value == 1


def test_misuse_is_named():
    with pytest.raises(ValueError, match="does not fit"):
        lp.maximize([1], [lp.equal({1: 1}, 0)])
    with pytest.raises(ValueError, match="above its upper"):
        lp.maximize([1], [], [(1, 0)])
    with pytest.raises(ArithmeticError, match="unbounded"):
        lp.optimum(lp.maximize([1], []))


@pytest.mark.parametrize("bits", [1, 30_000], ids=["sparse solver", "limits cut into pieces"])
def test_large_programs(bits, monkeypatch):
    monkeypatch.setattr(routes, "DENSE_BASIS", 0)
    monkeypatch.setattr(proposal, "_ROWS_FOR_INTERIOR_POINTS", 0)
    rng, size = random.Random(1), 60
    rows = [
        lp.at_most(rng.choices([0, 0, 0, 1, 2, 5], k=size), (9 << bits) + rng.getrandbits(bits))
        for _ in range(size)
    ]
    program = [sum(row[0][j] for row in rows) for j in range(size)], rows, [lp.NONNEGATIVE] * size
    assert_proved(lp.optimum(lp.maximize(*program)), *program)
    rows.append(lp.at_least([1] * size, 1000 << bits))
    assert_proved(outcome := lp.maximize(*program), *program)
    assert isinstance(outcome, lp.Infeasible)


def test_highs_still_proposes_after_another_library_has_used_it():
    other = highspy.Highs()
    other.resetGlobalScheduler(True)
    other.setOptionValue("threads", 2)
    other.addVar(0, 1)
    other.run()
    program = IntegerProgram([1], [{0: 1}], [0, None], [None, 5], [1])
    assert lp.propose(program) == {1: 5}
    other.resetGlobalScheduler(True)


def test_a_matrix_game_has_its_value_and_both_mixtures():
    value, rows, columns = lp.matrix_game([[3, -1, 9], [-2, 1, 9]])
    assert value == Fraction(1, 7)
    assert rows == (Fraction(3, 7), Fraction(4, 7))
    assert columns == (Fraction(2, 7), Fraction(5, 7), 0)
