"""Models from arrays, NPZ files and Gymnasium."""

import io
import sys
import zipfile
from fractions import Fraction
from itertools import permutations
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from hypothesis import given
from scipy import sparse
from scipy.io import savemat

from superlevel import MDP, InputError, from_arrays, from_gymnasium, load, solve
from superlevel.formats import limits
from superlevel.formats.numbers import distributions
from superlevel.strategies import mdps

P = np.array([[[0.5, 0.5, 0], [0, 0, 1]], [[0, 0, 1], [1, 0, 0]], [[0.1, 0.2, 0.7], [1, 0, 0]]])
R = np.array([[-1, 4], [2, 0.1], [0, 3]])
MODEL = MDP(P.astype(str).tolist(), R.astype(str).tolist())
BY_ACTION = P.transpose(1, 0, 2)
PER_TRANSITION = np.where(P > 0, R[:, :, None], 99)
BACKWARDS = {"s_indices": [2, 2, 1, 1, 0, 0], "a_indices": [1, 0, 1, 0, 1, 0]}


@pytest.mark.parametrize(
    ("transitions", "rewards", "options"),
    [
        (P, R, {}),
        (P.tolist(), R.tolist(), {}),
        (P.astype(np.float32), R.astype(np.float32), {}),
        (MODEL.transitions, MODEL.rewards, {}),
        (P, PER_TRANSITION, {}),
        (BY_ACTION, R, {}),
        (list(BY_ACTION), R.T, {}),
        (BY_ACTION, PER_TRANSITION.transpose(1, 0, 2), {}),
        (P.transpose(0, 2, 1), PER_TRANSITION.transpose(0, 2, 1), {}),
        ([sparse.csr_matrix(p) for p in BY_ACTION], R, {}),
        (
            [sparse.coo_array(p) for p in BY_ACTION],
            [sparse.csr_matrix(r) for r in PER_TRANSITION.transpose(1, 0, 2)],
            {},
        ),
        (P.reshape(6, 3)[::-1], R.ravel()[::-1], BACKWARDS),
        (sparse.lil_matrix(P.reshape(6, 3)[::-1]), R.ravel()[::-1], BACKWARDS),
        (sparse.csr_array(P.reshape(6, 3)), R, {"axes": "state,action,next"}),
    ],
)
def test_layouts(transitions, rewards, options):
    assert from_arrays(transitions, rewards, **options) == MODEL


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("actions", [2, 3])
def test_any_order_of_the_axes(order, actions):
    kernel, paid = (np.concatenate([x, x[:, :1]], 1)[:, :actions] for x in (P, PER_TRANSITION))
    axes = ",".join(["state", "action", "next"][i] for i in order)
    expected = from_arrays(kernel, paid, axes="state,action,next")
    assert from_arrays(kernel.transpose(order), paid.transpose(order), axes=axes) == expected
    assert from_arrays(kernel.transpose(order), expected.rewards, axes=axes) == expected


def test_transposed_matrices():
    assert from_arrays([sparse.csr_array(p.T) for p in BY_ACTION], R, axes="a,t,s") == MODEL
    chain = P[:, 0], PER_TRANSITION[:, 0]
    assert from_arrays(chain[0].T, chain[1].T, axes="next,state") == from_arrays(*chain)


def cell(matrices):
    held = np.empty(len(matrices), dtype=object)
    held[:] = list(matrices)
    return held


@pytest.mark.parametrize(
    "variables",
    [
        {"P": P.transpose(0, 2, 1), "R": R, "discount": 0.9},
        {"P": P.transpose(0, 2, 1), "R": PER_TRANSITION.transpose(0, 2, 1)},
        {"P": cell(BY_ACTION), "R": sparse.csc_array(R)},
        {"P": cell([*map(sparse.csc_array, BY_ACTION)]), "R": cell(PER_TRANSITION.swapaxes(0, 1))},
        {"mdp": {"P": P, "R": R, "states": cell(["a", "b", "c"])}},
    ],
)
def test_matlab_files(tmp_path, variables):
    savemat(tmp_path / "m.mat", variables, do_compression=True)
    assert load(tmp_path / "m.mat") == MODEL


