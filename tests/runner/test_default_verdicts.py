"""With default settings, honest slips get no wrong verdict, and no work is lost."""

import json
import time
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from flint import arb, fmpq
from hypothesis import assume, event, example, note, target
from hypothesis import strategies as st

import superlevel
from superlevel import Claim, claim, strategies
from superlevel.cli.findings import describe

NARROW = """
from fractions import Fraction
import superlevel
from superlevel import strategies

@superlevel.claim(strategies.rationals(0, 1))
def narrow(x, evidence):
    distance = abs(x - Fraction(3713, 10**4))
    evidence.conclude("far", distance, ">", Fraction(1, 10**5), sides=("distance", "radius"))
"""


def verify(statement, search=0, **options):
    return superlevel.verify(
        statement, **{"cases": 30, "seed": 0, "search": search} | options
    ).claims[0]


def ball(x):
    return arb(fmpq(x.numerator, x.denominator))


def test_verify_searches_and_later_runs_start_from_what_it_saved(command):
    def result(*options):
        finished = command("verify", "mine.py", "--json", *options)
        return json.loads(finished.out)["claims"][0]

    Path("mine.py").write_text(NARROW)
    assert result("--seed", 0, "--search", 0)["verdict"] == "held"
    found = result("--seed", 0)
    assert abs(Fraction(found["counterexample"]["text"]) - Fraction(3713, 10**4)) <= 1e-5
    assert result("--seed", 0) == found
    again = result("--seed", 1, "--search", 0)
    assert (again["counterexample"]["origin"], again["remarks"]) == ("saved", [])

    Path("mine.py").write_text(NARROW + "# a comment\n")
    shown = command("verify", "mine.py", "--search", 0)
    assert shown.status == 1
    assert "Stale" in shown.out
    assert ", where distance is " in shown.out
    assert " and radius is 1/100000" in shown.out

    Path("mine.py").write_text(NARROW.replace("(0, 1)", "('1/2', 1)"))
    narrowed = result("--search", 0)
    assert narrowed["verdict"] == "held"
    assert "Stale" in narrowed["remarks"][0]


def test_an_inequality_that_holds_shows_its_tightest_case():
    @claim(strategies.discounts())
    def product(g, evidence):
        evidence.conclude("bounded", [0, g * (1 - g)], "<=", Fraction(1, 2))

    (tightest,) = verify(product, search=0.1).tightest
    assert (tightest.ratio, tightest.text) == ("0.5", "1/2")


def test_a_late_assume_keeps_a_failure_and_an_early_one_skips_the_case():
    def check(early):
        def at_most_half(x, evidence):
            note(x)
            event("seen")
            target(float(x))
            assume(not early or 2 * x <= 1)
            evidence.conclude("small", 2 * x, "<=", 1)
            assume(2 * x <= 1)

        return claim(strategies.rationals())(at_most_half)

    assert verify(check(early=False)).verdict == "refuted"
    assert verify(check(early=True), search=0.05).verdict == "held"


def test_examples_count_above_and_below():
    def differs(n, evidence):
        evidence.conclude("differs", n, "!=", -7)

    above = example(-7)(claim(st.integers(0, 99))(differs))
    assert verify(above).counterexample.origin == "given"
    below = claim(st.integers(0, 99))(example(n=-7)(differs))
    assert superlevel.search(below, seconds=1).case == -7


def test_a_check_that_changes_its_case_is_shown_the_drawn_one():
    @claim(st.lists(st.integers(0, 9), min_size=2))
    def first_is_least(numbers, evidence):
        first = numbers[0]
        numbers.sort()
        evidence.conclude("least", first, "==", numbers[0])

    assert verify(first_is_least).case == [1, 0]


@pytest.mark.parametrize("cases", [st.data(), st.tuples(strategies.mdps(), st.randoms())])
def test_drawing_inside_a_check_is_refused_with_what_to_use(cases):
    result = verify(claim(cases)(lambda _, evidence: evidence.conclude("", True)))
    assert result.verdict == "error"
    assert "st.composite" in result.reason


def test_a_check_that_returns_false_is_an_error():
    result = verify(claim(given=[0])(lambda _, evidence: evidence.conclude("", True) and False))
    assert (result.verdict, "returned False" in result.reason) == ("error", True)


