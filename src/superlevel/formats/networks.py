"""Policy networks in NPZ and safetensors files. Every float is read as exactly what it holds.

Arrays are paired into layers by name: `fc1.weight` and `fc1.bias`, `Dense_0/kernel` and
`Dense_0/bias`, `W1` and `b1`, or NumPy's `arr_0`, `arr_1` and so on in turn.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superlevel.errors import InputError
from superlevel.exact.numbers import Number, Table
from superlevel.files import write_atomically
from superlevel.formats.array_files import (
    Arrays,
    read_npy,
    read_npz,
    read_safetensors,
    to_npz,
    to_safetensors,
)
from superlevel.formats.csv_tables import read_rows
from superlevel.formats.files import naming, read_json, read_text
from superlevel.formats.numbers.rationals import read_number
from superlevel.neural.conditions import require_fit, require_size
from superlevel.neural.network import MAX_LAYERS, Network, exact_table
from superlevel.tabular.model import MDP

LAYOUTS = ("out,in", "in,out")
_ROLE = re.compile(r"(?:(.*)[./_])?(weights?|kernel|w|bias(?:es)?|b)[._]?(\d*)(?::0)?", re.I)
_CONVENTIONS = {"weight": "out,in", "kernel": "in,out"}  # PyTorch; Keras and Flax
_MAX_ORDERS_TRIED = 10_000


class _Layer(NamedTuple):
    name: str
    weights: str
    biases: str


class _Contents(NamedTuple):
    arrays: Arrays
    layers: list[_Layer]
    layout: str


def load_network(
    path: str | Path,
    mdp: MDP,
    *,
    slope: Number | float | None = None,
    features: Any = None,
    layout: str | None = None,
    layers: Sequence[str] | None = None,
) -> Network:
    """The network in a file, as a policy for a model.

    `slope` is the leaky ReLU's, 0 for plain ReLU. `features` is a table with a row per state, or
    a file that holds one; the default is one-hot. The file may hold arrays of those two names.
    `layout` ("out,in" or "in,out") and `layers` (names, first to last) settle what the file
    leaves open.
    """
    table = _read_features(features) if isinstance(features, str | Path) else features
    with naming(path):
        arrays, chain, layout = _contents(path, layout, layers)
        weights = [_oriented(arrays[layer.weights], layout) for layer in chain]
        require_size(mdp.states, *(size for each in weights for size in each.shape))
        network = Network(
            _features(table, arrays.get("features"), mdp, len(weights[0])),
            weights,
            [arrays[layer.biases].ravel() for layer in chain],
            _slope(slope, arrays.get("slope"), len(chain)),
        )
        require_fit(mdp, network)
        return network


def save_network(
    path: str | Path,
    network: Network,
    *,
    like: str | Path | None = None,
    layout: str | None = None,
    layers: Sequence[str] | None = None,
) -> Path:
    """Write the nearest float64 weights, with the names and layout of the file `like`.

    The other arrays of that file, such as a value head, are copied as they are. Without it, the
    names are those of a PyTorch `Sequential`, beside the arrays `features` and `slope`.
    """
    extras = {"features": network.features, "slope": network.slope}
    names = [_Layer("", f"{2 * k}.weight", f"{2 * k}.bias") for k in range(network.depth)]
    held: Arrays = {}
    if like is not None:
        with naming(like):
            held, names, layout = _contents(like, layout, layers)
            if len(names) != network.depth:
                raise InputError(f"the file has {len(names)} layers, not {network.depth}")
        extras = {name: value for name, value in extras.items() if name in held}
    with naming(path):
        arrays = held | {name: _floats(value) for name, value in extras.items()}
        for layer, weights, biases in zip(names, network.weights, network.biases, strict=True):
            arrays[layer.weights] = _oriented(_floats(weights), layout or LAYOUTS[0])
            arrays[layer.biases] = _floats(biases)
        packed = to_safetensors(arrays) if _is_safetensors(path) else to_npz(arrays)
    return write_atomically(path, packed)


def other_arrays(path: str | Path, layout: str | None, layers: Sequence[str] | None) -> list[str]:
    """The names of the arrays in a file that are no part of the policy."""
    arrays, chain, _ = _contents(path, layout, layers)
    own = {key for layer in chain for key in (layer.weights, layer.biases)}
    return sorted(arrays.keys() - own - {"features", "slope"})


def _floats(value: Any) -> NDArray[np.float64]:
    try:
        return np.array(value, dtype=np.float64)
    except OverflowError:
        raise InputError("the network holds a number too large for a float") from None


def _oriented(weights: NDArray[Any], layout: str) -> NDArray[Any]:
    return weights.T if layout == "out,in" else weights


def _is_safetensors(path: str | Path) -> bool:
    ending = Path(path).suffix.lower()
    if ending in (".pt", ".pth", ".ckpt", ".bin", ".pkl"):
        raise InputError(
            "a pickled checkpoint is never loaded; save the weights with "
            "safetensors.torch.save_file(model.state_dict(), 'policy.safetensors')"
        )
    if ending not in (".npz", ".safetensors"):
        raise InputError("the name of a network file must end in .npz or .safetensors")
    return ending == ".safetensors"


def _contents(path: str | Path, layout: str | None, chosen: Sequence[str] | None) -> _Contents:
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"the layout must be {' or '.join(LAYOUTS)}, not {layout!r}")
    arrays = read_safetensors(path) if _is_safetensors(path) else read_npz(path)
    layers = _layers(arrays, chosen)
    readings = [
        _Contents(arrays, order, each)
        for each in ([layout] if layout else LAYOUTS)
        for order in islice(_orders(arrays, layers, each, fixed=chosen is not None), 2)
    ]
    if len({reading.layout for reading in readings}) > 1:
        usual = {_CONVENTIONS.get(re.split("[./]", w.removesuffix(":0"))[-1]) for _, w, _ in layers}
        readings = [reading for reading in readings if {reading.layout} == usual]
        if not readings:
            raise InputError(
                "the weights fit either way round; give the layout, out,in (PyTorch's Linear) or "
                "in,out (x @ W)"
            )
    if len(readings) != 1:
        shapes = ", ".join(f"{each.name[:60]!r} {arrays[each.weights].shape}" for each in layers)
        cause = "fit together in several orders" if readings else "do not fit one after another"
        raise InputError(
            f"the layers {shapes} {cause}{f' as {layout}' if layout else ''}; name the policy's "
            "layers, first to last, with --layers"
        )
    return readings[0]


def _layers(arrays: Arrays, chosen: Sequence[str] | None) -> list[_Layer]:
    found: dict[str, dict[bool, str]] = {}
    for key in (key for key in arrays if key not in ("features", "slope")):
        if match := re.fullmatch(r"arr_(\d{1,4})", key):
            name, is_bias = str(int(match[1]) // 2), int(match[1]) % 2 == 1
        elif match := _ROLE.fullmatch(key):
            name, is_bias = (match[1] or "") + match[3], match[2][0] in "bB"
        elif chosen is None:
            raise InputError(
                f"{key[:60]!r} is neither weights nor biases (as in 'fc1.weight', 'fc1.bias' or "
                "'W1', 'b1'); if the policy does not use it, name the policy's layers"
            )
        else:
            continue
        if (other := found.setdefault(name, {}).setdefault(is_bias, key)) != key:
            raise InputError(f"{other[:60]!r} and {key[:60]!r} claim the same place in one layer")
    names = sorted(found, key=_natural) if chosen is None else chosen
    if not 0 < len(names) <= MAX_LAYERS:
        raise InputError(f"a network has 1 to {MAX_LAYERS} layers, not {len(names)}")
    if stray := [name for name in names if name not in found]:
        known = ", ".join(repr(name[:60]) for name in sorted(found)[:MAX_LAYERS])
        raise InputError(f"there is no layer {stray[0]!r}; the layers are {known}")
    return [_layer(arrays, name, found[name]) for name in names]


def _layer(arrays: Arrays, name: str, keys: dict[bool, str]) -> _Layer:
    if False not in keys:
        raise InputError(f"{keys[True][:60]!r} has no weights to go with it")
    for key in keys.values():
        if arrays[key].dtype.kind not in "fiu":
            raise InputError(f"{key[:60]!r} must hold real numbers, not {arrays[key].dtype}")
    if arrays[keys[False]].ndim != 2:
        raise InputError(
            f"{keys[False][:60]!r} has shape {arrays[keys[False]].shape}, but only dense layers "
            "are covered: no normalisation, convolution or learned slopes"
        )
    if True not in keys:
        raise InputError(
            f"{keys[False][:60]!r} has no biases, and the path needs them; if the layer may have "
            "biases, save zeros"
        )
    return _Layer(name, keys[False], keys[True])


def _natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts fc2 before fc10."""
    parts = re.split(r"_?0*(\d+)", re.sub(r"(?<!\d)(?=/|$)", "0", name))  # Keras: dense, dense_1
    return [(len(part), part) for part in parts]


