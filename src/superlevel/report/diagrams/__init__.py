"""Small models and networks as SVG.

Points are complex numbers, with the imaginary part running down the page.
"""

from fractions import Fraction

from superlevel.exact.numbers import decimal, text


def is_short(value: Fraction) -> bool:
    return len(text(value)) <= 5


def number(value: Fraction) -> str:
    shown = text(value) if is_short(value) else f"\N{ALMOST EQUAL TO}{decimal(value, 2)}"
    return shown.replace("-", "\N{MINUS SIGN}", value < 0)
