"""Results of claims, as the commands print them."""

import shlex
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import ParamSpec, TypeVar

from rich.text import Text

from superlevel.certificate.statements import laid_out
from superlevel.claims import Verdict
from superlevel.claims.proof_lines import as_text
from superlevel.claims.verdicts import EVIDENCE_MEANINGS, VERDICT_MEANINGS
from superlevel.cli.output import print_table, say
from superlevel.notation import Lemma
from superlevel.runner import Counterexample, Entry, Result, Unsaved, Verification
from superlevel.runner.cases.display import Failure
from superlevel.runner.saved import files
from superlevel.wording import capitalised, counted, printable

T = TypeVar("T")
P = ParamSpec("P")

_ORIGINS = {
    "given": "The case, as given in the claim",
    "found": "The case, as found and shrunk",
    "saved": "The case, as saved",
}


def even_if_unsaved(
    work: Callable[P, T], *args: P.args, **options: P.kwargs
) -> tuple[T, Unsaved | None]:
    """What it found, and any error in saving that. A command prints the first before it raises."""
    try:
        return work(*args, **options), None
    except Unsaved as error:
        return error.found, error


def _under_headings(items: Sequence[T], entry_of: Callable[[T], Entry]) -> Iterator[list[T]]:
    """The sources' claims, ours about them, and the catalogue, each after printing its heading."""
    groups: list[list[T]] = [[], [], []]
    for item in items:
        entry = entry_of(item)
        is_classic = entry.module and entry.id.startswith("classics/")
        groups[2 if is_classic else entry.claim.ours].append(item)
    headings = [
        "Stated by their sources:" if groups[1] or groups[2] else "",
        "Stated by this project, and not by the sources' authors:",
        "Classic lemmas, and tempting beliefs that none of their sources holds:",
    ]
    gap = ""
    for heading, group in zip(headings, groups, strict=True):
        if group:
            if heading:
                say(gap + heading)
            yield group
            gap = "\n"


def print_entries(entries: Sequence[Entry], with_statements: bool) -> None:
    for entry in chain.from_iterable(_under_headings(entries, lambda entry: entry)):
        claim = entry.claim
        names = ", ".join(assumption.name for assumption in claim.assumes)
        details = [claim.source, names and f"may drop: {names}"]
        if isinstance(claim, Lemma):
            details[:0] = [claim.title, claim.text if with_statements else ""]
        say("\n    ".join([entry.id, *filter(None, details)]))


def seed_line(seed: int, interrupted: bool) -> str:
    return f"Seed {seed}.{' Interrupted.' if interrupted else ''}"


def _verdict(result: Result) -> Text:
    if result.as_expected:
        return Text(result.verdict, "magenta" if result.verdict.is_finding else "green")
    return Text(f"{result.verdict} (!)", "bold red")


def _cases(result: Result) -> str:
    origin = result.counterexample.origin if result.counterexample else "found"
    return str(result.cases) if origin == "found" else f"{result.cases} {origin}"


def _evidence(result: Result) -> str | None:
    if result.verdict is Verdict.ERROR or not (result.cases or result.methods):
        return None
    added = [kind for kind in ("symbolic", "certificates") if kind in result.methods[1:]]
    return " + ".join([result.evidence, *added])


def _print_claims(results: list[Result]) -> None:
    searched = any(result.searched for result in results)
    headers = ["claim", "verdict", "evidence", "cases", "nontrivial"]
    rows = [
        [
            result.id,
            _verdict(result),
            _evidence(result),
            *([None] * 2 if result.proof else [result.cases, result.nontrivial]),
            *[result.searched] * searched,
            f"{sum(result.mutants.values())}/{len(result.mutants)}" if result.mutants else None,
        ]
        for result in results
    ]
    print_table([*headers, *["searched"] * searched, "mutants"], rows)


def _has_details(result: Result, alone: bool) -> bool:
    """The report has the proofs and tightest cases of a long run of shipped claims."""
    shipped = result.entry.module is not None
    if (result.tightest or result.proof) and not result.dropped and (alone or not shipped):
        return True
    is_shipped_lemma = shipped and isinstance(result.entry.claim, Lemma)
    return bool(result.remarks or result.undecided) and not is_shipped_lemma


