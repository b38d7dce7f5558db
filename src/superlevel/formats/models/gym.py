"""Gymnasium's tabular environments, whose `P[s][a]` lists (probability, next, reward, terminated).

A terminated transition pays its reward and enters one added state, where nothing more is earned.
"""

import copy
import difflib
import inspect
import random
import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from superlevel.errors import InputError
from superlevel.formats.limits import require_size
from superlevel.formats.models.nested import read_initial
from superlevel.formats.models.raw import RawModel
from superlevel.formats.names import Axis, is_list, is_nested, shown, whole_number
from superlevel.formats.numbers.raw import RawNumbers
from superlevel.tabular.model import MDP

# Gymnasium's wrappers that leave actions, rewards, ends and the start as they are.
_HARMLESS = re.compile(
    "(Observation)?Wrapper|TimeLimit|OrderEnforcing|PassiveEnvChecker|RenderCollection"
    "|RecordEpisodeStatistics|RecordVideo|HumanRendering|(TimeAware|FrameStack)Observation"
)
_TRIAL_STEPS = 2000
_ESCAPE = "pass the table `env.unwrapped.P` and `initial=` for the model that the table states"


def from_gymnasium(environment: Any, *, initial: Any = None, normalize: bool = False) -> MDP:
    """A model from an environment, or from its table `P`. Time limits are not part of it.

    `initial` replaces the environment's own start distribution.
    """
    table = environment
    if not is_nested(environment):
        table, initial = _table_and_start(environment, initial)
    states = Axis("state", len(table))
    require_size(states.size, 1)
    entries, end = [], states.size
    for s, offered in enumerate(states.spread(table, "the table")):
        for a, outcomes in _actions(offered, s):
            for outcome in outcomes:
                if not is_list(outcome) or len(outcome) != 4 or not _is_flag(outcome[3]):
                    raise InputError(
                        f"state {s}, action {a} must list (probability, next, reward, terminated)"
                    )
                probability, reached, reward, terminated = outcome
                reached = end if terminated else states.index(reached, f"state {s}, action {a}")
                entries.append((s, a, reached, probability, reward))
    added = int(any(entry[2] == end for entry in entries))
    state, action, successor, probability, reward = zip(
        *entries, *[(end, 0, end, 1, 0)] * added, strict=True
    )

    def place(i: int) -> str:
        return f"state {state[i]}, action {action[i]}"

    raw = RawModel.of_entries(
        Axis("state", states.size + added),
        Axis("action", max(action) + 1),
        state,
        action,
        successor,
        RawNumbers(probability, lambda i: f"a probability of {place(i)}"),
        RawNumbers(reward, lambda i: f"a reward of {place(i)}"),
    )
    raw.initial = read_initial(initial, states)
    raw.added_states, raw.labels = added, {"end": [end]} if added else {}
    mdp = raw.to_mdp(normalize)
    if table is not environment:
        _try_own_step(getattr(environment, "unwrapped", environment), entries, end)
    return mdp


def _is_flag(value: object) -> bool:
    return isinstance(value, int | np.bool_ | np.integer) and value in (0, 1)


def _actions(offered: Any, state: int) -> list[tuple[int, Any]]:
    if not is_nested(offered) or not len(offered):
        raise InputError(f"state {state} has no available action")
    actions = []
    for key, outcomes in offered.items() if isinstance(offered, Mapping) else enumerate(offered):
        if (action := whole_number(key)) is None or action < 0:
            raise InputError(f"state {state} has the action {shown(key)}, which is not a number")
        if not is_list(outcomes) or not len(outcomes):
            raise InputError(f"state {state}, action {action} has no outcomes")
        actions.append((action, outcomes))
    return actions


