"""What commands print. Users' text passes through `printable`, so it stays text."""

import json
import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from superlevel.exact.numbers import readable, text
from superlevel.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_UNWRAPPED = 10_000


def say(words: str = "") -> None:
    print(printable(words))


def print_json(document: Any) -> None:
    """Fractions become strings such as "3/4", of any length."""
    print(json.dumps(document, default=_as_text))


def _as_text(value: Fraction | Path) -> str:
    return text(value) if isinstance(value, Fraction) else str(value)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells are text, rich Text, integers, Fractions (shown with their decimals) or None."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        table.add_column(_cell(header), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(width=None if sys.stdout.isatty() else _UNWRAPPED).print(table)


def _cell(value: Any) -> Text:
    if isinstance(value, Text):
        return value
    if isinstance(value, Fraction):
        return Text(readable(value))
    return Text("-" if value is None else printable(str(value)))


def progress_bar() -> "Progress":
    """A bar on standard error, which shows only on a terminal and leaves nothing behind."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
