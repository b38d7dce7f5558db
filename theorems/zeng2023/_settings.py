"""The assumptions on the model, for claims on whole cases. Named inputs use `_models`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from superlevel.claims import Assumption
from superlevel.strategies import WEIGHTS, Choices, between, distributions, generator, mdps
from superlevel.tabular import MDP, is_aperiodic, is_irreducible, is_unichain

ERGODIC = ("ergodic", "sparse", "slow", "tied")
Sizes = tuple[tuple[int, int], ...]


def mostly_large(most: int, least: int = 2) -> Sizes:
    """Ranges of the number of states, to pick one from. Nine in ten start at five states."""
    return (least, 4), *[(5, most)] * 9


FEW_STATES = mostly_large(5)


class Setting(NamedTuple):
    """A model, and the states that look alike to a policy."""

    mdp: MDP
    aliased: tuple[int, ...] = ()


Settings = Callable[[Choices], Setting]


def ergodic(choices: Choices, most_states: int = 8) -> Setting:
    kind = choices.pick("kind", ERGODIC)
    fewest, most = choices.pick("size", mostly_large(most_states, least=1))
    models = mdps(kind=kind, min_states=fewest, max_states=most, min_actions=min(fewest, 2))
    return Setting(choices.draw(models))


def of_kind(choices: Choices, kind: str, sizes: Sizes = FEW_STATES) -> Setting:
    fewest, most = choices.pick("size", sizes)
    models = mdps(kind=kind, min_states=fewest, max_states=most, min_actions=2)
    return Setting(choices.draw(models))


def closed_blocks(choices: Choices) -> Setting:
    """No action leaves the first state's block or the last one's, so even a policy that plays
    every action has several recurrent classes. States outside the blocks are transient.
    """
    state = "state", choices.size("state", *choices.pick("size", mostly_large(6)))
    action = "action", choices.size("action", 2, 3)
    blocks = choices.table("block", (None, "first", "last"), state)
    blocks[0], blocks[-1] = "first", "last"
    weights = choices.table("kernel", WEIGHTS, state, action, state)
    for s, rows in enumerate(weights):
        for row in rows:
            row[:] = [w * (blocks[s] in (None, b)) for w, b in zip(row, blocks, strict=True)]
            row[s if blocks[s] else 0] += 1
    mdp = MDP.from_weights(weights, choices.table("model reward", between(0, 1), state, action))
    return Setting(mdp.with_initial(choices.draw(distributions(mdp.states))))


def _multichain(choices: Choices) -> Setting:
    models = mdps(kind="multichain", max_states=3, min_actions=2, max_actions=2)
    return Setting(choices.draw(models))


def _partly_observed(choices: Choices) -> Setting:
    """The first two states look alike, and each of the others may look like them."""
    mdp = choices.draw(mdps(min_states=2, max_states=3, min_actions=2, max_actions=2))
    told_apart = choices.table("told apart", (False, True), ("state", mdp.states))
    return Setting(mdp, tuple(s for s, apart in enumerate(told_apart) if s < 2 or not apart))


def model_assumptions(
    case: Callable[[Choices, Settings], Any], expects: Mapping[str, str], **instead: Settings
) -> list[Assumption]:
    """The assumptions named in `expects`. `case` completes a setting to a case, which has the
    field `mdp` and, if `observable` is among them, `aliased`. `instead` gives other settings to
    draw when an assumption is dropped.
    """

    def assumption(name: str, settings: Settings, **details: Any) -> Assumption:
        without = generator(lambda choices: case(choices, instead.get(name, settings)))
        return Assumption(name=name, without=without, expects=expects.get(name), **details)

    known = [
        assumption(
            "irreducible",
            partial(of_kind, kind="unichain", sizes=((2, 4),)),
            meaning="every policy's chain is irreducible",
            holds=lambda given: is_irreducible(given.mdp),
        ),
        assumption(
            "aperiodic",
            partial(of_kind, kind="periodic"),
            meaning="every policy's chain is aperiodic",
            holds=lambda given: bool(is_aperiodic(given.mdp)),
        ),
        assumption(
            "unichain",
            _multichain,
            meaning="every policy's chain has one recurrent class",
            holds=lambda given: bool(is_unichain(given.mdp)),
            also_drops=("irreducible",),
        ),
        assumption(
            "observable",
            _partly_observed,
            meaning="a policy can tell all states apart",
            holds=lambda given: not given.aliased,
        ),
    ]
    return [each for each in known if each.name in expects]
