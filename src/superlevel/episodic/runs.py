"""Playing a learner against an adversary, and the exact account of that one run."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superlevel.certificate import Certificate
from superlevel.certificate import episodic as statements
from superlevel.episodic.adversary import Adversary
from superlevel.episodic.bounds import Bounds
from superlevel.episodic.comparator import DEFAULT_NODES, BestPolicy, best_policy
from superlevel.episodic.corruption import Corruption, corruption
from superlevel.episodic.decomposition import Episode, History, run_witness
from superlevel.episodic.layout import Kernel, whole
from superlevel.episodic.learners import LearnerFactory, Setting, blamed
from superlevel.episodic.reconstruction import (
    Reconstruction,
    UnknownCorruption,
    certified_bound,
    checked_guess,
)
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, Table

AnyLearner = Reconstruction | UnknownCorruption | LearnerFactory

MAX_SEED = 2**64 - 1
MAX_LOG = 50_000_000  # episodes times a kernel's entries
_BATCH = 2**18  # numbers in one batch's policies; Ctrl-C is noticed between batches


class Books(NamedTuple):
    """The reconstruction's Qhat and B in every episode, rounded down to a log's unit."""

    estimates: NDArray[np.int64]
    bonuses: NDArray[np.int64]


class Log(NamedTuple):
    unit: int
    policies: NDArray[np.int64]  # [episode][state][action], in multiples of 1 / unit
    paths: NDArray[np.int64]  # [episode][step][state, action]
    books: Books | None


class Intervals(NamedTuple):
    """An interval for each entry of a kernel: exactly the floats that the learner used."""

    low: Kernel
    high: Kernel

    def contain(self, kernel: Kernel) -> bool:
        return all(
            low <= p <= high
            for tables in zip(self.low, kernel, self.high, strict=True)
            for rows in zip(*tables, strict=True)
            for low, p, high in zip(*rows, strict=True)
        )


@dataclass(frozen=True)
class Run:
    """`loss` is the learner's exact expected loss, given the policies that it came to play."""

    adversary: Adversary
    loss: Fraction
    best: BestPolicy
    log: Log | None = field(default=None, repr=False)
    confidence: Intervals | None = field(default=None, repr=False)  # what every epoch allowed
    bound: float | None = None  # U, for the certified preset: in floats, and not checked

    @property
    def regret_bounds(self) -> Bounds:
        return self.best.regret_of(self.loss)

    @property
    def regret(self) -> Fraction:
        return self.regret_bounds.value

    @cached_property
    def corruption(self) -> Corruption:
        return corruption(self.adversary)

    @cached_property
    def certificate(self) -> Certificate:
        """Already checked. With the reconstruction's books, it adds the terms of the regret."""
        unit, policies, _, books = self._logged()

        def vector(tops: NDArray[np.int64]) -> dict[str, Any]:
            return {"numerators": tops.ravel().tolist(), "denominator": unit}

        problem: dict[str, Any] = {
            "adversary": self.adversary.ordered_document(),
            "policies": vector(policies),
        }
        witness = run_witness(self.loss, self.best, self.corruption)
        if books and self.best.exact:
            tables = vector(books.estimates), vector(books.bonuses)
            return statements.decomposition(problem, witness, *tables).checked()
        return Certificate("episodic/regret", problem, witness).checked()

    def history(self) -> History:
        """Every episode in Fractions, for formulas of your own. This suits short runs."""
        unit, policies, _, books = self._logged()

        def table(tops: NDArray[np.int64]) -> Table:
            return tuple(tuple(Fraction(top, unit) for top in row) for row in tops.tolist())

        logs = [policies, books.estimates, books.bonuses] if books else [policies]
        episodes = (
            Episode(*self.adversary.episode(t), *map(table, tables))
            for t, tables in enumerate(zip(*logs, strict=True))
        )
        return History(self.adversary.layout, tuple(episodes))

    def _logged(self) -> Log:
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
) -> Run:
    """Play every episode. Policies are rounded to multiples of 2^-24 before they are played.

    A learner in Python is a class, or any function of a `Setting`, whose `guess` is C^P unless one
    is given here. Pass `best` to reuse `best_policy(adversary)` over several runs.
    """
    if not isinstance(adversary, Adversary):
        raise InputError(f"the adversary must be an Adversary, not {type(adversary).__name__}")
    layout, episodes = adversary.layout, adversary.episodes
    seed = whole(seed, "the seed", 0, MAX_SEED)
    if log and episodes * layout.entries > MAX_LOG:
        raise InputError(
            f"a log or certificate of this model can hold {MAX_LOG // layout.entries:,} episodes, "
            f"not {episodes:,}"
        )
    if best is not None and best.certificate.problem["adversary"] != adversary.document():
        raise InputError("`best` belongs to another adversary")
    from superlevel.episodic import compiled, players

    arena = players.Arena(adversary)
    player: players.CompiledPlayer | players.PythonPlayer
    if isinstance(learner, Reconstruction | UnknownCorruption):
        if guess is not None:
            raise InputError("`guess` is for learners in Python; write Reconstruction(guess)")
        player = players.CompiledPlayer(arena, learner)
    elif callable(learner):
        level = corruption(adversary).upper if guess is None else checked_guess(guess, "the guess")
        with blamed("making the learner"):
            made = learner(Setting(layout, episodes, level, seed))
        player = players.PythonPlayer(arena, made)
    else:
        raise InputError("pass the learner's class, or a function that makes one from a Setting")
    best = best or best_policy(adversary, nodes=nodes)
    ledger, pairs, batches = players.Ledger(arena), arena.shape[:2], []
    # A child stream, so that a learner which seeds numpy with `seed` cannot foresee its luck.
    source = np.random.default_rng(seed).spawn(1)[0]
    size = max(1, _BATCH // layout.entries)
    for start in range(0, episodes, size):
        count = min(size, episodes - start)
        batch = players.Batch(
            start,
            adversary.positions(start, start + count),
            source.random((count, 2 * layout.horizon + 2)),
            np.empty((count, *pairs), dtype=np.int64),
            np.empty((count * log, layout.horizon, 2), dtype=np.int64),
            np.empty((count * (log and isinstance(learner, Reconstruction)), 2, *pairs)),
        )
        player.play(batch)
        ledger.add(batch)
        if log:
            batches.append(batch[3:])
    kept = confidence = bound = None
    if log:
        policies, paths, tables = map(np.concatenate, zip(*batches, strict=True))
        books = _books(tables * compiled.UNIT) if len(tables) else None
        kept = Log(compiled.UNIT, policies, paths, books)
    if isinstance(learner, Reconstruction) and isinstance(player, players.CompiledPlayer):
        confidence = Intervals(*player.intervals())
        if learner.is_certified and learner.level >= corruption(adversary).upper:
            bound = certified_bound(layout, episodes, learner.level, player.copies.bonus_total[0])
    return Run(adversary, ledger.total(), best, kept, confidence, bound)


def _books(scaled: NDArray[np.float64]) -> Books:
    if not scaled.max() < 2**62:
        raise InputError("these settings make the estimates or bonuses too large to log")
    return Books(*scaled.astype(np.int64).swapaxes(0, 1))
