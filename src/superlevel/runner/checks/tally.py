"""What a run keeps of the cases that did not fail: counts, the tightest ones, and notes."""

from collections import Counter
from dataclasses import dataclass, field, replace

from superlevel.certificate import Certificate
from superlevel.claims import Evidence, Verdict
from superlevel.claims.comparisons import Comparison, Slack
from superlevel.runner.cases import codec, display
from superlevel.runner.cases.display import Tightest
from superlevel.runner.cases.sources import Drawn
from superlevel.runner.checks.examiner import CaseOutcome, Examiner, in_order, issued
from superlevel.runner.results import Result
from superlevel.tabular import MDP
from superlevel.tabular.structure import model_class

SMALL_QUOTA = 40  # what "held" needs from a search, or with an assumption dropped
_FOLLOWED, _SHOWN = 100, 8  # inequalities, since a check may word each case's differently


@dataclass(frozen=True)
class Closest:
    """Where one inequality came nearest to failing. `drawn` is None for a given case."""

    slack: Slack
    drawn: Drawn | None
    found: tuple[Comparison, object] | Tightest

    def shown(self) -> Tightest:
        if isinstance(self.found, Tightest):
            return self.found
        return display.as_tightest(*self.found, self.slack.entry)

    def portable(self) -> "Closest":
        """Without the case itself, which may not pickle."""
        return Closest(self.slack, self.drawn and replace(self.drawn, case=None), self.shown())


def closest_in(outcome: CaseOutcome, drawn: Drawn | None) -> dict[str, Closest]:
    found: dict[str, Closest] = {}
    for comparison in outcome.evidence.conclusions:
        if comparison.slacks and comparison.relation != "!=":
            slack, known = min(comparison.slacks), found.get(comparison.description)
            if known is None or slack < known.slack:
                found[comparison.description] = Closest(slack, drawn, (comparison, outcome.case))
    return found


@dataclass
class Tally:
    """The distinct cases of a run, by fingerprint.

    `doubt` is why the claim cannot be said to hold. A case on which narrow balls overlap, where
    the relation allows equality, raises no doubt: it is left out, and counted as `undecided`.
    """

    seen: set[int] = field(default_factory=set)
    nontrivial: set[int] = field(default_factory=set)
    undecided: set[int] = field(default_factory=set)
    methods: set[str] = field(default_factory=set)
    closest: dict[str, Closest] = field(default_factory=dict)
    doubt: str = ""
    undecided_case: str = ""
    uncertified: bool = False

    def add(self, outcome: CaseOutcome, fingerprint: int, drawn: Drawn | None = None) -> None:
        self.seen.add(fingerprint)
        evidence = outcome.evidence
        if outcome.verdict is Verdict.INCONCLUSIVE:
            self.undecided.add(fingerprint)
            if not self.doubt and (outcome.raises_doubt or not self.undecided_case):
                self.doubt = outcome.reason if outcome.raises_doubt else ""
                shown = display.as_text(evidence.shown or outcome.case)
                self.undecided_case = f"{outcome.reason}\n{shown}"
        elif evidence.is_nontrivial:
            self.nontrivial.add(fingerprint)
            self.methods |= evidence.methods
            self.uncertified = self.uncertified or not evidence.certificates
            if outcome.verdict is Verdict.HELD:
                self._follow(closest_in(outcome, drawn))

    def _follow(self, candidates: dict[str, Closest]) -> None:
        for description, candidate in candidates.items():
            known = self.closest.get(description)
            if candidate.slack[:2] < known.slack[:2] if known else len(self.closest) < _FOLLOWED:
                self.closest[description] = candidate

    def merge(self, other: "Tally") -> None:
        self.seen |= other.seen
        self.nontrivial |= other.nontrivial
        self.undecided |= other.undecided
        self.methods |= other.methods
        self._follow(other.closest)
        if not self.doubt and (other.doubt or not self.undecided_case):
            self.doubt, self.undecided_case = other.doubt, other.undecided_case
        self.uncertified = self.uncertified or other.uncertified

    def keep_tightest(self) -> None:
        kept = sorted(self.closest, key=lambda name: self.closest[name].slack[:2])[:_SHOWN]
        self.closest = {name: each for name, each in self.closest.items() if name in kept}

    def portable(self) -> "Tally":
        self.keep_tightest()
        return replace(self, closest={name: each.portable() for name, each in self.closest.items()})

    def summary(self, examiner: Examiner, quota: int) -> Result:
        """The result of a run without a finding."""
        if self.doubt:
            result = examiner.result(Verdict.INCONCLUSIVE, f"undecided on a case: {self.doubt}")
        elif len(self.undecided) > len(self.nontrivial):
            result = examiner.result(Verdict.INCONCLUSIVE, "the balls overlap on most cases")
        elif len(self.nontrivial) < quota:
            reason = f"only {len(self.nontrivial)} distinct nontrivial cases; {quota} are needed"
            result = examiner.result(Verdict.INCONCLUSIVE, reason)
        else:
            statistical = "statistical" in self.methods
            result = examiner.result(Verdict.CONSISTENT if statistical else Verdict.HELD)
        partly = {"certified", "certificates"} if self.uncertified else set()
        result.methods = in_order(self.methods - partly)
        result.undecided, result.undecided_case = len(self.undecided), self.undecided_case
        self.keep_tightest()
        result.tightest = [each.shown() for each in self.closest.values()]
        return self.counted(result)

    def counted(self, result: Result) -> Result:
        result.cases = max(len(self.seen), result.cases)
        result.nontrivial = max(len(self.nontrivial), result.nontrivial)
        return result


class Observations:
    """What a report shows of the cases that held: classes, arguments, and sample certificates."""

    def __init__(self) -> None:
        self.classes: Counter[str] = Counter()
        self.hard: Counter[str] = Counter()
        self.kept = Evidence()
        self._samples: dict[str, Certificate] = {}
        self._cases = 0

    def add(self, outcome: CaseOutcome) -> None:
        evidence, kept = outcome.evidence, self.kept
        if not evidence.is_nontrivial:
            return
        models = (item for item in codec.contents(outcome.case) if isinstance(item, MDP))
        if label := evidence.label or next(map(model_class, models), None):
            self.classes[label] += 1
        if evidence.difficulty:
            self.hard[evidence.difficulty[0]] += evidence.difficulty[1]
        # Hypothesis starts with the plainest cases, whose certificates say the least.
        self._cases += 1
        newest = {certificate.kind: certificate for certificate in reversed(evidence.certificates)}
        early = self._cases <= 2
        self._samples = self._samples | newest if early else newest | self._samples
        kept.arguments += [words for words in evidence.arguments if words not in kept.arguments]
        kept.shapes += [shape for shape in evidence.shapes if shape not in kept.shapes]
        kept.tests += evidence.tests
        kept.data = evidence.data | kept.data

    def annotate(self, result: Result) -> None:
        result.classes = dict(sorted(self.classes.items()))
        result.hard = dict(self.hard)
        if not result.verdict.is_finding:
            result.certificates = issued(self._samples[kind] for kind in sorted(self._samples))
            result.arguments, result.shapes = self.kept.arguments, self.kept.shapes
        if result.verdict is not Verdict.ERROR:
            result.tests = self.kept.tests or result.tests
        result.data = self.kept.data | result.data
