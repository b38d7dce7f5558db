"""The order of the axes of transitions, written as in "state,action,next"."""

import re

from superlevel.errors import InputError
from superlevel.formats.names import shown

STATE_FIRST = "state,action,next"
ACTION_FIRST = "action,state,next"
ACTION_LAST = "state,next,action"
CHOOSE_AXES = (
    f"give --axes {STATE_FIRST} (as in QuantEcon), {ACTION_FIRST} (as in pymdptoolbox) "
    f"or {ACTION_LAST} (as in MATLAB)"
)
_SPELLED = {"s": "state", "states": "state", "a": "action", "actions": "action", "t": "next"}


def axis_order(axes: str | None) -> str | None:
    if axes is None:
        return None
    words = re.findall(r"[a-z]+", re.sub(r"next[ _-]?state|s'", "next", str(axes).lower()))
    order = [_SPELLED.get(word, word) for word in words]
    order += ["action"] * (len(order) == 2)  # a matrix has one action
    if sorted(order) != ["action", "next", "state"]:
        raise InputError(f"the axes are {shown(axes)}; name state, action and next, in any order")
    return ",".join(order)


def precedes(order: str | None, one: str, other: str) -> bool:
    return order is not None and order.index(one) < order.index(other)
