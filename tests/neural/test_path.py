import runpy
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

import superlevel
from superlevel import MDP, InputError, neural, strategies
from superlevel.neural import Network, one_hot
from superlevel.strategies import features, networks
from support.networks import LINE, MODEL, drawn, float_gain
from support.places import ROOT


def parameters(network):
    return np.concatenate([np.array(x, float).ravel() for x in network.weights + network.biases])


def test_saturated_policies_on_a_sparse_model():
    """Each state is left with probability about exp(-400000), and only the ratio matters."""
    mdp = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [[1, 1], [0, 0]])
    ends = [Network(one_hot(2), [[[400_000 + k, 0], [400_000, 0]]], [[0, 0]], 0) for k in (0, 1)]
    path, share = neural.connect(mdp, *ends), 1 / (1 + np.exp(-1))
    assert [float(path.gain(t)) for t in (0, "1/2", 1)] == pytest.approx(
        [0.5, (0.5 + share) / 2, share]
    )


@strategies.generator
def pairs(choices):
    mdp = choices.draw(strategies.mdps(max_states=4, min_actions=2, kind="any"))
    table = choices.draw(features(mdp.states, kind=choices.pick("kind", ("distinct", "full-rank"))))
    hidden = choices.table("widths", range(2, 7), ("layer", choices.size("layer", 0, 3)))
    slope = choices.pick("slope", ("1/2", 3, 0, -1, 1))
    return mdp, *(choices.draw(networks(table, (*hidden, mdp.actions), slope)) for _ in range(2))


@settings(max_examples=80)
@given(pairs)
def test_every_control_layer_gives_a_path_or_names_its_obstacle(case):
    mdp, first, second = case
    for control in (None, *range(1, first.depth + 1)):
        if reason := neural.obstacle(first, control):
            with pytest.raises(InputError) as refusal:
                neural.connect(mdp, first, second, "1/2", control=control)
            assert str(refusal.value) == reason
            continue
        path = neural.connect(mdp, first, second, "1/2", control=control)
        assert (path.at(0), path.at(1)) == (first, second)
        assert path.at("2/7").log_odds == first.log_odds
        one, other = path.end_returns()
        assert abs(4 * path.gain("5/12").lower - 3 * one.lower - other.lower) < Fraction(1, 2**80)


@pytest.mark.parametrize(
    ("widths", "slope"),
    [((3, 2), "1/10"), ((3, 7, 2), "1/10"), *(((6, 2, 2, 2), s) for s in ("1/10", 0, "-1/2"))],
)
def test_the_path_is_continuous_and_its_return_affine(widths, slope):
    first, second = drawn(1, widths, slope), drawn(2, widths, slope)
    path, tiny = neural.connect(MODEL, first, second), Fraction(1, 2**80)
    counts = [len(leg.segments) for leg in path.legs]
    corners = [Fraction(k + 1, 3 * counts[0]) for k in range(counts[0])]
    corners += [1 - Fraction(k + 1, 3 * counts[1]) for k in range(counts[1])]
    for corner in corners:
        before, after = (parameters(path.at(corner + step)) for step in (-tiny, tiny))
        assert before == pytest.approx(after, abs=1e-6)
    ends = float_gain(MODEL, first), float_gain(MODEL, second)
    for t in (Fraction(k, 17) for k in range(18)):
        expected = ends[0] + float(path.share(t)) * (ends[1] - ends[0])
        assert float_gain(MODEL, path.at(t)) == pytest.approx(expected)


def test_with_several_recurrent_classes_returns_count_from_the_start():
    """States 0 and 1 are transient, 2 absorbs, 3 and 4 form a class, and 5 is never reached."""
    rows = [
        [{0: 1, 1: 1, 2: 1}, {1: 1, 3: 2}],
        [{0: 3, 4: 1}, {2: 1}],
        [{2: 1}] * 2,
        [{3: 1}, {4: 1}],
        [{3: 1}, {3: 1, 4: 4}],
        [{5: 1}] * 2,
    ]
    weights = [[[row.get(t, 0) for t in range(6)] for row in state] for state in rows]
    mdp = MDP.from_weights(weights).with_rewards([[9, 8], [7, 9], [1, 0], [5, 2], [0, 3], [9, 9]])
    mdp = mdp.with_initial(["1/2", "1/4", 0, "1/4", 0, 0])
    first, second = (drawn(seed, (3, 2), table=one_hot(6)) for seed in (1, 2))

    def exact_gain(network):
        rows = [[bounds.upper for bounds in row] for row in neural.policy(network)]
        return superlevel.gain(mdp, [[p / sum(row) for p in row] for row in rows])

    path = neural.connect(mdp, first, second)
    assert abs(neural.value(mdp, first).lower - exact_gain(first)) < 2**-80
    mixed = (3 * exact_gain(first) + exact_gain(second)) / 4
    assert abs(exact_gain(path.at("5/12")) - mixed) < 2**-80


