"""A large model as the solver holds it: integer arrays, with a copy in floats for guessing."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from superlevel.tabular.evaluation import Chain
from superlevel.tabular.model import MDP, Integers, integer_array
from superlevel.tabular.solvers import iteration
from superlevel.tabular.solvers.iteration import Listed, Rival

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]

_WORD = 2**62
_CHUNK = 200_000  # choices at a time, where each product is a Python integer


def magnitude(values: Integers) -> int:
    return max(int(values.max()), -int(values.min()))


def holding(values: Integers, bound: int) -> Integers:
    """The same integers, in a type that also holds results as large as `bound`."""
    return values.astype(np.int64 if bound < _WORD else object, copy=False)


def product(left: Integers, right: Integers | int) -> Integers:
    factor = abs(right) if isinstance(right, int) else magnitude(right)
    bound = max(magnitude(left), 1) * max(factor, 1)
    result: Integers = holding(left, bound) * (
        right if isinstance(right, int) else holding(right, bound)
    )
    return result


def added(left: Integers, right: Integers) -> Integers:
    bound = magnitude(left) + magnitude(right)
    result: Integers = holding(left, bound) + holding(right, bound)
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
        weight = holding(mdp.weight, magnitude(mdp.weight) * int(np.diff(mdp.first_entry).max()))
        total = np.add.reduceat(weight, mdp.first_entry[:-1])
        earned = sign * product(mdp.reward_numerators, total)
        return cls(mdp.first_choice, mdp.first_entry, mdp.successor, weight, total, earned)

    @classmethod
    def of_chain(cls, given: Chain) -> Self:
        weights = list(chain.from_iterable(map(dict.values, given.rows)))
        return cls(
            np.arange(len(given.rows) + 1),
            np.cumsum([0, *map(len, given.rows)]),
            np.fromiter(chain.from_iterable(given.rows), np.int64),
            holding(integer_array(weights), max(given.totals)),
            integer_array(given.totals),
            integer_array(given.rewards),
        )

    @property
    def states(self) -> int:
        return len(self.first_choice) - 1

    @property
    def small(self) -> bool:
        return self.states <= iteration.SMALL_MODEL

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
        return csr_array((shares, *pattern), shape=(len(self.total), self.states))

    @cached_property
    def rewards(self) -> tuple[Floats, int]:
        return ratios(self.earned, self.total)

    def owners(self, choices: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each state has one of these choices."""
        found: NDArray[np.bool_] = np.logical_or.reduceat(choices, self.first_choice[:-1])
        return found

    def entries(self, choices: Indices) -> Indices:
        sizes = self.size[choices]
        first = offsets(sizes)
        return np.repeat(self.first_entry[choices] - first[:-1], sizes) + np.arange(first[-1])

    def only(self, choices: Indices) -> "Sparse":
        """The model on the states that own these choices, which must be in order and stay there."""
        if len(choices) == len(self.total):
            return self
        counts = np.bincount(self.owner[choices], minlength=self.states)
        renamed, entries = np.cumsum(counts > 0) - 1, self.entries(choices)
        return Sparse(
            offsets(counts[counts > 0]),
            offsets(self.size[choices]),
            renamed[self.successor[entries]],
            self.weight[entries],
            self.total[choices],
            self.earned[choices],
        )

    def merged(self) -> "Sparse":
        """The same model, with each successor of a choice listed once."""
        key = np.repeat(np.arange(len(self.total)), self.size) * self.states + self.successor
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

    def ahead(self, values: Integers) -> Integers:
        """For each choice, exactly, its total times the expected value of the next state."""
        values = holding(values, max(magnitude(values), 1) * magnitude(self.total))
        parts = []
        for start in range(0, len(self.total), _CHUNK):
            first = self.first_entry[start : start + _CHUNK + 1]
            span = slice(first[0], first[-1])
            terms = self.weight[span] * values[self.successor[span]]
            parts.append(np.add.reduceat(terms, first[:-1] - first[0]))
        return np.concatenate(parts)

    def excess(
        self, values: Integers, denominator: int, choices: Indices | None = None
    ) -> Integers:
        """For these choices or all, the total times the numerator of r + P values - values."""
        rows, owner = self, self.owner
        if choices is not None:
            entries, owner = self.entries(choices), owner[choices]
            lists = (
                self.successor[entries],
                self.weight[entries],
                self.total[choices],
                self.earned[choices],
            )
            rows = Sparse(self.first_choice, offsets(self.size[choices]), *lists)
        gained = added(product(rows.earned, denominator), rows.ahead(values))
        return added(gained, -product(rows.total, values[owner]))

    def listed(self) -> Listed:
        choices = np.arange(len(self.total))
        rivals = zip(self.owner.tolist(), choices.tolist(), *self._listed(choices), strict=True)
        return Listed(list(rivals))

    def chain(self, policy: list[int]) -> Chain:
        return self._listed(np.array(policy, dtype=np.int64))

    def _listed(self, choices: Indices) -> Chain:
        entries = self.entries(choices)
        pairs = zip(self.successor[entries].tolist(), self.weight[entries].tolist(), strict=True)
        rows = list(map(dict, map(islice, repeat(pairs), self.size[choices].tolist())))
        return Chain(rows, self.total[choices].tolist(), self.earned[choices].tolist())

    def rivals(
        self, policy: list[int], values: list[int], denominator: int, discount: Fraction
    ) -> Iterator[Rival]:
        """The choices that floats, with a bound on their rounding, cannot rule out."""
        if len(self.total) == self.states:
            return iter(())
        ahead, exponent = ratios(integer_array(values), denominator or 1)
        reward, reward_exponent = self.rewards if denominator else (np.zeros(1), exponent)
        common = max(exponent, reward_exponent)
        ahead = float(discount) * np.ldexp(ahead, exponent - common)
        reward = np.ldexp(reward, reward_exponent - common)
        score = reward + self.kernel @ ahead
        error = (np.abs(reward) + self.kernel @ np.abs(ahead) + 1e-250) * (self.size + 8) * 2.0**-52
        close = score + error >= (score - error)[policy][self.owner]
        close[policy] = False
        choices = np.flatnonzero(close)
        owners = self.owner[choices].tolist()
        return zip(owners, choices.tolist(), *self._listed(choices), strict=True)
