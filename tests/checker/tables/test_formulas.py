"""Formulas mean what they mean in Python, and nothing else is a formula."""

import itertools
import json
import math
import re
import tracemalloc
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from superlevel import checker
from superlevel.certificate.statements import episodic_statement, laid_out, statement
from superlevel.checker import meter
from superlevel.episodic import Adversary, Layout
from support.places import ROOT
from support.statements import values_in

TABLES = {"x": Fraction(-3, 4), "v": [2, Fraction(1, 3), -1], "M": [[1, 0, 2], [0, -5, 1]]}


def check(let=(), holds=("0 == 0",), tables=TABLES, found=None):
    problem = {"tables": tables, "let": let, "holds": list(holds)}
    document = {"kind": "tables/statement", "problem": problem, "witness": {"tables": found or {}}}
    return checker.check(document | {"format": checker.FORMAT})


def in_python(formula):
    """The tests' own formulas, with each integer as a Fraction."""
    names = {
        "F": Fraction,
        "x": TABLES["x"],
        "v": list(map(Fraction, TABLES["v"])),
        "sign": lambda y: Fraction((y > 0) - (y < 0)),
        "dot": lambda a, b: sum(p * q for p, q in zip(a, b, strict=True)),
        "sum": lambda items: sum(items, Fraction()),
    }
    return eval(re.sub(r"(?<![\[\w])\d+", r"F(\g<0>)", formula), names)


FORMS = [
    *("({} + {})", "({} - {})", "({} * {})", "({} / {})", "(-{} ** 2 + {} ** -1)"),
    *("max([ {}, {}])", "min([ {}, {}])", "abs({}) * sign({})", "dot(v, [ {}, {}, 1])"),
    *(f"(5 if {{}} {sign} {{}} else 7)" for sign in ("<", "<=", "==", "!=", ">=", ">")),
    *("(5 if {} > 0 and {} > 0 else 7)", "(5 if {} > 0 or {} > 0 else 7)"),
    "sum(N * {} for N in v if N > {})",
    "max([N - NN for N, NN in zip(v, [ {}, {}, 0])])",
    "(5 if all(N > {} for N in v) else 7 if any(N == {} for N in v) else 9)",
]


@st.composite
def formulas(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 4)) == 0:
        return draw(st.sampled_from(["0", "1", "2", "x", "v[0]", "v[1]", "v[2]"]))
    form = draw(st.sampled_from(FORMS)).replace("N", "abc"[depth - 1])
    return form.format(draw(formulas(depth - 1)), draw(formulas(depth - 1)))


