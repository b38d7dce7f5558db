"""`superlevel regret`: play learners against an episodic adversary."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from superlevel.cli.options import CertificateFile, Jobs, Json, Scheduler, printing_aside

commands = typer.Typer()


@commands.command(short_help="Play learners against an episodic adversary, with exact regret.")
def regret(
    adversary: Annotated[
        str,
        Argument(
            metavar="ADVERSARY",
            help="ladder, large-ladder, tide, fork, leak, late-leak, lock, vault, FILE.json, or "
            "FILE.py::FUNCTION.",
        ),
    ] = "ladder",
    learner: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="robust (the default: told C^P), plain (assumes no corruption), unknown (not told "
            "C^P), or your own FILE.py::CLASS.",
        ),
    ] = None,
    preset: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="practical (the default; no guarantee), certified (with a proved bound), tight or "
            "theory.",
        ),
    ] = None,
    episodes: Annotated[
        list[str] | None,
        Option(metavar="T", help="Lengths, such as 1000,2^16,1e5. Default: 2^12,2^14,2^16."),
    ] = None,
    corruption: Annotated[
        list[str] | None,
        Option(metavar="C", help="Values of C^P for the adversary to aim at. Default: its own."),
    ] = None,
    guess: Annotated[
        str | None,
        Option(metavar="G", help="What robust and your own learners are told. Default: C^P."),
    ] = None,
    seeds: Annotated[
        int | None, Option(min=1, max=100_000, metavar="N", help="Runs of each kind. Default: 5.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The first run's seed.")] = 0,
    nodes: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Limit the search for the best policy. Default: 200000."),
    ] = None,
    certificate: CertificateFile = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="Its regret/ folder receives the CSV and the plots.")
    ] = Path("superlevel-out"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Play learners against an episodic adversary, and report each run's exact regret.

    The built-in learners are a reconstruction of CR-UOB-REPS, not its authors' algorithm. Every
    combination of learner, preset, length, corruption and seed is run; separate values with commas,
    or repeat the option.

    With --certificate the defaults are one seed, 2^12 episodes and, for the robust learner, the
    certified preset. The checker then plays the run itself, and certifies a bound U on its regret.
    Any other learner or preset gets its exact regret certified, and no bound.
    """
    from superlevel.campaign import Workers
    from superlevel.cli import regret_planning, regret_results

    with printing_aside():
        planned, repairs = regret_planning.plan(
            adversary,
            learners=learner or [],
            presets=preset or [],
            episodes=episodes or [],
            corruption=corruption or [],
            guess=guess,
            seeds=range(seed, seed + (seeds or (1 if certificate else 5))),
            nodes=nodes,
            single=certificate is not None,
        )
        results = regret_results.RegretResults(adversary, planned, repairs, out)
        if certificate:
            results.certify(certificate)
        else:
            results.gather(Workers(jobs, scheduler))
    try:
        results.save()
    finally:  # runs that cannot be saved are still shown
        if as_json:
            results.print_json()
        else:
            results.print_table()
    if results.interrupted:
        raise typer.Exit(130)
