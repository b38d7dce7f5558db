"""Cases as Hypothesis draws them, keeping the worst finding."""

import time
from collections.abc import Callable

from hypothesis.strategies import SearchStrategy

from superlevel.runner.cases.codec import fingerprint
from superlevel.runner.cases.sources import Drawn, Enough, sample
from superlevel.runner.checks.examiner import CaseOutcome
from superlevel.runner.guards import Stuck
from superlevel.runner.tapes.attempts import Attempt, Explorer, is_final

_SHRINKING_STEPS = 2000


def worse(found: Attempt | None, trial: Attempt | None) -> Attempt | None:
    """The finding with the stronger verdict or, between equals, the smaller case."""
    if trial is None or not trial.outcome.verdict.is_finding:
        return found
    if found is None or trial.outcome.verdict.rank > found.outcome.verdict.rank:
        return trial
    return trial if trial.outcome.fails_like(found.outcome) and trial.size < found.size else found


class Sampler:
    """`on_case` sees each new outcome, and says whether that is enough."""

    def __init__(self, explorer: Explorer, on_case: Callable[[CaseOutcome], bool]) -> None:
        self.explorer, self.on_case = explorer, on_case
        self.found: Attempt | None = None
        self._shrinking_steps = 0

    def run(self, strategy: SearchStrategy[object], seed: int, limit: int) -> None:
        sample(
            strategy,
            number=seed,
            limit=limit,
            visit=self._visit,
            file=self.explorer.examiner.entry.home,
        )

    def _visit(self, drawn: Drawn) -> bool:
        if time.time() > self.explorer.deadline or self._shrinking_steps > _SHRINKING_STEPS:
            raise Enough
        if self.found and self._shrinking_steps:
            return self._shrink(drawn, self.found)
        seen = len(self.explorer.count.seen)
        trial = self.explorer.judge(drawn)
        self.found = worse(self.found, trial)
        if trial and is_final(trial.outcome.verdict):
            if trial.outcome.cause is Stuck:
                raise Enough
            # Our own shrinking is better where the tape says it all. Otherwise Hypothesis's is.
            replayed = self.explorer.attempt(drawn.tape)
            if replayed and not replayed.drawn.noise:
                raise Enough
            self._shrinking_steps = 1
            return True
        if trial and len(self.explorer.count.seen) > seen and self.on_case(trial.outcome):
            raise Enough
        return False

    def _shrink(self, drawn: Drawn, found: Attempt) -> bool:
        self._shrinking_steps += 1
        if fingerprint(drawn.case) == fingerprint(found.drawn.case):
            return True
        outcome = self.explorer.examiner.examine(drawn.case)
        if outcome and outcome.fails_like(found.outcome):
            self.found = Attempt(drawn, outcome)
            return True
        return False
