"""The `superlevel` command. Its modules import the mathematics only when a command runs."""

import atexit
import gc
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from superlevel.cli import check, claims, connect, models, regret, robust, tighten
from superlevel.errors import InputError, Rejected
from superlevel.wording import printable

_SAVING_SECONDS = 5

app = typer.Typer(
    help="Reinforcement-learning theory put to the test, in exact arithmetic, with certificates.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (claims, tighten, check, models, robust, connect, regret):
    app.add_typer(group.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"superlevel {version('superlevel')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _treat_termination_as_ctrl_c() -> None:
    """A cluster's scheduler sends SIGTERM, and may do so twice: to us, and to our whole group."""
    last = -float("inf")

    def interrupt(*_: object) -> None:
        nonlocal last
        if time.monotonic() - last > _SAVING_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)


def main() -> None:
    _treat_termination_as_ctrl_c()
    atexit.register(gc.freeze)  # the last collections would be a quarter of a short command's time
    # Otherwise Hypothesis leaves a cache in whatever folder the command is run from.
    cache = Path.home() / ".cache" / "superlevel" / "hypothesis"
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(cache))
    try:
        try:
            app(prog_name="superlevel")
        finally:
            sys.stdout.flush()
    except OSError as error:
        # Such as a full disk behind standard output. Closing it stops a second try at exit.
        with suppress(OSError):
            sys.stdout.close()
        if isinstance(error, BrokenPipeError):
            sys.exit(141)
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            sys.exit(141)  # as a shell reports a closed pipe; 1 would mean an unexpected verdict
        raise
    except (InputError, Rejected) as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
