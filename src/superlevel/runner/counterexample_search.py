"""`search`: rounds of exploring, on any number of workers, then shrinking what they found.

A round's cases depend only on the seed and the round's number, and rounds are read in order. So
the number of workers changes how far a search gets in its time, but not what it finds first.
"""

import itertools
import math
import secrets
import time
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from superlevel.campaign import Workers
from superlevel.claims import Verdict
from superlevel.errors import InputError, explain
from superlevel.files import OutputFolder
from superlevel.notation import Lemma
from superlevel.runner.cases import codec
from superlevel.runner.cases.sources import Enough
from superlevel.runner.catalogue import Entry, Target, find_one
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.checks.tally import Count
from superlevel.runner.guards import Stuck
from superlevel.runner.lemmas.verdicts import search_lemma
from superlevel.runner.results import Result, Unsaved
from superlevel.runner.saved import files
from superlevel.runner.tapes.attempts import Attempt, Explorer, is_final
from superlevel.runner.tapes.budget import tries_in
from superlevel.runner.tapes.climbing import wander
from superlevel.runner.tapes.hypothesis_run import Sampler, worse
from superlevel.runner.tapes.shrinking import TapeShrinker, simplify_tightest
from superlevel.strategies.choices import Tape

SMALL_QUOTA = 40  # what "held" needs from a search, or with an assumption dropped
_ROUND = 3000  # tries
_SMALLEST_CASES, _PER_SMALL_SHAPE = 250, 128
_SOLO_SECONDS = 1.5  # most searches end sooner than workers can start
SHRINKING_SECONDS = 10
_SHRINKING_GRACE = 3.0  # seconds past the budget for shrinking a late find
_OVERRUN = 4  # times its seconds of work, after which the CPU's clock ends a search


def fresh_seed() -> int:
    return secrets.randbelow(10**9)


@dataclass(frozen=True)
class SearchRound:
    entry: Entry
    dropped: str | None
    seed: int
    number: int
    deadline: float
    tries: int = _ROUND
    cpu_seconds: float = math.inf


@dataclass
class Findings:
    """What a round sends back: the choices behind its find or, if no tape has it, its result."""

    count: Count = field(default_factory=Count)
    verdict: Verdict = Verdict.HELD
    choices: tuple[Tape, bytes] | None = None
    result: Result | None = None
    interrupted: bool = False


