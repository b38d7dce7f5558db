"""A finite Markov decision process with rational data, in sparse integer arrays.

A *choice* is an available (state, action) pair; choices are numbered state by state. An *entry* is
one successor of a choice, and its probability is its weight over the choice's total weight.
A *table* is indexed `[state][action]`: a policy, an occupancy or a reward.
"""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from superlevel.errors import InputError
from superlevel.exact.numbers import ZERO, Number, Table, over_one_denominator, rational
from superlevel.tabular.distributions import length_of, read_policy_row, read_weights

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Integers = NDArray[Any]  # int64, or Python integers (dtype object) when int64 is too small
else:
    Integers = Any  # importing NumPy takes longer than solving a small model without it

T = TypeVar("T")
Row = Sequence[Number] | Mapping[int, Number]
TableLike = Sequence[Sequence[Number | None]]
PolicyLike = TableLike | Sequence[int]


def integer_array(values: Sequence[int] | Integers) -> Integers:
    import numpy as np

    if isinstance(values, np.ndarray):
        return values
    try:
        return np.array(values, dtype=np.int64)
    except OverflowError:
        return np.array(values, dtype=object)


class _Array(cached_property[Integers]):
    def __init__(self, from_rows: Callable[[Any], Iterable[int]]) -> None:
        super().__init__(lambda mdp: integer_array(list(from_rows(mdp))))
        self.from_rows = from_rows


