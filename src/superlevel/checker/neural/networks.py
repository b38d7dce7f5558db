"""Rational matrices, policy networks, and the segments that keep a network's policy fixed."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain, pairwise
from math import gcd
from operator import mul
from typing import Any

from ..mdp.model import Model
from ..meter import need_memory
from ..reading import fields, index, integer, integers, items, rational, show
from ..refusal import need

MAX_LAYERS = 64
MAX_CELLS = 2**24  # in one product, and in all the sums of one network
MAX_PRODUCTS = 2**32  # to evaluate a network once, and again after each of its segments
MAX_SQUARED_BITS = 2**39  # likewise, since reducing a fraction takes the square of its length


class Matrix:
    """Integer rows over one positive denominator, in lowest terms."""

    def __init__(self, rows: Sequence[Sequence[int]], scale: int = 1) -> None:
        common = gcd(scale, *chain.from_iterable(rows))
        self.rows, self.scale = [[x // common for x in row] for row in rows], scale // common
        self.height, self.width = len(rows), len(rows[0])

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other)

    def __matmul__(self, other: "Matrix") -> "Matrix":
        cells = self.height * other.width
        need(cells <= MAX_CELLS, "a product of matrices is too large")
        need_memory(cells, self.bits() + other.bits())
        columns = list(zip(*other.rows, strict=True))
        rows = [[sum(map(mul, row, column)) for column in columns] for row in self.rows]
        return Matrix(rows, self.scale * other.scale)

    def bits(self) -> int:
        return max(map(int.bit_length, chain([self.scale], *self.rows)))

    def plus(self, other: "Matrix", sign: int = 1) -> "Matrix":
        common = gcd(self.scale, other.scale)
        p, q = other.scale // common, sign * self.scale // common
        need_memory(self.height * self.width, (p * q).bit_length())
        pairs = (zip(*rows, strict=True) for rows in zip(self.rows, other.rows, strict=True))
        return Matrix([[p * x + q * y for x, y in row] for row in pairs], p * self.scale)

    def bent(self, slope: Fraction) -> "Matrix":
        """The leaky ReLU of each entry."""
        p, q = slope.as_integer_ratio()
        need_memory(self.height * self.width, max(abs(p), q).bit_length())
        return Matrix([[x * (p if x < 0 else q) for x in row] for row in self.rows], q * self.scale)


def matrix(value: Any, where: str, height: int | None = None, width: int | None = None) -> Matrix:
    listed, denominator = fields(value, where, "rows", "denominator")
    rows, scale = items(listed, where, height), integer(denominator, f"the denominator of {where}")
    need(scale > 0, f"the denominator of {where} must be positive")
    width = width or len(items(rows[0], f"a row of {where}"))
    return Matrix([integers(row, f"a row of {where}", width) for row in rows], scale)


def identity(height: int, width: int, rank: int) -> Matrix:
    return Matrix([[int(i == j < rank) for j in range(width)] for i in range(height)])


def inverse(of: Matrix, value: Any, *, left: bool) -> Matrix:
    """A left inverse shows that the columns are independent, and a right inverse the rows."""
    given = matrix(value, "an inverse", of.width, of.height)
    product, size = (given @ of, of.width) if left else (of @ given, of.height)
    need(product == identity(size, size, size), "a matrix is not the inverse that it should be")
    return given


class Network:
    """A layer holds a row of weights per input, then its biases. Layers count from 0."""

    def __init__(self, features: Any, slope: Any, layers: Any) -> None:
        self.features, self.slope = matrix(features, "features"), rational(slope, "slope")
        self.layers: list[Matrix] = []
        need(len(items(layers, "a network")) <= MAX_LAYERS, "a network has too many layers")
        for layer in layers:
            below = self.layers[-1] if self.layers else self.features
            self.layers.append(matrix(layer, "a layer", below.width + 1))
        self.last, self.actions = len(self.layers) - 1, self.layers[-1].width
        cells = self.features.height * sum(layer.width for layer in self.layers)
        need(cells <= MAX_CELLS, "a network is too large")
        self.need_time(0)
        self.sums: list[Matrix] = []
        self.evaluate(0)

    def __str__(self) -> str:
        widths = ", ".join(str(layer.width) for layer in self.layers)
        return f"networks of widths {widths} and slope {show(self.slope)}"

    def model(self, kernel: Any, *, masked: bool = False) -> Model:
        """If `masked`, a state may lack actions, and softmax is over those that it has."""
        model, every = Model(kernel), list(range(self.actions))
        need(model.states == self.features.height, "the model does not fit the features")
        for offered in (model.action[low:high] for low, high in pairwise(model.first_choice)):
            fitting = sorted({a for a in offered if a < self.actions}) if masked else every
            need(offered == fitting, "the model does not fit the last layer")
        return model

    def need_time(self, segments: int) -> None:
        products = self.features.height * sum(layer.height * layer.width for layer in self.layers)
        need(products * (segments + 1) <= MAX_PRODUCTS, "a network takes too long to evaluate")
        slope_bits = max(abs(self.slope.numerator), self.slope.denominator).bit_length()
        bits = self.features.bits() + sum(layer.bits() + slope_bits for layer in self.layers)
        short = len(self.layers) * bits**2 * (segments + 1) <= MAX_SQUARED_BITS
        need(short, "a network's numbers would grow too long to check")

    def evaluate(self, changed: int) -> None:
        self.sums = self.sums[:changed]
        for k in range(changed, self.last + 1):
            self.sums.append(self.inputs(k) @ self.layers[k])

    def output(self, k: int) -> Matrix:
        return self.sums[k].bent(self.slope)

    def inputs(self, k: int) -> Matrix:
        below = self.output(k - 1) if k else self.features
        return Matrix([[*row, below.scale] for row in below.rows], below.scale)

    def weights(self, k: int) -> Matrix:
        return Matrix(self.layers[k].rows[:-1], self.layers[k].scale)

    def biases(self, k: int) -> Matrix:
        return Matrix(self.layers[k].rows[-1:], self.layers[k].scale)

    def follow(self, segment: Any) -> None:
        """Go to the end of a segment, on all of which the policy is fixed."""
        before = self.sums
        need(type(segment) is dict, "a segment must be an object")
        if "move" in segment:
            k = self._move(segment)
        elif "lift" in segment:
            k = self._lift(segment)
        else:
            k = self._steer(segment)
        # Layer k's sums went in a straight line, and no layer above it moved.
        change = self.sums[k].plus(before[k], -1).rows
        if k == self.last:
            need(all(len(set(row)) == 1 for row in change), "a segment changes the policy")
        else:
            pairs = zip(zip(*change, strict=True), self.weights(k + 1).rows, strict=True)
            need(not any(any(a) and any(b) for a, b in pairs), "a segment changes a neuron in use")

    def _move(self, segment: Any) -> int:
        layer, target = fields(segment, "a move", "move", "to")
        k = index(layer, "a move's layer", self.last + 1)
        self.layers[k] = matrix(target, "a move", self.layers[k].height, self.layers[k].width)
        self.evaluate(k)
        return k

    def _steer(self, segment: Any) -> int:
        names = ("steer", "to", "biases", "inverses")
        layer, target, biases, listed = fields(segment, "a steer", *names)
        top = index(layer, "a steer's layer", self.last)
        need(self.slope > 0, "a steer needs a positive slope")
        control = index(top + 1 - len(items(listed, "inverses")), "a steer's control", top + 1)
        wanted = matrix(target, "a steer", self.features.height, self.layers[top].width)
        change = wanted.bent(1 / self.slope).plus(self.sums[top], -1)
        for k in range(top, control, -1):
            pulled = change @ inverse(self.weights(k), listed[k - control], left=True)
            change = self.output(k - 1).plus(pulled).bent(1 / self.slope).plus(self.sums[k - 1], -1)
        made = inverse(self.inputs(control), listed[0], left=False) @ change
        self.layers[control] = self.layers[control].plus(made)
        self._set_biases(top + 1, biases)
        self.evaluate(control)
        return top + 1

    def _lift(self, segment: Any) -> int:
        """While no neuron in use passes its bend, all the sums go in straight lines."""
        layer, target, biases = fields(segment, "a lift", "lift", "to", "biases")
        control, before = index(layer, "a lift's layer", self.last), self.sums
        held = self.layers[control]
        self.layers[control] = matrix(target, "a lift", held.height, held.width)
        for k, row in enumerate(items(biases, "biases", self.last - control), control + 1):
            self._set_biases(k, row)
        self.evaluate(control)
        for k in range(control, self.last):
            in_use = [j for j, row in enumerate(self.weights(k + 1).rows) if any(row)]
            for old, new in zip(before[k].rows, self.sums[k].rows, strict=True):
                one_side = all(old[j] * new[j] >= 0 for j in in_use)
                need(one_side, "a lift takes a neuron in use past its bend")
        return self.last

    def _set_biases(self, k: int, value: Any) -> None:
        held, new = self.weights(k), matrix(value, "biases", 1, self.layers[k].width)
        rows = [[x * new.scale for x in row] for row in held.rows]
        rows.append([x * held.scale for x in new.rows[0]])
        self.layers[k] = Matrix(rows, held.scale * new.scale)

    def need_section(self, value: Any) -> int:
        """The control layer. With the last biases, it can give any log-odds."""
        layer, given = fields(value, "section", "control", "inverse")
        control, odds = index(layer, "section.control", self.last + 1), self.actions - 1
        inverse(self.inputs(control), given, left=False)
        for k in range(control + 1, self.last + 1):
            held = self.weights(k)
            selects = held.height >= odds and held == identity(held.height, held.width, odds)
            unbiased = k == self.last or not any(self.biases(k).rows[0])
            need(selects and unbiased, "a layer above the control layer is not a selector")
        return control

    def need_invertible(self, control: int) -> None:
        """The activation can be undone at the sums that the selectors pass on."""
        if control < self.last and self.slope <= 0:
            passed = (x for row in self.sums[control].rows for x in row[: self.actions - 1])
            need(all(x >= 0 for x in passed), "the activation has no inverse at a negative sum")


def two_networks(features: Any, slope: Any, listed: Any) -> tuple[Network, Network]:
    first, second = (Network(features, slope, each) for each in items(listed, "networks", 2))
    shapes = [[layer.width for layer in network.layers] for network in (first, second)]
    need(shapes[0] == shapes[1], "the two networks must have the same widths")
    return first, second
