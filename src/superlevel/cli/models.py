"""Commands about one model: solve, stationary and convert."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from superlevel.cli.convert import convert
from superlevel.cli.model_options import takes_model, takes_transitions
from superlevel.cli.options import CertificateFile, Discount, Json
from superlevel.errors import InputError

if TYPE_CHECKING:
    from superlevel.exact.numbers import Table
    from superlevel.tabular import MDP

commands = typer.Typer()

PolicyFile = Annotated[
    str | None,
    Option("--policy", metavar="FILE", help="In JSON or CSV, or an action per state, as in 1,0."),
]
AllStates = Annotated[bool, Option("--all", help="List every state, however many there are.")]


@commands.command()
@takes_model
def solve(
    mdp: "MDP",
    discount: Discount = None,
    total: Annotated[bool, Option("--total", help="The expected sum of all rewards.")] = False,
    until: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="That sum, up to the states with this label or name."),
    ] = None,
    horizon: Annotated[
        int | None, Option(metavar="H", help="The sum of the first H rewards.")
    ] = None,
    minimize: Annotated[bool, Option("--minimize", help="Treat the rewards as costs.")] = False,
    policy: PolicyFile = None,
    width: Annotated[
        str | None, Option(metavar="W", help="Settle for a certified interval this wide.")
    ] = None,
    bias: Annotated[bool, Option("--bias", help="Give the bias beside the gain.")] = False,
    certificate: CertificateFile = None,
    all_states: AllStates = False,
    as_json: Json = False,
) -> None:
    """The optimal value of every state, or that of a given policy. By default, the gain."""
    from superlevel import tabular
    from superlevel.cli import model_answers as answers
    from superlevel.cli.listing import show_checked, status
    from superlevel.cli.output import print_json, say

    is_gain = not total and (discount, until, horizon) == (None, None, None)
    if policy is not None and minimize:
        raise InputError("--policy evaluates one policy, so --minimize has nothing to choose")
    if bias and (width is not None or not is_gain):
        raise InputError("--bias goes with the exact gain, not with another criterion or --width")
    if not any(mdp.listed("reward_numerators")):
        print("note: the model gives no rewards, or only rewards of 0", file=sys.stderr)
    table, repairs = _policy(policy, mdp)
    asked: dict[str, Any] = {"total": total, "until": until, "horizon": horizon, "width": width}
    with status("solving") as progress:
        try:
            if table is None:
                found = tabular.solve(mdp, discount, minimize, progress=progress, **asked)
            else:
                found = tabular.evaluate(mdp, table, discount, progress=progress, **asked)
        except tabular.NoTotal as refusal:
            if certificate:
                refusal.certificate.save(certificate)
                raise InputError(f"{refusal}. The witness is saved as {certificate}") from None
            raise
        answer = answers.ValueAnswer(mdp, found, repairs, bias)
        notes = answer.notes(is_gain, optimal=table is None)
    if certificate:
        answer.certificate.save(certificate)
    if as_json:
        print_json(answer.document() | {"notes": notes})
        return
    whose = "The policy's" if table else "Minimal" if minimize else "Maximal"
    answer.show(f"{whose} {answers.quantity(discount, total, until, horizon)}", all_states)
    for note in notes:
        say(note)
    show_checked(certificate)


@commands.command()
@takes_transitions
def stationary(
    mdp: "MDP",
    policy: PolicyFile = None,
    certificate: CertificateFile = None,
    all_states: AllStates = False,
    as_json: Json = False,
) -> None:
    """One stationary distribution per recurrent class. The policy is uniform by default."""
    from superlevel import tabular
    from superlevel.cli import model_answers as answers
    from superlevel.cli.listing import show_checked, status
    from superlevel.cli.output import print_json

    table, repairs = _policy(policy, mdp)
    with status("solving") as progress:
        found = tabular.stationary(mdp, table, progress=progress)
        checked = found.certificate
    if certificate:
        checked.save(certificate)
    if as_json:
        print_json(answers.distributions_document(mdp, found, repairs))
        return
    answers.show_distributions(mdp, found, repairs, table is None, all_states)
    show_checked(certificate)


commands.command()(convert)


def _policy(given: str | None, mdp: "MDP") -> tuple["Table | None", list[str]]:
    """The policy if one is given, and every repair so far."""
    if given is None:
        return None, list(mdp.repairs)
    from superlevel.formats import read_actions, read_policy

    if "," in given and not Path(given).exists():
        return mdp.policy(read_actions(given, mdp, "--policy")), list(mdp.repairs)
    table, repairs = read_policy(given, mdp)
    return table, [*mdp.repairs, *repairs]
