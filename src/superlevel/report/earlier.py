"""What a folder's last report held of the claims that this run left alone."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version

from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.report.document import Document, file_of, outcomes
from superlevel.runner import Verification, catalogue

VERSION = version("superlevel")


@dataclass
class Earlier:
    """`order` also has the ids that were run again, so that each keeps its place."""

    order: list[str] = field(default_factory=list)
    claims: list[Document] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    figures: list[Document] = field(default_factory=list)
    pictures: dict[str, str] = field(default_factory=dict)


def read(run: Verification, folder: OutputFolder) -> Earlier:
    """Another version's results are not kept, as its verdicts and labels may mean other things."""
    report = json.loads(_unedited(folder, "report.json") or "{}")
    if report.get("version") != VERSION:
        return Earlier()
    ran = {result.id for result in run.claims}
    kept = Earlier([claim["id"] for claim in report["claims"]])
    kept.claims = list(_surviving([c for c in report["claims"] if c["id"] not in ran], run))
    ids = {claim["id"] for claim in kept.claims}
    gone = set(kept.order) - ids
    kept.unfinished = [name for name in report["unfinished"] if name not in ran | gone]
    figures = [figure for figure in report["figures"] if figure["claim"] in ids]
    kept.figures = [figure for figure in figures if _load(kept, folder, figure["name"])]
    for outcome in outcomes(*kept.claims):
        _keep_files(kept, folder, outcome)
    return kept


def _surviving(claims: list[Document], run: Verification) -> Iterator[Document]:
    """Claims that still exist, as far as this run can tell."""
    shipped = {entry.id for entry in catalogue.shipped()}
    entries = (result.entry for result in run.claims)
    loaded = {file["name"]: (file, entry) for entry in entries if (file := file_of(entry))}
    for claim in claims:
        if claim["file"] and claim["file"]["name"] in loaded:
            file, entry = loaded[claim["file"]["name"]]
            if claim["file"]["variable"] in entry.namespace:
                yield claim | {"outdated": claim["file"]["sha256"] != file["sha256"]}
        elif claim["id"] in shipped or not claim["shipped"]:
            yield claim


def _keep_files(kept: Earlier, folder: OutputFolder, outcome: Document) -> None:
    """Load an outcome's drawings, and forget its links to files that have gone."""
    witnesses = list(filter(None, [outcome["counterexample"], *outcome["further"]]))
    for linked in (*outcome["certificates"], *witnesses):
        if linked["path"] and not (folder.root / "reports" / linked["path"]).is_file():
            linked["path"] = None
    for case in (*witnesses, *outcome["given"]):
        for part in case["instance"]:
            if part["picture"] and not _load(kept, folder, part["picture"]):
                part["picture"] = None


def _load(kept: Earlier, folder: OutputFolder, name: str) -> bool:
    if svg := _unedited(folder, f"figures/{name}.svg"):
        kept.pictures[name] = svg
    return bool(svg)


def _unedited(folder: OutputFolder, name: str) -> str | None:
    try:
        folder.require_ours(f"reports/{name}")
        return (folder.root / "reports" / name).read_bytes().decode()
    except (InputError, FileNotFoundError):
        return None
