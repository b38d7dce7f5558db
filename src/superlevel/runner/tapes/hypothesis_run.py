"""Cases as Hypothesis draws them, keeping the worst finding."""

import time
from collections.abc import Callable

from superlevel.runner.cases.sources import Drawn, Enough, sample
from superlevel.runner.checks.examiner import CaseOutcome
from superlevel.runner.guards import Stuck
from superlevel.runner.tapes.attempts import Attempt, Explorer, is_final, worse

_SHRINKING_STEPS = 2000


class HypothesisRun:
    """`on_case` sees each new outcome, and says whether that is enough."""

    def __init__(
        self, explorer: Explorer, on_case: Callable[[CaseOutcome], bool] = lambda _: False
    ) -> None:
        self.explorer, self.on_case = explorer, on_case
        self.found: Attempt | None = None
        self._shrinking_steps = 0

    def run(self, seed: int, limit: int) -> None:
        file = self.explorer.examiner.entry.home
        sample(self.explorer.strategy, number=seed, limit=limit, visit=self._visit, file=file)

    def _visit(self, drawn: Drawn) -> bool:
        if time.time() > self.explorer.deadline or self._shrinking_steps > _SHRINKING_STEPS:
            raise Enough
        if self.found and self._shrinking_steps:
            return self._shrink(drawn, self.found)
        seen = len(self.explorer.tally.seen)
        attempt = self.explorer.judge(drawn)
        self.found = worse(self.found, attempt)
        if attempt and is_final(attempt.outcome.verdict):
            if attempt.outcome.cause is Stuck:
                raise Enough
            # Our own shrinking is better where the tape says it all. Otherwise Hypothesis's is.
            replayed = self.explorer.attempt(drawn.tape)
            if replayed and not replayed.drawn.noise:
                raise Enough
            self._shrinking_steps = 1
            return True
        if attempt and len(self.explorer.tally.seen) > seen and self.on_case(attempt.outcome):
            raise Enough
        return False

    def _shrink(self, drawn: Drawn, found: Attempt) -> bool:
        self._shrinking_steps += 1
        if found.has_case_of(drawn):
            return True
        outcome = self.explorer.examiner.examine(drawn.case)
        if outcome and outcome.fails_like(found.outcome):
            self.found = Attempt(drawn, outcome)
            return True
        return False
