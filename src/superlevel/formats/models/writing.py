"""Writing a model exactly, as sparse JSON or as Storm's DRN."""

import gzip
import io
import json
import re
import tarfile
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from superlevel.errors import InputError
from superlevel.exact.numbers import MAX_DIGITS, text
from superlevel.files import write_atomically
from superlevel.formats.files import suffix
from superlevel.formats.models.drn import NO_LABEL, START
from superlevel.formats.names import listing
from superlevel.tabular.model import MDP

Choice = tuple[int, str, list[tuple[int, str]]]  # action, reward, (successor, probability)s

_WIDEST_LIST = 16  # with more actions than this, a state lists only those that it has
_WORD = re.compile(r"[^\W\d][\w.-]*")


def save(mdp: MDP, path: str | Path) -> Path:
    """Write a .json or .drn file, compressed if the name ends in .gz. See also `left_out`."""
    writers = {".json": to_json, ".drn": to_drn}
    if suffix(path) not in writers:
        raise InputError(f"{path}: the name must end in .json or .drn, with or without .gz")
    content = writers[suffix(path)](mdp).encode()
    if max(map(len, re.findall(rb"[-0-9/]{99,}", content)), default=0) > MAX_DIGITS:
        raise InputError(
            f"{path} would hold a number of more than {MAX_DIGITS:,} digits, and could not be "
            "loaded again; keep working with the model in Python instead"
        )
    packed = str(path).lower().endswith(".gz")
    if packed and suffix(path) == ".drn":  # Storm opens a tar archive, but not bare gzip
        member, archive = tarfile.TarInfo("model.drn"), io.BytesIO()
        member.size = len(content)
        with tarfile.TarFile(fileobj=archive, mode="w") as tar:
            tar.addfile(member, io.BytesIO(content))
        content = archive.getvalue()
    return write_atomically(path, gzip.compress(content, 6, mtime=0) if packed else content)


def left_out(mdp: MDP, path: str | Path) -> list[str]:
    """What `save` cannot keep in a file of this name."""
    drn = suffix(path) == ".drn"
    unnamed = mdp.state_names or (mdp.action_names and not _action_labels(mdp))
    kept = _state_labels(mdp)
    lost = [name for name, states in mdp.labels.items() if kept.get(name) != list(states)]
    losses = {
        "the episode's end becomes an ordinary last state": mdp.added_states,
        "DRN holds no names, so states and actions are numbered in order": drn and unnamed,
        f"DRN cannot hold the label {listing(lost)} as it is": drn and lost,
        "each possible start is labelled init; Storm does not read their probabilities": drn
        and len(mdp.initial or range(mdp.states)) > 1,
        "JSON holds no labels of choices, so they are numbered": not drn and mdp.choice_names,
    }
    return [loss for loss, applies in losses.items() if applies]


def _action_labels(mdp: MDP) -> list[str] | None:
    """Per choice, its name, if reading that back gives the action's number again."""
    if names := mdp.choice_names:
        return [re.sub(r"\s", "_", name) or NO_LABEL for name in names]
    if not (mdp.action_names and all(map(_WORD.fullmatch, mdp.action_names))):
        return None
    in_order = all(offered[-1] == len(offered) - 1 for offered in mdp.available)
    return [mdp.action_names[a] for _, a in mdp.pairs] if in_order else None


def _state_labels(mdp: MDP) -> dict[str, list[int]]:
    """Those that DRN can hold. Storm needs init, so without a start every state is one."""
    labels = {
        name: list(states)
        for name, states in mdp.labels.items()
        if len(states) and name.strip() and name.isprintable() and '"' not in name
    }
    if [*(mdp.initial or ())] != labels.get("init", [-1])[:1]:
        labels["init"] = sorted(mdp.initial or range(mdp.states))
    return labels


def to_drn(mdp: MDP) -> str:
    """A rational MDP with one reward model, "reward". Each possible start is labelled init."""
    lines = [
        "@type: MDP\n@value_type: rational\n@parameters\n\n@reward_models\nreward",
        f"@nr_states\n{mdp.states}\n@nr_choices\n{mdp.choices}\n@model",
    ]
    if len(mdp.initial or ()) != 1:
        shares = [text(p) for _, p in sorted((mdp.initial or {}).items())]
        lines.insert(0, " ".join([START, *(shares or ["none"])]))
    words, names = [""] * mdp.states, iter(_action_labels(mdp) or ())
    for name, states in _state_labels(mdp).items():
        word = f" {name}" if _WORD.fullmatch(name) else f' "{name}"'
        for s in states:
            words[s] += word
    for s, choices in enumerate(_states(mdp)):
        lines.append(f"state {s} [0]{words[s]}")
        for action, reward, row in choices:
            lines.append(f"\taction {next(names, action)} [{reward}]")
            lines.append("\n".join([f"\t\t{t} : {p}" for t, p in row]))
    return "\n".join(lines) + "\n"


def to_json(mdp: MDP) -> str:
    """One line per state, with sparse rows."""
    names = mdp.state_names or range(mdp.states)
    keys = [json.dumps(str(name)) for name in names]
    listed = mdp.actions <= _WIDEST_LIST
    action_keys = [json.dumps(str(name)) for name in mdp.action_names or range(mdp.actions)]

    def by_action(items: dict[int, str]) -> str:
        if listed:
            return "[" + ", ".join([items.get(a, "null") for a in range(mdp.actions)]) + "]"
        return "{" + ", ".join([f"{action_keys[a]}: {item}" for a, item in items.items()]) + "}"

    def sparse(row: list[tuple[int, str]]) -> str:
        return "{" + ", ".join([f'{keys[t]}: "{p}"' for t, p in row]) + "}"

    transitions, rewards = [], []
    for choices in _states(mdp):
        transitions.append(by_action({a: sparse(row) for a, _, row in choices}))
        rewards.append(by_action({a: f'"{reward}"' for a, reward, _ in choices}))
    parts = {}
    if mdp.state_names:
        parts["states"] = json.dumps(list(mdp.state_names))
    if mdp.action_names or not listed:
        parts["actions"] = f"[{', '.join(action_keys)}]"
    if mdp.initial:
        parts["initial"] = sparse([(s, text(p)) for s, p in mdp.initial.items()])
    if mdp.labels:
        named = {label: [names[s] for s in states] for label, states in mdp.labels.items()}
        parts["labels"] = json.dumps(named)
    for name, lines in ("transitions", transitions), ("rewards", rewards):
        parts[name] = "[\n    " + ",\n    ".join(lines) + "\n  ]"
    return "{\n" + ",\n".join(f'  "{name}": {part}' for name, part in parts.items()) + "\n}\n"


def _states(mdp: MDP) -> Iterator[list[Choice]]:
    written = lru_cache(1 << 16)(lambda top, bottom: text(Fraction(top, bottom)))
    first, action, reward = (
        array.tolist() for array in (mdp.first_entry, mdp.action, mdp.reward_numerators)
    )

    def choice(c: int) -> Choice:
        span = slice(first[c], first[c + 1])
        successors, weights = mdp.successor[span].tolist(), mdp.weight[span].tolist()
        total = sum(weights)
        row = [(t, written(w, total)) for t, w in zip(successors, weights, strict=True)]
        return action[c], written(reward[c], mdp.reward_denominator), row

    for low, high in pairwise(mdp.first_choice.tolist()):
        yield [choice(c) for c in range(low, high)]
