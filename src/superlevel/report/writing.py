"""From a run to the files under reports/. The same runs always give the same bytes."""

import json

from filelock import FileLock

from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.report import earlier, findings, sources
from superlevel.report.document import Describer, Document
from superlevel.report.figures import draw
from superlevel.report.pages import render
from superlevel.runner import Verification

FORMAT = 1

# People edit the appendix, and an edited file stops the writing, so it comes last.
FILES = ("report.json", "report.md", "index.html", "appendix.tex")


def write(run: Verification, folder: OutputFolder) -> None:
    """`folder` is the one that received the run's certificates, to which the report links.

    Results that the folder's report already holds are kept, unless this run replaces them.
    """
    describer = Describer(run, folder.root)
    claims, pictures = list(map(describer.claim, run.claims)), describer.pictures
    figures = [figure for claim in claims for figure in draw(claim, pictures)]
    try:
        # Of two runs that share the folder, the second must read what the first wrote.
        with FileLock(folder.root / "reports" / ".superlevel-lock"):
            kept = earlier.read(run, folder)
            report = _report(run, claims, figures, kept)
            files = {f"figures/{name}.svg": svg for name, svg in pictures.items()}
            for name, content in (files | _pages(report, kept.pictures | pictures)).items():
                folder.write(f"reports/{name}", content)
    except OSError as error:
        raise InputError(f"cannot write into {folder.root}: {error.strerror}") from error


def _pages(report: Document, pictures: dict[str, str]) -> dict[str, str]:
    claims = report["claims"]
    groups = sources.groups(claims, report["coverage"])
    values = {
        **report,
        "by_id": {claim["id"]: claim for claim in claims},
        "groups": groups,
        "names": {name: short for group in groups for name, short in group["names"].items()},
        "references": sources.references(claims),
        "recorded": {claim["id"]: _recorded(claim, report["figures"]) for claim in claims},
        "terms": findings.terms(claims),
        "sample": findings.sample_certificate(claims),
        "pictures": pictures,
    }
    rendered = {name: render(name, **values) for name in FILES[1:]}
    return {"report.json": json.dumps(report, indent=1) + "\n", **rendered}


def _recorded(claim: Document, figures: list[Document]) -> str:
    """What the check recorded, apart from what the figures show."""
    drawn = {figure.get("record") for figure in figures if figure["claim"] == claim["id"]}
    rest = ((name, value) for name, value in claim["data"].items() if name not in drawn)
    return "\n".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in rest)


def _report(
    run: Verification, fresh: list[Document], figures: list[Document], kept: earlier.Earlier
) -> Document:
    by_id = {claim["id"]: claim for claim in (*kept.claims, *fresh)}
    claims = [by_id[name] for name in dict.fromkeys([*kept.order, *by_id]) if name in by_id]
    coverage = sources.coverage(claims)
    claims = sources.in_reading_order(claims, coverage)
    groups = sources.groups(claims, coverage)
    place = {claim["id"]: number for number, claim in enumerate(claims)}
    unfinished = list(dict.fromkeys([*kept.unfinished, *run.unfinished]))
    found = findings.findings(claims)
    return {
        "format": FORMAT,
        "version": earlier.VERSION,
        "seed": run.seed,
        "quota": run.quota,
        "as_expected": not (unfinished or found["unexpected"]),
        "unfinished": unfinished,
        "abstract": findings.abstract(found),
        "findings": found,
        "matrix": sources.matrix(claims, groups),
        "not_verified": findings.not_verified(unfinished, claims, coverage),
        "figures": sorted([*kept.figures, *figures], key=lambda figure: place[figure["claim"]]),
        "claims": claims,
        "coverage": coverage,
    }
