"""A user's reward set, checked against the model and laid out with one number for each choice."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from superlevel.certificate import vector_document
from superlevel.errors import InputError
from superlevel.exact.linear_program import Constraint
from superlevel.exact.numbers import Vector, abbreviated, over_one_denominator, rational
from superlevel.robust.reward_sets import NORMS, Ball, Box, Inequalities, RewardSet, Vertices
from superlevel.robust.setting import MAX_ENTRIES, Frame, as_document, require_size
from superlevel.robust.widths import WIDER_LIMITS

Document = dict[str, Any]


class Hull(NamedTuple):
    vertices: list[Vector]


class Least(NamedTuple):
    """A set whose least reward is the worst for every policy. `multipliers` show the checker so."""

    reward: list[Fraction]
    highest: Fraction
    multipliers: Any


class Cuts(NamedTuple):
    """`bounds` has the (lower, upper) of each choice, where None is no limit."""

    bounds: list[Any]
    constraints: list[Constraint]


class Around(NamedTuple):
    """A ball of positive radius, in the norm 1 or 2."""

    center: list[Fraction]
    radius: Fraction
    norm: int


Stated = Hull | Least | Cuts | Around


def stated(frame: Frame, given: RewardSet) -> tuple[Document, Stated]:
    """The set as the checker reads it, and as the solvers do."""
    match given:
        case Vertices():
            return _vertices(frame, given)
        case Box():
            document, bounds = _ends(frame, given)
            lows, highs = zip(*bounds, strict=True)
            return document, Least(list(lows), max(highs), vector_document([]))
        case Inequalities():
            return _inequalities(frame, given)
        case Ball():
            return _ball(frame, given)
    raise InputError(
        "the reward set must be Vertices, a Box, Inequalities or a Ball,"
        f" not {type(given).__name__}"
    )


def _require_few(frame: Frame, what: str, listed: Sequence[Any]) -> None:
    count = len(listed) * frame.mdp.choices
    require_size("minimax", f"numbers in the {what}", count, WIDER_LIMITS * MAX_ENTRIES)


def _vertices(frame: Frame, given: Vertices) -> tuple[Document, Stated]:
    if not len(given.vertices):
        raise InputError("the reward set is empty: it lists no vertices")
    _require_few(frame, "vertices", given.vertices)
    vertices = [
        over_one_denominator(frame.mdp.flatten(vertex, f"vertex {k}"))
        for k, vertex in enumerate(given.vertices)
    ]
    return {"vertices": list(map(as_document, vertices))}, Hull(vertices)


def _ends(frame: Frame, given: Box | Inequalities) -> tuple[Document, list[Any]]:
    ends = {
        name: frame.mdp.flatten(() if table is None else table, name)
        for name, table in (("lower", given.lower), ("upper", given.upper))
        if table is not None or isinstance(given, Box)
    }
    absent = [None] * frame.mdp.choices
    bounds = list(zip(ends.get("lower", absent), ends.get("upper", absent), strict=True))
    for choice, (low, high) in enumerate(bounds):
        _require_ordered(low, high, f"at {frame.place(choice)}")
    return {name: vector_document(end) for name, end in ends.items()}, bounds


def _require_ordered(low: Fraction | None, high: Fraction | None, where: str) -> None:
    if low is not None and high is not None and low > high:
        raise InputError(
            f"the reward set is empty: {where}, the lower limit {abbreviated(low)} is above the"
            f" upper limit {abbreviated(high)}"
        )


def _inequalities(frame: Frame, given: Inequalities) -> tuple[Document, Stated]:
    _require_few(frame, "inequalities", given.inequalities)
    document, bounds = _ends(frame, given)
    constraints = []
    for i, row in enumerate(given.inequalities):
        coefficients = frame.mdp.flatten(row.coefficients, f"inequality {i}")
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
    return document, Cuts(bounds, constraints)


def _ball(frame: Frame, given: Ball) -> tuple[Document, Stated]:
    center, radius = frame.mdp.flatten(given.center, "center"), rational(given.radius, "radius")
    if given.norm not in NORMS or type(given.norm) not in (int, str):
        raise InputError(f'norm must be 1, 2 or "inf", not {given.norm!r:.40}')
    if radius < 0:
        raise InputError(f"the reward set is empty: its radius {abbreviated(radius)} is negative")
    document = {"center": vector_document(center), "radius": radius, "norm": str(given.norm)}
    if given.norm == "inf" or not radius:
        return document, Least([x - radius for x in center], max(center) + radius, [1])
    return document, Around(center, radius, given.norm)
