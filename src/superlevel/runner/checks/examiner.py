"""One case through one check."""

import math
import secrets
import time
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from flint import ctx
from hypothesis.errors import InvalidArgument, UnsatisfiedAssumption

from superlevel.certificate import Certificate
from superlevel.claims import Check, Evidence, Verdict
from superlevel.claims.sides import BadComparison
from superlevel.claims.verdicts import EVIDENCE_MEANINGS
from superlevel.errors import InputError, Rejected, explain, place_of
from superlevel.notation import Lemma
from superlevel.runner.cases import codec, display
from superlevel.runner.catalogue import Entry
from superlevel.runner.guards import Stuck, allow_assume, inside_hypothesis, protected, within
from superlevel.runner.results import Counterexample, Issued, Origin, Result

_TIMEOUT, _SHIPPED_TIMEOUT = 30.0, 1800.0  # some shipped checks are long simulations
_GRACE = 5.0  # seconds past a search's deadline at which a check is cut off
_PRECISIONS = (256, 2048)  # bits, for the further runs of a check whose balls overlap


@dataclass(frozen=True)
class CaseOutcome:
    """`cause` is the type of the exception behind an error."""

    case: Any
    verdict: Verdict
    evidence: Evidence
    reason: str = ""
    cause: type | None = None

    @property
    def raises_doubt(self) -> bool:
        """Whether an undecided case is more than an equality that balls cannot confirm."""
        overlapping = self.evidence.overlapping
        return bool(self.evidence.why_undecided) or not all(c.is_near_equality for c in overlapping)

    def fails_like(self, other: "CaseOutcome") -> bool:
        """Shrinking keeps to this, or it would slide to a weaker kind of failure."""
        return (self.verdict, self.cause) == (other.verdict, other.cause)


