"""`verify`: each claim on its quota of cases, against its mutants, and without each assumption."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from superlevel.campaign import Workers
from superlevel.claims import Verdict
from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.notation import Lemma
from superlevel.runner.catalogue import Entry, Target, find
from superlevel.runner.checks.examiner import Examiner, chosen_seed
from superlevel.runner.checks.tally import SMALL_QUOTA
from superlevel.runner.lemmas.verdicts import verify_lemma
from superlevel.runner.python_claims import CheckRun
from superlevel.runner.replays import replay
from superlevel.runner.results import PROCESS_DIED, SEARCH_SECONDS, Result, Unsaved, Verification
from superlevel.runner.saved import files
from superlevel.runner.saved.earlier import Saved, saved_for
from superlevel.runner.tapes.rounds import hunt

QUOTA = 200
_SEARCHING_SECONDS = 10  # for the verdict that a dropped assumption expects


@dataclass(frozen=True)
class ClaimTask:
    """`search` is in seconds of work. `saved` travels along, as a cluster need not share a disk."""

    entry: Entry
    dropped: str | None
    seed: int
    quota: int
    search: float = 0
    saved: tuple[Saved, ...] = ()


def run_task(task: ClaimTask) -> Result:
    examiner = Examiner(task.entry, task.dropped, task.seed)
    quota = min(task.quota, SMALL_QUOTA) if task.dropped else task.quota
    if isinstance(examiner.claim, Lemma):
        seconds = SEARCH_SECONDS if task.entry.module else task.search
        return verify_lemma(examiner, quota, seconds, task.saved)
    if task.dropped and (saved := files.shipped_case(task.entry, task.dropped)):
        return replay(saved)
    result = CheckRun(examiner, quota, task.search, task.saved).run()
    if task.dropped and result.expects and examiner.strategy is not None:
        expected = Verdict(result.expects)
        if expected.rank > result.verdict.rank:
            return hunt(examiner, _SEARCHING_SECONDS, Workers(1), enough=expected)
    return result


def _lost(task: ClaimTask) -> Result:
    return Result(task.entry, task.dropped, task.seed, Verdict.ERROR, PROCESS_DIED)


def tasks_for(
    entry: Entry, seed: int, quota: int, search: float, out: Path | None
) -> list[ClaimTask]:
    """The claim as stated, then without each assumption. Only a user's claims are searched."""
    if quota < 1:
        raise InputError("the number of cases must be at least 1")
    if not 0 <= search < 10**8:
        raise InputError("the time for a search must be a number of seconds, or 0 for none")
    seconds = 0 if entry.module else search
    return [
        ClaimTask(entry, name, seed, quota, seconds, saved_for(entry, name, out) if out else ())
        for name in (None, *(assumption.name for assumption in entry.claim.assumes))
    ]


def verify(
    *targets: Target,
    cases: int = QUOTA,
    search: float = SEARCH_SECONDS,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: Callable[[int, int, str], None] = lambda *_: None,
) -> Verification:
    """Run claims, by default all the shipped ones, and write certificates under `out` if given.

    A target is an id or its prefix, "FILE.py", "FILE.py::NAME", or a Claim, which runs in this
    process. A claim of your own first meets the counterexamples saved under `out`, and after its
    `cases` gets a search of about `search` seconds.
    `progress` hears how many tasks are done, of how many, and the latest claim's id.
    Ctrl-C ends the run, which then returns the claims that it finished.
    """
    folder = None if out is None else OutputFolder(out)
    entries, seed = find(targets), chosen_seed(seed)
    names = {entry.id: [a.name for a in entry.claim.assumes] for entry in entries}
    root = folder.root if folder else None
    tasks = [task for entry in entries for task in tasks_for(entry, seed, cases, search, root)]
    tasks.sort(key=lambda task: task.dropped is not None)
    unsaved: InputError | None = None
    workers = Workers(1) if any(entry.value for entry in entries) else Workers(jobs, scheduler)
    results: dict[tuple[str, str | None], Result] = {}
    try:
        progress(0, len(tasks), "")
        with closing(workers.run(run_task, tasks, _lost)) as finished:
            for task, result in finished:
                if result.interrupted and not result.verdict.is_finding:
                    break
                results[task.entry.id, task.dropped] = result
                try:
                    if folder:
                        files.write(result, folder, keep_apart=not result.as_expected)
                except InputError as error:
                    unsaved = unsaved or error
                progress(len(results), len(tasks), task.entry.id)
                if result.interrupted:
                    break
    except KeyboardInterrupt:
        pass
    run = Verification(seed, cases, [], search=search)
    for claim_id, assumptions in names.items():
        dropped = [results[key] for name in assumptions if (key := (claim_id, name)) in results]
        if stated := results.get((claim_id, None)):
            run.claims.append(replace(stated, without=dropped))
        if not stated or len(dropped) < len(assumptions):
            run.unfinished.append(claim_id)
    if unsaved:
        raise Unsaved(unsaved, run) from unsaved
    return run
