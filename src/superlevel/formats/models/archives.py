"""Models in NumPy's and MATLAB's files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from superlevel.errors import InputError
from superlevel.formats.array_files import read_mat, read_npy, read_npz
from superlevel.formats.files import suffix
from superlevel.formats.models.arrays import from_arrays, read_indices
from superlevel.formats.models.nested import model_fields
from superlevel.formats.names import shown
from superlevel.tabular.model import MDP

_INDICES = ("s_indices", "a_indices")
_SPARSE = ("data", "indices", "indptr", "shape", "format", "_is_array")


def read_archive(path: str | Path, reward: str | None, axes: str | None, normalize: bool) -> MDP:
    """In NPZ, sparse transitions come as data, indices and indptr."""
    if suffix(path) == ".npy":
        arrays: Mapping[str, Any] = {
            "P": read_npy(path),
            "R": None if reward is None else read_npy(reward),
        }
    else:
        arrays = read_npz(path) if suffix(path) == ".npz" else _matlab_variables(path)
    indices = {name: arrays.get(name) for name in _INDICES}
    masks = {k: np.asarray(v) for k, v in arrays.items() if k.startswith("label_")}
    given = {k: v for k, v in arrays.items() if k not in (*_INDICES, *_SPARSE, *masks)}
    if "indptr" in arrays:
        given["sparse transitions"] = _archived_rows(arrays)
    fields, notes = model_fields(given, "array")
    mdp = from_arrays(**fields, **indices, axes=axes, normalize=normalize)
    mdp.repairs += tuple(notes)
    for name, mask in masks.items():
        if mask.shape != (mdp.states,) or not set(mask.tolist()) <= {0, 1}:
            raise InputError(f"the array {shown(name)} must hold true or false for each state")
    return mdp.with_labels({k.removeprefix("label_"): np.flatnonzero(v) for k, v in masks.items()})


def _archived_rows(arrays: Mapping[str, Any]) -> Any:
    from scipy.sparse import csr_array

    if missing := [name for name in _SPARSE[:4] if name not in arrays]:
        raise InputError(f"sparse transitions need the array {missing[0]!r} too")
    if arrays.get("format", np.array("csr")).tolist() not in ("csr", b"csr"):
        raise InputError("sparse transitions must be in CSR format")
    if (kind := arrays["data"].dtype).char not in "?bBhHiIlLqQfd" or not kind.isnative:
        raise InputError(f"SciPy's sparse matrices cannot hold data of the type {kind.str}")
    shape = tuple(read_indices(arrays["shape"], "shape").tolist())
    columns, first = (
        read_indices(arrays["indices"], "indices"),
        read_indices(arrays["indptr"], "indptr"),
    )
    try:
        matrix = csr_array((arrays["data"], columns, first), shape=shape)
        matrix.check_format()
    except (ValueError, TypeError) as error:
        raise InputError(f"the sparse transitions are malformed: {error}") from None
    if matrix.ndim != 2 or (np.diff(first) < 0).any() or first[-1] != len(columns):
        raise InputError("the sparse transitions are malformed: indptr does not fit the data")
    return matrix


def _matlab_variables(path: str | Path) -> dict[str, Any]:
    found = read_mat(path)
    start = model_fields(found, "variable")[0].get("initial")
    if isinstance(start, int | float) or "s_indices" in found:
        raise InputError(
            "MATLAB counts states from 1, and superlevel from 0, so a state's number is ambiguous; "
            "give the start as a distribution, and the transitions without s_indices"
        )
    return found
