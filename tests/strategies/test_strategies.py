import itertools
import random
from fractions import Fraction
from importlib.metadata import version

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from packaging.version import Version

from superlevel import gain, strategies
from superlevel.strategies.choices import Choices
from superlevel.strategies.kernels import KINDS
from superlevel.strategies.tape import SESSION, Grid, Session, Tape
from superlevel.tabular import mix, structure
from superlevel.tabular.model import MDP


def chains(mdp):
    """The adjacency matrix of every deterministic policy."""
    for actions in itertools.product(*mdp.available):
        yield np.array([[p > 0 for p in mdp.transitions[s][a]] for s, a in enumerate(actions)])


def recurrent_classes(chain):
    reach = np.linalg.matrix_power(chain | np.eye(len(chain), dtype=bool), len(chain))
    recurrent = [s for s in range(len(chain)) if all(reach[:, s] >= reach[s])]
    return {tuple(np.flatnonzero(reach[s])) for s in recurrent}


def is_primitive(chain):
    return np.linalg.matrix_power(chain, len(chain) ** 2).all()


def by_brute_force(mdp):
    """Whether every chain is irreducible, aperiodic and unichain."""
    found = [(chain, recurrent_classes(chain)) for chain in chains(mdp)]
    return (
        all(classes == {tuple(range(mdp.states))} for _, classes in found),
        all(is_primitive(chain[np.ix_(c, c)]) for chain, classes in found for c in classes),
        all(len(classes) == 1 for _, classes in found),
    )


@pytest.mark.parametrize(
    ("kind", "irreducible", "aperiodic", "unichain"),
    [
        ("ergodic", True, True, True),
        ("sparse", True, True, True),
        ("slow", True, True, True),
        ("tied", True, True, True),
        ("nearly-tied", True, True, True),
        ("irreducible", True, None, True),
        ("periodic", True, False, True),
        ("unichain", False, True, True),
        ("multichain", False, True, False),
    ],
)
@given(data=st.data(), unavailable=st.booleans())
def test_each_kind_is_what_it_says(kind, irreducible, aperiodic, unichain, data, unavailable):
    mdp = data.draw(strategies.mdps(kind=kind, max_states=4, allow_unavailable=unavailable))
    for promised, found in zip(
        (irreducible, aperiodic, unichain), by_brute_force(mdp), strict=True
    ):
        assert promised in (None, found)


@settings(max_examples=400)
@given(strategies.mdps(kind="any", max_states=5, max_actions=2, allow_unavailable=True))
def test_structure_agrees_with_brute_force(mdp):
    decided = structure.is_irreducible(mdp), structure.is_aperiodic(mdp), structure.is_unichain(mdp)
    assert decided == by_brute_force(mdp)


def support_patterns(states, actions):
    rows = [row for row in itertools.product((0, 1), repeat=states) if any(row)]
    for flat in itertools.product(rows, repeat=states * actions):
        yield np.array(flat, dtype=np.int64).reshape(states, actions, states)


@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (2, 2), (2, 3), (3, 1), (3, 2)])
def test_every_ergodic_support_pattern_is_reachable(shape):
    """All patterns of each shape, but for 3x2 a sample of its 117,649."""
    patterns = list(support_patterns(*shape))
    if len(patterns) > 1000:
        patterns = random.Random(0).sample(patterns, 2000)
    reached = 0
    for pattern in patterns:
        if all(map(is_primitive, chains(MDP.from_weights(pattern.tolist())))):
            script = Tape(grids={("kernel", 1): Grid(pattern, ("state", "action", "state"), 2)})
            token = SESSION.set(Session(script))
            choices = Choices(None)
            weights = choices.table("kernel", strategies.WEIGHTS, *zip("sas", pattern.shape))  # noqa: B905
            KINDS["ergodic"].plant(choices, weights)
            SESSION.reset(token)
            assert weights == pattern.tolist()
            reached += 1
    assert reached


def test_hypothesis_draws_every_ergodic_pattern_of_two_states_and_two_actions():
    seen = set()

    @settings(max_examples=1500)
    @given(strategies.mdps(min_states=2, max_states=2, min_actions=2, max_actions=2))
    def collect(mdp):
        seen.add(tuple(map(tuple, mdp.rows)))

    collect()
    models = [MDP.from_weights(pattern.tolist()) for pattern in support_patterns(2, 2)]
    assert seen == {tuple(map(tuple, m.rows)) for m in models if all(map(is_primitive, chains(m)))}


