"""Counterexamples that earlier runs saved in the output folder, which `verify` tries first."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from superlevel.claims import Verdict
from superlevel.errors import InputError
from superlevel.runner.cases import codec
from superlevel.runner.catalogue import Entry
from superlevel.runner.checks.examiner import CaseOutcome, Examiner
from superlevel.runner.saved import files
from superlevel.runner.tapes.attempts import Explorer


@dataclass(frozen=True)
class Saved:
    path: Path
    document: Mapping[str, Any]


@dataclass(frozen=True)
class Recalled:
    """A saved case that still fails. If not `drawable`, the claim may no longer cover it."""

    saved: Saved
    outcome: CaseOutcome
    file_changed: bool
    drawable: bool

    @property
    def remark(self) -> str:
        what = f"the saved case {self.saved.path} is still {self.outcome.verdict}"
        if self.drawable:
            return (
                f"Stale: {what}. The claim's file has changed since, but it still draws the case."
            )
        return (
            f"Stale: {what}, but the claim has changed since, and may no longer draw it. If the "
            "claim covers that case, add it to `given`. If not, delete the file."
        )


def saved_for(entry: Entry, dropped: str | None, out: Path) -> tuple[Saved, ...]:
    """Shipped claims keep theirs in theorems/found/."""
    found = []
    for path in () if entry.module else sorted((out / "cases" / files.home(entry)).glob("*.json")):
        with suppress(InputError):  # a damaged file must not stop a run; `replay` explains it
            document = files.read(path)
            mine = (document["claim"], document["dropped"]) == (entry.id, dropped)
            if mine and document.get("origin") != "given":
                found.append(Saved(path, document))
    return tuple(found)


def still_failing(examiner: Examiner, cases: tuple[Saved, ...]) -> Iterator[Recalled]:
    entry = examiner.entry
    for saved in cases:
        try:
            case = codec.decode(saved.document["case"], entry)
        except InputError:
            continue
        changed = entry.digest is None or saved.document.get("source") != entry.digest
        as_then = Examiner(entry, examiner.dropped, saved.document["seed"])
        choices = saved.document.get("choices")
        drawable = _draws(as_then, choices, case) if choices else not changed
        outcome = as_then.examine(case)
        # A case of a shape that the check no longer takes is an error that says nothing.
        fails = outcome and outcome.verdict.is_finding
        if outcome and fails and (drawable or outcome.verdict is not Verdict.ERROR):
            yield Recalled(saved, outcome, changed, drawable)


def _draws(examiner: Examiner, choices: Any, case: Any) -> bool:
    """Whether today's strategy makes this very case of the choices that were saved with it."""
    try:
        drawn = Explorer(examiner).redraw(*codec.decode_choices(choices))
        return drawn is not None and bool(codec.encode(drawn.case) == codec.encode(case))
    except Exception:
        return False
