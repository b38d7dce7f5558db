"""What minimax, attack and defend share: the kernel that returns are measured on, and refusals.

A *potential* u lists a gain and then the bias of states 1, 2, ...; the bias of state 0 is 0.
Choice c = (s, a) has the advantage r(c) + (B u)(c), where (B u)(c) = E bias(next) - bias(s) - gain.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.effort import report
from superlevel.exact.linear.dense import REPORTED_FROM
from superlevel.exact.numbers import Number, Table, Vector, abbreviated
from superlevel.exact.vectors import fraction
from superlevel.robust import limits
from superlevel.tabular.chains import checked_discount, restart
from superlevel.tabular.model import MDP
from superlevel.tabular.structure import closed_set, require_irreducible

_LISTED = 12
_REPORTED_EVERY = 50  # choices


class Refusal(InputError):
    """The problem has no answer, and `witness` shows why."""

    def __init__(self, message: str, witness: Any = None) -> None:
        super().__init__(message)
        self.witness = witness


def require_size(
    purpose: str, what: str, count: int, limit: int, error: type[InputError] = InputError
) -> None:
    if count > limit:
        raise error(f"{purpose} takes at most {limit:,} {what}, and this needs {count:,}")


class Kernel(ABC):
    """A model and a discount under which every policy is irreducible.

    `problem` starts a certificate's problem.
    """

    def __init__(self, mdp: MDP, discount: Number | None, purpose: str) -> None:
        self.mdp, self.purpose = mdp, purpose
        self.discount = None if discount is None else checked_discount(discount)
        self.start_states = 0 if discount is None else len(mdp.initial or range(mdp.states))
        self.problem: dict[str, Any] = {"model": mdp.model_document()}
        if self.discount is not None:
            self.problem |= {"discount": self.discount, **mdp.start_document()}

    @cached_property
    def restarted(self) -> MDP:
        return self.mdp if self.discount is None else restart(self.mdp, self.discount)

    @property
    def rewards(self) -> Vector:
        return self.mdp.listed("reward_numerators"), self.mdp.reward_denominator

    @abstractmethod
    def require_size(self, what: str, count: int, exact_limit: int, over: str = "") -> None:
        """Refuse a problem that is too large for this kind of answer, `over` some kind of set."""

    def require_irreducible(self) -> None:
        if self.start_states == self.mdp.states:
            return
        restarts = self.start_states * self.mdp.choices
        require_size(self.purpose, "transitions that restart", restarts, limits.ENTRIES)
        try:
            require_irreducible(self.restarted, self.purpose)
        except InputError as error:
            remedy = "a discount, with a start" if self.discount is None else "a start"
            raise Refusal(
                f"{error}. Any model meets the assumption under {remedy} distribution that is"
                " positive in every state (the default is uniform)",
                closed_set(self.restarted),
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


def listing(parts: Sequence[str]) -> str:
    more = f"; and {len(parts) - _LISTED:,} more" if len(parts) > _LISTED else ""
    return "; ".join(parts[:_LISTED]) + more


def as_document(vector: Vector) -> dict[str, Any]:
    return {"numerators": vector[0], "denominator": vector[1]}


def bias_and_gain(potential: Vector) -> dict[str, Any]:
    (gain, *bias), scale = potential
    return {"bias": as_document(([0, *bias], scale)), "gain": fraction(gain, scale)}
