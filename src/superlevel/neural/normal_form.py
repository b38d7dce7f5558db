"""A network for each policy that depends on that policy alone, and the walk to it.

Layers below the control layer are fixed hinges, which tell all states apart. Layers above it are
selectors, which pass the log-odds on. So the control layer can be solved for.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from superlevel.exact.matrices import Matrix
from superlevel.neural.layers import exchange_rows, hinges, repair_rank, replace_neurons
from superlevel.neural.network import Stack, less_last_column
from superlevel.neural.walk import Walk


class Section:
    """Networks for all policies that differ only in the control layer, and continuously so.

    With a slope of 0 or below, the selectors pass on only sums that are not negative. So the
    control layer raises the log-odds, and the last biases lower them again. That serves the
    log-odds in `reach`, and the bridges between them.
    """

    def __init__(self, stack: Stack, control: int, reach: Sequence[Matrix] = ()) -> None:
        for layer in range(control):
            stack = stack.changed(layer, _hinge_layer(stack, layer))
        for layer in range(control + 1, stack.last + 1):
            stack = stack.changed(layer, _selector(stack, layer))
        self.lifted = stack.slope <= 0 and control < stack.last
        if self.lifted:
            # On a bridge the odds of two actions stay between their ends. The last may be missing.
            most = max((abs(x) for odds in reach for row in odds.table for x in row), default=0)
            lowered = [-3 * ceil(most) - 1] * (stack.layers[-1].width - 1)
            stack = stack.with_biases(stack.last, Matrix.of([[*lowered, 0]]))
        self.stack, self.control, self.inverse = stack, control, stack.inverse_of_inputs(control)

    def realise(self, log_odds: Matrix) -> Stack:
        stack, sums = self.stack, log_odds
        if self.lifted:
            sums -= stack.bias_table(stack.last)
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


def _hinge_layer(stack: Stack, layer: int) -> Matrix:
    """The hinges, and then neurons that are zero."""
    neurons = hinges(stack.inputs(layer))
    return neurons.beside(Matrix.filled(neurons.height, stack.layers[layer].width - neurons.width))


def _selector(stack: Stack, layer: int) -> Matrix:
    """The layer that passes on one input for each action but the last, and nothing else."""
    held = stack.layers[layer]
    return Matrix.identity(held.height, held.width, stack.layers[-1].width - 1)


def _make_selector(walk: Walk, control: int, layer: int) -> None:
    """With a slope of 0 or below the biases stay, and the sums passed on end up not negative."""
    target = _selector(walk.here, layer)
    walk.move(layer, walk.here.layers[layer] @ target.transposed @ target)
    weights, odds = target.rows(range(target.height - 1)), range(walk.here.layers[-1].width - 1)
    if walk.here.slope == 0:
        walk.steer_lifted(control, layer - 1, walk.here.output(layer - 1))
    passed = walk.here.sums(layer - 1).columns(odds)
    if walk.here.slope < 0 and passed != passed.leaky_relu(Fraction(0)):
        # A neuron loses its negative sums when it is folded away, as each is after this detour.
        exchange_rows(walk, control, layer, weights + weights)
    exchange_rows(walk, control, layer, weights)
    if (here := walk.here).slope > 0:
        shift = here.bias_table(layer) @ weights.transposed
        walk.steer(control, layer - 1, here.output(layer - 1) + shift, target.rows([-1]))