def _table_and_start(environment: Any, initial: Any) -> tuple[Any, Any]:
    bare = getattr(environment, "unwrapped", environment)
    table = getattr(bare, "P", None)
    if not is_nested(table):
        raise InputError(f"{type(bare).__name__} has no table of transitions `P`")
    if getattr(bare, "fickle_passenger", False):
        raise InputError("a fickle passenger changes the dynamics in a way that the table omits")
    for method in ["step", "reset"] if initial is None else ["step"]:
        if len(_authors(bare, method)) > 1:
            raise InputError(
                f"{type(bare).__name__} overrides `{method}`, which its table omits; {_ESCAPE}"
            )
        wrapper = environment
        while wrapper is not bare:
            authors = _authors(wrapper, method)
            if not all(_is_gymnasiums(k) and _HARMLESS.fullmatch(k.__name__) for k in authors):
                raise InputError(
                    f"the wrapper {type(wrapper).__name__} overrides `{method}`, which the table "
                    "omits; pass `env.unwrapped` for the model without it"
                )
            wrapper = getattr(wrapper, "env", bare)
    if initial is None:
        initial = getattr(bare, "initial_state_distrib", getattr(bare, "isd", None))
    return table, initial


def _authors(layer: Any, method: str) -> list[Any]:
    """The classes that define a method, other than Env; and the object's, if it is patched."""
    kinds = [kind for kind in type(layer).__mro__ if method in vars(kind)]
    patched = [object] * (method in getattr(layer, "__dict__", ()))
    return patched + [k for k in kinds if not (_is_gymnasiums(k) and k.__name__ == "Env")]


def _is_gymnasiums(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("gymnasium", "gym")


def _try_own_step(bare: Any, entries: list[tuple[int, int, int, Any, Any]], end: int) -> None:
    """Run a copy of a user's environment, and refuse it at a step that its table rules out."""
    if all(map(_is_gymnasiums, _authors(bare, "step"))):
        return
    outcomes: dict[int, dict[int, set[tuple[int, float]]]] = {}
    for s, a, reached, _, reward in entries:
        outcomes.setdefault(s, {}).setdefault(a, set()).add((reached, _single(reward)))
    choose = random.Random(0).choice
    state: Any = end
    try:
        trial = copy.deepcopy(bare)
        seeded = "seed" in inspect.signature(trial.reset).parameters
        for seed in range(_TRIAL_STEPS):
            if state == end:  # Gym's older interface has no seed, and returns less
                first = trial.reset(seed=seed) if seeded else trial.reset()
                state = whole_number(first[0] if is_list(first) and is_nested(first[-1]) else first)
            if state is None:
                return  # its observations do not say which state it is in
            action = choose(list(outcomes[state]))
            seen, reward, terminated, *truncated, _ = trial.step(action)
            after = end if terminated else whole_number(seen)
            if (after, _single(reward)) not in outcomes[state][action]:
                break
            state = end if any(truncated) else after
        else:
            return
        cause = f"state {state}, action {action} gave {(seen, reward, terminated)}"
    except Exception as error:  # it is the user's code
        cause = f"a trial run raised {error!r:.100}"
    raise InputError(
        f"the `step` of {type(bare).__name__} does not follow its table: {cause}; {_ESCAPE}"
    )


def _single(reward: Any) -> float:
    """A `step` may return its rewards in single precision."""
    return float(np.float32(reward))


def read_environment(name: str, options: Mapping[str, Any], normalize: bool) -> MDP:
    try:
        import gymnasium
    except ImportError:
        raise InputError("this needs Gymnasium: install superlevel's `gym` extra") from None
    # `make` would import whatever module an id such as "module:Name-v0" asks for.
    if name not in gymnasium.registry:
        close = difflib.get_close_matches(name[:80], list(gymnasium.registry), 1)
        hint = f"; did you mean gym:{close[0]}?" if close else ""
        raise InputError(f"Gymnasium has no registered environment of this name{hint}")
    try:
        with warnings.catch_warnings(action="ignore"):
            environment = gymnasium.make(name, **options)
    except Exception as error:  # an environment may raise anything at an option that it dislikes
        cause = str(error).partition(" was raised from")[0][:200]
        raise InputError(f"Gymnasium cannot make it: {type(error).__name__}: {cause}") from None
    with environment:
        for key, parameter in inspect.signature(type(environment.unwrapped)).parameters.items():
            # Any text would count as true, "no" included.
            if isinstance(parameter.default, bool) and not _is_flag(options.get(key, True)):
                raise InputError(f"the option {key} must be true or false")
        return from_gymnasium(environment, normalize=normalize)
