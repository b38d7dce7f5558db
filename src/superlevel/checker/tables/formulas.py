"""Formulas are a small, pure part of Python's expressions. They are parsed, and never executed.

A value is a number, a truth value or a list of values. A formula is first read whole, with the
branches that it will not take, into its *meaning*: a function from the names to its value. No name
hides another, so one dictionary holds them all, the functions and the loops' names too.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ..meter import spend
from ..refusal import Invalid, need
from .arithmetic import held, kept, operate
from .functions import FOLDS, FUNCTIONS, compare, divide, entry, listed, power, truth

Names = dict[str, Any]
Meaning = Callable[[Names], Any]

MAX_NAMES, MAX_DEPTH = 1000, 100
_FORMULA = re.compile(r"(?!.*\b[0-9]+[A-Za-z_])[A-Za-z0-9_ ()\[\],+\-*/<>=!]{1,600}")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: partial(operate, operator.add),
    ast.Sub: partial(operate, operator.sub),
    ast.Mult: partial(operate, operator.mul),
    ast.Div: divide,
    ast.Pow: power,
    ast.Lt: partial(compare, operator.lt),
    ast.LtE: partial(compare, operator.le),
    ast.Eq: partial(compare, operator.eq),
    ast.NotEq: partial(compare, operator.ne),
    ast.GtE: partial(compare, operator.ge),
    ast.Gt: partial(compare, operator.gt),
}


class _Scope(NamedTuple):
    values: frozenset[str]
    functions: frozenset[str]
    reserved: frozenset[str]

    def with_value(self, name: str) -> "_Scope":
        need(name not in self.values, f"{name} is defined twice")
        need(name not in self.functions | self.reserved, f"{name} is a name of the checker's own")
        return _Scope(self.values | {name}, self.functions, self.reserved)


class Evaluator:
    """`given` are the checker's own values. A file cannot define a `reserved` name."""

    def __init__(self, given: Names, functions: Names, reserved: frozenset[str]) -> None:
        self.names = dict(given)
        self._functions = FOLDS | FUNCTIONS | functions
        self._scope = _Scope(frozenset(given), frozenset(self._functions), reserved)

    def define(self, name: Any, value: Any) -> None:
        need(type(name) is str and _NAME.fullmatch(name) is not None, "a name is not a plain word")
        need(len(self.names) < MAX_NAMES, "there are too many names")
        self._scope = self._scope.with_value(name)
        self.names[name] = kept(value)

    def value(self, text: Any) -> Any:
        need(type(text) is str, "a formula must be text")
        meaning = _read(text, self._scope)
        try:
            return meaning(self._functions | self.names)
        except Invalid as reason:
            raise type(reason)(f"{reason}, in {text}") from None


@lru_cache(maxsize=500)  # many certificates share their formulas
def _read(text: str, scope: _Scope) -> Meaning:
    plain = _FORMULA.fullmatch(text) is not None
    need(plain, "a formula must be at most 600 characters: names, integers, brackets and signs")
    try:
        return _meaning(_shallow(ast.parse(text, mode="eval").body), scope)
    except (SyntaxError, MemoryError):
        raise Invalid(f"{text[:60]!a} is not a formula") from None
    except Invalid as reason:
        raise Invalid(f"{reason}, in {text}") from None


def _shallow(formula: ast.expr) -> ast.expr:
    """Python's own limit on recursion differs between versions."""
    level: list[ast.AST] = [formula]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    need(not level, f"a formula is nested more than {MAX_DEPTH} deep")
    return formula


def _meaning(formula: ast.expr, scope: _Scope) -> Meaning:
    of = partial(_meaning, scope=scope)
    match formula:
        case ast.Constant(number) if type(number) is int:
            constant = Fraction(number)
            return lambda _: constant
        case ast.Name(name):
            need(name in scope.values, f"{name} is not defined")
            return operator.itemgetter(name)
        case ast.Subscript(table, position):
            return _of_two(entry, of(table), of(position))
        case ast.UnaryOp(ast.USub(), x):
            return of(ast.BinOp(ast.Constant(0), ast.Sub(), x))
        case ast.BinOp(x, sign, y) | ast.Compare(x, [sign], [y]) if type(sign) in _OPERATORS:
            return _of_two(_OPERATORS[type(sign)], of(x), of(y))
        case ast.BoolOp(word, parts):
            fold, conditions = FOLDS["all" if type(word) is ast.And else "any"], [*map(of, parts)]
            return lambda names: fold(each(names) for each in conditions)
        case ast.IfExp():
            test, then, otherwise = map(of, (formula.test, formula.body, formula.orelse))
            return lambda names: then(names) if truth(test(names)) else otherwise(names)
        case ast.List(parts):
            items = list(map(of, parts))
            return lambda names: [kept(item(names)) for item in items]
        case ast.ListComp():
            turns = _loops(formula, formula.generators, scope)
            return lambda names: list(map(kept, turns(names)))
        case ast.Call(ast.Name(name), [ast.GeneratorExp() as loops], []) if name in FOLDS:
            turns = _loops(loops, loops.generators, scope)
            return lambda names: FOLDS[name](turns(names))
        case ast.Call(ast.Name(name), [table], []) if name in FOLDS:
            whole = of(table)
            return lambda names: FOLDS[name](_paid(whole(names), 2))
        case ast.Call(ast.Name(name), parts, []) if name in scope.functions - FOLDS.keys():
            return partial(_call, name, list(map(of, parts)))
    raise Invalid(f"{ast.unparse(formula)[:60]!a} is not a formula")


def _of_two(rule: Callable[[Any, Any], Any], left: Meaning, right: Meaning) -> Meaning:
    return lambda names: rule(held(left(names)), right(names))


def _call(name: str, arguments: list[Meaning], names: Names) -> Any:
    values = [held(argument(names)) for argument in arguments[:-1]]
    try:
        return names[name](*values, *(last(names) for last in arguments[-1:]))
    except TypeError:
        raise Invalid(f"{name} does not take these arguments") from None


def _loops(
    whole: ast.ListComp | ast.GeneratorExp, loops: list[ast.comprehension], scope: _Scope
) -> Meaning:
    """The item in each turn of `item for ... in ... if ...`, the last loop fastest."""
    loop, *inner_loops = loops
    need(not loop.is_async, "a loop cannot be async")
    table, targets = _meaning(loop.iter, scope), _targets(loop.target)
    for name in targets:
        scope = scope.with_value(name)
    conditions = [_meaning(condition, scope) for condition in loop.ifs]
    inner = _loops(whole, inner_loops, scope) if inner_loops else _meaning(whole.elt, scope)
    unpacks, cost_of_a_turn = type(loop.target) is ast.Tuple, 2 * len(list(ast.walk(whole)))

    def turns(names: Names) -> Iterator[Any]:
        for item in _paid(table(names), cost_of_a_turn):
            if unpacks:
                need(len(listed(item)) == len(targets), "a loop's names do not fit its items")
                names.update(zip(targets, item, strict=True))
            else:
                names[targets[0]] = item
            if conditions and not all(truth(condition(names)) for condition in conditions):
                continue
            if inner_loops:
                yield from inner(names)
            else:
                yield inner(names)

    return turns


def _targets(target: ast.expr) -> list[str]:
    parts = target.elts if type(target) is ast.Tuple else [target]
    names = [part.id for part in parts if type(part) is ast.Name]
    need(len(names) == len(parts), "a loop takes one name, or several with commas")
    return names


def _paid(items: Any, cost_of_each: int) -> Any:
    spend(cost_of_each * len(listed(items)))
    return items
