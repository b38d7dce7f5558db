"""Saved cases and certificates on disk."""

import hashlib
import json
import os
import pprint
import re
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from superlevel.claims.definition import unmarked
from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.runner import catalogue
from superlevel.runner.cases.display import escaped
from superlevel.runner.catalogue import Entry
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.results import Counterexample, Result

FORMAT = 1
MAX_BYTES = 16 << 20
_FIELDS = {"format": int, "claim": str, "dropped": str | None, "seed": int, "case": object}

_PYTEST_CASE = '''\
"""A case that superlevel saved. The test passes for as long as the case keeps its verdict."""

{imports}import superlevel

CASE = {document}


def test_saved_case():
    assert superlevel.replay(CASE{claims}).verdict == {verdict!r}
'''


def _slug(name: str) -> str:
    slug = re.sub(r"[^\w.-]+", "-", name).strip(".")[:100]
    return slug if slug == name else f"{slug}-{_digest(name)}"


def _digest(words: str) -> str:
    return hashlib.sha256(words.encode(errors="backslashreplace")).hexdigest()[:8]


def home(entry: Entry) -> str:
    return "/".join(map(_slug, entry.id.split("/")))


def write(result: Result, folder: OutputFolder, *, keep_apart: bool) -> None:
    """Write the certificates and the case. `keep_apart` names them by content, so that a later
    run, which may find nothing, does not replace them.
    """
    found = result.counterexample
    place = home(result.entry)
    stem = "counterexample" if found else "proof" if result.proof else "example"
    stem = f"without-{_slug(result.dropped)}" if result.dropped else stem
    if found and (keep_apart or result.expects is None):
        stem += f"-{_digest(found.text)}"
    for number, issued in enumerate(result.certificates):
        repeats = sum(other.kind == issued.kind for other in result.certificates[:number])
        kind = issued.kind.replace("/", "-") + (f"-{repeats + 1}" if repeats else "")
        issued.path = folder.write(f"certificates/{place}/{stem}.{kind}.json", issued.json)
    if found and found.encoded is not None and found.path is None:
        document = {
            "format": FORMAT,
            "claim": result.id,
            "dropped": result.dropped,
            "seed": result.seed,
            "origin": "given" if found.origin == "given" else "found",
            "verdict": str(result.verdict),
            "case": found.encoded,
        }
        kept = {"source": result.entry.digest, "choices": found.choices}
        written = json.dumps(document | ({} if result.entry.module else kept))
        found.path = folder.write(f"cases/{place}/{stem}.json", written + "\n")
        if keep_apart:
            folder.write(f"cases/{place}/{stem}.tex", _latex(result, found))
            if test := _pytest_case(result, document, found.path.parent):
                folder.write(f"cases/{place}/{companions(found.path)[0].name}", test)


def companions(case: Path) -> tuple[Path, Path]:
    """Where a saved case's pytest file and LaTeX fragment stand."""
    name = re.sub(r"\W", "_", f"{case.parent.name}_{case.stem}")
    return case.with_name(f"test_{name}.py"), case.with_suffix(".tex")


def _pytest_case(result: Result, document: dict[str, Any], folder: Path) -> str | None:
    """None unless a file holds the claim under a name, as for one from a notebook or a function."""
    entry = result.entry
    own, file = entry.module is None, entry.home
    if entry.value:
        names = [k for k, v in entry.namespace.items() if unmarked(v)[0] is entry.value]
        if not (file and names) or entry.namespace.get("__name__") == "__main__":
            return None  # loading a script would run it again
        document = document | {"claim": f"{file.stem}/{names[0].replace('_', '-')}"}
    relative = Path(os.path.relpath(file, folder)).as_posix() if file and own else None
    return _PYTEST_CASE.format(
        imports="from pathlib import Path\n\n" if own else "",
        document=pprint.pformat(document, width=92, compact=True, sort_dicts=False),
        claims=f", Path(__file__).parent / {relative!r}" if own else "",
        verdict=str(result.verdict),
    )


def _statement(result: Result) -> str:
    """Of a lemma, whose words are superlevel's own and are valid LaTeX."""
    return Examiner(result.entry, result.dropped, result.seed).claim.statement


def _latex(result: Result, found: Counterexample) -> str:
    without = f" without the assumption ``{escaped(result.dropped)}''" if result.dropped else ""
    lines = [
        "% Needs amsmath.",
        rf"\paragraph{{{escaped(result.id)}{without}: {result.verdict}.}}",
        f"{escaped(result.reason[:1].upper() + result.reason[1:])}.",
    ]
    if found.failure and found.failure.typeset:
        lines[-1:] = [_statement(result), "", f"This fails: {found.failure.typeset}."]
    if found.failure and found.failure.latex:
        lines.append(rf"It would need \[ {found.failure.latex}. \]")
    return "\n".join([*lines, "The case is:", "", found.latex, ""])


def shipped_case(entry: Entry, dropped: str) -> Mapping[str, Any] | None:
    """The case that an earlier search found for a shipped claim, if one was kept."""
    name = f"{entry.id.replace('/', '.')}.without-{dropped}.json"
    file = resources.files(catalogue.SHIPPED) / "found" / name
    return json.loads(file.read_bytes()) if entry.module and file.is_file() else None


def _json_in(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB, so no saved case")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is not complete, valid JSON: {error}") from error


def read(case: str | Path | Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        document = case if isinstance(case, Mapping) else _json_in(Path(case))
    except RecursionError:
        raise InputError("the saved case is nested too deeply") from None
    for name, kind in _FIELDS.items():
        present = isinstance(document, Mapping) and name in document
        if not (present and isinstance(document[name], kind)):
            raise InputError(f"this is not a saved case: its field '{name}' is missing or wrong")
    if document["format"] != FORMAT:
        raise InputError(f"the case has format {document['format']}; this version reads {FORMAT}")
    return document
