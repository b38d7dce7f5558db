"""The settings of our reconstruction of CR-UOB-REPS. It is not the authors' code or algorithm.

docs/reconstruction.md gives each formula with its provenance, and `compiled` runs them.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from superlevel.checker.episodic.learner import Settings
from superlevel.checker.episodic.replay import logarithms, regret_bound, step_is_small
from superlevel.episodic.layout import Layout
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, rational, readable

DELTA = Fraction(1, 20)
SMALLEST_GAMMA = 2.0**-30
LARGEST_SETTING = 2.0**40
_GRID = 2**24  # the certified preset rounds its rates to multiples of 1 / _GRID


class Tuning(NamedTuple):
    """An interval's half-width is c1 sqrt(p log_factor / m) + (c2 log_factor + c3 G) / m."""

    eta: float
    gamma: float
    log_factor: float
    c1: float
    c2: float
    c3: float
    beta: float  # scales the exploration bonus
    beta_c: float  # scales the corruption bonus
    theta: float  # bonuses grow by a factor of 1 + theta with each layer
    rho: float = 0  # a floor under up(s)


def _base_rate(layout: Layout, episodes: float) -> float:
    return 1 / math.sqrt(layout.states * layout.actions * layout.horizon * episodes)


def _theory(layout: Layout, episodes: float, guess: Fraction) -> Tuning:
    eta = min(1 / (24 * layout.horizon**3), _base_rate(layout, episodes))
    log_factor = math.log(episodes * layout.states * layout.actions / DELTA)
    return Tuning(eta, 2 * eta * layout.horizon, log_factor, 16, 64, 64, 1, 1, 1 / layout.horizon)


def _tight(layout: Layout, episodes: float, guess: Fraction) -> Tuning:
    return _theory(layout, episodes, guess)._replace(c1=4, c2=28 / 3, c3=1 / 2)


def _practical(layout: Layout, episodes: float, guess: Fraction) -> Tuning:
    eta, horizon = 4 * _base_rate(layout, episodes), layout.horizon
    return Tuning(eta, eta * horizon / 4, 1, 4, 4, 1 / 2, 1 / 8, 1 / 8, 1 / horizon)


def _certified(layout: Layout, episodes: float, guess: Fraction) -> Tuning:
    whole = math.ceil(episodes)  # the reduction gives its copies a share of the episodes
    eta, gamma, theta, rho = map(float, certified_settings(layout, whole, guess))
    log_factor = float(logarithms(layout.layers, layout.actions, whole, DELTA).intervals)
    return Tuning(eta, gamma, log_factor, math.sqrt(2), 2, 1 / 2, 1, 1, theta, rho)


PRESETS: dict[str, Callable[[Layout, float, Fraction], Tuning]] = {
    "practical": _practical,
    "certified": _certified,
    "tight": _tight,
    "theory": _theory,
}


