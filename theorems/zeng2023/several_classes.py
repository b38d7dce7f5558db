from fractions import Fraction

from superlevel import MDP, Evidence, claim, stationary
from superlevel.exact.numbers import Table
from superlevel.strategies import Choices, rationals
from superlevel.tabular import mix
from superlevel.tabular.connectedness.ascents import connect_by_ascent

from ._models import models, mostly_large
from ._paper import PAPER
from ._paths import TWO_POLICIES, policy_at, stays_above


@claim(
    TWO_POLICIES.replacing(
        mdp=lambda choices: with_self_loops(choices), position=rationals("1/10", "9/10")
    ),
    title="One reward needs no ergodicity",
    source=f"Beyond {PAPER}, Theorem 1",
    ours=True,
)
def several_classes(
    evidence: Evidence, mdp: MDP, first: Table, second: Table, position: Fraction
) -> None:
    r"""In any finite model, even one whose chains have several recurrent classes, let $J_r$ be the
    long-run average of a reward $r$ from a given start. For each $r$, any two policies are joined
    by a continuous path on which $J_r \geq \min(J_r(\pi_1), J_r(\pi_2))$. So every superlevel set
    of $J_r$ is connected.

    Notes:
    The path depends on the reward. No one path need serve all rewards: see zeng2023/theorem-1
    without the assumption unichain.
    """
    # From each end, straight steps of policy iteration lead to the policies of optimal gain and
    # bias, which form a convex set.
    path = connect_by_ascent(mdp, first, second)
    stays_above(evidence, mdp, path, (first, second), policy_at(path, position))

    evidence.nontrivial(first != second)
    jumps = any(len(stationary(mdp, corner).classes) > 1 for corner in path.corners)
    evidence.hard("the path passes a policy with several recurrent classes", jumps)


def with_self_loops(choices: Choices) -> MDP:
    """Some actions stay where they are, since mixing actions otherwise merges the classes."""
    mdp = choices.draw(models(["multichain"], mostly_large(6)))
    axes = ("state", mdp.states), ("action", mdp.actions)
    stays = choices.table("stays", (True, False, False), *axes)
    rows = mdp.nest({s: 1} if stays[s][a] else mdp.transitions[s][a] for s, a in mdp.pairs)
    return MDP(rows, mdp.rewards, initial=mdp.initial)


several_classes.mutant(
    "the path is the straight line", policy_at=lambda path, x: mix(path.at(0), path.at(1), x)
)
several_classes.mutant("the ends are reversed", policy_at=lambda path, x: path.at(1 - x))
