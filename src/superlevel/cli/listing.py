"""What the commands on models print alike: progress, the model, and its states and actions."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from superlevel.cli.output import say
from superlevel.exact.numbers import abbreviated, decimal, readable
from superlevel.tabular import MDP
from superlevel.wording import counted

_ALL_UP_TO, _FIRST = 64, 12
_LOG_SECONDS = 5


@contextmanager
def status(words: str) -> Iterator[Callable[[str], None]]:
    """Progress on standard error: a live line on a terminal, or else a line every few seconds."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(words)) as line:
            yield lambda message: line.update(Text(message))
        return
    last = time.monotonic()

    def log(message: str) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_SECONDS:
            last = time.monotonic()
            print(message, file=sys.stderr)

    yield log


def show_model(mdp: MDP, repairs: Sequence[str], structure: str = "") -> None:
    size = counted(mdp.states - mdp.added_states, "state")
    size += f" (and {mdp.added_states} added)" if mdp.added_states else ""
    size += f", {counted(mdp.choices, 'choice')}, {counted(mdp.entries, 'transition')}"
    say(f"Model: {structure or size}")
    for repair in repairs:
        say(f"Repair: {repair}")


def show_checked(certificate: Path | None) -> None:
    saved = f", and it is saved as {certificate}" if certificate else ""
    say(f"The trusted checker accepted the certificate{saved}.")


def outward_bounds(low: Fraction, high: Fraction) -> list[str]:
    """Decimals rounded outwards, with enough places to show the interval's width."""
    if low == high:
        return [readable(low)] * 2
    width = high - low
    places = max((width.denominator.bit_length() - width.numerator.bit_length()) * 3 // 10 + 3, 0)
    scale = 10**places
    ends = low * scale // 1, -(-high * scale // 1)
    return [decimal(Fraction(end, scale), end.bit_length() * 31 // 100 + 2) for end in ends]


def names_document(mdp: MDP) -> dict[str, Any]:
    labels = mdp.choice_names
    names = {
        "states": mdp.state_names,
        "actions": mdp.action_names,
        "choices": labels and mdp.nest(labels, None),
    }
    return {key: list(listed) for key, listed in names.items() if listed}


def how_many_listed(count: int, everything: bool) -> int:
    return count if everything or count <= _ALL_UP_TO else _FIRST


def show_rest(count: int, noun: str, plural: str = "s") -> None:
    if count:
        say(f"... and {counted(count, f'more {noun}', plural)}; --all or --json lists them.")


def state_label(mdp: MDP, s: int) -> str:
    if s >= mdp.states - mdp.added_states:
        return "end"
    return _one_line(mdp.state_names[s]) if mdp.state_names else str(s)


def choice_label(mdp: MDP, chosen: Any, state: int | None = None) -> str:
    def name(a: int) -> str:
        labels = mdp.choice_names
        if labels and state is not None and (word := labels[mdp.first_choice[state] + a]):
            return f"{a} ({_one_line(word)})"
        return _one_line(mdp.action_names[a]) if mdp.action_names else str(a)

    if isinstance(chosen, int):
        return name(chosen)
    used = [(a, p) for a, p in enumerate(chosen) if p]
    return ", ".join(name(a) if p == 1 else f"{name(a)}: {abbreviated(p)}" for a, p in used)


def _one_line(name: str) -> str:
    return name.replace("\n", "\\n")[:80]
