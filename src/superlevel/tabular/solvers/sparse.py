"""A large model as the solver holds it: integer arrays, with a copy in floats for guessing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from superlevel.tabular.model import MDP, Integers, integer_array
from superlevel.tabular.policies import MarkovChain
from superlevel.tabular.solvers import routes
from superlevel.tabular.solvers.iteration import Candidate, Listed, Witness

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_WORD = 2**62
_CHUNK = 200_000  # choices at a time, where each product is a Python integer


def magnitude(values: Integers) -> int:
    return max(int(values.max()), -int(values.min()))


def widened(values: Integers, bound: int) -> Integers:
    """The same integers, in a type that also holds results as large as `bound`."""
    return values.astype(np.int64 if bound < _WORD else object, copy=False)


def product(left: Integers, right: Integers | int) -> Integers:
    factor = abs(right) if isinstance(right, int) else magnitude(right)
    bound = max(magnitude(left), 1) * max(factor, 1)
    result: Integers = widened(left, bound) * (
        right if isinstance(right, int) else widened(right, bound)
    )
    return result


def added(left: Integers, right: Integers) -> Integers:
    bound = magnitude(left) + magnitude(right)
    result: Integers = widened(left, bound) + widened(right, bound)
    return result


def ratios(top: Integers, bottom: Integers | int = 1) -> tuple[Floats, int]:
    """Floats f and an exponent e with top / bottom = f 2^e, even beyond the range of floats."""
    if top.dtype != object and np.asarray(bottom).dtype != object:
        return top / bottom, 0
    tops, bottoms = top.astype(object), np.asarray(bottom, dtype=object)
    bits = np.frompyfunc(int.bit_length, 1, 1)
    exponent = max(0, int((bits(tops) - bits(bottoms)).max()) - 64)
    return (tops / (bottoms << exponent)).astype(float), exponent


def offsets(sizes: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(sizes)])


def highest(group: Indices, scores: Integers) -> Integers:
    """For groups 0, 1, ..., the greatest score of a member."""
    top = np.full(group.max() + 1, scores.min(), dtype=scores.dtype)
    np.maximum.at(top, group, scores)
    return top


class Bracket(NamedTuple):
    """A Witness while it is still in arrays. If exact, `upper` is `lower`."""

    policy: Indices
    lower: Integers
    upper: Integers
    denominator: int
    potential: Integers | None = None

    @classmethod
    def of(cls, exact: Witness) -> Self:
        value = integer_array(exact.lower)
        potential = None if exact.potential is None else integer_array(exact.potential)
        return cls(np.array(exact.policy), value, value, exact.denominator, potential)

    def take(self, states: Indices) -> "Bracket":
        """With the values of these states."""
        lower = self.lower[states]
        upper = lower if self.upper is self.lower else self.upper[states]
        return self._replace(lower=lower, upper=upper)

    def witness(self, **per_state: Integers | None) -> Witness:
        lower = self.lower.tolist()
        upper = lower if self.upper is self.lower else self.upper.tolist()
        arrays = {"potential": self.potential, **per_state}
        lists = {name: array.tolist() for name, array in arrays.items() if array is not None}
        return Witness(self.policy.tolist(), lower, upper, self.denominator, **lists)


@dataclass(frozen=True, eq=False)
class Sparse:
    """The arrays of an MDP. A choice earns earned / total, and stops if its weights fall short."""

    first_choice: Indices
    first_entry: Indices
    successor: Indices
    weight: Integers
    total: Integers
    earned: Integers

    @classmethod
    def of(cls, mdp: MDP, sign: int) -> Self:
        weight = widened(mdp.weight, magnitude(mdp.weight) * int(np.diff(mdp.first_entry).max()))
        total = np.add.reduceat(weight, mdp.first_entry[:-1])
        earned = sign * product(mdp.reward_numerators, total)
        return cls(mdp.first_choice, mdp.first_entry, mdp.successor, weight, total, earned)

    @classmethod
    def of_chain(cls, given: MarkovChain) -> Self:
        weights = list(chain.from_iterable(map(dict.values, given.rows)))
        return cls(
            np.arange(len(given.rows) + 1),
            np.cumsum([0, *map(len, given.rows)]),
            np.fromiter(chain.from_iterable(given.rows), np.int64),
            widened(integer_array(weights), max(given.totals)),
            integer_array(given.totals),
            integer_array(given.rewards),
        )

    @cached_property
    def states(self) -> int:
        return len(self.first_choice) - 1

    @cached_property
    def choices(self) -> int:
        return len(self.total)

    @property
    def small(self) -> bool:
        return self.states <= routes.SMALL_MODEL

    @cached_property
    def owner(self) -> Indices:
        """The state of each choice."""
        return np.repeat(np.arange(self.states), np.diff(self.first_choice))

    @cached_property
    def size(self) -> Indices:
        return np.diff(self.first_entry)

    @cached_property
    def kernel(self) -> Any:
        """A SciPy matrix with one row of probabilities per choice."""
        from scipy.sparse import csr_array

        shares, _ = ratios(self.weight, np.repeat(self.total, self.size))
        pattern = self.successor.astype(np.int32), self.first_entry.astype(np.int32)
        return csr_array((shares, *pattern), shape=(self.choices, self.states))

    @cached_property
    def rewards(self) -> tuple[Floats, int]:
        return ratios(self.earned, self.total)

    def owners(self, choices: Mask) -> Mask:
        """Whether each state has one of these choices."""
        found: Mask = np.logical_or.reduceat(choices, self.first_choice[:-1])
        return found

    def stops(self) -> Mask:
        """Whether each choice may stop."""
        short: Mask = np.add.reduceat(self.weight, self.first_entry[:-1]) < self.total
        return short

    def mask(self, choices: Indices) -> Mask:
        found = np.zeros(self.choices, dtype=bool)
        found[choices] = True
        return found

    def entries(self, choices: Indices) -> Indices:
        sizes = self.size[choices]
        first = offsets(sizes)
        return np.repeat(self.first_entry[choices] - first[:-1], sizes) + np.arange(first[-1])

    def restricted(self, choices: Indices) -> "Sparse":
        """The model on the states that own these choices, which must be in order and stay there."""
        if len(choices) == self.choices:
            return self
        counts = np.bincount(self.owner[choices], minlength=self.states)
        rows = self._rows(choices, offsets(counts[counts > 0]))
        return replace(rows, successor=(np.cumsum(counts > 0) - 1)[rows.successor])

    def _rows(self, choices: Indices, first_choice: Indices) -> "Sparse":
        entries, first_entry = self.entries(choices), offsets(self.size[choices])
        per_entry = self.successor[entries], self.weight[entries]
        return Sparse(
            first_choice, first_entry, *per_entry, self.total[choices], self.earned[choices]
        )

    def merged(self) -> "Sparse":
        """The same model, with each successor of a choice listed once."""
        key = np.repeat(np.arange(self.choices), self.size) * self.states + self.successor
        order = np.argsort(key, kind="stable")
        distinct = np.flatnonzero(np.diff(key[order], prepend=-1))
        row, successor = np.divmod(key[order[distinct]], self.states)
        weight = np.add.reduceat(self.weight[order], distinct)
        first_entry = offsets(np.bincount(row))
        return Sparse(self.first_choice, first_entry, successor, weight, self.total, self.earned)

    def ending_at(self, goals: list[int]) -> "Sparse":
        """The model in which each choice of these states stays there, and earns nothing."""
        ended = np.zeros(self.states, dtype=bool)
        ended[goals] = True
        ended = ended[self.owner]
        kept = np.repeat(~ended, self.size)
        kept[self.first_entry[:-1]] = True
        first_entry = offsets(np.where(ended, 1, self.size))
        successor, weight, loops = self.successor[kept], self.weight[kept], first_entry[:-1][ended]
        successor[loops], weight[loops] = self.owner[ended], 1
        total, earned = np.where(ended, 1, self.total), np.where(ended, 0, self.earned)
        return Sparse(self.first_choice, first_entry, successor, weight, total, earned)

    def best(self, scores: Integers) -> Indices:
        """In each state, the first choice of greatest score."""
        top = np.maximum.reduceat(scores, self.first_choice[:-1])
        winners = np.flatnonzero(scores == top[self.owner])
        return winners[np.diff(self.owner[winners], prepend=-1) > 0]

    def expected_next(self, values: Integers) -> Integers:
        """For each choice, exactly, its total times the expected value of the next state."""
        values = widened(values, max(magnitude(values), 1) * magnitude(self.total))
        parts = []
        for start in range(0, self.choices, _CHUNK):
            first = self.first_entry[start : start + _CHUNK + 1]
            span = slice(first[0], first[-1])
            terms = self.weight[span] * values[self.successor[span]]
            parts.append(np.add.reduceat(terms, first[:-1] - first[0]))
        return np.concatenate(parts)

    def excess(
        self, values: Integers, denominator: int, choices: Indices | None = None
    ) -> Integers:
        """For these choices or all, the total times the numerator of r + P values - values.

        Where most states have one choice, looking at the others alone saves a sixth of a solve.
        """
        rows, owner = self, self.owner
        if choices is not None:
            rows, owner = self._rows(choices, self.first_choice), owner[choices]
        gained = added(product(rows.earned, denominator), rows.expected_next(values))
        return added(gained, -product(rows.total, values[owner]))

    def listed(self) -> Listed:
        choices = np.arange(self.choices)
        candidates = zip(self.owner.tolist(), choices.tolist(), *self._listed(choices), strict=True)
        return Listed(list(candidates))

    def chain(self, policy: list[int]) -> MarkovChain:
        return self._listed(np.array(policy, dtype=np.int64))

    def _listed(self, choices: Indices) -> MarkovChain:
        entries = self.entries(choices)
        pairs = zip(self.successor[entries].tolist(), self.weight[entries].tolist(), strict=True)
        rows = list(map(dict, map(islice, repeat(pairs), self.size[choices].tolist())))
        return MarkovChain(rows, self.total[choices].tolist(), self.earned[choices].tolist())

    def candidates(
        self, policy: list[int], values: list[int], denominator: int, discount: Fraction
    ) -> Iterator[Candidate]:
        """The choices that floats, with a bound on their rounding, cannot rule out."""
        if self.choices == self.states:
            return iter(())
        future, exponent = ratios(integer_array(values), denominator or 1)
        reward, reward_exponent = self.rewards if denominator else (np.zeros(1), exponent)
        common = max(exponent, reward_exponent)
        future = float(discount) * np.ldexp(future, exponent - common)
        reward = np.ldexp(reward, reward_exponent - common)
        score = reward + self.kernel @ future
        error = (
            (np.abs(reward) + self.kernel @ np.abs(future) + 1e-250) * (self.size + 8) * 2.0**-52
        )
        close = score + error >= (score - error)[policy][self.owner]
        close[policy] = False
        choices = np.flatnonzero(close)
        owners = self.owner[choices].tolist()
        return zip(owners, choices.tolist(), *self._listed(choices), strict=True)
