"""The `tighten` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from superlevel.cli.claim_documents import certificate_paths, tightened_document
from superlevel.cli.options import DEFAULT_OUT, INTERRUPTED, Json, Out, Seed, printing_aside
from superlevel.errors import InputError

if TYPE_CHECKING:
    from superlevel.runner import Tightened

commands = typer.Typer()


@commands.command()
def tighten(
    target: Annotated[str, Argument(metavar="FILE.py::NAME", help="A lemma with a Constant.")],
    seconds: Annotated[float, Option("--time", metavar="SECONDS", help="Counted in work.")] = 5,
    seed: Seed = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the constant against the discount.")
    ] = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Find a lemma's least constant: a certified case below it, and a proof above."""
    from superlevel import runner
    from superlevel.cli.findings import even_if_unsaved
    from superlevel.cli.output import print_json, say

    if plot and plot.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise InputError(f"{plot} must end in .svg, .png or .pdf")
    with printing_aside():
        found, unsaved = even_if_unsaved(
            runner.tighten, target, seconds=seconds, seed=seed, out=out, profile=bool(plot)
        )
    if as_json:
        print_json(tightened_document(found))
    else:
        say("\n".join(_lines(found)))
    if plot and found.profile:
        from superlevel.plots.constant import save_plot

        save_plot(found, plot)
    if unsaved:
        raise unsaved
    raise typer.Exit(INTERRUPTED if found.interrupted else 0)


def _lines(found: "Tightened") -> Iterator[str]:
    import textwrap

    from superlevel.claims.proof_lines import as_text
    from superlevel.cli.findings import seed_line

    yield from found.summary()
    if found.refutation and found.refutation.counterexample:
        yield f"\nThe case:\n{textwrap.indent(found.refutation.counterexample.text, '  ')}"
    if proof := found.proof or found.formula_proof:
        yield "\nThe proof:"
        yield from as_text(proof.proof)
    yield from ["", *(f"Certificate: {path}" for path in certificate_paths(*found.results))]
    yield seed_line(found.seed, found.interrupted)
