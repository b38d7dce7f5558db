"""A case as labelled parts: each model or network with a drawing and exact tables.

A part has a `name`, `words` that say what it is, a short `value` or `tables`, and perhaps a
`picture`. A table without a header is a bare matrix. `drawn` says that the picture holds all of it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from superlevel.claims.named_inputs import fields_of
from superlevel.episodic import History
from superlevel.exact.numbers import abbreviated
from superlevel.neural import Network
from superlevel.refuter.showing import ShownCase
from superlevel.report.diagrams import models, networks
from superlevel.runner.cases.codec import contents
from superlevel.runner.cases.display import as_text, cell
from superlevel.tabular import MDP
from superlevel.wording import counted

MAX_PARTS, MAX_ENTRIES = 40, 1500  # beyond these, a counterexample is shown as text
_OF_PAIRS = re.compile(r"polic|reward|^(pi|r|Q)\d*$")
_NUMBER = Fraction | int


class Shape(NamedTuple):
    states: int | None = None
    actions: int | None = None


def is_small(case: Any) -> bool:
    items = islice(contents(case), MAX_ENTRIES + 1)
    sizes = (item.states**2 * item.actions if isinstance(item, MDP) else 1 for item in items)
    return sum(sizes) <= MAX_ENTRIES


def instance(case: Any, shape: Shape, name: str, pictures: dict[str, str]) -> list[Any]:
    """Adds its drawings to `pictures`, under names that start with `name`. Empty if too large."""
    if not isinstance(case, ShownCase) and not is_small(case):
        return []
    if model := next((item for item in contents(case) if isinstance(item, MDP)), None):
        shape = Shape(model.states, model.actions)
    found = list(islice(_parts(case, "", shape), MAX_PARTS + 1))
    if len(found) > MAX_PARTS:
        return []
    for number, part in enumerate((part for part in found if part["picture"]), 1):
        picture = name if number == 1 else f"{name}--{number}"
        pictures[picture], part["picture"] = part["picture"], picture
    return found


def _parts(value: Any, name: str, shape: Shape) -> Iterator[dict[str, Any]]:
    sizes = _sizes(value)
    if isinstance(value, ShownCase):
        yield _lemma_case(value, shape)
    elif isinstance(value, MDP):
        yield _model(value, name)
    elif isinstance(value, Network):
        yield _network(value, name)
    elif isinstance(value, History):
        yield _history(value, name)
    elif sizes == (*shape, shape.states) and all(map(_is_stochastic, value)):
        yield _model(MDP(value), name, rewarded=False)
    elif sizes and len(sizes) == 2:
        yield _matrix(value, name, shape)
    elif members := _members(value, name, sizes):
        for label, item in members.items():
            yield from _parts(item, label, shape)
    else:
        yield _part(name, value=as_text(value))


def _members(value: Any, name: str, sizes: tuple[int, ...] | None) -> dict[str, Any]:
    if fields := (value if isinstance(value, dict) else fields_of(value)):
        return {f"{name}.{key}" if name else str(key): item for key, item in fields.items()}
    if isinstance(value, tuple | list) and (sizes is None or len(sizes) > 2):
        return {f"{name or 'case'}[{k}]": item for k, item in enumerate(value)}
    return {}


def _sizes(value: Any) -> tuple[int, ...] | None:
    """Of a rectangular array of exact numbers."""
    if isinstance(value, _NUMBER) and not isinstance(value, bool):
        return ()
    if not isinstance(value, tuple | list) or fields_of(value) is not None:
        return None
    inner = set(map(_sizes, value))
    only = inner.pop() if len(inner) == 1 else None
    return None if only is None else (len(value), *only)


def _is_stochastic(rows: Sequence[Sequence[Fraction]]) -> bool:
    return all(sum(row) == 1 and min(row) >= 0 for row in rows)


def _part(name: str, words: str = "", **details: Any) -> dict[str, Any]:
    return {"name": name, "words": words, "value": "", "picture": None, "tables": [], **details}


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]], drawn: bool = False) -> Any:
    cells = [[x if isinstance(x, str) else _cell(x) for x in row] for row in rows]
    return {"header": list(header), "rows": cells, "drawn": drawn}


def _cell(value: Any) -> str:
    return ", ".join(map(_cell, value)) if isinstance(value, tuple) else as_text(value)


def _matrix(rows: Any, name: str, shape: Shape) -> dict[str, Any]:
    """Its sizes alone do not show that a table is one of states and actions."""
    like_a_policy = shape.states != shape.actions and _is_stochastic(rows)
    if _sizes(rows) == shape and (_OF_PAIRS.search(name) or like_a_policy):
        header = ["state", *(f"action {a}" for a in range(len(rows[0])))]
        return _part(name, tables=[_table(header, ([s, *row] for s, row in enumerate(rows)))])
    return _part(name, tables=[_table([], rows)])


def _model(mdp: MDP, name: str, rewarded: bool = True) -> dict[str, Any]:
    states = list(map(str, mdp.state_names or range(mdp.states)))
    actions = list(map(str, mdp.action_names or range(mdp.actions)))
    header = ["state", "action", *["reward"] * rewarded, *(f"to {state}" for state in states)]
    rows = (
        [states[s], actions[a], *[reward] * rewarded, *mdp.transitions[s][a]]
        for (s, a), reward in zip(mdp.pairs, mdp.reward_vector, strict=True)
    )
    words = (
        f"{'An MDP' if rewarded else 'Transition probabilities'} with "
        f"{counted(mdp.states, 'state')} and {counted(mdp.actions, 'action')}."
    )
    words += f" The start distribution is {as_text(mdp.start)}." if mdp.initial else ""
    return _part(name, words, picture=models.draw(mdp), tables=[_table(header, rows)])


def _lemma_case(case: ShownCase, shape: Shape) -> dict[str, Any]:
    words = f"{counted(shape.states or 1, 'state')} and {counted(shape.actions or 1, 'action')}"
    words += "".join(f", {name} = {cell(x)}" for name, x in case.numbers.items()) + "."
    picture = models.draw(MDP(*case.model.values())) if case.model else None
    caption = f" The drawing shows {' and '.join(case.model)}." if picture else ""
    tables = [_table(*table) for table in case.tables]
    return _part("", words, picture=picture, caption=caption, tables=tables)


def _history(history: History, name: str) -> dict[str, Any]:
    shape, episodes = history.layout, history.episodes
    columns = {"losses": "loss", "policy": "policy", "estimates": "estimate", "bonuses": "bonus"}
    kept = [field for field in columns if all(getattr(e, field) for e in episodes)]
    rows = (
        [t, s, a, *(getattr(episode, field)[s][a] for field in kept), _moves(shape, s, row)]
        for t, episode in enumerate(episodes)
        for s, by_action in enumerate(episode.kernel)
        for a, row in enumerate(by_action)
    )
    header = ["episode", "state", "action", *(columns[field] for field in kept), "next state"]
    words = (
        f"{counted(len(episodes), 'episode')} of {counted(shape.horizon, 'step')}, from state 0 to "
        f"state {shape.states - 1}. The policy is the learner's probability of the action."
    )
    return _part(name, words, picture=models.draw(history), tables=[_table(header, rows)])


def _moves(shape: Any, state: int, row: Sequence[Fraction]) -> str:
    moves = zip(shape.successors(state), row, strict=True)
    return ", ".join(str(t) if p == 1 else f"{t} ({abbreviated(p)})" for t, p in moves if p)


def _network(network: Network, name: str) -> dict[str, Any]:
    picture, complete = networks.draw(network)
    outputs = {f"layer {k}": network.output(k) for k in range(1, network.depth)}
    columns = {"features": network.features, **outputs, "logits": network.logits}
    by_state = ([s, *(table[s] for table in columns.values())] for s in range(network.states))
    tables = [_table(["state", *columns], by_state)]
    for k, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True), 1):
        source = "neuron" if k > 1 else "feature"
        header = [f"layer {k}", *(f"to {j}" for j in range(len(biases)))]
        rows = [*([f"{source} {i}", *row] for i, row in enumerate(weights)), ["bias", *biases]]
        tables.append(_table(header, rows, drawn=complete[k - 1]))
    hidden = f", leaky ReLU of slope {abbreviated(network.slope)}" if network.depth > 1 else ""
    words = (
        f"A policy network with widths ({', '.join(map(str, network.widths))}){hidden}. "
        "In each state it plays the softmax of its logits."
    )
    return _part(name, words, picture=picture, tables=tables)
