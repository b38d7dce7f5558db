"""Stochastic shortest paths: the best total of a model that can stop, where no loop gains."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from superlevel.exact.numbers import ONE
from superlevel.exact.routing import follow
from superlevel.tabular.solvers import routes
from superlevel.tabular.solvers.end_components import proper_policy
from superlevel.tabular.solvers.iteration import Options, best_total
from superlevel.tabular.solvers.sparse import Bracket, Indices, Mask, Sparse, magnitude, product


@dataclass(frozen=True, eq=False)
class ShortestPaths:
    """Each route starts from a policy that stops, and policy iteration never leaves those."""

    model: Sparse
    stops: Mask  # per choice
    always_stops: bool  # whether every policy does

    def solve(self) -> Bracket:
        return follow(routes.SHORTEST_PATHS, self)

    def enclose(self, width: Fraction) -> Bracket:
        """May raise Stalled."""
        from superlevel.tabular.solvers.intervals import enclose_stopping, grid_for

        ended = np.logical_and.reduceat(self.stops, self.model.first_choice[:-1])
        grid = grid_for(width)
        earned = product(self.model.earned, grid)
        found = enclose_stopping(self.model, earned, earned, int(width * grid))
        lower = np.maximum(found.lower, 0) if earned.min() >= 0 else found.lower
        upper = np.minimum(found.upper, 0) if earned.max() <= 0 else found.upper
        lower, upper = np.where(ended, 0, lower), np.where(ended, 0, upper)
        return Bracket(found.policy, lower, upper, grid * found.denominator)

    @cached_property
    def certain(self) -> Mask:
        """The choices with one successor."""
        model = self.model
        certain: Mask = (model.total == 1) & (model.weight[model.first_entry[:-1]] == 1)
        return certain

    @property
    def sums_fit_in_words(self) -> bool:
        earned, total = self.model.earned, self.model.total
        largest = magnitude(earned) * magnitude(total) * self.model.states
        return object not in (earned.dtype, total.dtype) and largest < 2**60

    def by_policy_iteration(self) -> Bracket:
        start = self.model.best(self.stops) if self.always_stops else self._proper_policy()
        return _improved(self.model.listed(), start)

    def by_pointer_doubling(self) -> Bracket | None:
        from superlevel.tabular.solvers import pointer_doubling

        model = self.model
        start = model.first_choice[:-1] if self.always_stops else self._proper_policy()
        found = pointer_doubling.solve(model, self.certain, start, self.always_stops)
        if found is None:
            return None
        others = np.flatnonzero(~model.mask(found.policy))
        if len(others) and model.excess(found.lower, found.denominator, others).max() > 0:
            return _improved(model, found.policy)
        return found

    def by_warm_start(self) -> Bracket:
        from superlevel.tabular.solvers.warm_start import first_guess

        policy = np.array(first_guess(self.model, ONE))
        if not self.always_stops:
            _, lost = proper_policy(self.model, self.stops, self.model.mask(policy))
            policy[lost] = self._proper_policy()[lost]
        return _improved(self.model, policy)

    def _proper_policy(self) -> Indices:
        return proper_policy(self.model, self.stops)[0]


def _improved(options: Options, policy: Indices) -> Bracket:
    return Bracket.of(best_total(options, policy.tolist(), ONE))
