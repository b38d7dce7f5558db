"""Certificates of format 1, in today's format.

Most kinds only change their version. Nine become statements. This code is not trusted: the checker
decides the result, and prints the formulas that it decided.
"""

from collections.abc import Callable
from itertools import islice, pairwise
from typing import Any

from superlevel import checker
from superlevel.certificate import Certificate, episodic, games
from superlevel.checker.episodic.model import MAX_HORIZON
from superlevel.checker.mdp.chain import mixed_row
from superlevel.checker.mdp.model import read_model
from superlevel.checker.reading import fields, integer, integers, items, vector
from superlevel.checker.refusal import need
from superlevel.checker.robust.attack import target_choices

# Format 1 had these limits, and the translation's own work relies on them.
_MOST_STATES, _MOST_POLICIES = 12, 4096


def is_format_1(document: Any) -> bool:
    version = document.get("format") if type(document) is dict else None
    return type(version) is int and version == 1


def translated(document: Any) -> Certificate:
    """Raises Invalid if the document is not of format 1's form."""
    _, kind, problem, witness = fields(
        document, "the certificate", "format", "kind", "problem", "witness"
    )
    need(type(kind) is str, "kind is not one that this checker knows")
    if kind in RETIRED:
        return RETIRED[kind](problem, witness)
    need(not kind.endswith("/statement") and kind in checker.KINDS, "kind is not one of format 1")
    return Certificate(kind, problem, witness)


def _run(problem: Any, *names: str) -> tuple[dict[str, Any], list[Any]]:
    adversary, policies, *others = fields(problem, "problem", "adversary", "policies", *names)
    return {"adversary": adversary, "policies": policies}, others


def _about_a_run(build: Callable[..., Certificate], *names: str) -> Callable[..., Certificate]:
    def translate(problem: Any, witness: Any) -> Certificate:
        run, others = _run(problem, *names)
        fields(witness, "witness", "loss", "comparator", "corruption")
        return build(run, witness, *others)

    return translate


def _layers(adversary: Any) -> list[int]:
    need(type(adversary) is dict and "layers" in adversary, "adversary lacks the field 'layers'")
    sizes = integers(adversary["layers"], "layers")
    need(1 <= len(sizes) - 1 <= MAX_HORIZON, f"the horizon must be from 1 to {MAX_HORIZON}")
    return sizes


def _fractions(listed: Any, where: str, length: int | None = None) -> list[str]:
    """Left unreduced, which is the checker's work to pay for."""
    numerators, denominator = vector(listed, where, length)
    need(len(numerators) * denominator.bit_length() < 2**30, f"{where} is too long")
    return [f"{numerator:#x}/{denominator:#x}" for numerator in numerators]


def _error_sum(problem: Any, witness: Any) -> Certificate:
    run, (listed, measure, constant) = _run(problem, "reference", "measure", "constant")
    need(type(measure) is str and measure in episodic.MEASURES, "measure is not one that is known")
    sizes = _layers(run["adversary"])
    actions = integer(run["adversary"].get("actions"), "actions")
    need(min(*sizes, actions) >= 1, "layers and actions must be positive")
    need(max(*sizes, actions) < 2**30, "layers or actions is too large")
    entries = actions * sum(here * there for here, there in pairwise(sizes))
    flat = iter(_fractions(listed, "reference", entries))
    reference = [
        [list(islice(flat, there)) for _ in range(actions)]
        for here, there in pairwise(sizes)
        for _ in range(here)
    ]
    return episodic.error_sum(run, witness, reference, measure, constant)


def _memory(problem: Any, witness: Any) -> Certificate:
    [adversary] = fields(problem, "problem", "adversary")
    _layers(adversary)
    return episodic.memory(adversary, *fields(witness, "witness", "comparator", "rival"))


def _without_witness(build: Callable[..., Certificate], *names: str) -> Callable[..., Certificate]:
    def translate(problem: Any, witness: Any) -> Certificate:
        fields(witness, "witness")
        return build(*fields(problem, "problem", *names))

    return translate


def _game(problem: Any, witness: Any) -> Certificate:
    fields(problem, "problem", "payoff", "bends", "faces", "curvature", "rows", "columns")
    need(problem["curvature"] in tuple(games.CURVATURES), "curvature must be 'convex' or 'concave'")
    need(problem["rows"] in ("mixed", "last"), "rows must be 'mixed' or 'last'")
    need(problem["columns"] in ("mixed", "pure"), "columns must be 'mixed' or 'pure'")
    sup_min, min_sup = (
        [fields(saddle, "a saddle point", "x", "y") for saddle in items(side, "a list of saddles")]
        for side in fields(witness, "witness", "sup_min", "min_sup")
    )
    return games.game_values(problem, sup_min, min_sup)


def _neighbours(problem: Any, witness: Any) -> Certificate:
    document, rewards, actions = fields(problem, "problem", "model", "rewards", "target")
    occupancies, multipliers = fields(witness, "witness", "occupancies", "multipliers")
    model = read_model(document)
    few = model.states <= _MOST_STATES and len(items(occupancies, "occupancies")) <= _MOST_POLICIES
    need(few, f"this kind takes at most {_MOST_STATES} states and {_MOST_POLICIES} policies")
    kernel = []
    for choice in range(model.choices):
        row, total = mixed_row(model, {choice: 1}), model.total(choice)
        kernel.append([f"{row[t]:#x}/{total:#x}" if t in row else 0 for t in range(model.states)])
    choices = [list(model.choices_of(s)) for s in range(model.states)]
    listed, target = _fractions(rewards, "rewards"), target_choices(model, actions)
    return games.neighbours(kernel, choices, listed, target, occupancies, multipliers)


RETIRED: dict[str, Callable[[Any, Any], Certificate]] = {
    "episodic/decomposition": _about_a_run(episodic.decomposition, "estimates", "bonuses"),
    "episodic/regret-bound": _about_a_run(
        episodic.realised_terms, "estimates", "bonuses", "local_bonuses", "eta"
    ),
    "episodic/undilated": _about_a_run(episodic.undilated, "bonuses", "local_bonuses"),
    "episodic/error-sum": _error_sum,
    "episodic/memory": _memory,
    "episodic/unshifted-weights": _without_witness(episodic.unshifted_weights, "base", "losses"),
    "episodic/uncovered-bias": _without_witness(
        episodic.uncovered_bias, "denominators", "shifts", "guess", "ratio"
    ),
    "game/values": _game,
    "robust/neighbours": _neighbours,
}
