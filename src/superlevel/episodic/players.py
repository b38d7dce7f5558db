"""What plays a batch of episodes: the compiled reconstruction, or a learner written in Python."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from superlevel.episodic import compiled
from superlevel.episodic.compiled import UNIT, Integers
from superlevel.episodic.layout import Kernel
from superlevel.episodic.learners import PathStep, PythonLearner, as_input_error
from superlevel.episodic.reconstruction import Reconstruction, UnknownCorruption
from superlevel.episodic.simulation import Batch, Environment, require_size
from superlevel.errors import InputError

_ROUNDING = 1e-5  # how far a learner's row may be from 1: single precision passes


class CompiledPlayer:
    def __init__(
        self, environment: Environment, learner: Reconstruction | UnknownCorruption
    ) -> None:
        self.environment, layout = environment, environment.layout
        episodes = environment.adversary.episodes
        tunings = [(*tuning, guess) for tuning, guess in learner.copies(layout, episodes)]
        arms = len(learner.arms(episodes)) if isinstance(learner, UnknownCorruption) else 0
        self.master = np.zeros((3, arms))
        self.master[1] = arms
        count, (states, actions, width) = len(tunings), environment.shape
        require_size(count * math.prod(environment.shape), "the learner's confidence sets")
        pairs, entries = (count, states, actions), (count, *environment.shape)
        extremes = np.zeros((count, 2, *environment.shape))
        extremes[:, 0] = 1
        extremes[:, 1, [s for s in range(states) if len(layout.successors(s)) == 1]] = -1
        self.copies = compiled.Copies(
            certified=learner.preset == "certified",
            tuning=np.array(tunings, dtype=float),
            score=np.zeros(pairs),
            visits=np.zeros(pairs),
            visits_at_epoch=np.zeros(pairs),
            moves=np.zeros(entries),
            low=np.zeros(entries),
            high=np.ones(entries),
            spare=np.ones(pairs),
            extremes=extremes,
            highest_low=np.zeros(entries),
            lowest_high=np.ones(entries),
            bins=np.zeros((count, states, compiled.BINS)),
            bonus_total=np.zeros(count),
        )
        self.work = compiled.Work(
            policy=np.zeros((states, actions)),
            estimate=np.zeros((states, actions)),
            bonus=np.zeros((states, actions)),
            reach=np.zeros((2, states)),
            value=np.zeros(states + 1),
            order=np.zeros(width, dtype=np.int64),
            path=np.zeros((layout.horizon + 1, 2), dtype=np.int64),
        )

    def play(self, batch: Batch) -> None:
        compiled.play_episodes(
            self.environment.first,
            self.environment.kernels,
            self.environment.losses,
            batch.positions,
            batch.uniforms,
            self.copies,
            self.work,
            self.master,
            float(self.environment.adversary.episodes),
            batch.policies,
            batch.paths,
            batch.tables,
        )

    def intervals(self) -> list[Kernel]:
        """The ends of the intervals that lay within the first copy's boxes in every epoch."""
        layout = self.environment.layout
        return [
            tuple(
                tuple(tuple(map(Fraction, row[: len(layout.successors(s))])) for row in rows)
                for s, rows in enumerate(ends[0].tolist())
            )
            for ends in (self.copies.highest_low, self.copies.lowest_high)
        ]


class PythonPlayer:
    def __init__(self, environment: Environment, learner: PythonLearner) -> None:
        for method in ("policy", "observe"):
            if not callable(getattr(learner, method, None)):
                raise InputError(f"the learner ({type(learner).__name__}) has no method {method}()")
        self.environment, self.learner = environment, learner
        self.states = np.arange(environment.shape[0])

    def play(self, batch: Batch) -> None:
        environment = self.environment
        first, tables = environment.first.tolist(), environment.adversary.losses
        path = np.zeros((environment.layout.horizon + 1, 2), dtype=np.int64)
        rows = zip(batch.positions.tolist(), batch.uniforms.tolist(), strict=True)
        for t, ((k, i), uniforms) in enumerate(rows):
            where = f"episode {batch.start + t}"
            with as_input_error("the learner's policy()", where):
                wanted = self.learner.policy()
            batch.policies[t] = self._rounded(wanted, f"the learner's policy in {where}")
            policy = (batch.policies[t] / UNIT).tolist()
            compiled.walk(first, environment.kernels[k], policy, uniforms, path)
            if len(batch.paths):
                batch.paths[t] = path[:-1]
            steps = [PathStep(s, a, tables[i][s][a]) for s, a in path[:-1].tolist()]
            with as_input_error("the learner's observe()", where):
                self.learner.observe(steps)

    def _rounded(self, wanted: Any, name: str) -> Integers:
        """Down to multiples of 1 / UNIT, with the remainder on the first likeliest action."""
        shape = self.environment.shape[:2]
        try:
            table = np.asarray(wanted, dtype=float)
        except (TypeError, ValueError, OverflowError):
            table = np.empty(0)
        if table.shape == shape[:1] and np.isin(table, range(shape[1])).all():
            table = np.eye(shape[1])[table.astype(int)]
        if table.shape != shape:
            raise InputError(
                f"{name} must be {shape[0]} rows of {shape[1]} probabilities, or {shape[0]} "
                f"actions from 0 to {shape[1] - 1}: one for each state but the last"
            )
        sums = table.sum(axis=1)
        if not (table.min() >= 0 and abs(sums - 1).max() <= _ROUNDING):
            s = np.argmin((table.min(axis=1) >= 0) & (abs(sums - 1) <= _ROUNDING))
            raise InputError(f"{name}, state {s} is {table[s].tolist()}, not a distribution")
        units: Integers = (table / sums[:, None] * UNIT).astype(np.int64)
        units[self.states, table.argmax(axis=1)] += UNIT - units.sum(axis=1)
        return units
