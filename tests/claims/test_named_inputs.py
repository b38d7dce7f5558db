"""Checks that take their inputs by name, library assumptions, and mutants that replace a part."""

from fractions import Fraction
from typing import NamedTuple

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import superlevel
from superlevel import Assumption, InputError, claim, inputs
from superlevel.assumptions import aperiodic, irreducible, unichain
from superlevel.strategies import mdps, policies

MODEL_AND_POLICY = inputs(mdp=mdps(max_states=3), policy=policies)
TOTAL = 1


def least_visits(mdp, policy):
    return min(map(sum, superlevel.occupancy(mdp, policy)))


def visits(mdp, policy):
    return least_visits(mdp, policy), sum(map(sum, superlevel.occupancy(mdp, policy)))


@pytest.fixture
def every_state_is_visited():
    @claim(MODEL_AND_POLICY, assumes=[irreducible("refuted"), aperiodic("held")])
    def visited(evidence, mdp, policy):
        """Every policy visits
        every state.

        Notes:
        One note,
        on two lines.

        Another.
        """
        least, total = visits(mdp, policy)
        evidence.conclude("the least visited state", least, ">", 0)
        evidence.conclude("the visits are a distribution", total, "==", TOTAL)

    return visited


def verified(claimed, tmp_path):
    return superlevel.verify(claimed, cases=20, search=0, seed=0, out=tmp_path).claims[0]


def test_the_docstring_holds_the_statement_and_the_notes(every_state_is_visited):
    assert every_state_is_visited.statement == "Every policy visits every state."
    assert every_state_is_visited.notes == ("One note, on two lines.", "Another.")


def test_a_library_assumption_redraws_the_model_and_what_is_made_from_it(
    every_state_is_visited, tmp_path
):
    result = verified(every_state_is_visited, tmp_path)
    assert result.verdict == "held"
    assert [each.verdict for each in result.without] == ["refuted", "held"]
    found = result.without[0].counterexample
    assert found.states == 2
    assert superlevel.replay(found.path, every_state_is_visited).verdict == "refuted"


def test_a_mutant_replaces_a_function_a_value_or_an_input(every_state_is_visited, tmp_path):
    every_state_is_visited.mutant("a helper's helper", least_visits=lambda mdp, policy: 0)
    every_state_is_visited.mutant("a value", TOTAL=2)
    absorbing = superlevel.MDP([[[0, 1]], [[0, 1]]], [[0], [0]])
    every_state_is_visited.mutant("an input", mdp=lambda: absorbing, policy=lambda: [0, 0])
    every_state_is_visited.mutant("no change", TOTAL=1)
    result = verified(every_state_is_visited, tmp_path)
    assert list(result.mutants.values()) == [True, True, True, False]
    assert result.verdict == "inconclusive"
    assert TOTAL == 1


def test_a_mutant_of_nothing_is_an_error(every_state_is_visited):
    with pytest.raises(InputError, match="replaces 'TOTLA'"):
        every_state_is_visited.mutant("a slip", TOTLA=2)


class Pair(NamedTuple):
    y: int
    x: int


@pytest.mark.parametrize("case", [(1, 2), {"y": 2, "x": 1}, Pair(x=1, y=2)])
def test_tuples_dicts_and_records_all_give_inputs(case, tmp_path):
    @claim(given=[case])
    def ordered(evidence, x, y):
        evidence.conclude("x < y", x, "<", y)

    assert verified(ordered, tmp_path).verdict == "held"


@pytest.mark.parametrize("failing", [example(x=7, y=3), example(7, 3)])
def test_an_example_gives_inputs_as_it_does_to_hypothesis(failing, tmp_path):
    @claim(inputs(x=st.integers(0, 50), y=st.integers(51, 99)))
    @failing
    def ordered(evidence, x, y):
        evidence.conclude("x < y", x, "<", y)

    assert verified(ordered, tmp_path).case == {"x": 7, "y": 3}


def test_an_assumption_may_bring_its_own_check(tmp_path):
    def by_halves(evidence, x):
        evidence.conclude("half of x is at most x", Fraction(x, 2), "<=", x)

    positive = Assumption(
        name="positive", holds=lambda x: x > 0, instead={"x": st.integers(-50, 0)}, check=by_halves
    )

    @claim(inputs(x=st.integers(1, 50)), assumes=[positive])
    def halving(evidence, x):
        evidence.conclude("half of x is at most x", Fraction(1, 2), "<=", x / Fraction(x))

    assert verified(halving, tmp_path).without[0].verdict == "refuted"


@given(
    inputs(high=lambda _low: st.integers(_low, 9), _low=st.integers(5, 9))
    .then(lambda high: {"twice": 2 * high})
    .strategy
)
def test_inputs_are_made_from_each_other_in_any_order(case):
    assert case == {"high": case["high"], "twice": 2 * case["high"]}
    assert 5 <= case["high"] <= 9


def test_slips_in_inputs_are_named(tmp_path):
    with pytest.raises(InputError, match="made from each other"):
        claim(inputs(x=lambda y: y, y=lambda x: x))(lambda evidence, x: None)
    with pytest.raises(InputError, match="must be a strategy"):
        inputs(x=3)
    with pytest.raises(InputError, match="needs named inputs"):
        claim(mdps(), assumes=[unichain()])(lambda case, evidence: None)
    misspelt = claim(MODEL_AND_POLICY)(lambda evidence, mdp, polcy: None)
    assert "no input 'polcy'; there are: mdp, policy" in verified(misspelt, tmp_path).reason
