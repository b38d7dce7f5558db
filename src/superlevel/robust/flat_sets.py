"""A user's reward set, checked against the model and laid out with one number for each choice."""

from fractions import Fraction
from typing import Any, NamedTuple

from superlevel.certificate import vector_document
from superlevel.errors import InputError
from superlevel.exact.linear_program import Constraint
from superlevel.exact.numbers import Vector, abbreviated, over_one_denominator, rational
from superlevel.robust.kernel import Kernel, as_document
from superlevel.robust.limits import ENTRIES, EUCLIDEAN_STATES, FREE_REWARDS
from superlevel.robust.reward_sets import NORMS, Ball, Box, Inequalities, RewardSet, Vertices

Document = dict[str, Any]


class FlatVertices(NamedTuple):
    vertices: list[Vector]


class LeastReward(NamedTuple):
    """A set whose least reward is the worst for every policy. `multipliers` show the checker so."""

    reward: list[Fraction]
    highest: Fraction
    multipliers: Any


class FlatInequalities(NamedTuple):
    """`bounds` has the (lower, upper) of each choice, where None is no limit."""

    bounds: list[Any]
    constraints: list[Constraint]


class FlatBall(NamedTuple):
    """A ball of positive radius, in the norm 1 or 2."""

    center: list[Fraction]
    radius: Fraction
    norm: int


FlatSet = FlatVertices | LeastReward | FlatInequalities | FlatBall


def flatten(kernel: Kernel, given: RewardSet) -> tuple[Document, FlatSet]:
    """The set as the checker reads it, and as the solvers do."""
    match given:
        case Vertices():
            return _vertices(kernel, given)
        case Box():
            document, bounds = _ends(kernel, given)
            lows, highs = zip(*bounds, strict=True)
            return document, LeastReward(list(lows), max(highs), vector_document([]))
        case Inequalities():
            return _inequalities(kernel, given)
        case Ball():
            return _ball(kernel, given)
    raise InputError(
        "the reward set must be Vertices, a Box, Inequalities or a Ball,"
        f" not {type(given).__name__}"
    )


def _vertices(kernel: Kernel, given: Vertices) -> tuple[Document, FlatSet]:
    if not len(given.vertices):
        raise InputError("the reward set is empty: it lists no vertices")
    kernel.require_size(
        "numbers in the vertices", len(given.vertices) * kernel.mdp.choices, ENTRIES
    )
    vertices = [
        over_one_denominator(kernel.mdp.flatten(vertex, f"vertex {k}"))
        for k, vertex in enumerate(given.vertices)
    ]
    return {"vertices": list(map(as_document, vertices))}, FlatVertices(vertices)


def _ends(kernel: Kernel, given: Box | Inequalities) -> tuple[Document, list[Any]]:
    ends = {
        name: kernel.mdp.flatten(() if table is None else table, name)
        for name, table in (("lower", given.lower), ("upper", given.upper))
        if table is not None or isinstance(given, Box)
    }
    absent = [None] * kernel.mdp.choices
    bounds = list(zip(ends.get("lower", absent), ends.get("upper", absent), strict=True))
    for choice, (low, high) in enumerate(bounds):
        _require_ordered(low, high, f"at {kernel.place(choice)}")
    return {name: vector_document(end) for name, end in ends.items()}, bounds


def _require_ordered(low: Fraction | None, high: Fraction | None, where: str) -> None:
    if low is not None and high is not None and low > high:
        raise InputError(
            f"the reward set is empty: {where}, the lower limit {abbreviated(low)} is above the"
            f" upper limit {abbreviated(high)}"
        )


def _inequalities(kernel: Kernel, given: Inequalities) -> tuple[Document, FlatSet]:
    choices, over = kernel.mdp.choices, "inequalities"
    kernel.require_size("coefficients", len(given.inequalities) * choices, ENTRIES, over)
    kernel.require_size("state-action pairs", choices, FREE_REWARDS, over)
    document, bounds = _ends(kernel, given)
    constraints = []
    for i, row in enumerate(given.inequalities):
        coefficients = kernel.mdp.flatten(row.coefficients, f"inequality {i}")
        limits = {
            name: rational(limit, f"{name} of inequality {i}")
            for name, limit in (("at_least", row.at_least), ("at_most", row.at_most))
            if limit is not None
        }
        if not limits:
            raise InputError(f"inequality {i} needs at_least or at_most")
        low, high = limits.get("at_least"), limits.get("at_most")
        _require_ordered(low, high, f"in inequality {i}")
        constraints.append(Constraint({c: a for c, a in enumerate(coefficients) if a}, low, high))
        written = {"coefficients": vector_document(coefficients), **limits}
        document.setdefault("inequalities", []).append(written)
    return document, FlatInequalities(bounds, constraints)


def _ball(kernel: Kernel, given: Ball) -> tuple[Document, FlatSet]:
    center, radius = kernel.mdp.flatten(given.center, "center"), rational(given.radius, "radius")
    if given.norm not in NORMS or type(given.norm) not in (int, str):
        raise InputError(f'norm must be 1, 2 or "inf", not {given.norm!r:.40}')
    if radius < 0:
        raise InputError(f"the reward set is empty: its radius {abbreviated(radius)} is negative")
    document = {"center": vector_document(center), "radius": radius, "norm": str(given.norm)}
    if given.norm == "inf" or not radius:
        return document, LeastReward([x - radius for x in center], max(center) + radius, [1])
    if given.norm == 2:
        kernel.require_size("states", kernel.mdp.states, EUCLIDEAN_STATES, "a Euclidean ball")
    else:
        kernel.require_size("state-action pairs", len(center), FREE_REWARDS, "a 1-norm ball")
    return document, FlatBall(center, radius, given.norm)
