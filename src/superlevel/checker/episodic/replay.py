"""The checker's own run of the certified learner, and the four events that its bound rests on."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, cycle, islice
from typing import NamedTuple

from ..refusal import need
from .learner import (
    ONE,
    ONE_SQUARED,
    Learner,
    Policy,
    Settings,
    Step,
    Update,
    divide_up,
    inner,
    log_above,
)

Table = tuple[tuple[int, ...], ...]  # [state][action]
Kernel = tuple[Table, ...]  # [state][action][place in the next layer]
Phase = tuple[int, tuple[tuple[int, int], ...]]  # episodes, and a cycle of (kernel, loss table)


class Game(NamedTuple):
    """An adversary and the reference kernel P. Entries are numerators over their `unit`."""

    layers: tuple[range, ...]  # the states of each layer, the terminal one last
    actions: int
    kernels: tuple[Kernel, ...]
    kernel_unit: int
    losses: tuple[Table, ...]
    loss_unit: int
    phases: tuple[Phase, ...]
    reference: Kernel
    reference_unit: int

    def episodes(self) -> Iterator[tuple[Kernel, Table]]:
        for length, pairs in self.phases:
            for k, i in islice(cycle(pairs), length):
                yield self.kernels[k], self.losses[i]


class Logarithms(NamedTuple):
    events: Fraction  # Lam
    intervals: Fraction  # Lg
    actions: Fraction  # ln A


def logarithms(sizes: Sequence[int], actions: int, episodes: int, delta: Fraction) -> Logarithms:
    states = sum(sizes) - 1
    entries = max(1, sum(sizes[h] * actions * sizes[h + 1] for h in range(len(sizes) - 2)))
    return Logarithms(
        log_above(3 * states * (actions + 1) / delta),
        log_above(6 * entries * episodes / delta),
        log_above(Fraction(actions)),
    )


def step_is_small(settings: Settings, horizon: int, guess: Fraction) -> bool:
    """STEP, which keeps eta (max B - min B) within theta in every state."""
    largest = (1 + 1 / settings.rho if guess > 0 else 1) * Fraction(horizon * (horizon - 1), 2)
    return settings.eta * (1 + settings.theta) ** (horizon - 1) * largest <= settings.theta


def regret_bound(
    settings: Settings, logs: Logarithms, horizon: int, guess: Fraction, bonuses: Fraction
) -> Fraction:
    """U, where `bonuses` is the sum of W_t(s_0)."""
    return (
        (horizon - 1 + horizon**2 // 4) * guess
        + horizon * ((logs.events + logs.actions) / settings.eta + 1)
        + horizon * (horizon + 1) * logs.events / (4 * settings.gamma)
        + (1 + settings.theta) * bonuses
    )


@lru_cache(maxsize=1)  # a certificate is made from this run, and checked straight afterwards
def play(
    game: Game, settings: Settings, logs: Logarithms, guess: Fraction, seed: int
) -> tuple[Fraction, Fraction]:
    """The learner's total loss, and U. Refuses unless COVER, OVER, UNDER and WEIGHTS all hold."""
    learner = Learner(game.layers, game.actions, settings, logs.intervals, guess)
    source, sums = random.Random(seed), Sums(game, learner.eta)
    for kernel, losses in game.episodes():
        policy = learner.policy()
        path = walk(game, kernel, losses, policy, source)
        sums.add(kernel, losses, policy, path, learner.learn(policy, path, game.loss_unit))
        for s, a in learner.count(path):
            box = learner.boxes[s][a]
            for low, p, high in zip(box.low, game.reference[s][a], box.high, strict=True):
                covered = low <= Fraction(p * ONE, game.reference_unit) <= high
                need(covered, f"COVER fails in state {s}, action {a}")
    sums.need_events(settings, logs, learner.scores)
    bound = regret_bound(settings, logs, learner.horizon, guess, Fraction(sums.mean_bonus[0], ONE))
    return Fraction(sums.loss, sums.scale * ONE), bound


