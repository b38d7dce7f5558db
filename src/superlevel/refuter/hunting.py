"""Rounds through shapes and relations, until an exact case fails. A round depends only on its seed
and number, and budgets count work, so a seed repeats.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from superlevel.checker.lemma.sorts import POLICY
from superlevel.claims import Verdict
from superlevel.refuter.judging import Finding, Judge
from superlevel.refuter.rounds import (
    ISLANDS,
    SECOND,
    SHAPES,
    Member,
    Round,
    shape_for,
    with_features,
)
from superlevel.refuter.scores import MEANINGLESS, UNMET
from superlevel.refuter.shrinking import complexity, plainness, size
from superlevel.statement import Relation, Statement
from superlevel.statement.arithmetic import Array
from superlevel.statement.evaluation import Case

_RIPENING = 12  # generations from a first violation to rounding, which wants a wide margin
_RIPE = 2  # generations without a wider one, after which rounding does not wait
_AFTER_UNDEFINED = SECOND / 2
_EXACT_WORK = 3  # an exact case costs about this many times its operations
_MENDING = 250  # exact cases in a round, after which false alarms are no longer mended


@dataclass
class Progress:
    """What rounds have found. `tightest` has the best score of each inequality."""

    tried: int = 0
    work: float = 0
    finding: Finding | None = None
    example: Case | None = None  # meets the hypotheses
    tightest: dict[Relation, Member] = field(default_factory=dict)

    def note(self, finding: Finding | None) -> None:
        if finding and (not self.finding or finding.verdict.rank > self.finding.verdict.rank):
            self.finding = finding

    def merge(self, other: "Progress") -> None:
        self.tried, self.work = self.tried + other.tried, self.work + other.work
        self.note(other.finding)
        self.example = self.example or other.example
        for relation, member in other.tightest.items():
            if relation not in self.tightest or member.score > self.tightest[relation].score + 1e-5:
                self.tightest[relation] = member

    @property
    def is_refuted(self) -> bool:
        return self.finding is not None and self.finding.verdict is Verdict.REFUTED

    @property
    def is_undefined(self) -> bool:
        return self.finding is not None and self.finding.verdict is Verdict.UNDEFINED


class Hunt:
    def __init__(self, statement: Statement, seed: int) -> None:
        self.statement, self.seed, self.judge = statement, seed, Judge(statement)
        self.targets = [*statement.conclusions, *statement.steps]
        self.progress, self.rounds = Progress(), 0

    def run(self, work: float) -> Progress:
        """Goes on for so much more work, or until the statement is refuted.

        A statement without a meaning has to be rewritten anyway, so its search is cut short.
        """
        end = self.progress.work + work
        while self.progress.work < end and not self.progress.is_refuted:
            self.progress.merge(self.round(self.rounds, end - self.progress.work))
            self.rounds += 1
            if self.progress.is_undefined:
                end = min(end, self.progress.work + _AFTER_UNDEFINED)
        return self.progress

    def round(self, number: int, work: float = SECOND) -> Progress:
        random = np.random.default_rng([self.seed, number])
        turn, which = divmod(number, len(self.targets))
        shape = shape_for(self.statement, turn, random)
        return self._play(Round(self.statement, self.targets[which], shape, random), work)

    def _play(self, played: Round, work: float) -> Progress:
        progress, population, before = Progress(), played.population, self.judge.evaluations
        alarms = np.zeros(ISLANDS)  # the score at which each island is next worth a look
        meaningless: list[Member] = []
        due = None
        self.judge.mends_until = before + _MENDING
        for _ in played.evolve(min(work, SECOND / 2)):
            genes, scores = population.latest
            if len(meaningless) < 2 and scores.min() == MEANINGLESS:
                meaningless.append(played.member(int(scores.argmin()), genes))
            if due is None and (population.records > alarms).any():
                due = played.generations + _RIPENING
            is_ripe = population.stale[population.records.argmax()] >= _RIPE
            if due is not None and (played.generations == due or is_ripe):
                due = None
                if self._confirm(played, alarms, progress):
                    break
        else:
            self._confirm(played, alarms, progress)
        self.judge.mends_until = math.inf
        for member in meaningless if not (self.progress.finding or progress.finding) else ():
            progress.note(self._decided(played.target, member))
        if not progress.is_refuted:
            self._keep_leaders(played, progress)
        progress.tried = played.tried
        exact_work = (self.judge.evaluations - before) * played.scorer.operations * _EXACT_WORK
        progress.work = played.work + exact_work
        return progress

    def _keep_leaders(self, played: Round, progress: Progress) -> None:
        population = played.population
        leaders = [played.member(i) for i in population.leaders if population.scores[i] > UNMET]
        if leaders:
            progress.tightest[played.target] = max(leaders, key=lambda member: member.score)
        if not self.progress.example:
            cases = (case for member in leaders for case in member.rounded(self.statement))
            progress.example = self.judge.first_admitted(cases)

    def _confirm(self, played: Round, alarms: Array, progress: Progress) -> bool:
        """Decide each island's violation exactly. A false alarm must grow to be heard again."""
        population = played.population
        for island, leader in enumerate(population.leaders):
            if population.scores[leader] > alarms[island]:
                alarms[island] = 3 * population.scores[leader] + 0.01
                found = self._decided(played.target, played.member(leader))
                progress.note(found)
                if found and found.verdict is not Verdict.UNDEFINED:
                    return True
        return False

    def _decided(self, target: Relation, member: Member) -> Finding | None:
        findings = (self.judge.finding(target, case) for case in member.rounded(self.statement))
        return next(filter(None, findings), None)

    def admitted_cases(self, rounds: int) -> Iterator[Case]:
        """Exact cases that meet the hypotheses, for when few drawn ones do."""
        for number in range(rounds):
            random = np.random.default_rng([self.seed, number, 2])
            shape = shape_for(self.statement, number, random)
            played = Round(self.statement, self.targets[0], shape, random)
            played.run(SECOND / 50)
            for index in np.flatnonzero(played.population.scores > UNMET)[::4]:
                cases = islice(played.member(index).rounded(self.statement), 5)
                if case := self.judge.first_admitted([*cases][::-1]):
                    yield case

    def smallest(self, found: Finding) -> Finding:
        """Shrinks the case, and searches afresh at each smaller shape."""
        case = self.judge.shrinker(found).remove()
        shapes = sorted({*SHAPES}, key=lambda shape: (shape[0] * shape[1], shape[0]))
        if POLICY not in self.statement.sorts and all(s.level < 2 for s in self.statement.sorts):
            shapes = [(states, 1) for states in range(1, case["states"])]
        smaller = [(s, a) for s, a in shapes if (s * a, s) < size(case)]
        same = [(case["states"], case["actions"])] * (complexity(case) > 6 * len(case))
        candidates = [case]
        for number, (states, actions) in enumerate([*smaller, *smaller[-1:], *same]):
            random = np.random.default_rng([self.seed, number, 1])
            shape = with_features(self.statement, states, actions, random)
            played = Round(self.statement, found.relation, shape, random)
            other = self._play(played, SECOND / 8).finding
            if other and other.verdict is found.verdict:
                candidates = [
                    each for each in [*candidates, other.case] if size(each) <= size(other.case)
                ]
                break
        shrunk = [self.judge.shrinker(replace(found, case=each)).run() for each in candidates]
        return replace(found, case=min(shrunk, key=plainness))
