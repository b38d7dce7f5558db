"""Reshaping the layers of a network while its policy stays fixed.

The tool is the fold. A layer's sums add up terms, a vector times a row of coefficients. Write
every vector in a basis of them and hand its coefficients over: the sums are unchanged, and the
vectors outside the basis are unused, so they may move anywhere.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from superlevel.exact.matrices import Matrix
from superlevel.neural.exchange import exchange
from superlevel.neural.network import with_ones
from superlevel.neural.walk import Walk


def hinges(inputs: Matrix) -> Matrix:
    """One neuron fewer than there are states, whose outputs span every table with the constants.

    They share a direction that tells the states apart, and each bends at one state.
    """
    direction, places = [], [Fraction(0)] * inputs.height
    for column in inputs.transposed.table[:-1]:
        pairs = set(zip(places, column, strict=True))
        step = next(c for c in count() if len({p + c * x for p, x in pairs}) == len(pairs))
        direction.append(step)
        places = [p + step * x for p, x in zip(places, column, strict=True)]
    at_each_state = Matrix.of([*direction, -p] for p in sorted(places)).transposed
    return at_each_state.columns(range(inputs.height - 1))


def _fold_weights(walk: Walk, layer: int, basis: Sequence[int]) -> None:
    """Make the layer above read only these outputs. Its biases join in if the basis has them."""
    here, above = walk.here, layer + 1
    inputs, held = here.inputs(above), here.layers[above]
    kept = Matrix.filled(held.height, held.width)
    if inputs.width - 1 not in basis:
        kept = kept.with_rows([-1], here.biases(above))
    walk.move(above, inputs.express(here.sums(above) - inputs @ kept, basis) + kept)


def span_states(walk: Walk, layer: int) -> None:
    """Give a layer's output independent rows."""
    here = walk.here
    inputs, outputs, neurons = here.inputs(layer), here.inputs(layer + 1), here.layers[layer]
    basis = outputs.basis(range(neurons.width))
    if len(basis) == outputs.height:
        return
    _fold_weights(walk, layer, basis)
    constant = Matrix.filled(neurons.height, 1).with_rows([-1], Matrix.filled(1, 1, 1))
    offered = constant.beside(hinges(inputs))
    widened = outputs.columns(basis).beside((inputs @ offered).leaky_relu(here.slope))
    chosen = [j - len(basis) for j in widened.basis()[len(basis) :]]
    unused = [j for j in range(neurons.width) if j not in basis][: len(chosen)]
    walk.move(layer, neurons.with_columns(unused, offered.columns(chosen)))


def replace_neurons(walk: Walk, layer: int, targets: Matrix, pinned: Sequence[int]) -> None:
    """Take a layer to any other whose output, with the `pinned` column of ones if that is named,
    has independent rows.
    """
    inputs, slope = walk.here.inputs(layer), walk.here.slope

    def outputs(neurons: Matrix) -> Matrix:
        return with_ones((inputs @ neurons).leaky_relu(slope))

    for basis, neurons in exchange(walk.here.layers[layer], targets, outputs, pinned):
        _fold_weights(walk, layer, basis)
        walk.move(layer, neurons)


def _replace_rows(walk: Walk, control: int, layer: int, basis: list[int], new: Matrix) -> None:
    """Fold the table below onto a basis of the weights' rows, then move the other rows."""
    here = walk.here
    rows = here.weights(layer).transposed
    folded = rows.express(rows @ here.output(layer - 1).transposed, basis)
    steer = walk.steer if here.slope > 0 else walk.steer_lifted
    steer(control, layer - 1, folded.transposed)
    walk.move(layer, new.above(walk.here.biases(layer)))


def repair_rank(walk: Walk, control: int, layer: int, columns: int) -> None:
    """Make the first columns of a layer's weights independent. Any others must be zero."""
    weights = walk.here.weights(layer)
    units = Matrix.identity(columns, weights.width)
    basis = weights.above(units).transposed.basis()
    kept = [i for i in basis if i < weights.height]
    if missing := [i - weights.height for i in basis[len(kept) :]]:
        unused = [i for i in range(weights.height) if i not in kept][: len(missing)]
        _replace_rows(walk, control, layer, kept, weights.with_rows(unused, units.rows(missing)))


def exchange_rows(walk: Walk, control: int, layer: int, weights: Matrix) -> None:
    """Take a layer's weights to others whose rows span the same space, a few rows at a time."""
    for basis, rows in exchange(walk.here.weights(layer).transposed, weights.transposed):
        _replace_rows(walk, control, layer, basis, rows.transposed)