def test_search_runs_the_symbolic_part():
    false = Claim(
        statement="",
        cases=strategies.discounts(),
        check=lambda g, evidence: evidence.conclude("", g, "<", 1),
        symbolic=lambda evidence: evidence.identity("", [sympy.Symbol("g") - 1], shape="1x1"),
    )
    assert superlevel.search(false, seconds=1).verdict == "refuted"


def test_precision_is_raised_and_undecided_cases_are_counted():
    @claim(given=[Fraction(1, 10**20)])
    def tangent(x, evidence):
        evidence.conclude("below", ball(1 + x).log(), "<=", x)

    def root(relation):
        return claim(strategies.rationals(), given=[Fraction(1, 3)])(
            lambda x, e: e.conclude("means", ball(x / 3).sqrt(), relation, x / 2 + Fraction(1, 6))
        )

    assert verify(tangent).verdict == "held"
    result = verify(root("<="))
    assert (result.verdict, result.undecided) == ("held", 1)
    assert "Undecided cases: 1" in describe(result)
    assert result.undecided_case.endswith("\n1/3")
    assert verify(root("<")).verdict == "inconclusive"


def test_a_check_that_hangs_is_cut_off_and_its_case_named():
    @claim(strategies.mdps(), timeout=0.2)
    def hangs(mdp, evidence):
        time.sleep(999 * (mdp.states > 2))
        evidence.conclude("", True)

    result = verify(hangs)
    assert (result.verdict, "still running" in result.reason) == ("error", True)
    assert result.counterexample


@pytest.mark.parametrize("name", ["search", "verify"])
def test_a_find_is_printed_even_if_it_cannot_be_saved(command, name):
    Path("mine.py").write_text(NARROW)
    Path("superlevel-out").mkdir()
    Path("superlevel-out/cases").write_text("in the way")
    finished = command(name, "mine.py", "--seed", 4, "--jobs", 1)
    assert finished.status == 2
    assert "as found and shrunk" in finished.out
    assert "Seed 4" in finished.out


def test_no_pytest_file_is_written_for_a_claim_that_no_file_holds(tmp_path):
    verify(claim(given=[0])(lambda _, evidence: evidence.conclude("", False)), out=tmp_path)
    assert {path.suffix for path in tmp_path.glob("cases/*/*")} == {".json", ".tex"}


def test_our_claims_are_listed_apart(command):
    mine = "ours = superlevel.claim(given=[0], ours=True)(lambda _, e: e.conclude('', True))\n"
    Path("mine.py").write_text("import superlevel\n" + mine + NARROW)
    for arguments in (["list"], ["verify", "--search", 0, "--jobs", 1]):
        theirs, _, ours = command(*arguments, "mine.py").out.partition("by this project")
        assert "mine/narrow" in theirs
        assert "mine/ours" in ours


def test_pytest_applies_marks_wakes_no_lazy_object_and_repeats_a_seed(pytester):
    pytester.makeini("[pytest]\nmarkers = slow")
    pytester.makepyfile(
        test_marks="""
        import pytest, superlevel
        from hypothesis import strategies as st

        def false(_, evidence):
            evidence.conclude("", False)

        slow = pytest.mark.slow(superlevel.claim(given=[0])(lambda _, e: e.conclude("", True)))
        skipped = pytest.mark.skipif(True, reason="")(superlevel.claim(given=[0])(false))

        @superlevel.claim(given=[0])
        @pytest.mark.xfail(strict=True)
        def known(case, evidence):
            false(case, evidence)

        @superlevel.claim(st.integers())
        def numbers(n, evidence):
            print("drawn", n)
            evidence.conclude("", True)
        """,
        test_lazy="""
        import helper

        class Lazy:
            @property
            def __class__(self):
                raise RuntimeError("not configured")

        settings = Lazy()
        """,
        helper=f"CONSTANTS = {list(range(5000, 5100))}",
    )

    def run(*arguments):
        finished = pytester.runpytest_subprocess(
            "-s", "--claim-seed=5", "--claim-search=0", *arguments
        )
        return finished.parseoutcomes(), [line for line in finished.outlines if "drawn" in line]

    together, alone = run(), run("test_marks.py", "-m", "not slow")
    assert together[0] == {"passed": 2, "skipped": 1, "xfailed": 1}
    assert alone[0]["deselected"] == 1
    assert together[1][1:] == alone[1][1:] != []
