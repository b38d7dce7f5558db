r"""Beyond the paper.

In any finite model, even one whose chains have several recurrent classes, let $J_r$ be the
long-run average of a reward $r$ from a given start. For each $r$, any two policies are joined by a
continuous path on which $J_r \geq \min(J_r(\pi_1), J_r(\pi_2))$. So every superlevel set of $J_r$
is connected.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from superlevel.claims import Claim, Evidence
from superlevel.exact.numbers import Table
from superlevel.strategies import Choices, between, generator, mdps, policies
from superlevel.tabular import MDP, gain, mix, stationary
from superlevel.tabular.connectedness.ascents import Ascent, connect_by_ascent

from ._existence import constructed
from ._paper import PAPER, stated
from ._settings import mostly_large


class Case(NamedTuple):
    mdp: MDP
    first: Table
    second: Table
    position: Fraction


def check(
    given: Case, evidence: Evidence, *, point: Callable[[Ascent, Fraction], Table] = Ascent.at
) -> None:
    """From each end, straight steps of policy iteration lead to the policies of optimal gain and
    bias, which form a convex set. The certificate covers every point, and one is solved for.
    """
    mdp, first, second, position = given
    evidence.nontrivial(first != second)
    path = connect_by_ascent(mdp, first, second)
    evidence.certify(path.certificate)
    reached = [point(path, Fraction(x)) for x in (0, 1)]
    evidence.step("the path joins the two policies", reached, "==", (first, second))
    earned, worse = gain(mdp, point(path, position)), min(gain(mdp, first), gain(mdp, second))
    constructed(evidence, "the point is no worse than both ends", earned, ">=", worse)
    jumps = any(len(stationary(mdp, corner).classes) > 1 for corner in path.corners)
    evidence.hard("the path passes a policy with several recurrent classes", jumps)


def case(choices: Choices) -> Case:
    """Some actions stay where they are, since mixing actions otherwise merges the classes."""
    fewest, most = choices.pick("size", mostly_large(6))
    mdp = choices.draw(mdps(kind="multichain", min_states=fewest, max_states=most, min_actions=2))
    axes = ("state", mdp.states), ("action", mdp.actions)
    stays = choices.table("stays", (True, False, False), *axes)
    rows = mdp.nest({s: 1} if stays[s][a] else mdp.transitions[s][a] for s, a in mdp.pairs)
    mdp = MDP(rows, mdp.rewards, initial=mdp.initial)
    kind = choices.pick("policy kind", ("deterministic", "any"))
    first, second = (choices.draw(policies(mdp, kind=kind)) for _ in range(2))
    return Case(mdp, first, second, choices.pick("position", between("1/10", "9/10")))


CLAIM = Claim(
    title="One reward needs no ergodicity",
    source=f"Beyond {PAPER}, Theorem 1",
    statement=stated(__doc__),
    ours=True,
    cases=generator(case),
    check=check,
    mutants={
        "the path is the straight line": partial(
            check, point=lambda path, x: mix(path.corners[0], path.corners[-1], x)
        ),
        "the ends are reversed": partial(check, point=lambda path, x: path.at(1 - x)),
    },
    notes=(
        "The path depends on the reward. No one path need serve all rewards: see "
        "zeng2023/theorem-1 without the assumption unichain.",
    ),
)
