"""Options that several commands share."""

import os
import re
import sys
from contextlib import AbstractContextManager, redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from superlevel.errors import InputError

INTERRUPTED = 130  # the exit status
DEFAULT_OUT = Path("superlevel-out")


def _safe_to_write(output: Path | None) -> Path | None:
    """A certificate may replace an earlier one, and nothing else."""
    if output is None:
        return None
    named = [os.path.realpath(word.rpartition("=")[2]) for word in sys.argv[1:]]
    if named.count(os.path.realpath(output)) > 1:
        raise InputError(f"{output} is named twice, so the certificate would replace another file")
    with suppress(OSError):
        if output.is_file():
            with output.open("rb") as existing:
                start = existing.read(40)
            if start and not re.match(rb'{\s*"format":\s*\d+,\s*"kind"', start):
                raise InputError(f"{output} exists and is not a certificate; choose another name")
    return output


def printing_aside() -> AbstractContextManager[object]:
    """What a user's own code prints must not end up inside the `--json` document."""
    return redirect_stdout(sys.stderr)


Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
CertificateFile = Annotated[
    Path | None,
    Option(
        "--certificate", metavar="FILE", callback=_safe_to_write, help="Write the certificate here."
    ),
]
Discount = Annotated[
    str | None,
    Option(metavar="G", help="A discount below 1, such as 9/10. Without it: average reward."),
]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Processes to use. Default: one per core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
Seed = Annotated[int | None, Option(metavar="N", help="Repeat a run. Default: a fresh seed.")]
Out = Annotated[Path, Option(metavar="DIR", help="Receives certificates/, cases/ and reports/.")]
