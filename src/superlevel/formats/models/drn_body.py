"""The lines of a DRN file after @model, of which there may be millions.

No Python code runs once for each line. One pattern cuts the text into choices, and what follows a
line's leading number nearly always repeats an earlier line, so each such text is parsed once.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, count, islice, repeat
from typing import NamedTuple

from superlevel.errors import InputError
from superlevel.formats.files import lines
from superlevel.formats.numbers.raw import RawNumbers, numbering

_BLOCK = 1 << 16  # characters cut up at a time, so that the work stays in the cache
_SPACE = r"[^\S\n]"
_STATE = rf"state{_SPACE}++(\d{{1,18}}+)(?![^\s\[])(.*+)"
_ACTION = rf"action{_SPACE}(.*+)"
_ENTRY = rf"[0-9]{{1,18}}+{_SPACE}*+:.*+"
_NEXT_LINE = rf"\n{_SPACE}*+"
_CHOICE = re.compile(rf"{_NEXT_LINE}(?:{_STATE}{_NEXT_LINE}|){_ACTION}((?:{_NEXT_LINE}{_ENTRY})++)")
_BLANK_OR_COMMENT = re.compile(rf"{_NEXT_LINE}(?://.*+|$)", re.MULTILINE)
_REWARDS = r"\s*+(?:\[(?P<rewards>[^\[\]]+)\])?"
_STATE_PARTS = re.compile(rf'{_REWARDS}(?P<name>(?:"[^"]*"|[^\[\]])*+)')
_ACTION_PARTS = re.compile(rf"\s*+(?=\S)(?P<name>[^\[\]]*+){_REWARDS}\s*+")
_KINDS = {"s": "a state", "a": "an action"} | dict.fromkeys("0123456789", "a successor")


class Parts(NamedTuple):
    name: str  # an action's label, or all the labels of a state
    rewards: str  # what stands between the brackets


class Repeats:
    """The texts of one kind of line: the distinct ones, and for each line which of them it has."""

    def __init__(self, text: str, start: int, kind: str) -> None:
        self._text, self._start, self._kind = text, start, kind
        self.distinct = numbering()
        self.codes: list[int] = []

    def extend(self, texts: Iterable[str]) -> None:
        self.codes += map(self.distinct.__getitem__, texts)

    def place(self, code: int) -> str:
        """The first line with this text."""
        numbered = _content_lines(self._text, self._start)
        own = (number for number, line in numbered if _KINDS[line[0]] == self._kind)
        return f"line {next(islice(own, self.codes.index(code), None))}"

    def numbers(self, values: list[str], what: str) -> RawNumbers:
        """A number for each line, given one for each distinct text."""
        return RawNumbers(values, lambda code: f"the {what} on {self.place(code)}", self.codes)


class Body:
    def __init__(self, text: str, start: int) -> None:
        self.states = Repeats(text, start, "a state")
        self.choices = Repeats(text, start, "an action")
        self.shares = Repeats(text, start, "a successor")
        self.state: list[int] = []  # per choice
        self.first_choice: list[int] = []  # per state
        self.first_entry = array("q", [0])
        self.successor = array("q")
        try:
            for block in _blocks(text, start):
                self._add(block)
            if self.state[:1] != [0]:
                raise ValueError
            self.state_parts = [_parts(_STATE_PARTS, each) for each in self.states.distinct]
            self.choice_parts = [_parts(_ACTION_PARTS, each) for each in self.choices.distinct]
        except ValueError:
            raise InputError(_first_fault(text, start)) from None

    def _add(self, block: str) -> None:
        """Raises ValueError at any fault."""
        if "//" in block or any((pieces := _CHOICE.split(block))[::5]):
            pieces = _CHOICE.split(_BLANK_OR_COMMENT.sub("", block))
        between, number, state, action, entries = (pieces[k::5] for k in range(5))
        due = len(self.first_choice)
        numbers = list(map(int, filter(None, number)))  # only a state's first choice has one
        cells = "".join(entries).replace(":", "\n").split("\n")
        lengths = list(map(str.count, entries, repeat("\n")))
        in_order = numbers == list(range(due, due + len(numbers)))
        if any(between) or not in_order or len(cells) != 1 + 2 * sum(lengths):
            raise ValueError
        self.first_choice += compress(count(len(self.state)), number)
        self.state += islice(accumulate(map(bool, number), initial=due - 1), 1, None)
        self.first_entry.fromlist(list(accumulate(lengths, initial=self.first_entry.pop())))
        self.successor.fromlist(list(map(int, cells[1::2])))
        self.shares.extend(cells[2::2])
        self.states.extend(compress(state, number))
        self.choices.extend(action)


def _blocks(text: str, start: int) -> Iterator[str]:
    while (end := text.find("\nstate", start + _BLOCK)) > 0:
        yield text[start:end]
        start = end
    yield text[start:]


def _parts(pattern: re.Pattern[str], text: str) -> Parts:
    if not (match := pattern.fullmatch(text)):
        raise ValueError
    return Parts(match["name"].strip(), match["rewards"] or "")


def _content_lines(text: str, start: int) -> Iterator[tuple[int, str]]:
    numbered = enumerate(map(str.strip, lines(text)), 1)
    for number, line in islice(numbered, text.count("\n", 0, start) + 1, None):
        if line and not line.startswith("//"):
            yield number, line


def _first_fault(text: str, start: int) -> str:
    """What is wrong with a body that could not be read, found line by line."""
    state, action, entry = map(re.compile, (_STATE, _ACTION, _ENTRY))
    due, states = "a state", 0  # the kind of line that must come next, if any
    for number, line in _content_lines(text, start):
        if due and _KINDS.get(line[0], due) != due:
            return f"{due} is missing before line {number}"
        if entry.fullmatch(line) and line.count(":") == 1:
            due = ""
        elif (match := action.fullmatch(line)) and _ACTION_PARTS.fullmatch(match[1]):
            due = "a successor"
        elif (match := state.fullmatch(line)) and int(match[1]) != states:
            return f"line {number} should start state {states}"
        elif match and _STATE_PARTS.fullmatch(match[2]):
            due, states = "an action", states + 1
        else:
            return f"line {number} is not a state, an action or 'successor : probability'"
    return f"{due} is missing before the end of the file"
