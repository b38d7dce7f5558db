import itertools
import math
from fractions import Fraction

import pytest

from superlevel.errors import InputError
from superlevel.tabular.symbolic import SymbolicModel

SHAPES = [(1, 1), (1, 3), (2, 2), (3, 1), (3, 2)]


def spanning_trees(chain, root):
    """The total weight of the trees that lead every state to the root, by enumeration."""
    others = [s for s in range(len(chain)) if s != root]
    total = 0
    for targets in itertools.product(range(len(chain)), repeat=len(others)):
        parent = {root: root, **dict(zip(others, targets, strict=True))}
        ends = others
        for _ in chain:
            ends = [parent[s] for s in ends]
        if all(end == root for end in ends):
            total += math.prod(chain[s][parent[s]] for s in others)
    return total


@pytest.mark.parametrize(("states", "actions"), SHAPES)
def test_stationary_vector_sums_the_spanning_trees(states, actions):
    model = SymbolicModel(states, actions)
    (policy,) = model.policies
    trees = [spanning_trees(model.chain(policy), root) for root in range(states)]
    assert model.stationary(policy) == trees


@pytest.mark.parametrize(("states", "actions"), SHAPES)
def test_entries_are_distributions_with_no_other_relation(states, actions):
    model = SymbolicModel(states, actions, policies=2, scalars=1)
    rows = [*itertools.chain(*model.transitions), *itertools.chain(*model.policies)]
    assert all(sum(row) == 1 for row in rows)
    entries = [*itertools.chain(*rows, *model.rewards), *model.scalars]
    symbols = [entry for entry in entries if entry in model.ring.gens]
    assert len(set(symbols)) == len(symbols) == len(entries) - len(rows)


def test_only_the_right_occupancy_is_balanced():
    model = SymbolicModel(3, 2, policies=2)
    one, other = model.policies
    assert model.imbalance(model.occupancy(one)) == [0, 0, 0]
    crossed = [[w * p for p in row] for w, row in zip(model.stationary(one), other, strict=True)]
    assert all(residual != 0 for residual in model.imbalance(crossed))


def test_two_states_at_a_point():
    model = SymbolicModel(2, 1)
    weights = [int(w(1, 3, 0, 0)) for w in model.stationary(model.policies[0])]
    assert [Fraction(w, sum(weights)) for w in weights] == [Fraction(3, 4), Fraction(1, 4)]


def test_an_empty_shape_is_refused():
    with pytest.raises(InputError, match="at least one state"):
        SymbolicModel(0, 2)
