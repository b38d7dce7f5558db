"""Playing a learner against an adversary, and the exact account of that one run."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superlevel.certificate import Certificate
from superlevel.certificate import episodic as statements
from superlevel.episodic.adversary import Adversary, require_adversary
from superlevel.episodic.bounds import CertifiedBounds
from superlevel.episodic.comparator import DEFAULT_NODES, BestPolicy, best_policy
from superlevel.episodic.corruption import Corruption, corruption
from superlevel.episodic.decomposition import Episode, History, run_witness
from superlevel.episodic.layout import Kernel, whole
from superlevel.episodic.learners import LearnerFactory, Setting, as_input_error
from superlevel.episodic.reconstruction import (
    Reconstruction,
    UnknownCorruption,
    certified_bound,
    checked_guess,
)
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, Table

if TYPE_CHECKING:
    from superlevel.episodic.simulation import Batch

AnyLearner = Reconstruction | UnknownCorruption | LearnerFactory

MAX_SEED = 2**64 - 1
MAX_LOG = 50_000_000  # episodes times a kernel's entries


class RunLog(NamedTuple):
    """Tables are `[episode][state][action]`, rounded down to multiples of 1 / unit."""

    unit: int
    paths: NDArray[np.int64]  # [episode][step][state, action]
    policies: NDArray[np.int64]
    estimates_and_bonuses: tuple[NDArray[np.int64], ...]  # a Reconstruction's Qhat and B, or empty


class ConfidenceSet(NamedTuple):
    """An interval for each entry of a kernel: exactly the floats that the learner used."""

    low: Kernel
    high: Kernel

    def contains(self, kernel: Kernel) -> bool:
        return all(
            low <= p <= high
            for tables in zip(self.low, kernel, self.high, strict=True)
            for rows in zip(*tables, strict=True)
            for low, p, high in zip(*rows, strict=True)
        )


@dataclass(frozen=True)
class LearnerRun:
    """`loss` is the learner's exact expected loss, given the policies that it came to play."""

    adversary: Adversary
    loss: Fraction
    best: BestPolicy
    log: RunLog | None = field(default=None, repr=False)
    confidence: ConfidenceSet | None = field(default=None, repr=False)  # what all epochs allowed
    bound: float | None = None  # U, for the certified preset: in floats, and not checked

    @property
    def regret_bounds(self) -> CertifiedBounds:
        return self.best.regret_of(self.loss)

    @property
    def regret(self) -> Fraction:
        return self.regret_bounds.value

    @cached_property
    def corruption(self) -> Corruption:
        return corruption(self.adversary)

    @cached_property
    def certificate(self) -> Certificate:
        """Already checked. With logged estimates and bonuses, it adds the terms of the regret."""
        unit, _, policies, learnt = self._logged()

        def vector(numerators: NDArray[np.int64]) -> dict[str, Any]:
            return {"numerators": numerators.ravel().tolist(), "denominator": unit}

        problem: dict[str, Any] = {
            "adversary": self.adversary.ordered_document(),
            "policies": vector(policies),
        }
        witness = run_witness(self.loss, self.best, self.corruption)
        if learnt and self.best.exact:
            return statements.decomposition(problem, witness, *map(vector, learnt)).checked()
        return Certificate("episodic/regret", problem, witness).checked()

    def history(self) -> History:
        """Every episode in Fractions, for formulas of your own. This suits short runs."""
        unit, _, policies, learnt = self._logged()

        def table(numerators: NDArray[np.int64]) -> Table:
            return tuple(tuple(Fraction(n, unit) for n in row) for row in numerators.tolist())

        episodes = (
            Episode(*self.adversary.episode(t), *map(table, tables))
            for t, tables in enumerate(zip(policies, *learnt, strict=True))
        )
        return History(self.adversary.layout, tuple(episodes))

    def _logged(self) -> RunLog:
        if self.log is None:
            raise InputError("this run kept no log; play it with log=True")
        return self.log


def play(
    adversary: Adversary,
    learner: AnyLearner,
    *,
    seed: int = 0,
    log: bool = False,
    guess: Number | None = None,
    best: BestPolicy | None = None,
    nodes: int = DEFAULT_NODES,
) -> LearnerRun:
    """Play every episode. Policies are rounded to multiples of 2^-24 before they are played.

    A learner in Python is a class, or any function of a `Setting`, whose `guess` is C^P unless one
    is given here. Pass `best` to reuse `best_policy(adversary)` over several runs.
    """
    require_adversary(adversary)
    layout, episodes = adversary.layout, adversary.episodes
    seed = whole(seed, "the seed", 0, MAX_SEED)
    if log and episodes * layout.entries > MAX_LOG:
        raise InputError(
            f"a log or certificate of this model can hold {MAX_LOG // layout.entries:,} episodes, "
            f"not {episodes:,}"
        )
    if best is not None and best.certificate.problem["adversary"] != adversary.document():
        raise InputError("`best` belongs to another adversary")
    from superlevel.episodic.players import CompiledPlayer, PythonPlayer  # these load numba
    from superlevel.episodic.simulation import Environment, simulate

    environment = Environment(adversary)
    player: CompiledPlayer | PythonPlayer
    if isinstance(learner, Reconstruction | UnknownCorruption):
        if guess is not None:
            raise InputError("`guess` is for learners in Python; write Reconstruction(guess)")
        player = CompiledPlayer(environment, learner)
    elif callable(learner):
        level = corruption(adversary).upper if guess is None else checked_guess(guess, "the guess")
        with as_input_error("making the learner"):
            made = learner(Setting(layout, episodes, level, seed))
        player = PythonPlayer(environment, made)
    else:
        raise InputError("pass the learner's class, or a function that makes one from a Setting")
    best = best or best_policy(adversary, nodes=nodes)
    tables = isinstance(learner, Reconstruction)
    loss, batches = simulate(environment, player.play, seed, log=log, tables=tables)

    confidence = bound = None
    if isinstance(learner, Reconstruction) and isinstance(player, CompiledPlayer):
        confidence = ConfidenceSet(*player.intervals())
        if learner.is_certified and learner.exact_guess >= corruption(adversary).upper:
            bonuses = player.copies.bonus_total[0]
            bound = certified_bound(layout, episodes, learner.exact_guess, bonuses)
    return LearnerRun(adversary, loss, best, _joined(batches) if log else None, confidence, bound)


def _joined(batches: "list[Batch]") -> RunLog:
    from superlevel.episodic.compiled import UNIT

    paths = np.concatenate([batch.paths for batch in batches])
    policies = np.concatenate([batch.policies for batch in batches])
    tables = np.concatenate([batch.tables for batch in batches]) * UNIT
    if not len(tables):
        return RunLog(UNIT, paths, policies, ())
    if not tables.max() < 2**62:
        raise InputError("these settings make the estimates or bonuses too large to log")
    return RunLog(UNIT, paths, policies, tuple(tables.astype(np.int64).swapaxes(0, 1)))
