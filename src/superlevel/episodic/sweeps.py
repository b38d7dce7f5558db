"""Many runs: every learner at every length, corruption and seed."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from superlevel.campaign import Workers
from superlevel.certificate import Certificate
from superlevel.episodic.adversary import Adversary, episode_count
from superlevel.episodic.bounds import CertifiedBounds
from superlevel.episodic.certified import CertifiedRun, certify_bound
from superlevel.episodic.comparator import DEFAULT_NODES, BestPolicy, best_policy
from superlevel.episodic.corruption import corruption
from superlevel.episodic.families import Family
from superlevel.episodic.layout import whole
from superlevel.episodic.learners import as_input_error
from superlevel.episodic.reconstruction import (
    Reconstruction,
    UnknownCorruption,
    checked_guess,
    theorem_formula,
)
from superlevel.episodic.runs import MAX_SEED, AnyLearner, LearnerRun, play
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, decimal, rational, text

MAX_RUNS = 100_000
_COLUMNS = ("learner", "episodes", "seed", "corruption", "guess", "regret", "regret_over_formula")
_EXACT_COLUMNS = ("corruption_lower", "corruption_upper", "regret_lower", "regret_upper")


@dataclass(frozen=True)
class Robust:
    """The reconstruction, told each adversary's C^P (or the sweep's guess) when its run begins."""

    preset: str = "practical"

    def __post_init__(self) -> None:
        Reconstruction(preset=self.preset)


SweepLearner = AnyLearner | Robust


def learner_name(learner: SweepLearner) -> str:
    """What tables and plots call a learner."""
    if not isinstance(learner, Robust | Reconstruction | UnknownCorruption):
        return getattr(learner, "__name__", type(learner).__name__)
    kind = "unknown" if isinstance(learner, UnknownCorruption) else "robust"
    if isinstance(learner, Reconstruction) and not learner.exact_guess:
        kind = "plain"
    return f"{kind} reconstruction, {learner.preset}"


class TrialResult(NamedTuple):
    """One run. `target` is the corruption that its family was asked for."""

    learner: str
    episodes: int
    target: Fraction | None
    seed: int
    corruption: CertifiedBounds
    guess: Fraction | None
    loss: Fraction
    regret: CertifiedBounds
    formula: float  # F of Theorem 1, with constant 1 and no logarithms
    bound: float | None = None  # U, for the certified preset with a guess of at least C^P


@dataclass(frozen=True)
class Trial:
    family: Family
    name: str
    learner: SweepLearner
    episodes: int
    target: Fraction | None
    seed: int
    guess: Fraction | None
    nodes: int

    def play(self, *, log: bool = False) -> tuple[TrialResult, LearnerRun]:
        adversary, best, level = _prepared(self.family, self.episodes, self.target, self.nodes)
        learner, guess = self._told(level)
        told = None if isinstance(learner, Reconstruction | UnknownCorruption) else guess
        run = play(adversary, learner, seed=self.seed, log=log, guess=told, best=best)
        return self._row(adversary, level, guess, run, run.bound), run

    def certify(self) -> tuple[TrialResult, Certificate]:
        """A regret bound for the certified learner, if told enough; otherwise the exact regret."""
        adversary, _, level = _prepared(self.family, self.episodes, self.target, self.nodes)
        learner, guess = self._told(level)
        if not (
            isinstance(learner, Reconstruction)
            and learner.is_certified
            and learner.exact_guess >= level.upper
        ):
            row, logged = self.play(log=True)
            return row, logged.certificate
        run = certify_bound(adversary, guess=guess, seed=self.seed, nodes=self.nodes)
        row = self._row(adversary, level, guess, run, float(run.bound))
        # The compiled learner takes another path on the same seed, so the name tells them apart.
        return row._replace(learner=f"{self.name} (checker's run)"), run.certificate

    def _told(self, level: CertifiedBounds) -> tuple[AnyLearner, Fraction | None]:
        """The learner that plays, and its guess."""
        guess = level.upper if self.guess is None else self.guess
        if isinstance(self.learner, Robust):
            return Reconstruction(guess, preset=self.learner.preset), guess
        if isinstance(self.learner, Reconstruction):
            return self.learner, self.learner.exact_guess
        return self.learner, None if isinstance(self.learner, UnknownCorruption) else guess

    def _row(
        self,
        adversary: Adversary,
        level: CertifiedBounds,
        guess: Fraction | None,
        run: LearnerRun | CertifiedRun,
        bound: float | None,
    ) -> TrialResult:
        formula = theorem_formula(adversary.layout, self.episodes, level.upper)
        where = (self.name, self.episodes, self.target, self.seed)
        return TrialResult(*where, level, guess, run.loss, run.regret_bounds, formula, bound)


@lru_cache(maxsize=1)
def _prepared(
    family: Family, episodes: int, target: Fraction | None, nodes: int
) -> tuple[Adversary, BestPolicy, CertifiedBounds]:
    with as_input_error("making the adversary"):
        adversary = family(episodes, target)
    if not isinstance(adversary, Adversary) or adversary.episodes != episodes:
        raise InputError(
            f"an Adversary of {episodes} episodes was asked for, not {adversary!r:.200}"
        )
    level = corruption(adversary)
    return adversary, best_policy(adversary, nodes=nodes), CertifiedBounds(level.lower, level.upper)


def trials(
    family: Family,
    learners: Mapping[str, SweepLearner],
    *,
    episodes: Sequence[int],
    corruption: Sequence[Number | None] = (None,),
    seeds: Sequence[int] = range(5),
    guess: Number | None = None,
    nodes: int = DEFAULT_NODES,
) -> list[Trial]:
    """Every combination. `family(T, C)` makes an adversary of T episodes that aims at C^P = C."""
    runs = len(learners) * len(episodes) * len(corruption) * len(seeds)
    whole(runs, "the number of runs", 1, MAX_RUNS)
    told = None if guess is None else checked_guess(guess, "the guess")
    return [
        Trial(family, name, learners[name], length, target, seed, told, nodes)
        for length, target, name, seed in product(
            sorted(set(map(episode_count, episodes))),
            dict.fromkeys(c if c is None else rational(c, "the corruption") for c in corruption),
            learners,
            dict.fromkeys(whole(seed, "a seed", 0, MAX_SEED) for seed in seeds),
        )
    ]


def sweep(
    planned: Sequence[Trial], workers: Workers | None = None
) -> Generator[TrialResult, None, None]:
    """The row of each trial, as they finish. By default they run in this process, in order."""
    with closing((workers or Workers(1)).run(_row, planned)) as finished:
        yield from (row for _, row in finished)


def _row(trial: Trial) -> TrialResult:
    return trial.play()[0]


class Summary(NamedTuple):
    """One learner on one adversary, over seeds. An open comparator makes `mean` an upper bound."""

    learner: str
    episodes: int
    target: Fraction | None
    corruption: CertifiedBounds
    seeds: int
    mean: Fraction
    low: Fraction
    high: Fraction
    formula: float
    bound: float | None = None  # the largest U


def summarize(rows: Iterable[TrialResult]) -> list[Summary]:
    groups: dict[tuple[str, int, Fraction | None], list[TrialResult]] = defaultdict(list)
    for row in rows:
        groups[row.learner, row.episodes, row.target].append(row)
    return [
        Summary(
            *key,
            group[0].corruption,
            len(group),
            sum((row.regret.upper for row in group), Fraction()) / len(group),
            min(row.regret.lower for row in group),
            max(row.regret.upper for row in group),
            group[0].formula,
            max((row.bound for row in group if row.bound is not None), default=None),
        )
        for key, group in groups.items()
    ]


def figure_data(rows: Iterable[TrialResult], x: str, title: str) -> dict[str, Any]:
    """Plain data for a plot of regret against "episodes" or "corruption"."""
    if x not in ("episodes", "corruption"):
        raise InputError(f"regret is plotted against episodes or corruption, not {x!r}")
    summaries = summarize(rows)
    other: Callable[[Summary], str] = (
        (lambda s: "default corruption" if s.target is None else f"C = {decimal(s.target)}")
        if x == "episodes"
        else (lambda s: f"T = {s.episodes:,}")
    )
    several = len(set(map(other, summaries))) > 1
    series = defaultdict(list)
    for summary in summaries:
        point = {name: float(getattr(summary, name)) for name in ("mean", "low", "high")}
        point["x"] = float(summary.episodes if x == "episodes" else summary.corruption.upper)
        label = f"{summary.learner}, {other(summary)}" if several else summary.learner
        series[label, summary.learner].append({**point, "seeds": summary.seeds})
    return {
        "title": title,
        "caption": "Points are means over seeds, and bars the range over seeds.",
        "x": x,
        "series": [
            {"label": label, "learner": name, "points": sorted(points, key=lambda p: p["x"])}
            for (label, name), points in series.items()
        ],
    }


def rows_csv(rows: Iterable[TrialResult], adversary: str = "") -> str:
    """Decimals for plotting, and then the exact bounds, which are equal unless a search was cut."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow([*_COLUMNS, *_EXACT_COLUMNS, "adversary", "bound"])
    for row in rows:
        regret, guess = float(row.regret.upper), None if row.guess is None else float(row.guess)
        decimals = (float(row.corruption.upper), guess, regret, regret / row.formula)
        ends = (row.corruption.lower, row.corruption.upper, row.regret.lower, row.regret.upper)
        run = (_as_text(row.learner), row.episodes, row.seed)
        writer.writerow([*run, *decimals, *map(text, ends), _as_text(adversary), row.bound])
    return out.getvalue()


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if name.startswith(tuple("=+-@\t\r")) else name