@settings(max_examples=400)
@given(formulas())
def test_a_formula_has_the_value_that_python_gives_it(formula):
    try:
        value = in_python(formula)
    except ZeroDivisionError:
        with pytest.raises(checker.Invalid, match="a divisor is 0"):
            check([("y", formula)])
    else:
        tables = TABLES | {"wanted": value}
        assert check([("y", formula)], ["y == wanted"], tables)
        with pytest.raises(checker.Invalid, match="this is false: y != wanted"):
            check([("y", formula)], ["y != wanted"], tables)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("sum(range(2, 5)) + len(range(3)) + len(range(4, 2))", "12"),
        ("[i * 10 + j for i in range(2) for j in range(3)][3]", "10"),
        ("dot(product([[1, 2], [3, 4, 5]])[4], [10, 1])", "24"),
        ("M[1][1] + len(M)", "-3"),
        ("sum(i for i in range(9) if i > 2 if i < 5)", "7"),
        ("(log(2) - log(2)) * 10 ** 79", "between -1/5 and 1/5"),
        ("-" * 99 + "1", "-1"),
        ("log(1)", "0"),
        ("log(10)", f"about {math.log(10):.6f}"),
        ("max([log(2), 1 / 2]) - min([log(2), 1]) < 1 / 10 ** 60", "true"),
        ("1 / abs(log(1 / 2))", f"about {1 / math.log(2):.6f}"),
    ],
)
def test_values(formula, value):
    assert values_in(check([("y", formula)]))["y"] == value


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        *itertools.product(
            ["1.5", "v.pop()", "'a'", "1 # x", "\u0663", "", "1" * 601, "1j", "1if x else 2"],
            ["at most 600"],
        ),
        *itertools.product(
            [
                *(
                    "1 +",
                    "True",
                    "None",
                    "7 // 2",
                    "1 < 2 < 3",
                    "1 in v",
                    "+1",
                    "(1, 2)",
                ),
                *("not 1 > 2", "open(1)", "sum(1, 2)", "(y for y in v)", "abs(x=1)", "zip(*M)"),
                *("M[0](1)", "(" * 250 + "1" + ")" * 250),
            ],
            ["is not a formula"],
        ),
        ("-" * 100 + "1", "more than 100 deep"),
        ("z", "z is not defined"),
        ("sum", "sum is not defined"),
        ("v[-1]", "outside its list"),
        ("v[3]", "outside its list"),
        ("v[1 / 2]", "an integer is needed"),
        ("x[0]", "a list is needed"),
        ("v + v", "needs numbers"),
        ("v * 2", "needs numbers"),
        ("(1 < 2) + 1", "needs numbers"),
        ("v == v", "needs numbers"),
        ("max([v])", "needs a number"),
        ("min([])", "needs a number"),
        ("1 if 1 else 2", "a condition is needed"),
        ("all([1])", "a condition is needed"),
        ("2 ** (1 / 2)", "an integer is needed"),
        ("0 ** -1", "a divisor is 0"),
        ("log(2) ** 2", "must be rational"),
        ("log(0)", "not positive"),
        ("log(2) == log(2)", "too close"),
        ("log(2) != log(2)", "too close"),
        ("1 / (log(2) - log(2))", "too close"),
        ("abs(log(2) - log(2)) > 0", "too close"),
        ("-abs(log(2) - log(2)) < 0", "too close"),
        ("dot(v, [1])", "one length"),
        ("dot([1], v)", "one length"),
        ("zip()", "one length"),
        ("zip(v, M)", "one length"),
        ("abs(v)", "a number"),
        ("len(v, v)", "does not take"),
        ("[1 for x in v]", "x is defined twice"),
        ("[1 for i in v for i in v]", "i is defined twice"),
        ("[1 for max in v]", "max is a name of the checker's own"),
        ("[1 for a, b in M]", "do not fit"),
        ("[1 for v[0] in M]", "one name"),
        ("[1 for a, (b, c) in M]", "one name"),
        ("[1 for a, a, b in M]", "a is defined twice"),
        ("[1 for a, b in [[1]]]", "do not fit"),
        ("[[i for i in v], i]", "i is not defined"),
        ("0 == 0 or paper is wrong", "is not a formula"),
        ("1 if 0 == 0 else proved", "proved is not defined"),
        ("all(regret <= bound for t in [])", "regret is not defined"),
        ("sum([v])", "needs a number"),
        ("sum(v, v)", "is not a formula"),
        ("[1 async for i in v]", "async"),
        ("range(10 ** 12)", "too long"),
        ("2 ** 10 ** 12", "too long"),
        ("product([v for i in range(40)])", "too long"),
        ("product([[] for i in range(65)])", "at most 64"),
    ],
    ids=lambda value: value[:30],
)
def test_what_has_no_meaning_is_refused(formula, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        check([("y", formula)])


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        ({"let": [("x", "1")]}, "x is defined twice"),
        ({"let": [("log", "1")]}, "log is a name of the checker's own"),
        ({"let": [("y", 1)]}, "must be text"),
        ({"tables": {f"x{n}": 0 for n in range(1001)}}, "too many names"),
        ({"tables": {"x": json.loads("[" * 21 + "]" * 21)}}, "nested more than 20"),
        ({"found": {"x": 1}}, "x is defined twice"),
        ({"let": [("the paper is wrong", "1")]}, "plain word"),
        ({"tables": {"x": True}}, "must be an integer"),
        ({"tables": [1]}, "must be an object"),
        ({"let": {}}, "let must be a list"),
        ({"holds": []}, "holds is empty"),
        ({"holds": ["1"]}, "a condition is needed"),
        ({"holds": ["0 == 0", "x > 0"]}, "this is false: x > 0"),
        ({"holds": ["0 == 0"] * 501}, "too many"),
    ],
)
def test_a_faulty_statement_is_refused(parts, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        check(**parts)


def test_a_statement_may_reach_its_limits():
    tables = {f"x{n}": json.loads("[" * 20 + "]" * 20) for n in range(1000)}
    assert check(holds=["0 == 0" + " " * 594] * 500, tables=tables)


@pytest.mark.parametrize(
    "let",
    [
        [("r", "range(300)"), ("y", "sum(1 for i in r for j in r for k in r)")],
        [("r", "range(300)"), ("y", "[[[0 for i in r] for j in r] for k in r]")],
        [("y0", "3 / 2"), *((f"y{n + 1}", f"y{n} * y{n}") for n in range(60))],
        [("r", "range(3000)"), ("y", "sum(sum(r) for i in r)")],
        [("r", "range(300)"), ("t", "0 == 0"), ("y", "all(t for i in r for j in r for k in r)")],
        [("y", "3 ** 100000"), ("z", "[range(y, 0) for i in range(100)]")],
        [("y", "3 ** 100000"), *((f"shown{n}", "y") for n in range(20))],
    ],
)
def test_costly_formulas_run_out_of_budget(let, monkeypatch):
    monkeypatch.setattr(meter, "LONG_BUDGET", meter.SECOND // 5)
    with pytest.raises(meter.TooLarge):
        check(let)


def test_the_words_hold_every_formula_and_say_whose_each_table_is():
    formulas = """
        root * root == twice
        twice = sum(
            2 * y for y in v
        )
    """
    assert statement(formulas, {"v": [1, 1]}, {"root": 2}).statement == (
        "The values are: root = 2; twice = 4. Each of these holds: root * root == twice. "
        "The problem lists: v. The witness lists: root. "
        "Other names mean only what these formulas say: twice = sum(2 * y for y in v)."
    )


def test_an_empty_product_does_not_copy_its_lists():
    tracemalloc.start()
    check([("r", "range(10000)"), ("y", "product([r if i < 63 else [] for i in range(64)])")])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 63 * 10000 * 8


def test_a_number_is_worded_in_full_where_it_can_be():
    said = values_in(check([("y", "1 - 1 / 3 ** 13"), ("z", "1 - 1 / 3 ** 99")]))
    assert (said["y"], said["z"]) == ("1594322/1594323 (about 0.999999)", "about 1.000000")


def test_formulas_may_have_comments_and_are_laid_out_one_to_a_line():
    words = statement("y=[1,  # the first\n 2]\ny[0] < y[1]; 0 == 0", {}).statement
    assert laid_out(words).splitlines() == [
        "",
        "  Each of these holds:",
        "    y[0] < y[1];",
        "    0 == 0.",
        "  Other names mean only what these formulas say:",
        "    y = [1, 2].",
    ]


def test_the_example_of_the_page_is_valid():
    page = (ROOT / "certificates" / "STATEMENTS.md").read_text()
    example = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    assert checker.check(example).startswith("The values are: conceded = 0.")


def about_episodes(formula, **more):
    """Two episodes go to state 1 and lose 1/2 there; then one goes to state 2, and loses 1."""
    layout = Layout((1, 2, 1), 1)
    left, right = ([[[1, 0]]], [[0], ["1/2"], [0]]), ([[[0, 1]]], [[0], [0], [1]])
    problem = {"adversary": Adversary.of(layout, [left, left, right]).document(), **more}
    certificate = episodic_statement(f"only = [[1], [1], [1]]\ny = {formula}\n0 == 0", problem, {})
    return values_in(checker.check(certificate.document))["y"]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("sum_t(1)", "3"),
        ("sum_t(values(P_t, only)[0][0])", "2"),
        ("sum_t(values(P_t, only)[1][2][0])", "1"),
        ("sum_t(visits(P_t, only)[1])", "2"),
        (
            "sum_t(next_mean(P_t, [100, 10, 1])[0][0]) + sum_t(next_mean(P_t, [1, 1, 1])[1][0])",
            "21",
        ),
        ("10 * min_t(1 - l_t[1][0]) + max_t(-l_t[2][0] - 1) + min_t(100)", "104"),
        ("sum_t(max([l_t[1][0], 1 / 4])) + 10 * sum_t(min([1 / 4, l_t[1][0]]))", "25/4"),
        ("sum_t(sign(l_t[1][0] - 1 / 4)) + 10 * sum_t(abs(l_t[1][0] - l_t[2][0]))", "21"),
        ("sum_t(l_t[1][0] * l_t[1][0] / 2) + sum(layers[1]) + len(states) * len(actions)", "25/4"),
    ],
)
def test_numbers_that_vary_with_the_episode(formula, value):
    assert about_episodes(formula) == value


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        ("l_t[1][0] >= 0", "does not vary"),
        ("1 / l_t[1][0]", "does not vary"),
        ("l_t[1][0] * log(2)", "only with rationals"),
        ("sum_t(log(2))", "a rational is needed"),
        ("sum_t(l_t)", "a rational is needed"),
        ("values(l_t, only)", "wrong shape"),
        ("visits(P_t, [[1], [1]])", "wrong shape"),
        ("next_mean(P_t, [1, 1])", "wrong shape"),
        ("next_mean(P_t, [1, 1, 1, 1])", "wrong shape"),
        ("pi_star", "not defined"),
        ("[P for P in states]", "P is a name of the checker's own"),
        ("values(P_t, [[1], [1], [1 / 2]])", "a policy has a row"),
        ("visits(P_t, [[1], [1], [1 + l_t[1][0]]])", "a policy has a row"),
        ("visits([[[2, -1]], [[1]], [[1]]], only)", "a kernel has a row"),
        ("next_mean([[[1, 1]], [[1]], [[1]]], states)", "a kernel has a row"),
    ],
)
def test_what_has_no_meaning_for_episodes_is_refused(formula, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        about_episodes(formula)


@pytest.mark.parametrize(
    "name", ["pi_t", "pi_star", "best_lower", "best_upper", "P", "C_lower", "C_upper", "values"]
)
def test_a_file_cannot_pass_off_its_table_as_one_that_the_checker_proved(name):
    ones = {"numerators": [1] * 6, "denominator": 1}
    for field, table in ("tables", 1), ("by_pair", ones), ("by_state", ones):
        assert about_episodes("1", **{field: {"own": table}}) == "1"
        with pytest.raises(checker.Invalid, match="a name of the checker's own"):
            about_episodes("1", **{field: {name: table}})


def test_tables_by_pair_have_names():
    with pytest.raises(checker.Invalid, match="must be an object"):
        about_episodes("1", by_pair=[1])
