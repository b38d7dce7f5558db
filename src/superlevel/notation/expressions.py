"""What the vocabulary works on: symbols inside a lemma, and concrete models outside one."""

import math
import numbers
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from types import CodeType, FrameType
from typing import Any, NoReturn, TypeVar, cast

from superlevel.checker import Invalid
from superlevel.checker.lemma.statement import MAX_POWER, Terms
from superlevel.errors import InputError
from superlevel.statement import Citation, Relation
from superlevel.statement.data import Call
from superlevel.statement.typesetting import Typesetter

F = TypeVar("F", bound=Callable[..., Any])
_SHORT_DIGITS, _SMALL_DENOMINATOR = 10, 10_000


def literal(value: object) -> Fraction:
    """A float stands for the short decimal or the small fraction that it was written as."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, float | Decimal):
        raise InputError(f"a {type(value).__name__} cannot stand in a formula")
    if math.isfinite(value):
        written = value if isinstance(value, Decimal) else Decimal(repr(float(value))).normalize()
        if written is value or len(written.as_tuple().digits) <= _SHORT_DIGITS:
            return Fraction(written)
        small = Fraction(value).limit_denominator(_SMALL_DENOMINATOR)
        if float(small) == value and abs(small) < _SMALL_DENOMINATOR:
            return small
    raise InputError(
        f"the float {value} is neither a short decimal nor a small fraction; write a "
        "Fraction, or use this notation's sqrt, log and exp in place of math's"
    )


@dataclass
class Trace:
    """What a lemma's function has said so far."""

    code: CodeType | None
    terms: Terms = field(default_factory=Terms)
    hypotheses: list[Relation] = field(default_factory=list)
    expected: dict[str, str | None] = field(default_factory=dict)  # without each named hypothesis
    places: dict[Relation, str] = field(default_factory=dict)  # of the hypotheses, in the source
    steps: list[Relation] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    calls: dict[int, Call] = field(default_factory=dict)
    frame: FrameType | None = None  # outlives the call, and then holds the user's names

    def add(self, *term: Any) -> int:
        try:
            return self.terms.add(*term)
        except Invalid as reason:
            raise InputError(f"{reason}{_advice(term[0], str(reason))}") from None

    def typesetter(self) -> Typesetter:
        return Typesetter(self.terms.listed, {}, self.calls, latex=False)

    def position(self, value: object) -> int:
        frame: FrameType | None = sys._getframe()
        while self.frame is None and frame is not None:
            self.frame, frame = frame if frame.f_code is self.code else None, frame.f_back
        if isinstance(value, Symbol) and value.trace is self:
            return value.position
        if isinstance(value, Formula):
            raise InputError(_NOT_A_NUMBER)
        if isinstance(value, Expression):
            raise InputError("a lemma speaks only of its own parameters; add one for this")
        return self.add("number", literal(value))


def _advice(operation: str, reason: str) -> str:
    if "ErgodicTransitions" in reason:
        return "; annotate the kernel so"
    if operation == "compose" and "followed by a" in reason and "function" in reason:
        return "; a kernel is called on a function, as in P(V), and @ joins two kernels"
    if "function of state-action pairs" in reason.rpartition("not")[2]:
        return "; average over the actions first, as in pi(Q), or take max_action(Q)"
    if "needs numbers or functions" in reason:
        return "; call a kernel, as in P(V), or use mix, tv or probabilities"
    return "; only a kernel can be called, so write * for a product" * (operation == "apply")


TRACE: ContextVar[Trace | None] = ContextVar("trace", default=None)


def build(operation: str, *given: Any, like: Any = None) -> Any:
    """A symbol inside a lemma; outside, the exact value. `like` lends a concrete model's sizes."""
    trace = TRACE.get()
    if trace is None:
        from superlevel.notation.concrete import computed

        return computed(operation, given, like)
    return Symbol(trace, trace.add(operation, *map(trace.position, given)))


def derived(function: F) -> F:
    """A quantity that is built from others, and is shown under its own name."""

    @wraps(function)
    def shown_as_call(*given: Any, **named: Any) -> Any:
        trace = TRACE.get()
        known = len(trace.terms.listed) if trace else 0
        result = function(*given, **named)
        listed = [*given, *named.values()]
        plain = all(isinstance(x, Symbol | numbers.Real) for x in listed)
        if trace and plain and isinstance(result, Symbol) and result.position >= known:
            trace.calls[result.position] = function.__name__, tuple(map(trace.position, listed))
        return result

    return cast(F, shown_as_call)


