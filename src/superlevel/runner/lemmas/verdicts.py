"""`verify` and `search` on a lemma: short searches and the prover by turns, then a long search."""

import itertools
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from superlevel.campaign import Workers
from superlevel.claims import Evidence, Verdict
from superlevel.errors import InputError, Rejected
from superlevel.notation import Lemma
from superlevel.prover.outcome import Outcome, prove
from superlevel.refuter import exact_cases
from superlevel.refuter.hunting import Hunt, Progress
from superlevel.refuter.judging import Finding
from superlevel.refuter.nearest import tightest_case
from superlevel.refuter.rounds import SECOND
from superlevel.runner.cases import codec, display
from superlevel.runner.cases.display import Tightest
from superlevel.runner.cases.sources import Drawn, Enough, sample
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.checks.tally import Tally
from superlevel.runner.lemmas.constants import proved, verdict_with_constant
from superlevel.runner.results import Origin, Result
from superlevel.runner.saved.earlier import Saved
from superlevel.statement import Relation, Statement
from superlevel.statement.typesetting import Typesetter

_FIRST_SEARCH = 0.12 * SECOND
# In all, once proved. A shipped lemma's notes already give the result of `tighten`.
_FOR_TIGHTNESS, _FOR_SHIPPED_TIGHTNESS = 0.5 * SECOND, 0.2 * SECOND
_DRAWS_PER_CASE = 3
_ROUNDS_PER_TASK = 6


