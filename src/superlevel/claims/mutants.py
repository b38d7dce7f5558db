"""A check with a named part replaced. The real check, and the module that holds it, stay as is."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from superlevel.claims.evidence import Evidence
from superlevel.claims.named_inputs import ByName, NamedCheck
from superlevel.errors import InputError


def mutated(check: Any, parts: Mapping[str, Any]) -> Any:
    """Each name is an input of the check, or a name in its module or in a neighbouring one."""
    named = check if isinstance(check, NamedCheck) else None
    function: Any = named.func if named else check
    changes = {name: ByName(part) for name, part in parts.items() if named and name in named.names}
    others = {name: part for name, part in parts.items() if name not in changes}
    if unknown := others.keys() - _Copier(function, others).replaced:
        raise InputError(f"a mutant replaces {min(unknown)!r}, which the check's module lacks")

    @cache  # copied at the first call, when the module is whole
    def copied() -> Any:
        copy = _Copier(function, others).check
        return NamedCheck(copy) if named else copy

    def mutant(case: Any, evidence: Evidence) -> Any:
        if named:
            real = named.inputs_of(case)
            case = {**real, **{name: change.given(real) for name, change in changes.items()}}
        return copied()(case, evidence)

    return mutant


class _Copier:
    """Copies a function, and those of its folder that it can reach, into changed namespaces."""

    def __init__(self, check: FunctionType, parts: Mapping[str, Any]) -> None:
        self._parts, self._folder = parts, _folder(check)
        self._namespaces: dict[int, dict[str, Any]] = {}
        self.replaced: set[str] = set()
        self.check = self._copy(check)

    def _copy(self, old: FunctionType) -> FunctionType:
        namespace = self._namespace(old.__globals__)
        new = FunctionType(old.__code__, namespace, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__ = old.__kwdefaults__
        return new

    def _namespace(self, old: dict[str, Any]) -> dict[str, Any]:
        if id(old) not in self._namespaces:
            new = self._namespaces[id(old)] = dict(old)
            for name, value in old.items():
                if name in self._parts:
                    new[name] = self._parts[name]
                    self.replaced.add(name)
                elif type(value) is FunctionType and _folder(value) == self._folder:
                    new[name] = self._copy(value)
        return self._namespaces[id(old)]


def _folder(function: FunctionType) -> Path:
    return _parent(function.__globals__.get("__file__", ""))


@cache  # asked of every function that a module can see, for each of its mutants
def _parent(file: str) -> Path:
    return Path(file).parent
