"""A nearly optimal policy and its values, in floats. Exact arithmetic always has the last word.

Value iteration runs for as long as it contracts quickly, and policy iteration does the rest. An
undiscounted problem is given a discount just below 1, so that no policy's system is singular.
"""

import math
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import eye_array

from superlevel.exact.effort import report
from superlevel.exact.linear import routes
from superlevel.exact.linear.floats import FloatSystem
from superlevel.tabular.solvers.end_components import steer
from superlevel.tabular.solvers.sparse import Floats, Indices, Sparse, highest

_NEARLY_ONE = 1 - 2.0**-40
_NOISE = 2.0**-46
_KRYLOV_ERROR = 2.0**-43
_SWEEPS = 5  # between looks at how fast value iteration contracts
_MOST_ROUNDS = 1_000
_FIRST_STEER = 4  # rounds
_WORTH_REPORTING = 20_000  # states


class Guess(NamedTuple):
    policy: Indices
    values: Floats
    ties: int = 0  # other choices that are as good, as far as floats tell


def guess(
    model: Sparse,
    reward: Floats,
    discount: float,
    group: Indices | None = None,
    tolerance: float = 0,
    start: Indices | None = None,
) -> Guess:
    """For gain, `group` numbers each state's end component, and the values are potentials.

    Values may be off by a constant unless the model stops, which is discount 1 with no groups.
    """
    if discount < 1 and not tolerance:
        # The same policies are best, and values far from any other reward now keep their digits.
        usual = np.partition(reward, len(reward) // 2)[len(reward) // 2]
        reward = reward - usual
    search = _FloatIteration(model, reward, discount, group, tolerance)
    with np.errstate(all="ignore"):
        found, settled = search.sweep()
        if not settled:
            found = search.improve(found.policy if start is None else start)
        return found if tolerance else found._replace(ties=search.ties(found))


class _FloatIteration:
    def __init__(
        self,
        model: Sparse,
        reward: Floats,
        discount: float,
        group: Indices | None,
        tolerance: float,
    ) -> None:
        self.model, self.reward, self.group, self.tolerance = model, reward, group, tolerance
        self.solve_error = 0.0  # the error that an iterative solve may leave in any value
        self.stops = discount == 1 and group is None
        self.discount = min(discount, _NEARLY_ONE)
        self.mixes_fast = model.states > routes.KRYLOV_FROM
        counts = np.diff(model.first_choice)
        self.stride = int(counts[0]) if counts.min() == counts.max() <= 8 else 0
        self.look_ahead = 0  # sweeps between solves, which spread a change far at little cost
        self.part = np.zeros(model.states, dtype=np.int64) if group is None else group
        self.one_part = not self.part.any()

    def tell(self, message: str) -> None:
        if self.model.states > _WORTH_REPORTING:
            report(f"searching in floats: {message}")

    def scores(self, values: Floats) -> Floats:
        scores: Floats = self.model.kernel @ (self.discount * values)
        scores += self.reward
        return scores

    def greatest(self, scores: Floats) -> Floats:
        """Per state. Where all have equally many choices, strides are several times faster."""
        if self.stride:
            return reduce(np.maximum, (scores[k :: self.stride] for k in range(self.stride)))
        return np.maximum.reduceat(scores, self.model.first_choice[:-1])

    def greedy(self, scores: Floats) -> Indices:
        if self.stride:
            places: Indices = scores.reshape(-1, self.stride).argmax(axis=1)
            return self.model.first_choice[:-1] + places
        return self.model.best(scores)

    def top(self, values: Floats) -> Any:
        """For each state, the greatest value in its group."""
        return values.max() if self.one_part else highest(self.part, values)[self.part]

    def leaders(self, values: Floats) -> Indices:
        """In each group, the first state of greatest value."""
        if self.one_part:
            return np.array([values.argmax()])
        states = np.flatnonzero(values == self.top(values))
        found: Indices = states[np.unique(self.part[states], return_index=True)[1]]
        return found

    def sweep(self) -> tuple[Guess, bool]:
        values, spread = np.zeros(self.model.states), np.inf
        while True:
            for _ in range(_SWEEPS):
                scores = self.scores(values)
                values, earlier = self.greatest(scores), values
            change = values - earlier
            if not self.stops:
                change -= self.top(change)
            before, spread = spread, np.abs(change).max()
            if self.group is not None:
                values -= self.top(values)
            self.tell(f"value iteration, residual {spread:.0e}")
            # Factorising a small model costs no more than a few sweeps.
            if spread <= self.tolerance or not (self.mixes_fast and spread < before / 2):
                policy = self.greedy(scores)
                enough = self.tolerance + 16 * self.noise(policy, values)
                return Guess(policy, values), bool((np.abs(change) <= enough).all())

    def improve(self, policy: Indices) -> Guess:
        seen, steer_at, changes = set(), _FIRST_STEER, 0
        values, level = self.evaluate(policy, np.zeros(self.model.states))
        for rounds in range(1, _MOST_ROUNDS):
            seen.add(hash(policy.tobytes()))
            improved = self.switch(policy, values)
            if hash(improved.tobytes()) in seen:
                break
            before, changes = changes, (improved != policy).sum()
            self.tell(f"policy iteration, round {rounds}, {changes:,} changes")
            if self.look_ahead:
                for _ in range(self.look_ahead):
                    values = self.greatest(self.scores(values)) - level
                improved = self.switch(improved, values)
            policy = improved
            values, level = self.evaluate(policy, level)
            if rounds >= steer_at and 4 * changes > before:
                steered = self.steered_to_best(policy, values, level)
                helps = (steered != policy).mean() > 0.01
                steer_at = rounds + _FIRST_STEER if helps else 3 * rounds
                if helps:
                    policy = steered
                    values, level = self.evaluate(policy, level)
        return Guess(policy, values)

    def switch(self, policy: Indices, values: Floats) -> Indices:
        scores = self.scores(values)
        best = self.greedy(scores)
        noise = self.noise(policy, values) + self.solve_error
        return np.where(scores[best] > scores[policy] + noise, best, policy)

    def ties(self, found: Guess) -> int:
        scores = self.scores(found.values)
        least = scores[found.policy] - self.noise(found.policy, found.values) - self.solve_error
        return int((scores >= least[self.model.owner]).sum()) - self.model.states

    def noise(self, policy: Indices, values: Floats) -> Floats:
        noise: Floats = _NOISE * (np.abs(values) + np.abs(self.reward[policy]))
        return noise

    def steered_to_best(self, policy: Indices, values: Floats, level: Floats) -> Indices:
        """Head for the best states wherever that pays; improvement spreads a few states a round."""
        top, bottom = self.top(values), -self.top(-values)
        steps, towards = steer(self.model, self.leaders(values))
        steered = np.where((steps == 0) | (top - values <= (top - bottom) / 1024), policy, towards)
        other, other_level = self.evaluate(steered, level)
        advantage = other - values + (other_level - level) / (1 - self.discount)
        return np.where(advantage >= -_NOISE * np.abs(values), steered, policy)

    def evaluate(self, policy: Indices, level: Floats) -> tuple[Floats, Floats]:
        """Values v and a level, constant in each group, with level + v = r + discount P v."""
        states = self.model.states
        matrix = eye_array(states, format="csr") - self.discount * self.model.kernel[policy]
        right = self.reward[policy] - level
        # One state's unknown stands for its group's level, which removes the tiny eigenvalue.
        anchor = None if self.group is None else self.leaders(right)[self.group]
        system = FloatSystem(matrix, may_mix_fast=self.mixes_fast, anchor=anchor)
        values, rise = self.solve(system, right, anchor)
        lost = system.iterated and (np.abs(values) < 1e4 * self.solve_error).mean() >= 0.01
        if lost and system.may_mix_fast and not self.tolerance:
            system.may_mix_fast = False  # small values need the accuracy of factors
            values, rise = self.solve(system, right, anchor)
        self.mixes_fast = system.iterated and system.may_mix_fast
        if not self.mixes_fast:
            cheap = system.entries <= 2 * states or system.bandwidth <= routes.NARROW_BAND
            self.look_ahead = _SWEEPS if cheap else math.isqrt(states) // 2
        return values, level + rise

    def solve(
        self, system: FloatSystem, right: Floats, anchor: Indices | None
    ) -> tuple[Floats, Floats]:
        """The values, and by how much the level rises."""
        found, rise = system.solve(right), np.zeros(len(right))
        if system.iterated:
            if np.isnan(found).any():
                self.solve_error = np.inf
                return rise, rise
            rise = rise if anchor is None else found[anchor]
            self.solve_error = _KRYLOV_ERROR * np.abs(found - rise).max()
            return found - rise, rise
        self.solve_error, values = 0.0, _finite(found)
        if self.group is not None:
            # Factors leave a huge constant in each group. Move it to the level, and refine.
            for step in range(3):
                if step:
                    values += _finite(system.solve(right - rise - system.matrix @ values))
                top = self.top(values)
                values, rise = values - top, rise + (1 - self.discount) * top
        return values, rise


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0)
