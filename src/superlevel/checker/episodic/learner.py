"""The certified learner, in integers. docs/regret-bound.md gives its formulas and proves its bound.

Numbers are counted in units of 2^-48, so ONE stands for 1. Each rounding is part of the format,
because a run that differs by one unit soon takes another path.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from operator import mul, sub
from typing import NamedTuple

ONE = 2**48
ONE_SQUARED = ONE * ONE
EXPONENT_STEP = ONE // 2**12

Policy = list[list[int]]  # [state][action]


def inner(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(map(mul, left, right))


def divide_up(top: int, bottom: int) -> int:
    return -(-top // bottom)


def log_above(x: Fraction) -> Fraction:
    """The least multiple y of 1/64 at which the first 200 terms of exp(y) reach x <= e^127."""

    def reaches(sixty_fourths: int) -> bool:
        top, bottom = 1, 1
        for n in range(199, 0, -1):  # Horner's rule
            bottom *= 64 * n
            top = bottom + top * sixty_fourths
        return top * x.denominator >= x.numerator * bottom

    return Fraction(bisect_left(range(64 * 128), True, key=reaches), 64)


def _decay_within_step(r: int) -> int:
    return ONE - r + r * r // (2 * ONE) - r * r * r // (6 * ONE_SQUARED)


@cache
def _decay_by_steps() -> list[int]:
    table, factor = [ONE], _decay_within_step(EXPONENT_STEP)
    while table[-1] > 0:
        table.append(table[-1] * factor // ONE)
    return table


def decay(y: int) -> int:
    """About exp(-y). The bound does not rely on its accuracy, since WEIGHTS is checked."""
    table = _decay_by_steps()
    steps, r = divmod(y, EXPONENT_STEP)
    return table[steps] * _decay_within_step(r) // ONE if steps < len(table) else 0


def exponential_weights(scores: list[int], eta: int) -> list[int]:
    lowest = min(scores)
    weights = [ONE if z == lowest else decay(eta * (z - lowest) // ONE) for z in scores]
    total = sum(weights)
    chances = [weight * ONE // total for weight in weights]
    chances[scores.index(lowest)] += ONE - sum(chances)
    return chances


class Settings(NamedTuple):
    eta: Fraction  # the learning rate
    gamma: Fraction  # implicit exploration
    theta: Fraction  # the dilation
    rho: Fraction  # the floor under the chance of reaching a state


def interval(hits: int, visits: int, log_factor: Fraction, guess: Fraction) -> tuple[int, int]:
    """The frequency p of a successor, plus and minus sqrt(2 p Lg / m) + (2 Lg + G/2) / m."""
    if visits == 0:
        return 0, ONE
    centre = Fraction(hits * ONE, visits)
    root = 1 + math.isqrt(math.ceil(2 * centre * log_factor * ONE / visits))
    radius = root + (2 * log_factor + guess / 2) * ONE / visits
    return max(0, math.floor(centre - radius)), min(ONE, math.ceil(centre + radius))


class Box:
    """The distributions over one pair's successors that keep within an interval for each."""

    def __init__(self, hits: list[int], log_factor: Fraction, guess: Fraction) -> None:
        self.visits = sum(hits)
        intervals = [interval(n, self.visits, log_factor, guess) for n in hits]
        self.low = [low for low, _ in intervals]
        self.high = [high for _, high in intervals]
        self.spare = ONE - sum(self.low)
        surplus = sum(self.high) - ONE
        # The most and the least that a distribution in the box gives to each successor.
        self.most = [min(high, low + self.spare) for low, high in intervals]
        self.least = [max(low, high - surplus) for low, high in intervals]

    def maximum(self, values: list[int], ranking: list[int]) -> int:
        """The largest mean of the values, in units squared. The best successors fill up first."""
        total, spare = inner(self.low, values), self.spare
        for j in ranking:
            room = self.high[j] - self.low[j]
            if room >= spare:
                return total + spare * values[j]
            total += room * values[j]
            spare -= room
        return total


def ranked(values: list[int]) -> list[int]:
    return sorted(range(len(values)), key=values.__getitem__, reverse=True)


class Step(NamedTuple):
    state: int
    action: int
    successor: int  # its place in the next layer
    loss: int  # over the losses' denominator


class Update(NamedTuple):
    """What the learner worked out for one state in one episode."""

    u: int
    weights: list[int]  # pi(a) w(a), in units squared
    estimate: int  # Qhat of the action played here, or 0 if the path went elsewhere
    mean_bonus: int  # W


