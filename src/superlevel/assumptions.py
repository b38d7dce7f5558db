"""Assumptions on the input `mdp` of a claim, with the models to draw when one is dropped.

Each takes the verdict expected without it, and optionally other `models` to draw then. Further
keywords replace fields of the `Assumption`.
"""

from typing import Any

from superlevel.claims import Assumption
from superlevel.claims.named_inputs import Part
from superlevel.strategies import mdps
from superlevel.tabular import is_aperiodic, is_irreducible, is_unichain

__all__ = ["aperiodic", "irreducible", "unichain"]

_TRANSIENT, _PERIODIC, _MULTICHAIN = (mdps(kind=k) for k in ("unichain", "periodic", "multichain"))


def irreducible(expects: str | None = None, models: Part = _TRANSIENT, **fields: Any) -> Assumption:
    """Without it, some policy leaves a state transient."""
    return _on_models("irreducible", "is irreducible", is_irreducible, expects, models, fields)


def aperiodic(expects: str | None = None, models: Part = _PERIODIC, **fields: Any) -> Assumption:
    """Without it, some policy's chain is periodic."""
    return _on_models("aperiodic", "is aperiodic", is_aperiodic, expects, models, fields)


def unichain(expects: str | None = None, models: Part = _MULTICHAIN, **fields: Any) -> Assumption:
    """Without it, some policy has several recurrent classes. So `irreducible` goes with it."""
    fields = {"also_drops": ("irreducible",), **fields}
    return _on_models("unichain", "has one recurrent class", is_unichain, expects, models, fields)


def _on_models(
    name: str, words: str, holds: Any, expects: str | None, models: Part, fields: dict[str, Any]
) -> Assumption:
    usual: dict[str, Any] = {
        "name": name,
        "meaning": f"every policy's chain {words}",
        "holds": lambda mdp: bool(holds(mdp)),
        "instead": {"mdp": models},
    }
    return Assumption(expects=expects, **usual | fields)