def chosen_seed(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else seed


class Examiner:
    """A claim, as stated or with one assumption dropped."""

    def __init__(self, entry: Entry, dropped: str | None, seed: int) -> None:
        self.entry, self.dropped, self.seed = entry, dropped, seed
        self.claim = entry.claim
        self.own_seed = zlib.crc32(f"{seed} {entry.id} {dropped}".encode())
        self._broken = self.claim.assumption(dropped) if dropped else None
        free = {dropped, *self._broken.also_drops} if self._broken else set()
        self._kept = [a for a in self.claim.assumes if a.name not in free]
        self.expects = (self._broken or self.claim).expects
        if isinstance(self.claim, Lemma):  # without a hypothesis, it is just another lemma
            self.claim, self._broken, self._kept = self.claim.without(dropped), None, []
        self.strategy = self._broken.without if self._broken else self.claim.cases
        self.given = self._broken.given if self._broken else self.claim.fixed_cases
        self.timeout = self.claim.timeout or (_SHIPPED_TIMEOUT if entry.module else _TIMEOUT)
        self._needs_hypothesis = False
        allow_assume()

    def examine(
        self, case: Any, mutant: Check | None = None, deadline: float = math.inf
    ) -> CaseOutcome | None:
        """None if the case does not count, since it keeps the dropped assumption or is skipped."""
        seconds = min(self.timeout, max(deadline - time.time(), 0) + _GRACE)
        try:
            return within(seconds, lambda: self._decided(case, mutant))
        except Stuck as stuck:
            reason = f"the check was still running on this case after {seconds:.3g} s"
            hint = "; the claim's `timeout` can allow more" if seconds == self.timeout else ""
            return CaseOutcome(
                case, Verdict.ERROR, Evidence(), reason + place_of(stuck) + hint, Stuck
            )

    def _decided(self, case: Any, mutant: Check | None) -> CaseOutcome | None:
        outcome = self._run(case, mutant)
        if outcome and outcome.cause is InvalidArgument and not self._needs_hypothesis:
            self._needs_hypothesis = True
            outcome = self._run(case, mutant)
        for bits in _PRECISIONS:
            if outcome and outcome.verdict is Verdict.INCONCLUSIVE and outcome.evidence.overlapping:
                with ctx.workprec(max(bits, ctx.prec)):
                    outcome = self._run(case, mutant)
        return outcome

    def _run(self, case: Any, mutant: Check | None) -> CaseOutcome | None:
        evidence = Evidence(self.own_seed)
        check = mutant or (self._broken and self._broken.check) or self.claim.check
        try:
            if mutant is None:
                if self._broken and self._broken.holds(protected(case)):
                    return None
                if broken := [kept.name for kept in self._kept if not kept.holds(protected(case))]:
                    reason = f"the case breaks the assumption '{broken[0]}', which is not dropped"
                    return CaseOutcome(case, Verdict.ERROR, evidence, reason)
            call: Callable[[], Any] = partial(check, protected(case), evidence)
            returned = inside_hypothesis(call) if self._needs_hypothesis else call()
            said_no = isinstance(returned, bool | np.bool_) and not returned
            if said_no and evidence.verdict is Verdict.HELD and evidence.is_nontrivial:
                raise BadComparison("the check returned False; pass that to evidence.conclude")
            return CaseOutcome(case, evidence.verdict, evidence, _reason(evidence))
        except UnsatisfiedAssumption:
            if evidence.failure is None:  # what failed before the `assume` still counts
                return None
            return CaseOutcome(case, evidence.verdict, evidence, _reason(evidence))
        except (BadComparison, Rejected) as error:
            return CaseOutcome(case, Verdict.ERROR, evidence, str(error), type(error))
        except (Exception, SystemExit) as error:
            reason = f"the check raised {explain(error)}"
            return CaseOutcome(case, Verdict.ERROR, evidence, reason, type(error))

    def examine_symbolic(self) -> CaseOutcome | None:
        symbolic = None if self.dropped else self.claim.symbolic
        if symbolic is None:
            return None
        self.timeout, per_case = max(self.timeout, 10 * _TIMEOUT), self.timeout
        outcome = self.examine(None, lambda _, evidence: symbolic(evidence))
        self.timeout = per_case
        return outcome

    def result(self, verdict: Verdict, reason: str = "") -> Result:
        return Result(self.entry, self.dropped, self.seed, verdict, reason)

    def drawing_failed(self, error: Exception) -> Result:
        return self.result(Verdict.ERROR, f"drawing a case raised {explain(error)}")

    def finding(self, outcome: CaseOutcome, origin: Origin) -> Result:
        """A result that rests on this one case."""
        evidence = outcome.evidence
        result = self.result(outcome.verdict, outcome.reason)
        result.cases, result.nontrivial = 1, int(evidence.is_nontrivial)
        result.arguments, result.tests = evidence.arguments, evidence.tests
        result.data = evidence.data
        if outcome.verdict is not Verdict.ERROR:
            result.methods = in_order(evidence.methods)
            result.certificates = issued(evidence.certificates)
        if outcome.verdict is Verdict.UNDEFINED and isinstance(self.claim, Lemma):
            result.methods = ["exact"]  # superlevel found that itself; no check asserted it
        if outcome.verdict.is_finding:
            result.counterexample = self._counterexample(outcome, origin)
        return result

    def _counterexample(self, outcome: CaseOutcome, origin: Origin) -> Counterexample:
        case = outcome.case
        try:
            encoded = codec.encode(case)
            codec.decode(encoded, self.entry)
        except (codec.Unsavable, InputError):
            encoded = None
        sizes = (
            (getattr(item, "states", None), getattr(item, "actions", None))
            for item in codec.contents(case)
        )
        states, actions = next((s for s in sizes if set(map(type, s)) == {int}), (None, None))
        if isinstance(self.claim, Lemma) and isinstance(case, dict):
            states, actions = case.get("states"), case.get("actions")
        failed = None if outcome.verdict is Verdict.ERROR else outcome.evidence.failure
        shown = outcome.evidence.shown
        failure = display.as_failure(failed, shown) if failed else None
        text, latex = (show(shown or case) for show in (display.as_text, display.as_latex))
        return Counterexample(origin, text, latex, encoded, states, actions, failure, shown=shown)


def _reason(evidence: Evidence) -> str:
    if failed := evidence.failure:
        what = "false" if evidence.verdict is Verdict.REFUTED else "this step fails"
        return f"{what}: {failed.description}"
    if failed_tests := [test for test in evidence.tests if not test.passed]:
        return f"this test fails: {failed_tests[0].description}; {failed_tests[0].observed}"
    overlapping = evidence.overlapping
    undecided = f"the balls overlap: {overlapping[0].description}" if overlapping else ""
    return evidence.why_undefined or evidence.why_undecided or undecided


def in_order(methods: set[str]) -> list[str]:
    return [method for method in EVIDENCE_MEANINGS if method in methods]


def issued(certificates: Iterable[Certificate]) -> list[Issued]:
    return [Issued(each.kind, each.statement, each.to_json()) for each in certificates]
