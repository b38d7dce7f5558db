"""The rows of a model with rewards, and the Bellman inequality that every value kind rests on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from operator import le
from typing import Any

from ..reading import Vector, index, integer, integers, items, vector
from ..refusal import Invalid, need
from .chain import mixed_row, mixture
from .model import Model

Order = Callable[[int, int], bool]  # `le` for an upper bound, and `ge` for a lower one
PerRow = Sequence[int] | Mapping[int, int]


@dataclass
class Rows:
    """Row c belongs to state[c], and has the entries from first[c] to first[c + 1] - 1.

    It earns reward[c] / scale. A mixed row's reward is a fraction, which its total weight clears.
    """

    states: int
    scale: int
    state: list[int]
    reward: list[Any]
    first: list[int]
    successor: list[int]
    weight: list[int]

    def __len__(self) -> int:
        return len(self.state)

    def successors(self, row: int) -> list[int]:
        return self.successor[self.first[row] : self.first[row + 1]]

    def unit(self, denominator: Any) -> int:
        """What takes a reward's numerator to the witness's denominator."""
        unit, rest = divmod(integer(denominator, "denominator"), self.scale)
        need(unit > 0 and rest == 0, "denominator must be a multiple of that of the rewards")
        return unit

    def excess(
        self, rows: Iterable[int], unit: int, ahead: list[int], here: list[int]
    ) -> Iterator[int]:
        """For each row, its total weight times: unit reward + E[ahead(next)] - here(state)."""
        state, reward, first = self.state, self.reward, self.first
        successor, weight = self.successor, self.weight
        for row in rows:
            entry, end = first[row], first[row + 1]
            total = onward = 0
            while entry < end:
                total += weight[entry]
                onward += weight[entry] * ahead[successor[entry]]
                entry += 1
            yield unit * (total * reward[row]).numerator + onward - total * here[state[row]]

    def signs(self, rows: Iterable[int], unit: int, ahead: list[int], here: list[int]) -> list[int]:
        """Of each row's excess, which may be a very long number."""
        return [1 if x > 0 else -1 if x else 0 for x in self.excess(rows, unit, ahead, here)]

    def need_sign(self, rows: Sequence[int], order: Order, excess: list[int], what: str) -> None:
        worst = max(excess, default=0) if order is le else min(excess, default=0)
        if not order(worst, 0):
            side = "low" if order is le else "high"
            raise self.invalid(rows[excess.index(worst)], f"{what} is too {side}")

    def recurring(self, rows: Sequence[int], listed: Any, where: str) -> Sequence[int]:
        """Leave out the rows that may lower the rank; if no other changes it, they cannot recur."""
        if listed is None:
            return rows
        rank = integers(listed, where, self.states)
        state, first, successor = self.state, self.first, self.successor
        kept = []
        for row in rows:
            here, entry, end = rank[state[row]], first[row], first[row + 1]
            while entry < end and rank[successor[entry]] >= here:
                entry += 1
            if entry == end:
                kept.append(row)
        for row in kept:
            for t in self.successors(row):
                if rank[t] != rank[state[row]]:
                    raise self.invalid(row, f"{where} may rise but cannot fall")
        return kept

    def invalid(self, row: int, complaint: str) -> Invalid:
        return Invalid(f"{complaint}, in state {self.state[row]}")


def read_rows(problem: dict[str, Any]) -> Rows:
    """One row for each choice or, with a given policy, for each state."""
    model = Model(problem["model"])
    rewards = vector(problem["rewards"], "rewards", model.choices)
    if "until" in problem:
        rewards = _end_at(problem["until"], model, rewards)
    if "policy" in problem:
        return _induced(model, problem["policy"], rewards)
    begins = [0] * model.choices
    for choice in model.first_choice[1:-1]:
        begins[choice] = 1
    reward, scale = rewards
    entries = model.first_entry, model.successor, model.weight
    return Rows(model.states, scale, list(accumulate(begins)), reward, *entries)


def _end_at(until: Any, model: Model, rewards: Vector) -> Vector:
    """Make each choice of these states stay there and earn nothing."""
    goals = [index(s, "a state of until", model.states) for s in items(until, "until")]
    need(goals == sorted(set(goals)), "until must list its states in rising order")
    reward, model.successor = list(rewards[0]), list(model.successor)
    for s in goals:
        for choice in model.choices_of(s):
            reward[choice] = 0
            for entry in range(model.first_entry[choice], model.first_entry[choice + 1]):
                model.successor[entry] = s
    return reward, rewards[1]


def _induced(model: Model, policy: Any, rewards: Vector) -> Rows:
    reward, scale = rewards
    rows = Rows(model.states, scale, list(range(model.states)), [], [0], [], [])
    for mix in mixture(model, policy):
        row = mixed_row(model, mix)
        earned = sum(k * sum(model.row(c)[1]) * reward[c] for c, k in mix.items())
        total = sum(row.values())
        rows.reward.append(Fraction(earned, total) if earned % total else earned // total)
        rows.successor += row.keys()
        rows.weight += row.values()
        rows.first.append(len(rows.weight))
    return rows


def ending(problem: dict[str, Any]) -> str:
    """How a statement names `until`, once `read_rows` has accepted it."""
    if "until" not in problem:
        return ""
    goals = integers(problem["until"], "until")
    if len(goals) > 4:
        return f" until one of {len(goals)} listed states ({goals[0]}, {goals[1]}, ...)"
    return f" until state {' or '.join(map(str, goals))}"
