"""The models that claims draw: ergodic ones (Assumption 1), and others for when that is dropped."""

from collections.abc import Sequence
from typing import Any

from hypothesis.strategies import SearchStrategy

from superlevel import Assumption
from superlevel.strategies import WEIGHTS, Choices, between, distributions, generator, mdps
from superlevel.tabular import MDP

ERGODIC = ("ergodic", "sparse", "slow", "tied")
Sizes = tuple[tuple[int, int], ...]


def mostly_large(most: int, least: int = 2) -> Sizes:
    """Ranges of the number of states, to pick one from. Nine in ten start at five states."""
    return (least, 4), *[(5, most)] * 9


def models(kinds: Sequence[str], sizes: Sizes) -> SearchStrategy[MDP]:
    """With a choice of actions, unless the range of sizes starts at one state."""

    def model(choices: Choices) -> MDP:
        kind, (fewest, most) = choices.pick("kind", kinds), choices.pick("size", sizes)
        return choices.draw(
            mdps(kind=kind, min_states=fewest, max_states=most, min_actions=min(fewest, 2))
        )

    return generator(model)


ERGODIC_MODELS = models(ERGODIC, mostly_large(8, least=1))
PERIODIC_MODELS = models(["periodic"], mostly_large(5))
UNICHAIN_MODELS = models(["unichain"], ((2, 4),))
MULTICHAIN_MODELS = mdps(kind="multichain", max_states=3, min_actions=2, max_actions=2)


def closed_blocks(choices: Choices) -> MDP:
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
    return mdp.with_initial(choices.draw(distributions(mdp.states)))


def observable(expects: str, **fields: Any) -> Assumption:
    """Without it, the input `aliased` lists the states that look alike to a policy."""

    def aliased(choices: Choices, mdp: MDP) -> tuple[int, ...]:
        """The first two states look alike, and each of the others may look like them."""
        told_apart = choices.table("told apart", (False, True), ("state", mdp.states))
        return tuple(s for s, apart in enumerate(told_apart) if s < 2 or not apart)

    small = mdps(min_states=2, max_states=3, min_actions=2, max_actions=2)
    return Assumption(
        name="observable",
        meaning="a policy can tell all states apart",
        holds=lambda aliased=(): not aliased,
        instead={"mdp": small, "aliased": aliased},
        expects=expects,
        **fields,
    )
