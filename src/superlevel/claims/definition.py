"""Claims and their assumptions."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from hypothesis.strategies import SearchStrategy

from superlevel.claims.evidence import Evidence
from superlevel.claims.mutants import mutated
from superlevel.claims.named_inputs import ByName, Inputs, NamedCheck, Part, takes_named_inputs
from superlevel.claims.verdicts import Verdict
from superlevel.errors import InputError

Check = Callable[[Any, Evidence], None]
Symbolic = Callable[[Evidence], None]


@dataclass(frozen=True, kw_only=True)
class Assumption:
    """A named hypothesis of a claim, which a search may drop.

    `holds` is asked again of every case. `without` draws cases that are free to break this
    assumption and those in `also_drops`, and that keep all the others; only the cases that do
    break it count. With `inputs`, `instead` says only which of them to draw another way. `given`
    lists fixed cases. `check` decides the same statement on such cases, if the claim's own check
    needs the assumption. `expects` is the verdict known for the claim without it.
    """

    name: str
    meaning: str = ""
    holds: Callable[..., bool]
    without: SearchStrategy[Any] | None = None
    instead: Mapping[str, Part] = field(default_factory=dict)
    check: Callable[..., Any] | None = None
    given: Sequence[Any] = ()
    also_drops: Sequence[str] = ()
    expects: str | None = None

    def __post_init__(self) -> None:
        if not self.instead:
            _require_cases(self.without, self.given, "an assumption", "without")


def _require_cases(strategy: object, given: Sequence[Any], owner: str, name: str) -> None:
    if strategy is None and not given:
        raise InputError(f"{owner} needs `{name}` to draw from, or `given` cases")
    if strategy is not None and not isinstance(strategy, SearchStrategy):
        raise InputError(f"`{name}` must be a Hypothesis strategy, such as strategies.mdps()")


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement, the cases to try it on, and a check that records what it finds on one case.

    `statement` is plain text with LaTeX between dollar signs. `cases` draws cases, and `given`
    lists fixed ones, which are reported as given rather than found; a claim needs at least one of
    the two. `symbolic` runs once, to record identities that cover whole shapes. A mutant is a
    plausible wrong version of `check`, which must reach another verdict on some case. `notes`
    tell a reader about errata and caveats. `ours` marks a statement that this project makes about
    a source, and that its authors did not. A check that spends over `timeout` seconds on one case
    is cut off.
    """

    statement: str
    check: Check
    cases: SearchStrategy[Any] | None = None
    given: Sequence[Any] = ()
    source: str = ""
    title: str = ""
    assumes: Sequence[Assumption] = ()
    mutants: Mapping[str, Check] = field(default_factory=dict)
    symbolic: Symbolic | None = None
    expects: str = "held"
    notes: Sequence[str] = ()
    ours: bool = False
    timeout: float | None = None

    def __post_init__(self) -> None:
        _require_cases(self.cases, self.given, "a claim", "cases")
        for expected in (self.expects, *(a.expects for a in self.assumes if a.expects)):
            if expected not in list(Verdict):
                raise InputError(f"`expects` is {expected!r}; use one of {', '.join(Verdict)}")
        if self.timeout is not None and not 0 < self.timeout < 10**8:
            raise InputError("`timeout` must be a positive number of seconds")
        for assumption in self.assumes:
            if assumption.instead:
                raise InputError(
                    f"the assumption {assumption.name!r} needs named inputs: write "
                    "@claim(inputs(mdp=...)) above a check whose first parameter is `evidence`"
                )
        names = [assumption.name for assumption in self.assumes]
        if len(set(names)) < len(names):
            raise InputError("two assumptions of one claim share a name")

    @cached_property
    def hypothesis_explicit_examples(self) -> list[Any]:
        """What `@example` left on the check. Above `@claim`, it adds to this list instead."""
        return list(getattr(self.check, "hypothesis_explicit_examples", ()))

    @property
    def fixed_cases(self) -> list[Any]:
        """The `given` cases, and those of `@example`."""
        examples = [each for each in self.hypothesis_explicit_examples if not each.raises]
        if isinstance(self.check, NamedCheck):
            names = self.check.names[1:]
            named = (dict(zip(names, each.args, strict=False)) | each.kwargs for each in examples)
            return [*self.given, *named]
        arguments = [(*each.args, *each.kwargs.values()) for each in examples]
        if any(len(values) != 1 for values in arguments):
            raise InputError("`@example` on a claim takes the whole case as its one argument")
        return [*self.given, *(case for (case,) in arguments)]

    def mutant(self, description: str, **parts: Any) -> None:
        """Add a mutant: the check, with other functions or values under these names.

        For the name of an input, give a function of the real inputs.
        """
        object.__setattr__(
            self, "mutants", {**self.mutants, description: mutated(self.check, parts)}
        )

    def on_symbols(self, symbolic: Symbolic) -> Symbolic:
        """Decorates the claim's `symbolic` part, so that it can stand below the statement."""
        object.__setattr__(self, "symbolic", symbolic)
        return symbolic

    def assumption(self, name: str) -> Assumption:
        for assumption in self.assumes:
            if assumption.name == name:
                return assumption
        known = ", ".join(assumption.name for assumption in self.assumes) or "none"
        raise InputError(f"the claim has no assumption {name!r}; it has: {known}")