def certified_settings(
    layout: Layout, episodes: int, guess: Fraction, delta: Fraction = DELTA
) -> Settings:
    """The rates that balance U's terms, and then the least floor and dilation that STEP allows."""
    horizon, draws = layout.horizon, layout.actions * episodes
    logs = logarithms(layout.layers, layout.actions, episodes, delta)
    steps_left = [horizon - h for h in layout.layer_of]
    eta_squared = horizon * (logs.events + logs.actions) / (draws * sum(k * k for k in steps_left))
    gamma_squared = max(
        eta_squared * horizon**2 / 4,
        horizon * (horizon + 1) * logs.events / (4 * draws * sum(steps_left)),
    )
    eta = Fraction(max(1, math.isqrt(math.floor(eta_squared * _GRID**2))), _GRID)
    gamma = Fraction(1 + math.isqrt(math.ceil(gamma_squared * _GRID**2) - 1), _GRID)
    while True:
        for floor, dilation in product((16, 8, 4, 2, 1), range(1, 256 // horizon + 1)):
            settings = Settings(eta, gamma, Fraction(dilation, 256), Fraction(1, floor))
            if step_is_small(settings, horizon, guess):
                return settings
        eta /= 2


def certified_bound(layout: Layout, episodes: int, guess: Fraction, bonuses: float) -> float:
    """U for the certified preset, from the sum of W_t(s_0)."""
    settings = certified_settings(layout, episodes, guess)
    logs = logarithms(layout.layers, layout.actions, episodes, DELTA)
    return float(regret_bound(settings, logs, layout.horizon, guess, Fraction(bonuses)))


@dataclass(frozen=True, kw_only=True)
class _WithPreset:
    preset: str = "practical"
    changes: Mapping[str, float] = field(default_factory=dict)  # to fields of the preset's Tuning

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"there is no preset {self.preset!r}; use {', '.join(PRESETS)}")
        for name, value in self.changes.items():
            if name not in Tuning._fields:
                raise InputError(f"there is no setting {name!r}; use {', '.join(Tuning._fields)}")
            if name == "rho" and self.preset != "certified":
                raise InputError("only the certified preset has the setting 'rho'")
            lowest = SMALLEST_GAMMA if name in ("eta", "gamma", "rho") else 0
            if (
                not isinstance(value, int | float | Fraction)
                or not lowest <= value <= LARGEST_SETTING
            ):
                raise InputError(
                    f"{name} must be a number from {lowest:.2g} to 2^40, not {value!r}"
                )
            if name in ("theta", "rho") and value > 1:
                raise InputError(f"{name} must be at most 1, not {value!r}")

    def tuning(self, layout: Layout, episodes: float, guess: Fraction = Fraction()) -> Tuning:
        changes = {name: float(value) for name, value in self.changes.items()}
        return PRESETS[self.preset](layout, episodes, guess)._replace(**changes)


@dataclass(frozen=True)
class Reconstruction(_WithPreset):
    """The learner for a known bound `guess` on C^P. With a guess of 0 it is the plain learner."""

    guess: Number = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_guess(self.guess, "the guess")

    @property
    def exact_guess(self) -> Fraction:
        return checked_guess(self.guess, "the guess")

    @property
    def is_certified(self) -> bool:
        """Whether this is the learner for which the bound U is proved."""
        return self.preset == "certified" and not self.changes

    def copies(self, layout: Layout, episodes: int) -> list[tuple[Tuning, Fraction]]:
        """The tuning and the guess of each learner that plays: here, just one."""
        guess = self.exact_guess
        return [(self.tuning(layout, episodes, guess), guess)]


@dataclass(frozen=True)
class UnknownCorruption(_WithPreset):
    """The reconstructed reduction: a bandit master over learners with several guesses."""

    guesses: tuple[Number, ...] | None = None

    def arms(self, episodes: int) -> list[Fraction]:
        """By default 0, and every T / 4^j that is at least sqrt(T)."""
        if self.guesses is None:
            powers = (4**j for j in range(episodes.bit_length()))
            return [Fraction(), *(Fraction(episodes, n) for n in powers if n * n <= episodes)]
        if not 1 <= len(self.guesses) <= 64:
            raise InputError("the reduction needs from 1 to 64 guesses")
        return [checked_guess(guess, "a guess") for guess in self.guesses]

    def copies(self, layout: Layout, episodes: int) -> list[tuple[Tuning, Fraction]]:
        """For each arm, copy k expects to see one episode in 2^(k+1)."""
        return [
            (self.tuning(layout, max(1, episodes / 2 ** (k + 1)), guess), guess / 2**k)
            for guess in self.arms(episodes)
            for k in range(episodes.bit_length())
        ]


def checked_guess(guess: Number, name: str) -> Fraction:
    level = rational(guess, name)
    if not 0 <= level <= LARGEST_SETTING:
        raise InputError(f"{name} is {readable(level)}; it must be from 0 to 2^40")
    return level


def theorem_formula(layout: Layout, episodes: int, corruption: Fraction) -> float:
    """F of Theorem 1, with constant 1 and no logarithms. It is a yardstick, not a bound."""
    h, s, a = layout.horizon, layout.states, layout.actions
    return (
        h**4 + a * s * h**6 + s * h**2 * math.sqrt(a * episodes) + s * a * h**2 * float(corruption)
    )
