from fractions import Fraction

from superlevel import MDP, Evidence, claim, connect, evaluate
from superlevel.exact.numbers import Table
from superlevel.tabular import PolicyPath, is_irreducible, mix

from ._existence import constructed
from ._paper import PAPER
from ._repeat import REPEAT, drawing


@claim(given=[REPEAT], title="Superlevel sets need not be convex", source=f"{PAPER}, section 1")
def non_concavity(
    evidence: Evidence, mdp: MDP, first: Table, second: Table, level: Fraction
) -> None:
    r"""The average reward $J_r$ is not concave in the policy. There is a model in which every
    policy's chain is irreducible and aperiodic, with two policies in
    $\{\pi : J_r(\pi) \ge \lambda\}$ whose midpoint lies outside that set.
    """
    path = connect(mdp, first, second)  # the figure shows it beside the straight line
    one, other, between = (evaluate(mdp, policy) for policy in (first, second, midpoint(path)))
    evidence.step("every chain is irreducible", is_irreducible(mdp))
    worse = min(one.value[0], other.value[0])
    constructed(evidence, "both ends reach the level", worse, ">=", level)
    constructed(evidence, "their midpoint does not", between.value[0], "<", level)
    for result in (between, one, other, path):
        evidence.certify(result.certificate)
    evidence.record("superlevel_set", drawing(mdp, first, second, level))


def midpoint(path: PolicyPath) -> Table:
    """Of the two ends, on the straight line."""
    return mix(path.first, path.second, "1/2")


non_concavity.mutant(
    "the midpoint of Theorem 1's path lies outside", midpoint=lambda path: path.at("1/2")
)
non_concavity.mutant("the midpoint lies outside at level 1/2", level=lambda: Fraction(1, 2))
