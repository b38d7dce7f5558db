"""The two ways to get cases from a strategy: Hypothesis draws them, or a tape dictates them."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.database import InMemoryExampleDatabase
from hypothesis.errors import InvalidArgument, Unsatisfiable, UnsatisfiedAssumption

from superlevel.runner.cases.internals import constants_only_from, opened
from superlevel.runner.guards import SETTINGS, Stuck, protected, within
from superlevel.strategies.choices import Choices
from superlevel.strategies.tape import SESSION, Session, Tape

NOISE_BYTES = 4096
_TIMEOUT = 60
_REMEMBERED = 1000


class Enough(BaseException):
    """Ends a run from inside. Hypothesis would take an ordinary exception for a failure."""


class _Shrink(Exception):
    pass


class _NeedsHypothesis(BaseException):
    pass


@dataclass(frozen=True)
class Drawn:
    """A case, and the choices behind it.

    `noise` is what other strategies than our generators consumed; None if Hypothesis chose it.
    """

    case: Any
    tape: Tape
    noise: bytes | None = None


def _record(session: Session, make: Callable[[], Any]) -> Drawn:
    token = SESSION.set(session)
    try:
        return Drawn(within(_TIMEOUT, make), session.tape)
    except Stuck:
        raise TimeoutError(f"the strategy was still running after {_TIMEOUT} s") from None
    finally:
        SESSION.reset(token)


def _through(draw: Callable[[Any], Any], strategy: st.SearchStrategy[Any]) -> Any:
    """Only what is neither a generator nor a plain wrapper of generators reaches `draw`."""
    build = opened(strategy)
    return build(Choices(draw, opened)) if build else draw(strategy)


def sample(
    strategy: st.SearchStrategy[Any],
    *,
    number: int,
    limit: int,
    visit: Callable[[Drawn], bool],
    file: Path | None,
) -> None:
    """Visit up to `limit` cases from the seed `number`, or until `visit` raises Enough.

    Once `visit` returns True, Hypothesis shrinks towards cases for which it does. It takes hints
    from the constants in the claim's `file`.
    """

    @st.composite
    def recorded(draw: st.DrawFn) -> Drawn:
        return _record(Session(), lambda: _through(draw, strategy))

    @seed(number)
    @settings(SETTINGS, max_examples=limit)
    @given(recorded())
    def run(drawn: Drawn) -> None:
        if visit(drawn):
            raise _Shrink

    with suppress(Enough, _Shrink, Unsatisfiable), constants_only_from(file):
        run()


def shrink_noise(
    strategy: st.SearchStrategy[Any], start: Drawn, keeps: Callable[[Drawn], bool]
) -> bool:
    """Hypothesis shrinks what it drew from the noise, towards cases that `keeps` accepts.

    The tape stays as it is. Gives False if `keeps` raised Enough. This is Hypothesis's way for a
    fuzzer's finds: `fuzz_one_input` puts one in the database, from which a run takes it up.
    """
    fuzzing = True

    @st.composite
    def recorded(draw: st.DrawFn) -> Drawn:
        drawn = _record(Session(start.tape), lambda: _through(draw, strategy))
        if fuzzing:  # an entry that replays exactly may be taken for one that is shrunk already
            draw(st.booleans())
        return drawn

    @settings(SETTINGS, database=InMemoryExampleDatabase(), phases=[Phase.reuse, Phase.shrink])
    @seed(0)
    @given(recorded())
    def run(drawn: Drawn) -> None:
        if keeps(drawn):
            raise _Shrink

    try:
        with suppress(_Shrink):
            cast(Any, run).hypothesis.fuzz_one_input((start.noise or b"") + bytes(NOISE_BYTES))
            return True  # it did not fail again, so there is nothing to take up
        fuzzing = False
        with suppress(_Shrink), constants_only_from(None):
            run()
    except Enough:
        return False
    return True


class Steering:
    """Runs a strategy on choices of our own.

    Generators are simply called. Any other strategy goes through Hypothesis's entry point for
    fuzzers, which takes its values from noise. That is slow, so the values that each noise gave are
    `remembered`, and serve again when only the tape has changed.
    """

    def __init__(self, strategy: st.SearchStrategy[Any]) -> None:
        self.remembered: dict[bytes, list[tuple[object, Any]]] = {}
        self._strategy, self._session = strategy, Session()
        self._values: list[tuple[object, Any]] = []
        self._last: Any = None

        @st.composite
        def recorded(draw: st.DrawFn) -> Drawn:
            return _record(self._session, lambda: _through(partial(self._noted, draw), strategy))

        @SETTINGS
        @given(recorded())
        def run(drawn: Drawn) -> None:
            self._last = drawn.case

        self._run = cast(Any, run).hypothesis.fuzz_one_input

    def _noted(self, draw: st.DrawFn, strategy: st.SearchStrategy[Any]) -> Any:
        asked = self._session.asked.total()
        value = draw(strategy)
        reads_tape = self._session.asked.total() != asked
        self._values.append((None, None) if reads_tape else (strategy, protected(value)))
        return value

    def draw(self, session: Session, noise: bytes) -> Drawn | None:
        """None if the strategy rejects these choices, or needs more noise."""
        values = iter(self.remembered.get(noise, ()))

        def recall(strategy: st.SearchStrategy[Any]) -> Any:
            source, value = next(values, (None, None))
            if source is not strategy:
                raise _NeedsHypothesis
            return protected(value)

        try:
            case = _record(session, lambda: _through(recall, self._strategy)).case
            if next(values, None) is None:
                return Drawn(case, session.tape, noise if noise in self.remembered else b"")
        except UnsatisfiedAssumption:
            return None
        except (_NeedsHypothesis, InvalidArgument):
            pass
        return self._through_hypothesis(session, noise)

    def _through_hypothesis(self, begun: Session, noise: bytes) -> Drawn | None:
        """What was improvised so far stays, so the case does not depend on what is remembered."""
        script = begun.script or Tape()
        script = Tape(script.sizes | begun.tape.sizes, script.grids | begun.tape.grids)
        self._session = replace(begun, script=script, tape=Tape(), asked=Counter())
        self._values = []
        consumed = self._run(noise.ljust(NOISE_BYTES, b"\0"))
        if consumed is None:
            return None
        if len(self.remembered) > _REMEMBERED:
            self.remembered.clear()
        if consumed:
            self.remembered[bytes(consumed)] = self._values
        return Drawn(self._last, self._session.tape, bytes(consumed))
