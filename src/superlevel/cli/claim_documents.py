"""Claims and their results, as `--json` prints them."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from superlevel.runner import Entry, Result, Tightened


def entry_document(entry: "Entry") -> dict[str, Any]:
    claim = entry.claim
    return {
        "id": entry.id,
        "title": claim.title,
        "source": claim.source,
        "assumptions": [assumption.name for assumption in claim.assumes],
        "mutants": list(claim.mutants),
        "expects": claim.expects,
        "ours": claim.ours,
        "statement": claim.statement,
    }


def certificate_paths(*results: "Result") -> list[str]:
    return [str(issued.path) for result in results for issued in result.certificates if issued.path]


def result_document(result: "Result") -> dict[str, Any]:
    found = result.counterexample
    return {
        "id": result.id,
        "dropped": result.dropped,
        "verdict": result.verdict,
        "expects": result.expects,
        "reason": result.reason,
        "evidence": result.evidence,
        "methods": result.methods,
        "ours": result.entry.claim.ours,
        "seed": result.seed,
        "cases": result.cases,
        "nontrivial": result.nontrivial,
        "searched": result.searched,
        "undecided": result.undecided,
        "undecided_case": result.undecided_case or None,
        "tightest": [
            {
                "description": each.comparison.description,
                "left": each.comparison.left,
                "relation": each.comparison.relation,
                "right": each.comparison.right,
                "ratio": each.ratio,
                "case": each.text,
            }
            for each in result.tightest
        ],
        "statement": result.entry.claim.statement,
        "proof": [asdict(line) for line in result.proof],
        "remarks": result.remarks,
        "mutants": len(result.mutants),
        "mutants_caught": sum(result.mutants.values()),
        "certificates": certificate_paths(result),
        "counterexample": found
        and {
            "path": found.path,
            "states": found.states,
            "actions": found.actions,
            "origin": found.origin,
            "text": found.text,
        },
    }


def tightened_document(found: "Tightened") -> dict[str, Any]:
    return {
        "id": found.entry.id,
        "seed": found.seed,
        "constant": found.name,
        "lower": found.lower,
        "upper": found.upper,
        "upper_formula": found.formula,
        "grows": found.growth,
        "interrupted": found.interrupted,
        "profile": [{"discount": g, "lower": x, "upper": y} for g, x, y in found.profile],
        "certificates": certificate_paths(*found.results),
        "counterexample": found.refutation and result_document(found.refutation)["counterexample"],
    }
