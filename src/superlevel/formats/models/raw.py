"""What every reader ends with: a model's numbers as found, and the step to an exact model."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress, count
from operator import gt, ne
from typing import Any, Self

from superlevel.errors import InputError
from superlevel.formats.limits import require_size
from superlevel.formats.numbers.raw import RawNumbers, token, without_repair
from superlevel.tabular.model import MDP

Whole = Any  # a list or any array of integers

_SMALL = 1000  # entries; up to here, importing NumPy takes longer than reading without it
_LONG = 1 << 64


def label(index: int, names: Sequence[str] | None) -> str:
    """A state or an action, as messages name it."""
    return str(index) if names is None else repr(names[index][:40])


def choice_names(mdp: MDP) -> Sequence[str] | None:
    """Per choice, its label or "", if the actions' names differ from state to state."""
    return vars(mdp).get("choice_names")


def owner(first: Whole, position: int) -> int:
    """The row that holds this position, given the rows' offsets."""
    return bisect_right(first, position) - 1


@dataclass(kw_only=True)
class RawModel:
    """Choices are in order of state, then action. Entries may be zero, unsorted or repeated."""

    states: int
    actions: int
    state: Whole  # per choice
    action: Whole  # per choice
    first_entry: Whole
    successor: Whole
    probability: RawNumbers
    rewards: Sequence[RawNumbers] = ()  # per choice; they add up
    entry_rewards: RawNumbers | None = None
    initial: tuple[Whole, RawNumbers] | None = None
    state_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None
    choice_names: Sequence[str] | None = None
    labels: Mapping[str, Sequence[int]] = field(default_factory=dict)
    added_states: int = 0
    repairs: list[str] = field(default_factory=list)

    @classmethod
    def of_entries(
        cls,
        state: Sequence[int],
        action: Sequence[int],
        successor: Sequence[int],
        probability: RawNumbers,
        reward: RawNumbers | None,
        **others: Any,
    ) -> Self:
        """From one (state, action, successor, probability, reward) per entry, in any order."""
        actions = others["actions"]
        pair = [s * actions + a for s, a in zip(state, action, strict=True)]
        if any(map(gt, pair, pair[1:])):
            order = sorted(range(len(pair)), key=pair.__getitem__)
            pair, successor = sorted(pair), [successor[i] for i in order]
            probability, reward = probability.taken(order), reward and reward.taken(order)
        starts = list(compress(count(), map(ne, pair, [-1, *pair])))
        return cls(
            state=[pair[i] // actions for i in starts],
            action=[pair[i] % actions for i in starts],
            first_entry=[*starts, len(pair)],
            successor=successor,
            probability=probability,
            entry_rewards=reward,
            **others,
        )

    def choice(self, c: int) -> str:
        state = label(self.state[c], self.state_names)
        return f"state {state}, action {label(self.action[c], self.action_names)}"

    def to_mdp(self, normalize: bool = False) -> MDP:
        require_size(self.states, self.actions)
        try:
            mdp = self._as_written()
        except InputError:  # the long way repairs the model, or says where it is wrong
            from superlevel.formats.models.conversion import Bulk

            mdp = Bulk(self).model(normalize)
        mdp.repairs = tuple(dict.fromkeys([*self.repairs, *mdp.repairs]))
        for name in "state_names", "action_names", "choice_names", "labels", "added_states":
            setattr(mdp, name, getattr(self, name))
        return mdp

    def _as_written(self) -> MDP:
        if max(len(self.successor), self.states * self.actions) > _SMALL:
            raise InputError("the model is large")
        rows: list[list[Any]] = [[None] * self.actions for _ in range(self.states)]
        paid = [[Fraction(0)] * self.actions for _ in range(self.states)]
        shares, per_choice = _plain(self.probability), list(map(_plain, self.rewards))
        per_entry = _plain(self.entry_rewards) if self.entry_rewards else None
        if min(shares, default=0) < 0:
            raise InputError("a probability is negative")
        for c, (s, a) in enumerate(zip(self.state, self.action, strict=True)):
            row = rows[s][a] = defaultdict[int, Fraction](Fraction)
            paid[s][a] += sum(rewards[c] for rewards in per_choice)
            for i in range(self.first_entry[c], self.first_entry[c + 1]):
                row[self.successor[i]] += shares[i]
                paid[s][a] += shares[i] * per_entry[i] if per_entry else 0
        start = self.initial and dict(zip(self.initial[0], _plain(self.initial[1]), strict=True))
        return MDP(rows, paid, initial=start)


def _plain(numbers: RawNumbers) -> list[Fraction]:
    if isinstance(numbers.values, list | tuple):
        found = [without_repair(token(value, "")) for value in numbers.values]
        short = [x for x in found if x is not None and x.denominator < _LONG]
        if len(short) == len(found):
            return short
    raise InputError("the numbers are in an array, or long")
