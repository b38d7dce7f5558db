"""Statements about games and poisoned rewards. Arguments are parts of a certificate."""

from itertools import product
from typing import Any

from superlevel.certificate import Certificate
from superlevel.certificate.statements import Fields, statement

CURVATURES = {"convex": 1, "concave": -1}

# A matrix game has a row for each pair of a row of the payoff and a bend, and x and y solve it.
_GAME = """
height = len(payoff)
width = len(payoff[0])
face_count = len(faces)
all(len(row) == width for rows in [payoff, bends] for row in rows)
used = [i for i in range(height) if any(i == k for face in faces for k in face)]
all(any(i == k for i in used) for face in faces for k in face)
corners = [[max(b[j] for b in bends) for j in range(width)]]
lower_games = [
    [[p + curvature * q for p, q in zip(payoff[i], b)] for i in rows for b in {inner}]
    for rows in {faces}
]
upper_games = {upper_games}
lower_values = [max(dot(row, y) for row in game) for game, y in zip(lower_games, lower_y)]
upper_values = [max(dot(row, y) for row in game) for game, y in zip(upper_games, upper_y)]
sup_min = max(lower_values)
min_sup = min(upper_values)
equality_holds = sup_min == min_sup
all(
    dot(x, [row[j] for row in game]) >= value
    for games in [zip(lower_games, lower_x, lower_values), zip(upper_games, upper_x, upper_values)]
    for game, x, value in games
    for j in range(len(game[0]))
)
all(min(p) >= 0 and sum(p) == 1 for mixes in [lower_x, lower_y, upper_x, upper_y] for p in mixes)
"""
_AGAINST_ONE_COLUMN = (
    "[[[payoff[i][j] + curvature * corners[0][j]] for i in used] for j in range(width)]"
)
_AGAINST_A_MIXTURE = (
    "[[[p + curvature * q for p, q in zip(payoff[i], b)] for i in used for b in some] "
    "for some in {groups}]"
)

# A policy lists a choice for each state. Its `steps` fall towards the one state where they are 0.
_NEIGHBOURS = """
best_gain > target_gain
states = range(len(choices))
policies = product(choices)
all(min(d) >= 0 and sum(d) == 1 for d in occupancies)
all(sum(d[c] for c in p) == 1 for p, d in zip(policies, occupancies))
all(
    dot(d, [row[t] for row in kernel]) == sum(d[c] for c in choices[t])
    for d in occupancies
    for t in states
)
all(
    sum(1 for s in states if far[s] == 0) == 1
    and all(
        far[s] == 0 or any(kernel[p[s]][t] > 0 and far[t] < far[s] for t in states) for s in states
    )
    for p, far in zip(policies, steps)
)
changes = [sum(1 for s in states if p[s] != target[s]) for p in policies]
aim = [d for d, count in zip(occupancies, changes) if count == 0][0]
neighbours = [d for d, count in zip(occupancies, changes) if count == 1]
projection = [
    rewards[c] + dot(multipliers, [aim[c] - d[c] for d in neighbours]) for c in range(len(rewards))
]
target_gain = dot(projection, aim)
all(min([y, target_gain - dot(projection, d)]) == 0 for y, d in zip(multipliers, neighbours))
best_gain = max(dot(projection, d) for d in occupancies)
"""


def game_values(game: Fields, sup_min: list[Any], min_sup: list[Any]) -> Certificate:
    """Both values of f(x, y) = <x, payoff y> + curvature max_k <bends[k], y>.

    x mixes the rows of one of the `faces` or, if `rows` is "last", plays the last row in use. y
    mixes the columns unless `columns` is "pure". Each value is the best of some matrix games,
    whose saddle points (x, y) are listed. certificates/STATEMENTS.md says why.
    """
    convex, pure = game["curvature"] == "convex", game["columns"] == "pure"
    groups = "[bends]" if convex else "[[bend] for bend in bends]"
    formulas = _GAME.format(
        inner="bends" if convex and not pure else "corners",
        faces="faces" if game["rows"] == "mixed" else "[[k] for k in used]",
        upper_games=_AGAINST_ONE_COLUMN if pure else _AGAINST_A_MIXTURE.format(groups=groups),
    )
    tables = {name: game[name] for name in ("payoff", "bends", "faces")}
    found = {
        f"{side}_{player}": [saddle[place] for saddle in saddles]
        for side, saddles in (("lower", sup_min), ("upper", min_sup))
        for place, player in enumerate("xy")
    }
    return statement(formulas, tables | {"curvature": CURVATURES[game["curvature"]]}, found)


def neighbours(
    kernel: list[list[Any]],
    choices: list[list[int]],
    rewards: Any,
    target: list[int],
    occupancies: Any,
    multipliers: Any,
) -> Certificate:
    """Under the nearest reward at which no neighbour beats the target, another policy does.

    `kernel` has a row for each choice. `occupancies` covers every deterministic policy, in order.
    """
    tables = {"kernel": kernel, "choices": choices, "rewards": rewards, "target": target}
    steps = [
        _steps_to_a_recurrent_state([kernel[c] for c in policy])
        for policy, _ in zip(product(*choices), occupancies, strict=False)
    ]
    found = {"occupancies": occupancies, "multipliers": multipliers, "steps": steps}
    return statement(_NEIGHBOURS, tables, found)


def _steps_to_a_recurrent_state(chain: list[list[Any]]) -> list[int]:
    """The fewest, to a state that all reach. With no such state, a list that will be refused."""
    states = range(len(chain))
    for goal in states:
        steps, queue = {goal: 0}, [goal]
        for t in queue:
            fresh = [s for s in states if s not in steps and chain[s][t]]
            steps |= dict.fromkeys(fresh, steps[t] + 1)
            queue += fresh
        if len(steps) == len(chain):
            return [steps[s] for s in states]
    return [0] * len(chain)
