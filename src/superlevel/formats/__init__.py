"""Models and policies in the forms that users have them: files, arrays and environments.

`models` has a reader for each format, and `policies`, `reward_sets`, `networks` and `episodes` read
the other inputs. All stand on `numbers`, `names`, `files`, `csv_tables` and `array_files`.

A module is imported when one of its names is first used, so that small files need no NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from superlevel.formats.files import read_bytes as read_bytes
    from superlevel.formats.models.arrays import from_arrays as from_arrays
    from superlevel.formats.models.gym import from_gymnasium as from_gymnasium
    from superlevel.formats.models.loading import load as load
    from superlevel.formats.models.writing import left_out as left_out
    from superlevel.formats.models.writing import save as save
    from superlevel.formats.models.writing import to_drn as to_drn
    from superlevel.formats.models.writing import to_json as to_json
    from superlevel.formats.networks import load_network as load_network
    from superlevel.formats.networks import save_network as save_network
    from superlevel.formats.numbers.rationals import read_number as read_number
    from superlevel.formats.policies import load_policy as load_policy
    from superlevel.formats.policies import read_actions as read_actions
    from superlevel.formats.policies import read_policy as read_policy
    from superlevel.formats.reward_sets import load_reward_set as load_reward_set
    from superlevel.formats.reward_sets import load_rewards as load_rewards
    from superlevel.formats.reward_sets import read_reward_set as read_reward_set

_EXPORTS = {
    "models.arrays": ["from_arrays"],
    "numbers.rationals": ["read_number"],
    "models.gym": ["from_gymnasium"],
    "models.loading": ["load"],
    "networks": ["load_network", "save_network"],
    "policies": ["load_policy", "read_actions", "read_policy"],
    "reward_sets": ["load_reward_set", "load_rewards", "read_reward_set"],
    "files": ["read_bytes"],
    "models.writing": ["left_out", "save", "to_drn", "to_json"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = [*_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
