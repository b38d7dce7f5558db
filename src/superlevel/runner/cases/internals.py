"""The two places that look inside Hypothesis, which has no public way to do either.

Both are optional: with other insides they do nothing, and all goes through the public interface.
Then a search of wrapped strategies runs at half the speed, and a seed repeats the values of
Hypothesis's own strategies only beside the same modules. Tests notice when that happens.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

from hypothesis.strategies import SearchStrategy

from superlevel.strategies.choices import Choices, builder
from superlevel.strategies.numbers import between

Build = Callable[[Choices], Any]

_LONGEST = 12  # list that a tape holds
_KINDS = ("integers", "floats", "bytes", "strings")


def opened(strategy: SearchStrategy[Any]) -> Build | None:
    """A generator that draws what the strategy does, if it is ours or simply made of ours.

    Calling one is several times as fast as going through Hypothesis, and a search can move its
    numbers continuously.
    """
    if build := builder(strategy):
        return build
    with suppress(AttributeError):
        inner: Any = strategy
        if type(inner).__name__ == "LazyStrategy":
            wrapped = inner.wrapped_strategy  # which refuses bad arguments
            return _as_called(inner) or opened(wrapped)
        if type(inner).__name__ == "CompositeStrategy":
            definition, arguments, named = inner.definition, inner.args, inner.kwargs
            return lambda choices: definition(_drawing(choices), *arguments, **named)
        if type(inner).__name__ == "TupleStrategy":
            return _tuples(*inner.element_strategies)
        if type(inner).__name__ == "MappedStrategy" and (source := opened(inner.mapped_strategy)):
            return _mapped(source, inner.pack)
    return None


def _as_called(lazy: Any) -> Build | None:
    """From the call that made a strategy, which says more than what it became."""
    recipes: dict[str, Any] = {"fractions": _fractions, "lists": _lists, "tuples": _tuples}
    recipe = recipes.get(lazy.function.__name__)
    if recipe is None or not lazy.function.__module__.startswith("hypothesis."):
        return None
    build: Build | None = recipe(*lazy._LazyStrategy__args, **lazy._LazyStrategy__kwargs)
    for method, function, *_ in lazy._transformations:
        build = _mapped(build, function) if build and method == "map" else None
    return build


def _mapped(source: Build, function: Callable[[Any], Any]) -> Build:
    return lambda choices: function(source(choices))


def _tuples(*parts: SearchStrategy[Any]) -> Build:
    return lambda choices: tuple([choices.draw(part) for part in parts])


def _lists(
    elements: SearchStrategy[Any], *, min_size: int = 0, max_size: int | None = None, **others: Any
) -> Build | None:
    item = opened(elements)
    if item is None or max_size is None or max_size > _LONGEST or any(others.values()):
        return None
    return lambda choices: [item(choices) for _ in range(choices.size("item", min_size, max_size))]


def _fractions(
    min_value: Any = None, max_value: Any = None, *, max_denominator: int | None = None
) -> Build | None:
    if min_value is None or max_value is None:
        return None
    options = between(Fraction(min_value), Fraction(max_value))

    def build(choices: Choices) -> Fraction:
        value: Fraction = choices.pick("rational", options)
        return value.limit_denominator(max_denominator) if max_denominator else value

    return build


def _drawing(choices: Choices) -> Callable[..., Any]:
    return lambda strategy, label=None: choices.draw(strategy)


@contextmanager
def constants_only_from(file: Path | None) -> Iterator[None]:
    """Hypothesis mixes in constants from all loaded source files, so the same seed would give
    other cases beside other tests. Here it gets those of one file.
    """
    with ExitStack() as stack:
        with suppress(ImportError, AttributeError):
            providers = import_module("hypothesis.internal.conjecture.providers")
            module = ModuleType("claims")
            module.__file__ = str(file or "")
            constants = providers.constants_from_module(module)
            forget = providers.CONSTANTS_CACHE.cache.clear
            local = providers.Constants(
                **{kind: sorted(getattr(constants, kind)) for kind in _KINDS}
            )

            def hints() -> object:
                return local

            stack.enter_context(mock.patch.object(providers, "_get_local_constants", hints))
            forget()
            stack.callback(forget)
        yield
