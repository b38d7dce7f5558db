"""`verify` on a Python claim: its given and saved cases, its quota, its mutants, then a search."""

import math
import time
from dataclasses import replace

from superlevel.claims import Evidence, Verdict
from superlevel.errors import Rejected
from superlevel.runner.cases.codec import fingerprint
from superlevel.runner.checks.examiner import CaseOutcome, Examiner
from superlevel.runner.checks.tally import Observations, Tally
from superlevel.runner.guards import Stuck
from superlevel.runner.results import Result
from superlevel.runner.saved.earlier import Recalled, Saved, still_failing
from superlevel.runner.tapes.attempts import Explorer
from superlevel.runner.tapes.hypothesis_run import HypothesisRun
from superlevel.runner.tapes.rounds import hunt_by_work
from superlevel.runner.tapes.shrinking import SHRINKING_SECONDS, shrunk
from superlevel.runner.tapes.tightest import simplify_tightest

_DRAWS_PER_CASE, _SPARE_DRAWS = 20, 1500


class CheckRun:
    """`search` is in seconds of work."""

    def __init__(
        self, examiner: Examiner, quota: int, search: float, saved: tuple[Saved, ...]
    ) -> None:
        self.examiner, self.quota, self.search, self.saved = examiner, quota, search, saved
        self.tally, self.observations = Tally(), Observations()
        self.caught = dict.fromkeys(() if examiner.dropped else examiner.claim.mutants, False)
        self.hung: set[str] = set()
        self.searched = Tally()
        self.remarks: list[str] = []

    def run(self) -> Result:
        result = self._symbolic() or self._given() or self._saved_or_drawn() or self._summary()
        self.observations.annotate(result)
        result.mutants = self.caught
        survivors = [name for name, caught in self.caught.items() if not caught]
        if survivors and result.verdict == result.expects:
            result.reason = f"the check did not catch the mutant '{survivors[0]}'"
            result.verdict = result.verdict if result.verdict.is_finding else Verdict.INCONCLUSIVE
        result.searched = len(self.searched.seen - self.tally.seen)
        result.remarks += self.remarks
        return self.tally.counted(result)

    def _summary(self) -> Result:
        """The search's cases may cast doubt, or be the tightest, but do not fill the quota."""
        everything = replace(self.tally, seen=set(self.tally.seen))
        everything.merge(replace(self.searched, seen=set(), nontrivial=set(), undecided=set()))
        if self.searched.seen:
            simplify_tightest(self.examiner, everything, math.inf)
        result = everything.summary(
            self.examiner, 1 if self.examiner.strategy is None else self.quota
        )
        result.undecided = len(self.tally.undecided | self.searched.undecided)
        return result

    def _symbolic(self) -> Result | None:
        outcome = self.examiner.examine_symbolic()
        if not outcome:
            return None
        if outcome.verdict is not Verdict.HELD:
            return replace(self.examiner.finding(outcome, "given"), counterexample=None)
        self.tally.methods |= outcome.evidence.methods & {"symbolic", "argued"}
        self.observations.add(outcome)
        return None

    def _saved_or_drawn(self) -> Result | None:
        """A case saved from this very seed comes last, so that the seed repeats its first run."""
        recalled = list(still_failing(self.examiner, self.saved))
        self.remarks += [each.remark for each in recalled if not each.drawable]
        standing = [each for each in recalled if each.drawable]
        worst = max(standing, key=lambda each: each.outcome.verdict.rank, default=None)
        if worst and all(each.saved.document["seed"] != self.examiner.seed for each in standing):
            return self._recalled(worst)
        drawn = self._drawn()
        if worst and not (drawn and drawn.verdict.rank >= worst.outcome.verdict.rank):
            return self._recalled(worst)
        return drawn

    def _recalled(self, recalled: Recalled) -> Result:
        self._try_mutants(recalled.outcome)
        result = self.examiner.finding(recalled.outcome, "saved")
        if result.counterexample:
            result.counterexample.path = recalled.saved.path
        self.remarks += [recalled.remark] * recalled.file_changed
        return result

    def _given(self) -> Result | None:
        """A claim that expects a finding must have it on every given case."""
        expected = self.examiner.expects
        outcomes = [o for case in self.examiner.given if (o := self.examiner.examine(case))]
        for outcome in outcomes:
            self.tally.add(outcome, fingerprint(outcome.case))
            self._on_case(outcome)
        findings = [outcome for outcome in outcomes if outcome.verdict.is_finding]
        if not findings:
            return None
        worst = max(findings, key=lambda outcome: outcome.verdict.rank)
        if worst.verdict == expected and (odd := [o for o in outcomes if o.verdict != expected]):
            reason = f"a case given as a witness comes out {odd[0].verdict}, not {expected}"
            worst = CaseOutcome(odd[0].case, Verdict.ERROR, Evidence(), reason)
        result = self.examiner.finding(worst, "given")
        for other in findings:
            if other is not worst and other.fails_like(worst):
                further = self.examiner.finding(other, "given")
                result.certificates += further.certificates
                result.arguments += [a for a in further.arguments if a not in result.arguments]
        return result

    def _drawn(self) -> Result | None:
        """Explore drawn cases: the quota, then a search. Gives a finding, or fills the counts."""
        examiner = self.examiner
        if examiner.strategy is None:
            return None
        explorer = Explorer(examiner, examiner.own_seed)
        explorer.tally = self.tally
        drawing = HypothesisRun(explorer, self._on_case)
        try:
            drawing.run(examiner.own_seed, self.quota * _DRAWS_PER_CASE + _SPARE_DRAWS)
            if drawing.found:
                self._try_mutants(drawing.found.outcome)
                return shrunk(examiner, drawing.found, time.time() + SHRINKING_SECONDS)
            # More runs of a statistical test would only multiply its false alarms.
            if not self.search or "statistical" in self.tally.methods:
                return None
            result, in_time = hunt_by_work(examiner, self.search, self.searched)
        except Exception as error:
            return examiner.drawing_failed(error)
        if not in_time:
            self.remarks.append("The clock ended the search early, so a seed may not repeat it.")
        if result and self.caught and (outcome := result.case and examiner.examine(result.case)):
            self._try_mutants(outcome)
        return result

    def _on_case(self, outcome: CaseOutcome) -> bool:
        self.observations.add(outcome)
        self._try_mutants(outcome)
        return len(self.tally.nontrivial) >= self.quota and all(self.caught.values())

    def _try_mutants(self, real: CaseOutcome) -> None:
        """Caught means another verdict than the real check's, or a certificate refused."""
        unsure = (Verdict.ERROR, Verdict.INCONCLUSIVE)
        for name, caught in self.caught.items():
            if not caught and name not in self.hung and real.verdict not in unsure:
                mutated = self.examiner.examine(real.case, self.examiner.claim.mutants[name])
                if mutated and mutated.cause is Stuck:
                    self.hung.add(name)
                self.caught[name] = mutated is not None and (
                    mutated.cause is Rejected or mutated.verdict not in (real.verdict, *unsure)
                )
