"""Storm's explicit format, DRN, for MDPs and DTMCs."""

import re
from dataclasses import dataclass
from itertools import count
from operator import lt, or_, sub

from superlevel.errors import InputError
from superlevel.formats.files import lines
from superlevel.formats.limits import MAX_ACTIONS, require_size
from superlevel.formats.models.drn_body import Body, Parts, Repeats
from superlevel.formats.models.raw import Graph, RawModel
from superlevel.formats.names import Axis, listing, shown, whole_number
from superlevel.formats.numbers.raw import RawNumbers

START = "// superlevel start:"  # DRN holds no initial distribution, so it goes in a comment
NO_LABEL = "__NOLABEL__"
_LONGEST_HEADER = 1 << 20
_MODEL = re.compile(r"^[ \t]*@model[ \t]*$", re.MULTILINE)
_SECTION = re.compile(r"^[ \t]*@(\w+):?", re.MULTILINE)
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
    body = Body(text, marker.end())
    states, choices = len(body.states.codes), len(body.choices.codes)
    counts = ("states", header.states, states), ("choices", header.choices, choices)
    for what, declared, found in counts:
        if declared not in (None, found):
            raise InputError(f"the header declares {declared:,} {what}, but there are {found:,}")
    if header.is_chain and choices > states:
        raise InputError("the type is DTMC, but a state has more than one action")
    actions, action, choice_names = _actions(body)
    graph = Graph(
        Axis("state", states), actions, body.state, action, body.first_entry, body.successor
    )
    shares = body.shares.numbers(list(map(str.strip, body.shares.distinct)), "probability")
    raw = RawModel(graph, shares, choice_names=choice_names, labels=_state_labels(body))
    _set_start(raw, text[: marker.start()])
    models = _reward_models(header.reward_line, body)
    if (chosen := _chosen(models, reward, rewards_needed)) is not None:
        by_state = _rewards(body.states, body.state_parts, chosen, len(models))
        raw.rewards = [_rewards(body.choices, body.choice_parts, chosen, len(models))]
        if set(by_state.values) != {"0"}:
            raw.rewards = [by_state.taken(body.state), *raw.rewards]
    return raw


def _header(text: str) -> _Header:
    kept = "".join(line for line in lines(text) if not line.lstrip().startswith("//"))
    _, *parts = _SECTION.split(kept)
    written = dict(zip(parts[::2], parts[1::2], strict=True))
    sections = {name: value.strip() for name, value in written.items()}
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
    for name, number in counts.items():
        if number is None or number < 0:
            raise InputError(f"@{name[:40]} is {shown(sections[name])}, which is not a count")
    states = counts["nr_states"] or 0
    require_size(states, 1)
    names = written.get("reward_models", "").strip("\n")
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


def _actions(body: Body) -> tuple[Axis, list[int], list[str] | None]:
    """The actions, each choice's number, and the choices' names unless they are the actions'.

    The number is the label if labels rise in every state, and otherwise a position, as in Storm.
    """
    labels, codes = [part.name for part in body.choice_parts], body.choices.codes
    numbers = list(map(whole_number, labels))
    usable = [n for n in numbers if n is not None and 0 <= n < MAX_ACTIONS]
    if len(usable) == len(numbers):
        written = list(map(usable.__getitem__, codes))
        if all(map(or_, map(lt, written, written[1:]), map(lt, body.state, body.state[1:]))):
            return Axis("action", max(usable) + 1), written, None
    action = list(map(sub, count(), map(body.first_choice.__getitem__, body.state)))
    size = max(action) + 1
    words = [
        "" if n is not None or a == NO_LABEL else a for a, n in zip(labels, numbers, strict=True)
    ]
    if not any(words):
        return Axis("action", size), action, None
    names = list(map(words.__getitem__, codes))
    if all(words) and len(set(words)) == size == len(pairs := set(zip(action, names, strict=True))):
        return Axis("action", size, [name for _, name in sorted(pairs)]), action, None
    return Axis("action", size), action, names


def _reward_models(line: str, body: Body) -> list[str]:
    """Storm puts one space after each name, so an unnamed model shows as a space too many."""
    listed = body.state_parts[0].rewards or body.choice_parts[0].rewards
    slots = line.removesuffix(" ").split(" ")
    names = line.split() or [""]
    return slots if len(names) < len(slots) == listed.count(",") + 1 else names


def _rewards(kind: Repeats, parts: list[Parts], chosen: int, models: int) -> RawNumbers:
    picked = []
    for code, part in enumerate(parts):
        listed = part.rewards.split(",") if part.rewards else ["0"] * models
        if len(listed) != models:
            raise InputError(
                f"{kind.place(code)} has {len(listed)} rewards, but the header names {models}"
            )
        picked.append(listed[chosen].strip())
    return kind.numbers(picked, "reward")


def _state_labels(body: Body) -> dict[str, list[int]]:
    """The states that carry each label."""
    words = [
        dict.fromkeys(filter(None, map("".join, _LABEL.findall(part.name))))
        for part in body.state_parts
    ]
    labels: dict[str, list[int]] = {}
    for state, code in enumerate(body.states.codes):
        for word in words[code]:
            labels.setdefault(word, []).append(state)
    return labels


def _set_start(raw: RawModel, header: str) -> None:
    """Several states labelled init are alternatives, unless our comment gives their shares."""
    starts = raw.labels.get("init", [])
    comment = re.search(f"^{START}(.*)", header, re.MULTILINE)
    shares = comment[1].split() if comment else []
    if shares == ["none"] and len(starts) == raw.graph.states.size:
        return
    if len(shares) != len(starts) or shares == ["none"]:
        if len(starts) > 1:
            raw.repairs.append(
                f"started in state {starts[0]}, the first of {len(starts):,} labelled init"
            )
        starts, shares = starts[:1], ["1"]
    if starts:
        raw.initial = starts, RawNumbers(shares, lambda _: f"a probability after {START!r}")
