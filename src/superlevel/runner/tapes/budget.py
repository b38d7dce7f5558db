"""A search's length, counted in work and not on a clock, so that a seed repeats."""

import gc
import math
import sys
from collections.abc import Callable
from contextlib import suppress

from superlevel.runner.cases.sources import Drawn, Enough
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.tapes.attempts import Explorer

_CALLS_PER_SECOND = 4_500_000  # of functions, by a check, on one core of a small cloud machine
_CALLS_TO_DRAW = 800
_SHARE_WITH_NEW_NOISE = 0.45  # of a search's cases, which have to go through Hypothesis
_SAMPLES = 12


def tries_in(seconds: float, examiner: Examiner) -> int:
    """How many cases take about that long, going by the calls that the check makes on a few."""
    explorer = Explorer(examiner, allowance=10 * _SAMPLES)
    calls: list[float] = []
    with suppress(Enough):
        while len(calls) < _SAMPLES and sum(calls) < seconds * _CALLS_PER_SECOND / 20:
            attempt = explorer.random_case(2 + len(calls) % 4)
            if attempt and attempt.outcome.verdict.is_finding:
                break
            if attempt:
                calls.append(_calls_on(explorer, attempt.drawn))
    per_case = _CALLS_TO_DRAW + sum(calls) / (len(calls) or 1)
    steps = round(2 * math.log2(seconds * _CALLS_PER_SECOND / per_case))
    return math.ceil(2 ** (steps / 2))  # coarse, so that a few calls more or less change nothing


def _calls_on(explorer: Explorer, drawn: Drawn) -> float:
    """The case has run before and filled the caches, so the count depends on nothing earlier."""
    calls: float = _calls_in(lambda: explorer.examiner.examine(drawn.case))
    if drawn.noise:
        explorer.steering.remembered.clear()
        drawing = _calls_in(lambda: explorer.redraw(drawn.tape, drawn.noise))
        calls += _SHARE_WITH_NEW_NOISE * drawing
    return calls


def _calls_in(work: Callable[[], object]) -> int:
    if sys.getprofile() is not None:  # a profiler's hook cannot be put back
        return _CALLS_TO_DRAW
    events = 0

    def count(*_: object) -> None:
        nonlocal events
        events += 1

    collecting = gc.isenabled()
    gc.disable()
    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
        if collecting:
            gc.enable()
    return events // 2  # each call also returns
