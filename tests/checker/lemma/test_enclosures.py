"""Widen an operation's arguments: it must refuse, or enclose the value that it had before."""

import random
from fractions import Fraction

import pytest
from flint import ctx

from superlevel.checker import Invalid, intervals
from superlevel.checker.intervals import between, high, low
from superlevel.checker.lemma.evaluation import Evaluation
from superlevel.checker.lemma.statement import Terms, arguments
from superlevel.statement import Statement
from superlevel.statement.arithmetic import PRECISION, Undecided, Undefined
from superlevel.statement.evaluation import ExactCase
from support.lemmas import statements
from support.lemmas.drawing import Grower, Inputs
from support.lemmas.intended import is_rational, numbers


def widened(value, width, chance):
    if isinstance(value, list):
        return [widened(part, width, chance) for part in value]
    return between(value - width * chance.randrange(3), value + width * chance.randrange(3))


def attempt(on, *call):
    try:
        return numbers(on.of(*call))
    except Invalid:
        return None


def drawn_call(operation, chance):
    """An evaluation, and the sorts, rational values and witness of one call."""
    grower, inputs, values = Grower(Terms(), chance), Inputs(chance), {}
    top = grower.call(operation, 1)
    statement = Statement(tuple(grower.terms.listed), ())
    exact, used = ExactCase(statement, inputs.case(statement)), arguments(statement.terms[top])
    with ctx.workprec(PRECISION):
        exact.compute(range(top + 1))
    for position in range(top):
        values[position] = statements.checked_value(exact, position, values, inputs.sizes)
    given = [statement.sorts[i] for i in used], [values[i] for i in used]
    return Evaluation(inputs.sizes), *given, statements.witness_of(exact, top)


@pytest.mark.parametrize("operation", statements.STATED)
def test_wider_arguments_give_a_wider_value(operation):
    chance, enclosed = random.Random(operation), 0
    while enclosed < 8:
        try:
            on, given, values, witness = drawn_call(operation, chance)
        except (Undefined, Undecided):
            continue
        if not is_rational(values):
            continue
        narrow = numbers(on.of(operation, given, values, witness))
        width = Fraction(1, chance.choice([3, 20, 10**6]))
        varied = range(1 if operation == "power" else len(values))
        wide = [
            widened(x, width, chance) if i in varied and chance.random() < 0.5 else x
            for i, x in enumerate(values)
        ]
        if result := attempt(on, operation, given, wide, witness):
            assert all(
                low(y) <= high(x) and low(x) <= high(y) for x, y in zip(narrow, result, strict=True)
            )
            enclosed += 1


def number(least, most):
    return [[between(Fraction(least), Fraction(most))]]


ROW, ONE = [[[Fraction(1)]]], number(1, 1)
BUDGETED = {"policy": [[1]], "multiplier": 0, "lagrangian_policy": [[1]]}


@pytest.mark.parametrize(
    ("operation", "values", "witness"),
    [
        ("divide", [ONE, number(0, 1)], None),
        ("divide", [ONE, number(-1, 0)], None),
        ("log", [number(0, 1)], None),
        ("sqrt", [number(-1, 1)], None),
        ("mix", [ROW, ROW, number(-1, 1)], None),
        ("mix", [ROW, ROW, number(0, 2)], None),
        ("value", [ROW, ONE, ROW, number(0, "1/2")], None),
        ("value", [ROW, ONE, ROW, number("1/2", 1)], None),
        ("constrained_value", [ROW, ONE, ONE, number(1, 3), ROW, number("1/2", "1/2")], BUDGETED),
        (
            "constrained_value",
            [ROW, ONE, number(0, 2), number(2, 2), ROW, number("1/2", "1/2")],
            BUDGETED,
        ),
    ],
)
def test_a_term_that_may_lack_a_meaning_is_refused(operation, values, witness):
    on = Evaluation(Inputs(random.Random(0), (1, 1)).sizes)
    with pytest.raises(Invalid, match=r"divisor|logarithm|root|weight|discount|budget"):
        on.of(operation, [], values, witness)


def test_an_interval_that_may_be_0_has_no_reciprocal():
    with pytest.raises(Invalid, match="divisor"):
        1 / between(Fraction(-1), Fraction(1))


def test_a_mixing_time_at_its_threshold_is_decided_only_exactly():
    """After one step the distance is the share of time that the chain stays put, less 1/2."""
    on = Evaluation(Inputs(random.Random(0), (2, 1)).sizes)

    def time(stay):
        return on.mixing_time([[[stay, 1 - stay]], [[1 - stay, stay]]], on.uniform_policy())[0][0]

    assert (time(Fraction(3, 4)), time(Fraction(76, 100))) == (1, 2)
    with pytest.raises(Invalid, match="not determined"):
        time(between(Fraction(749, 1000), Fraction(751, 1000)))


def test_an_enclosure_is_rounded_outwards():
    third, two = Fraction(1, 3), Fraction(2)
    x = intervals.enclosed(third)
    results = [(x, third), (x + x * 10**9, third + third * 10**9), (x * -x, -third * third)]
    results += [(1 / (x + 2), 1 / (third + 2)), (intervals.sqrt(two) * intervals.sqrt(two), two)]
    results += [(intervals.log(intervals.exp(third)), third)]
    for enclosure, value in results:
        assert low(enclosure) < value < high(enclosure) < low(enclosure) + Fraction(1, 10**65)
