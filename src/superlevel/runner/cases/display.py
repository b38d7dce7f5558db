"""Cases and comparisons for people: as indented text, and as LaTeX."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import arb

from superlevel.claims.comparisons import Comparison
from superlevel.claims.named_inputs import fields_of
from superlevel.exact.numbers import abbreviated, decimal, readable, text
from superlevel.refuter.showing import ShownCase, about
from superlevel.statement.typesetting import latex_name
from superlevel.tabular import MDP

_LINE = 88
_FAILED = {"==": "=", "!=": r"\ne", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


@dataclass(frozen=True)
class Failure:
    """The comparison that failed, with its sides as text for people and as LaTeX.

    `typeset` is a lemma's description, with its formula between dollar signs.
    """

    description: str
    left: str | None = None
    relation: str | None = None
    right: str | None = None
    latex: str | None = None
    sides: tuple[str, str] | None = None
    typeset: str | None = None


@dataclass(frozen=True)
class Tightest:
    """The case on which an inequality that held came nearest to failing."""

    comparison: Failure
    ratio: str | None  # the smaller side over the larger, where that has a meaning
    text: str
    latex: str


def _is_number(value: Any) -> bool:
    return isinstance(value, Fraction | int) and not isinstance(value, bool)


def _is_flat(value: Any) -> bool:
    plain = isinstance(value, tuple | list) and fields_of(value) is None
    return plain and all(item is None or _is_number(item) for item in value)


def _is_matrix(value: Any) -> bool:
    plain = isinstance(value, tuple | list) and fields_of(value) is None and len(value) > 0
    return plain and all(map(_is_flat, value)) and len(set(map(len, value))) == 1


def _members(value: Any) -> dict[str, Any] | None:
    if isinstance(value, dict):
        return {str(key): item for key, item in value.items()}
    if (fields := fields_of(value)) is not None:
        return fields
    if isinstance(value, tuple | list) and value and not _is_flat(value) and not _is_matrix(value):
        return {f"[{i}]": item for i, item in enumerate(value)}
    return None


def cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "-" if value is None else abbreviated(value)


def _columns(rows: Sequence[Sequence[Any]]) -> str:
    cells = [list(map(cell, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _model_table(mdp: MDP) -> tuple[list[str], list[list[Any]]]:
    states, actions = mdp.state_names or range(mdp.states), mdp.action_names or range(mdp.actions)
    rows = [
        [str(states[s]), str(actions[a]), reward, *mdp.transitions[s][a]]
        for (s, a), reward in zip(mdp.pairs, mdp.reward_vector, strict=True)
    ]
    return ["state", "action", "reward", *(f"to {state}" for state in states)], rows


def as_text(value: Any) -> str:
    if isinstance(value, ShownCase):
        numbers = "\n".join(f"{name} = {cell(x)}" for name, x in value.numbers.items())
        tables = (_columns([header, *rows]) for header, rows in value.tables)
        return "\n\n".join(filter(None, [*tables, numbers]))
    if isinstance(value, MDP):
        header, rows = _model_table(value)
        start = f"\nstart: {as_text(value.start)}" if value.initial else ""
        return _columns([header, *rows]) + start
    if _is_number(value):
        return abbreviated(value)
    if _is_flat(value):
        return f"({', '.join(map(cell, value))})"
    if _is_matrix(value):
        line = f"({', '.join(map(as_text, value))})"
        return line if len(line) <= _LINE else _columns(value)
    if (members := _members(value)) is None:
        return value.str(15) if isinstance(value, arb) else repr(value)
    lines = []
    for name, item in members.items():
        shown = as_text(item)
        nested = "\n" in shown or _members(item)
        lines.append(f"{name}:\n{textwrap.indent(shown, '  ')}" if nested else f"{name}: {shown}")
    return "\n".join(lines)


def escaped(words: str) -> str:
    """Text that stays text in LaTeX."""
    replaced = re.sub(r"[\\~^&%$#_{}]", lambda m: _ESCAPES.get(m[0], f"\\{m[0]}"), words)
    return re.sub(r"[<>|]", lambda m: f"${m[0]}$", " ".join(replaced.split()))


def _formula(value: Any) -> str:
    if _is_number(value):
        top, _, bottom = text(abs(value)).partition("/")
        return ("-" if value < 0 else "") + (rf"\tfrac{{{top}}}{{{bottom}}}" if bottom else top)
    if _is_flat(value):
        return rf"\left({', '.join(map(_formula, value))}\right)"
    if _is_matrix(value):
        rows = r" \\ ".join(" & ".join(map(_formula, row)) for row in value)
        return (
            rf"\left(\begin{{array}}{{{'c' * max(len(value[0]), 1)}}} {rows} \end{{array}}\right)"
        )
    return rf"\text{{{'--' if value is None else escaped(as_text(value))}}}"


def _written(x: Any) -> str:
    return f"{{{escaped(x)}}}" if isinstance(x, str) else f"${_formula(x)}$"


def _tabular(header: list[str], rows: list[list[Any]]) -> str:
    lines = [
        rf"\begin{{tabular}}[t]{{{'c' * len(header)}}}",
        " & ".join(map(escaped, header)) + r" \\ \hline",
        *(" & ".join(map(_written, row)) + r" \\" for row in rows),
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def as_latex(value: Any) -> str:
    """A fragment that needs only amsmath."""
    if isinstance(value, ShownCase):
        numbers = ", ".join(
            f"${latex_name(name)}$ = {_written(x)}" for name, x in value.numbers.items()
        )
        return "\n\n\\medskip\n".join(
            filter(None, [*(_tabular(*t) for t in value.tables), numbers])
        )
    if isinstance(value, MDP):
        table = _tabular(*_model_table(value))
        return table + (f"\nstart: ${_formula(value.start)}$" if value.initial else "")
    if not (members := _members(value)):
        return f"${_formula(value)}$"
    items = [
        rf"\item[{{{escaped(name)}}}] \leavevmode {as_latex(v)}" for name, v in members.items()
    ]
    return "\n".join([r"\begin{description}", *items, r"\end{description}"])


def as_tightest(comparison: Comparison, case: Any, entry: int) -> Tightest:
    left, right = comparison.entries[entry]
    ratio = comparison.ratio(entry)
    shown = None if ratio is None else decimal(ratio)
    if shown == "1" and (ratio != 1 or comparison.enclosed):
        shown = "0.999999"
    failure = as_failure(replace(comparison, left=left, right=right), case)
    return Tightest(failure, shown, as_text(case), as_latex(case))


def as_failure(comparison: Comparison, case: Any = None) -> Failure:
    if comparison.relation is None:
        return Failure(comparison.description)
    sides, names = (comparison.left, comparison.right), comparison.sides
    left, right = (readable(side) if _is_number(side) else as_text(side) for side in sides)
    typeset = None
    if isinstance(case, ShownCase):
        typeset = case.typeset[comparison.description]
        left, right = (readable(side) if _is_number(side) else about(side) for side in sides)
    latex = f"{_formula(sides[0])} {_FAILED[comparison.relation]} {_formula(sides[1])}"
    shown = None if comparison.enclosed else latex
    return Failure(comparison.description, left, comparison.relation, right, shown, names, typeset)