@given(st.data(), st.sampled_from(["any", "deterministic", "positive"]))
def test_policies_are_policies_of_their_kind(data, kind):
    mdp, policy = data.draw(
        strategies.with_policies(strategies.mdps(allow_unavailable=True), kind=kind)
    )
    assert mdp.policy(policy) == policy
    assert kind != "deterministic" or all(1 in row for row in policy)
    assert kind != "positive" or min(mdp.flatten(policy)) > 0


@given(st.data())
def test_numbers_keep_their_bounds(data):
    mdp = data.draw(strategies.mdps(min_reward=-2, max_reward="-1/2"))
    assert all(-2 <= r <= Fraction(-1, 2) for r in mdp.reward_vector)
    assert all(3 <= r <= 5 for r in mdp.flatten(data.draw(strategies.rewards(mdp, low=3, high=5))))
    assert 0 < data.draw(strategies.discounts()) < 1
    distribution = data.draw(strategies.distributions(3, positive=True))
    assert sum(distribution) == 1
    assert min(distribution) > 0


@given(strategies.mdps(kind="communicating", allow_unavailable=True))
def test_a_communicating_model_has_an_irreducible_policy(mdp):
    reachable = np.logical_or.reduce(list(chains(mdp)))
    assert recurrent_classes(reachable) == {tuple(range(mdp.states))}


@given(strategies.mdps(kind="deterministic"), strategies.mdps(kind="nearly-tied"))
def test_deterministic_and_nearly_tied_models(deterministic, tied):
    assert {len(row) for row in deterministic.rows} == {1}
    assert all(rows[0] == rows[-1] for rows in tied.transitions)
    assert all(abs(row[0] - row[-1]) <= Fraction(1, 100) for row in tied.rewards)


@given(st.data(), strategies.mdps(allow_unavailable=True), strategies.rationals(0, 2))
def test_perturbations_stay_within_their_distance(data, mdp, within):
    other = data.draw(strategies.perturbed(mdp, within))
    assert (other.rewards, other.available) == (mdp.rewards, mdp.available)
    for s, a in mdp.pairs:
        pairs = zip(mdp.transitions[s][a], other.transitions[s][a], strict=True)
        assert sum(abs(p - q) for p, q in pairs) <= 2 * within
    near = data.draw(strategies.near([1, "1/3"], within))
    assert max(abs(near[0] - 1), abs(near[1] - Fraction(1, 3))) <= within


def test_discounts_cover_their_range():
    seen = set()

    @settings(max_examples=500)
    @given(strategies.discounts())
    def collect(discount):
        seen.add(20 * discount // 1)

    collect()
    assert seen == set(range(20))


@settings(max_examples=5)
@given(strategies.mdps(min_states=60, max_states=60, min_actions=4, max_actions=4))
def test_large_models_can_be_drawn(mdp):
    assert (mdp.states, mdp.actions) == (60, 4)
    assert structure.ergodicity(mdp).holds


def test_rare_transitions_are_drawn():
    def is_rare(mdp):
        return any(0 < min(row.values()) * 10**6 <= sum(row.values()) for row in mdp.rows)

    assert is_rare(find(strategies.mdps(), is_rare))


def test_plain_hypothesis_shrinks_the_size():
    smallest = find(strategies.mdps(), lambda mdp: mdp.states > 1 and max(mdp.reward_vector) > 0)
    assert set(smallest.reward_vector) == {0, 1}
    assert (smallest.states, smallest.actions) == (2, 1)


@pytest.mark.xfail(
    Version(version("hypothesis")) < Version("6.179"),
    reason="6.140 uses up its 500 shrinks byte by byte, and averages just 8 of 10",
)
def test_plain_hypothesis_mostly_shrinks_the_midpoint_conjecture_to_two_by_two():
    def is_worse(case):
        mdp, one, other = case
        return gain(mdp, mix(one, other)) < min(gain(mdp, one), gain(mdp, other))

    cases = strategies.with_policies(strategies.mdps(), 2)
    phases = [Phase.generate, Phase.shrink]
    patient = settings(max_examples=10_000, phases=phases, database=None, derandomize=False)
    found = [find(cases, is_worse, settings=patient, random=random.Random(n)) for n in range(10)]
    assert sum((mdp.states, mdp.actions) == (2, 2) for mdp, *_ in found) >= 8


@pytest.mark.parametrize(
    "options",
    [
        {"min_states": 3, "max_states": 2},
        {"min_actions": 0},
        {"kind": "periodic", "max_states": 1},
        {"kind": "tied", "max_actions": 1},
        {"kind": "nice"},
        {"min_reward": 2},
    ],
)
def test_contradictory_options_are_an_error(options):
    with pytest.raises(InvalidArgument):
        strategies.mdps(**options)
