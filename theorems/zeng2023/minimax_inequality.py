from superlevel import Evidence, claim
from superlevel.strategies import Choices, generator

from ._games import Game, certificate, min_sup, simplex, sup_min
from ._paper import PAPER

AT_MOST = "<="


def any_game(choices: Choices) -> Game:
    """Free to break the assumptions of Theorem 3. Both values are attained in every one."""
    return simplex(
        choices,
        curvature=choices.pick("curvature", ("convex", "concave")),
        rows=choices.pick("rows", ("mixed", "last")),
        columns=choices.pick("columns", ("mixed", "pure")),
    )


@claim(generator(any_game), title="The minimax inequality", source=f"{PAPER}, section 1.2")
def minimax_inequality(evidence: Evidence, game: Game) -> None:
    r"""For any $f$, $\sup_x \inf_y f(x,y) \le \inf_y \sup_x f(x,y)$. If $x^\star$ and $y^\star$
    attain the two sides, $f(x^\star,y^\star)$ lies between them, so equality makes
    $(x^\star,y^\star)$ a Nash equilibrium.
    """
    lower, upper = sup_min(game), min_sup(game)
    evidence.conclude("sup-min is at most min-sup", lower.value, AT_MOST, upper.value)
    evidence.certify(certificate(game, lower, upper))
    played = game.at(lower.point, upper.point)
    evidence.conclude("the maximiser secures sup-min", lower.value, "<=", played)
    evidence.conclude("the minimiser concedes at most min-sup", played, "<=", upper.value)
    evidence.nontrivial(len({entry for row in game.payoff for entry in row}) > 1)
    evidence.classify("with a gap" if lower.value < upper.value else "with an equilibrium")


minimax_inequality.mutant("the inequality points the other way", AT_MOST=">=")
minimax_inequality.mutant("the inequality is strict", AT_MOST="<")
