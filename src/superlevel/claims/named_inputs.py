"""Named inputs: how a case is drawn part by part, and handed to a check by name."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, update_wrapper
from graphlib import CycleError, TopologicalSorter
from typing import Any

from hypothesis.strategies import SearchStrategy

from superlevel.claims.evidence import Evidence
from superlevel.errors import InputError
from superlevel.strategies.choices import Choices, generator

Part = SearchStrategy[Any] | Callable[..., Any]


class ByName:
    """A function that is given those of a case's inputs that its parameters name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.func = function
        parameters = inspect.signature(function).parameters.values()
        named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        self.names = [p.name for p in named]
        self.required = [p.name for p in named if p.default is p.empty]

    def given(self, values: Mapping[str, Any]) -> Any:
        for name in self.required:
            if name not in values:
                known = ", ".join(k for k in values if k not in ("choices", "evidence"))
                raise InputError(f"there is no input {name!r}; there are: {known}")
        return self.func(**{name: values[name] for name in self.names if name in values})


class NamedCheck(ByName):
    """`check(evidence, mdp, policy)`, to be called as `check(case, evidence)`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)  # keeps its name, its pytest marks and its examples
        super().__init__(function)

    def __call__(self, case: Any, evidence: Evidence) -> Any:
        return self.given({**self.inputs_of(case), "evidence": evidence})

    def inputs_of(self, case: Any) -> Mapping[str, Any]:
        """A dict or a record gives the inputs by name, a tuple in order. Other values are one."""
        names = self.names[1:]
        if (fields := case if type(case) is dict else fields_of(case)) is not None:
            whole = len(names) == 1 and names[0] not in fields
            return {names[0]: case} if whole else fields
        several = isinstance(case, tuple) and len(names) > 1
        return dict(zip(names, case if several else (case,), strict=False))


def takes_named_inputs(function: Callable[..., Any]) -> bool:
    return ByName(function).names[:1] == ["evidence"]


def fields_of(value: Any) -> dict[str, Any] | None:
    """The fields of a dataclass or a NamedTuple, by name; None for any other value."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return None


@dataclass(frozen=True)
class Inputs:
    """Made by `inputs`. A case is a dict with these names."""

    parts: Mapping[str, Part]
    steps: tuple[Callable[..., Mapping[str, Any]], ...] = ()

    def replacing(self, **parts: Part) -> "Inputs":
        """The same inputs, with these drawn another way, or added."""
        return Inputs({**self.parts, **parts}, self.steps)

    def then(self, step: Callable[..., Mapping[str, Any]]) -> "Inputs":
        """Once all are drawn, `step` takes inputs by name, and returns those that it changes."""
        return Inputs(self.parts, (*self.steps, step))

    @cached_property
    def strategy(self) -> SearchStrategy[dict[str, Any]]:
        makers = {
            name: ByName(part)
            for name, part in self.parts.items()
            if not isinstance(part, SearchStrategy)
        }
        order, steps = self._order(makers), list(map(ByName, self.steps))

        def case(choices: Choices) -> dict[str, Any]:
            drawn: dict[str, Any] = {"choices": choices}
            for name in order:
                part = makers[name].given(drawn) if name in makers else self.parts[name]
                drawn[name] = choices.draw(part) if isinstance(part, SearchStrategy) else part
            for step in steps:
                drawn |= step.given(drawn)
            shown = [*self.parts, *drawn]
            return {name: drawn[name] for name in shown if name[0] != "_" and name != "choices"}

        return generator(case)

    def _order(self, makers: Mapping[str, ByName]) -> list[str]:
        """As written, except that an input comes after those that it is made from."""
        needs = {
            name: [other for other in maker.names if other in self.parts and other != name]
            for name, maker in makers.items()
        }
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            cycle = " and ".join(error.args[1][1:])
            raise InputError(f"the inputs {cycle} are made from each other") from None

        def with_needs(name: str) -> list[str]:
            return [*(each for other in needs.get(name, ()) for each in with_needs(other)), name]

        return list(dict.fromkeys(each for name in self.parts for each in with_needs(name)))


def inputs(**parts: Part) -> Inputs:
    """Each input is a strategy, or a function that returns a strategy or a value.

    The function's parameters name other inputs, or `choices`. A name that starts with an
    underscore is for those functions alone, and is left out of the case.
    """
    for name, part in parts.items():
        if not (isinstance(part, SearchStrategy) or callable(part)):
            raise InputError(f"the input {name!r} must be a strategy, or a function of inputs")
    return Inputs(parts)
