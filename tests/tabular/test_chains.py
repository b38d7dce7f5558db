from fractions import Fraction

import pytest

from superlevel.errors import InputError
from superlevel.tabular import MDP, evaluate, gain, occupancy, restart, stationary
from support.enumeration import awkward_model, kernel_and_rewards, policy_value

REPEAT = MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, [[1, 0], [0, 1]])
TWO_CLASSES = MDP([[{1: "1/4", 3: "3/4"}], [{2: 1}], [{1: 1}], [{3: 1}]], [[9], [0], [2], [5]])


def test_a_periodic_chain_has_its_one_distribution():
    chain = MDP([[[0, 1, 0]], [["1/4", 0, "3/4"]], [[0, 1, 0]]])
    assert stationary(chain).distributions == ((Fraction(1, 8), Fraction(1, 2), Fraction(3, 8)),)


def test_each_recurrent_class_has_a_distribution():
    found = stationary(TWO_CLASSES)
    assert found.distributions == ((0, Fraction(1, 2), Fraction(1, 2), 0), (0, 0, 0, 1))
    assert found.classes == ((1, 2), (3,))
    assert found.masses(0) == [Fraction(1, 2), Fraction(1, 2)]
    assert "2 recurrent classes" in found.certificate.statement


def test_the_start_is_needed_only_where_it_matters():
    with pytest.raises(InputError, match="2 recurrent classes"):
        gain(TWO_CLASSES)
    started = TWO_CLASSES.with_initial({0: 1})
    assert occupancy(started) == ((0,), (Fraction(1, 8),), (Fraction(1, 8),), (Fraction(3, 4),))
    assert gain(started) == 4
    assert gain(REPEAT, [0, 0]) == Fraction(3, 4)


@pytest.mark.parametrize("seed", range(30))
def test_gain_and_occupancy_agree_with_dense_algebra(seed):
    mdp = awkward_model(seed, 5, 3)
    policy = None if seed % 2 else [offered[-1] for offered in mdp.available]
    value = policy_value(mdp, policy)
    expected = sum(p * value[s] for s, p in mdp.initial.items())
    assert gain(mdp, policy) == expected
    visits = occupancy(mdp, policy)
    assert sum(visits[s][a] * mdp.rewards[s][a] for s, a in mdp.pairs) == expected
    assert sum(map(sum, visits)) == 1


@pytest.mark.parametrize(("seed", "states"), [(s, n) for s in range(8) for n in (3, 8, 45)])
def test_distributions_are_fixed_by_the_chain_and_certified(seed, states):
    mdp = awkward_model(seed, states, 3)
    kernel, _ = kernel_and_rewards(mdp, None)
    found = stationary(mdp)
    for mu in found.distributions:
        after = [sum(p * row[t] for p, row in zip(mu, kernel, strict=True)) for t in range(states)]
        assert after == list(mu)
        assert sum(mu) == 1
    assert found.certificate.statement


def test_a_long_biased_walk_is_geometric():
    n = 300
    walk = MDP([[{max(s - 1, 0): "2/3", min(s + 1, n - 1): "1/3"}] for s in range(n)])
    (mu,) = stationary(walk).distributions
    assert list(mu) == [Fraction(2 ** (n - 1 - s), 2**n - 1) for s in range(n)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (((Fraction(1, 2), Fraction(1, 3)), (Fraction(1), Fraction(0))), "state 0 sums to 5/6"),
        (((Fraction(2), Fraction(-1)), (Fraction(1), Fraction(0))), "negative"),
        (((Fraction(1), Fraction(0)), (Fraction(1), Fraction(1))), "state 1 sums to 2"),
        (((Fraction(1), Fraction(0)), (Fraction(0), Fraction(1))), "not available"),
        (((Fraction(1), Fraction(0)),), "each of the 2 states"),
    ],
)
def test_a_table_that_is_no_policy_is_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        occupancy(MDP([[[1, 0], [0, 1]], [[1, 0], None]]), rows)


@pytest.mark.parametrize("seed", range(5))
def test_restarting_turns_a_discounted_value_into_a_gain(seed):
    mdp = awkward_model(seed)
    assert gain(restart(mdp, "3/4")) == evaluate(mdp, None, "3/4").initial_value / 4
    assert gain(restart(REPEAT, "1/2"), [0, 0]) == sum(evaluate(REPEAT, [0, 0], "1/2").value) / 4
