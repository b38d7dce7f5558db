"""The `connect` command: the certified path between two policies, or between two networks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from superlevel.cli.model_options import takes_model
from superlevel.cli.models import AllStates
from superlevel.cli.options import CertificateFile, Discount, Json
from superlevel.errors import InputError

if TYPE_CHECKING:
    from superlevel.tabular import MDP

commands = typer.Typer()

_END = (
    "A policy (.json, .csv, or an action per state, as in 1,0) or a network (.npz, .safetensors)."
)


@commands.command()
@takes_model
def connect(
    mdp: "MDP",
    first: Annotated[str, Argument(metavar="FROM", help=_END)],
    second: Annotated[str, Argument(metavar="TO", help="Another of the same sort.")],
    at: Annotated[
        str | None, Option(metavar="T", help="Give the point at this position, from 0 to 1.")
    ] = None,
    prefer: Annotated[
        Path | None,
        Option(metavar="FILE", help="Give the point that is best for this second reward (JSON)."),
    ] = None,
    floor: Annotated[
        str | None, Option(metavar="X", help="With --prefer: keep the model's return at least X.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the policy or network at that point.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Let --save replace a file.")] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the returns, as .png, .svg or .pdf.")
    ] = None,
    discount: Discount = None,
    certificate: CertificateFile = None,
    slope: Annotated[
        str | None, Option(metavar="S", help="Networks: the leaky ReLU's slope; 0 is plain ReLU.")
    ] = None,
    features: Annotated[
        Path | None, Option(metavar="FILE", help="Networks: a row per state. Default: one-hot.")
    ] = None,
    layout: Annotated[
        str | None, Option(metavar="ORDER", help="Networks: out,in (PyTorch) or in,out.")
    ] = None,
    layers: Annotated[
        str | None, Option(metavar="A,B,C", help="Networks: the policy's layers, first to last.")
    ] = None,
    all_states: AllStates = False,
    as_json: Json = False,
) -> None:
    """Join two policies or two networks by a path on which no return dips below both ends."""
    from superlevel.cli import connect_answers as answers
    from superlevel.cli import connect_ends as ends
    from superlevel.cli.listing import show_checked, status
    from superlevel.cli.output import print_json
    from superlevel.formats import load_rewards
    from superlevel.tabular.connectedness.paths import checked_position

    if at is not None and prefer:
        raise InputError("--at and --prefer each choose the point; give one of them")
    if floor is not None and not prefer:
        raise InputError("--floor goes with --prefer")
    if save and at is None and not prefer:
        raise InputError("--save writes one point of the path; choose it with --at or --prefer")
    if save and save.exists() and not force:
        raise InputError(f"{save} exists; give --force to replace it")
    if plot:
        answers.plot_format(plot)
    position = None if at is None else checked_position(at)
    preferred = load_rewards(prefer, mdp) if prefer else None
    names = None if layers is None else [name.strip() for name in layers.split(",")]

    with status("building and checking the path") as progress:
        reading = ends.NetworkOptions(slope, features, layout, names)
        joined = ends.join(mdp, first, second, discount, reading)
        position, earned = (position, None) if preferred is None else joined.best(preferred, floor)
        answer = answers.document(joined, position, earned)
        if save:
            answer["point"] |= joined.save(save, answer["point"]["position"])
        if plot:
            answers.draw(joined, answer, plot, progress)
    if certificate:
        joined.path.certificate.save(certificate)
    if as_json:
        print_json(answer)
        return
    answers.show(joined, answer, all_states)
    show_checked(certificate)
