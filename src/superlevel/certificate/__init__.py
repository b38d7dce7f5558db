"""Certificates, for those who build them: checked in memory, and written on request."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from superlevel import checker
from superlevel.errors import Rejected
from superlevel.exact.numbers import over_one_denominator, text
from superlevel.files import write_atomically

_LARGEST_PLAIN_INTEGER = 2**53  # larger JSON numbers are rounded by many other programs


@dataclass(frozen=True, repr=False)
class Certificate:
    """`problem` and `witness` hold dicts, lists, tuples, text, Python integers and Fractions."""

    kind: str
    problem: dict[str, Any]
    witness: dict[str, Any]

    @property
    def document(self) -> dict[str, Any]:
        return {
            "format": checker.FORMAT,
            "kind": self.kind,
            "problem": self.problem,
            "witness": self.witness,
        }

    @cached_property
    def statement(self) -> str:
        """What the trusted checker says this establishes. Raises Rejected if it refuses."""
        try:
            return checker.check(self.document)
        except checker.Invalid as reason:
            raise Rejected(f"the checker refused a {self.kind} certificate: {reason}") from reason

    def checked(self) -> Self:
        _ = self.statement
        return self

    def to_json(self) -> str:
        return json.dumps(_written(self.document), separators=(",", ":")) + "\n"

    def save(self, path: str | Path) -> Path:
        return write_atomically(path, self.to_json())

    def __repr__(self) -> str:
        return f"<Certificate {self.kind}>"


def vector_document(values: Iterable[Fraction | int]) -> dict[str, Any]:
    """Rationals over one denominator, as the checker's `vector` reads them."""
    numerators, denominator = over_one_denominator(values)
    return {"numerators": numerators, "denominator": denominator}


def _written(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _written(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        plain = set(map(type, value)) == {int} and max(map(abs, value)) < _LARGEST_PLAIN_INTEGER
        return value if plain else [_written(item) for item in value]
    if isinstance(value, Fraction):
        return text(value)
    if isinstance(value, int) and abs(value) >= _LARGEST_PLAIN_INTEGER:
        return hex(value)
    return value
