"""Making a case small: fewer states and the like first, then plainer numbers."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from superlevel.runner.cases.codec import encode_choices
from superlevel.runner.cases.sources import Drawn, Enough, shrink_noise
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.guards import Stuck
from superlevel.runner.results import Result
from superlevel.runner.tapes import edits
from superlevel.runner.tapes.attempts import Attempt, Explorer
from superlevel.runner.tapes.climbing import Objective, climb
from superlevel.strategies.scales import FINE
from superlevel.strategies.tape import Key, Tape

SHRINKING_SECONDS = 10
_MOST_FOREIGN_TRIES, _FOREIGN_SECONDS = 2000, 1.0
_TRIES_PER_DELETION, _MOST_TRIES_AT_A_SMALLER_SHAPE = 300, 3000
_MOST_TRIES, _TRIES_TO_DEEPEN = 20_000, 120


class TapeShrinker:
    """`best` is the smallest attempt so far that `keeps` accepts, also after an interruption."""

    def __init__(
        self, explorer: Explorer, start: Attempt, keeps: Callable[[Attempt], bool]
    ) -> None:
        self.explorer, self.best, self.keeps = explorer, start, keeps

    def run(self) -> bool:
        """Whether it came to an end before its time and its tries did."""
        tape_finished = self._shrink_tape()
        self.explorer.deadline = max(self.explorer.deadline, time.time() + _FOREIGN_SECONDS)
        return self.shrink_foreign(_MOST_FOREIGN_TRIES) and tape_finished

    def _shrink_tape(self) -> bool:
        self.explorer.allowance = _MOST_TRIES
        with suppress(Enough):
            if self._take_over():
                self._deepen()
                self.simplify()
            while self._find_at_smaller_shape():
                self._deepen()
                self.simplify()
            return True
        return False

    def _take_over(self) -> bool:
        """Reproduce a case of Hypothesis's from its tape, so that the tape can be edited."""
        if self.best.drawn.noise is None:
            attempt = self.explorer.attempt(self.best.drawn.tape)
            if attempt and attempt.has_case_of(self.best.drawn):
                self.best = attempt
        return self.best.drawn.noise is not None

    def _deepen(self) -> None:
        """A climb stops where the claim first fails, and there no number can be rounded."""
        failure, tape = self.best.outcome.evidence.failure, self.best.drawn.tape
        has_long_numbers = any((grid.levels >= FINE).any() for grid in tape.grids.values())
        if not (failure and failure.slacks and has_long_numbers):
            return
        goal = Objective(abs(min(failure.slacks).share) < 1, failure.description)

        def admits(attempt: Attempt) -> bool:
            return self.keeps(attempt) and edits.shape(attempt.drawn.tape) <= edits.shape(tape)

        for attempt in islice(climb(self.explorer, [self.best], goal, admits), _TRIES_TO_DEEPEN):
            if attempt and admits(attempt) and goal.margin(attempt) < goal.margin(self.best):
                self.best = attempt

    def _accept(self, attempt: Attempt | None) -> bool:
        if attempt and self.keeps(attempt) and attempt.size < self.best.size:
            self.best = attempt
            return True
        return False

    def _try(self, tapes: Iterable[Tape]) -> bool:
        return any(self._accept(self.explorer.attempt(t, self.best.drawn.noise)) for t in tapes)

    def simplify(self) -> None:
        before = None
        while before is not self.best:
            before = self.best
            while self._try(edits.deletions(self.best.drawn.tape)):
                pass
            for key in list(self.best.drawn.tape.grids):
                self._lower_table(key)

    def _lower_table(self, key: Key) -> None:
        def size() -> int:
            grid = self.best.drawn.tape.grids.get(key)
            return grid.levels.size if grid else 0

        while size() and self._try(edits.flattenings(self.best.drawn.tape, key)):
            pass
        position = 0
        while position < size():
            self._try(edits.plainer_rows(self.best.drawn.tape, key, position))
            if position < size():
                self._try(edits.plainer_entries(self.best.drawn.tape, key, position))
            position += 1

    def shrink_foreign(self, tries: int) -> bool:
        """Hypothesis shrinks what its own strategies drew. Gives whether it came to an end.

        That leaves no noise to draw the case from, so it comes last, with tries of its own.
        """
        explorer, start = self.explorer, self.best

        def keeps(drawn: Drawn) -> bool:
            explorer.spend_a_try()
            attempt = explorer.judge(drawn)
            if not (attempt and self.keeps(attempt)):
                return False
            self.best = start if attempt.has_case_of(start.drawn) else attempt
            return True

        if not start.drawn.noise:
            return True
        explorer.allowance = tries
        return shrink_noise(explorer.strategy, start.drawn, keeps)

    def _find_at_smaller_shape(self) -> bool:
        """Deleting a state seldom keeps a failure as it is, so search anew around each deletion."""
        explorer, present = self.explorer, edits.shape(self.best.drawn.tape)
        smaller = list(edits.deletions(self.best.drawn.tape))

        def is_smaller(attempt: Attempt) -> bool:
            return edits.shape(attempt.drawn.tape) < present

        def attempts() -> Iterable[Attempt | None]:
            while True:
                tape = min(explorer.chance.choices(smaller, k=2), key=edits.shape)
                start = explorer.attempt(tape, self.best.drawn.noise)
                for _ in range(30):
                    yield (fresh := explorer.random_case(2, Tape(tape.sizes), rich=True))
                    start = start or fresh
                if start:
                    yield from islice(climb(explorer, [start], admits=is_smaller), 150)

        budget = min(_TRIES_PER_DELETION * len(smaller), _MOST_TRIES_AT_A_SMALLER_SHAPE)
        tries = islice(attempts(), budget)
        return any(attempt and is_smaller(attempt) and self._accept(attempt) for attempt in tries)


def shrunk(examiner: Examiner, found: Attempt, deadline: float) -> Result:
    """The result for a failing attempt, once it is as small as we can make it."""
    interrupted, finished, failing = False, True, found.outcome
    if failing.cause is not Stuck:
        explorer = Explorer(examiner, examiner.own_seed, deadline)
        shrinker = TapeShrinker(explorer, found, lambda each: each.outcome.fails_like(failing))
        try:
            finished = shrinker.run()
        except KeyboardInterrupt:
            interrupted, finished = True, False
        except Exception as error:
            return examiner.drawing_failed(error)
        found = shrinker.best
    result = examiner.finding(found.outcome, "found")
    result.interrupted = interrupted
    if result.counterexample and found.drawn.noise is not None:
        result.counterexample.choices = encode_choices(found.drawn.tape, found.drawn.noise)
    if not finished:
        result.remarks.append("Shrinking ran out of time, so a smaller case may exist.")
    return result
