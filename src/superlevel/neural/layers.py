"""Reshaping the layers of a network while its policy stays fixed.

The tool is the fold. A layer's sums add up terms, a vector times a row of coefficients. Write
every vector in a basis of them and hand its coefficients over: the sums are unchanged, and the
vectors outside the basis are unused, so they may move anywhere.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from math import ceil

from superlevel.exact.matrices import Matrix
from superlevel.neural.exchange import exchange
from superlevel.neural.network import Stack, less_last_column, with_ones
from superlevel.neural.walk import Walk, ones_first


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
    return Matrix.of([*direction, -p] for p in sorted(places)).transposed.columns(
        range(inputs.height - 1)
    )


def hinge_layer(stack: Stack, layer: int) -> Matrix:
    """The hinges, and then neurons that are zero."""
    neurons = hinges(stack.inputs(layer))
    return neurons.beside(Matrix.filled(neurons.height, stack.layers[layer].width - neurons.width))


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


def selector(stack: Stack, layer: int) -> Matrix:
    """The layer that passes on one input for each action but the last, and nothing else."""
    held = stack.layers[layer]
    return Matrix.identity(held.height, held.width, stack.layers[-1].width - 1)


def _exchange_rows(walk: Walk, control: int, layer: int, weights: Matrix) -> None:
    for basis, rows in exchange(walk.here.weights(layer).transposed, weights.transposed):
        _replace_rows(walk, control, layer, basis, rows.transposed)


def _make_selector(walk: Walk, control: int, layer: int) -> None:
    """With a slope of 0 or below the biases stay, and the sums passed on end up not negative."""
    target = selector(walk.here, layer)
    walk.move(layer, walk.here.layers[layer] @ target.transposed @ target)
    weights, odds = target.rows(range(target.height - 1)), range(walk.here.layers[-1].width - 1)
    if walk.here.slope == 0:
        walk.steer_lifted(control, layer - 1, walk.here.output(layer - 1))
    passed = walk.here.sums(layer - 1).columns(odds)
    if walk.here.slope < 0 and passed != passed.leaky_relu(Fraction(0)):
        # A neuron loses its negative sums when it is folded away, as each is after this detour.
        _exchange_rows(walk, control, layer, weights + weights)
    _exchange_rows(walk, control, layer, weights)
    if (here := walk.here).slope > 0:
        shift = here.biases(layer).rows([0] * here.features.height) @ weights.transposed
        walk.steer(control, layer - 1, here.output(layer - 1) + shift, target.rows([-1]))


class Section:
    """Networks for all policies that differ only in the control layer, and continuously so.

    With a slope of 0 or below, the selectors pass on only sums that are not negative. So the
    control layer raises the log-odds, and the last biases lower them again. That serves the
    log-odds in `reach`, and the bridges between them.
    """

    def __init__(self, stack: Stack, control: int, reach: Sequence[Matrix] = ()) -> None:
        for layer in range(control):
            stack = stack.changed(layer, hinge_layer(stack, layer))
        for layer in range(control + 1, stack.last + 1):
            stack = stack.changed(layer, selector(stack, layer))
        self.lifted = stack.slope <= 0 and control < stack.last
        if self.lifted:
            # On a bridge the odds of two actions stay between their ends. The last may be missing.
            most = max((abs(x) for odds in reach for row in odds.table for x in row), default=0)
            last = stack.layers[-1]
            lowered = Matrix.of([[-3 * ceil(most) - 1] * (last.width - 1) + [0]])
            stack = stack.changed(stack.last, last.with_rows([-1], lowered))
        inputs = stack.inputs(control)
        self.stack, self.control = stack, control
        self.inverse = inputs.right_inverse(ones_first(inputs))

    def realise(self, log_odds: Matrix) -> Stack:
        stack, sums = self.stack, log_odds
        if self.lifted:
            sums -= stack.biases(stack.last).rows([0] * sums.height)
        else:
            for _ in range(self.control, stack.last):
                sums = sums.leaky_relu(1 / stack.slope)
        padding = Matrix.identity(sums.width, stack.layers[self.control].width)
        return stack.changed(self.control, self.inverse @ sums @ padding)

    @property
    def document(self) -> dict[str, object]:
        return {"control": self.control, "inverse": self.inverse.document}


def normalise(start: Stack, section: Section) -> Walk:
    """The walk to the section's network for the same policy."""
    walk, control, last = Walk(start), section.control, start.last
    walk.move(last, less_last_column(start.layers[last]))
    for layer in range(control):
        ones = [start.layers[layer].width]
        replace_neurons(walk, layer, section.stack.layers[layer], ones)
    for layer in range(control + 1, last + 1):
        repair_rank(walk, control, layer, start.layers[layer].width - (layer == last))
    for layer in range(last, control, -1):
        _make_selector(walk, control, layer)
    end = section.realise(start.log_odds)
    if section.lifted:
        walk.lift(control, end)
    else:
        walk.move(control, end.layers[control])
    return walk
