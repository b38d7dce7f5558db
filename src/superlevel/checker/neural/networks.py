"""Policy networks, and the segments that keep a network's policy fixed."""

from itertools import pairwise
from typing import Any

from .. import meter
from ..mdp.model import Model, read_model
from ..mdp.vectors import Vector, aligned
from ..reading import fields, index, items, rational, show
from ..refusal import need
from .matrices import Matrix, from_rows, identity, left_inverse, read_matrix, right_inverse


class Network:
    """A layer holds a row of weights per input, then its biases. Layers count from 0.

    `sums[k]` has a row per state: what layer k adds up, before the activation or the softmax.
    """

    def __init__(self, features: Any, slope: Any, layers: Any) -> None:
        self.features, self.slope = read_matrix(features, "features"), rational(slope, "slope")
        self.layers: list[Matrix] = []
        for layer in items(layers, "a network"):
            below = self.layers[-1] if self.layers else self.features
            self.layers.append(read_matrix(layer, "a layer", below.width + 1))
        self.last, self.actions = len(self.layers) - 1, self.layers[-1].width
        self.sums: list[Matrix] = []
        self._evaluate_from(0)

    def __str__(self) -> str:
        widths = ", ".join(str(layer.width) for layer in self.layers)
        return f"networks of widths {widths} and slope {show(self.slope)}"

    def read_model(self, document: Any, *, masked: bool = False) -> Model:
        """If `masked`, a state may lack actions, and softmax is over those that it has."""
        model, every = read_model(document), list(range(self.actions))
        need(model.states == self.features.height, "the model does not fit the features")
        for low, high in pairwise(model.first_choice):
            offered = model.action[low:high]
            fitting = sorted({a for a in offered if a < self.actions}) if masked else every
            need(offered == fitting, "the model does not fit the last layer")
        return model

    def _evaluate_from(self, changed: int) -> None:
        meter.spend(len(self.layers))
        self.sums = self.sums[:changed]
        memory = sum(matrix.memory for matrix in self.layers + self.sums)
        for k in range(changed, self.last + 1):
            self.sums.append(self.inputs(k) @ self.layers[k])
            memory += self.sums[k].memory
            meter.need_memory(1, memory)

    def output(self, k: int) -> Matrix:
        return self.sums[k].leaky_relu(self.slope)

    def inputs(self, k: int) -> Matrix:
        """With a column of ones, for the biases."""
        below = self.output(k - 1) if k else self.features
        return from_rows([[*row, below.denominator] for row in below.rows], below.denominator)

    def weights(self, k: int) -> Matrix:
        return from_rows(self.layers[k].rows[:-1], self.layers[k].denominator)

    def biases(self, k: int) -> Matrix:
        return from_rows(self.layers[k].rows[-1:], self.layers[k].denominator)

    def neurons_in_use(self, k: int) -> list[int]:
        """Those of a hidden layer that the next layer reads."""
        meter.spend(len(self.layers[k + 1].entries))
        return [j for j, row in enumerate(self.layers[k + 1].rows[:-1]) if any(row)]

    def follow(self, segment: Any) -> None:
        """Go to the end of a segment, on all of which the policy is fixed.

        Layer k's sums go in a straight line, and no layer above it moves. So if their whole change
        leaves the policy as it is, then so does every part of it.
        """
        before = self.sums
        need(type(segment) is dict, "a segment must be an object")
        if "move" in segment:
            k = self._move(segment)
        elif "lift" in segment:
            k = self._lift(segment)
        else:
            k = self._steer(segment)
        change = (self.sums[k] - before[k]).rows
        if k == self.last:
            need(all(len(set(row)) == 1 for row in change), "a segment changes the policy")
        else:
            in_use = self.neurons_in_use(k)
            unchanged = all(row[j] == 0 for row in change for j in in_use)
            need(unchanged, "a segment changes a neuron in use")

    def _move(self, segment: Any) -> int:
        """One layer goes in a straight line."""
        layer, target = fields(segment, "a move", "move", "to")
        k = index(layer, "a move's layer", self.last + 1)
        self.layers[k] = read_matrix(target, "a move", self.layers[k].height, self.layers[k].width)
        self._evaluate_from(k)
        return k

    def _steer(self, segment: Any) -> int:
        """A layer's output, and the biases above it, go in straight lines.

        The wanted change is pulled back, through each activation and a left inverse of each
        layer's weights, to a control layer whose inputs have a right inverse.
        """
        names = ("steer", "to", "biases", "inverses")
        layer, target, biases, inverses = fields(segment, "a steer", *names)
        top = index(layer, "a steer's layer", self.last)
        need(self.slope > 0, "a steer needs a positive slope")
        control = index(top + 1 - len(items(inverses, "inverses")), "a steer's control", top + 1)
        wanted = read_matrix(target, "a steer", self.features.height, self.layers[top].width)
        change = wanted.leaky_relu(1 / self.slope) - self.sums[top]
        for k in range(top, control, -1):
            inverse = left_inverse(self.weights(k), inverses[k - control])
            wanted = self.output(k - 1) + change @ inverse
            change = wanted.leaky_relu(1 / self.slope) - self.sums[k - 1]
        self.layers[control] += right_inverse(self.inputs(control), inverses[0]) @ change
        self._set_biases(top + 1, biases)
        self._evaluate_from(control)
        return top + 1

    def _lift(self, segment: Any) -> int:
        """A layer, and all the biases above it, go in straight lines.

        While no neuron in use passes its bend at 0, all the sums do too.
        """
        layer, target, biases = fields(segment, "a lift", "lift", "to", "biases")
        control, before = index(layer, "a lift's layer", self.last), self.sums
        shape = self.layers[control].height, self.layers[control].width
        self.layers[control] = read_matrix(target, "a lift", *shape)
        for k, row in enumerate(items(biases, "biases", self.last - control), control + 1):
            self._set_biases(k, row)
        self._evaluate_from(control)
        for k in range(control, self.last):
            in_use = self.neurons_in_use(k)
            for old, new in zip(before[k].rows, self.sums[k].rows, strict=True):
                passes = any(old[j] < 0 < new[j] or new[j] < 0 < old[j] for j in in_use)
                need(not passes, "a lift takes a neuron in use past its bend")
        return self.last

    def _set_biases(self, k: int, value: Any) -> None:
        width = self.layers[k].width
        given = read_matrix(value, "biases", 1, width)
        (weights, biases), denominator = aligned(self.weights(k).entries, given.entries)
        self.layers[k] = Matrix(Vector(weights + biases, denominator), width)

    def read_section(self, value: Any) -> int:
        """The control layer. It can give its own sums any values, and the layers above only pass
        them on. So with the last biases it can give any log-odds.
        """
        layer, inverse = fields(value, "section", "control", "inverse")
        control, odds = index(layer, "section.control", self.last + 1), self.actions - 1
        right_inverse(self.inputs(control), inverse)
        for k in range(control + 1, self.last + 1):
            weights = self.weights(k)
            selector = identity(weights.height, weights.width, odds)
            selects = weights.height >= odds and weights == selector
            unbiased = k == self.last or self.biases(k).entries.is_zero()
            need(selects and unbiased, "a layer above the control layer is not a selector")
        return control

    def check_invertible(self, control: int) -> None:
        """The activation can be undone at the sums that the selectors pass on."""
        if control < self.last and self.slope <= 0:
            passed = (x for row in self.sums[control].rows for x in row[: self.actions - 1])
            need(all(x >= 0 for x in passed), "the activation has no inverse at a negative sum")


def two_networks(features: Any, slope: Any, listed: Any) -> tuple[Network, Network]:
    first, second = (Network(features, slope, each) for each in items(listed, "networks", 2))
    shapes = [[layer.width for layer in network.layers] for network in (first, second)]
    need(shapes[0] == shapes[1], "the two networks must have the same widths")
    return first, second
