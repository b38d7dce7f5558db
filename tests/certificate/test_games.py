"""The statements about games and poisoned rewards, against oracles that solve nothing."""

import itertools
from fractions import Fraction

import pytest

from superlevel import MDP, checker
from superlevel.tabular import is_unichain
from support import robust_oracle
from support.forging import edited
from support.statements import assert_translated_soundly, checked, retired, values_in

GAMES = retired("games")
VALUES = {
    "matching pennies": (0, 0),
    "convex in y": (0, 0),
    "concave in y": (-1, 0),
    "two points for Y": (0, 1),
    "bent, with two points for Y": (1, 2),
    "a jump": (-1, 0),
    "the boundary of a triangle": (Fraction(-1, 3), 0),
}


def grid(size, steps=6):
    tops = (t for t in itertools.product(range(steps + 1), repeat=size) if sum(t) == steps)
    return [[Fraction(n, steps) for n in top] for top in tops]


def on_a_grid(problem):
    """Exact whenever both players have optimal points in sixths, as they do in GAMES."""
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
    said = values_in(checked(document))
    equal = str(lower == upper).lower()
    return (said["sup_min"], said["min_sup"], said["equality_holds"]) == (
        f"{lower}",
        f"{upper}",
        equal,
    )


@pytest.mark.parametrize("name", VALUES)
def test_values_and_soundness(name):
    assert on_a_grid(GAMES[name]["problem"]) == VALUES[name]
    assert_translated_soundly(GAMES[name], still_true)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"witness.sup_min.0.x": [1, 0]}, ">= value"),
        ({"witness.sup_min.0.y": [0, 1]}, ">= value"),
        ({"witness.sup_min.0.x": [0, 0]}, "sum.p. == 1"),
        ({"witness.sup_min.0.y": [1, 1]}, "sum.p. == 1"),
        ({"problem.faces": [[0, 1], [0]]}, "lists of one length"),
        ({"problem.faces": [[0, -1]]}, "outside its list"),
        ({"problem.curvature": "flat"}, "curvature must be"),
        ({"problem.rows": "first"}, "rows must be"),
        ({"problem.columns": "any"}, "columns must be"),
    ],
)
def test_a_forged_game_is_refused(changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checked(edited(GAMES["matching pennies"], changes))


def test_each_player_takes_the_best_of_several_games():
    """With one row in each face and pure columns, sup-min is 3 and min-sup is 3."""
    problem = {"payoff": [[1, 2], [3, 4]], "bends": [[0, 0]], "curvature": "convex"}
    problem |= {"faces": [[0], [1]], "rows": "mixed", "columns": "pure"}
    witness = {"sup_min": [{"x": [1], "y": [1, 0]}] * 2, "min_sup": [{"x": [0, 1], "y": [1]}] * 2}
    document = {"format": 1, "kind": "game/values", "problem": problem, "witness": witness}
    assert "sup_min = 3; min_sup = 3;" in checked(document)


def a_farther_policy_wins(document):
    model, rewards = document["problem"]["model"], document["problem"]["rewards"]
    spans = list(itertools.pairwise(model["first_choice"]))
    rows = [[0] * len(spans) for _ in model["action"]]
    for row, (low, high) in zip(rows, itertools.pairwise(model["first_entry"]), strict=True):
        for t, weight in zip(model["successor"][low:high], model["weight"][low:high], strict=True):
            row[t] += weight
    mdp = MDP.from_weights([rows[low:high] for low, high in spans])
    listed = (Fraction(top, rewards["denominator"]) for top in rewards["numerators"])
    mdp = mdp.with_rewards(mdp.nest(listed))
    named = zip(document["problem"]["target"], spans, strict=True)
    target = [model["action"][low:high].index(a) for a, (low, high) in named]
    reward = robust_oracle.attacked(mdp, target, 0, differing=1)
    return (
        is_unichain(mdp) and min(inner(n, reward) for n in robust_oracle.normals(mdp, target)) < 0
    )


def test_the_statement_about_neighbours_is_sound():
    assert "target_gain = 1; best_gain = 2." in checked(retired("neighbours"))
    assert_translated_soundly(retired("neighbours"), a_farther_policy_wins)


TRAP = MDP([[[1, 0], ["1/2", "1/2"]], [[0, 1], [1, 0]]]).model_document()


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"witness.occupancies.3": [0, "1/2", 0, "1/2"]}, "into"),
        ({"witness.occupancies.1": [0, "2/3", "1/3", 0]}, "for c in p"),
        ({"witness.multipliers": [0, "1/100"]}, "min..y,"),
        ({"witness.multipliers": [-1, 0]}, "min..y,"),
        ({"problem.rewards.numerators": [1, 1, 0, 1]}, "best_gain > target_gain"),
        ({"problem.model": TRAP, "witness.occupancies.2": [0, 0, 1, 0]}, "far"),
    ],
)
def test_forged_neighbours_are_refused(changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checked(edited(retired("neighbours"), changes))


def test_the_projection_for_a_neighbour_that_wins():
    """The reward moves by d_target - d_neighbour = (1, -2/3, -1/3, 0), to (1, 5/3, -1/3, 20)."""
    rewards = {"numerators": [0, 7, 0, 60], "denominator": 3}
    document = edited(retired("neighbours"), {"problem.rewards": rewards})
    said = checked(edited(document, {"witness.multipliers": [0, 1]}))
    assert "target_gain = 1; best_gain = 70/9." in said
    for multipliers in ([0, "1/2"], [0, 2]):
        with pytest.raises(checker.Invalid, match="multipliers"):
            checked(edited(document, {"witness.multipliers": multipliers}))
