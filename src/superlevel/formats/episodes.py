"""Adversaries for episodic MDPs, from JSON files or from nested lists and arrays with floats.

{"layers": [1, 2, 1], "actions": 2, "kernels": {NAME: KERNEL}, "losses": {NAME: TABLE},
 "schedule": [{"episodes": 100, "kernel": NAME, "losses": NAME},
              {"episodes": 900, "cycle": [[KERNEL NAME, LOSSES NAME], ...]}]}

Without a schedule, `kernels` and `losses` list one item for each episode, or one for all.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from superlevel.episodic import Adversary, Layout, Phase
from superlevel.episodic.layout import Row, listed
from superlevel.errors import InputError
from superlevel.exact.numbers import decimal
from superlevel.formats.files import naming, read_json
from superlevel.formats.names import Axis, is_list, known_fields, shown, whole_number
from superlevel.formats.numbers.floats import DOUBLE, SINGLE
from superlevel.formats.numbers.rationals import read_number, read_rationals
from superlevel.formats.numbers.raw import RawNumbers

_FIELDS = {"layers": (), "actions": (), "kernels": ("transitions",), "losses": (), "schedule": ()}
_PHASE_FIELDS = {"episodes": (), "kernel": (), "losses": ("loss",), "cycle": ()}
_DEPTH = 4  # kernel, state, action, successor


def load_adversary(path: str | Path) -> Adversary:
    with naming(path):
        return read_adversary(read_json(path))


def read_adversary(document: Any) -> Adversary:
    """From a mapping shaped like the file. Floats are read as they are in model files."""
    if not isinstance(document, Mapping):
        raise InputError(f"an adversary must be an object with {', '.join(_FIELDS)}")
    given, _ = known_fields(document, _FIELDS, "field")
    for name in ("layers", "actions", "kernels", "losses"):
        if name not in given:
            raise InputError(f"the adversary lacks the field '{name}'")
    sizes = tuple(map(_whole, listed(given["layers"], "layers")))
    layout = Layout(sizes, _whole(given["actions"]))
    kernel_axis, raw_kernels = _named(given["kernels"], "kernel", "kernels")
    loss_axis, raw_losses = _named(given["losses"], "loss table", "losses")
    numbers = _Numbers([*raw_kernels.values(), *raw_losses.values()])
    kernels = [
        layout.kernel(rows, name, numbers.read, numbers.settle)
        for name, rows in raw_kernels.items()
    ]
    losses = [layout.losses(rows, name, numbers.read) for name, rows in raw_losses.items()]
    if "schedule" in given:
        phases = enumerate(listed(given["schedule"], "the schedule"))
        schedule = [_phase(phase, f"phase {i}", kernel_axis, loss_axis) for i, phase in phases]
    else:
        schedule = [_in_order(kernel_axis, loss_axis)]
    return Adversary(layout, kernels, losses, schedule, numbers.repairs())


def _whole(value: Any) -> Any:
    """3.0 and "3" count as 3. Anything else goes on to be refused where its place is known."""
    return value if (number := whole_number(value)) is None else number


def _named(given: Any, kind: str, field: str) -> tuple[Axis, dict[str, Any]]:
    if isinstance(given, Mapping) and given:
        axis = Axis(kind, len(given), list(map(str, given)))
        return axis, {f"{kind} {str(name)!r}": _nested(item) for name, item in given.items()}
    if not is_list(given) or not len(given):
        raise InputError(f"{field} must be a list of {kind}s, or an object that names them")
    return Axis(kind, len(given)), {f"{kind} {i}": _nested(item) for i, item in enumerate(given)}


def _nested(value: Any, depth: int = _DEPTH) -> Any:
    """Lists throughout. Unlike `tolist`, this keeps single-precision floats as they are."""
    return [_nested(item, depth - 1) for item in value] if depth and is_list(value) else value


def _phase(given: Any, name: str, kernels: Axis, losses: Axis) -> Phase:
    forms = "episodes with a kernel and losses, or episodes with a cycle"
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must be an object that gives {forms}")
    phase, others = known_fields(given, _PHASE_FIELDS, f"field of {name}")
    if others:
        raise InputError(f"{name} has the unknown field {shown(others[0])}; give {forms}")
    if phase.keys() == {"episodes", "cycle"}:
        steps = listed(phase["cycle"], f"the cycle of {name}")
    elif phase.keys() == {"episodes", "kernel", "losses"}:
        steps = [(phase["kernel"], phase["losses"])]
    else:
        raise InputError(f"{name} must give {forms}")
    pairs = (listed(step, f"a step of {name}", 2, "of a kernel and a loss table") for step in steps)
    cycle = [(kernels.index(k, name), losses.index(i, name)) for k, i in pairs]
    return Phase(_whole(phase["episodes"]), cycle)


def _in_order(kernels: Axis, losses: Axis) -> Phase:
    episodes = max(kernels.size, losses.size)
    if any(axis.names and axis.size > 1 for axis in (kernels, losses)):
        raise InputError("named kernels or loss tables need a schedule that says when each is used")
    if not {kernels.size, losses.size} <= {1, episodes}:
        raise InputError(
            f"there are {kernels.size} kernels and {losses.size} loss tables; without a schedule, "
            "give one of each for every episode, or one for all"
        )
    return Phase(episodes, [(t % kernels.size, t % losses.size) for t in range(episodes)])


class _Numbers:
    """Reads all the floats at once, and mends rows that miss 1 only by rounding."""

    def __init__(self, tables: Sequence[Any]) -> None:
        floats = sorted({x for x in _leaves(tables) if isinstance(x, float) and np.isfinite(x)})
        numbers = read_rationals(RawNumbers(np.array(floats, dtype=float)))
        self._meanings = dict(zip(floats, numbers.fractions(), strict=True))
        self._read_as = numbers.repairs("number")
        self._mended: list[str] = []

    def read(self, value: Any, where: str) -> Fraction:
        known = isinstance(value, float) and value in self._meanings
        return self._meanings[value] if known else read_number(value, where)

    def settle(self, row: Row, given: Any, where: str) -> Row:
        """The largest entry takes up the difference.

        Rescaling, as for a model's rows, would give each row a denominator of its own, and a sum
        over many episodes the product of them all.
        """
        miss = 1 - sum(row, Fraction())
        slack = max(map(_slack, given))
        if not miss or abs(miss) > slack:
            return row
        self._mended.append(f"{where} missed 1 by {decimal(abs(miss), 3)}")
        largest = row.index(max(row))
        return tuple(p + miss if j == largest else p for j, p in enumerate(row))

    def repairs(self) -> tuple[str, ...]:
        more = f"; and {len(self._mended) - 1:,} more rows likewise" if self._mended[1:] else ""
        mended = [f"{first}, so its largest entry was adjusted{more}" for first in self._mended[:1]]
        return (*self._read_as, *mended)


def _slack(value: Any) -> float:
    if isinstance(value, np.float32):
        return SINGLE.row_slack
    rounded = isinstance(value, float) or (isinstance(value, str) and "." in value)
    return DOUBLE.row_slack if rounded else 0


def _leaves(values: Sequence[Any], depth: int = _DEPTH) -> Iterator[Any]:
    for value in values:
        if depth and isinstance(value, list):
            yield from _leaves(value, depth - 1)
        else:
            yield value