def test_matlab_starts_labels_and_refusals(tmp_path):
    path = tmp_path / "m.mat"
    savemat(path, {"P": P, "initial": [0, 1, 0], "label_goal": np.array([True, False, True])})
    assert (load(path).initial, load(path).labels) == ({1: 1}, {"goal": [0, 2]})
    for variables, cause in [
        ({"P": P, "initial": 1}, "counts states from 1"),
        ({"P": P, "label_goal": [1, 2, 3]}, "true or false for each state"),
        ({"P": np.ones((2, 2, 2)) / 2}, "as in MATLAB"),
    ]:
        savemat(path, variables)
        with pytest.raises(InputError, match=cause):
            load(path)
    path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400))
    with pytest.raises(InputError, match="-v7"):
        load(path)


def test_npy_files(tmp_path):
    np.save(kernel := tmp_path / "P.npy", BY_ACTION)
    np.save(rewards := tmp_path / "R.npy", R)
    assert load(kernel, str(rewards)) == MODEL
    assert load(kernel) == from_arrays(P)
    np.save(kernel, {"P": P})
    with pytest.raises(InputError, match="pickled"):
        load(kernel)


def test_the_libraries_own_models():
    from mdptoolbox.example import forest
    from quantecon.markov import DiscreteDP

    assert from_arrays(*forest(4, is_sparse=True)) == from_arrays(*forest(4))
    assert solve(from_arrays(*forest()), "9/10").value[0] == Fraction("26.244")
    problem = DiscreteDP(R, P, 0.9).to_sa_pair_form()
    indices = {"s_indices": problem.s_indices, "a_indices": problem.a_indices}
    assert from_arrays(problem.Q, problem.R, **indices) == MODEL


def test_rewards_per_state_and_unavailable_actions():
    assert from_arrays(P, [1, 2, 3]).reward_vector == [1, 1, 2, 2, 3, 3]
    kernel, rewards = P.copy(), R.copy()
    kernel[1, 0], rewards[1, 0] = np.nan, -np.inf
    assert from_arrays(kernel, rewards).available == [[0, 1], [1], [0, 1]]
    assert from_arrays([[[1], None]], [[2, None]]).available == [[0]]


def test_equal_axes_must_be_named():
    cube = np.array([[[1, 0], [0.25, 0.75]], [[0.5, 0.5], [0, 1]]])
    with pytest.raises(InputError, match="both orders of the axes fit"):
        from_arrays(cube)
    assert from_arrays(cube, axes="state,action,next").transitions[0][1][0] == Fraction(1, 4)
    assert from_arrays(cube, axes="action,state,next").transitions[0][1][0] == Fraction(1, 2)


@given(mdp=mdps(kind="any", min_reward=-1))
def test_shuffled_and_split_entries_add_up_across_blocks(mdp):
    halves = [
        [
            [(p / 2, t, r, False) for t, p in [*enumerate(row)][::-1] * 2]
            for row, r in zip(rows, rewards, strict=True)
        ]
        for rows, rewards in zip(mdp.transitions, mdp.rewards, strict=True)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distributions, "_BLOCK", 5)
        assert from_gymnasium(halves, initial=mdp.initial) == mdp


def test_denominators_whose_multiple_overflows_machine_integers():
    a, b = Fraction(1, 2**40 + 1), Fraction(1, 2**40 + 3)
    rows = [[[a, Fraction(1, 2) - a, b, Fraction(1, 2) - b]]] * 4
    rewards = [[[2**61, 2**61, 2**61, -(2**61)]]] * 4
    assert from_arrays(rows, rewards) == MDP(rows, [[2**62 * b]] * 4)


