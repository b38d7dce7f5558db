"""What every reader ends with: where a model's transitions lead, and its numbers as found."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress, count
from operator import gt, ne
from typing import Any, NamedTuple, Self

from superlevel.errors import InputError
from superlevel.formats.limits import require_size
from superlevel.formats.names import Axis
from superlevel.formats.numbers.raw import RawNumbers
from superlevel.tabular.model import MDP

Indices = Any  # a list or any array of integers

_SMALL = 1000  # entries; up to here, importing NumPy takes longer than reading without it


class Graph(NamedTuple):
    """Choices are in order of state, then action. Successors may be unsorted or repeated."""

    states: Axis
    actions: Axis
    state: Indices  # per choice
    action: Indices  # per choice
    first_entry: Indices  # choice c owns the entries from first_entry[c] to first_entry[c + 1] - 1
    successor: Indices  # per entry

    def choice_name(self, c: int) -> str:
        state, action = self.states.label(self.state[c]), self.actions.label(self.action[c])
        return f"state {state}, action {action}"

    def owner_name(self, entry: int) -> str:
        return self.choice_name(bisect_right(self.first_entry, entry) - 1)

    def per_choice(self, values: Any, what: str) -> RawNumbers:
        return RawNumbers(values, lambda c: f"the {what} at {self.choice_name(c)}")

    def per_entry(self, values: Any, what: str) -> RawNumbers:
        def place(i: int) -> str:
            reached = self.states.label(self.successor[i])
            return f"the {what} at {self.owner_name(i)}, next state {reached}"

        return RawNumbers(values, place)


@dataclass
class RawModel:
    graph: Graph
    probability: RawNumbers  # per entry; some may be zero
    entry_rewards: RawNumbers | None = None
    rewards: Sequence[RawNumbers] = ()  # per choice; they add up
    initial: tuple[Indices, RawNumbers] | None = None
    choice_names: Sequence[str] | None = None
    labels: Mapping[str, Sequence[int]] = field(default_factory=dict)
    added_states: int = 0
    repairs: list[str] = field(default_factory=list)

    @classmethod
    def of_entries(
        cls,
        states: Axis,
        actions: Axis,
        state: Sequence[int],
        action: Sequence[int],
        successor: Sequence[int],
        *numbers: RawNumbers,
    ) -> Self:
        """From entries in any order. `numbers` are their probabilities, and perhaps rewards."""
        width = actions.size
        pair = [s * width + a for s, a in zip(state, action, strict=True)]
        if any(map(gt, pair, pair[1:])):
            order = sorted(range(len(pair)), key=pair.__getitem__)
            pair, successor = sorted(pair), [successor[i] for i in order]
            numbers = tuple(each.taken(order) for each in numbers)
        starts = list(compress(count(), map(ne, pair, [-1, *pair])))
        state, action = [pair[i] // width for i in starts], [pair[i] % width for i in starts]
        graph = Graph(states, actions, state, action, [*starts, len(pair)], successor)
        return cls(graph, numbers[0], entry_rewards=numbers[1] if numbers[1:] else None)

    def to_mdp(self, normalize: bool = False) -> MDP:
        states, actions = self.graph.states, self.graph.actions
        require_size(states.size, actions.size)
        try:
            mdp = self._as_written()
        except InputError:
            from superlevel.formats.models.conversion import convert

            mdp = convert(self, normalize)
        mdp.repairs = tuple(dict.fromkeys([*self.repairs, *mdp.repairs]))
        mdp.state_names, mdp.action_names = states.names, actions.names
        mdp.choice_names = self.choice_names
        mdp.labels, mdp.added_states = self.labels, self.added_states
        return mdp

    def _as_written(self) -> MDP:
        """A shortcut without NumPy, whose import is a fifth of a command's time on a small model.

        It gives up at anything large, inexact or wrong, which `convert` then repairs or explains.
        """
        states, actions, state, action, first, successor = self.graph
        if max(len(successor), states.size * actions.size) > _SMALL:
            raise InputError("the model is large")
        rows: list[list[Any]] = [[None] * actions.size for _ in range(states.size)]
        paid = [[Fraction(0)] * actions.size for _ in range(states.size)]
        shares = self.probability.as_written()
        per_choice = [rewards.as_written() for rewards in self.rewards]
        per_entry = self.entry_rewards.as_written() if self.entry_rewards else None
        if min(shares, default=0) < 0:
            raise InputError("a probability is negative")
        for c, (s, a) in enumerate(zip(state, action, strict=True)):
            row = rows[s][a] = defaultdict[int, Fraction](Fraction)
            paid[s][a] += sum(rewards[c] for rewards in per_choice)
            for i in range(first[c], first[c + 1]):
                row[successor[i]] += shares[i]
                paid[s][a] += shares[i] * per_entry[i] if per_entry else 0
        if self.initial is None:
            return MDP(rows, paid)
        starts, numbers = self.initial
        return MDP(rows, paid, initial=dict(zip(starts, numbers.as_written(), strict=True)))
