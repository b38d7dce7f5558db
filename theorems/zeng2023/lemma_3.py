"""Lemma 3, under the hypothesis of the proof in which it stands."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from superlevel import Evidence, claim
from superlevel.exact.numbers import Table
from superlevel.neural import Network, obstacle, settle_first_layer, solve_first_layer, unreachable
from superlevel.strategies import ENTRIES, Choices

from ._existence import constructed
from ._network_assumptions import full_rank_features, positive_slope
from ._networks import NARROW_LAYER, afresh, for_leaky_relu, has_narrow_layer, one_network
from ._paper import PAPER
from ._walks import audited_point, conclude_unreachable, shortcut

OUT_OF_REACH: dict[str, Any] = {
    "expects": "refuted",
    "check": lambda evidence, network, layer, table: rule_out(evidence, network, layer, table),
}


@for_leaky_relu
@claim(
    one_network(features="full-rank", weights="full-rank").replacing(
        layer=lambda choices, network: choices.pick("layer", range(2, network.depth + 1)),
        table=lambda choices, network, layer: any_output(choices, network, layer),
    ),
    title="A first layer for any later table",
    source=f"{PAPER}, Lemma 3",
    assumes=[full_rank_features(**OUT_OF_REACH), positive_slope(**OUT_OF_REACH)],
)
def lemma_3(
    evidence: Evidence, network: Network, layer: int, table: Table, position: Fraction
) -> None:
    r"""Let the features have rank $|S|$, let the activation $\sigma$ be strictly monotone, onto,
    and no combination of its own shifts (Assumption 2), let the widths satisfy $n_1 \geq 2|S|$ and
    $n_1 > \dots > n_L = |A|$ (Assumption 3), and let $W_2, \dots, W_L$ have full rank (Condition
    1). A continuous map $h$ gives a first layer under which layer $k$ puts out any table $F$, a
    positive policy if $k = L$. A network can reach its own image under $h$ with its policy fixed.

    Notes:
    The lemma stands inside the proof of Proposition 1, which assumes features of rank $|S|$, and
    Appendix C.3 says that it uses this. For the last layer the table must be a positive policy, as
    it is wherever the lemma is used. Both are implicit assumptions, not errors.

    The certificate covers the path. That $h$ gives the table is checked exactly, apart from it.
    That $h$ is continuous is not tested: it is composed of continuous maps.
    """
    # h inverts the activation and applies each Moore-Penrose inverse, from layer k down.
    solved = afresh(solve_first_layer(network, layer, table))
    evidence.step("h changes only the first layer", later(solved), "==", later(network))
    if layer == network.depth:  # the table gives a positive policy by its logits
        wanted = [[x - row[-1] for x in row] for row in table]
        constructed(evidence, "under h the policy is the table's", solved.log_odds, "==", wanted)
        image = solve_first_layer(network, layer, network.logits)
    else:
        output = solved.output(layer)
        constructed(evidence, "under h the layer puts out the table", output, "==", table)
        image = solve_first_layer(network, layer, network.output(layer))

    walk = settle_first_layer(network, layer)
    point = audited_point(evidence, walk, network, position)
    evidence.step("the path changes only the first layer", later(point), "==", later(network))
    end, wanted_end = ((each.weights, each.biases) for each in (walk.end, image))
    constructed(evidence, "the path ends at the network's image under h", end, "==", wanted_end)
    evidence.certify(walk.certificate())
    evidence.hard(NARROW_LAYER, has_narrow_layer(network))


def any_output(choices: Choices, network: Network, layer: int) -> Table:
    column = "action" if layer == network.depth else f"neuron {layer}", network.widths[layer - 1]
    return tuple(map(tuple, choices.table("table", ENTRIES, ("state", network.states), column)))


def later(network: Network) -> tuple[object, ...]:
    return network.weights[1:], network.biases[1:]


def rule_out(evidence: Evidence, network: Network, layer: int, table: Table) -> None:
    reason = obstacle(network, 1) or "the activation has no inverse"
    evidence.step(f"the construction applies ({reason})", False)
    if layer == network.depth and (certificate := unreachable(network, table)):
        conclude_unreachable(evidence, certificate, table)
    elif layer < network.depth and network.slope <= 0:
        evidence.argue("With a slope of 0 or below, no hidden layer puts out a negative number.")
        description = f"some first layer makes layer {layer} put out the table"
        sides = "the table's least entry", "the least output of the activation"
        evidence.conclude(description, min(map(min, table)), ">=", 0, sides=sides)


def ignoring_biases(network: Network, layer: int, table: Table) -> Network:
    zeros = tuple((Fraction(0),) * width for width in network.widths)
    solved = solve_first_layer(replace(network, biases=zeros), layer, table)
    return replace(solved, biases=(solved.biases[0], *network.biases[1:]))


lemma_3.mutant("h ignores the biases", solve_first_layer=ignoring_biases)
lemma_3.mutant(
    "the path to h is straight",
    settle_first_layer=lambda *given: shortcut(settle_first_layer(*given), layers=[0]),
)
