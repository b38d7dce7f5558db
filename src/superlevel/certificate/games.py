"""Statements about games and poisoned rewards. Arguments are parts of a certificate."""

from itertools import product
from typing import Any

from superlevel.certificate import Certificate
from superlevel.certificate.statements import Fields, statement

CURVATURES = {"convex": 1, "concave": -1}

_GAME = """
height = len(payoff)
width = len(payoff[0])
face_count = len(faces)
used = [i for i in range(height) if any(i == k for face in faces for k in face)]
all(any(i == k for i in used) for face in faces for k in face)

# Row i of the payoff, with bend k added: bent[i][k]; with each column's largest bend: cornered[i].
corner = [max(b[j] for b in bends) for j in range(width)]
bent = [[[p + curvature * q for p, q in zip(row, b)] for b in bends] for row in payoff]
cornered = [[p + curvature * q for p, q in zip(row, corner)] for row in payoff]
lower_games = [{game_of_a_face} for face in {faces}]
upper_games = {upper_games}

# In each matrix game, y concedes the value, and x secures it.
lower_values = [max(dot(row, y) for row in game) for game, y in zip(lower_games, lower_y)]
upper_values = [max(dot(row, y) for row in game) for game, y in zip(upper_games, upper_y)]
all(
    dot(x, [row[j] for row in game]) >= value
    for side in [zip(lower_games, lower_x, lower_values), zip(upper_games, upper_x, upper_values)]
    for game, x, value in side
    for j in range(len(game[0]))
)
all(min(p) >= 0 and sum(p) == 1 for mixes in [lower_x, lower_y, upper_x, upper_y] for p in mixes)

sup_min = max(lower_values)
min_sup = min(upper_values)
equality_holds = sup_min == min_sup
"""
_WITH_EVERY_BEND = "[row for i in face for row in bent[i]]"
_AT_THE_CORNERS = "[cornered[i] for i in face]"
_UPPER_GAMES = {
    "pure": "[[[cornered[i][j]] for i in used] for j in range(width)]",
    "convex": "[[row for i in used for row in bent[i]]]",
    "concave": "[[bent[i][k] for i in used] for k in range(len(bends))]",
}

_NEIGHBOURS = """
best_gain > target_gain
states = range(len(choices))
policies = product(choices)  # each lists a choice for each state

# Each occupancy is a distribution on its policy's choices, and as much enters a state as leaves it.
all(min(d) >= 0 and sum(d) == 1 for d in occupancies)
all(sum(d[c] for c in p) == 1 for p, d in zip(policies, occupancies))
into = [[row[t] for row in kernel] for t in states]
all(dot(d, into[t]) == sum(d[c] for c in choices[t]) for d in occupancies for t in states)

# Each policy has one recurrent class: one state is 0 steps away, and every other can come nearer.
all(sum(1 for s in states if far[s] == 0) == 1 for far in steps)
all(
    far[s] == 0 or any(kernel[p[s]][t] > 0 and far[t] < far[s] for t in states)
    for p, far in zip(policies, steps)
    for s in states
)

# The multipliers give the nearest reward at which no neighbour beats the target.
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
    shape = "pure" if game["columns"] == "pure" else game["curvature"]
    formulas = _GAME.format(
        game_of_a_face=_WITH_EVERY_BEND if shape == "convex" else _AT_THE_CORNERS,
        faces="faces" if game["rows"] == "mixed" else "[[k] for k in used]",
        upper_games=_UPPER_GAMES[shape],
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
