"""Assumptions on the input `mdp` of a claim, with the models to draw when one is dropped.

Each takes the verdict expected without it, and optionally other `models` to draw then. Further
keywords are fields of `Assumption`.
"""

from typing import Any

from superlevel.claims import Assumption
from superlevel.claims.named_inputs import Part
from superlevel.strategies import mdps
from superlevel.tabular import is_aperiodic, is_irreducible, is_unichain

__all__ = ["aperiodic", "irreducible", "unichain"]


def irreducible(
    expects: str | None = None, models: Part | None = None, **fields: Any
) -> Assumption:
    """Without it, some policy leaves a state transient."""
    return Assumption(
        name="irreducible",
        meaning="every policy's chain is irreducible",
        holds=lambda mdp: is_irreducible(mdp),
        instead={"mdp": mdps(kind="unichain") if models is None else models},
        expects=expects,
        **fields,
    )


def aperiodic(expects: str | None = None, models: Part | None = None, **fields: Any) -> Assumption:
    """Without it, some policy's chain is periodic."""
    return Assumption(
        name="aperiodic",
        meaning="every policy's chain is aperiodic",
        holds=lambda mdp: bool(is_aperiodic(mdp)),
        instead={"mdp": mdps(kind="periodic") if models is None else models},
        expects=expects,
        **fields,
    )


def unichain(expects: str | None = None, models: Part | None = None, **fields: Any) -> Assumption:
    """Without it, some policy has several recurrent classes. So `irreducible` goes with it."""
    return Assumption(
        name="unichain",
        meaning="every policy's chain has one recurrent class",
        holds=lambda mdp: bool(is_unichain(mdp)),
        instead={"mdp": mdps(kind="multichain") if models is None else models},
        also_drops=("irreducible",),
        expects=expects,
        **fields,
    )
