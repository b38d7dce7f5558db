"""The kind game/values, against an oracle that enumerates a grid and solves nothing."""

import itertools
import json
from fractions import Fraction
from importlib import import_module

import pytest

from superlevel import checker
from support.soundness import assert_sound

games = import_module("superlevel.theorems.zeng2023._games")

PENNIES = [[1, -1], [-1, 1]]
FLAT, WHOLE = [[0, 0]], [[0, 1]]
KNOWN = {
    "matching pennies": (games.Game(PENNIES, FLAT, WHOLE), 0, 0),
    "convex in y": (games.Game([[0, 0], [0, -1]], PENNIES, WHOLE), 0, 0),
    "concave in y": (games.Game(PENNIES, PENNIES, WHOLE, curvature="concave"), -1, 0),
    "two points for Y": (games.Game(PENNIES, FLAT, WHOLE, columns="pure"), 0, 1),
    "bent, with two points for Y": (games.Game(PENNIES, PENNIES, WHOLE, columns="pure"), 1, 2),
    "a jump": (games.Game(PENNIES, FLAT, WHOLE, rows="last"), -1, 0),
    "the boundary of a triangle": (
        games.Game([[1, -1, 0], [0, 1, -1], [-1, 0, 1]], [[0, 0, 0]], [[0, 1], [1, 2], [0, 2]]),
        Fraction(-1, 3),
        0,
    ),
}


def certified(game):
    return games.certificate(game, games.sup_min(game), games.min_sup(game))


def grid(size, steps=6):
    tops = (t for t in itertools.product(range(steps + 1), repeat=size) if sum(t) == steps)
    return [[Fraction(n, steps) for n in top] for top in tops]


def on_a_grid(problem):
    """Exact whenever both players have optimal points in sixths, as they do in KNOWN."""
    payoff, bends = ([[*map(Fraction, row)] for row in problem[k]] for k in ("payoff", "bends"))
    sign, width = {"convex": 1, "concave": -1}[problem["curvature"]], len(payoff[0])
    ys = grid(width, 1 if problem["columns"] == "pure" else 6)
    table = []
    for face in problem["faces"]:
        for x in grid(len(face)):
            played = [(int(i), share) for i, share in zip(face, x, strict=True) if share]
            if problem["rows"] == "last":
                played = [(max(played)[0], 1)]
            mixed = [sum(share * payoff[i][j] for i, share in played) for j in range(width)]
            table.append([inner(mixed, y) + sign * max(inner(b, y) for b in bends) for y in ys])
    return max(map(min, table)), min(map(max, zip(*table, strict=True)))


def inner(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def still_true(document):
    lower, upper = on_a_grid(document["problem"])
    return f"sup-min is {lower} and min-sup is {upper}:" in checker.check(document)


@pytest.mark.parametrize("name", KNOWN)
def test_values_and_soundness(name):
    game, lower, upper = KNOWN[name]
    assert on_a_grid(game._asdict()) == (lower, upper)
    assert certified(game).statement.endswith("holds." if lower == upper else "fails.")
    assert_sound(certified(game), still_true)


@pytest.mark.parametrize(
    ("problem", "saddle", "complaint"),
    [
        ({}, {"x": [1, 0]}, "not a saddle point"),
        ({}, {"y": [0, 1]}, "not a saddle point"),
        ({}, {"x": [0, 0]}, "x is not a probability"),
        ({}, {"y": [1, 1]}, "y is not a probability"),
        ({"faces": [[0, 1], [0]]}, {}, "sup_min has 1 items"),
        ({"faces": [[0, -1]]}, {}, "a row of a face"),
        ({"curvature": "flat"}, {}, "curvature must be"),
        ({"rows": "first"}, {}, "rows must be"),
        ({"columns": "any"}, {}, "columns must be"),
        ({"bends": FLAT * 21}, {}, "more than 20"),
    ],
)
def test_forgeries(problem, saddle, complaint):
    document = json.loads(certified(KNOWN["matching pennies"][0]).to_json())
    document["problem"] |= problem
    document["witness"]["sup_min"][0] |= saddle
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(document)
