"""Policy networks with rational weights: leaky ReLU in the hidden layers, and softmax on top.

X is the table of features, a row per state. Layer k has weights W, a row per input, and biases b.
It turns the table F below it into Z = F W + b, and passes on the leaky ReLU of Z. The last Z holds
the logits. In code, layers count from 0; in messages they count from 1, as in the paper.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.matrices import Matrix
from superlevel.exact.numbers import Number, Table, rational

MAX_LAYERS = 64


@dataclass(frozen=True, init=False, repr=False)
class Network:
    """`weights[k][input][output]` and `biases[k][output]`, on `features[state]`.

    Tables are nested lists or arrays. A float stands for exactly the number that it holds.
    """

    features: Table
    weights: tuple[Table, ...]
    biases: tuple[tuple[Fraction, ...], ...]
    slope: Fraction

    def __init__(
        self, features: Any, weights: Iterable[Any], biases: Iterable[Any], slope: Number | float
    ) -> None:
        vars(self).update(
            features=exact_table(features, "the features"),
            weights=tuple(exact_table(w, f"layer {k}'s weights") for k, w in enumerate(weights, 1)),
            biases=tuple(_row(b, f"layer {k}'s biases") for k, b in enumerate(biases, 1)),
            slope=_number(slope, "the slope"),
        )
        if not 0 < self.depth <= MAX_LAYERS or self.depth != len(self.biases):
            raise InputError(
                f"a network has 1 to {MAX_LAYERS} layers, each with weights and biases"
            )
        inputs = len(self.features[0])
        for k, (table, row) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            if (len(table), len(table[0])) != (inputs, len(row)):
                raise InputError(
                    f"layer {k} has {inputs} inputs and {len(row)} biases, so its weights must "
                    f"be {inputs} x {len(row)}, not {len(table)} x {len(table[0])}"
                )
            inputs = len(row)

    @property
    def states(self) -> int:
        return len(self.features)

    @property
    def actions(self) -> int:
        return len(self.biases[-1])

    @property
    def depth(self) -> int:
        return len(self.weights)

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(map(len, self.biases))

    @property
    def logits(self) -> Table:
        return self.stack.logits.table

    @property
    def log_odds(self) -> Table:
        """Each logit less the last. Two networks have one policy exactly if these are equal."""
        return self.stack.log_odds.table

    def output(self, layer: int) -> Table:
        """What a hidden layer, counted from 1, passes on."""
        if not 1 <= layer < self.depth:
            raise InputError(f"layer {layer} is not a hidden layer of a network of {self.depth}")
        return self.stack.output(layer - 1).table

    def toward(self, other: "Network", share: Number) -> "Network":
        """The network at that share of the straight line to the other's weights."""
        if (self.features, self.widths) != (other.features, other.widths):
            raise InputError("the two networks must have the same features and widths")
        return self.stack.toward(other.stack, rational(share, "the share")).network

    @cached_property
    def stack(self) -> "Stack":
        pairs = zip(self.weights, self.biases, strict=True)
        layers = [Matrix.of([*weights, biases]) for weights, biases in pairs]
        return Stack(Matrix.of(self.features), self.slope, layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.features, self.weights, self.biases, self.slope)

    def __repr__(self) -> str:
        widths = ", ".join(map(str, self.widths))
        return f"<Network on {self.states} states, widths {widths}, slope {self.slope}>"


