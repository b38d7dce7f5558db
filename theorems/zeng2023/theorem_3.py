from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from superlevel import Assumption, Evidence, claim
from superlevel.strategies import generator

from ._games import Game, Side, arc, certificate, min_sup, simplex, sup_min, triangle
from ._paper import PAPER


@claim(
    generator(lambda choices: choices.pick("X", (simplex, simplex, arc))(choices)),
    title="The minimax theorem for equiconnected functions",
    source=f"{PAPER}, Theorem 3, which they adapt from Simons (1995)",
    assumes=[
        Assumption(
            name="equiconnected",
            meaning="one path serves every $y$; without it, each superlevel set is still connected",
            holds=lambda game: is_equiconnected(game),
            without=generator(triangle),
            expects="refuted",
        ),
        Assumption(
            name="convex-in-y",
            meaning="$f$ is convex in $y$",
            holds=lambda game: game.curvature == "convex" or game.is_linear,
            without=generator(partial(simplex, curvature="concave")),
            expects="refuted",
        ),
        Assumption(
            name="convex",
            meaning="the set $Y$ is convex",
            holds=lambda game: game.columns == "mixed",
            without=generator(partial(simplex, columns="pure")),
            expects="refuted",
        ),
        Assumption(
            name="continuous",
            meaning="$f$ is continuous in $x$",
            holds=lambda game: game.rows == "mixed" or len(set(map(tuple, game.payoff))) == 1,
            without=generator(partial(simplex, rows="last")),
            expects="refuted",
        ),
    ],
)
def theorem_3(evidence: Evidence, game: Game) -> None:
    r"""Let $f : X \times Y \to \mathbb{R}$ be separately continuous, with $Y$ convex and compact,
    and each $f(x,\cdot)$ convex. Let the functions $f(\cdot,y)$ be equiconnected: any two points of
    $X$ are joined by one path on which none of them falls below both of its end values. Then
    $\sup_{x} \min_{y} f(x,y) = \min_{y} \sup_{x} f(x,y)$.

    Notes:
    The cases have $f(x,y) = \langle x, Ay \rangle + \max_k \langle b_k, y \rangle$, where $A$ is
    the payoff, the $b_k$ are the bends, $x$ mixes the rows of one face and $y$ mixes the columns. A
    concave case subtracts the maximum.

    With pure columns, $Y$ holds single columns only. With rows 'last', $x$ counts as the last row
    that it uses, so $f$ jumps, though straight segments still serve every $y$.
    """
    # The games are piecewise linear, on a simplex or on an arc. Corollary 1 covers RL objectives.
    lower, upper = sup_min(game), min_sup(game)
    sides = "sup-min", "min-sup"
    evidence.conclude("the minimax equality holds", lower.value, "==", upper.value, sides=sides)
    evidence.certify(certificate(game, lower, upper))
    evidence.nontrivial(max(upper.point) < 1 or max(lower.point) < 1)
    evidence.hard("the minimiser mixes columns", max(upper.point) < 1)
    shape = "linear" if game.is_linear else game.curvature
    evidence.classify(f"{shape} in y, X {'convex' if len(game.faces) == 1 else 'not convex'}")


def is_equiconnected(game: Game) -> bool:
    """Exact for the three kinds of X that are drawn.

    On a simplex the straight segment serves every y; if x plays its last row, f has one end's
    value all along it. On an arc, the arc serves when f is concave along it. For a triangle, Y
    surrounds 0, so only the straight segment can serve every y, and it leaves the boundary.
    """
    if len(game.faces) == 1:
        return True
    is_arc = list(map(tuple, game.faces)) == list(pairwise(range(len(game.payoff))))
    slopes = [[b - a for a, b in pairwise(column)] for column in zip(*game.payoff, strict=True)]
    return is_arc and all(listed == sorted(listed, reverse=True) for listed in slopes)


def valued_as_if(side: Callable[[Game], Side], game: Game, **changes: Any) -> Side:
    """The proof stays the real one, so that only a wrong value catches a mutant."""
    return replace(side(game), value=side(game._replace(**changes)).value)


theorem_3.mutant(
    "a vertex of X attains the supremum",
    sup_min=lambda game: valued_as_if(sup_min, game, rows="last"),
)
theorem_3.mutant(
    "a vertex of Y attains the outer minimum",
    min_sup=lambda game: valued_as_if(min_sup, game, columns="pure"),
)
theorem_3.mutant(
    "a vertex of Y attains the inner minimum",
    sup_min=lambda game: valued_as_if(sup_min, game, bends=[game.corners]),
)