def explore(task: SearchRound) -> Findings:
    examiner = Examiner(task.entry, task.dropped, task.seed)
    strategy = examiner.strategy
    if strategy is None:
        return Findings()
    seed = zlib.crc32(f"{examiner.own_seed} {task.number}".encode())
    explorer = Explorer(examiner, strategy, seed, task.deadline)
    explorer.allowance = task.tries
    explorer.cpu_deadline = time.process_time() + task.cpu_seconds
    sampler = Sampler(explorer, lambda _: False)
    findings, found = Findings(), None
    try:
        plainest = explorer.attempt(Tape())
        found = worse(found, plainest)
        if found and is_final(found.outcome.verdict):
            raise Enough
        if explorer.uses_noise and task.number % 2 == 0:
            # Hypothesis knows its own strategies best, but cannot climb.
            steerable = plainest and plainest.drawn.tape.grids
            sampler.run(strategy, seed, task.tries // (25 if steerable else 3) + 1)
            if sampler.found:
                raise Enough
        smallest = explorer.smallest_cases(_PER_SMALL_SHAPE)
        first = itertools.islice(
            smallest, 0 if task.number else min(_SMALLEST_CASES, task.tries // 6)
        )
        for trial in itertools.chain(first, wander(explorer, task.number)):
            found = worse(found, trial)
            if found and is_final(found.outcome.verdict):
                break
    except Enough:
        pass
    except KeyboardInterrupt:
        findings.interrupted = True
    except Exception as error:
        findings.result = generator_failed(examiner, error)
    findings.count, found = explorer.count.portable(), sampler.found or found
    if found and not findings.result:
        findings.verdict = found.outcome.verdict
        if found.drawn.noise is None or found.outcome.cause is Stuck:
            findings.result = shrunk(examiner, found, _shrinking_deadline(task.deadline))
        else:
            findings.choices = found.drawn.tape, found.drawn.noise
    if findings.result:
        findings.verdict = findings.result.verdict
    return findings


def generator_failed(examiner: Examiner, error: Exception) -> Result:
    return examiner.result(Verdict.ERROR, f"drawing a case raised {explain(error)}")


def _shrinking_deadline(deadline: float) -> float:
    if deadline == math.inf:
        return time.time() + 2 * SHRINKING_SECONDS
    return max(deadline, time.time()) + _SHRINKING_GRACE


def shrunk(examiner: Examiner, found: Attempt, deadline: float) -> Result:
    """The result for a failing trial, once it is as small as we can make it."""
    interrupted, finished, failing = False, True, found.outcome
    if examiner.strategy is not None and failing.cause is not Stuck:
        explorer = Explorer(examiner, examiner.strategy, examiner.own_seed, deadline)
        shrinker = TapeShrinker(explorer, found, lambda trial: trial.outcome.fails_like(failing))
        try:
            finished = shrinker.run()
        except KeyboardInterrupt:
            interrupted, finished = True, False
        except Exception as error:
            return generator_failed(examiner, error)
        found = shrinker.best
    result = examiner.finding(found.outcome, "found")
    result.interrupted = interrupted
    if result.counterexample and found.drawn.noise is not None:
        result.counterexample.choices = codec.encode_choices(found.drawn.tape, found.drawn.noise)
    if not finished:
        result.remarks.append("Shrinking ran out of time, so a smaller case may exist.")
    return result


def _lost(task: SearchRound) -> Findings:
    reason = "the process that ran the check died, twice"
    return Findings(
        verdict=Verdict.ERROR,
        result=Result(task.entry, task.dropped, task.seed, Verdict.ERROR, reason),
    )


def _rounds(examiner: Examiner, deadline: float, workers: Workers) -> Generator[Findings]:
    def tasks(numbers: Iterator[int], until: float) -> Iterator[SearchRound]:
        while time.time() < until:
            yield SearchRound(
                examiner.entry, examiner.dropped, examiner.seed, next(numbers), deadline
            )

    numbers = itertools.count()
    solo = 0 if workers.scheduler else _SOLO_SECONDS
    solo_until = deadline if examiner.entry.value else min(deadline, time.time() + solo)
    expected = 0
    for task in tasks(numbers, solo_until):
        expected += 1
        yield explore(task)
    if time.time() >= deadline:
        return
    early: dict[int, Findings] = {}
    with closing(workers.run(explore, tasks(numbers, deadline), _lost)) as finished:
        try:
            for task, findings in finished:
                early[task.number] = findings
                while expected in early:
                    yield early.pop(expected)
                    expected += 1
        except KeyboardInterrupt:
            yield from early.values()
            raise


def hunt(
    examiner: Examiner,
    seconds: float,
    workers: Workers,
    *,
    enough: Verdict = Verdict.INCONSISTENT,
    progress: Callable[[int, Verdict], None] = lambda *_: None,
) -> Result:
    """Search until the time is up, or a verdict at least as strong as `enough` is found."""
    deadline = time.time() + seconds
    count, best, interrupted = Count(), None, False
    try:
        with closing(_rounds(examiner, deadline, workers)) as rounds:
            for findings in rounds:
                count.merge(findings.count)
                interrupted = findings.interrupted
                if findings.verdict.rank > (best.verdict if best else Verdict.INCONCLUSIVE).rank:
                    if findings.verdict.rank >= enough.rank:
                        rounds.close()
                    best = _result_of(examiner, findings, time.time() if interrupted else deadline)
                    interrupted = interrupted or best.interrupted
                progress(len(count.seen), best.verdict if best else Verdict.HELD)
                if interrupted:
                    break
    except KeyboardInterrupt:
        interrupted = True
    if not (best or interrupted):
        with suppress(KeyboardInterrupt):
            simplify_tightest(examiner, count, time.time() + 1)
    result = count.counted(best) if best else count.summary(examiner, SMALL_QUOTA)
    result.interrupted = interrupted
    return result


def hunt_by_work(examiner: Examiner, seconds: float, count: Count) -> tuple[Result | None, bool]:
    """The first rounds of a search, for that many seconds of work, in this process.

    Gives the finding if there is one, and whether the work was done in time.
    """
    if examiner.strategy is None:
        return None, True
    tries, best = tries_in(seconds, examiner, examiner.strategy), None
    began, done, number = time.process_time(), 0, 0
    while done < tries:
        left = _OVERRUN * seconds - (time.process_time() - began)
        if left <= 0:
            return best, False
        task = SearchRound(examiner.entry, examiner.dropped, examiner.seed, number, math.inf)
        findings = explore(replace(task, tries=min(_ROUND, tries - done), cpu_seconds=left))
        known = len(count.seen)
        count.merge(findings.count)
        if findings.verdict.rank > (best.verdict if best else Verdict.INCONCLUSIVE).rank:
            best = _result_of(examiner, findings, time.time() if findings.interrupted else math.inf)
        if best and (is_final(best.verdict) or best.interrupted or findings.interrupted):
            best.interrupted = best.interrupted or findings.interrupted
            break
        if findings.interrupted:
            raise KeyboardInterrupt
        if len(count.seen) == known:  # a small space has been gone through
            break
        done, number = done + _ROUND, number + 1
    return best, bool(best) or time.process_time() - began < _OVERRUN * seconds


def _result_of(examiner: Examiner, findings: Findings, deadline: float) -> Result:
    if findings.result or not findings.choices or examiner.strategy is None:
        return findings.result or examiner.result(findings.verdict)
    trial = Explorer(examiner, examiner.strategy, 0, math.inf).attempt(*findings.choices)
    if trial is None or trial.outcome.verdict is not findings.verdict:
        return examiner.result(Verdict.ERROR, "the check gave two verdicts on the same case")
    return shrunk(examiner, trial, _shrinking_deadline(deadline))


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
    examiner = Examiner(find_one(target), drop, fresh_seed() if seed is None else seed)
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
    count, symbolic = Count(), examiner.examine_symbolic()
    if symbolic and symbolic.verdict.is_finding:
        return replace(examiner.finding(symbolic, "given"), counterexample=None)
    for position, case in enumerate(examiner.given):
        if outcome := examiner.examine(case):
            count.add(outcome, position)
            if outcome.verdict.is_finding:
                return count.counted(examiner.finding(outcome, "given"))
    return count.summary(examiner, 1)