def test_profile_and_positions():
    first, second = drawn(1, (6, 2)), drawn(2, (6, 2))
    path = neural.connect(MODEL, first, second)
    positions, on_path, on_line = path.profile(5)
    assert positions == [0, 0.25, 0.5, 0.75, 1]
    assert (on_path[1], on_path[3]) == (on_line[0], on_line[4])
    assert on_line[1] == pytest.approx(float_gain(MODEL, first.toward(second, "1/4")))
    assert path.share(path.position(Fraction(1, 5))) == Fraction(1, 5)
    assert path.end_returns([[1, 1]] * 3)[0].lower <= 1 <= path.end_returns([[1, 1]] * 3)[1].upper
    with pytest.raises(InputError, match="from 0 to 1"):
        path.at(2)


def test_states_that_are_never_visited_change_too():
    mdp = MDP.from_weights([[[0, 1, 1]] * 2, [[0, 1, 2], [0, 1, 0]], [[0, 1, 1]] * 2])
    first, second = drawn(1, (3, 2)), drawn(2, (3, 2))
    middle = neural.connect(mdp, first, second).at("1/2")
    assert 2 * middle.log_odds[0][0] == first.log_odds[0][0] + second.log_odds[0][0]


@pytest.mark.parametrize(
    ("network", "complaint"),
    [
        (drawn(0, (6, 2), table=[[0], [1], [0]]), "states 0 and 2 have the same"),
        (drawn(0, (2,)), "without a hidden layer"),
        (drawn(0, (6, 2), slope=1), "Assumption 2 fails: with slope 1"),
        (drawn(0, (2, 2)), "Assumption 3 fails: layer 1 has width 2, but needs at least 3"),
        (drawn(0, (6, 2, 5, 2)), "Assumption 3 fails: the widths grow from 2 in layer 2 to 5"),
        (drawn(0, (6, 3)), "3 outputs, but the model has 3 states and 2 actions"),
        (drawn(0, (1025, 2)), "at most 1024 wide"),
    ],
)
def test_a_network_outside_the_assumptions_is_named(network, complaint):
    with pytest.raises(InputError, match=complaint):
        neural.connect(MODEL, network, network)


def test_mismatches_are_named():
    network = drawn(0, (6, 2))
    for other, complaint in (
        (drawn(0, (5, 2)), "widths"),
        (drawn(0, (6, 2), slope=0), "slopes"),
        (drawn(0, (6, 2), table=[[0], [1], [3]]), "different features"),
    ):
        with pytest.raises(InputError, match=complaint):
            neural.connect(MODEL, network, other)
    apart = MDP.from_weights([[row] * 2 for row in np.eye(3, dtype=int).tolist()])
    with pytest.raises(
        InputError, match="Assumption 1 fails: whatever the actions, states 0 and 1"
    ):
        neural.connect(apart, network, network)


@pytest.mark.parametrize("missing", [0, 2])
def test_softmax_is_over_the_actions_that_a_state_offers(missing):
    weights = [[[1, 2, 1], [3, 1, 0], [0, 1, 5]] for _ in range(3)]
    weights[0][missing] = None
    mdp = MDP.from_weights(weights).with_rewards([[1, 0, 2], [0, 3, 1], [2, 2, 0]])
    uniform, other = Network(LINE, [[[0] * 3], np.eye(3)], [[0] * 3] * 2, "1/10"), drawn(1, (3, 3))
    path = neural.connect(mdp, uniform, other)
    one, two = path.end_returns()
    assert one.lower <= superlevel.gain(mdp, mdp.policy()) <= one.upper
    assert abs(2 * path.gain("1/2").lower - one.lower - two.lower) < Fraction(1, 2**80)
    arriving = path.at(Fraction(2, 3) - Fraction(1, 2**80))
    assert parameters(arriving) == pytest.approx(parameters(path.at("2/3")))
    with pytest.raises(InputError, match="state 0 does not"):
        neural.unattained(mdp, uniform)


def test_a_path_too_long_to_write_is_refused_before_it_is_built():
    states = 100
    ring = MDP([[{(s + 1) % states: 1}] * 2 for s in range(states)])
    network = drawn(0, (states, states, 2), 0, [[s] for s in range(states)])
    with pytest.raises(InputError, match="million digits"):
        neural.connect(ring, network, network)


def test_no_wall_is_claimed_where_a_path_exists():
    for seed in range(20):
        wall = neural.find_wall(MODEL, drawn(seed, (6, 2)), drawn(seed + 20, (6, 2)))
        assert wall is None or wall.certificate is None


def test_the_example_trains_and_joins(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["join_networks.py", str(tmp_path)])
    runpy.run_path(ROOT / "examples/join_networks.py", run_name="__main__")
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line[:3] == "   "]
    _, on_path, on_line = np.array(rows, float).T
    assert on_line.min() + 0.05 < min(on_path[0], on_path[-1]) == on_path.min()
    assert superlevel.check(tmp_path / "path.json", superlevel.load(tmp_path / "ring.json")).valid