def _orders(
    arrays: Arrays, layers: list[_Layer], layout: str, *, fixed: bool
) -> Iterator[list[_Layer]]:
    """The orders in which the shapes fit. Names that differ only in numbers keep their order."""
    shapes = {layer: _oriented(arrays[layer.weights], layout).shape for layer in layers}
    if any(arrays[layer.biases].size != shapes[layer][1] for layer in layers):
        return
    pending: list[tuple[list[_Layer], list[_Layer]]] = [([], layers)]
    for _ in range(_MAX_ORDERS_TRIED):
        if not pending:
            return
        placed, rest = pending.pop()
        if not rest:
            yield placed
        heads = {"" if fixed else re.sub(r"_?\d+", "", each.name): each for each in reversed(rest)}
        for head in heads.values():
            if not placed or shapes[placed[-1]][1] == shapes[head][0]:
                pending.append(([*placed, head], [each for each in rest if each is not head]))
    raise InputError("the order of the layers is unclear; name the policy's layers, first to last")


def _slope(given: Number | float | None, stored: NDArray[Any] | None, depth: int) -> Fraction:
    if stored is not None and stored.size != 1:
        raise InputError("the array 'slope' must hold one number")
    sources = (given, None if stored is None else stored.ravel()[0])
    slopes = {read_number(value, "the slope") for value in sources if value is not None}
    if len(slopes) > 1:
        raise InputError(f"the slope {given} differs from the file's own, {sources[1]}")
    if not slopes and depth > 1:
        raise InputError(
            "the file does not say what the activation is; give the slope of the leaky ReLU "
            "with --slope (0.01 is PyTorch's default, and 0 is plain ReLU; tanh is not covered)"
        )
    return slopes.pop() if slopes else Fraction(0)


