"""The experiments behind the statistical claims, their controls, and their false-alarm rates.

A test plays seeds until passes or misses lead by some k. If one seed misses with chance p, it fails
with chance p^k / (p^k + (1-p)^k), as in the gambler's ruin. No theory gives p, so
`benchmarks/regret.py --calibrate` counts misses on other seeds, and p is the upper end of the
one-sided 99% Clopper-Pearson interval for that count.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from superlevel.claims import Check, Evidence
from superlevel.episodic import (
    FAMILIES,
    Adversary,
    Reconstruction,
    Robust,
    SweepLearner,
    TrialResult,
    UnknownCorruption,
    figure_data,
    late_leak,
    learner_name,
    summarize,
    sweep,
    tide,
    trials,
    vault,
)
from superlevel.exact.numbers import Number

SEEDS = 64  # set aside for each run of a claim


def tail(runs: int, least: int, chance: Fraction) -> Fraction:
    """The probability that at least `least` of the runs miss."""
    terms = (math.comb(runs, k) * chance**k * (1 - chance) ** (runs - k) for k in range(least))
    return 1 - sum(terms, Fraction())


def rounded_up(rate: Fraction) -> Fraction:
    return Fraction(1, math.floor(1 / rate))


def seeds(evidence: Evidence, count: int) -> range:
    return range(SEEDS * evidence.seed, SEEDS * evidence.seed + count)


@dataclass(frozen=True)
class Played:
    """What one seed gave."""

    rows: list[TrialResult]
    passed: bool
    shown: str


@dataclass(frozen=True)
class Experiment:
    """`learner` must pass and each control must fail. `calibration` is (misses, seeds)."""

    description: str
    play: Callable[[SweepLearner, int], Played]
    learner: SweepLearner
    controls: Mapping[str, SweepLearner]
    calibration: tuple[int, int]
    lead: int = 2

    @property
    def false_alarm(self) -> Fraction:
        misses, runs = self.calibration
        chances = (Fraction(n, 1000) for n in range(1001))
        p = next(p for p in chances if tail(runs, misses + 1, p) >= Fraction(99, 100))
        ruin = p**self.lead / (p**self.lead + (1 - p) ** self.lead)
        undecided = tail(SEEDS, (SEEDS - self.lead) // 2 + 1, p)
        return rounded_up(ruin + undecided)

    def test(self, evidence: Evidence, learner: SweepLearner | None = None) -> list[TrialResult]:
        """Record the test, and return its rows."""
        made, ahead = [], 0
        for seed in seeds(evidence, SEEDS):
            made.append(self.play(learner or self.learner, seed))
            ahead += 1 if made[-1].passed else -1
            if abs(ahead) == self.lead:
                break
        evidence.test(
            self.description,
            ahead == self.lead,
            observed="; ".join(played.shown for played in made),
            false_alarm=self.false_alarm,
            derived=False,
        )
        return [row for played in made for row in played.rows]

    @property
    def mutants(self) -> dict[str, Check]:
        return {name: partial(self._control, name) for name in self.controls}

    def _control(self, name: str, case: object, evidence: Evidence) -> None:
        self.test(evidence, self.controls[name])


def runs(
    family: str,
    learners: Sequence[SweepLearner],
    episodes: Sequence[int],
    used: Sequence[int],
    corruption: Sequence[Number | None] = (None,),
) -> list[TrialResult]:
    named = {learner_name(learner): learner for learner in learners}
    planned = trials(FAMILIES[family], named, episodes=episodes, corruption=corruption, seeds=used)
    return list(sweep(planned))


def retuned(
    adversary: Adversary, guess: int, eta: float = 1, gamma: float = 1, **changes: float
) -> Reconstruction:
    """The practical preset, with its two rates multiplied and other settings replaced."""
    usual = Reconstruction().tuning(adversary.layout, adversary.episodes)
    return Reconstruction(
        guess, changes={"eta": eta * usual.eta, "gamma": gamma * usual.gamma, **changes}
    )


def regret_within(
    family: str, episodes: int, most: Number
) -> Callable[[SweepLearner, int], Played]:
    def play(learner: SweepLearner, seed: int) -> Played:
        [row] = runs(family, [learner], [episodes], [seed])
        regret = row.regret.value
        return Played([row], regret <= Fraction(most), f"regret {round(regret):,}")

    return play


TIDE_SHAPES = (2, 2, 2), (2, 4, 4), (3, 3, 2), (4, 2, 3), (5, 3, 2)  # H, width, actions


def _tide_slopes(learner: SweepLearner, seed: int) -> Played:
    """Short runs are noisy and cheap, so four are averaged. It stops at a shape that misses."""
    rows, slopes, passed = [], [], True
    for horizon, width, actions in TIDE_SHAPES:
        family = partial(_tide, horizon=horizon, width=width, actions=actions)
        named = {f"H = {horizon}, width {width}, A = {actions}": learner}
        planned = trials(family, named, episodes=[2**14], seeds=range(4 * seed, 4 * seed + 4))
        planned += trials(family, named, episodes=[2**18], seeds=[4 * seed])
        played = list(sweep(planned))
        short, long = (summary.mean for summary in summarize(played))
        rows += played
        slopes.append(f"{math.log(abs(long / short), 16):.2f}")
        # The slope is in [0.35, 0.6] just if the ratio's fifth power is in [16^1.75, 16^3].
        passed = short > 0 and 2**7 <= (long / short) ** 5 <= 2**12
        if not passed:
            break
    return Played(rows, passed, f"slopes {', '.join(slopes)}")


def _tide(episodes: int, corruption: Fraction | None, **shape: int) -> Adversary:
    return tide(episodes, **shape)


TIDE = Experiment(
    "on tides of five shapes, the log-log slope of regret from $T = 2^{14}$ to $2^{18}$ is in "
    "$[0.35, 0.6]$",
    _tide_slopes,
    Robust(),
    {"the learning rate is nearly 0": Reconstruction(changes={"eta": 1e-9})},
    calibration=(0, 100),
    lead=3,
)

_VAULT = vault(2**16)
VAULT = Experiment(
    "on the vault with $T = 2^{16}$, the regret is at most $T/4$",
    regret_within("vault", 2**16, 2**14),
    retuned(_VAULT, 0, 16, 1 / 4, beta=1 / 64),
    {"there is no exploration bonus": retuned(_VAULT, 0, 16, 1 / 4, beta=0)},
    calibration=(0, 200),
)


def on_late_leak(power: int, most: int, calibration: tuple[int, int], lead: int) -> Experiment:
    adversary, level = late_leak(2**power), 2 ** (power // 2)
    controls = {
        "there is no corruption bonus": retuned(adversary, level, beta_c=0),
        "the learner ignores corruption": retuned(adversary, 0),
        "it ignores corruption, with 8 times the exploration bonus": retuned(adversary, 0, beta=1),
        "it ignores corruption, with 8 times the implicit exploration": retuned(adversary, 0, 1, 8),
    }
    return Experiment(
        f"on the late leak with $T = 2^{{{power}}}$ and $C^P = {level}$, "
        f"the regret is at most {most:,}",
        regret_within("late-leak", 2**power, most),
        Robust(),
        controls,
        calibration,
        lead,
    )


LATE_LEAK = on_late_leak(20, 4_500, calibration=(6, 200), lead=4)
LONG_LATE_LEAK = on_late_leak(24, 24_000, calibration=(0, 20), lead=4)

LEAK_EPISODES = 2**18
UNKNOWN = Experiment(
    r"on the leak with $T = 2^{18}$ and $C^P$ near $29 \sqrt{T}$, the regret is at most $T/20$",
    regret_within("leak", LEAK_EPISODES, Fraction(LEAK_EPISODES, 20)),
    UnknownCorruption(),
    {"the only guess is 0": UnknownCorruption((Fraction(),))},
    calibration=(0, 200),
)


def figure(rows: list[TrialResult], x: str, title: str, caption: str) -> dict[str, Any]:
    data = figure_data(rows, x, title)
    spread = data["caption"] if len({row.seed for row in rows}) > 1 else "Each point is one run."
    return data | {"caption": f"{caption} {spread}"}