class _LemmaRun:
    def __init__(self, examiner: Examiner, quota: int) -> None:
        self.examiner, self.quota = examiner, quota
        self.statement = cast(Lemma, examiner.claim).formula
        self.hunt, self.tally = Hunt(self.statement, examiner.own_seed), Tally()
        self.progress = self.hunt.progress

    def on_known(self, cases: Iterable[tuple[Any, Origin, Any]]) -> Result | None:
        """The first refutation among cases that are given or saved, each with its file."""
        for case, origin, path in cases:
            outcome = self.examiner.examine(case)
            fails = (Verdict.REFUTED, Verdict.ERROR if origin == "given" else None)
            if outcome and outcome.verdict in fails:
                result = self.examiner.finding(outcome, origin)
                if result.counterexample:
                    result.counterexample.path = path
                return result
        return None

    def search_and_prove(self, seconds: float) -> Outcome | None:
        """Most lemmas are settled at once by one or the other, so a slow proof waits its turn."""

        def fails_within(work: float) -> bool:
            return self.hunt.run(work).is_refuted or self.progress.is_undefined

        if fails_within(_FIRST_SEARCH):
            return None
        return prove(self.statement, is_hopeless=lambda: fails_within(min(seconds, 1) * SECOND))

    def _visit(self, case: Any) -> bool:
        """Whether that is enough."""
        if outcome := self.examiner.examine(case):
            self.tally.add(outcome, codec.fingerprint(case))
            self.progress.example = self.progress.example or case
            for relation in self.hunt.targets if outcome.verdict.is_finding else ():
                self.progress.note(self.hunt.judge.finding(relation, case))
            if outcome.verdict is Verdict.ERROR:
                raise Rejected(outcome.reason)
        return self.progress.is_refuted or len(self.tally.nontrivial) >= self.quota

    def draw(self) -> None:
        """Exact cases from Hypothesis and, if too few meet the hypotheses, from the search."""

        def visit(drawn: Drawn) -> bool:
            if self._visit(drawn.case):
                raise Enough
            return False

        if self.progress.is_refuted or self.examiner.strategy is None:
            return
        seed, limit = self.examiner.own_seed, _DRAWS_PER_CASE * self.quota
        sample(self.examiner.strategy, number=seed, limit=limit, visit=visit, file=None)
        if not self.progress.is_refuted and len(self.tally.nontrivial) < self.quota:
            any(map(self._visit, self.hunt.admitted_cases(rounds=8 + self.quota // 10)))

    def _found(self, finding: Finding) -> Result:
        with suppress(KeyboardInterrupt):
            finding = self.hunt.smallest(finding)
        outcome = self.examiner.examine(finding.case)
        if outcome is None:
            return self.examiner.result(Verdict.ERROR, "the lemma gave two verdicts on one case")
        return self.examiner.finding(outcome, "found")

    def summary(self, proving: Outcome | None = None) -> Result:
        examiner, progress = self.examiner, self.progress
        if progress.finding:
            result = self.tally.counted(self._found(progress.finding))
        elif progress.example is None and self.statement.hypotheses:
            result = examiner.result(Verdict.INCONCLUSIVE, self._unmet())
        elif proving and proving.is_proved and progress.example:
            result = proved(examiner, proving, progress.example)
        else:
            result = self._unsettled()
        if not result.verdict.is_finding:
            result.tightest = [
                each for r in self.statement.conclusions if (each := self._tightest(r))
            ]
        if proving and result.verdict in (Verdict.PROVED, Verdict.HELD):
            result.remarks += proving.remarks()
        elif proving and proving.is_proved and result.verdict is Verdict.PROOF_GAP:
            result.remarks.append("The prover reaches the conclusion without this step.")
        result.searched = progress.tried
        return result

    def _unsettled(self) -> Result:
        tally = self.tally
        if len(tally.nontrivial) < self.quota:
            # Where few cases exist, as for a statement about sizes alone, all of them are enough.
            return tally.summary(self.examiner, min(self.quota, 1 + len(tally.seen) // 2))
        # Plain cases are often equalities, which balls cannot confirm. They do not outvote a quota.
        result = replace(tally, undecided=set()).summary(self.examiner, self.quota)
        result.undecided = len(tally.undecided)
        return result

    def _tightest(self, relation: Relation) -> Tightest | None:
        member = self.progress.tightest.get(relation)
        case = member and relation.sign != "==" and tightest_case(self.hunt.judge, relation, member)
        if not case:
            return None
        evidence = Evidence()
        exact_cases.check(
            replace(self.statement, conclusions=(relation,), steps=()), case, evidence
        )
        return display.as_tightest(evidence.conclusions[0], evidence.shown, 0)

    def _unmet(self) -> str:
        setter, places = Typesetter.of(self.statement), cast(Lemma, self.examiner.claim).places
        listed = "; ".join(f"{setter.relation(h)} ({places[h]})" for h in self.statement.hypotheses)
        return (
            f"no case was found that meets the hypotheses: {listed}. If they can be met, define "
            "a quantity by its formula instead of assuming an equation about it."
        )


def _known_cases(examiner: Examiner, saved: Iterable[Saved]) -> Iterator[tuple[Any, Origin, Any]]:
    yield from ((case, "given", None) for case in examiner.given)
    for each in saved:
        with suppress(InputError):
            yield codec.decode(each.document["case"], examiner.entry), "saved", each.path


def verify_lemma(examiner: Examiner, quota: int, seconds: float, saved: Iterable[Saved]) -> Result:
    run = _LemmaRun(examiner, quota)
    if run.statement.constant is not None:
        return verdict_with_constant(examiner, seconds)
    if result := run.on_known(_known_cases(examiner, saved)):
        return result
    try:
        hunt, progress, proving = run.hunt, run.progress, run.search_and_prove(seconds)
        if proving and proving.is_proved:
            in_all = _FOR_SHIPPED_TIGHTNESS if examiner.entry.module else _FOR_TIGHTNESS
            hunt.run(in_all - progress.work)
            if (proving.is_complete and progress.example) or progress.finding:
                return run.summary(proving)
        if proving:  # only what has no proof can fail
            hunt.targets = [
                x for x in hunt.targets if x not in proving.attempt.proved
            ] or hunt.targets
        hunt.run(seconds * SECOND - progress.work)
        if not progress.is_undefined:
            run.draw()
        return run.summary(proving)
    except Rejected as error:
        return examiner.result(Verdict.ERROR, str(error))


@dataclass(frozen=True)
class _Rounds:
    statement: Statement
    seed: int
    numbers: range


def _play(task: _Rounds) -> Progress:
    hunt = Hunt(task.statement, task.seed)
    for number in task.numbers:
        if not hunt.progress.is_refuted:
            hunt.progress.merge(hunt.round(number))
    return hunt.progress


def _in_order(hunt: Hunt, deadline: float, workers: Workers) -> Generator[Progress]:
    """Rounds in their own order, so that the number of workers does not change the first find."""
    solo_until, first = workers.solo_until(deadline), 0
    while time.time() < solo_until:
        yield hunt.round(first, (deadline - time.time()) * SECOND)
        first += 1
    starts = itertools.takewhile(
        lambda _: time.time() < deadline, itertools.count(first, _ROUNDS_PER_TASK)
    )
    tasks = (_Rounds(hunt.statement, hunt.seed, range(n, n + _ROUNDS_PER_TASK)) for n in starts)
    if time.time() < deadline:
        yield from workers.in_order(_play, tasks)


def search_lemma(
    examiner: Examiner,
    quota: int,
    seconds: float,
    workers: Workers,
    report: Callable[[int, Verdict], None],
) -> Result:
    run, interrupted = _LemmaRun(examiner, quota), False
    if run.statement.constant is not None:
        raise InputError(
            f"{examiner.entry.id} has a Constant; `superlevel tighten` finds its value"
        )
    progress = run.progress
    try:
        with closing(_in_order(run.hunt, time.time() + seconds, workers)) as rounds:
            for more in rounds:
                progress.merge(more)
                report(
                    progress.tried, progress.finding.verdict if progress.finding else Verdict.HELD
                )
                if progress.is_refuted:
                    break
        run.draw()
    except KeyboardInterrupt:
        interrupted = True
    except Rejected as error:
        return examiner.result(Verdict.ERROR, str(error))
    result = run.summary()
    result.interrupted = interrupted
    return result