class Learner:
    """It sees the shape of the model and its own paths, and never a kernel or a table of losses."""

    def __init__(
        self,
        layers: Sequence[range],
        actions: int,
        settings: Settings,
        log_factor: Fraction,
        guess: Fraction,
    ) -> None:
        """`layers` holds the states of each layer, the terminal one last."""
        self.layers, self.horizon = layers, len(layers) - 1
        self.eta, self.gamma, self.theta, self.rho = (int(x * ONE) for x in settings)
        self.log_factor, self.guess = log_factor, guess
        self.allowance = math.ceil(guess / 2)
        widths = [len(layers[h + 1]) for h in range(self.horizon) for _ in layers[h]]
        self.pairs = [(s, a) for s in range(len(widths)) for a in range(actions)]
        self.scores = [[0] * actions for _ in widths]
        self.hits = [[[0] * width for _ in range(actions)] for width in widths]
        self.boxes = [[Box(hits, log_factor, guess) for hits in row] for row in self.hits]
        self.episodes_at_edge: list[Counter[int]] = [Counter() for _ in widths]

    def policy(self) -> Policy:
        return [exponential_weights(scores, self.eta) for scores in self.scores]

    def reach(self, policy: Policy, h: int, place: int) -> tuple[int, int]:
        """up and dn: the most and the least chance of a state, over the kernels in the boxes."""
        if h == 0:
            return ONE, ONE
        most, minus_least = [], []
        for s in self.layers[h - 1]:
            boxes = self.boxes[s]
            most.append(divide_up(inner(policy[s], [box.most[place] for box in boxes]), ONE))
            minus_least.append(-(inner(policy[s], [box.least[place] for box in boxes]) // ONE))
        for earlier in range(h - 2, -1, -1):
            most = self._step_back(policy, earlier, most)
            minus_least = self._step_back(policy, earlier, minus_least)
        return most[0], -minus_least[0]

    def _step_back(self, policy: Policy, h: int, values: list[int]) -> list[int]:
        """From each state of layer h, the largest mean of the next layer's values, rounded up."""
        ranking, means = ranked(values), []
        for s in self.layers[h]:
            maxima = [box.maximum(values, ranking) for box in self.boxes[s]]
            means.append(divide_up(inner(policy[s], maxima), ONE_SQUARED))
        return means

    def learn(self, policy: Policy, path: list[Step], loss_unit: int) -> dict[int, Update]:
        """Add Qhat - B to the scores, from the last layer to the first."""
        updates = {}
        ahead, loss_to_end = [0], 0  # `ahead` is W in the next layer
        for h in reversed(range(self.horizon)):
            k, step, ranking, here = self.horizon - h, path[h], ranked(ahead), []
            loss_to_end += step.loss
            for place, s in enumerate(self.layers[h]):
                up, down = self.reach(policy, h, place)
                u = max(up, self.rho)
                weights = [p * self._weight(u * p, k) for p in policy[s]]
                local = k * (ONE - sum(weights) * down // (u * ONE))
                local += self._corruption_bonus(s, u, k)
                bonuses = [local] * len(weights)
                if k > 1:
                    for a, box in enumerate(self.boxes[s]):
                        dilated = (ONE + self.theta) * box.maximum(ahead, ranking)
                        bonuses[a] += divide_up(dilated, ONE_SQUARED)
                self.scores[s] = list(map(sub, self.scores[s], bonuses))
                estimate = 0
                if s == step.state:
                    chance = u * policy[s][step.action] + self.gamma * ONE
                    estimate = loss_to_end * ONE_SQUARED * ONE // (loss_unit * chance)
                    self.scores[s][step.action] += estimate
                here.append(divide_up(inner(policy[s], bonuses), ONE))
                updates[s] = Update(u, weights, estimate, here[-1])
            ahead = here
        return updates

    def _weight(self, x: int, k: int) -> int:
        """w, from x in units squared."""
        return max(0, x - self.eta * k * ONE) * ONE // (x + self.gamma * ONE)

    def _corruption_bonus(self, s: int, u: int, k: int) -> int:
        edge = 1 << (u.bit_length() - 1)
        if s == 0 or self.episodes_at_edge[s][edge] >= self.allowance:
            return 0
        self.episodes_at_edge[s][edge] += 1
        return k * ONE_SQUARED // edge

    def count(self, path: list[Step]) -> list[tuple[int, int]]:
        """An epoch ends once a pair's visits have doubled. Returns the pairs with new boxes."""
        for s, a, successor, _ in path:
            self.hits[s][a][successor] += 1
        if all(sum(self.hits[s][a]) < 2 * self.boxes[s][a].visits for s, a, _, _ in path):
            return []
        renewed = [(s, a) for s, a in self.pairs if sum(self.hits[s][a]) > self.boxes[s][a].visits]
        for s, a in renewed:
            self.boxes[s][a] = Box(self.hits[s][a], self.log_factor, self.guess)
        return renewed
