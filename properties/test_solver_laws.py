"""Laws that the solver obeys on drawn models, whichever of its two methods it takes."""

from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superlevel import strategies
from superlevel.tabular import MDP, evaluate, solve
from superlevel.tabular.solvers import routes
from support.enumeration import best_value, policy_value

models = st.one_of(
    strategies.mdps(max_states=6, max_actions=3, kind=kind)
    for kind in ("multichain", "any", "periodic", "slow", "tied")
)
criteria = st.none() | strategies.discounts()


@pytest.fixture(scope="module", params=[100, 0], ids=["small", "large"], autouse=True)
def method(request):
    with patch.object(routes, "SMALL_MODEL", request.param):
        yield


def with_rewards(mdp, change):
    return mdp.with_rewards(mdp.nest(map(change, mdp.reward_vector)))


@given(strategies.mdps(max_states=4, max_actions=2, kind="multichain"), criteria, st.booleans())
def test_the_optimum_is_the_best_of_all_policies(mdp, discount, minimize):
    found = solve(mdp, discount, minimize)
    assert found.value == best_value(mdp, discount, minimize)
    assert found.value == policy_value(mdp, found.policy, discount)


@given(models, criteria, st.data())
def test_relabelling_states_relabels_the_values(mdp, discount, data):
    order = data.draw(st.permutations(range(mdp.states)))
    kernel = [[row and [row[t] for t in order] for row in mdp.transitions[s]] for s in order]
    relabelled = MDP(kernel, [mdp.rewards[s] for s in order])
    value = solve(mdp, discount).value
    assert solve(relabelled, discount).value == [value[s] for s in order]


@given(models, criteria)
def test_duplicating_an_action_changes_nothing(mdp, discount):
    doubled = MDP(*([[*row, row[0]] for row in table] for table in (mdp.transitions, mdp.rewards)))
    assert solve(doubled, discount).value == solve(mdp, discount).value


@given(models, criteria, strategies.rationals(-9, 9))
def test_shifting_the_rewards_shifts_the_values(mdp, discount, shift):
    shifted = solve(with_rewards(mdp, lambda reward: 3 * reward + shift), discount)
    rise = shift / (1 - (discount or 0))
    assert shifted.value == [3 * value + rise for value in solve(mdp, discount).value]


@given(models, criteria)
def test_minimising_is_maximising_the_negated_rewards(mdp, discount):
    negated = solve(with_rewards(mdp, lambda reward: -reward), discount)
    assert solve(mdp, discount, minimize=True).value == [-value for value in negated.value]


@given(models, criteria, st.data())
def test_every_policy_lies_between_the_minimum_and_the_maximum(mdp, discount, data):
    value = evaluate(mdp, data.draw(strategies.policies(mdp)), discount).value
    least, most = solve(mdp, discount, minimize=True).value, solve(mdp, discount).value
    assert all(a <= v <= b for a, v, b in zip(least, value, most, strict=True))


@given(models, criteria, st.booleans(), st.integers(0, 30))
def test_an_interval_holds_the_exact_value(mdp, discount, minimize, digits):
    width = Fraction(1, 10**digits)
    interval, exact = solve(mdp, discount, minimize, width=width), solve(mdp, discount, minimize)
    bounds = zip(interval.lower, exact.value, interval.upper, strict=True)
    assert all(low <= value <= high <= low + width for low, value, high in bounds)
