"""A run as plain data. This is report.json, and every page is rendered from it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

from superlevel.errors import InputError
from superlevel.exact.numbers import text
from superlevel.notation import Lemma
from superlevel.report.instances import Shape, instance, is_small
from superlevel.report.markup import anchor
from superlevel.runner import Counterexample, Entry, Result, Verification, replay
from superlevel.runner.cases import codec
from superlevel.runner.cases.display import as_text
from superlevel.runner.saved import files

Document = dict[str, Any]

MAX_GIVEN = 6  # cases that are shown of one claim


@dataclass
class Describer:
    """Turns the results of a run into documents, and collects their drawings by name."""

    run: Verification
    root: Path
    pictures: dict[str, str] = field(default_factory=dict)

    def claim(self, result: Result) -> Document:
        entry, claim = result.entry, result.entry.claim
        return {
            "id": result.id,
            "title": claim.title or result.id,
            "source": claim.source,
            "statement": claim.statement,
            "notes": list(claim.notes),
            "shipped": entry.module is not None,
            "ours": claim.ours,
            "seed": self.run.seed,
            "quota": self.run.quota,
            "file": file_of(entry),
            "outdated": False,
            **self._outcome(result),
            "mutants": result.mutants,
            "command": _command(result, self.run),
            "data": _plain(result.data),
            "without": list(map(self._without, result.without)),
        }

    def _without(self, result: Result) -> Document:
        assumption = result.entry.claim.assumption(str(result.dropped))
        return {
            "assumption": assumption.name,
            "meaning": assumption.meaning,
            "also_drops": list(assumption.also_drops),
            **self._outcome(result),
        }

    def _outcome(self, result: Result) -> Document:
        name = anchor(result.id, result.dropped)
        witnesses = [
            self._counterexample(found, case, f"{name}--witness-{number}" if number > 1 else name)
            for number, (found, case) in enumerate(_witnesses(result), 1)
        ]
        return {
            "verdict": str(result.verdict),
            "expects": result.expects and str(result.expects),
            "as_expected": result.as_expected,
            "reason": result.reason,
            "evidence": result.evidence,
            "methods": result.methods,
            "cases": result.cases,
            "nontrivial": result.nontrivial,
            "searched": result.searched,
            "lemma": isinstance(result.entry.claim, Lemma),
            "undecided": result.undecided,
            "undecided_case": result.undecided_case,
            "remarks": result.remarks,
            "hard": result.hard,
            "classes": result.classes,
            "shapes": result.shapes,
            "arguments": result.arguments,
            "tests": [_plain(asdict(test)) for test in result.tests],
            "certificates": [
                {"kind": each.kind, "statement": each.statement, "path": self._link(each.path)}
                for each in result.certificates
            ],
            "proof": list(map(asdict, result.proof)),
            "tightest": [_plain(asdict(each)) for each in result.tightest],
            "counterexample": witnesses[0] if witnesses else None,
            "further": witnesses[1:],
            "given": [
                self._case(case, as_text(case), Shape(), f"{name}--given-{number}")
                for number, case in enumerate([] if witnesses else _given(result), 1)
            ],
        }

    def _counterexample(self, found: Counterexample, case: Any, name: str) -> Document:
        return {
            "origin": found.origin,
            "states": found.states,
            "actions": found.actions,
            **self._case(case, found.text, Shape(found.states, found.actions), name),
            "failure": found.failure and _plain(asdict(found.failure)),
            "path": self._link(found.path),
        }

    def _case(self, case: Any, words: str, shape: Shape, name: str) -> Document:
        parts = [] if case is None else instance(case, shape, name, self.pictures)
        return {"text": words, "instance": parts}

    def _link(self, path: Path | None) -> str | None:
        """From the folder of the report."""
        return f"../{path.relative_to(self.root).as_posix()}" if path else None


def outcomes(*claims: Document) -> list[Document]:
    """Each claim as it is stated, and without each of its assumptions."""
    return [each for claim in claims for each in (claim, *claim["without"])]


def _given(result: Result) -> list[Any]:
    claim = result.entry.claim
    cases = (claim.assumption(result.dropped) if result.dropped else claim).given
    return list(filter(_can_be_shown, islice(cases, MAX_GIVEN)))


def _can_be_shown(case: Any) -> bool:
    """What has no saved form may have no other text than its address."""
    try:
        return is_small(case) and codec.encode(case) is not None
    except codec.Unsavable:
        return False


def _witnesses(result: Result) -> Iterator[tuple[Counterexample, Any]]:
    """A result holds one case. Other given cases with its verdict are replayed for their sides."""
    found = result.counterexample
    if found is None:
        return
    yield found, found.shown or result.case
    for case in _given(result) if found.origin == "given" and result.as_expected else ():
        if (encoded := codec.encode(case)) == found.encoded:
            continue
        saved = {"format": files.FORMAT, "claim": result.id, "dropped": result.dropped}
        saved |= {"seed": result.seed, "origin": "given", "case": encoded}
        try:
            other = replay(saved, result.entry)
        except InputError:  # it holds a record that cannot be rebuilt
            continue
        if other.counterexample and other.verdict is result.verdict:
            yield other.counterexample, case


def _without_folders(entry: Entry) -> Entry:
    """Of an absolute path, only the name is kept."""
    file = entry.file
    return replace(entry, file=Path(file.name)) if file and file.is_absolute() else entry


def file_of(entry: Entry) -> Document | None:
    """What lets a later run see that a user's file has changed."""
    file = _without_folders(entry).file
    if file is None:
        return None
    return {"name": file.as_posix(), "variable": entry.variable, "sha256": entry.digest}


def _command(result: Result, run: Verification) -> str | None:
    """None for a claim that was passed as a value."""
    if result.entry.value is not None:
        return None
    return run.command(replace(result, entry=_without_folders(result.entry)))


def _plain(value: Any) -> Any:
    """Recorded data as strict JSON, which has no fractions and no infinities."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Fraction) or (isinstance(value, int) and abs(value) >= 2**53):
        return text(value)
    if isinstance(value, float):
        return value if abs(value) < float("inf") else str(value)
    return value if value is None or isinstance(value, int | str) else str(value)
