"""What minimax, attack and defend share: the kernel that returns are measured on, and refusals.

A *potential* u lists a gain and then the bias of states 1, 2, ...; the bias of state 0 is 0.
Choice c = (s, a) has the advantage r(c) + (B u)(c), where (B u)(c) = E bias(next) - bias(s) - gain.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superlevel.certificate import Certificate, vector_document
from superlevel.errors import InputError
from superlevel.exact.effort import OutOfReach, report
from superlevel.exact.linear.basis import BasisMatrix
from superlevel.exact.linear.dense import REPORTED_FROM
from superlevel.exact.numbers import Number, Table, Vector, abbreviated
from superlevel.exact.vectors import fraction
from superlevel.tabular.chains import checked_discount, restart
from superlevel.tabular.model import MDP
from superlevel.tabular.structure import closed_set, require_irreducible

MAX_CHOICES = 10_000
MAX_ENTRIES = 2_000_000
MAX_DIGITS = 300_000_000  # over all the numbers of one answer
_LISTED = 12
_REPORTED_EVERY = 50  # choices


class Refusal(InputError):
    """The problem has no answer, and `witness` shows why."""

    witness: Any = None


def refusal(message: str, witness: Any) -> Refusal:
    error = Refusal(message)
    error.witness = witness
    return error


def require_size(purpose: str, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"{purpose} takes at most {limit:,} {what}, and this needs {count:,}")


def require_exact_size(purpose: str, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise OutOfReach(f"{purpose} takes at most {limit:,} {what}, and this needs {count:,}")


class Frame:
    """A model and a discount under which every policy is irreducible.

    `problem` starts a certificate's problem.
    """

    def __init__(self, mdp: MDP, discount: Number | None, purpose: str) -> None:
        self.mdp, self.purpose = mdp, purpose
        self.discount = None if discount is None else checked_discount(discount)
        self.start_states = 0 if discount is None else len(mdp.initial or range(mdp.states))
        self.problem: dict[str, Any] = {"model": mdp.model_document()}
        if self.discount is not None:
            self.problem["discount"] = self.discount
            if mdp.initial is not None:
                self.problem["initial"] = vector_document(mdp.start)

    @cached_property
    def kernel(self) -> MDP:
        return self.mdp if self.discount is None else restart(self.mdp, self.discount)

    def require_irreducible(self) -> None:
        if self.start_states == self.mdp.states:
            return
        restarts = self.start_states * self.mdp.choices
        require_size(self.purpose, "transitions that restart", restarts, MAX_ENTRIES)
        try:
            require_irreducible(self.kernel, self.purpose)
        except InputError as error:
            remedy = "a discount, with a start" if self.discount is None else "a start"
            raise refusal(
                f"{error}. Any model meets the assumption under {remedy} distribution that is"
                " positive in every state (the default is uniform)",
                closed_set(self.kernel),
            ) from None

    def checked(self, kind: str, problem: dict[str, Any], witness: dict[str, Any]) -> Certificate:
        if self.mdp.states >= REPORTED_FROM:
            report("the trusted checker is checking the certificate")
        return Certificate(kind, self.problem | problem, witness).checked()

    def table(self, what: str, values: Iterable[Fraction], unavailable: Any = Fraction(0)) -> Table:
        """Bringing long fractions to lowest terms takes long enough to report."""

        def reported() -> Iterator[Fraction]:
            for c, value in enumerate(values):
                if c % _REPORTED_EVERY == 0:
                    report(f"{what} in lowest terms: {c / self.mdp.choices:.0%} done")
                yield value

        large = self.mdp.states >= REPORTED_FROM
        return self.mdp.nest(reported() if large else values, unavailable)

    def place(self, choice: int) -> str:
        s, a = self.mdp.pairs[choice]
        states, actions = self.mdp.state_names, self.mdp.action_names
        return f"state {states[s] if states else s}, action {actions[a] if actions else a}"

    def nonzero(self, per_choice: Sequence[Fraction]) -> str:
        return listing(
            [f"{abbreviated(x)} at {self.place(c)}" for c, x in enumerate(per_choice) if x]
        )


class Setting(Frame):
    """For exact answers. `rows[c]` over `totals[c]` is row c of B."""

    def __init__(self, mdp: MDP, discount: Number | None, purpose: str, max_states: int) -> None:
        super().__init__(mdp, discount, purpose)
        entries = max(len(mdp.successor), self.start_states * mdp.choices)
        require_exact_size(purpose, "states", mdp.states, max_states)
        require_exact_size(purpose, "state-action pairs", mdp.choices, MAX_CHOICES)
        require_exact_size(purpose, "transitions, counting restarts", entries, MAX_ENTRIES)
        self.require_irreducible()
        self.totals = [sum(row.values()) for row in self.kernel.rows]
        self.require_short_answer(1)
        self.rows = [
            {i: a for i, a in {**row, s: row.get(s, 0) - total, 0: -total}.items() if a}
            for (s, _), row, total in zip(mdp.pairs, self.kernel.rows, self.totals, strict=True)
        ]

    def require_short_answer(self, determinants: int) -> None:
        """Each entry of the answer is about as long as this many determinants of a chain."""
        spans = pairwise(self.mdp.first_choice.tolist())
        length = determinants * sum(math.log10(max(self.totals[low:high])) for low, high in spans)
        digits = round(length) * self.mdp.choices
        what = "digits in the exact answer, by estimate"
        require_exact_size(self.purpose, what, digits, MAX_DIGITS)

    def potential(self, chosen: Sequence[int], reward: Vector) -> Vector:
        """The gain and bias of the policy that takes these choices, one in each state."""
        right = [-self.totals[c] * reward[0][c] for c in chosen]
        potential, scale = BasisMatrix([self.rows[c] for c in chosen]).solve(right)
        return potential, scale * reward[1]

    def occupancy(
        self, chosen: Sequence[int], fixed: Mapping[int, int] = {}, unit: int = 1
    ) -> Vector:
        """Of the policy that takes these choices, one in each state; or else the flow on them that
        completes an occupancy in which each other choice c has fixed[c] totals[c] / unit.
        """
        right = [-unit] + [0] * (self.mdp.states - 1)
        for c, x in fixed.items():
            for i, entry in self.rows[c].items():
                right[i] -= entry * x
        solved, scale = BasisMatrix([self.rows[c] for c in chosen]).solve(right, transposed=True)
        shares = {c: x * scale for c, x in fixed.items()} | dict(zip(chosen, solved, strict=True))
        return [shares.get(c, 0) * total for c, total in enumerate(self.totals)], scale * unit

    def best_of_each_state(self, scores: Sequence[Any]) -> list[int]:
        spans = pairwise(self.mdp.first_choice.tolist())
        return [max(range(low, high), key=scores.__getitem__) for low, high in spans]

    def in_floats(self) -> NDArray[np.float64]:
        matrix = np.zeros((self.mdp.choices, self.mdp.states))
        for dense, row, total in zip(matrix, self.rows, self.totals, strict=True):
            dense[list(row)] = [entry / total for entry in row.values()]
        return matrix


def listing(parts: Sequence[str]) -> str:
    more = f"; and {len(parts) - _LISTED:,} more" if len(parts) > _LISTED else ""
    return "; ".join(parts[:_LISTED]) + more


def as_document(vector: Vector) -> dict[str, Any]:
    return {"numerators": vector[0], "denominator": vector[1]}


def bias_and_gain(potential: Vector) -> dict[str, Any]:
    (gain, *bias), scale = potential
    return {"bias": as_document(([0, *bias], scale)), "gain": fraction(gain, scale)}
