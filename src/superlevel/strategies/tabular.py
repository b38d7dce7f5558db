"""Tabular MDPs, and the policies and rewards that go with one."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from superlevel.exact.numbers import Number, Table
from superlevel.strategies.choices import Choices, generator, require_kind
from superlevel.strategies.kernels import KINDS
from superlevel.strategies.numbers import (
    POSITIVE_WEIGHTS,
    WEIGHTS,
    between,
    checked_radius,
    normalised,
)
from superlevel.strategies.tape import Dimension
from superlevel.tabular.model import MDP

_POLICY_WEIGHTS: dict[str, Sequence[int]] = {
    "any": WEIGHTS,
    "deterministic": range(8),
    "positive": POSITIVE_WEIGHTS,
}
_GAPS = tuple(Fraction(1, 10**digits) for digits in (2, 3, 6, 9, 12, 20))


def mdps(
    *,
    min_states: int = 1,
    max_states: int | None = None,
    min_actions: int = 1,
    max_actions: int | None = None,
    kind: str = "ergodic",
    min_reward: Number = 0,
    max_reward: Number = 1,
    allow_unavailable: bool = False,
) -> SearchStrategy[MDP]:
    """MDPs with up to 5 states and 3 actions, unless the bounds say otherwise.

    - "ergodic": the chain of every policy is irreducible and aperiodic;
    - "sparse", "slow", "tied": ergodic, with few successors, slow mixing, or duplicate actions;
    - "nearly-tied": ergodic, with two actions that differ only in reward, by 1e-2 to 1e-20;
    - "irreducible": every chain is irreducible; "periodic": and some chain is periodic;
    - "unichain": every chain has one recurrent class, aperiodic, and some has a transient state;
    - "multichain": some chain has several recurrent classes, and all are aperiodic;
    - "deterministic": one successor per action; "communicating": some chain is irreducible;
    - "any": no restriction.

    The last four carry an initial distribution. `allow_unavailable` lets states lack some actions.
    """
    require_kind(kind, KINDS)
    chosen = KINDS[kind]
    state_range = _bounds("states", min_states, max_states, 5, chosen.least_states, kind)
    action_range = _bounds("actions", min_actions, max_actions, 3, chosen.least_actions, kind)
    reward_options = between(min_reward, max_reward)

    def build(choices: Choices) -> MDP:
        state = "state", choices.size("state", *state_range)
        action = "action", choices.size("action", *action_range)
        weights = choices.table("kernel", WEIGHTS, state, action, state)
        reward = choices.table("model reward", reward_options, state, action)
        if allow_unavailable and kind == "communicating":  # its repair must see what is left
            _withdraw_actions(choices, weights, state, action)
            chosen.plant(choices, [[row for row in rows if row is not None] for rows in weights])
        else:
            chosen.plant(choices, weights)
            if allow_unavailable:
                _withdraw_actions(choices, weights, state, action)
        if kind in ("tied", "nearly-tied"):
            gap = 0 if kind == "tied" else choices.pick("gap", _GAPS)
            for rows, earned in zip(weights, reward, strict=True):
                rows[-1], earned[-1] = rows[0], earned[0] + gap * (earned[-1] - earned[0])
        mdp = MDP.from_weights(weights, reward)
        if chosen.has_initial:
            return mdp.with_initial(normalised(choices.table("initial", WEIGHTS, state)))
        return mdp

    return generator(build)


def _bounds(
    name: str, low: int, high: int | None, usual: int, least: int, kind: str
) -> tuple[int, int]:
    high = max(low, usual) if high is None else high
    if not (isinstance(low, int) and isinstance(high, int) and 1 <= low <= high):
        raise InvalidArgument(f"need integers 1 <= min_{name} <= max_{name}, not {low} and {high}")
    if high < least:
        raise InvalidArgument(f"a {kind} MDP has at least {least} {name}, but max_{name} is {high}")
    return max(low, least), high


def _withdraw_actions(
    choices: Choices, weights: list[Any], state: Dimension, action: Dimension
) -> None:
    """Action 0 stays, since the planted structure may rest on it."""
    withdrawn = choices.table("unavailable", (False, True), state, action)
    for rows, flags in zip(weights, withdrawn, strict=True):
        rows[1:] = [None if flag else row for row, flag in zip(rows[1:], flags[1:], strict=True)]


def policies(mdp: MDP, *, kind: str = "any") -> SearchStrategy[Table]:
    """Tables `policy[state][action]`: "any", "deterministic", or "positive" wherever available."""
    require_kind(kind, _POLICY_WEIGHTS)
    return generator(lambda choices: _policy(choices, mdp, kind))


def _policy(choices: Choices, mdp: MDP, kind: str) -> Table:
    options = _POLICY_WEIGHTS[kind]
    drawn = choices.table("policy", options, ("state", mdp.states), ("action", mdp.actions))
    table = []
    for row, offered in zip(drawn, mdp.available, strict=True):
        if len(offered) < mdp.actions:
            row = [weight if a in offered else 0 for a, weight in enumerate(row)]
        if kind == "deterministic" or not any(row):
            best = max(offered, key=row.__getitem__)
            row = [int(a == best) for a in range(mdp.actions)]
        table.append(normalised(row))
    return tuple(table)


def rewards(mdp: MDP, *, low: Number = 0, high: Number = 1) -> SearchStrategy[Table]:
    """Tables `reward[state][action]` from low to high, with 0 where an action is unavailable."""
    options = between(low, high)

    def build(choices: Choices) -> Table:
        drawn = choices.table("reward", options, ("state", mdp.states), ("action", mdp.actions))
        return mdp.nest(drawn[s][a] for s, a in mdp.pairs)

    return generator(build)


def perturbed(mdp: MDP, within: Number) -> SearchStrategy[MDP]:
    """The MDP with each row of its kernel moved by at most `within` in total variation.

    A row moves towards a drawn one, so successors may come and go, and the class may change.
    """
    radius = checked_radius(within)

    def build(choices: Choices) -> MDP:
        state, action = ("state", mdp.states), ("action", mdp.actions)
        goals = choices.table("perturbation", WEIGHTS, state, action, state)
        kernel: list[list[Any]] = [list(rows) for rows in mdp.transitions]
        for s, a in mdp.pairs:
            if any(goals[s][a]):
                pairs = list(zip(kernel[s][a], normalised(goals[s][a]), strict=True))
                distance = sum(abs(p - q) for p, q in pairs) / 2
                share = radius / distance if distance > radius else 1
                kernel[s][a] = [p + share * (q - p) for p, q in pairs]
        return MDP(kernel, mdp.rewards, initial=mdp.initial)

    return generator(build)


def with_policies(
    models: SearchStrategy[MDP], count: int = 1, *, kind: str = "any"
) -> SearchStrategy[tuple[Any, ...]]:
    """Tuples of an MDP and `count` policies for it."""
    require_kind(kind, _POLICY_WEIGHTS)

    def build(choices: Choices) -> tuple[Any, ...]:
        mdp = choices.draw(models)
        return mdp, *(_policy(choices, mdp, kind) for _ in range(count))

    return generator(build)