def print_summary(run: Verification) -> None:
    for group in _under_headings(run.claims, lambda result: result.entry):
        _print_claims(group)
    if any(each.searched and isinstance(each.entry.claim, Lemma) for each in run.claims):
        say("A lemma's search is in floats, which propose cases and decide nothing.")
    dropped = [result for claim in run.claims for result in claim.without]
    if dropped:
        say()
        print_table(
            ["claim", "without", "verdict", "evidence", "cases"],
            [
                [each.id, each.dropped, _verdict(each), _evidence(each), _cases(each)]
                for each in dropped
            ],
        )
    for result in run.claims + dropped:
        if not result.as_expected or _has_details(result, alone=len(run.claims) == 1):
            say(f"\n{describe(result)}")


def describe(result: Result) -> str:
    return printable("\n".join(_lines(result)))


def _relation(comparison: Failure) -> str:
    left, right = str(comparison.left), str(comparison.right)
    if comparison.sides and "\n" not in left + right:
        one, other = comparison.sides
        return f"{one} {comparison.relation} {other}, where {one} is {left} and {other} is {right}"
    if comparison.sides:
        left, right = f"{comparison.sides[0]}:\n{left}", f"{comparison.sides[1]}:\n{right}"
    return ("\n" if "\n" in left + right else " ").join([left, str(comparison.relation), right])


def _certified(result: Result) -> Iterator[str]:
    for issued in result.certificates:
        place = f"\n  {issued.path}" if issued.path else ""
        yield f"Certified: {laid_out(issued.statement)}{place}"


def _lines(result: Result) -> Iterator[str]:
    name = result.id + (f" without '{result.dropped}'" if result.dropped else "")
    is_lemma = isinstance(result.entry.claim, Lemma)
    cases = counted(result.cases, "exact case" if is_lemma else "case")
    further = f", and {result.searched:,} more in a search" if result.searched else ""
    further *= not is_lemma
    if result.verdict is Verdict.PROVED:
        yield f"{name}: proved, for every finite MDP."
        yield from as_text(result.proof)
        yield from _certified(result)
    elif result.verdict is Verdict.HELD:
        cases += f", {result.nontrivial:,} nontrivial{further}"
        left_out = f", but for {result.undecided:,} undecided" if result.undecided else ""
        yield f"{name}: held on {cases}{left_out}. That is not a proof."
        if is_lemma and result.searched:
            yield f"A search in floats tried {result.searched:,} more, and led to no exact failure."
    elif is_lemma:
        meaning = f" ({VERDICT_MEANINGS[result.verdict]})" * result.verdict.is_finding
        yield f"{name}: {result.verdict}{meaning}."
    else:
        meaning = VERDICT_MEANINGS[result.verdict]
        yield f"{name}: {result.verdict} ({meaning}); {cases} tried{further}."
    if result.reason:
        yield capitalised(result.reason)
    if result.counterexample:
        yield from _finding(result, result.counterexample)
    for each in result.tightest:
        ratio = f", a ratio of {each.ratio}" if each.ratio else ""
        yield f"Tightest for '{each.comparison.description}': {_relation(each.comparison)}{ratio}"
        yield textwrap.indent(each.text, "  ")
    if result.undecided:
        why, _, case = result.undecided_case.partition("\n")
        yield f"Undecided cases: {result.undecided:,}. On this one, {why}"
        yield textwrap.indent(case, "  ")
    yield from result.remarks


def _finding(result: Result, found: Counterexample) -> Iterator[str]:
    if found.failure and found.failure.relation:
        needed = _relation(found.failure)
        yield ("It would need\n" if "\n" in needed else "It would need ") + needed
    yield f"\n{_ORIGINS[found.origin]}:\n{textwrap.indent(found.text, '  ')}\n"
    if result.verdict is not Verdict.ERROR:
        yield f"Evidence: {result.evidence} ({EVIDENCE_MEANINGS[result.evidence]})"
    for argument in result.arguments:
        yield f"This rests on an argument that no program checked: {argument}"
    yield from _certified(result)
    if "certificates" in result.methods and not isinstance(result.entry.claim, Lemma):
        yield "The checker vouches for those statements. The step to the verdict is the check's."
    if found.path:
        own_file = [str(result.entry.file)] if result.entry.file else []
        yield f"Replay:  superlevel replay {shlex.join([str(found.path), *own_file])}"
        for label, path in zip(("pytest: ", "LaTeX:  "), files.companions(found.path), strict=True):
            if path.is_file():
                yield f"{label} {path}"
    elif found.encoded is None:
        yield "It cannot be saved: a saved case holds numbers, text, collections, MDPs and records."
