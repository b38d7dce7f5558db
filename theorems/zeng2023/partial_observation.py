from fractions import Fraction

from superlevel import MDP, Evidence, claim
from superlevel.exact.numbers import Table, text
from superlevel.tabular import aliasing_wall, mix

from ._existence import constructed
from ._paper import PAPER
from ._repeat import REPEAT, drawing, with_state_rewards


@claim(
    given=[REPEAT],
    title="Partial observation disconnects a superlevel set",
    source=f"{PAPER}, the open question of section 5",
    ours=True,
)
def partial_observation(
    evidence: Evidence, mdp: MDP, first: Table, second: Table, level: Fraction
) -> None:
    """There is a model in which every policy's chain is irreducible and aperiodic, and where, for
    memoryless policies that cannot tell the states apart, a superlevel set of the average reward
    $J_r$ is disconnected.

    Notes:
    The paper poses this as a question. No novelty is claimed for the answer.
    """
    wall = aliasing_wall(mdp, range(mdp.states), first, second)
    evidence.step("a wall lies between the policies", bool(wall and wall.certificate))
    if wall and wall.certificate:
        evidence.certify(wall.certificate)
        constructed(evidence, "both policies reach the level", wall.level, ">=", level)
        constructed(evidence, "no policy on the wall does", wall.bound, "<", level)
        place = {"action": wall.action, "probability": text(wall.probability)}
        figure = drawing(mdp, first, second, level) | place | {"bound": text(wall.bound)}
        evidence.record("disconnected_set", figure)


partial_observation.mutant(
    "a wall separates any two policies", second=lambda first, second: mix(first, second, "1/50")
)
partial_observation.mutant("a wall exists for any reward", mdp=with_state_rewards)