class Stack:
    """A network as constructions handle it: each layer is one matrix, with the biases last."""

    def __init__(self, features: Matrix, slope: Fraction, layers: Sequence[Matrix]) -> None:
        self.features, self.slope, self.layers = features, slope, tuple(layers)
        self.last = len(layers) - 1
        self._sums: list[Matrix] = []
        self._inputs: list[Matrix] = []

    def changed(self, layer: int, matrix: Matrix) -> "Stack":
        layers = [matrix if k == layer else kept for k, kept in enumerate(self.layers)]
        changed = Stack(self.features, self.slope, layers)
        changed._sums, changed._inputs = self._sums[:layer], self._inputs[: layer + 1]
        return changed

    def with_biases(self, layer: int, biases: Matrix) -> "Stack":
        return self.changed(layer, self.weights(layer).above(biases))

    def toward(self, other: "Stack", share: Fraction) -> "Stack":
        pairs = zip(self.layers, other.layers, strict=True)
        return Stack(self.features, self.slope, [one.toward(two, share) for one, two in pairs])

    def inputs(self, layer: int) -> Matrix:
        """The table below a layer, with a last column of ones for the biases."""
        while (k := len(self._inputs)) <= layer:
            self._inputs.append(with_ones(self.output(k - 1) if k else self.features))
        return self._inputs[layer]

    def sums(self, layer: int) -> Matrix:
        """The table Z of a layer, before its activation."""
        while (k := len(self._sums)) <= layer:
            self._sums.append(self.inputs(k) @ self.layers[k])
        return self._sums[layer]

    def output(self, layer: int) -> Matrix:
        return self.sums(layer).leaky_relu(self.slope)

    def weights(self, layer: int) -> Matrix:
        return self.layers[layer].rows(range(self.layers[layer].height - 1))

    def biases(self, layer: int) -> Matrix:
        return self.layers[layer].rows([-1])

    def bias_table(self, layer: int) -> Matrix:
        """The biases again for each state, as they are added to the sums."""
        return self.layers[layer].rows([-1] * self.features.height)

    def inverse_of_inputs(self, layer: int) -> Matrix:
        """A right inverse, with which the layer can have any sums. It uses the biases first."""
        inputs = self.inputs(layer)
        return inputs.right_inverse([inputs.width - 1, *range(inputs.width - 1)])

    @property
    def logits(self) -> Matrix:
        return self.sums(self.last)

    @property
    def log_odds(self) -> Matrix:
        return less_last_column(self.logits)

    @property
    def network(self) -> Network:
        network = Network.__new__(Network)
        vars(network).update(
            features=self.features.table,
            weights=tuple(layer.table[:-1] for layer in self.layers),
            biases=tuple(layer.table[-1] for layer in self.layers),
            slope=self.slope,
            stack=self,
        )
        return network

    @property
    def document(self) -> list[dict[str, Any]]:
        return [layer.document for layer in self.layers]


def networks_document(stack: Stack, other: Stack | None = None) -> dict[str, Any]:
    """What a certificate's problem says of its one network, or of its two."""
    shared = {"features": stack.features.document, "slope": stack.slope}
    if other is None:
        return shared | {"network": stack.document}
    return shared | {"networks": [stack.document, other.document]}


def with_ones(table: Matrix) -> Matrix:
    return table.beside(Matrix.filled(table.height, 1, 1))


def less_last_column(table: Matrix) -> Matrix:
    return table - table.columns([-1] * table.width)


def one_hot(states: int) -> Table:
    """The features that give each state an input of its own."""
    return Matrix.identity(states, states).table


def exact_table(value: Any, where: str) -> Table:
    rows = tuple(_row(row, f"{where}, row {i}") for i, row in enumerate(_listed(value, where)))
    if len(set(map(len, rows))) > 1:
        raise InputError(f"{where} must have rows of one length")
    return rows


def _row(value: Any, where: str) -> tuple[Fraction, ...]:
    return tuple(
        item if type(item) is Fraction else _number(item, f"{where}, entry {j}")
        for j, item in enumerate(_listed(value, where))
    )


def _listed(value: Any, where: str) -> Sequence[Any]:
    listed = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(listed, list | tuple) or not listed:
        raise InputError(f"{where} must be a list or an array, and not empty")
    return listed


def _number(value: Any, where: str) -> Fraction:
    if not isinstance(value, float | np.floating):
        return rational(value, where)
    if not np.isfinite(value):
        raise InputError(f"{where} is {value}, which is not a finite number")
    return Fraction(*value.as_integer_ratio())
