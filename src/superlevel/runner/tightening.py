"""`tighten`: the least value of a lemma's Constant."""

import zlib
from pathlib import Path

from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.runner.catalogue import Target, find_one
from superlevel.runner.checks.examiner import Examiner, chosen_seed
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
    bracketing = Bracketing(Examiner(find_one(target), None, chosen_seed(seed)), seconds)
    found = bracketing.found
    try:
        bracketing.run(profile)
    except KeyboardInterrupt:
        found.interrupted = True
        bracketing.settle_lower()
    if folder:
        try:
            _write_certificates(found, folder)
        except InputError as error:
            raise Unsaved(error, found) from error
    return found


def _write_certificates(found: Tightened, folder: OutputFolder) -> None:
    roles = {"lower": found.refutation, "upper": found.proof, "formula": found.formula_proof}
    for role, result in roles.items():
        for each in result.certificates if result else ():
            name = f"{role}-{zlib.crc32(each.json.encode()):08x}.{each.kind.replace('/', '-')}.json"
            each.path = folder.write(f"certificates/{files.home(found.entry)}/{name}", each.json)
