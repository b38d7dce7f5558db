"""Moving a small population of cases towards the failure of one inequality.

A check manages about a thousand cases a second, too few for plain differential evolution. So most
moves change one or two numbers of a good member, by steps of every size and often to an end of
their range, and the rest follow the difference between two members along a ridge.
"""

import math
import random
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from superlevel.runner.tapes import edits, moves
from superlevel.runner.tapes.attempts import Attempt, Explorer

_POPULATION = 6
_STARTS = 16  # random cases drawn before each climb
_PATIENCE, _PATIENCE_PER_NUMBER = 20, 1.5  # steps without progress that end a climb
_PROGRESS = 0.02  # the least share of the margin that a step must gain to count as progress
_LONGEST = 400
_CONVERGED = 1e-6  # a margin so small that the climb has met a case where the bound is tight
_FLAT = 30.0  # the margin, as a log ratio, of sides that differ in sign


@dataclass(frozen=True)
class Objective:
    """What a climb lowers: the slack of the comparisons with this description, or else of all.

    A difference can shrink just because both sides do, and a ratio just because both grow, so
    each climb picks one of the two. A slack of exactly 0 mostly marks a degenerate case.
    """

    relative: bool = True
    description: str | None = None
    counts_ties: bool = False

    def margin(self, attempt: Attempt) -> float:
        evidence = attempt.outcome.evidence
        if not evidence.is_nontrivial:
            return math.inf
        margins = [
            _log_ratio(slack.share) if self.relative else slack.difference
            for comparison in evidence.conclusions + evidence.steps
            if self.description in (None, comparison.description)
            for slack in comparison.slacks
            if slack.difference or self.counts_ties
        ]
        return min(margins, default=math.inf)


def _log_ratio(share: float) -> float:
    return 2 * math.atanh(share) if abs(share) < 1 else math.copysign(_FLAT, share)


def _goal_for(starts: list[Attempt], chance: random.Random) -> Objective:
    """One comparison at a time, as a true and tight one would hide a false one beside it."""
    evidence = chance.choice(starts).outcome.evidence
    names = [each.description for each in evidence.conclusions + evidence.steps if each.slacks]
    description = chance.choice(names) if names and chance.random() < 0.7 else None
    has_ratio = any(Objective(True, description).margin(start) < _FLAT for start in starts)
    relative = chance.random() < (0.9 if has_ratio else 0.1)
    return Objective(relative, description, counts_ties=chance.random() < 0.1)


def climb(
    explorer: Explorer,
    starts: list[Attempt],
    goal: Objective | None = None,
    admits: Callable[[Attempt], bool] = lambda _: True,
) -> Generator[Attempt | None, None, Attempt]:
    """From the best start, until that stops paying. Returns where it ended."""
    chance = explorer.chance
    goal = goal or _goal_for(starts, chance)
    first = min(starts, key=goal.margin)
    population = [(goal.margin(first), first)]
    record, stale = population[0][0], 0
    if record == math.inf and chance.random() < 0.9:
        return first  # on a plateau, fresh cases do better than a walk
    for _ in range(_LONGEST):
        members = [member.drawn for _, member in population]
        attempt = explorer.attempt(*moves.offspring(members, chance), improvise=True)
        yield attempt
        stale += 1
        if attempt and admits(attempt):
            margin, best = goal.margin(attempt), population[0][0]
            shape, present = edits.shape(attempt.drawn.tape), edits.shape(members[0].tape)
            worthwhile = _PROGRESS * (min(abs(best), 1) if goal.relative else abs(best))
            # Fewer numbers are worth a little ground, and more of them must earn their place.
            if shape != present and margin <= best + (5 if shape < present else -1) * worthwhile:
                population = [(margin, attempt)]
            elif shape == present:
                # A newcomer replaces its equal, so that the population drifts across a plateau.
                others = [member for member in population if member[0] != margin]
                population = sorted([(margin, attempt), *others], key=lambda m: m[0])[:_POPULATION]
            if population[0][0] < record - worthwhile or margin < record == math.inf:
                record, stale = population[0][0], 0
        numbers = sum(grid.levels.size for grid in members[0].tape.grids.values())
        tight = goal.relative and 0 < record < _CONVERGED
        if tight or stale > _PATIENCE + _PATIENCE_PER_NUMBER * min(numbers, 30):
            break
    return population[0][1]


def wander(explorer: Explorer, maturity: int) -> Iterator[Attempt | None]:
    """Random starts and climbs, without end. Larger shapes come in as `maturity` grows.

    Climbs do best among few entries. With no margin to climb it is the other way round: a rare
    counterexample is several times as common among five states with varied entries.
    """
    chance = explorer.chance
    starts: list[Attempt] = []
    ends: list[tuple[float, Objective, Attempt]] = []
    while True:
        if len(ends) > 2 and chance.random() < 0.35:
            # The climb that came nearest goes on, and may do so again if it gains much.
            margin, goal, end = ends.pop(min(range(len(ends)), key=lambda i: ends[i][0]))
            end = yield from climb(explorer, [end], goal)
            if _CONVERGED < goal.margin(end) < 0.8 * margin:
                ends.append((goal.margin(end), goal, end))
            continue
        flat = starts and all(Objective().margin(start) == math.inf for start in starts)
        rich = bool(starts) and chance.random() < (0.8 if flat else 0.3)
        spread = chance.choice((4, 5, 5, 5 + maturity) if rich else (2, 2, 2, 3, 3, 4))
        starts = []
        for _ in range(_STARTS):
            yield (attempt := explorer.random_case(spread, rich=rich))
            starts += [attempt] if attempt else []
        # The best of a few, as the best of all is usually next to a degenerate case.
        if starts:
            goal = _goal_for(starts, chance)
            end = yield from climb(explorer, starts[-chance.choice((4, 8, _STARTS)) :], goal)
            if goal.relative and _CONVERGED < goal.margin(end) < _FLAT:
                ends.append((goal.margin(end), goal, end))
