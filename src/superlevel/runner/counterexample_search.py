"""`search`: look for a counterexample to one claim, shrink it and save it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from superlevel.campaign import Workers
from superlevel.claims import Verdict
from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.notation import Lemma
from superlevel.runner.catalogue import Target, find_one
from superlevel.runner.checks.examiner import Examiner, chosen_seed
from superlevel.runner.checks.tally import SMALL_QUOTA, Tally
from superlevel.runner.lemmas.verdicts import search_lemma
from superlevel.runner.results import Result, Unsaved
from superlevel.runner.saved import files
from superlevel.runner.tapes.rounds import hunt


def search(
    target: Target,
    *,
    drop: str | None = None,
    seconds: float = 10,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: Callable[[int, Verdict], None] = lambda *_: None,
) -> Result:
    """Hunt for a counterexample to one claim, shrink it, and save it under `out` if that is given.

    `target` is an id, "FILE.py", "FILE.py::NAME", or a Claim, which is searched in this process.
    Ctrl-C ends the search, which then returns what it has.
    """
    if not 0 < seconds < 10**8:
        raise InputError("the time for a search must be a positive number of seconds")
    folder = None if out is None else OutputFolder(out)
    examiner = Examiner(find_one(target), drop, chosen_seed(seed))
    result = _on_given_cases(examiner)
    if examiner.strategy is not None and not result.verdict.is_finding:
        workers = Workers(jobs, scheduler)
        if isinstance(examiner.claim, Lemma):
            result = search_lemma(examiner, SMALL_QUOTA, seconds, workers, progress)
        else:
            result = hunt(examiner, seconds, workers, progress=progress)
    if folder:
        try:
            files.write(result, folder, keep_apart=True)
        except InputError as error:
            raise Unsaved(error, result) from error
    return result


def _on_given_cases(examiner: Examiner) -> Result:
    tally, symbolic = Tally(), examiner.examine_symbolic()
    if symbolic and symbolic.verdict.is_finding:
        return replace(examiner.finding(symbolic, "given"), counterexample=None)
    for position, case in enumerate(examiner.given):
        if outcome := examiner.examine(case):
            tally.add(outcome, position)
            if outcome.verdict.is_finding:
                return tally.counted(examiner.finding(outcome, "given"))
    return tally.summary(examiner, 1)
