"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from superlevel.cli import model_options
from superlevel.cli.options import CertificateFile, Json
from superlevel.errors import InputError

commands = typer.Typer()


def _files_at(path: Path) -> list[Path]:
    """An output folder also holds cases and reports, which are no certificates."""
    inside = path / "certificates"
    return sorted((inside if inside.is_dir() else path).glob("**/*.json")) or [path]


@commands.command()
def check(
    certificates: Annotated[list[Path], Argument(metavar="CERTIFICATE...")],
    model: Annotated[
        str | None, Option("--model", metavar="FILE", help="Demand that it is about this model.")
    ] = None,
    reward: model_options.Reward = None,
    axes: model_options.Axes = None,
    normalize: model_options.Normalize = False,
    option: model_options.GymOptions = None,
    certificate: CertificateFile = None,
    as_json: Json = False,
) -> None:
    """Run the trusted checker on certificates, or folders of them.

    --certificate writes one that is valid in today's format, for the checker that runs alone.
    """
    from superlevel import checking
    from superlevel.certificate.statements import laid_out
    from superlevel.cli.output import print_json, say

    mdp = None
    if model is not None:
        mdp = model_options.open_model(model, reward, axes, normalize, option)
    elif normalize or (reward, axes, option) != (None, None, None):
        raise InputError("--reward, --axes, --normalize and --option describe a --model; give one")
    files = [file for path in certificates for file in _files_at(path)]
    if certificate and len(files) > 1:
        raise InputError(f"--certificate writes one file, and there are {len(files)} to check")
    results = [checking.check(file, mdp, save_as=certificate) for file in files]
    if as_json:
        print_json([vars(result) for result in results])
    else:
        for result in results:
            if result.valid:
                say(f"{result.path}: valid: {laid_out(result.statement)}")
                say(f"  It relied on these files of the checker: {' '.join(result.relied_on)}")
            else:
                say(f"{result.path}: INVALID: {result.statement}")
    raise typer.Exit(0 if all(result.valid for result in results) else 1)
