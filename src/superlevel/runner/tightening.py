"""`tighten`: the least value of a lemma's Constant."""

import zlib
from pathlib import Path
from typing import cast

from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.runner.catalogue import Target, find_one
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.counterexample_search import fresh_seed
from superlevel.runner.lemmas.constants import Bracketing
from superlevel.runner.results import Tightened, Unsaved
from superlevel.runner.saved import files

SECONDS = 5.0


def tighten(
    target: Target,
    *,
    seconds: float = SECONDS,
    seed: int | None = None,
    out: str | Path | None = None,
    profile: bool = False,
) -> Tightened:
    """The least value of a lemma's Constant. `seconds` counts work, so that a seed repeats.

    With `profile`, it also finds the lower end at each of ten discounts. Ctrl-C ends the
    work, which then returns what it has.
    """
    if not 0 < seconds < 10**8:
        raise InputError("the time must be a positive number of seconds")
    folder = None if out is None else OutputFolder(out)
    tightening = Bracketing(
        Examiner(find_one(target), None, fresh_seed() if seed is None else seed), seconds
    )
    found = tightening.found
    try:
        tightening.run(profile)
    except KeyboardInterrupt:
        found.interrupted = True
        tightening.settle_lower()
    try:
        for role, result in (
            ("lower", found.refutation),
            ("upper", found.proof),
            ("formula", found.formula_proof),
        ):
            for each in result.certificates if result and folder else ():
                digest, kind = zlib.crc32(each.json.encode()), each.kind.replace("/", "-")
                name = f"{role}-{digest:08x}.{kind}.json"
                each.path = cast(OutputFolder, folder).write(
                    f"certificates/{files.home(found.entry)}/{name}", each.json
                )
    except InputError as error:
        raise Unsaved(error, found) from error
    return found
