"""The trusted checker. It uses the standard library alone, searches for nothing, and shares no
code with what it checks. certificates/FORMAT.md gives the format and the lemma behind each rule.
"""

from collections.abc import Callable
from decimal import DecimalException
from functools import cache
from importlib import import_module
from typing import Any

from . import meter
from .reading import fields
from .refusal import Invalid, need

FORMAT = 2

# Each kind's module and rule. A check loads that module and what it imports, and nothing else.
KINDS = {
    "lemma/refutation": (".lemma.refutation", "refutation"),
    "lemma/proof": (".lemma.proof", "proof"),
    "tables/statement": (".tables.statement", "statement"),
    "chain/stationary": (".mdp.stationary", "stationary"),
    "value/discounted": (".mdp.value", "discounted"),
    "value/gain": (".mdp.value", "gain"),
    "value/total": (".mdp.total", "total"),
    "value/no-total": (".mdp.total", "no_total"),
    "value/horizon": (".mdp.horizon", "horizon"),
    "path/segment": (".mdp.path", "segment"),
    "path/ascent": (".mdp.path", "ascent"),
    "wall/aliased": (".mdp.wall", "aliased"),
    "wall/equiconnection": (".mdp.wall", "equiconnection"),
    "gap/minimax": (".mdp.gap", "minimax"),
    "robust/minimax": (".robust.exact", "minimax"),
    "robust/attack": (".robust.exact", "attack"),
    "robust/defence": (".robust.exact", "defence"),
    "robust/ray": (".robust.exact", "ray"),
    "robust/minimax-bounds": (".robust.bounds", "minimax_bounds"),
    "robust/attack-bounds": (".robust.bounds", "attack_bounds"),
    "robust/defence-bounds": (".robust.bounds", "defence_bounds"),
    "neural/path": (".neural.paths", "path"),
    "neural/walk": (".neural.paths", "walk"),
    "neural/full-rank": (".neural.paths", "full_rank"),
    "neural/minimax": (".neural.returns", "minimax"),
    "neural/gap": (".neural.returns", "gap"),
    "neural/unattained": (".neural.returns", "unattained"),
    "neural/unreachable": (".neural.returns", "unreachable"),
    "neural/wall": (".neural.wall", "wall"),
    "episodic/statement": (".episodic.statement", "statement"),
    "episodic/corruption": (".episodic.corruption", "corruption"),
    "episodic/comparator": (".episodic.comparator", "comparator"),
    "episodic/regret": (".episodic.regret", "regret"),
    "episodic/learner-bound": (".episodic.bound", "learner_bound"),
}

__all__ = ["FORMAT", "KINDS", "Invalid", "check"]


def check(certificate: object) -> str:
    """The statement that the certificate establishes. Raises Invalid if it establishes none."""
    version, kind, problem, witness = fields(
        certificate, "the certificate", "format", "kind", "problem", "witness"
    )
    if type(version) is not int or version != FORMAT:
        upgrade = "`superlevel check OLD --certificate NEW` translates format 1"
        raise Invalid(f"format must be {FORMAT}; {upgrade}")
    need(type(kind) is str and kind in KINDS, "kind is not one that this checker knows")
    try:
        with meter.metered(meter.SHORT_BUDGET if "lemma/" in kind else meter.LONG_BUDGET):
            return _rule(kind)(problem, witness)
    except DecimalException:
        raise Invalid("a number is too large or too small to enclose") from None
    except RecursionError:
        raise Invalid("the certificate is nested too deeply") from None


@cache
def _rule(kind: str) -> Callable[[Any, Any], str]:
    module, name = KINDS[kind]
    rule: Callable[[Any, Any], str] = getattr(import_module(module, __name__), name)
    return rule