def test_the_callers_arrays_are_left_alone():
    matrix = sparse.csr_array(([0.5, 0.5, 1.0], np.array([1, 0, 0]), [0, 2, 3]), shape=(2, 2))
    assert from_arrays(matrix).successor.tolist() == [0, 1, 0]
    assert matrix.indices.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (([[[1, 0]], [[1]]],), {}, r"ragged: transitions\[1\]\[0\]"),
        ((np.ones((2, 3, 4)),), {}, "does not fit"),
        ((P,), {"axes": "action,state,next"}, "does not fit"),
        ((P,), {"axes": "up,down"}, "the axes are"),
        ((P.reshape(6, 3),), {}, "no stated order"),
        ((P, np.ones(5)), {}, "the rewards have shape"),
        ((P, R * np.nan), {}, "reward at state 0, action 0 is nan"),
        ((P, np.full(3, -np.inf)), {}, "state 0 has no available action"),
        ((P * [[[1], [0]]], R), {}, "action 1 sums to 0.*-inf"),
        ((P, np.ma.masked_less(R, 0)), {}, "the rewards have masked entries"),
        (([list(rows) for rows in np.ma.masked_equal(P, 1)],), {}, "masked entries"),
        ((P,), {"initial": np.ma.masked_equal([0, 1, 0], 1)}, "state 1 is masked"),
        ((SimpleNamespace(index="ab", columns="ba"),), {}, "differ in their labels or order"),
        ((P.transpose(2, 0, 1),), {}, "columns sum to 1"),
        ((P.astype(complex),), {}, "complex"),
        ((np.ones((2, 1)),), {"s_indices": [0, 0], "a_indices": [1, 1]}, "listed twice"),
        ((np.ones((1, 1)),), {"s_indices": [0], "a_indices": [10**9]}, "limit is 100,000"),
        ((np.ones((1, 1)),), {"s_indices": [-1], "a_indices": [0]}, "s_indices holds -1"),
        ((sparse.coo_array((10**7, 10**7)),), {}, "only 0 entries"),
    ],
)
def test_bad_arrays_name_the_cause(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        from_arrays(*arguments, **options)


def test_npz_dense_and_sparse(tmp_path):
    path, rows = tmp_path / "m.npz", sparse.csr_array(P.reshape(6, 3)[::-1])
    np.savez_compressed(path, P=P, R=R, states=["a", "b", "c"], initial=[0, 0.5, 0.5])
    assert load(path) == MODEL.with_initial([0, "1/2", "1/2"])
    assert load(path).state_names == ["a", "b", "c"]
    parts = {name: getattr(rows, name) for name in ("data", "indices", "indptr", "shape")}
    np.savez(path, **parts, R=R, **BACKWARDS)
    assert load(path) == MODEL
    np.savez(path, **{**parts, "indptr": [0, 99, 1, 2, 3, 4, 9]}, **BACKWARDS)
    with pytest.raises(InputError, match="malformed"):
        load(path)
    sparse.save_npz(path, sparse.csr_array(P[:, 0]))
    assert load(path) == from_arrays(P[:, 0])


def test_npz_is_never_unpickled_or_trusted_about_its_size(tmp_path, monkeypatch):
    path, header = tmp_path / "m.npz", io.BytesIO()
    np.savez(path, P=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="pickled"):
        load(path)
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("P.npy", header.getvalue())
    with pytest.raises(InputError, match="larger than its data"):
        load(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a complete, valid NPZ"):
        load(path)
    monkeypatch.setattr(limits, "MAX_ARRAY_BYTES", 1000)
    np.savez_compressed(path, P=np.zeros((99, 99)))
    with pytest.raises(InputError, match="expand past the limit"):
        load(path)


@pytest.mark.parametrize(
    ("name", "states", "value"),
    [
        ("FrozenLake-v1", 16, "868292016472811700/1601938145778704383"),
        ("CliffWalking-v1", 48, "-12.247897700103201214778701"),
        ("Taxi-v4", 500, "19773325984123014873873269488829449/3125000000000000000000000000000000"),
    ],
)
def test_gymnasium_values(name, states, value):
    solution = solve(load(f"gym:{name}"), "99/100")
    assert (len(solution.value), solution.initial_value) == (states, Fraction(value))


def test_termination_belongs_to_the_transition():
    zero = np.int64(0)
    table = {0: {0: [(0.25, zero, 8, True), (0.5, zero, 2, False), (0.25, zero, 0, False)]}}
    assert solve(from_gymnasium(table), "2/3").value == [6]


def test_a_gym_id_imports_nothing(tmp_path, monkeypatch):
    (tmp_path / "planted.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="no registered environment"):
        load("gym:planted:FrozenLake-v1")
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("FrozenLake", {}, "did you mean gym:FrozenLake-v1"),
        ("CartPole-v1", {}, "no table of transitions"),
        ("FrozenLake-v1", {"map_name": "9x9"}, "9x9"),
        ("FrozenLake-v1", {"size": 3}, "size"),
        ("FrozenLake-v1", {"is_slippery": "no"}, "true or false"),
        ("Taxi-v4", {"fickle_passenger": True}, "fickle"),
    ],
)
def test_bad_environments_name_the_cause(name, options, cause):
    with pytest.raises(InputError, match=cause):
        load(f"gym:{name}", options=options)


class Toll(gymnasium.Wrapper):
    def step(self, action):
        seen, reward, *rest = self.env.step(action)
        return seen, reward - 1, *rest


class TimeLimit(wrappers.TimeLimit):
    step = Toll.step


class Windy(FrozenLakeEnv):
    def step(self, action):
        return super().step(0)


class Dropped(FrozenLakeEnv):
    def reset(self, **options):
        self.s = 1
        return 1, {}


def patched(environment):
    environment.step = print
    return environment


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lake: wrappers.TransformReward(lake, abs), "TransformReward overrides `step`"),
        (lambda lake: wrappers.TimeLimit(Toll(lake), 5), "Toll overrides `step`"),
        (lambda lake: TimeLimit(lake, 5), "TimeLimit overrides `step`"),
        (lambda lake: wrappers.StickyAction(lake, 0.5), "StickyAction"),
        (wrappers.Autoreset, "Autoreset"),
        (patched, "overrides `step`"),
        (lambda lake: patched(lake.unwrapped), "overrides `step`"),
        (lambda _: Windy(), "Windy overrides `step`"),
        (lambda _: Dropped(), "Dropped overrides `reset`"),
    ],
)
def test_an_environment_that_departs_from_its_table_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        from_gymnasium(change(gymnasium.make("FrozenLake-v1")))


