"""Finite MDPs in exact arithmetic: their structure, their chains, and certified solutions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from superlevel.exact.effort import OutOfReach
from superlevel.tabular.chains import Stationary, gain, occupancy, restart, stationary
from superlevel.tabular.connectedness.paths import PolicyPath, connect, policy_of
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers.answers import Interval, Solution
from superlevel.tabular.solvers.divergence import Loop, NoTotal
from superlevel.tabular.solvers.outline import Outline
from superlevel.tabular.solvers.solving import evaluate, solve
from superlevel.tabular.structure import (
    Ergodicity,
    PeriodUndecided,
    closed_set,
    ergodicity,
    is_aperiodic,
    is_irreducible,
    is_unichain,
    model_class,
    periodic_policy,
    require_irreducible,
)
from superlevel.tabular.tables import greedy, mix, q_values

if TYPE_CHECKING:
    from superlevel.tabular.connectedness.gaps import Gap, minimax_gap
    from superlevel.tabular.connectedness.walls import Wall, aliasing_wall, equiconnection_wall
else:

    def __getattr__(name: str) -> Any:
        """Gaps and walls need linear programs, whose imports would slow every command."""
        homes = {"Gap": "gaps", "minimax_gap": "gaps"}
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.connectedness.{homes.get(name, 'walls')}"), name)


__all__ = [
    "MDP",
    "Ergodicity",
    "Gap",
    "Interval",
    "Loop",
    "NoTotal",
    "OutOfReach",
    "Outline",
    "PeriodUndecided",
    "PolicyPath",
    "Solution",
    "Stationary",
    "Wall",
    "aliasing_wall",
    "closed_set",
    "connect",
    "equiconnection_wall",
    "ergodicity",
    "evaluate",
    "gain",
    "greedy",
    "is_aperiodic",
    "is_irreducible",
    "is_unichain",
    "minimax_gap",
    "mix",
    "model_class",
    "occupancy",
    "periodic_policy",
    "policy_of",
    "q_values",
    "require_irreducible",
    "restart",
    "solve",
    "stationary",
]
