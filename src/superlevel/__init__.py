"""Reinforcement-learning theory put to the test, in exact arithmetic, with certificates.

The names below are imported when first used, so that the command and the checker start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from superlevel import assumptions as assumptions
    from superlevel import strategies as strategies
    from superlevel.certificate import Certificate as Certificate
    from superlevel.checking import check as check
    from superlevel.claims import Assumption as Assumption
    from superlevel.claims import Claim as Claim
    from superlevel.claims import Evidence as Evidence
    from superlevel.claims import Verdict as Verdict
    from superlevel.claims import claim as claim
    from superlevel.claims import inputs as inputs
    from superlevel.errors import InputError as InputError
    from superlevel.formats import from_arrays as from_arrays
    from superlevel.formats import from_gymnasium as from_gymnasium
    from superlevel.formats import load as load
    from superlevel.formats import load_policy as load_policy
    from superlevel.formats import save as save
    from superlevel.robust import attack as attack
    from superlevel.robust import defend as defend
    from superlevel.robust import minimax as minimax
    from superlevel.runner import replay as replay
    from superlevel.runner import search as search
    from superlevel.runner import tighten as tighten
    from superlevel.runner import verify as verify
    from superlevel.solver_testing import find_solver_fault as find_solver_fault
    from superlevel.tabular import MDP as MDP
    from superlevel.tabular import connect as connect
    from superlevel.tabular import evaluate as evaluate
    from superlevel.tabular import gain as gain
    from superlevel.tabular import occupancy as occupancy
    from superlevel.tabular import solve as solve
    from superlevel.tabular import stationary as stationary

_EXPORTS = {
    "certificate": ["Certificate"],
    "checking": ["check"],
    "claims": ["Assumption", "Claim", "Evidence", "Verdict", "claim", "inputs"],
    "errors": ["InputError"],
    "formats": ["from_arrays", "from_gymnasium", "load", "load_policy", "save"],
    "robust": ["attack", "defend", "minimax"],
    "runner": ["replay", "search", "tighten", "verify"],
    "solver_testing": ["find_solver_fault"],
    "tabular": ["MDP", "connect", "evaluate", "gain", "occupancy", "solve", "stationary"],
}
_PACKAGES = [
    "assumptions",
    "episodic",
    "formats",
    "neural",
    "notation",
    "report",
    "robust",
    "strategies",
    "tabular",
]
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = [*_HOMES, *_PACKAGES]

    def __getattr__(name: str) -> Any:
        if name in _PACKAGES:
            return import_module(f"superlevel.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'superlevel' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"superlevel.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(__all__)
