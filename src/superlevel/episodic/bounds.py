"""A quantity that is known exactly, or else within certified bounds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from superlevel.errors import InputError
from superlevel.exact.numbers import decimal


@dataclass(frozen=True)
class CertifiedBounds:
    lower: Fraction
    upper: Fraction
    why_open: ClassVar[str] = "the search for the best fixed policy was cut short; raise `nodes`"

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> Fraction:
        if not self.exact:
            raise InputError(
                f"only the bounds {decimal(self.lower)} and {decimal(self.upper)} are known: "
                f"{self.why_open}, or use `lower` and `upper`"
            )
        return self.lower