def unmarked(value: Any) -> tuple[Claim | None, list[Any]]:
    """The claim that a module's variable holds, if any, and its pytest marks.

    A mark above `@claim` takes the claim for one more argument. Only types are looked at, since
    `isinstance` would wake a lazy object such as Django's settings.
    """
    if issubclass(type(value), Claim):
        return value, list(getattr(value.check, "pytestmark", ()))
    if type(value).__name__ == "MarkDecorator" and value.args:
        found, marks = unmarked(value.args[-1])
        return found, [*marks, SimpleNamespace(**vars(value.mark) | {"args": value.args[:-1]})]
    return None, []


def claim(
    cases: SearchStrategy[Any] | Inputs | None = None, **details: Any
) -> Callable[[Callable[..., Any]], Claim]:
    """Make a Claim of a check, whose docstring is the statement. `details` are Claim's fields.

    A check whose first parameter is `evidence` takes its inputs by name, and so do its
    assumptions. In the docstring, each paragraph after a line `Notes:` is a note.
    """

    def decorate(check: Callable[..., Any]) -> Claim:
        fields = _words(inspect.getdoc(check) or check.__name__) | details
        if takes_named_inputs(check):
            check = named = NamedCheck(check)
            fields["assumes"] = [_by_name(each, named, cases) for each in fields.get("assumes", ())]
        strategy = cases.strategy if isinstance(cases, Inputs) else cases
        return Claim(**fields, cases=strategy, check=check)

    return decorate


def _words(docstring: str) -> dict[str, Any]:
    statement, _, notes = docstring.partition("\nNotes:\n")
    paragraphs = filter(str.strip, re.split(r"\n\s*\n", notes))
    return {
        "statement": " ".join(statement.split()),
        "notes": tuple(" ".join(paragraph.split()) for paragraph in paragraphs),
    }


def _by_name(assumption: Assumption, check: NamedCheck, cases: object) -> Assumption:
    """The assumption in terms of whole cases, which is how the runner uses it."""
    holds = ByName(assumption.holds)
    changed: dict[str, Any] = {"holds": lambda case: holds.given(check.inputs_of(case))}
    if assumption.check:
        own = NamedCheck(assumption.check)
        changed["check"] = lambda case, evidence: own(dict(check.inputs_of(case)), evidence)
    if assumption.instead and isinstance(cases, Inputs):
        changed |= {"without": cases.replacing(**assumption.instead).strategy, "instead": {}}
    return replace(assumption, **changed)
