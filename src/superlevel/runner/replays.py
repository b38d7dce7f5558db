"""`replay`: one saved case, run again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from superlevel.claims import Verdict
from superlevel.errors import InputError
from superlevel.runner import catalogue
from superlevel.runner.cases import codec
from superlevel.runner.catalogue import Entry, Target
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.results import Result
from superlevel.runner.saved import files


def _entry_for(claim_id: str, claims: Target | None) -> Entry:
    entries = catalogue.shipped() if claims is None else catalogue.find([claims])
    name = claim_id.rpartition("/")[2]
    for entry in entries:
        if entry.id == claim_id or entry.value or (entry.file and entry.id.endswith(f"/{name}")):
            return entry
    if claims is not None:
        raise InputError(f"{claims} has no claim {name!r}, which the case belongs to")
    # A case is data, and does not get to choose the code that runs.
    raise InputError(
        f"the case belongs to {claim_id!r}, which is not a shipped claim; name the file that "
        f"defines it: superlevel replay CASE.json {claim_id.partition('/')[0]}.py"
    )


def replay(case: str | Path | Mapping[str, Any], claims: Target | None = None) -> Result:
    """Run one saved case again. For a claim of your own, `claims` is its file, or the Claim."""
    document = files.read(case)
    entry = _entry_for(document["claim"], claims)
    value = codec.decode(document["case"], entry)
    examiner = Examiner(entry, document["dropped"], document["seed"])
    outcome = examiner.examine(value)
    if outcome is None:
        reason = "the case does not count: it keeps the dropped assumption, or the check skips it"
        return examiner.result(Verdict.INCONCLUSIVE, reason)
    return examiner.finding(outcome, "given" if document.get("origin") == "given" else "saved")
