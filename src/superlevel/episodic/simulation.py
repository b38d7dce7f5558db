"""Playing episodes in batches, and the exact total of the learner's expected losses."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superlevel.episodic.adversary import Adversary
from superlevel.episodic.compiled import UNIT, Floats, Integers, Residues, add_losses
from superlevel.errors import InputError

MAX_ARRAY = 50_000_000  # numbers in one of the simulation's arrays
_BATCH = 2**18  # numbers in one batch's policies; Ctrl-C is noticed between batches
_LARGEST_MODULUS = 2**26 - 1  # 1,024 products of two residues then add up within 64 bits


class Batch(NamedTuple):
    """Consecutive episodes, with room for their log. `paths` and `tables` may be empty."""

    start: int
    positions: Integers  # [episode][kernel, loss table]
    uniforms: Floats  # [episode]: two for each step, and two for the master
    policies: Integers  # [episode][state][action], in multiples of 1 / UNIT
    paths: Integers  # [episode][step][state, action]
    tables: Floats  # [episode][Qhat, B][state][action]


class Environment:
    """An adversary in rectangular arrays: floats to sample from, and integers to add up."""

    def __init__(self, adversary: Adversary) -> None:
        self.adversary, self.layout = adversary, adversary.layout
        layout, (layers, kernel_unit, losses, loss_unit) = self.layout, adversary.numerators
        self.first = np.array([0, *(here.stop for here in layout.ranges)])
        self.shape = (layout.states - 1, layout.actions, max(layout.layers))
        require_size(len(adversary.kernels) * math.prod(self.shape), "the kernels")
        self.kernel_numerators = np.zeros((len(adversary.kernels), *self.shape), dtype=object)
        for here, block in zip(layout.ranges, layers, strict=False):
            self.kernel_numerators[:, here.start : here.stop, :, : block.shape[3]] = block
        self.kernels = (self.kernel_numerators / kernel_unit).astype(float)
        self.losses = (losses / loss_unit).astype(float)


def require_size(numbers: int, what: str) -> None:
    if numbers > MAX_ARRAY:
        raise InputError(f"{what} would take {numbers:,} numbers; the limit is {MAX_ARRAY:,}")


def simulate(
    environment: Environment, play: Callable[[Batch], None], seed: int, *, log: bool, tables: bool
) -> tuple[Fraction, list[Batch]]:
    """The learner's total and, with `log`, every batch. With `tables` they also hold Qhat and B."""
    adversary, layout, pairs = environment.adversary, environment.layout, environment.shape[:2]
    total, logged = _ExactTotal(environment), []
    # A child stream, so that a learner which seeds numpy with `seed` cannot foresee its draws.
    source = np.random.default_rng(seed).spawn(1)[0]
    size = max(1, _BATCH // layout.entries)
    for start in range(0, adversary.episodes, size):
        count = min(size, adversary.episodes - start)
        batch = Batch(
            start=start,
            positions=adversary.positions(start, start + count),
            uniforms=source.random((count, 2 * layout.horizon + 2)),
            policies=np.empty((count, *pairs), dtype=np.int64),
            paths=np.empty((count if log else 0, layout.horizon, 2), dtype=np.int64),
            tables=np.empty((count if log and tables else 0, 2, *pairs)),
        )
        play(batch)
        total.add(batch)
        if log:
            logged.append(batch)
    return total.value(), logged


class _ExactTotal:
    """The learner's total expected loss, from its residues modulo several small numbers."""

    def __init__(self, environment: Environment) -> None:
        self.first, layout = environment.first, environment.layout
        _, kernel_unit, losses, loss_unit = environment.adversary.numerators
        step = UNIT * kernel_unit
        self.scale = loss_unit * UNIT * step ** (layout.horizon - 1)
        lifts = np.array([step ** (layout.horizon - 1 - h) for h in layout.layer_of], dtype=object)
        self.tables: dict[int, tuple[Residues, Residues]] = {}
        self.product, modulus = 1, _LARGEST_MODULUS
        while self.product <= self.scale * layout.horizon * environment.adversary.episodes:
            if math.gcd(modulus, self.product) == 1:
                kernels, table, lift = (
                    (integers % modulus).astype(np.uint64)
                    for integers in (environment.kernel_numerators, losses, lifts[:, None])
                )
                self.tables[modulus] = kernels, table * lift % np.uint64(modulus)
                self.product *= modulus
            modulus -= 2
        self.residues = dict.fromkeys(self.tables, 0)

    def add(self, batch: Batch) -> None:
        positions, policies = batch.positions, batch.policies.view(np.uint64)
        value = np.zeros(self.first[-1], dtype=np.uint64)
        for modulus, tables in self.tables.items():
            residue = add_losses(
                self.first, *tables, positions, policies, np.uint64(modulus), value
            )
            self.residues[modulus] += int(residue)

    def value(self) -> Fraction:
        """By the Chinese remainder theorem: the moduli multiply to more than any possible total."""
        scaled = sum(
            residue * (others := self.product // modulus) * pow(others, -1, modulus)
            for modulus, residue in self.residues.items()
        )
        return Fraction(scaled % self.product, self.scale)
