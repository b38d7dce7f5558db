"""A nearly optimal policy and its values, in floats. Exact arithmetic always has the last word.

Value iteration runs for as long as it contracts quickly, and policy iteration does the rest. An
undiscounted problem is given a discount just below 1, so that no policy's system is singular.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import LinearOperator

from superlevel.exact.effort import report
from superlevel.exact.linear import floats
from superlevel.exact.linear.floats import Floats, Solver
from superlevel.tabular.solvers.end_components import highest, leaders, steer
from superlevel.tabular.solvers.sparse import Indices, Sparse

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
    search = _Search(model, reward, discount, group, tolerance)
    with np.errstate(all="ignore"):
        found, settled = search.sweep()
        if not settled:
            found = search.improve(found.policy if start is None else start)
        return found if tolerance else found._replace(ties=search.ties(found))


class _Search:
    def __init__(
        self,
        model: Sparse,
        reward: Floats,
        discount: float,
        group: Indices | None,
        tolerance: float,
    ) -> None:
        self.model, self.reward, self.group, self.tolerance = model, reward, group, tolerance
        self.blur = 0.0  # the error that an iterative solve may leave in any value
        self.stops = discount == 1 and group is None
        self.discount = min(discount, _NEARLY_ONE)
        self.mixes_fast = model.states > floats.ALWAYS_FACTORISE
        counts = np.diff(model.first_choice)
        self.each = int(counts[0]) if counts.min() == counts.max() <= 8 else 0
        self.look_ahead = 0  # sweeps between solves, which spread a change far at little cost
        self.part = np.zeros(model.states, dtype=np.int64) if group is None else group

    def tell(self, message: str) -> None:
        if self.model.states > _WORTH_REPORTING:
            report(f"searching in floats: {message}")

    def scores(self, values: Floats) -> Floats:
        scores: Floats = self.model.kernel @ (self.discount * values)
        scores += self.reward
        return scores

    def greatest(self, scores: Floats) -> Floats:
        """Per state. Where all have equally many choices, strides are several times faster."""
        if self.each:
            return reduce(np.maximum, (scores[k :: self.each] for k in range(self.each)))
        return np.maximum.reduceat(scores, self.model.first_choice[:-1])

    def sweep(self) -> tuple[Guess, bool]:
        values, spread = np.zeros(self.model.states), np.inf
        while True:
            for _ in range(_SWEEPS):
                scores = self.scores(values)
                values, earlier = self.greatest(scores), values
            change = values - earlier
            if not self.stops:
                change -= highest(self.part, change)[self.part]
            before, spread = spread, np.abs(change).max()
            if self.group is not None:
                values -= highest(self.group, values)[self.group]
            self.tell(f"value iteration, residual {spread:.0e}")
            # Factorising a small model costs no more than a few sweeps.
            if spread <= self.tolerance or not (self.mixes_fast and spread < before / 2):
                policy = self.model.best(scores)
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
                steered = self.shortcut(policy, values, level)
                helps = (steered != policy).mean() > 0.01
                steer_at = rounds + _FIRST_STEER if helps else 3 * rounds
                if helps:
                    policy = steered
                    values, level = self.evaluate(policy, level)
        return Guess(policy, values)

    def switch(self, policy: Indices, values: Floats) -> Indices:
        scores = self.scores(values)
        best = self.model.best(scores)
        noise = self.noise(policy, values) + self.blur
        return np.where(scores[best] > scores[policy] + noise, best, policy)

    def ties(self, found: Guess) -> int:
        scores = self.scores(found.values)
        least = scores[found.policy] - self.noise(found.policy, found.values) - self.blur
        return int((scores >= least[self.model.owner]).sum()) - self.model.states

    def noise(self, policy: Indices, values: Floats) -> Floats:
        noise: Floats = _NOISE * (np.abs(values) + np.abs(self.reward[policy]))
        return noise

    def shortcut(self, policy: Indices, values: Floats, level: Floats) -> Indices:
        """Head for the best states wherever that pays; improvement spreads a few states a round."""
        top, bottom = highest(self.part, values)[self.part], -highest(self.part, -values)[self.part]
        everything = np.ones(len(self.reward), dtype=bool)
        steps, towards = steer(self.model, everything, leaders(self.part, values))
        steered = np.where((steps == 0) | (top - values <= (top - bottom) / 1024), policy, towards)
        rival, rival_level = self.evaluate(steered, level)
        advantage = rival - values + (rival_level - level) / (1 - self.discount)
        return np.where(advantage >= -_NOISE * np.abs(values), steered, policy)

    def evaluate(self, policy: Indices, level: Floats) -> tuple[Floats, Floats]:
        """Values v and a level, constant in each group, with level + v = r + discount P v."""
        states = self.model.states
        matrix = eye_array(states, format="csr") - self.discount * self.model.kernel[policy]
        right = self.reward[policy] - level
        narrow = floats.is_narrow(matrix)
        if self.mixes_fast and not narrow and (found := self.iterated(matrix, right, level)):
            self.blur = _KRYLOV_ERROR * np.abs(found[0]).max()
            if self.tolerance or (np.abs(found[0]) < 1e4 * self.blur).mean() < 0.01:
                return found
        self.mixes_fast, self.blur = False, 0.0
        cheap = narrow or matrix.nnz <= 2 * states
        self.look_ahead = _SWEEPS if cheap else math.isqrt(states) // 2
        solve, values = floats.factorise(matrix), np.zeros(states)
        if solve is None:
            found = self.iterated(matrix, right, level, floats.preconditioner(matrix))
            self.blur = _KRYLOV_ERROR * np.abs(found[0]).max() if found else np.inf
            return found or (values, level)
        for _ in range(1 if self.group is None else 3):
            values = values + np.nan_to_num(solve(right - matrix @ values), posinf=0, neginf=0)
            if self.group is not None:
                top = highest(self.group, values)[self.group]
                values, rise = values - top, (1 - self.discount) * top
                right, level = right - rise, level + rise
        return values, level

    def iterated(
        self, matrix: csr_array, right: Floats, level: Floats, guide: Solver | None = None
    ) -> tuple[Floats, Floats] | None:
        if self.group is None:
            values = floats.krylov(matrix, right, guide, patient=bool(guide))
            return None if values is None else (values, level)
        # One state's unknown stands for its group's level, which removes the tiny eigenvalue.
        anchor = leaders(self.group, right)[self.group]
        bordered = LinearOperator(matrix.shape, lambda x: matrix @ x + x[anchor], dtype=float)
        values = floats.krylov(bordered, right, guide, patient=bool(guide))
        return None if values is None else (values - values[anchor], level + values[anchor])