def walk(
    game: Game, kernel: Kernel, losses: Table, policy: Policy, source: random.Random
) -> list[Step]:
    path, s = [], 0
    for ahead in game.layers[1:]:
        a = draw(policy[s], ONE, source)
        successor = draw(kernel[s][a], game.kernel_unit, source)
        path.append(Step(s, a, successor, losses[s][a]))
        s = ahead[successor]
    return path


def draw(chances: Sequence[int], unit: int, source: random.Random) -> int:
    """Python keeps only `random()` the same in every version. It is a multiple of 2^-53."""
    threshold = int(source.random() * 2**53) * unit // 2**53
    return bisect_right(list(accumulate(chances)), threshold)


class Sums:
    """The two sides of OVER, UNDER and WEIGHTS in each state, and the learner's exact loss."""

    def __init__(self, game: Game, eta: int) -> None:
        self.game, self.eta, self.horizon = game, eta, len(game.layers) - 1
        # In layer h, q_t is over step^h, and Q_t over loss_unit times lifts[h].
        step = ONE * game.kernel_unit
        self.lifts = [step ** (self.horizon - 1 - h) for h in range(self.horizon)]
        self.scale = game.loss_unit * self.lifts[0]
        states = game.layers[-1].start
        self.loss = 0
        self.estimates = [[0] * game.actions for _ in range(states)]  # Qhat
        self.targets = [[0] * game.actions for _ in range(states)]  # M
        self.weighted_targets = [0] * states  # <pi, w M>
        self.second_order = [0] * states  # X
        self.mean_bonus = [0] * states  # W

    def visits(self, kernel: Kernel, policy: Policy) -> list[int]:
        """q_t, for every state but the terminal one."""
        chance = [1]
        for here in self.game.layers[:-2]:
            flows = [chance[s] * p for s in here for p in policy[s]]
            rows = [row for s in here for row in kernel[s]]
            chance += [inner(flows, column) for column in zip(*rows, strict=True)]
        return chance

    def add(
        self,
        kernel: Kernel,
        losses: Table,
        policy: Policy,
        path: list[Step],
        updates: dict[int, Update],
    ) -> None:
        chance = self.visits(kernel, policy)
        ahead = [0]  # V_t in the next layer
        for h in reversed(range(self.horizon)):
            here = []
            for s in self.game.layers[h]:
                u, weights, _, mean_bonus = updates[s]
                q = [loss * self.lifts[h] for loss in losses[s]]
                if h + 1 < self.horizon:
                    q = [x + inner(row, ahead) for x, row in zip(q, kernel[s], strict=True)]
                divisor = self.scale * u
                for a, value in enumerate(q):
                    self.targets[s][a] += chance[s] * value * ONE_SQUARED // divisor
                self.weighted_targets[s] += divide_up(chance[s] * inner(weights, q), divisor)
                self.mean_bonus[s] += mean_bonus
                here.append(inner(policy[s], q))
            ahead = here
        self.loss += ahead[0]
        for s, a, _, _ in path:
            estimate = updates[s].estimate
            self.estimates[s][a] += estimate
            corrected = estimate - divide_up(self.eta * estimate * estimate, 2 * ONE_SQUARED)
            self.second_order[s] += policy[s][a] * corrected // ONE

    def need_events(self, settings: Settings, logs: Logarithms, scores: list[list[int]]) -> None:
        eta, gamma, theta, _ = settings
        for h in range(self.horizon):
            for s in self.game.layers[h]:
                for a, estimate in enumerate(self.estimates[s]):
                    allowed = (self.horizon - h) * logs.events / (2 * gamma)
                    over = Fraction(estimate - self.targets[s][a], ONE)
                    need(over <= allowed, f"OVER fails in state {s}, action {a}")
                under = Fraction(self.weighted_targets[s] - self.second_order[s], ONE)
                need(under <= logs.events / eta, f"UNDER fails in state {s}")
                paid = self.second_order[s] - (1 + theta) * self.mean_bonus[s]
                excess = (paid - min(scores[s])) / ONE
                need(excess <= logs.actions / eta + 1, f"WEIGHTS fails in state {s}")