def _operator(operation: str, swapped: bool = False) -> Callable[[Any, Any], Any]:
    if swapped:
        return lambda self, other: build(operation, other, self)
    return lambda self, other: build(operation, self, other)


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, Expression):
        return build("exp", exponent * build("log", base))
    power = literal(exponent)
    if power == 1:
        return base
    if power < 0:
        return 1 / _power(base, -power)
    if power.denominator == 2:
        return _power(build("sqrt", base), power.numerator)
    if power.denominator > 2:
        return build("exp", power * build("log", base))
    if power > MAX_POWER:
        raise InputError(f"a power may be at most {MAX_POWER}")
    return build("power", base, power)


class Expression:
    __array_ufunc__ = None  # so that numpy's scalars leave the arithmetic to these operators

    __add__, __radd__ = _operator("add"), _operator("add", swapped=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", swapped=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", swapped=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", swapped=True)
    __matmul__ = _operator("compose")

    def __call__(self, *functions: Any) -> Any:
        if len(functions) != 1:
            raise InputError("a kernel is called on one function, as in P(V), and not on a state")
        return build("apply", self, *functions)

    def __neg__(self) -> Any:
        return build("negative", self)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return build("abs", self)

    def __pow__(self, exponent: Any) -> Any:
        return _power(self, exponent)

    def __rpow__(self, base: Any) -> Any:
        return _power(base, self)

    def _related(self, sign: str, other: Any) -> Any:
        raise NotImplementedError

    def __le__(self, other: Any) -> Any:
        return self._related("<=", other)

    def __lt__(self, other: Any) -> Any:
        return self._related("<", other)

    def __ge__(self, other: Any) -> Any:
        return self._related(">=", other)

    def __gt__(self, other: Any) -> Any:
        return self._related(">", other)

    def __eq__(self, other: object) -> Any:
        return self._related("==", other)

    __hash__ = object.__hash__


def _refuse(advice: str) -> Callable[..., NoReturn]:
    def refusal(*_: Any, **__: Any) -> NoReturn:
        raise InputError(advice)

    return refusal


_BRANCH = (
    "Python asked whether a formula is true (by if, and, or, not, max, min or a chained "
    "comparison), but a lemma covers every case at once. Write assume(a <= b) for a hypothesis, "
    "return a <= b, b <= c for two conclusions, larger(a, b) or smaller(a, b) for the greater or "
    "the lesser of two, and maximum(f) or minimum(f) over states and actions"
)
_ENTRIES = (
    "a symbol has no entries to index or loop over, since a lemma covers every size. Write mu(V) "
    "for a mean, total(f) for a sum, maximum(f) or max_action(Q) for a largest entry, and s(V) "
    "with a parameter s: State for one state"
)
_FLOAT = "a symbol is not a Python number; use this notation's sqrt, log and exp, not math's"
_ROUNDING = "the notation has no rounding; state the lemma with a bound on the rounded number"
_NOT_A_NUMBER = "a relation is used as a number; give it to assume or step, or return it"


class Symbol(Expression):
    def __init__(self, trace: Trace, position: int) -> None:
        self.trace, self.position = trace, position

    def _related(self, sign: str, other: Any) -> "Formula":
        sides = self.position, self.trace.position(other)
        if any(self.trace.terms.sorts[side].over for side in sides):
            if sign != "==":
                raise InputError(f"kernels have no {sign}; compare probabilities(K), or tv(K, L)")
            return cast(Formula, build("tv", self, other) == 0)
        return Formula(self.trace, Relation(sides[0], sign, sides[1]))

    def __ne__(self, other: object) -> Any:
        if any(any(self.trace.terms.sorts[self.trace.position(x)]) for x in (self, other)):
            raise InputError(
                "!= could mean somewhere or everywhere; write norm(f - g) > 0 or abs(f - g) > 0, "
                "and tv(K, L) > 0 for kernels"
            )
        return abs(self if isinstance(other, int) and other == 0 else self - other) > 0

    __bool__ = _refuse(_BRANCH)
    __iter__: Callable[..., Iterator[Any]] = _refuse(_ENTRIES)
    __getitem__ = __len__ = __array__ = _refuse(_ENTRIES)
    __float__ = __int__ = __index__ = __round__ = _refuse(_FLOAT)
    __floordiv__ = __rfloordiv__ = __mod__ = __floor__ = __ceil__ = _refuse(_ROUNDING)

    def __repr__(self) -> str:
        return self.trace.typesetter().term(self.position)


@dataclass(frozen=True, eq=False)
class Formula:
    """A relation between symbols, which holds at every state and action."""

    trace: Trace
    relation: Relation

    __bool__ = __and__ = __or__ = __invert__ = _refuse(_BRANCH)
    __add__ = __radd__ = __mul__ = __rmul__ = __le__ = __ge__ = _refuse(_NOT_A_NUMBER)

    def __repr__(self) -> str:
        return self.trace.typesetter().relation(self.relation)