def test_wrappers_that_only_watch_are_read():
    lake = wrappers.FlattenObservation(gymnasium.Wrapper(gymnasium.make("FrozenLake-v1")))
    assert from_gymnasium(wrappers.RecordEpisodeStatistics(lake)) == load("gym:FrozenLake-v1")
    assert from_gymnasium(Dropped(), initial=1).initial == {1: 1}


class Hall(gymnasium.Env):
    def __init__(self, toll=0):
        self.P = {0: {0: [(1, 1, -0.1, False)]}, 1: {0: [(1, 1, 4, True)]}}
        self.isd, self.toll = [1, 0], toll

    def reset(self, seed=None):
        self.state = 0
        return 0, {}

    def step(self, action):
        [(_, self.state, reward, ended)] = self.P[self.state][action]
        return self.state, np.float32(reward - self.toll * ended), ended, False, {}


class OldHall:
    def __init__(self):
        self.hall = Hall()
        self.P, self.isd = self.hall.P, self.hall.isd

    def reset(self):
        return self.hall.reset()[0]

    def step(self, action):
        return *self.hall.step(action)[:3], {}


def test_a_users_own_step_is_tried_against_the_table():
    hall = Hall()
    mdp = from_gymnasium(hall)
    assert (solve(mdp, "1/2").initial_value, mdp.labels) == (Fraction(19, 10), {"end": [2]})
    assert not hasattr(hall, "state")
    assert from_gymnasium(OldHall()) == mdp
    with pytest.raises(InputError, match="does not follow its table: state 1, action 0 gave"):
        from_gymnasium(Hall(toll=1))
