"""A statement: listed tables, names defined by formulas, and conditions that hold of them."""

from fractions import Fraction
from typing import Any

from ..intervals import Interval, high, low
from ..meter import pay_for_reading
from ..reading import between, fields, items, rational, rounded
from ..refusal import Invalid, need
from .arithmetic import kept
from .formulas import Evaluator, parse
from .functions import truth

MAX_FORMULAS = 500


def statement(problem: Any, witness: Any) -> str:
    tables, let, holds = fields(problem, "problem", "tables", "let", "holds")
    [found] = fields(witness, "witness", "tables")
    return established(Evaluator(), tables, found, let, holds)


def established(evaluator: Evaluator, tables: Any, found: Any, let: Any, holds: Any) -> str:
    """The conditions, in words that show every formula that they rest on."""
    pay_for_reading(tables, found)
    for listed in (tables, found):
        need(type(listed) is dict, "tables must be an object")
        for name, table in listed.items():
            evaluator.define(name, _numbers(table))
    need(type(let) in (list, tuple), "let must be a list")
    need(len(let) + len(items(holds, "holds")) <= MAX_FORMULAS, "there are too many formulas")

    definitions = []
    for name, text in (items(pair, "a definition", 2) for pair in let):
        evaluator.define(name, _value(evaluator, text))
        definitions.append(f"{name} = {text}")
    for condition in holds:
        need(truth(_value(evaluator, condition)), f"this is false: {condition}")

    values = {name: _worded(value) for name, value in evaluator.names.items()}
    parts = {
        "The values are": (f"{name} = {value}" for name, value in values.items() if value),
        "Each of these holds": holds,
        "The problem lists": tables,
        "The witness lists": found,
        "Other names mean only what these formulas say": definitions,
    }
    sentences = {opening: "; ".join(part) for opening, part in parts.items()}
    return " ".join(f"{opening}: {rest}." for opening, rest in sentences.items() if rest)


def _numbers(table: Any) -> Any:
    if type(table) in (list, tuple):
        return [kept(_numbers(item)) for item in table]
    return rational(table, "a table's entry")


def _value(evaluator: Evaluator, text: Any) -> Any:
    formula = parse(text)
    try:
        return evaluator.value(formula, {})
    except Invalid as reason:
        raise type(reason)(f"{reason}, in {text}") from None


def _worded(value: Any) -> str:
    """Only single numbers and truth values are shown."""
    if type(value) is Interval:
        ends = rounded(low(value)), rounded(high(value))
        return ends[0] if ends[0] == ends[1] else between(low(value), high(value))
    if type(value) is bool:
        return "true" if value else "false"
    return rounded(value) if type(value) is Fraction else ""
