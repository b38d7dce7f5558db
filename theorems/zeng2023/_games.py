"""Piecewise linear games: functions for Theorem 3 that are not RL objectives.

f(x, y) = <x, A y> + sign max_k <b_k, y>. The point x mixes the rows of one face, and y mixes the
columns. Both sup-min and min-sup reduce to a few matrix games; certificates/FORMAT.md says how.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

from superlevel import Certificate
from superlevel.certificate.games import game_values
from superlevel.exact.linear_program import MatrixGame, matrix_game
from superlevel.exact.numbers import dot
from superlevel.strategies import Choices

Matrix = Sequence[Sequence[int]]
Point = Sequence[Fraction | int]

PAYOFFS = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 7, -7)


class Game(NamedTuple):
    """With `rows` "last", x plays the last row that it uses. With `columns` "pure", y is one."""

    payoff: Matrix
    bends: Matrix
    faces: Sequence[Sequence[int]]
    curvature: str = "convex"
    rows: str = "mixed"
    columns: str = "mixed"

    @property
    def sign(self) -> int:
        return 1 if self.curvature == "convex" else -1

    @property
    def corners(self) -> list[int]:
        """The largest bend at each vertex of Y."""
        return [max(column) for column in zip(*self.bends, strict=True)]

    @property
    def is_linear(self) -> bool:
        return self.corners in map(list, self.bends)

    def at(self, x: Point, y: Point) -> Fraction:
        earned = [dot(row, y) for row in self.payoff]
        last = max(i for i, share in enumerate(x) if share)
        bend = self.sign * max(dot(b, y) for b in self.bends)
        return bend + (earned[last] if self.rows == "last" else dot(x, earned))

    def matrix(self, rows: Sequence[int], bends: Matrix) -> Matrix:
        """The matrix game in which the maximiser picks one of these rows and one of these bends."""
        return [
            [a + self.sign * b for a, b in zip(self.payoff[i], bend, strict=True)]
            for i in rows
            for bend in bends
        ]


@dataclass(frozen=True)
class Side:
    """One of the two values, the point at which the outer player attains it, and its proof."""

    value: Fraction
    point: Point
    saddles: Sequence[MatrixGame]


def sup_min(game: Game) -> Side:
    every = range(len(game.payoff))
    faces = game.faces if game.rows == "mixed" else [[i] for i in every]
    # Unless f is convex on a convex Y, a vertex attains the inner minimum.
    bends = game.bends if (game.sign, game.columns) == (1, "mixed") else [game.corners]
    saddles = [matrix_game(game.matrix(face, bends)) for face in faces]
    face, best = max(zip(faces, saddles, strict=True), key=lambda pair: pair[1].value)
    shares = {i: sum(best.rows[n * len(bends) :][: len(bends)]) for n, i in enumerate(face)}
    return Side(best.value, [shares.get(i, 0) for i in every], saddles)


def min_sup(game: Game) -> Side:
    every, columns = range(len(game.payoff)), range(len(game.corners))
    if game.columns == "pure":
        at_vertices = game.matrix(every, [game.corners])
        saddles = [matrix_game([[row[j]] for row in at_vertices]) for j in columns]
        points: list[Point] = [[int(j == k) for k in columns] for j in columns]
    else:
        pieces = [game.bends] if game.sign == 1 else [[bend] for bend in game.bends]
        saddles = [matrix_game(game.matrix(every, bends)) for bends in pieces]
        points = [piece.columns for piece in saddles]
    best, point = min(zip(saddles, points, strict=True), key=lambda pair: pair[0].value)
    return Side(best.value, point, saddles)


def certificate(game: Game, lower: Side, upper: Side) -> Certificate:
    sup_min, min_sup = ([(x, y) for _, x, y in side.saddles] for side in (lower, upper))
    return game_values(game._asdict(), sup_min, min_sup)


def simplex(choices: Choices, **variant: str) -> Game:
    """X is every mixture of the rows."""
    row = "row", choices.size("row", 2, 4)
    column = "column", choices.size("column", 2, 4)
    payoff = choices.table("payoff", PAYOFFS, row, column)
    return Game(payoff, _bends(choices, column), [list(range(row[1]))], **variant)


def arc(choices: Choices) -> Game:
    """X is a polygonal arc through the rows, not a convex set, along which f is concave."""
    edge = "edge", choices.size("edge", 2, 3)
    column = "column", choices.size("column", 2, 3)
    payoff = [choices.table("start", PAYOFFS, column)]
    slopes = [sorted(listed) for listed in choices.table("slope", PAYOFFS, column, edge)]
    for _ in range(edge[1]):
        payoff.append([a + rising.pop() for a, rising in zip(payoff[-1], slopes, strict=True)])
    return Game(payoff, _bends(choices, column), list(pairwise(range(len(payoff)))))


def triangle(choices: Choices) -> Game:
    """X is the boundary of a triangle in the plane, and f = <x, y> for y in a triangle around 0."""
    a, b, c = vertices = choices.table("vertex", PAYOFFS, ("corner", 3), ("coordinate", 2))
    b[0] += a[0] == b[0]  # these two nudges keep the three off one line
    c[1] += (b[0] - a[0]) * (c[1] - a[1]) == (b[1] - a[1]) * (c[0] - a[0])
    return Game([[p, q, -p - q] for p, q in vertices], [[0, 0, 0]], list(combinations(range(3), 2)))


def _bends(choices: Choices, column: tuple[str, int]) -> Matrix:
    return choices.table("bend", PAYOFFS, ("bend", choices.size("bend", 1, 3)), column)
