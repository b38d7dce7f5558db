"""The shape of a layered episodic MDP, and the tables that fit it.

States are numbered layer by layer from 0, and the terminal state has no row in any table. Losses
and policies are `[state][action]`. A kernel is `[state][action][place in the next layer]`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import Table, over_one_denominator, rational, readable

Kernel = tuple[Table, ...]
Row = tuple[Fraction, ...]
Repair = Callable[[Row, Any, str], Row]  # from a row, the row as it was given, and its place
Reader = Callable[[Any, str], Fraction]

MAX_HORIZON = 100
MAX_WIDTH = 1024  # states in a layer, and actions


@dataclass(frozen=True)
class Layout:
    """`layers` holds the number of states in S_0 to S_H."""

    layers: tuple[int, ...]
    actions: int

    def __post_init__(self) -> None:
        sizes = tuple(
            whole(size, f"the size of layer {h}", 1, MAX_WIDTH)
            for h, size in enumerate(listed(self.layers, "layers"))
        )
        if not 2 <= len(sizes) <= MAX_HORIZON + 1:
            raise InputError(f"layers must list from 2 to {MAX_HORIZON + 1} sizes, as in [1, 3, 1]")
        if sizes[0] != 1 or sizes[-1] != 1:
            raise InputError(
                f"layers is {list(sizes)}, but the first (the start) and the last (the terminal "
                "state) must each hold 1 state"
            )
        object.__setattr__(self, "layers", sizes)
        object.__setattr__(self, "actions", whole(self.actions, "actions", 1, MAX_WIDTH))

    @property
    def horizon(self) -> int:
        return len(self.layers) - 1

    @property
    def states(self) -> int:
        """S, which counts the terminal state."""
        return sum(self.layers)

    @cached_property
    def ranges(self) -> tuple[range, ...]:
        """The states of each layer, the terminal one last."""
        return tuple(range(*ends) for ends in pairwise([0, *accumulate(self.layers)]))

    @cached_property
    def layer_of(self) -> tuple[int, ...]:
        """For each state but the terminal one."""
        return tuple(h for h, size in enumerate(self.layers[:-1]) for _ in range(size))

    @property
    def entries(self) -> int:
        """How many probabilities a kernel has."""
        return self.actions * sum(here * there for here, there in pairwise(self.layers))

    @property
    def zeros(self) -> Table:
        return ((Fraction(),) * self.actions,) * (self.states - 1)

    def successors(self, state: int) -> range:
        return self.ranges[self.layer_of[state] + 1]

    def table(self, given: Any, name: str = "the table", read: Reader = rational) -> Table:
        return tuple(
            _numbers(row, f"{name}, state {s}", self.actions, "action", read)
            for s, row in enumerate(self._rows(given, name))
        )

    def losses(self, given: Any, name: str = "the losses", read: Reader = rational) -> Table:
        table = self.table(given, name, read)
        for s, row in enumerate(table):
            for a, loss in enumerate(row):
                if not 0 <= loss.numerator <= loss.denominator:
                    raise InputError(
                        f"{name}, state {s}, action {a} is {readable(loss)}; "
                        "losses must lie in [0, 1]"
                    )
        return table

    def policy(self, given: Any = None, name: str = "the policy") -> Table:
        """A checked policy table, from a table or one action per state; uniform by default."""
        if given is None:
            return ((Fraction(1, self.actions),) * self.actions,) * (self.states - 1)
        rows = []
        for s, row in enumerate(self._rows(given, name)):
            where = f"{name}, state {s}"
            if isinstance(row, int | np.integer):
                chosen = whole(row, f"the action of {where}", 0, self.actions - 1)
                row = [int(a == chosen) for a in range(self.actions)]
            rows.append(distribution(_numbers(row, where, self.actions, "action", rational), where))
        return tuple(rows)

    def kernel(
        self,
        given: Any,
        name: str = "the kernel",
        read: Reader = rational,
        repair: Repair = lambda row, given, where: row,
    ) -> Kernel:
        """Rows for the last layer may be left out. `repair` sees each row before it is checked."""
        rows = listed(given, name)
        if len(rows) == self.ranges[-2].start:
            rows = [*rows, *[[[1]] * self.actions] * self.layers[-2]]
        kernel = []
        for s, offered in enumerate(self._rows(rows, name)):
            ahead, item = len(self.successors(s)), f"state of layer {self.layer_of[s] + 1}"
            checked = []
            for a, row in enumerate(listed(offered, f"{name}, state {s}", self.actions, "action")):
                where = f"{name}, state {s}, action {a}"
                numbers = repair(_numbers(row, where, ahead, item, read), row, where)
                checked.append(distribution(numbers, where))
            kernel.append(tuple(checked))
        return tuple(kernel)

    def _rows(self, given: Any, name: str) -> Sequence[Any]:
        return listed(given, name, self.states - 1, "state but the terminal one")


def whole(value: Any, name: str, low: int, high: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, not {str(value)[:40]!r}")
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {readable(int(value))}")
    return int(value)


def listed(value: Any, name: str, length: int | None = None, item: str = "") -> Sequence[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list")
    if length is not None and len(value) != length:
        raise InputError(f"{name} lists {len(value)} items; it needs {length}, one for each {item}")
    return value


def _numbers(row: Any, where: str, length: int, item: str, read: Reader) -> tuple[Fraction, ...]:
    return tuple(
        [
            value if type(value) is Fraction else read(value, f"{where}, entry {i}")
            for i, value in enumerate(listed(row, where, length, item))
        ]
    )


def distribution(row: tuple[Fraction, ...], where: str) -> tuple[Fraction, ...]:
    numerators, denominator = over_one_denominator(row)
    if min(numerators) < 0:
        raise InputError(f"{where} has a negative probability")
    if sum(numerators) != denominator:
        raise InputError(f"{where} sums to {readable(sum(row))}, not 1")
    return row
