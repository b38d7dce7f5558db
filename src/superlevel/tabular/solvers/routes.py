"""Every route from a question to its answer, in order, with the conditions that choose it.

Their linear systems go on to exact/linear/routes.py. A route affects only the time, and which of
several optimal policies is found. Only the routes for large models import SciPy, and policy
iteration needs no NumPy either.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from superlevel.exact.effort import report
from superlevel.exact.routing import Route, always

if TYPE_CHECKING:
    from superlevel.tabular.solvers.iteration import Witness
    from superlevel.tabular.solvers.question import Question
    from superlevel.tabular.solvers.shortest_paths import ShortestPaths
    from superlevel.tabular.solvers.sparse import Bracket


class Stalled(Exception):
    """Floats cannot narrow the bounds any further."""


def _optimise(module: str, *, to_width: bool = False) -> "Callable[[Question], Witness | None]":
    """The function `optimise` of this module, which is imported only if its route is taken."""
    loaded = cache(lambda: import_module(f"{__package__}.{module}"))

    def attempt(question: "Question") -> "Witness | None":
        optimise: Callable[..., Witness] = loaded().optimise
        try:
            return optimise(question, question.width) if to_width else optimise(question)
        except Stalled:
            report("floats cannot reach this width, so solving exactly")
            return None

    return attempt


def _wants_bounds(kind: str) -> "Callable[[Question], bool]":
    return lambda q: q.kind == kind and q.width is not None and q.mdp.states > SMALL_MODEL


SMALL_MODEL = 32  # states; up to here, importing SciPy takes longer than solving without it

CRITERIA: "tuple[Route[Question, Witness], ...]" = (
    Route(
        "backward induction",
        lambda q: q.kind == "horizon",
        _optimise("finite_horizon", to_width=True),
    ),
    Route("total bounds", _wants_bounds("total"), _optimise("total_reward", to_width=True)),
    Route("discounted bounds", _wants_bounds("discounted"), _optimise("intervals", to_width=True)),
    Route("gain bounds", _wants_bounds("gain"), _optimise("average_reward", to_width=True)),
    Route("total reward", lambda q: q.kind == "total", _optimise("total_reward")),
    Route("policy iteration", lambda q: q.mdp.states <= SMALL_MODEL, _optimise("iteration")),
    Route("warm start", lambda q: q.kind == "discounted", _optimise("warm_start")),
    Route("end components", always, _optimise("average_reward")),
)

CERTAIN_SHARE = 1 / 4  # of the choices, that have one successor
# Pointer doubling solves a chain with so few branching states exactly, at once. For any other it
# has values in floats, and tries "rounding" them to a short denominator before the exact routes.
FEW_BRANCHES = 40

# For an exact total reward, and for a gain that depends on the end component.
SHORTEST_PATHS: "tuple[Route[ShortestPaths, Bracket], ...]" = (
    Route("policy iteration", lambda p: p.model.small, lambda p: p.by_policy_iteration()),
    Route(
        "pointer doubling",
        lambda p: p.certain.mean() > CERTAIN_SHARE and p.sums_fit_in_words,
        lambda p: p.by_pointer_doubling(),
    ),
    Route("warm start", always, lambda p: p.by_warm_start()),
)
