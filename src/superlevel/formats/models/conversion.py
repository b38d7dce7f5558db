"""From a draft to a checked, exact model, on arrays, with the repairs that its floats need."""

import math
from fractions import Fraction

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import readable
from superlevel.formats.limits import common_denominator
from superlevel.formats.models.raw import RawModel, label, owner
from superlevel.formats.numbers.distributions import ROOM, BadSum, distributions, merged, offsets
from superlevel.formats.numbers.rationals import Rationals, read_rationals
from superlevel.tabular.model import MDP, Integers

Scaled = tuple[Integers, int]  # numerators over one denominator


class Bulk:
    def __init__(self, draft: RawModel) -> None:
        self.draft, self.states, self._row = draft, draft.states, draft.choice
        self.state, self.action, self.first_entry = (
            np.asarray(given, dtype=np.int64)
            for given in (draft.state, draft.action, draft.first_entry)
        )
        self.successor = np.array(draft.successor, dtype=np.int64)  # never the user's own array
        self.probability = read_rationals(*draft.probability)
        self.rewards = [read_rationals(*numbers) for numbers in draft.rewards]
        self.entry_rewards = draft.entry_rewards and read_rationals(*draft.entry_rewards)
        self.repairs: list[str] = []

    def model(self, normalize: bool) -> MDP:
        offered = np.bincount(self.state, minlength=self.states)
        if not offered.all():
            idle = label(int(np.argmin(offered)), self.draft.state_names)
            raise InputError(
                f"state {idle} has no available action; if it is terminal, "
                "give it one that stays there with reward 0"
            )
        self._check_entries()
        self._drop_zeros()
        self.repairs += self.probability.repairs("probability")
        try:
            weight, notes = distributions(self.first_entry, self.probability, self._row, normalize)
        except BadSum as error:
            raise InputError(f"{error}. {self._advice()}") from None
        self.repairs += notes
        numerators, denominator = self._reward(weight)
        initial = self._initial(normalize)
        first_entry, successor, weight = merged(self.first_entry, self.successor, weight)
        return MDP.from_sparse(
            first_choice=offsets(offered),
            action=self.action,
            first_entry=first_entry,
            successor=successor,
            weight=_narrowest(weight),
            reward_numerators=_narrowest(numerators),
            reward_denominator=denominator,
            actions=self.draft.actions,
            initial=initial,
            repairs=tuple(self.repairs),
        )

    def _check_entries(self) -> None:
        if (stray := (self.successor < 0) | (self.successor >= self.states)).any():
            entry = int(np.argmax(stray))
            raise InputError(
                f"{self._row(owner(self.first_entry, entry))} leads to state "
                f"{self.successor[entry]}, but the states are 0 to {self.states - 1}"
            )
        column = self.probability
        signs = column.numerator < 0
        if signs.any() and (negative := signs[column.codes]).any():
            entry = int(np.argmax(negative))
            raise InputError(
                f"{self._row(owner(self.first_entry, entry))} gives state "
                f"{label(int(self.successor[entry]), self.draft.state_names)} the negative "
                f"probability {readable(column.value(column.codes[entry]))}"
            )

    def _drop_zeros(self) -> None:
        nonzero = self.probability.numerator != 0
        if not nonzero.all() and not (keep := nonzero[self.probability.codes]).all():
            self.first_entry = offsets(keep)[self.first_entry]
            self.successor, self.probability = self.successor[keep], self.probability[keep]
            if self.entry_rewards is not None:
                self.entry_rewards = self.entry_rewards[keep]

    def _advice(self) -> str:
        column, lengths = self.probability, np.diff(self.first_entry)
        size = (np.minimum(column.numerator, column.denominator) / column.denominator).astype(float)
        into = np.repeat(self.action, lengths) * self.states + self.successor
        columns, position = np.unique(into, return_inverse=True)
        sums = np.bincount(position, size[column.codes])
        rows = np.diff(np.append(0, np.cumsum(size[column.codes]))[self.first_entry])
        fits = len(columns) == len(rows) and (np.abs(sums - 1) < 1e-6).all()
        if fits and (np.abs(rows - 1) > 1e-5).any():
            return "The columns sum to 1, so the transpose would fit: swap state and next (--axes)"
        if not lengths.all():
            return "Mark an unavailable action with null, or with a reward of -inf"
        return "Correct the model, or ask for rescaling with --normalize"

    def _reward(self, weight: Integers) -> Scaled:
        """The expected reward of each choice, over the least denominator."""
        parts = [_over_one_denominator(column) for column in self.rewards]
        for column in (*self.rewards, *filter(None, [self.entry_rewards])):
            self.repairs += column.repairs("reward")
        if self.entry_rewards is not None:
            parts.append(_averaged(self.first_entry, weight, self.entry_rewards))
        denominator = math.lcm(*(scale for _, scale in parts))
        total: Integers = np.zeros(len(self.state), dtype=np.int64)
        for numerators, scale in parts:
            total = total + _times(numerators, np.array([denominator // scale], dtype=object))
        shared = math.gcd(denominator, int(np.gcd.reduce(total))) if denominator > 1 else 1
        if shared > 1:
            total = (total if shared < ROOM else total.astype(object)) // shared
        return total, denominator // shared

    def _initial(self, normalize: bool) -> dict[int, Fraction] | None:
        if self.draft.initial is None:
            return None
        listed, numbers = self.draft.initial
        states, column = np.asarray(listed), read_rationals(*numbers)
        signs = column.numerator[column.codes]
        if (signs < 0).any():
            state = label(int(states[np.argmax(signs < 0)]), self.draft.state_names)
            raise InputError(f"the initial distribution gives state {state} a negative probability")
        states, column = states[signs != 0], column[signs != 0]
        first = np.array([0, len(states)])
        weight, notes = distributions(
            first, column, lambda _: "the initial distribution", normalize
        )
        self.repairs += column.repairs("initial probability") + notes
        _, states, weight = merged(first, states, weight)
        total = sum(weights := weight.tolist())
        shares = {w: Fraction(w, total) for w in set(weights)}
        return {s: shares[w] for s, w in sorted(zip(states.tolist(), weights, strict=True))}


def _largest(values: Integers) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def _narrowest(values: Integers) -> Integers:
    small = values.dtype == object and _largest(values) < ROOM
    return values.astype(np.int64) if small else values


def _times(left: Integers, right: Integers, terms: int = 1) -> Integers:
    """The products, in int64 only if a sum of `terms` of them cannot overflow."""
    fits = max(_largest(left), 1) * max(_largest(right), 1) * terms < ROOM
    kind = np.int64 if fits else object
    product: Integers = left.astype(kind, copy=False) * right.astype(kind, copy=False)
    return product


def _rescaled(top: Integers, bottom: Integers, count: int) -> Scaled:
    distinct = set(bottom.tolist()) if bottom.dtype == object else np.unique(bottom).tolist()
    common = common_denominator(distinct, count, "the rewards")
    return _times(top, common // (bottom if common < ROOM else bottom.astype(object))), common


def _over_one_denominator(column: Rationals) -> Scaled:
    numerators, common = _rescaled(column.numerator, column.denominator, len(column.codes))
    return numerators[column.codes], common


def _averaged(first: Integers, weight: Integers, column: Rationals) -> Scaled:
    numerators, scale = _over_one_denominator(column)
    starts, lengths = first[:-1], np.diff(first)
    if (numerators == np.repeat(numerators[starts], lengths)).all():
        return numerators[starts], scale
    top = np.add.reduceat(_times(numerators, weight, int(lengths.max())), starts)
    bottom = np.add.reduceat(weight, starts)
    shared = np.gcd(top, bottom)
    numerators, common = _rescaled(top // shared, bottom // shared, len(starts))
    return numerators, common * scale
