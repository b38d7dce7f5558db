"""Running a user's code: with a time limit, on a copy of the case, and as Hypothesis would."""

import copy
import dataclasses
import math
import signal
import threading
import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar, cast

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st

from superlevel.tabular import MDP

T = TypeVar("T")

SETTINGS = settings(
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.generate, Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)
_IMMUTABLE = frozenset({Fraction, int, bool, str, MDP})
_calls = threading.local()


class Stuck(BaseException):
    """Raised out of code that overran its time. `except Exception` there must not catch it."""


def _cut_off(*_: object) -> None:
    raise Stuck


def within(seconds: float, call: Callable[[], T]) -> T:
    """Raises Stuck after that long, where the platform and the thread have timers."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not (in_main_thread and hasattr(signal, "setitimer") and math.isfinite(seconds)):
        return call()
    handler = signal.signal(signal.SIGALRM, _cut_off)
    earlier = signal.setitimer(signal.ITIMER_REAL, seconds, 1)
    try:
        return call()
    finally:
        left = signal.setitimer(signal.ITIMER_REAL, 0)[0]
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if earlier[0]:  # such as pytest-timeout's
            signal.setitimer(signal.ITIMER_REAL, max(earlier[0] - seconds + left, 1e-3), earlier[1])


def protected(case: Any) -> Any:
    """The case with its mutable parts copied, so that what is shown and saved is what was drawn."""
    kind = type(case)
    if kind in _IMMUTABLE:
        return case
    if kind is tuple or kind is list:
        return kind([item if type(item) is Fraction else protected(item) for item in case])
    if isinstance(case, tuple) and hasattr(case, "_make"):
        return case._make(map(protected, case))
    if kind is dict:
        return {key: protected(item) for key, item in case.items()}
    if kind.__module__.startswith(("superlevel.", "flint.")):
        return case
    return copy.deepcopy(case) if kind.__hash__ is None or dataclasses.is_dataclass(kind) else case


def allow_assume() -> None:
    """Hypothesis warns of `assume` outside its own tests, though it works."""
    warnings.filterwarnings("ignore", r"Using `(assume|reject)` outside a property-based test")


@cache
def _test() -> Any:
    @SETTINGS
    @given(st.none())
    def run(_: None) -> None:
        try:
            _calls.outcome = _calls.waiting(), None
        except BaseException as error:
            _calls.outcome = None, error

    return cast(Any, run).hypothesis.fuzz_one_input


def inside_hypothesis(call: Callable[[], T]) -> T:
    """`note`, `event` and `target` work only within a test case of Hypothesis's."""
    _calls.waiting = call
    _test()(b"")
    value: T
    value, error = _calls.outcome
    if error is not None:
        raise error
    return value
