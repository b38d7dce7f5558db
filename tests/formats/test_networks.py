import json
import struct
from fractions import Fraction

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import superlevel
from superlevel import MDP, InputError, neural
from superlevel.formats import load_network, save_network
from superlevel.neural import Network, one_hot

MODEL = MDP.from_weights([[[1, 1, 1]] * 2] * 3)
RANDOM = np.random.default_rng(0)
W1, W2, W3 = (RANDOM.normal(size=shape).astype("f4") for shape in ((3, 6), (6, 6), (6, 2)))
B1, B2, B3 = (RANDOM.normal(size=size).astype("f4") for size in (6, 6, 2))
EXPECTED = Network(one_hot(3), [W1, W2, W3], [B1, B2, B3], "1/100")


def torch_like(*names):
    layers = zip(names, (W1, W2, W3), (B1, B2, B3), strict=False)
    return {
        key: array.T.copy()
        for name, weights, biases in layers
        for key, array in ((f"{name}.weight", weights), (f"{name}.bias", biases))
    }


SEQUENTIAL = torch_like("0", "2", "4")
PLAIN = {"W1": W1, "b1": B1, "W2": W2, "b2": B2, "W3": W3, "b3": B3}


@pytest.fixture
def written(tmp_path):
    def write(arrays, name="policy.npz"):
        if name.endswith(".npz"):
            np.savez(tmp_path / name, **arrays)
        else:
            save_file(arrays, tmp_path / name)
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["policy.npz", "policy.safetensors"])
@pytest.mark.parametrize(
    "arrays",
    [
        SEQUENTIAL,
        torch_like("net.8", "net.10", "net.12"),
        torch_like("fc1", "fc2", "action_head"),
        torch_like("input", "hidden", "output"),
        PLAIN,
        {key.replace("W", "w_").replace("b", "b_"): array.T.copy() for key, array in PLAIN.items()},
        {key: array.reshape(-1, array.shape[-1]) for key, array in PLAIN.items()},
        {f"Dense_{k[1]}/{'kernel' if k[0] == 'W' else 'bias'}": a for k, a in PLAIN.items()},
        {
            f"{layer}/{layer}/{role}:0": array
            for layer, *pair in (("dense", W1, B1), ("dense_1", W2, B2), ("dense_2", W3, B3))
            for role, array in zip(("kernel", "bias"), pair, strict=True)
        },
        {f"arr_{k}": array for k, array in enumerate(PLAIN.values())},
    ],
)
def test_files_as_people_save_them(written, arrays, name):
    assert load_network(written(arrays, name), MODEL, slope=0.01) == EXPECTED


def test_half_precision_is_exact(written, tmp_path):
    halves = {"W": np.array([[0.1, 1]] * 3, "f2"), "b": np.zeros(2, "f2")}
    for name in ("half.npz", "half.safetensors"):
        assert load_network(written(halves, name), MODEL).weights[0][0][0] == Fraction(819, 8192)
    header = json.dumps(
        {
            "weight": {"dtype": "BF16", "shape": [2, 3], "data_offsets": [0, 12]},
            "bias": {"dtype": "BF16", "shape": [2], "data_offsets": [12, 16]},
        }
    ).encode()
    path, bits = tmp_path / "brain.safetensors", [0x3DCD, 0, 0, 0xC000, 0, 0, 0x3F80, 0]
    path.write_bytes(struct.pack("<Q", len(header)) + header + struct.pack("<8H", *bits))
    network = load_network(path, MODEL)
    assert (network.weights[0][0], network.biases) == ((Fraction(205, 2048), -2), ((1, 0),))


def test_square_layers_go_by_convention_or_are_refused(written):
    square, zeros = np.array([[1.0, 2], [3, 4]]), np.zeros(2)
    mdp, as_given = MDP.from_weights([[[1, 1]] * 2] * 2), (((1, 2), (3, 4)),)
    assert load_network(written({"weight": square.T, "bias": zeros}), mdp).weights == as_given
    assert load_network(written({"kernel": square, "bias": zeros}), mdp).weights == as_given
    path = written({"W": square, "b": zeros})
    with pytest.raises(InputError, match="either way round"):
        load_network(path, mdp)
    assert load_network(path, mdp, layout="in,out").weights == as_given


def test_square_keras_layers_keep_their_order(written):
    mdp, zeros = MDP.from_weights([[[1, 1]] * 2] * 2), np.zeros(2)
    arrays = {}
    for k, name in (2, "dense_10"), (0, "dense"), (1, "dense_2"):
        arrays |= {f"{name}/kernel:0": np.array([[k, 5], [0, 0]]), f"{name}/bias:0": zeros}
    network = load_network(written(arrays), mdp, slope=0)
    assert [weights[0] for weights in network.weights] == [(0, 5), (1, 5), (2, 5)]


@pytest.mark.parametrize("out", ["out.npz", "out.safetensors"])
def test_connect_names_the_activation_and_keeps_other_arrays(written, command, tmp_path, out):
    head = {"value_net.weight": W3.T[:1].copy(), "value_net.bias": B3[:1], "file": B1}
    path = written(torch_like("pi.0", "pi.2", "action_net") | head, "policy.safetensors")
    options = "--slope", 0, "--layers", "pi.0,pi.2,action_net", "--at", 0, "--save", out
    shown = command(
        "connect", superlevel.save(MODEL, tmp_path / "m.json"), path, path, *options
    ).out
    assert "networks with ReLU between layers" in shown
    assert "file, value_net.bias, value_net.weight" in shown
    saved = np.load(out) if out.endswith("npz") else load_file(out)
    assert all(np.array_equal(saved[name], array) for name, array in head.items())


