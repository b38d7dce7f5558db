"""Named arrays in NumPy's, MATLAB's and safetensors files. Pickled objects are never loaded."""

import io
import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from superlevel.errors import InputError
from superlevel.formats import limits
from superlevel.formats.files import naming, read_bytes
from superlevel.formats.names import is_list

Arrays = dict[str, NDArray[Any]]

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4"}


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


def read_npz(path: str | Path) -> Arrays:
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


def read_mat(path: str | Path) -> dict[str, Any]:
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
    return found


def read_safetensors(path: str | Path) -> Arrays:
    from safetensors import SafetensorError, deserialize

    try:
        tensors = deserialize(read_bytes(path))  # type: ignore[no-untyped-call]
    except SafetensorError as error:
        raise InputError(f"the file is not complete, valid safetensors: {error}") from None
    arrays = {}
    for name, tensor in tensors:
        if tensor["dtype"] not in _DTYPES:
            raise InputError(f"{name[:60]!r} has type {tensor['dtype']}; save it as float32")
        flat = np.frombuffer(tensor["data"], _DTYPES[tensor["dtype"]])
        if tensor["dtype"] == "BF16":  # the upper half of a float32
            flat = (flat.astype(np.uint32) << 16).view(np.float32)
        arrays[name] = flat.reshape(tensor["shape"])
    return arrays


def to_safetensors(arrays: Arrays) -> bytes:
    from safetensors.numpy import save

    if odd := [name for name, array in arrays.items() if array.dtype.kind not in "biuf"]:
        raise InputError(f"safetensors cannot hold {odd[0][:60]!r}; save as .npz")
    return save({name: array.copy() for name, array in arrays.items()})


def to_npz(arrays: Arrays) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:  # `savez` takes some names for its own options
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return packed.getvalue()
