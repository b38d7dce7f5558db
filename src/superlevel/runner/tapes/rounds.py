"""The search of a Python claim: rounds of attempts, on any number of workers.

A round's cases depend only on the seed and the round's number, and rounds are read in order. So
the number of workers changes how far a search gets in its time, but not what it finds first.
"""

import itertools
import math
import time
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from superlevel.campaign import Workers
from superlevel.claims import Verdict
from superlevel.runner.cases.sources import Enough
from superlevel.runner.catalogue import Entry
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.checks.tally import SMALL_QUOTA, Tally
from superlevel.runner.guards import Stuck
from superlevel.runner.results import PROCESS_DIED, Result
from superlevel.runner.tapes.attempts import Attempt, Explorer, is_final, worse
from superlevel.runner.tapes.budget import tries_in
from superlevel.runner.tapes.climbing import wander
from superlevel.runner.tapes.hypothesis_run import HypothesisRun
from superlevel.runner.tapes.shrinking import SHRINKING_SECONDS, shrunk
from superlevel.runner.tapes.tightest import simplify_tightest
from superlevel.strategies.tape import Tape

_ROUND = 3000  # tries
_SMALLEST_CASES, _PER_SMALL_SHAPE = 250, 128
_SHRINKING_GRACE = 3.0  # seconds past the budget for shrinking a late find
_OVERRUN = 4  # times its seconds of work, after which the CPU's clock ends a search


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

    tally: Tally = field(default_factory=Tally)
    verdict: Verdict = Verdict.HELD
    choices: tuple[Tape, bytes] | None = None
    result: Result | None = None
    interrupted: bool = False

    def outranks(self, best: Result | None) -> bool:
        return self.verdict.rank > (best.verdict if best else Verdict.INCONCLUSIVE).rank


def explore(task: SearchRound) -> Findings:
    examiner = Examiner(task.entry, task.dropped, task.seed)
    seed = zlib.crc32(f"{examiner.own_seed} {task.number}".encode())
    explorer = Explorer(examiner, seed, task.deadline, task.tries)
    explorer.cpu_deadline = time.process_time() + task.cpu_seconds
    by_hypothesis = HypothesisRun(explorer)
    findings, found = Findings(), None
    try:
        for attempt in _attempts(task, explorer, by_hypothesis, seed):
            found = worse(found, attempt)
            if found and is_final(found.outcome.verdict):
                break
    except Enough:
        pass
    except KeyboardInterrupt:
        findings.interrupted = True
    except Exception as error:
        findings.result = examiner.drawing_failed(error)
    findings.tally, found = explorer.tally.portable(), by_hypothesis.found or found
    if found and not findings.result:
        findings.verdict = found.outcome.verdict
        if found.drawn.noise is None or found.outcome.cause is Stuck:
            findings.result = shrunk(examiner, found, _shrinking_deadline(task.deadline))
        else:
            findings.choices = found.drawn.tape, found.drawn.noise
    if findings.result:
        findings.verdict = findings.result.verdict
    return findings


def _attempts(
    task: SearchRound, explorer: Explorer, by_hypothesis: HypothesisRun, seed: int
) -> Iterator[Attempt | None]:
    yield (plainest := explorer.attempt(Tape()))
    if explorer.uses_noise and task.number % 2 == 0:
        # Hypothesis knows its own strategies best, but cannot climb.
        steerable = plainest and plainest.drawn.tape.grids
        by_hypothesis.run(seed, task.tries // (25 if steerable else 3) + 1)
        if by_hypothesis.found:
            return
    if task.number == 0:
        smallest = explorer.smallest_cases(_PER_SMALL_SHAPE)
        yield from itertools.islice(smallest, min(_SMALLEST_CASES, task.tries // 6))
    yield from wander(explorer, task.number)


def _shrinking_deadline(deadline: float) -> float:
    if deadline == math.inf:
        return time.time() + 2 * SHRINKING_SECONDS
    return max(deadline, time.time()) + _SHRINKING_GRACE


def _lost(task: SearchRound) -> Findings:
    result = Result(task.entry, task.dropped, task.seed, Verdict.ERROR, PROCESS_DIED)
    return Findings(verdict=Verdict.ERROR, result=result)


def _rounds(examiner: Examiner, deadline: float, workers: Workers) -> Generator[Findings]:
    numbers = itertools.count()

    def tasks(until: float) -> Iterator[SearchRound]:
        while time.time() < until:
            number = next(numbers)
            yield SearchRound(examiner.entry, examiner.dropped, examiner.seed, number, deadline)

    stays_here = examiner.entry.value is not None  # no worker could load it
    yield from map(explore, tasks(deadline if stays_here else workers.solo_until(deadline)))
    if time.time() < deadline:
        yield from workers.in_order(explore, tasks(deadline), _lost)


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
    tally, best, interrupted = Tally(), None, False
    try:
        with closing(_rounds(examiner, deadline, workers)) as rounds:
            for findings in rounds:
                tally.merge(findings.tally)
                interrupted = findings.interrupted
                if findings.outranks(best):
                    if findings.verdict.rank >= enough.rank:
                        rounds.close()
                    best = _result_of(examiner, findings, time.time() if interrupted else deadline)
                    interrupted = interrupted or best.interrupted
                progress(len(tally.seen), best.verdict if best else Verdict.HELD)
                if interrupted:
                    break
    except KeyboardInterrupt:
        interrupted = True
    if not (best or interrupted):
        with suppress(KeyboardInterrupt):
            simplify_tightest(examiner, tally, time.time() + 1)
    result = tally.counted(best) if best else tally.summary(examiner, SMALL_QUOTA)
    result.interrupted = interrupted
    return result


def hunt_by_work(examiner: Examiner, seconds: float, tally: Tally) -> tuple[Result | None, bool]:
    """The first rounds of a search, for that many seconds of work, in this process.

    Gives the finding if there is one, and whether the work was done in time.
    """
    tries, best = tries_in(seconds, examiner), None
    began, done, number = time.process_time(), 0, 0
    while done < tries:
        left = _OVERRUN * seconds - (time.process_time() - began)
        if left <= 0:
            return best, False
        task = SearchRound(examiner.entry, examiner.dropped, examiner.seed, number, math.inf)
        findings = explore(replace(task, tries=min(_ROUND, tries - done), cpu_seconds=left))
        known = len(tally.seen)
        tally.merge(findings.tally)
        if findings.outranks(best):
            best = _result_of(examiner, findings, time.time() if findings.interrupted else math.inf)
        if best and (is_final(best.verdict) or best.interrupted or findings.interrupted):
            best.interrupted = best.interrupted or findings.interrupted
            break
        if findings.interrupted:
            raise KeyboardInterrupt
        if len(tally.seen) == known:  # a small space has been gone through
            break
        done, number = done + _ROUND, number + 1
    return best, bool(best) or time.process_time() - began < _OVERRUN * seconds


def _result_of(examiner: Examiner, findings: Findings, deadline: float) -> Result:
    if findings.result or not findings.choices:
        return findings.result or examiner.result(findings.verdict)
    attempt = Explorer(examiner).attempt(*findings.choices)
    if attempt is None or attempt.outcome.verdict is not findings.verdict:
        return examiner.result(Verdict.ERROR, "the check gave two verdicts on the same case")
    return shrunk(examiner, attempt, _shrinking_deadline(deadline))