def test_a_value_head_needs_the_layers_named(written):
    extra = {"critic.weight": W3.T[:1], "critic.bias": B3[:1], "log_std": B3}
    path = written(torch_like("fc1", "fc2", "actor") | extra)
    with pytest.raises(InputError, match="name the policy's layers"):
        load_network(path, MODEL, slope="0.01")
    assert load_network(path, MODEL, slope="0.01", layers=["fc1", "fc2", "actor"]) == EXPECTED
    with pytest.raises(InputError, match="no layer 'fc3'; the layers are 'actor', 'critic'"):
        load_network(path, MODEL, slope=0, layers=["fc3"])


@pytest.mark.parametrize(
    ("arrays", "options", "complaint"),
    [
        (PLAIN, {"slope": None}, "give the slope"),
        (PLAIN | {"slope": np.array(0.2)}, {}, "differs from the file's own"),
        (PLAIN | {"slope": B1}, {}, "must hold one number"),
        (PLAIN, {"layout": "torch"}, "out,in or in,out"),
        (PLAIN, {"layout": "out,in"}, "do not fit one after another as out,in"),
        (PLAIN | {"W2": W2[:5]}, {}, "do not fit"),
        (PLAIN | {"w1": W1}, {}, "same place"),
        (PLAIN | {"b4": B3}, {}, "'b4' has no weights"),
        (PLAIN | {"W4": W3}, {}, "'W4' has no biases"),
        (PLAIN | {"W1": W1 * np.inf}, {}, "layer 1's weights, row 0, entry 0 is inf"),
        (PLAIN | {"W1": W1 * 1j}, {}, "real numbers"),
        (PLAIN | {"W1": np.array([{}])}, {}, "pickled"),
        (PLAIN | {"W1": W1[:2]}, {}, "not one-hot"),
        (PLAIN, {"features": [[0], [1], [2]]}, "features are 3 x 1"),
        (PLAIN | {"features": np.eye(3)}, {"features": 2 * np.eye(3)}, "differ from the file's"),
        (PLAIN | {"W3": W2, "b3": B2}, {}, "6 outputs, but the model has 3 states and 2 actions"),
        (SEQUENTIAL | {"1.weight": B1, "1.bias": B1}, {}, "only dense layers"),
        (torch_like("a", "b", "z") | {"c.weight": W2, "c.bias": B2}, {}, "several orders"),
        ({}, {}, "1 to 64 layers, not 0"),
    ],
)
def test_refusals_name_the_file_and_the_cause(written, arrays, options, complaint):
    path = written(arrays)
    with pytest.raises(InputError, match=complaint) as refusal:
        load_network(path, MODEL, **{"slope": 0, **options})
    assert str(refusal.value).startswith(f"{path}: ")


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("policy.pt", "never loaded"),
        ("policy.txt", "must end in"),
        ("policy.npz", "not a complete, valid NPZ"),
        ("policy.safetensors", "not complete, valid safetensors"),
    ],
)
def test_other_files(tmp_path, name, complaint):
    (tmp_path / name).write_text("not weights")
    with pytest.raises(InputError, match=complaint):
        load_network(tmp_path / name, MODEL)


def test_features_from_files(written, tmp_path):
    path = written(PLAIN | {"W1": W1[:1]})
    (tmp_path / "x.json").write_text('[[0], ["1/2"], [-2]]')
    (tmp_path / "x.csv").write_text("\ufeff0\r\n0.5\r\n-2\r\n\r\n")
    np.savez(tmp_path / "x.npz", np.array([[0], [0.5], [-2]]))
    np.save(tmp_path / "x.npy", np.array([[0], [0.5], [-2]]))
    for name in ("x.json", "x.csv", "x.npz", "x.npy"):
        network = load_network(path, MODEL, slope=0, features=tmp_path / name)
        assert network.features == ((0,), (Fraction(1, 2),), (-2,))
    (tmp_path / "x.csv").write_text("position\n0\n1\n2\n")
    with pytest.raises(InputError, match=r"x\.csv: a feature of state 0 is 'position'"):
        load_network(path, MODEL, slope=0, features=tmp_path / "x.csv")


def test_an_added_end_state_gets_features_of_its_own(written):
    going = [(1.0, 2, 1.0, True)], [(0.5, 0, 0.0, False), (0.5, 1, 0.0, False)]
    mdp = superlevel.from_gymnasium({s: dict(enumerate(going)) for s in range(3)})
    assert mdp.added_states == 1
    path = written(PLAIN)
    for table in (None, [[1, 0, 0], [0, 0, 0], [2, 0, 0]]):
        network = load_network(path, mdp, slope=0, features=table)
        assert neural.connect(mdp, network, network, "9/10").at(1) == network


@pytest.mark.parametrize("name", ["out.npz", "out.safetensors"])
def test_round_trip(tmp_path, name):
    assert load_network(save_network(tmp_path / name, EXPECTED), MODEL) == EXPECTED


@pytest.mark.parametrize("arrays", [PLAIN, torch_like("fc1", "fc2", "head")])
def test_saving_like_the_users_file(written, tmp_path, arrays):
    saved = load_file(save_network(tmp_path / "out.safetensors", EXPECTED, like=written(arrays)))
    assert saved.keys() == arrays.keys()
    assert all(np.array_equal(saved[key], arrays[key]) for key in arrays)
