"""Lemmas 1, 2, 3 and 5 of Zeng, Doan and Romberg (2023), as constructions."""

from fractions import Fraction
from typing import Any

from superlevel.errors import InputError
from superlevel.exact.matrices import Matrix
from superlevel.neural.conditions import control_layer, require_alike
from superlevel.neural.layers import repair_rank, replace_neurons, span_states
from superlevel.neural.network import Network, Stack, exact_table
from superlevel.neural.walk import Walk


def spread_first_layer(network: Network) -> Walk:
    """Lemma 1: with the logits fixed, give the first layer's output independent rows."""
    control_layer(network, control=2)
    walk = Walk(network.stack)
    span_states(walk, 0)
    return walk


def replace_first_layer(network: Network, other: Network) -> Walk:
    """Lemma 2: with the logits fixed, take on the other network's first layer."""
    require_alike(network, other)
    stacks = network.stack, other.stack
    if network.depth < 2 or any(stack.output(0).rank < network.states for stack in stacks):
        raise InputError("both first layers must be hidden, and their outputs of full row rank")
    walk = Walk(network.stack)
    replace_neurons(walk, 0, other.stack.layers[0], ())
    return walk


def repair_ranks(network: Network) -> Walk:
    """Lemma 5: with the logits fixed, give every layer after the first weights of full rank."""
    control_layer(network, control=1)
    walk = Walk(network.stack)
    for layer in range(1, network.depth):
        repair_rank(walk, 0, layer, network.widths[layer])
    return walk


def solve_first_layer(network: Network, layer: int, table: Any) -> Network:
    """Lemma 3's map h: the first layer under which a later one, from 1, puts out the table.

    For the last layer the table holds logits, and the result has their policy.
    """
    wanted = Matrix.of(exact_table(table, "the table"))
    return _solved(network.stack, _outputs_below(network, layer, wanted)[0]).network


def settle_first_layer(network: Network, layer: int) -> Walk:
    """Lemma 3's path: with the policy fixed, go to what h gives for that layer's own output."""
    stack = network.stack
    own = stack.output(layer - 1) if layer < network.depth else stack.logits
    outputs, walk = _outputs_below(network, layer, own), Walk(stack)
    for k in reversed(range(layer - 1)):
        walk.steer(0, k, outputs[k])
    walk.move(0, _solved(stack, outputs[0]).layers[0])
    return walk


def _outputs_below(network: Network, layer: int, wanted: Matrix) -> list[Matrix]:
    """The least outputs of the layers below that lead to the wanted one, first layer first."""
    if not 2 <= layer <= network.depth:
        raise InputError(f"the layer must be from 2 to {network.depth}, not {layer}")
    control_layer(network, control=1)
    if network.slope <= 0:
        raise InputError(
            f"Assumption 2 fails: with slope {network.slope} the activation has no inverse"
        )
    stack, width = network.stack, network.widths[layer - 1]
    if (wanted.height, wanted.width) != (network.states, width):
        raise InputError(f"the table must be {network.states} x {width}")
    if layer == network.depth:  # the paper's inverse of softmax has rows that sum to 0
        sums = wanted - wanted @ Matrix.of([[Fraction(1, width)] * width] * width)
    else:
        sums = wanted.leaky_relu(1 / stack.slope)
    outputs: list[Matrix] = []
    for k in range(layer - 1, 0, -1):
        weights = stack.weights(k)
        if weights.rank < weights.width:
            raise InputError(f"Condition 1 fails: layer {k + 1}'s weights lack full rank")
        outputs.insert(0, (sums - stack.bias_table(k)) @ weights.pseudoinverse())
        sums = outputs[0].leaky_relu(1 / stack.slope)
    return outputs


def _solved(stack: Stack, output: Matrix) -> Stack:
    return stack.changed(0, stack.inputs(0).pseudoinverse() @ output.leaky_relu(1 / stack.slope))
