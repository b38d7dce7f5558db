"""Formulas are a small, pure part of Python's expressions. They are parsed, and never executed.

A value is a number, a truth value or a list of values. A name is defined once, and never hidden.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from ..meter import spend
from ..refusal import Invalid, need
from .arithmetic import kept, operate
from .functions import FOLDS, FUNCTIONS, divide, entry, listed, power, sign_of, truth

Names = dict[str, Any]

_FORMULA = re.compile(r"[A-Za-z0-9_ ()\[\],+\-*/<>=!]{1,600}")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: partial(operate, operator.add),
    ast.Sub: partial(operate, operator.sub),
    ast.Mult: partial(operate, operator.mul),
    ast.Div: divide,
    ast.Pow: power,
}
# The signs of left - right for which each relation holds.
_RELATIONS = {
    ast.Lt: {-1},
    ast.LtE: {-1, 0},
    ast.Eq: {0},
    ast.NotEq: {-1, 1},
    ast.GtE: {0, 1},
    ast.Gt: {1},
}


def parse(text: Any) -> ast.expr:
    plain = type(text) is str and _FORMULA.fullmatch(text) is not None
    need(plain, "a formula must be at most 600 letters, digits, brackets and signs")
    spend(100 * len(text))
    try:
        return ast.parse(str(text), mode="eval").body
    except (SyntaxError, MemoryError):
        raise Invalid(f"{text[:60]!a} is not a formula") from None


class Evaluator:
    def __init__(self) -> None:
        self.names: Names = {}
        self.functions = dict(FUNCTIONS)

    def define(self, name: Any, value: Any) -> None:
        need(type(name) is str and _NAME.fullmatch(name) is not None, "a name is not a plain word")
        self._need_new(name, {})
        self.names[name] = kept(value)

    def value(self, formula: ast.expr, local: Names) -> Any:
        spend(30)
        of = partial(self.value, local=local)
        match formula:
            case ast.Constant(number) if type(number) is int:
                return Fraction(number)
            case ast.Name(name):
                need(name in local or name in self.names, f"{name} is not defined")
                return local[name] if name in local else self.names[name]
            case ast.Subscript(table, position):
                return entry(of(table), of(position))
            case ast.UnaryOp(ast.USub(), x):
                return operate(operator.sub, Fraction(0), of(x))
            case ast.BinOp(x, sign, y) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](of(x), of(y))
            case ast.Compare(x, [sign], [y]) if type(sign) in _RELATIONS:
                return sign_of(operate(operator.sub, of(x), of(y))) in _RELATIONS[type(sign)]
            case ast.BoolOp(ast.And(), conditions):
                return FOLDS["all"](map(of, conditions))
            case ast.BoolOp(ast.Or(), conditions):
                return FOLDS["any"](map(of, conditions))
            case ast.IfExp(condition, then, otherwise):
                return of(then if truth(of(condition)) else otherwise)
            case ast.List(items):
                return [kept(of(item)) for item in items]
            case ast.ListComp(item, loops):
                return [kept(self.value(item, each)) for each in self._turns(loops, local)]
            case ast.Call(ast.Name(name), [ast.GeneratorExp(item, loops)], []) if name in FOLDS:
                return FOLDS[name](self.value(item, each) for each in self._turns(loops, local))
            case ast.Call(ast.Name(name), [items], []) if name in FOLDS:
                return FOLDS[name](_paid(listed(of(items))))
            case ast.Call(ast.Name(name), arguments, []) if name in self.functions:
                return self._call(name, list(map(of, arguments)))
        raise Invalid(f"{ast.unparse(formula)[:60]!a} is not a formula")

    def _call(self, name: str, arguments: list[Any]) -> Any:
        try:
            return self.functions[name](*arguments)
        except TypeError:
            raise Invalid(f"{name} does not take these arguments") from None

    def _turns(self, loops: list[ast.comprehension], local: Names) -> Iterator[Names]:
        """The local names in each turn of `for ... in ... if ...`, the last loop fastest."""
        if not loops:
            yield local
            return
        loop = loops[0]
        need(not loop.is_async, "a loop cannot be async")
        for item in _paid(listed(self.value(loop.iter, local))):
            inner = self._bound(loop.target, item, local)
            if all(truth(self.value(condition, inner)) for condition in loop.ifs):
                yield from self._turns(loops[1:], inner)

    def _bound(self, target: ast.expr, item: Any, local: Names) -> Names:
        spend(30 + len(local))
        match target:
            case ast.Name(name):
                self._need_new(name, local)
                return local | {name: item}
            case ast.Tuple(targets) if len(targets) == len(listed(item)):
                for each, part in zip(targets, item, strict=True):
                    local = self._bound(each, part, local)
                return local
        raise Invalid("a loop's names do not fit its items")

    def _need_new(self, name: str, local: Names) -> None:
        taken = name in local or name in self.names or name in self.functions or name in FOLDS
        need(not taken, f"{name} is defined twice")


def _paid(items: list[Any]) -> list[Any]:
    spend(len(items))
    return items
