"""Paths that keep a network's policy fixed, made of the three segments that the checker knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from superlevel.certificate import Certificate
from superlevel.exact.matrices import Matrix
from superlevel.exact.numbers import Number
from superlevel.neural.network import Network, Stack, networks_document
from superlevel.tabular.connectedness.paths import checked_position


@dataclass(frozen=True)
class Move:
    """One layer goes in a straight line to new weights and biases."""

    layer: int
    target: Matrix

    def at(self, start: Stack, share: Fraction) -> Stack:
        return start.changed(self.layer, start.layers[self.layer].toward(self.target, share))

    @property
    def document(self) -> dict[str, Any]:
        return {"move": self.layer, "to": self.target.document}


@dataclass(frozen=True)
class Steer:
    """A hidden layer's output goes in a straight line to a new table, and the biases above it to
    new ones. The change is pulled down through `inverses` to the control layer, which makes it.

    The first inverse is a right inverse of the control layer's inputs. The others are left
    inverses of the weights from there up to `layer`.
    """

    layer: int
    output: Matrix
    biases: Matrix
    inverses: tuple[Matrix, ...]

    def at(self, start: Stack, share: Fraction) -> Stack:
        control, above = self.layer + 1 - len(self.inverses), self.layer + 1
        wanted = start.output(self.layer).toward(self.output, share)
        change = wanted.leaky_relu(1 / start.slope) - start.sums(self.layer)
        for k in range(self.layer, control, -1):
            wanted = start.output(k - 1) + change @ self.inverses[k - control]
            change = wanted.leaky_relu(1 / start.slope) - start.sums(k - 1)
        steered = start.changed(control, start.layers[control] + self.inverses[0] @ change)
        return steered.with_biases(above, start.biases(above).toward(self.biases, share))

    @property
    def document(self) -> dict[str, Any]:
        return {
            "steer": self.layer,
            "to": self.output.document,
            "biases": self.biases.document,
            "inverses": [inverse.document for inverse in self.inverses],
        }


@dataclass(frozen=True)
class Lift:
    """One layer, and the biases of all those above it, go in a straight line to new ones. No
    neuron in use passes its bend, so the activation needs no inverse.
    """

    layer: int
    end: Stack

    def at(self, start: Stack, share: Fraction) -> Stack:
        return self.end if share == 1 else start.toward(self.end, share)

    @property
    def document(self) -> dict[str, Any]:
        biases = [self.end.biases(k).document for k in range(self.layer + 1, self.end.last + 1)]
        return {"lift": self.layer, "to": self.end.layers[self.layer].document, "biases": biases}


class Walk:
    """A path from position 0 to 1 with one policy all along. Its segments are equally long."""

    def __init__(self, start: Stack) -> None:
        self.corners = [start]
        self.segments: list[Move | Steer | Lift] = []
        self._inverses: dict[tuple[int, int], tuple[Matrix, Matrix]] = {}

    @property
    def here(self) -> Stack:
        return self.corners[-1]

    @property
    def end(self) -> Network:
        return self.here.network

    def at(self, position: Number) -> Network:
        passed, share = divmod(checked_position(position) * len(self.segments), 1)
        corner = self.corners[passed]
        return (self.segments[passed].at(corner, share) if share else corner).network

    def move(self, layer: int, target: Matrix) -> None:
        if target != self.here.layers[layer]:
            self._take(Move(layer, target))

    def steer(self, control: int, layer: int, output: Matrix, biases: Matrix | None = None) -> None:
        here = self.here
        biases = here.biases(layer + 1) if biases is None else biases
        if (output, biases) != (here.output(layer), here.biases(layer + 1)):
            inverses = (self._inverse(control, k) for k in range(control, layer + 1))
            self._take(Steer(layer, output, biases, tuple(inverses)))

    def lift(self, layer: int, end: Stack) -> None:
        if end.layers != self.here.layers:
            self._take(Lift(layer, end))

    def steer_lifted(self, control: int, layer: int, output: Matrix) -> None:
        """`steer` for a slope of 0 or below, under which no output is negative. A neuron whose
        wanted output is negative somewhere is raised, and the biases above take that back.
        """
        if self.here.slope == 0:  # a negative sum must come up to the bend before it can pass
            for k in range(control, layer + 1):
                if self.here.sums(k) != self.here.output(k):
                    self.lift(control, self._lifted(control, k, self.here.output(k)))
        self.lift(control, self._lifted(control, layer, output))

    def _lifted(self, control: int, layer: int, output: Matrix) -> Stack:
        here = end = self.here
        for k in range(layer, control - 1, -1):
            raised = Matrix.of([[-min(Fraction(0), *column) for column in output.transposed.table]])
            end = end.with_biases(k + 1, here.biases(k + 1) - raised @ here.weights(k + 1))
            output += raised.rows([0] * output.height)
            # Each sum stays on its side of the bend, and one at the bend turns positive.
            sums = Matrix.of(
                [f / here.slope if z < 0 and here.slope else f for z, f in zip(*rows, strict=True)]
                for rows in zip(here.sums(k).table, output.table, strict=True)
            )
            change = sums - here.sums(k)
            if k > control:
                output = here.output(k - 1) + change @ self._inverse(control, k)
        return end.changed(control, here.layers[control] + self._inverse(control, control) @ change)

    def _take(self, segment: Move | Steer | Lift) -> None:
        self.corners.append(segment.at(self.here, Fraction(1)))
        self.segments.append(segment)

    def _inverse(self, control: int, layer: int) -> Matrix:
        """Of the control layer's inputs, or of a later layer's weights. Kept until they change."""
        here, key = self.here, (control, layer)
        matrix = here.inputs(layer) if layer == control else here.weights(layer)
        if key not in self._inverses or self._inverses[key][0] != matrix:
            inverse = here.inverse_of_inputs(layer) if layer == control else matrix.left_inverse()
            self._inverses[key] = matrix, inverse
        return self._inverses[key][1]

    @property
    def document(self) -> list[dict[str, Any]]:
        return [segment.document for segment in self.segments]

    def certificate(
        self, *, outputs: Sequence[int] = (), weights: Sequence[int] = ()
    ) -> Certificate:
        """It also shows that, at the end, these layers' outputs have independent rows and these
        layers' weights have independent columns. Layers count from 1.
        """
        here = self.here
        witness = {
            "segments": self.document,
            "outputs": [[k - 1, here.output(k - 1).right_inverse().document] for k in outputs],
            "weights": [[k - 1, here.weights(k - 1).left_inverse().document] for k in weights],
        }
        return Certificate("neural/walk", networks_document(self.corners[0], here), witness)

    def __repr__(self) -> str:
        return f"<Walk of {len(self.segments)} segments>"
