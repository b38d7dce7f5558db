"""What a learner written in plain Python is told, and what it must offer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from superlevel.episodic.layout import Layout
from superlevel.errors import InputError, place_of


class Setting(NamedTuple):
    """All that a learner knows in advance. `seed` is for any randomness of its own."""

    layout: Layout
    episodes: int
    guess: Fraction  # a bound on C^P, for learners that want one
    seed: int


class PathStep(NamedTuple):
    state: int
    action: int
    loss: Fraction


class PythonLearner(Protocol):
    def policy(self) -> Any:
        """The next episode's policy: `[state][action]` probabilities, or one action per state."""

    def observe(self, path: Sequence[PathStep]) -> None:
        """The episode just played, one step for each layer but the last."""


LearnerFactory = Callable[[Setting], PythonLearner]


@contextmanager
def as_input_error(what: str, when: str = "") -> Iterator[None]:
    """Report an exception in a user's code as bad input, with the line that raised it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{what} raised {type(error).__name__}{when and ' in '}{when}{place_of(error)}: {error}"
        ) from error
