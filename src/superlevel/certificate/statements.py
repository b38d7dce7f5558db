"""Certificates that hold their own formulas, so that a new result needs no new rule."""

import ast
import re
import textwrap
from functools import cache
from typing import Any

from superlevel.certificate import Certificate

Fields = dict[str, Any]

_FORMULAS = re.compile(r" ?(Each of these holds|The \w+ lists|Other names mean [\w ]+): ([^.]*\.)")


def statement(formulas: str, tables: Fields, found: Fields | None = None) -> Certificate:
    """`formulas` has definitions `name = ...` and conditions, of which the main one comes first.

    `tables` are the problem's lists of numbers, and `found` the witness's.
    certificates/STATEMENTS.md gives the language.
    """
    problem = {"tables": tables, **_parsed(formulas)}
    return Certificate("tables/statement", problem, {"tables": found or {}})


def episodic_statement(formulas: str, problem: Fields, witness: Fields) -> Certificate:
    """Likewise, about an adversary. Either part may have `tables`."""
    problem = {"tables": {}, **problem, **_parsed(formulas)}
    return Certificate("episodic/statement", problem, {"tables": {}, **witness})


@cache
def _parsed(formulas: str) -> Fields:
    """Each formula on one line, without its comments."""
    let, holds = [], []
    source = textwrap.dedent(re.sub(r"#.*", "", formulas))
    for line in ast.parse(source).body:
        written = " ".join((ast.get_source_segment(source, line) or "").split())
        written = re.sub(r"(?<=[(\[]) | (?=[)\]])", "", written)
        if isinstance(line, ast.Assign):
            let.append(tuple(map(str.strip, written.split("=", 1))))
        else:
            holds.append(written)
    return {"let": tuple(let), "holds": tuple(holds)}


def laid_out(statement: str) -> str:
    """The checker's words for a terminal: a long list of formulas gets a line for each."""

    def lines(found: re.Match[str]) -> str:
        opening, listed = found.groups()
        if opening.endswith("lists"):
            return f"\n  {opening}: {listed}"
        return f"\n  {opening}:\n    " + listed.replace("; ", ";\n    ")

    return _FORMULAS.sub(lines, statement)
