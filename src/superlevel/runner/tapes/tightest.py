"""Making plain the cases on which an inequality that held came nearest to failing."""

from contextlib import suppress

from superlevel.runner.cases.sources import Enough
from superlevel.runner.checks.examiner import Examiner
from superlevel.runner.checks.tally import Closest, Tally, closest_in
from superlevel.runner.tapes.attempts import Attempt, Explorer
from superlevel.runner.tapes.shrinking import TapeShrinker

_TRIES = 400


def simplify_tightest(examiner: Examiner, tally: Tally, deadline: float) -> None:
    """Trade the long numbers that a climb leaves for plain ones, at nearly the same ratio."""
    tally.keep_tightest()
    explorer = Explorer(examiner, examiner.own_seed, deadline)
    for description, closest in tally.closest.items():
        explorer.allowance = _TRIES // len(tally.closest)
        with suppress(Enough):
            tally.closest[description] = _plainer(explorer, description, closest)


def _plainer(explorer: Explorer, description: str, closest: Closest) -> Closest:
    def keeps(attempt: Attempt) -> bool:
        outcome = attempt.outcome
        other = closest_in(outcome, None).get(description)
        if not other or outcome.verdict != "held" or not outcome.evidence.is_nontrivial:
            return False
        if closest.slack.share == 1:
            return other.slack[:2] <= closest.slack[:2]
        return other.slack.share <= closest.slack.share * 1.01 + 1e-4

    start = closest.drawn and explorer.attempt(closest.drawn.tape, closest.drawn.noise)
    if not start or not keeps(start):
        return closest
    shrinker, tries = TapeShrinker(explorer, start, keeps), int(explorer.allowance)
    with suppress(Enough):
        shrinker.simplify()
    shrinker.shrink_foreign(tries // 2)
    return closest_in(shrinker.best.outcome, shrinker.best.drawn)[description]
