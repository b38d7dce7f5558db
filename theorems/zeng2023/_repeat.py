"""Two states and two actions: an action mostly leads to the state with its own number, and earns
1 in that state. So always playing action 0 is good, and so is always playing action 1.
"""

from fractions import Fraction
from typing import Any

from superlevel import MDP
from superlevel.exact.numbers import Table, text

_MODEL = MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, [[1, 0], [0, 1]])
REPEAT = {
    "mdp": _MODEL,
    "first": _MODEL.policy([0, 0]),
    "second": _MODEL.policy([1, 1]),
    "level": Fraction(5, 8),
}


def with_state_rewards(mdp: MDP) -> MDP:
    """For mutants: both actions earn 1 in state 0, and nothing in state 1."""
    return mdp.with_rewards([[1, 1], [0, 0]])


def drawing(mdp: MDP, first: Table, second: Table, level: Fraction) -> dict[str, Any]:
    """What the report needs to draw the example."""
    return {
        "transitions": list(map(_texts, mdp.transitions)),
        "rewards": _texts(mdp.rewards),
        "ends": [_texts(first), _texts(second)],
        "level": text(level),
    }


def _texts(table: Table) -> list[list[str]]:
    return [list(map(text, row)) for row in table]
