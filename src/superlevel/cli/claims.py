"""The commands that run claims: list, verify, search and replay."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from superlevel.cli.claim_documents import entry_document, result_document
from superlevel.cli.options import (
    DEFAULT_OUT,
    INTERRUPTED,
    Jobs,
    Json,
    Out,
    Scheduler,
    Seed,
    printing_aside,
)
from superlevel.errors import InputError

commands = typer.Typer()

Targets = Annotated[
    list[str] | None,
    Argument(metavar="[ID or FILE.py]...", help="Ids, id prefixes, or files of your own claims."),
]


@commands.command("list")
def list_claims(targets: Targets = None, as_json: Json = False) -> None:
    """List claims, their sources and their droppable assumptions. Other words are keywords."""
    from superlevel.cli import findings
    from superlevel.cli.output import print_json
    from superlevel.runner.catalogue import find_by_words

    with printing_aside():
        entries = find_by_words(targets or [])
    if as_json:
        print_json(list(map(entry_document, entries)))
    else:
        findings.print_entries(entries, with_statements=bool(targets))


@commands.command()
def verify(
    targets: Targets = None,
    cases: Annotated[
        int, Option(min=1, metavar="N", help="Distinct nontrivial cases per claim.")
    ] = 200,
    seconds: Annotated[
        float,
        Option("--search", metavar="SECONDS", help="Work spent searching each claim of your own."),
    ] = 5,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Check claims on fresh cases; write certificates and a report."""
    from superlevel import report, runner
    from superlevel.cli import findings
    from superlevel.cli.output import print_json, progress_bar, say
    from superlevel.files import OutputFolder

    folder = OutputFolder(out)
    for name in report.FILES:
        folder.require_ours(f"reports/{name}")
    unsaved: InputError | None
    with printing_aside(), progress_bar() as bar:
        line = bar.add_task("loading claims", total=None)
        run, unsaved = findings.even_if_unsaved(
            runner.verify,
            *(targets or []),
            cases=cases,
            search=seconds,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=lambda done, total, latest: bar.update(
                line, completed=done, total=total, description=f"{latest:44}"
            ),
        )
        bar.update(line, description="writing the report")
        try:
            report.write(run, folder)
        except InputError as error:
            unsaved = unsaved or error
    if as_json:
        claims = [
            result_document(claim) | {"without": [*map(result_document, claim.without)]}
            for claim in run.claims
        ]
        print_json({"seed": run.seed, "claims": claims, "unfinished": run.unfinished})
    else:
        findings.print_summary(run)
        outcome = "Every verdict is the expected one." if run.as_expected else "(!) is unexpected."
        sampled = any(not (each.proof or each.verdict.is_finding) for each in run.claims)
        caveat = " Cases are evidence, not proof." * sampled
        say("\n" + f"{'' if run.unfinished else outcome}{caveat}".strip())
        say(f"Seed {run.seed}." + ("" if unsaved else f" Report: {out / 'reports' / 'index.html'}"))
    if unsaved:
        raise unsaved
    if run.unfinished:
        print(f"Interrupted: {len(run.unfinished)} claims are unfinished.", file=sys.stderr)
    raise typer.Exit(INTERRUPTED if run.unfinished else 0 if run.as_expected else 1)


def _show_search(update: Callable[..., None], cases: int, verdict: str) -> None:
    update(completed=cases, description=f"{verdict} so far; cases")


@commands.command()
def search(
    target: Annotated[str, Argument(metavar="ID or FILE.py", help="Or FILE.py::NAME.")],
    drop: Annotated[str | None, Option(metavar="NAME", help="An assumption to break.")] = None,
    seconds: Annotated[float, Option("--time", metavar="SECONDS", help="For each claim.")] = 10,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Hunt for a counterexample, shrink it and save it."""
    from superlevel import runner
    from superlevel.claims import Verdict
    from superlevel.cli import findings
    from superlevel.cli.output import print_json, progress_bar, say

    with printing_aside():
        entries = runner.find([target])
    entries = [e for e in entries if drop in [a.name for a in e.claim.assumes]] or entries
    results: list[runner.Result] = []
    unsaved: InputError | None = None
    for entry in entries:
        with printing_aside(), progress_bar() as bar:
            update = partial(bar.update, bar.add_task(entry.id, total=None))
            result, error = findings.even_if_unsaved(
                runner.search,
                entry,
                drop=drop,
                seconds=seconds,
                seed=results[0].seed if results else seed,
                jobs=jobs,
                scheduler=scheduler,
                out=out,
                progress=partial(_show_search, update),
            )
        results.append(result)
        unsaved = error or unsaved
        if not as_json:
            say(findings.describe(result))
            say(findings.seed_line(result.seed, result.interrupted) + "\n")
        if result.interrupted:
            break
    worst = max(results, key=lambda result: result.verdict.rank)
    if as_json:
        each = {"claims": list(map(result_document, results))} if len(entries) > 1 else {}
        print_json(result_document(worst) | {"interrupted": results[-1].interrupted} | each)
    if unsaved:
        raise unsaved
    raise typer.Exit(1 if worst.verdict is Verdict.ERROR else 0)


@commands.command()
def replay(
    case: Annotated[Path, Argument(metavar="CASE.json")],
    claims: Annotated[
        Path | None, Argument(metavar="[FILE.py]", help="The file of a claim of your own.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run one saved case again."""
    from superlevel import runner
    from superlevel.claims import Verdict
    from superlevel.cli import findings
    from superlevel.cli.output import print_json, say

    with printing_aside():
        result = runner.replay(case, claims)
    if as_json:
        print_json(result_document(result))
    else:
        say(findings.describe(result))
    raise typer.Exit(1 if result.verdict is Verdict.ERROR else 0)
