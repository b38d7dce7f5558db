"""Storm's explicit format, DRN, for MDPs and DTMCs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from operator import lt, or_
from sys import intern

from superlevel.errors import InputError
from superlevel.formats.files import lines
from superlevel.formats.limits import MAX_ACTIONS, require_size
from superlevel.formats.models.raw import RawModel
from superlevel.formats.names import listing, shown, whole_number
from superlevel.formats.numbers.raw import RawNumbers

START = "// superlevel start:"  # DRN holds no initial distribution, so it goes in a comment
NO_LABEL = "__NOLABEL__"
_LONGEST_HEADER = 1 << 20
_MODEL = re.compile(r"^[ \t]*@model[ \t]*$", re.MULTILINE)
_SECTION = re.compile(r"^[ \t]*@(\w+):?", re.MULTILINE)
_REWARDS = r"\s*+(?:\[(?P<rest>[^\[\]]+)\])?"
_STATE_START = re.compile(r"state\s++(?P<name>\d++)(?![^\s\[])(?P<rest>.*)")
_KINDS = {"s": "a state", "a": "an action"} | dict.fromkeys("0123456789", "a successor")
_STRAY = "is not a state, an action or 'successor : probability'"
_STATE = re.compile(rf'{_REWARDS}(?P<name>(?:"[^"]*"|[^\[\]])*+)')
_ACTION = re.compile(rf"action\s++(?P<name>[^\[\]]*+){_REWARDS}")
_LABEL = re.compile(r'//.*|"([^"]*)"|(\S+)')  # a comment gives ""
_INTERVAL = re.compile(r"\n[ \t]*+\d++ *+: *+\[")


@dataclass(frozen=True)
class _Header:
    states: int
    choices: int | None
    reward_line: str
    is_chain: bool


def read_drn(text: str, reward: str | None, rewards_needed: bool) -> RawModel:
    if not (marker := _MODEL.search(text, 0, _LONGEST_HEADER)):
        raise InputError("there is no @model line, so this is not a complete DRN file")
    header = _header(text[: marker.start()])
    if _INTERVAL.search(text, marker.end(), marker.end() + _LONGEST_HEADER):
        raise InputError("the model has intervals in place of probabilities, which are not solved")
    body = _Body(text, text.count("\n", 0, marker.end()) + 1)
    states, choices = len(body.states), len(body.choices)
    counts = ("states", header.states, states), ("choices", header.choices, choices)
    for what, declared, found in counts:
        if declared not in (None, found):
            raise InputError(f"the header declares {declared:,} {what}, but there are {found:,}")
    if header.is_chain and choices > states:
        raise InputError("the type is DTMC, but a state has more than one action")
    action, names, choice_names = _actions(body)
    draft = RawModel(
        states=states,
        actions=max(action) + 1,
        state=body.state,
        action=action,
        first_entry=[*body.first_entry, len(body.successor)],
        successor=body.successor,
        probability=RawNumbers(body.shares, lambda i: f"the probability on {body.place('0-9', i)}"),
        action_names=names,
        choice_names=choice_names,
        labels=_state_labels(body),
    )
    _set_start(draft, text[: marker.start()])
    models = _reward_models(header.reward_line, body)
    if (chosen := _chosen(models, reward, rewards_needed)) is not None:
        by_state, by_action = (_rewards(body, k, chosen, len(models)) for k in "sa")
        zero = set(by_state.values) == {"0"}
        draft.rewards = [by_action] if zero else [by_state.taken(body.state), by_action]
    return draft


def _header(text: str) -> _Header:
    kept = "".join(line for line in lines(text) if not line.lstrip().startswith("//"))
    _, *parts = _SECTION.split(kept)
    sections = {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
    if len(sections) < len(parts) // 2:
        raise InputError("the header repeats a section")
    for name in "type", "nr_states":
        if name not in sections:
            raise InputError(f"the header has no @{name}")
    if sections["type"].upper() not in ("MDP", "DTMC"):
        raise InputError(f"the type is {shown(sections['type'])}; only MDP and DTMC are read")
    if sections.get("parameters"):
        raise InputError("the model has parameters; give them values before exporting it")
    counts = {name: whole_number(sections[name]) for name in sections if name.startswith("nr_")}
    for name, count in counts.items():
        if count is None or count < 0:
            raise InputError(f"@{name[:40]} is {shown(sections[name])}, which is not a count")
    states = counts["nr_states"] or 0
    require_size(states, 1)
    names = dict(zip(parts[::2], parts[1::2], strict=True)).get("reward_models", "").strip("\n")
    return _Header(states, counts.get("nr_choices"), names, sections["type"].upper() == "DTMC")


def _chosen(names: list[str], wanted: str | None, needed: bool) -> int | None:
    if wanted is None:
        if len(names) > 1 and needed:
            raise InputError(
                f"there are {len(names)} reward models: {listing(names)}; choose one with --reward"
            )
        return 0 if len(names) <= 1 else None
    if names.count(wanted) != 1:
        known = listing(names) if any(names) else "none with a name"
        raise InputError(f"there is no single reward model {shown(wanted)}; the file has {known}")
    return names.index(wanted)


class _Body:
    """The lines after @model. A state or a choice is its labels and its rewards, as written."""

    def __init__(self, text: str, skip: int) -> None:
        self._text, self._skip = text, skip
        self.states: list[tuple[str, str]] = []
        self.choices: list[tuple[str, str]] = []
        self.state: list[int] = []
        self.first_entry: list[int] = []
        self.successor: list[int] = []
        self.shares: list[str] = []
        self._read(islice(lines(text), skip, None))

    def _read(self, rest: Iterable[str]) -> None:
        successor, shares, s = self.successor, self.shares, -1
        state_parts, choice_parts = cache(partial(_parts, _STATE)), cache(partial(_parts, _ACTION))
        due, number = "a state", self._skip  # the kind of line that must come next, if any
        try:
            for number, line in enumerate(map(str.strip, rest), self._skip + 1):
                if not line or ((first := line[0]) == "/" and line.startswith("//")):
                    continue
                if due and _KINDS[first] != due:
                    raise InputError(f"{due} is missing before line {number}")
                if first == "a":
                    self.choices.append(choice_parts(line))
                    self.state.append(s)
                    self.first_entry.append(len(shares))
                    due = "a successor"
                elif first in "0123456789":
                    target, share = line.split(":")
                    successor.append(int(target))
                    shares.append(intern(share))
                    due = ""
                else:
                    index, labelled = _parts(_STATE_START, line)
                    if int(index) != (s := s + 1):
                        raise InputError(f"line {number} should start state {s}")
                    self.states.append(state_parts(labelled))
                    due = "an action"
        except InputError:
            raise
        except (KeyError, ValueError):
            raise InputError(f"line {number} {_STRAY}") from None
        if due:
            raise InputError(f"{due} is missing before the end of the file")
        if (largest := max(successor)) >> 62:
            raise InputError(f"{self.place('0-9', successor.index(largest))} {_STRAY}")

    def place(self, letters: str, index: int) -> str:
        """Where the line with this index stands, among those that start with these letters."""
        start = re.compile(rf"\s*[{letters}]")
        numbered = islice(enumerate(lines(self._text), 1), self._skip, None)
        return f"line {next(islice((n for n, line in numbered if start.match(line)), index, None))}"


def _parts(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    if not (match := pattern.fullmatch(text)):
        raise ValueError
    return match["name"].strip(), match["rest"] or ""


def _actions(body: _Body) -> tuple[list[int], list[str] | None, list[str] | None]:
    """Each choice's number; and the names of the actions, or else those of the choices.

    The number is the label if labels rise in every state, and otherwise a position, as in Storm.
    """
    labels = [label for label, _ in body.choices]
    numbers = {label: whole_number(label) for label in set(labels)}
    usable = {label: n for label, n in numbers.items() if n is not None and 0 <= n < MAX_ACTIONS}
    if len(usable) == len(numbers):
        written = list(map(usable.__getitem__, labels))
        if all(map(or_, map(lt, written, written[1:]), map(lt, body.state, body.state[1:]))):
            return written, None, None
    first: dict[int, int] = {}
    action = [c - first.setdefault(s, c) for c, s in enumerate(body.state)]
    words = {label for label, n in numbers.items() if n is None and label != NO_LABEL}
    pairs = sorted(set(zip(action, labels, strict=True)))
    if len(pairs) == len(words) == len(numbers) == max(action) + 1:
        return action, [label for _, label in pairs], None
    return action, None, [label if label in words else "" for label in labels] if words else None


def _reward_models(line: str, body: _Body) -> list[str]:
    """Storm puts one space after each name, so an unnamed model shows as a space too many."""
    listed = next((paid for _, paid in (body.states[0], body.choices[0]) if paid), "")
    slots = line.removesuffix(" ").split(" ")
    names = line.split() or [""]
    return slots if len(names) < len(slots) == listed.count(",") + 1 else names


def _rewards(body: _Body, kind: str, chosen: int, count: int) -> RawNumbers:
    brackets = [paid for _, paid in (body.states if kind == "s" else body.choices)]
    picked = {}
    for paid in dict.fromkeys(brackets):
        listed = paid.split(",") if paid else ["0"] * count
        if len(listed) != count:
            place = body.place(kind, brackets.index(paid))
            raise InputError(f"{place} has {len(listed)} rewards, but the header names {count}")
        picked[paid] = listed[chosen].strip()
    values = list(map(picked.__getitem__, brackets))
    return RawNumbers(values, lambda i: f"the reward on {body.place(kind, i)}")


def _state_labels(body: _Body) -> dict[str, list[int]]:
    """The states that carry each label."""
    words = cache(lambda text: dict.fromkeys(filter(None, map("".join, _LABEL.findall(text)))))
    labels: dict[str, list[int]] = {}
    for state, (text, _) in enumerate(body.states):
        for word in words(text):
            labels.setdefault(word, []).append(state)
    return labels


def _set_start(draft: RawModel, header: str) -> None:
    """Several states labelled init are alternatives, unless our comment gives their shares."""
    starts = draft.labels.get("init", [])
    comment = re.search(f"^{START}(.*)", header, re.MULTILINE)
    shares = comment[1].split() if comment else []
    if shares == ["none"] and len(starts) == draft.states:
        return
    if len(shares) != len(starts) or shares == ["none"]:
        if len(starts) > 1:
            draft.repairs.append(
                f"started in state {starts[0]}, the first of {len(starts):,} labelled init"
            )
        starts, shares = starts[:1], ["1"]
    if starts:
        draft.initial = starts, RawNumbers(shares, lambda _: f"a probability after {START!r}")
