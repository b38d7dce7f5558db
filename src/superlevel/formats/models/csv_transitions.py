"""Models in CSV: one row per transition, or else a matrix."""

import re
from collections.abc import Collection

from superlevel.errors import InputError
from superlevel.formats.csv_tables import CsvTable, find_header
from superlevel.formats.models.axes import precedes
from superlevel.formats.models.csv_matrix import NotSquare, read_matrix
from superlevel.formats.models.raw import RawModel
from superlevel.formats.names import Axis, require_one_spelling, shown, whole_number

_FROM = ("from", "from_state", "state_from", "source", "start_state", "idstatefrom")
STATE = ("s", "current_state", *_FROM)
ACTION = ("a", "idaction")
PROBABILITY = ("p", "prob", "probabilities", "transition_probability")
_NEXT = ("next", "to", "to_state", "state_to", "target", "successor", "s'", "end_state")
_COLUMNS = {
    "state": STATE,
    "action": ACTION,
    "next_state": (*_NEXT, "idstateto"),
    "probability": PROBABILITY,
    "reward": ("r", "rewards"),
    "state_labels": ("state_label",),
}
_REQUIRED = ("state", "next_state", "probability")
_NO_VALUE = re.compile(r"nan|n/?a|null|#.*[!?]|#n/a", re.IGNORECASE)
_LARGEST_ACTION_NUMBER = 1000  # larger numbers are taken as names, so that tables stay narrow


def read_csv(text: str, rewards_needed: bool, order: str | None) -> RawModel:
    header = find_header(text, _COLUMNS)
    if text.strip() and not header.fields.issuperset(_REQUIRED):
        nearly = len(header.fields.intersection(_REQUIRED)) > 1
        try:
            return read_matrix(text, precedes(order, "next", "state"), labelled=nearly)
        except NotSquare as error:
            if not nearly:
                raise InputError(
                    f"there is no header row with the columns {', '.join(_REQUIRED)}, and the "
                    f"file is not a square matrix: {error}"
                ) from None
    if order is not None:
        raise InputError("--axes is for a matrix, and for NPZ and JSON, not for named columns")
    return _from_table(CsvTable(text, header, _COLUMNS, _REQUIRED), rewards_needed)


def _from_table(table: CsvTable, rewards_needed: bool) -> RawModel:
    notes = table.unless_mistaken_for("reward", rewards_needed)
    names, source, numbered = _numbered(table, "state")
    positions, target = {name: i for i, name in enumerate(names)}, {}
    for name in table.distinct("next_state"):
        if (key := str(whole_number(name)) if numbered else name) not in positions:
            raise InputError(
                f"{table.place('next_state', name)} leads to state {shown(name)}, which has no "
                "row of its own; if it is terminal, add one that stays there with reward 0"
            )
        target[name] = positions[key]
    require_one_spelling("state", target)
    if not numbered:
        _refuse_near_twins(table, names, target)
    state = list(map(source.__getitem__, table.columns["state"]))
    actions, action = _actions(table, len(state))
    successor = list(map(target.__getitem__, table.columns["next_state"]))
    numbers = table.numbers("probability", *{"reward"} & table.columns.keys())
    raw = RawModel.of_entries(
        Axis.named("state", names), actions, state, action, successor, *numbers
    )
    labels: dict[str, set[int]] = {}
    for s, words in zip(state, table.columns.get("state_labels", ()), strict=False):
        for word in words.split():
            labels.setdefault(word, set()).add(s)
    raw.labels, raw.repairs = {word: sorted(states) for word, states in labels.items()}, notes
    return raw


def _refuse_near_twins(table: CsvTable, names: list[str], reached: Collection[str]) -> None:
    """A slip of the shift key would quietly move a row to a new state that nothing leads to."""
    folded = {name.casefold(): name for name in reached if len(name) > 1}
    for name in names:
        if name not in reached and (twin := folded.get(name.casefold())):
            raise InputError(
                f"{table.place('state', name)} has the state {shown(name)}, which nothing "
                f"leads to; is it {shown(twin)}?"
            )


def _numbered(table: CsvTable, column: str) -> tuple[list[str], dict[str, int], bool]:
    """Names in order, each cell's position, and whether all are numbers, which are then sorted."""
    written = table.distinct(column)
    numbers = {text: n for text in written if (n := whole_number(text)) is not None}
    if words := [text for text in written if text not in numbers]:
        if numbers and all(map(_NO_VALUE.fullmatch, words)):
            place = table.place(column, words[0])
            raise InputError(f"the {column} on {place} is {shown(words[0])}, among numbers")
        return written, {text: i for i, text in enumerate(written)}, False
    require_one_spelling(column, numbers)
    ordered = sorted(written, key=numbers.__getitem__)
    return [str(numbers[text]) for text in ordered], {t: i for i, t in enumerate(ordered)}, True


def _actions(table: CsvTable, rows: int) -> tuple[Axis, list[int]]:
    if "action" not in table.columns:
        return Axis("action", 1), [0] * rows
    names, positions, numbered = _numbered(table, "action")
    cells, most = table.columns["action"], max(_LARGEST_ACTION_NUMBER, len(names))
    if numbered and int(names[0]) >= 0 and int(names[-1]) <= most:
        numbers = {text: int(names[i]) for text, i in positions.items()}
        return Axis("action", int(names[-1]) + 1), list(map(numbers.__getitem__, cells))
    return Axis("action", len(names), names), list(map(positions.__getitem__, cells))
