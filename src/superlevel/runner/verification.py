"""`verify`: each claim on its quota of cases, against its mutants, and without each assumption."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from superlevel.campaign import Workers
from superlevel.claims import Evidence, Verdict
from superlevel.errors import InputError, Rejected
from superlevel.files import OutputFolder
from superlevel.notation import Lemma
from superlevel.runner.cases.codec import fingerprint
from superlevel.runner.catalogue import Entry, Target, find
from superlevel.runner.checks.examiner import CaseOutcome, Examiner
from superlevel.runner.checks.tally import Count, Notebook
from superlevel.runner.counterexample_search import (
    SHRINKING_SECONDS,
    SMALL_QUOTA,
    fresh_seed,
    generator_failed,
    hunt,
    hunt_by_work,
    shrunk,
)
from superlevel.runner.guards import Stuck
from superlevel.runner.lemmas.verdicts import verify_lemma
from superlevel.runner.results import SEARCH_SECONDS, Result, Unsaved, Verification
from superlevel.runner.saved import files
from superlevel.runner.saved.earlier import Recalled, Saved, saved_for, still_failing
from superlevel.runner.tapes.attempts import Explorer
from superlevel.runner.tapes.hypothesis_run import Sampler
from superlevel.runner.tapes.shrinking import simplify_tightest

QUOTA = 200
_DRAWS_PER_CASE, _SPARE_DRAWS = 20, 1500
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


class _CheckRun:
    def __init__(self, examiner: Examiner, task: ClaimTask) -> None:
        self.examiner, self.task = examiner, task
        self.quota = min(task.quota, SMALL_QUOTA) if task.dropped else task.quota
        self.count, self.notebook = Count(), Notebook()
        self.caught = dict.fromkeys(() if examiner.dropped else examiner.claim.mutants, False)
        self.hung: set[str] = set()
        self.searched = Count()
        self.remarks: list[str] = []

    def run(self) -> Result:
        result = self._symbolic() or self._given() or self._saved_or_drawn() or self._summary()
        self.notebook.annotate(result)
        result.mutants = self.caught
        survivors = [name for name, caught in self.caught.items() if not caught]
        if survivors and result.verdict == result.expects:
            result.reason = f"the check did not catch the mutant '{survivors[0]}'"
            result.verdict = result.verdict if result.verdict.is_finding else Verdict.INCONCLUSIVE
        result.searched = len(self.searched.seen - self.count.seen)
        result.remarks += self.remarks
        return self.count.counted(result)

    def _summary(self) -> Result:
        """The search's cases may cast doubt, or be the tightest, but do not fill the quota."""
        everything = replace(self.count, seen=set(self.count.seen))
        everything.merge(replace(self.searched, seen=set(), nontrivial=set(), undecided=set()))
        if self.searched.seen:
            simplify_tightest(self.examiner, everything, math.inf)
        result = everything.summary(
            self.examiner, 1 if self.examiner.strategy is None else self.quota
        )
        result.undecided = len(self.count.undecided | self.searched.undecided)
        return result

    def _symbolic(self) -> Result | None:
        outcome = self.examiner.examine_symbolic()
        if not outcome:
            return None
        if outcome.verdict is not Verdict.HELD:
            return replace(self.examiner.finding(outcome, "given"), counterexample=None)
        self.count.methods |= outcome.evidence.methods & {"symbolic", "argued"}
        self.notebook.add(outcome)
        return None

    def _saved_or_drawn(self) -> Result | None:
        """A case saved from this very seed comes last, so that the seed repeats its first run."""
        recalled = list(still_failing(self.examiner, self.task.saved))
        self.remarks += [each.remark for each in recalled if not each.drawable]
        standing = [each for each in recalled if each.drawable]
        worst = max(standing, key=lambda each: each.outcome.verdict.rank, default=None)
        if worst and all(each.saved.document["seed"] != self.task.seed for each in standing):
            return self._recalled(worst)
        drawn = self._drawn()
        if worst and not (drawn and drawn.verdict.rank >= worst.outcome.verdict.rank):
            return self._recalled(worst)
        return drawn

    def _recalled(self, recalled: Recalled) -> Result:
        self._try_mutants(recalled.outcome)
        result = self.examiner.finding(recalled.outcome, "saved")
        if result.counterexample:
            result.counterexample.path = recalled.saved.path
        self.remarks += [recalled.remark] * recalled.file_changed
        return result

    def _given(self) -> Result | None:
        """A claim that expects a finding must have it on every given case."""
        expected = self.examiner.expects
        outcomes = [o for case in self.examiner.given if (o := self.examiner.examine(case))]
        for outcome in outcomes:
            self.count.add(outcome, fingerprint(outcome.case))
            self._on_case(outcome)
        findings = [outcome for outcome in outcomes if outcome.verdict.is_finding]
        if not findings:
            return None
        worst = max(findings, key=lambda outcome: outcome.verdict.rank)
        if worst.verdict == expected and (odd := [o for o in outcomes if o.verdict != expected]):
            reason = f"a case given as a witness comes out {odd[0].verdict}, not {expected}"
            worst = CaseOutcome(odd[0].case, Verdict.ERROR, Evidence(), reason)
        result = self.examiner.finding(worst, "given")
        for other in findings:
            if other is not worst and other.fails_like(worst):
                further = self.examiner.finding(other, "given")
                result.certificates += further.certificates
                result.arguments += [a for a in further.arguments if a not in result.arguments]
        return result

    def _drawn(self) -> Result | None:
        """Explore drawn cases: the quota, then a search. Gives a finding, or fills the counts."""
        examiner, strategy = self.examiner, self.examiner.strategy
        if strategy is None:
            return None
        explorer = Explorer(examiner, strategy, examiner.own_seed, math.inf)
        explorer.count = self.count
        sampler = Sampler(explorer, self._on_case)
        try:
            sampler.run(strategy, examiner.own_seed, self.quota * _DRAWS_PER_CASE + _SPARE_DRAWS)
            if sampler.found:
                self._try_mutants(sampler.found.outcome)
                return shrunk(examiner, sampler.found, time.time() + SHRINKING_SECONDS)
            # More runs of a statistical test would only multiply its false alarms.
            if not self.task.search or "statistical" in self.count.methods:
                return None
            result, in_time = hunt_by_work(examiner, self.task.search, self.searched)
        except Exception as error:
            return generator_failed(examiner, error)
        if not in_time:
            self.remarks.append("The clock ended the search early, so a seed may not repeat it.")
        if result and self.caught and (outcome := result.case and examiner.examine(result.case)):
            self._try_mutants(outcome)
        return result

    def _on_case(self, outcome: CaseOutcome) -> bool:
        self.notebook.add(outcome)
        self._try_mutants(outcome)
        return len(self.count.nontrivial) >= self.quota and all(self.caught.values())

    def _try_mutants(self, real: CaseOutcome) -> None:
        """Caught means another verdict than the real check's, or a certificate refused."""
        unsure = (Verdict.ERROR, Verdict.INCONCLUSIVE)
        for name, caught in self.caught.items():
            if not caught and name not in self.hung and real.verdict not in unsure:
                mutated = self.examiner.examine(real.case, self.examiner.claim.mutants[name])
                if mutated and mutated.cause is Stuck:
                    self.hung.add(name)
                self.caught[name] = mutated is not None and (
                    mutated.cause is Rejected or mutated.verdict not in (real.verdict, *unsure)
                )


def run_task(task: ClaimTask) -> Result:
    examiner = Examiner(task.entry, task.dropped, task.seed)
    if isinstance(examiner.claim, Lemma):
        quota = min(task.quota, SMALL_QUOTA) if task.dropped else task.quota
        return verify_lemma(
            examiner, quota, SEARCH_SECONDS if task.entry.module else task.search, task.saved
        )
    if task.dropped is None:
        return _CheckRun(examiner, task).run()
    if (saved := files.shipped_case(task.entry, task.dropped)) is not None:
        return files.replay(saved)
    result = _CheckRun(examiner, task).run()
    if (
        examiner.strategy is not None
        and result.expects
        and Verdict(result.expects).rank > result.verdict.rank
    ):
        return hunt(examiner, _SEARCHING_SECONDS, Workers(1), enough=Verdict(result.expects))
    return result


def _lost(task: ClaimTask) -> Result:
    reason = "the process that ran the check died, twice"
    return Result(task.entry, task.dropped, task.seed, Verdict.ERROR, reason)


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
    entries, seed = find(targets), fresh_seed() if seed is None else seed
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
