"""One entry point for every kind of model file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from superlevel.errors import InputError
from superlevel.formats.files import TABLE_SUFFIXES, naming, read_json, read_text, suffix
from superlevel.formats.models.axes import axis_order
from superlevel.formats.models.csv_transitions import read_csv
from superlevel.formats.models.drn import read_drn
from superlevel.formats.models.nested import read_document
from superlevel.tabular.model import MDP

_ARRAY_SUFFIXES = (".npz", ".npy", ".mat")


def load(
    path: str | Path,
    reward: str | None = None,
    *,
    axes: str | None = None,
    normalize: bool = False,
    options: Mapping[str, Any] | None = None,
    rewards_needed: bool = True,
) -> MDP:
    """The model in a .json, .csv, .drn (text may be gzipped), .npz, .npy or .mat file, or "gym:ID".

    `reward` names one of a DRN file's reward models, or the .npy file that holds a .npy model's
    rewards; with `rewards_needed=False`, a DRN file that has several is read with rewards of 0.
    `axes` gives the order of an array's axes, and `options` go to a Gymnasium environment.
    `normalize` rescales rows whatever they sum to. The model's `repairs` list every change to what
    the file says.
    """
    kind = "gym" if str(path).startswith("gym:") else suffix(path)
    with naming(path):
        if reward is not None and kind not in (".drn", ".npy"):
            raise InputError("--reward is for a .npy or DRN file only")
        if axes is not None and kind in ("gym", ".drn"):
            raise InputError("--axes is for arrays and matrices only")
        if options and kind != "gym":
            raise InputError("--option is for gym: environments only")
        # Each reader is imported when it is needed, since some bring in NumPy or SciPy.
        if kind == "gym":
            from superlevel.formats.models.gym import read_environment

            return read_environment(str(path).removeprefix("gym:"), options or {}, normalize)
        if kind in _ARRAY_SUFFIXES:
            from superlevel.formats.models.archives import read_archive

            return read_archive(path, reward, axes, normalize)
        axes = axis_order(axes)
        if kind == ".json":
            raw = read_document(read_json(path), axes)
        elif kind == ".drn":
            raw = read_drn(read_text(path), reward, rewards_needed)
        elif kind in TABLE_SUFFIXES:
            raw = read_csv(read_text(path), rewards_needed, axes)
        else:
            raise InputError(
                "a model's name must end in .json, .csv, .drn, .npz, .npy or .mat, "
                "or start with gym:"
            )
        return raw.to_mdp(normalize)
