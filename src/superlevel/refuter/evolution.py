"""Differential evolution (current-to-best) on islands that share one batch."""

from collections.abc import Callable

import numpy as np

from superlevel.statement.arithmetic import Array

MEMBERS = 40  # of an island
_ELITE = 5


class Population:
    """`genes` has the axes (gene, batch), and each island is a run of the batch."""

    def __init__(
        self, random: np.random.Generator, size: int, islands: int, score: Callable[[Array], Array]
    ) -> None:
        self.random, self.islands, self.score = random, islands, score
        self.count = islands * MEMBERS
        self.first = np.repeat(np.arange(islands) * MEMBERS, MEMBERS)  # of each member's island
        self.genes = np.clip(random.uniform(-0.3, 1.3, (size, self.count)), 0, 1)
        self.scores = score(self.genes)
        self.latest = self.genes, self.scores  # all that was tried last, kept or not
        self.records = np.full(islands, -np.inf)
        self.stale = np.zeros(islands, int)  # generations since each island's last record

    @property
    def leaders(self) -> Array:
        result: Array = self.scores.reshape(self.islands, -1).argmax(1) + self.first[::MEMBERS]
        return result

    def advance(self, progress: float) -> None:
        """One generation. An island is stale until its best score gains `progress`."""
        random, genes, count = self.random, self.genes, self.count
        ranked = np.argsort(-self.scores.reshape(self.islands, -1), 1).reshape(-1)
        draws = random.random((5, count))
        one, other = self.first + (draws[:2] * MEMBERS).astype(int)
        elite = self.first + ranked[self.first + (draws[2] * _ELITE).astype(int)]
        step = genes.take(elite, 1) - genes + genes.take(one, 1) - genes.take(other, 1)
        step *= 0.3 + 0.7 * draws[3]
        step *= random.random(genes.shape, np.float32) < 0.25 + 0.75 * draws[4]
        trial = np.minimum(np.maximum(genes + step, 0), 1)
        scores = self.score(trial)
        better = scores >= self.scores
        self.latest = trial, scores
        self.genes, self.scores = np.where(better, trial, genes), np.maximum(scores, self.scores)
        best = self.scores.reshape(self.islands, -1).max(1)
        gained = best > self.records + progress
        self.records = np.where(gained, best, self.records)
        self.stale = np.where(gained, 0, self.stale + 1)
