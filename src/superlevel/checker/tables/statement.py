"""A statement: listed tables, names defined by formulas, and conditions that hold of them."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..intervals import Interval, high, low
from ..meter import cost, length, pay_for_reading, spend
from ..reading import between, fields, items, rational, rounded, show
from ..refusal import need
from .arithmetic import kept
from .formulas import Evaluator
from .functions import truth

MAX_FORMULAS, MAX_DEPTH = 500, 20


def statement(problem: Any, witness: Any) -> str:
    tables, let, holds = fields(problem, "problem", "tables", "let", "holds")
    [found] = fields(witness, "witness", "tables")
    return established(Evaluator({}, {}, frozenset()), tables, found, let, holds, _exactly)


def established(
    evaluator: Evaluator,
    tables: Any,
    found: Any,
    let: Any,
    holds: Any,
    word: Callable[[Fraction], str],
) -> str:
    """The conditions, in words that show every formula that they rest on."""
    pay_for_reading(tables, found)
    for listed in (tables, found):
        need(type(listed) is dict, "tables must be an object")
        for name, table in listed.items():
            evaluator.define(name, _numbers(table, MAX_DEPTH))
    need(type(let) in (list, tuple), "let must be a list")
    need(len(let) + len(items(holds, "holds")) <= MAX_FORMULAS, "there are too many formulas")

    definitions = []
    for name, text in (items(pair, "a definition", 2) for pair in let):
        evaluator.define(name, evaluator.value(text))
        definitions.append(f"{name} = {text}")
    for condition in holds:
        need(truth(evaluator.value(condition)), f"this is false: {condition}")

    values = {name: _worded(value, word) for name, value in evaluator.names.items()}
    parts = {
        "The values are": (f"{name} = {value}" for name, value in values.items() if value),
        "Each of these holds": holds,
        "The problem lists": tables,
        "The witness lists": found,
        "Other names mean only what these formulas say": definitions,
    }
    sentences = {opening: "; ".join(part) for opening, part in parts.items()}
    return " ".join(f"{opening}: {rest}." for opening, rest in sentences.items() if rest)


def _numbers(table: Any, depth: int) -> Any:
    if type(table) in (list, tuple):
        need(depth > 0, f"a table is nested more than {MAX_DEPTH} deep")
        return [kept(_numbers(item, depth - 1)) for item in table]
    return rational(table, "a table's entry")


def _worded(value: Any, word: Callable[[Fraction], str]) -> str:
    """Only single numbers and truth values are shown."""
    if type(value) is Interval:
        ends = rounded(low(value)), rounded(high(value))
        return ends[0] if ends[0] == ends[1] else between(low(value), high(value))
    if type(value) is Fraction:
        spend(cost(length(value)))
        return word(value)
    return str(value).lower() if type(value) is bool else ""


def _exactly(value: Fraction) -> str:
    """In full where that is short enough, with decimals if it is hard to read."""
    full, readable = show(value), rounded(value)
    return readable if full == readable or "about" in full else f"{full} ({readable})"