def _features(given: Any, stored: NDArray[Any] | None, mdp: MDP, inputs: int) -> Table:
    """States that a reader added, such as an episode's end, get features of their own."""
    own = mdp.states - mdp.added_states
    tables = [_feature_table(each) for each in (given, stored) if each is not None]
    if not tables:
        if inputs not in (own, mdp.states):
            raise InputError(
                f"the first layer has {inputs} inputs, so the features of the {own} states are "
                "not one-hot; give them, a row per state"
            )
        return exact_table(np.eye(mdp.states, inputs, dtype=int), "the features")
    table = tables[0]
    if not np.array_equal(_floats(table[:own]), _floats(tables[-1][:own])):
        raise InputError("the given features differ from the file's own")
    if len(table) not in (own, mdp.states) or len(table[0]) != inputs:
        raise InputError(
            f"the features are {len(table)} x {len(table[0])}, but the model has {own} states "
            f"and the first layer has {inputs} inputs"
        )
    beyond = max(table)
    return table + tuple((beyond[0] + k + 1, *beyond[1:]) for k in range(mdp.states - len(table)))


def _read_features(path: str | Path) -> Table:
    with naming(path):
        ending = Path(path).suffix.lower()
        if ending in (".npz", ".npy"):
            array = _only_array(read_npz(path)) if ending == ".npz" else read_npy(path)
            return _feature_table(array)
        if ending not in (".json", ".csv"):
            raise InputError("the name of a features file must end in .json, .csv, .npy or .npz")
        if ending == ".json":
            rows = read_json(path)
        else:
            rows = [row for _, row in read_rows(read_text(path), ",", 1)]
        if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
            raise InputError("the features must be a list of rows, one per state")
        return _feature_table(
            [[read_number(x, f"a feature of state {s}") for x in row] for s, row in enumerate(rows)]
        )


def _feature_table(value: Any) -> Table:
    if isinstance(value, np.ndarray) and value.ndim:
        value = value[:, None] if value.ndim == 1 else value
        require_size(*value.shape)
    return exact_table(value, "the features")


def _only_array(arrays: Arrays) -> NDArray[Any]:
    if "features" not in arrays and len(arrays) != 1:
        raise InputError("the file must hold one array, or one named 'features'")
    return arrays.get("features", next(iter(arrays.values())))
