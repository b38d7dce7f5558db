"""`check`: the trusted checker on a file, and whether the certificate is about a given model."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from superlevel import checker
from superlevel.certificate import Certificate, format_1
from superlevel.checker import Invalid, documents, reading
from superlevel.checker.mdp.chain import mixed_row
from superlevel.checker.mdp.model import Model, read_model
from superlevel.checker.refusal import need
from superlevel.errors import InputError

if TYPE_CHECKING:
    from superlevel.tabular import MDP

_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@dataclass(frozen=True)
class Checked:
    """`statement` is what a valid certificate establishes, or why an invalid one is refused.

    `relied_on` lists the checker's files that a valid one needs; it passes without the others.
    """

    path: Path
    valid: bool
    statement: str
    relied_on: tuple[str, ...] = ()


def check(
    path: str | Path, model: "MDP | None" = None, *, save_as: str | Path | None = None
) -> Checked:
    """A certificate of any format. If it is valid, `save_as` receives it in today's format."""
    try:
        stored = document = documents.read(path)
        if format_1.is_format_1(stored):
            document = format_1.translated(stored).document
        statement = checker.check(document)
        if model is not None:
            _need_about(stored["kind"], stored["problem"], model)
    except Invalid as reason:
        return Checked(Path(path), False, str(reason))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    kind = document["kind"]
    if save_as is not None:
        Certificate(kind, document["problem"], document["witness"]).save(save_as)
    if kind != stored["kind"]:
        statement += f" These formulas were supplied for the earlier kind {stored['kind']}."
    statement += f" {documents.digest(stored['problem'])}"
    return Checked(Path(path), True, statement, trusted_files(kind))


@cache
def trusted_files(kind: str) -> tuple[str, ...]:
    """The checker's files that its command loads for this kind: a rule's, and what those import."""
    root = Path(checker.__file__).parent
    rule = root / f"{checker.KINDS[kind][0].strip('.').replace('.', '/')}.py"
    files = [root / "__main__.py", rule]
    for file in files:
        needed = [file.with_name("__init__.py"), *_imported_by(file)]
        files += dict.fromkeys(other for other in needed if other not in files)
    return tuple(sorted(file.relative_to(root).as_posix() for file in files))


def _imported_by(file: Path) -> Iterator[Path]:
    """The checker imports its own files relatively, at the top."""
    for dots, module, names in _IMPORT.findall(file.read_text("utf-8")):
        source = file.parents[len(dots) - 1].joinpath(*module.split("."))
        places = [source] * bool(module) + [source / name for name in re.findall(r"\w+", names)]
        yield from filter(Path.is_file, (place.with_suffix(".py") for place in places))


def _need_about(kind: str, problem: dict[str, Any], mdp: "MDP") -> None:
    """Compare as much of the model as the certificate speaks of."""
    other = "the certificate is about another model"
    need("model" in problem, "the certificate is not about a tabular model")
    order = _matching_choices(read_model(problem["model"]), mdp)
    if order is None:
        raise Invalid(f"{other}: its transitions differ")
    if "rewards" in problem:
        rewards = _fractions(problem["rewards"])
        same = [rewards[choice] for choice in order] == mdp.reward_vector
        need(same, f"{other}: its rewards differ")
    # Values are stated for each state. Any other discounted return has a start, uniform by default.
    if "initial" in problem or ("discount" in problem and not kind.startswith("value/")):
        uniform = [Fraction(1, mdp.states)] * mdp.states
        stated_start = _fractions(problem["initial"]) if "initial" in problem else uniform
        need(stated_start == mdp.start, f"{other}: its initial distribution differs")


def _matching_choices(stated: Model, mdp: "MDP") -> Sequence[int] | None:
    """The certificate's number for each choice of the model, if the two kernels are the same.

    A certificate may list actions and successors in any order, and weights in any terms.
    """
    if all(getattr(stated, name) == listed for name, listed in mdp.model_document().items()):
        return range(mdp.choices)
    if stated.first_choice != mdp.first_choice.tolist():
        return None
    by_action = stated.action.__getitem__
    order = [c for s in range(stated.states) for c in sorted(stated.choices_of(s), key=by_action)]
    for choice, (_, action), expected in zip(order, mdp.pairs, mdp.rows, strict=True):
        row = mixed_row(stated, {choice: 1})
        common = math.gcd(*row.values())
        if by_action(choice) != action or {t: w // common for t, w in row.items()} != expected:
            return None
    return order


def _fractions(vector: Any) -> list[Fraction]:
    numerators, denominator = reading.vector(vector, "a vector of the problem")
    return [Fraction(numerator, denominator) for numerator in numerators]
