"""A statement's inputs as points of the unit box, and how they become kernels and functions.

Worst cases live on faces and at rare transitions, so weights are cubed before they are normalised.
Ties and equalities live on coarse lattices, so some members are rounded to one.
"""

import math
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from superlevel.checker.lemma import sorts
from superlevel.checker.lemma.sorts import FEATURES, POLICY, Sort
from superlevel.statement import Statement
from superlevel.statement.arithmetic import Array


class Shape(NamedTuple):
    states: int
    actions: int
    features: int = 1

    def of(self, sort: Sort) -> tuple[int, ...]:
        """Of a term's array, without the batch."""
        if sort == FEATURES:
            return self.features, self.states
        rows = (self.states if sort.level else 1, self.actions if sort.level == 2 else 1)
        over = {"states": self.states, "actions": self.actions, "pairs": self.states * self.actions}
        return (*rows, over[sort.over]) if sort.over else rows


@dataclass(frozen=True)
class Styles:
    """How each member of a batch reads its genes."""

    lattice: Array  # steps of the unit interval, or 0 for none
    cubed: Array  # 1 or 0
    odds: Array  # the largest log-odds of a discount
    reach: Array  # real values go up to the sinh of this
    near: Array  # 1 if an input stays near an earlier one of its sort
    anchored: Array  # 1 if a function is drawn as its difference from what it is compared with
    sharp: Array  # 1 if a row of transitions keeps only its largest entries

    @classmethod
    def drawn(
        cls, random: np.random.Generator, count: int, lattices: int, far: float = 9
    ) -> "Styles":
        """`far` is the logarithm of the largest magnitude that is worth reaching."""
        is_free = np.arange(count) >= lattices
        return cls(
            lattice=np.where(is_free, 0, random.choice([2, 2, 4, 4, 6, 12], count)),
            cubed=is_free * (random.random(count) < 0.75),
            odds=random.choice([2.5, 4.6, 4.6, 7.0, 10.0, min(far, 25)], count),
            reach=random.choice([1.0, 2.5, 2.5, 5.0, 9.0, far], count),
            near=is_free * (random.random(count) < 0.3),
            anchored=(np.arange(count) + random.integers(2)) % 2,
            sharp=random.random(count) < 0.2,
        )

    def take(self, members: Array) -> "Styles":
        return Styles(*(getattr(self, part.name)[members] for part in fields(self)))


class Genome:
    def __init__(self, statement: Statement, shape: Shape) -> None:
        self.statement, self.shape = statement, shape
        self.kinds = {
            i: kind for i, (_, kind) in statement.inputs.items() if i != statement.constant
        }
        self.kinds |= dict.fromkeys(statement.ties, "Policy")
        self.blocks: dict[int, tuple[slice, tuple[int, ...]]] = {}
        # For an input like an earlier one: that one, and the gene of their distance.
        self.neighbours: dict[int, tuple[int, int]] = {}
        self.size = 0
        for position, kind in self.kinds.items():
            sort = POLICY if position in statement.ties else statement.sorts[position]
            axes = (2, shape.states) if kind == "Aggregation" else shape.of(sort)
            alike = [
                i
                for i, (_, other) in self.blocks.items()
                if (statement.sorts[i], other) == (sort, axes)
            ]
            self.blocks[position] = slice(self.size, self.size + math.prod(axes)), axes
            self.size += math.prod(axes)
            if alike and position in statement.inputs:
                self.neighbours[position] = alike[-1], self.size
                self.size += 1
        self.size = max(self.size, 1)

    def decode(self, genes: Array, styles: Styles) -> dict[int, Array]:
        """`genes` has the axes (gene, batch)."""
        on_lattice, steps = styles.lattice > 0, np.maximum(styles.lattice, 1)
        genes = np.where(on_lattice, np.rint(genes * steps) / steps, genes)
        raw: dict[int, Array] = {}
        for position, (block, axes) in self.blocks.items():
            raw[position] = genes[block].reshape(*axes, -1)
            if position in self.neighbours:
                other, gene = self.neighbours[position]
                distance = np.where(styles.near, genes[gene] * genes[gene] * genes[gene], 1)
                raw[position] = raw[other] + distance * (raw[position] - raw[other])
        return {i: self._read(kind, raw[i], styles, on_lattice) for i, kind in self.kinds.items()}

    def _read(self, kind: str, x: Array, styles: Styles, on_lattice: Array) -> Array:
        if kind == "Rewards":
            return x
        if kind == "Discount":
            logistic = 1 / (1 + np.exp((1 - 2 * x) * styles.odds))
            width = np.where(styles.odds < 5, 0.5, np.where(styles.odds < 11, 0.8, 0.98))
            return np.where(on_lattice, 0.5 + (x - 0.5) * width, logistic)
        if kind in ("Values", "ActionValues", "Real", "Features"):
            reach = np.minimum(styles.reach, 2.5) if kind == "Features" else styles.reach
            return np.where(on_lattice, (x - 0.5) * styles.lattice, np.sinh((2 * x - 1) * reach))
        weights: Array = x * (1 - styles.cubed + styles.cubed * x * x)
        if kind == "Share":
            return weights
        if kind == "Aggregation":
            block = np.floor(x[0] * self.shape.states * 0.999)
            weights = ((block[:, None] == block) * (weights[1] + 1e-12))[:, None]
        elif kind in sorts.DETERMINISTIC:
            weights = 1.0 * (np.arange(x.shape[2])[:, None] == x.argmax(2, keepdims=True))
        elif kind in ("Transitions", "Chain") and styles.sharp.any():
            weights = np.where(styles.sharp, x == np.maximum.reduce(x, 2, keepdims=True), weights)
        elif kind in sorts.POSITIVE or kind == "ErgodicTransitions":
            floor = 1e-4 if kind == "ErgodicTransitions" else 1e-6
            weights = weights + np.where(on_lattice, 1 / np.maximum(styles.lattice, 1), floor)
        total = np.add.reduce(weights, 2, keepdims=True)
        empty = total == 0
        result: Array = (weights + empty) / (total + empty * weights.shape[2])
        return result
