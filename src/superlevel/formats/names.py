"""Finding a state or an action by its name or number, and fields by their usual spellings."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any, Self

from superlevel.errors import InputError

_WHOLE = re.compile(r"\s*([+-]?\d{1,18})(?:\.0*)?\s*", re.ASCII)
# As numpy.savetxt writes whole numbers.
_SCIENTIFIC = re.compile(r"[+-]?\d(?:\.\d{1,30})?[eE]\+?[01]?\d", re.ASCII)


def whole_number(value: object) -> int | None:
    """The integer behind 3, "3", 3.0, "3.0" or "3.000e+00"; None for anything else."""
    if type(value) is str and len(value) <= 18 and value.isascii() and value.isdecimal():
        return int(value)
    if isinstance(value, Integral):
        return None if isinstance(value, bool) or abs(int(value)) >= 10**18 else int(value)
    if not isinstance(value, str | float):
        return None
    if match := _WHOLE.fullmatch(written := str(value)):
        return int(match[1])
    if _SCIENTIFIC.fullmatch(written) and (number := Fraction(written)).denominator == 1:
        return whole_number(number.numerator)
    return None


def tidy(name: str) -> str:
    """Names that look the same are the same."""
    return unicodedata.normalize("NFC", name.strip())


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, str):
        return repr(value[:40])
    if value is None or isinstance(value, bool):
        return str(value).lower().replace("none", "null")
    if isinstance(value, float) or whole_number(value) is not None:
        return str(value)
    return "an object" if isinstance(value, Mapping) else f"a value of type {type(value).__name__}"


def listing(names: Collection[str]) -> str:
    return ", ".join(map(shown, list(names)[:12])) + (", ..." if len(names) > 12 else "")


class Axis:
    """The states or the actions of a model. Where names are numbers, a number means the name."""

    def __init__(self, kind: str, size: int, names: Sequence[str] | None = None) -> None:
        self.kind, self.size, self.names = kind, size, names
        self._positions = {tidy(name): i for i, name in enumerate(names or ())}
        if names is not None and len(self._positions) < len(names):
            raise InputError(
                f"two {kind}s are named {shown(Counter(map(tidy, names)).most_common(1)[0][0])}"
            )

    @classmethod
    def named(cls, kind: str, names: list[str]) -> Self:
        """0, 1, 2 and so on, in that order, are no names."""
        return cls(kind, len(names), None if names == list(map(str, range(len(names)))) else names)

    @cached_property
    def _numbered(self) -> bool:
        return all(whole_number(name) is None for name in self.names or ())

    def label(self, index: int) -> str:
        """As messages name it."""
        return str(index) if self.names is None else shown(self.names[index])

    def find(self, key: object) -> int | None:
        if self.names and isinstance(key, str) and (name := tidy(key)) in self._positions:
            return self._positions[name]
        number = whole_number(key)
        if number is None or self._numbered:
            return number if number is not None and 0 <= number < self.size else None
        return self._positions.get(str(number))

    def index(self, key: object, where: str) -> int:
        if (found := self.find(key)) is None:
            known = listing(self.names) if self.names else f"0 to {self.size - 1}"
            raise InputError(
                f"{where} names {self.kind} {shown(key)}, but the {self.kind}s are {known}"
            )
        return found

    def keyed(self, given: Any, where: str) -> dict[int, Any]:
        """The items of a mapping or a full list, by position and in order."""
        if not isinstance(given, Mapping):
            return dict(enumerate(self.spread(given, where)))
        found = {}
        for key, item in given.items():
            if (i := self.index(key, where)) in found:
                raise InputError(f"{where} names {self.kind} {shown(key)} twice")
            found[i] = item
        return dict(sorted(found.items()))

    def spread(self, given: Any, where: str, gap: Any = None) -> Sequence[Any]:
        """One item per position, from a full list or from a mapping, which may leave gaps."""
        if isinstance(given, Mapping):
            found = self.keyed(given, where)
            return [found.get(i, gap) for i in range(self.size)]
        if not is_list(given):
            raise InputError(
                f"{where} must be a list, one item per {self.kind}, not {shown(given)}"
            )
        if len(given) != self.size:
            raise InputError(
                f"{where} has length {len(given)}, but the number of {self.kind}s is {self.size}"
            )
        listed: Sequence[Any] = given
        return listed


def is_list(value: Any) -> bool:
    """A list, a tuple, or a NumPy array with an axis."""
    return isinstance(value, list | tuple) or (hasattr(value, "flat") and value.ndim > 0)


def is_nested(value: object) -> bool:
    return is_list(value) or isinstance(value, Mapping)


def require_one_spelling(kind: str, positions: Mapping[Any, int]) -> None:
    """Refuse to merge names such as 1 and 01, which may stand for two things or for one."""
    if len(set(positions.values())) < len(positions):
        spelled: dict[int, Any] = {}
        for key, position in positions.items():
            if whole_number(key) is not None and spelled.setdefault(position, key) != key:
                raise InputError(
                    f"the {kind}s {shown(spelled[position])} and {shown(key)} are the same number; "
                    f"spell one {kind} in one way, and tell two apart by a letter"
                )


def spelling(name: str) -> str:
    """A field's name without regard to case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.lower().replace("'", "prime"))


def field_names(spellings: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The field that each spelling stands for."""
    return {spelling(s): name for name, others in spellings.items() for s in (name, *others)}


def known_fields(
    given: Mapping[str, Any], spellings: Mapping[str, Sequence[str]], what: str
) -> tuple[dict[str, Any], list[str]]:
    """The values under each field's own name, and the keys that name no field.

    A key that looks like a misspelling of a missing field is refused, as that field would be lost.
    """
    meanings = field_names(spellings)
    keys: dict[str, str] = {}
    for key in given:
        if (name := meanings.get(spelling(key))) and keys.setdefault(name, key) != key:
            raise InputError(f"the {what}s {shown(keys[name])} and {shown(key)} both give {name}")
    others = [key for key in given if spelling(key) not in meanings]
    missing = [name for name in spellings if name not in keys]
    for key in others[:100]:
        if close := difflib.get_close_matches(spelling(key[:40]), missing, 1, 0.8):
            raise InputError(f"the {what} {shown(key)} is unknown; did you mean {close[0]!r}?")
    return {name: given[key] for name, key in keys.items()}, others