class MDP:
    """`transitions[s][a]` is a row of probabilities, `{successor: probability}` or None.

    None marks an unavailable action. Numbers are integers, Fractions or text such as "1/3";
    `superlevel.from_arrays` reads floats. Treat an MDP as immutable.
    """

    reward_denominator: int  # the least that serves
    actions: int
    initial: Mapping[int, Fraction] | None = None  # the start states and their probabilities
    state_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None
    choice_names: Sequence[str] | None = None  # per choice, where names differ between states
    labels: Mapping[str, Sequence[int]] = MappingProxyType({})  # each label's states, in order
    repairs: tuple[str, ...] = ()
    added_states: int = 0  # trailing states that a reader added, such as an episode's end

    def __init__(
        self,
        transitions: Sequence[Sequence[Row | None]],
        rewards: TableLike | None = None,
        *,
        initial: Row | None = None,
    ) -> None:
        if not len(transitions):
            raise InputError("the model has no states")
        states = len(transitions)
        self._store(
            [
                [
                    None if row is None else read_weights(row, states, f"state {s}, action {a}")
                    for a, row in enumerate(rows)
                ]
                for s, rows in enumerate(transitions)
            ]
        )
        if rewards is not None:
            self._set_rewards(self.flatten(rewards, "rewards"))
        if initial is not None:
            self._set_initial(initial)

    @classmethod
    def from_weights(
        cls,
        weights: Sequence[Sequence[Sequence[int] | None]],
        rewards: Sequence[Sequence[Fraction]] | None = None,
    ) -> Self:
        """`weights[s][a][t]` are integers >= 0 in proportion to P(t|s,a)."""
        mdp = cls.__new__(cls)
        mdp._store(
            [
                [None if row is None else {t: w for t, w in enumerate(row) if w} for row in rows]
                for rows in weights
            ]
        )
        if not all(mdp.rows) or min(chain.from_iterable(map(dict.values, mdp.rows))) < 0:
            raise InputError("every row needs weights of at least 0, and one that is positive")
        if rewards is not None:
            mdp._set_rewards([rewards[s][a] for s, a in mdp.pairs])
        return mdp

    @classmethod
    def from_sparse(cls, **fields: Any) -> Self:
        """Adopt the five arrays and the declared attributes, already in their stated form."""
        mdp = cls.__new__(cls)
        vars(mdp).update(fields)
        return mdp

    def _store(self, weights: Sequence[Sequence[dict[int, int] | None]]) -> None:
        available = [[a for a, row in enumerate(rows) if row is not None] for rows in weights]
        if not all(available):
            raise InputError(f"state {available.index([])} has no available action")
        rows = [_in_lowest_terms(row) for offered in weights for row in offered if row is not None]
        vars(self).update(available=available, rows=rows, states=len(weights), choices=len(rows))
        self.actions = max(map(len, weights))
        self._numerators = [0] * len(rows)
        self.reward_denominator = 1

    def _set_rewards(self, per_choice: Iterable[Fraction | int]) -> None:
        self._numerators, self.reward_denominator = over_one_denominator(per_choice)
        for derived in "reward_numerators", "reward_vector":
            vars(self).pop(derived, None)

    def _set_initial(self, initial: Row) -> None:
        weights = read_weights(initial, self.states, "the initial distribution")
        total = sum(weights.values())
        self.initial = {s: Fraction(w, total) for s, w in weights.items()}

    def with_rewards(self, rewards: TableLike) -> Self:
        changed = copy.copy(self)
        changed._set_rewards(self.flatten(rewards, "rewards"))
        return changed

    def with_initial(self, initial: Row) -> Self:
        changed = copy.copy(self)
        changed._set_initial(initial)
        return changed

    def with_labels(self, labels: Mapping[str, Iterable[int]]) -> Self:
        """A copy with these named sets of states, such as `{"goal": [15]}`."""
        changed = copy.copy(self)
        changed.labels = {}
        for name, states in labels.items():
            listed = list(states)
            if stray := [s for s in listed if isinstance(s, bool) or s not in range(self.states)]:
                raise InputError(f"label {name!r} names state {stray[0]!r}, which does not exist")
            changed.labels[name] = sorted(set(map(int, listed)))
        return changed

    # A model starts from its rows or from its arrays, and derives the others when they are read.
    # Small models need only rows, which spares importing NumPy, and large ones only arrays.

    # State s owns the choices from first_choice[s] to first_choice[s + 1] - 1.
    first_choice = _Array(lambda mdp: accumulate(map(len, mdp.available), initial=0))
    # Per choice, increasing within a state.
    action = _Array(lambda mdp: chain.from_iterable(mdp.available))
    # Choice c owns the entries from first_entry[c] to first_entry[c + 1] - 1.
    first_entry = _Array(lambda mdp: accumulate(map(len, mdp.rows), initial=0))
    # Per entry, increasing within a choice.
    successor = _Array(lambda mdp: chain.from_iterable(mdp.rows))
    # Per entry: positive, and coprime within a choice.
    weight = _Array(lambda mdp: chain.from_iterable(map(dict.values, mdp.rows)))
    # Per choice.
    reward_numerators = _Array(lambda mdp: mdp._numerators)

    def listed(self, name: str) -> list[int]:
        """One of these six arrays, as a list."""
        if name in vars(self):
            found: list[int] = vars(self)[name].tolist()
            return found
        return list(vars(MDP)[name].from_rows(self))

    @cached_property
    def entries(self) -> int:
        return len(self.weight) if "weight" in vars(self) else sum(map(len, self.rows))

    @cached_property
    def states(self) -> int:
        return len(self.first_choice) - 1

    @cached_property
    def choices(self) -> int:
        return len(self.action)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The (state, action) of each choice."""
        return [(s, a) for s, offered in enumerate(self.available) for a in offered]

    @cached_property
    def available(self) -> list[list[int]]:
        """The actions of each state."""
        action = self.action.tolist()
        return [action[low:high] for low, high in pairwise(self.first_choice.tolist())]

    @cached_property
    def rows(self) -> list[dict[int, int]]:
        """Per choice, `{successor: weight}`."""
        successor, weight = self.successor.tolist(), self.weight.tolist()
        return [
            dict(zip(successor[low:high], weight[low:high], strict=True))
            for low, high in pairwise(self.first_entry.tolist())
        ]

    @cached_property
    def reward_vector(self) -> list[Fraction]:
        return [Fraction(n, self.reward_denominator) for n in self.listed("reward_numerators")]

    @property
    def rewards(self) -> tuple[tuple[Any, ...], ...]:
        """`rewards[s][a]`: a Fraction, or None where the action is unavailable."""
        return self.nest(self.reward_vector, None)

    @cached_property
    def transitions(self) -> tuple[tuple[Any, ...], ...]:
        """`transitions[s][a]`: a full row of Fractions, or None where the action is unavailable."""
        dense = []
        for row in self.rows:
            total = sum(row.values())
            dense.append(
                tuple(Fraction(row[t], total) if t in row else ZERO for t in range(self.states))
            )
        return self.nest(dense, None)

    @property
    def start(self) -> list[Fraction]:
        """The probability of starting in each state: `initial`, or uniform if there is none."""
        if self.initial is None:
            return [Fraction(1, self.states)] * self.states
        return [self.initial.get(s, ZERO) for s in range(self.states)]

    def by_state(self, per_choice: Sequence[T]) -> list[Sequence[T]]:
        """The entries of each state's own choices."""
        return [per_choice[low:high] for low, high in pairwise(self.listed("first_choice"))]

    def nest(self, per_choice: Iterable[T], unavailable: Any = ZERO) -> tuple[tuple[T, ...], ...]:
        table = [[unavailable] * self.actions for _ in range(self.states)]
        for (s, a), value in zip(self.pairs, per_choice, strict=True):
            table[s][a] = value
        return tuple(map(tuple, table))

    def flatten(self, table: TableLike, name: str = "the table") -> list[Fraction]:
        """One number per choice. What stands at unavailable actions is not read."""
        if length_of(table) != self.states:
            raise InputError(f"{name} must have one row for each of the {self.states} states")
        for s, (row, offered) in enumerate(zip(table, self.available, strict=True)):
            if not offered[-1] < length_of(row) <= self.actions:
                raise InputError(f"{name}, state {s} must list {self.actions} numbers")
        return [
            value
            if type(value := table[s][a]) is Fraction
            else rational(value, f"{name}, state {s}, action {a}")
            for s, a in self.pairs
        ]

    def policy(self, given: PolicyLike | None = None) -> Table:
        """A checked policy table, from a table or one action per state; uniform by default."""
        table = []
        for shares in self.policy_rows(given):
            row = [ZERO] * self.actions
            for a, share in shares.items():
                row[a] = share
            table.append(tuple(row))
        return tuple(table)

    def policy_rows(self, given: PolicyLike | None = None) -> list[dict[int, Fraction]]:
        """As `policy`, with `{action: probability}` for the available actions of each state."""
        if given is None:
            return [dict.fromkeys(offered, Fraction(1, len(offered))) for offered in self.available]
        if length_of(given) != self.states:
            raise InputError(f"the policy must have one row for each of the {self.states} states")
        return [
            read_policy_row(row, self.available[s], self.actions, f"the policy in state {s}")
            for s, row in enumerate(given)
        ]

    def model_document(self) -> dict[str, list[int]]:
        """The kernel as certificates state it, under the key "model"."""
        names = ("first_choice", "action", "first_entry", "successor", "weight")
        return {name: self.listed(name) for name in names}

    def start_document(self) -> dict[str, Any]:
        """The part of a certificate's problem that states `initial`, if there is one."""
        if self.initial is None:
            return {}
        weights, total = over_one_denominator(self.initial.values())
        numerators = [0] * self.states
        for s, weight in zip(self.initial, weights, strict=True):
            numerators[s] = weight
        return {"initial": {"numerators": numerators, "denominator": total}}

    def rewards_document(self) -> dict[str, Any]:
        """The rewards as certificates state them, under the key "rewards"."""
        return {
            "numerators": self.listed("reward_numerators"),
            "denominator": self.reward_denominator,
        }

    def _identity(self) -> tuple[Any, ...]:
        return self.actions, self.model_document(), self.rewards_document(), self.initial

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MDP) and self._identity() == other._identity()

    def __hash__(self) -> int:
        arrays = self.first_entry, self.action, self.successor, self.weight, self.reward_numerators
        listed = [tuple(array.tolist()) for array in arrays]
        return hash((*listed, self.reward_denominator, *(self.initial or {}).items()))

    def __repr__(self) -> str:
        if self.states * self.choices > 2000:
            return f"<MDP with {self.states} states and {self.choices} choices>"
        start = "" if self.initial is None else f", initial={_literal(dict(self.initial))}"
        return f"MDP({_literal(self.transitions)}, {_literal(self.rewards)}{start})"


def _in_lowest_terms(row: dict[int, int]) -> dict[int, int]:
    common = math.gcd(*row.values())
    return row if common == 1 else {t: weight // common for t, weight in row.items()}


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_literal(item)}" for key, item in value.items()) + "}"
    return f'"{value}"' if value is not None and value.denominator != 1 else str(value)
