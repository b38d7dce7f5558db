"""Models and arrays in NumPy's and MATLAB's files. Pickled objects are refused, never loaded."""

import math
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from superlevel.errors import InputError
from superlevel.formats import limits
from superlevel.formats.files import naming, suffix
from superlevel.formats.models.arrays import from_arrays, read_indices
from superlevel.formats.models.nested import model_fields
from superlevel.formats.names import is_list, shown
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
        arrays = read_npz(path) if suffix(path) == ".npz" else _read_mat(path)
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


@contextmanager
def _opened(path: str | Path, kind: str) -> Iterator[IO[bytes]]:
    with naming(path):
        try:
            with Path(path).open("rb") as file:
                yield file
        except InputError:
            raise
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise InputError(f"cannot read the file: {error.strerror}") from None
        except Exception as error:  # on damaged input, the libraries raise almost anything
            raise InputError(f"the file is not a complete, valid {kind}: {error!s:.200}") from None


def _require_room(size: int) -> None:
    if size > limits.MAX_ARRAY_BYTES:
        raise InputError(f"the arrays expand past the limit of {limits.MAX_ARRAY_BYTES:,} bytes")


def read_npy(path: str | Path) -> NDArray[Any]:
    with _opened(path, "NumPy array") as file:
        _require_room(size := Path(path).stat().st_size)
        return _array(file, size, "the array")


def read_npz(path: str | Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    with _opened(path, "NPZ archive") as file, zipfile.ZipFile(file) as archive:
        _require_room(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            what = f"the array {name[:40]!r}"
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{what} is packed by a method that NumPy does not use")
            arrays[name] = _array(archive.open(member), member.file_size, what)
    return arrays


def _array(file: IO[bytes], size: int, what: str) -> NDArray[Any]:
    npy = np.lib.format
    first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError(
            f"{what} holds pickled Python objects, which are never loaded; "
            "save plain numeric arrays"
        )
    if math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise InputError(f"{what} claims a shape {shape} larger than its data")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _read_mat(path: str | Path) -> dict[str, Any]:
    """The variables of a MATLAB file, or the fields of its one struct."""
    from scipy.io import loadmat, whosmat

    with _opened(path, "MATLAB file (save it with -v7)") as file:
        _require_room(sum(8 * math.prod(s) for _, s, kind in whosmat(file) if kind != "sparse"))
        with warnings.catch_warnings(action="error"):  # an unreadable variable is only a warning
            found = loadmat(file, simplify_cells=True)
        found = {name: value for name, value in found.items() if not name.startswith("__")}
        only = next(iter(found.values()), None)
        found = only if len(found) == 1 and isinstance(only, dict) else found
        for value in found.values():
            is_cell = is_list(value) and getattr(value, "dtype", "O") == "O"
            for matrix in value if is_cell else [value]:
                if hasattr(matrix, "check_format"):  # stray indices would crash SciPy
                    matrix.check_format()
    start = model_fields(found, "variable")[0].get("initial")
    if isinstance(start, int | float) or "s_indices" in found:
        raise InputError(
            "MATLAB counts states from 1, and superlevel from 0, so a state's number is ambiguous; "
            "give the start as a distribution, and the transitions without s_indices"
        )
    return found
