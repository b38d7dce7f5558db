"""Trying tapes on a claim: given ones, all the smallest, and random ones."""

import math
import random
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from hypothesis import strategies as st

from superlevel.claims import Verdict
from superlevel.runner.cases.codec import fingerprint
from superlevel.runner.cases.sources import NOISE_BYTES, Drawn, Enough, Steering
from superlevel.runner.checks.examiner import CaseOutcome, Examiner
from superlevel.runner.checks.tally import Tally
from superlevel.runner.tapes import edits
from superlevel.strategies.tape import Session, Tape

_REMEMBERED = 5000  # outcomes kept, since small cases come up again and again


@dataclass(frozen=True)
class Attempt:
    drawn: Drawn
    outcome: CaseOutcome

    @property
    def size(self) -> tuple[object, ...]:
        tape, noise = self.drawn.tape, self.drawn.noise or b""
        return edits.shape(tape), edits.detail(tape), len(noise)

    def has_case_of(self, other: Drawn) -> bool:
        return fingerprint(self.drawn.case) == fingerprint(other.case)


def worse(found: Attempt | None, attempt: Attempt | None) -> Attempt | None:
    """The finding with the stronger verdict or, between equals, the smaller case."""
    if attempt is None or not attempt.outcome.verdict.is_finding:
        return found
    if found is None or attempt.outcome.verdict.rank > found.outcome.verdict.rank:
        return attempt
    return (
        attempt
        if attempt.outcome.fails_like(found.outcome) and attempt.size < found.size
        else found
    )


class Explorer:
    """Tries tapes on a claim, and counts them. Raises Enough when time or tries run out."""

    def __init__(
        self,
        examiner: Examiner,
        seed: int = 0,
        deadline: float = math.inf,
        allowance: float = math.inf,
    ) -> None:
        self.examiner, self.deadline, self.allowance = examiner, deadline, allowance
        self.strategy = st.nothing() if examiner.strategy is None else examiner.strategy
        self.chance = random.Random(seed)
        self.tally = Tally()
        self.cpu_deadline = math.inf
        self.uses_noise = False
        self.steering = Steering(self.strategy)
        self._known: dict[int, CaseOutcome | None] = {}

    def spend_a_try(self) -> None:
        self.allowance -= 1
        late = time.time() > self.deadline or time.process_time() > self.cpu_deadline
        if self.allowance < 0 or late:
            raise Enough

    def draw(self, session: Session, noise: bytes) -> Drawn | None:
        self.spend_a_try()
        drawn = self.steering.draw(session, noise)
        self.uses_noise = self.uses_noise or drawn is None or bool(drawn.noise)
        return drawn

    def judge(self, drawn: Drawn | None) -> Attempt | None:
        if drawn is None:
            return None
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        key = fingerprint(drawn.case)
        known = self._known.get(key)
        if key not in self._known or (
            known and known.verdict.is_finding and not _same(known.case, drawn.case)
        ):
            known = self._known[key] = self.examiner.examine(drawn.case, deadline=self.deadline)
            if known:
                self.tally.add(known, key, drawn)
        return Attempt(drawn, known) if known else None

    def redraw(self, tape: Tape, noise: bytes | None, improvise: bool = False) -> Drawn | None:
        """What the tape leaves open is the plainest option, or else random."""
        return self.draw(Session(tape, self.chance if improvise else None), noise or b"")

    def attempt(
        self, tape: Tape, noise: bytes | None = b"", improvise: bool = False
    ) -> Attempt | None:
        return self.judge(self.redraw(tape, noise, improvise))

    def smallest_cases(self, per_shape: int) -> Iterator[Attempt | None]:
        """Shape by shape, every case whose entries are all among the plainest few."""
        queue, visited = deque([Tape()]), set()
        while queue:
            drawn = self.draw(Session(queue.popleft()), b"")
            if drawn is None or (sizes := tuple(drawn.tape.sizes.items())) in visited:
                continue
            visited.add(sizes)
            tapes = list(edits.plain_tapes(drawn.tape, per_shape))
            yield from map(self.attempt, tapes)
            if tapes:
                queue += edits.enlargements(drawn.tape)

    def random_case(
        self, spread: int, script: Tape | None = None, rich: bool = False
    ) -> Attempt | None:
        session = Session(script or Tape(), self.chance, spread, rich)
        return self.judge(self.draw(session, self._random_noise()))

    def _random_noise(self) -> bytes:
        if not self.uses_noise:
            return b""
        # Uniform bytes would make every unbounded integer huge, so most are 0 some of the time.
        blank = self.chance.choice((0, 0, 128, 224))
        return self.chance.randbytes(NOISE_BYTES).translate(bytes(blank) + bytes(range(blank, 256)))


def _same(one: object, other: object) -> bool:
    """Fingerprints may collide, and `==` on arrays gives no truth value."""
    try:
        return bool(one == other)
    except ValueError:
        return False


def is_final(verdict: Verdict) -> bool:
    """Whether to stop looking. After a proof gap there may still be a refutation to find."""
    return verdict.rank >= Verdict.INCONSISTENT.rank
