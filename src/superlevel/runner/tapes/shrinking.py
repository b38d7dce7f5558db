"""Making a case small: fewer states and the like first, then plainer numbers."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from superlevel.runner.cases.codec import fingerprint
from superlevel.runner.cases.sources import Enough
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.checks.tally import Closest, Count, closest_in
from superlevel.runner.tapes import edits
from superlevel.runner.tapes.attempts import Attempt, Explorer
from superlevel.runner.tapes.climbing import Objective, climb
from superlevel.strategies.choices import Key, Tape
from superlevel.strategies.scales import FINE

_TRIES_PER_DELETION, _MOST_TRIES_AT_A_SMALLER_SHAPE = 300, 3000
_MOST_TRIES, _TRIES_TO_DEEPEN, _TRIES_FOR_TIGHTEST = 20_000, 120, 400


class TapeShrinker:
    """`best` is the smallest trial so far that `keeps` accepts, also after an interruption."""

    def __init__(
        self, explorer: Explorer, start: Attempt, keeps: Callable[[Attempt], bool]
    ) -> None:
        self.explorer, self.best, self.keeps = explorer, start, keeps

    def run(self) -> bool:
        """Whether it came to an end before its time and its tries did."""
        self.explorer.allowance = _MOST_TRIES
        with suppress(Enough):
            if self.take_over():
                self._deepen()
                self.simplify()
            while self._find_at_smaller_shape():
                self._deepen()
                self.simplify()
            return True
        return False

    def take_over(self) -> bool:
        """Reproduce a case of Hypothesis's from its tape, so that the tape can be edited."""
        if self.best.drawn.noise is None:
            trial = self.explorer.attempt(self.best.drawn.tape)
            if trial and fingerprint(trial.drawn.case) == fingerprint(self.best.drawn.case):
                self.best = trial
        return self.best.drawn.noise is not None

    def _deepen(self) -> None:
        """A climb stops where the claim first fails, and there no number can be rounded."""
        failure, tape = self.best.outcome.evidence.failure, self.best.drawn.tape
        if (
            failure
            and failure.slacks
            and any((g.levels >= FINE).any() for g in tape.grids.values())
        ):
            goal = Objective(abs(min(failure.slacks).share) < 1, failure.description)

            def admits(trial: Attempt) -> bool:
                return self.keeps(trial) and edits.shape(trial.drawn.tape) <= edits.shape(tape)

            for trial in islice(climb(self.explorer, [self.best], goal, admits), _TRIES_TO_DEEPEN):
                if trial and admits(trial) and goal.margin(trial) < goal.margin(self.best):
                    self.best = trial

    def _accept(self, trial: Attempt | None) -> bool:
        if trial and self.keeps(trial) and trial.size < self.best.size:
            self.best = trial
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
            self._lower_noise()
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

    def _lower_noise(self) -> None:
        position = 0
        while position < len(noise := self.best.drawn.noise or b""):
            head, byte, tail = noise[:position], noise[position], noise[position + 1 :]
            lower = sorted({0, 1, 2, byte % 4, byte % 16, byte // 2, byte - 1} & {*range(byte)})
            edited = [head, head + tail[1:], *(head + bytes([b]) + tail for b in lower)]
            tape = self.best.drawn.tape
            if not any(self._accept(self.explorer.attempt(tape, shorter)) for shorter in edited):
                position += 1

    def _find_at_smaller_shape(self) -> bool:
        """Deleting a state seldom keeps a failure as it is, so search anew around each deletion."""
        explorer, present = self.explorer, edits.shape(self.best.drawn.tape)
        smaller = list(edits.deletions(self.best.drawn.tape))

        def is_smaller(trial: Attempt) -> bool:
            return edits.shape(trial.drawn.tape) < present

        def trials() -> Iterable[Attempt | None]:
            while True:
                tape = min(explorer.chance.choices(smaller, k=2), key=edits.shape)
                start = explorer.attempt(tape, self.best.drawn.noise)
                for _ in range(30):
                    yield (fresh := explorer.random_case(2, Tape(tape.sizes), rich=True))
                    start = start or fresh
                if start:
                    yield from islice(climb(explorer, [start], admits=is_smaller), 150)

        budget = min(_TRIES_PER_DELETION * len(smaller), _MOST_TRIES_AT_A_SMALLER_SHAPE)
        tries = islice(trials(), budget)
        return any(trial and is_smaller(trial) and self._accept(trial) for trial in tries)


def simplify_tightest(examiner: Examiner, count: Count, deadline: float) -> None:
    """Trade the long numbers that a climb leaves for plain ones, at nearly the same ratio."""
    count.keep_tightest()
    if examiner.strategy is None:
        return
    explorer = Explorer(examiner, examiner.strategy, examiner.own_seed, deadline)
    for description, closest in count.closest.items():
        explorer.allowance = _TRIES_FOR_TIGHTEST // len(count.closest)
        with suppress(Enough):
            count.closest[description] = _plainer(explorer, description, closest)


def _plainer(explorer: Explorer, description: str, closest: Closest) -> Closest:
    def keeps(trial: Attempt) -> bool:
        outcome = trial.outcome
        other = closest_in(outcome, None).get(description)
        if not other or outcome.verdict != "held" or not outcome.evidence.is_nontrivial:
            return False
        if closest.slack.share == 1:
            return other.slack[:2] <= closest.slack[:2]
        return other.slack.share <= closest.slack.share * 1.01 + 1e-4

    start = closest.drawn and explorer.attempt(closest.drawn.tape, closest.drawn.noise)
    if not start or not keeps(start):
        return closest
    shrinker = TapeShrinker(explorer, start, keeps)
    with suppress(Enough):
        shrinker.simplify()
    return closest_in(shrinker.best.outcome, shrinker.best.drawn)[description]
