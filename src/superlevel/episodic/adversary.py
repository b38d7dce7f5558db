"""An oblivious adversary: the kernel and the losses of every episode, fixed before the run."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from superlevel.certificate import vector_document
from superlevel.episodic.layout import Kernel, Layout, listed, whole
from superlevel.errors import InputError
from superlevel.exact.numbers import Table

BigIntegers = NDArray[np.object_]

MAX_EPISODES = 2**32
MAX_DENOMINATOR_BITS = 4096


class Phase(NamedTuple):
    """For so many episodes, go round a cycle of (kernel, loss table) positions."""

    episodes: int
    cycle: Sequence[tuple[int, int]]


class Numerators(NamedTuple):
    """An adversary in integers: its kernels over one denominator, and its losses over another."""

    kernels: list[BigIntegers]  # for each layer, [kernel][state][action][successor]
    kernel_unit: int
    losses: BigIntegers  # [table][state][action]
    loss_unit: int


@dataclass(frozen=True, repr=False)
class Adversary:
    """Distinct kernels and loss tables, and the phases that use them.

    Numbers are integers, Fractions or text such as "1/3"; `superlevel.formats.episodes` reads
    floats. Kernels and loss tables that the schedule never uses are dropped.
    """

    layout: Layout
    kernels: Sequence[Kernel]
    losses: Sequence[Table]
    schedule: Sequence[Phase]
    repairs: tuple[str, ...] = field(default=(), compare=False)  # what reading its floats changed

    def __post_init__(self) -> None:
        if not isinstance(self.layout, Layout):
            raise InputError("an adversary's layout must be a Layout(layers, actions)")
        given = listed(self.kernels, "kernels"), listed(self.losses, "losses")
        kernels = [self.layout.kernel(rows, f"kernel {k}") for k, rows in enumerate(given[0])]
        losses = [self.layout.losses(rows, f"loss table {i}") for i, rows in enumerate(given[1])]
        phases = [
            _checked(phase, f"phase {i}", len(kernels), len(losses))
            for i, phase in enumerate(listed(self.schedule, "the schedule"))
        ]
        episode_count(sum(phase.episodes for phase in phases))
        used_kernels, used_losses = (
            {old: new for new, old in enumerate(sorted(set(positions)))}
            for positions in zip(*(pair for phase in phases for pair in phase.cycle), strict=True)
        )
        renumbered = tuple(
            Phase(episodes, tuple((used_kernels[k], used_losses[i]) for k, i in cycle))
            for episodes, cycle in phases
            if episodes
        )
        object.__setattr__(self, "kernels", tuple(kernels[k] for k in used_kernels))
        object.__setattr__(self, "losses", tuple(losses[i] for i in used_losses))
        object.__setattr__(self, "schedule", renumbered)

    @classmethod
    def of(cls, layout: Layout, episodes: Iterable[tuple[Any, Any]]) -> Self:
        """From the (kernel, losses) of each episode in turn."""
        kernels: dict[Kernel, int] = {}
        losses: dict[Table, int] = {}
        cycle = []
        for t, pair in enumerate(episodes):
            kernel, table = listed(pair, f"episode {t}", 2, "of its kernel and its losses")
            kernel = layout.kernel(kernel, f"the kernel of episode {t}")
            table = layout.losses(table, f"the losses of episode {t}")
            cycle.append(
                (kernels.setdefault(kernel, len(kernels)), losses.setdefault(table, len(losses)))
            )
        return cls(layout, list(kernels), list(losses), [Phase(len(cycle), cycle)])

    @cached_property
    def episodes(self) -> int:
        return sum(phase.episodes for phase in self.schedule)

    @cached_property
    def counts(self) -> Counter[tuple[int, int]]:
        """How many episodes use each (kernel, loss table)."""
        counts: Counter[tuple[int, int]] = Counter()
        for episodes, cycle in self.schedule:
            rounds, extra = divmod(episodes, len(cycle))
            for position, pair in enumerate(cycle):
                counts[pair] += rounds + (position < extra)
        return counts

    @cached_property
    def _cycles(self) -> tuple[NDArray[np.int64], ...]:
        episodes = np.array([phase.episodes for phase in self.schedule])
        lengths = np.array([len(phase.cycle) for phase in self.schedule])
        pairs = np.array([pair for phase in self.schedule for pair in phase.cycle])
        return episodes.cumsum() - episodes, lengths.cumsum() - lengths, lengths, pairs

    def positions(self, start: int, stop: int) -> NDArray[np.int64]:
        """A row (kernel, loss table) for each episode from `start` to `stop` - 1."""
        begins, offsets, lengths, pairs = self._cycles
        t = np.arange(start, stop)
        phase = begins.searchsorted(t, side="right") - 1
        return pairs.take(offsets[phase] + (t - begins[phase]) % lengths[phase], axis=0)

    def episode(self, t: int) -> tuple[Kernel, Table]:
        """The kernel and the losses of episode t, counted from 0."""
        t = whole(t, "the episode", 0, self.episodes - 1)
        k, i = self.positions(t, t + 1)[0].tolist()
        return self.kernels[k], self.losses[i]

    @cached_property
    def numerators(self) -> Numerators:
        kernels, losses = self._tables["kernels"], self._tables["losses"]
        count, actions = len(self.kernels), self.layout.actions
        rest, layers = np.array(kernels["numerators"], dtype=object).reshape(count, -1), []
        for here, there in pairwise(self.layout.layers):
            size = here * actions * there
            layers.append(rest[:, :size].reshape(count, here, actions, there))
            rest = rest[:, size:]
        tables = np.array(losses["numerators"], dtype=object).reshape(len(self.losses), -1, actions)
        return Numerators(layers, kernels["denominator"], tables, losses["denominator"])

    @cached_property
    def _tables(self) -> dict[str, Any]:
        return model_numbers(self.layout, self.kernels, self.losses)

    def document(self) -> dict[str, Any]:
        """The adversary as certificates state it when the order of episodes does not matter."""
        kernel_of, loss_of = map(list, zip(*self.counts, strict=True))
        order = {"kernel_of": kernel_of, "loss_of": loss_of, "repeats": list(self.counts.values())}
        return self._tables | order

    def ordered_document(self) -> dict[str, Any]:
        """The adversary as certificates state it beside a log: episode by episode."""
        kernel_of, loss_of = self.positions(0, self.episodes).T.tolist()
        return self._tables | {"kernel_of": kernel_of, "loss_of": loss_of}

    def phased_document(self) -> dict[str, Any]:
        """The adversary as certificates state it for a run that the checker plays."""
        phases = [
            {"episodes": n, "kernel_of": [k for k, _ in cycle], "loss_of": [i for _, i in cycle]}
            for n, cycle in self.schedule
        ]
        return self._tables | {"phases": phases}

    def __repr__(self) -> str:
        return (
            f"<Adversary: {self.episodes} episodes on {self.layout}, with {len(self.kernels)} "
            f"kernels and {len(self.losses)} loss tables>"
        )


def episode_count(episodes: int) -> int:
    return whole(episodes, "the number of episodes", 1, MAX_EPISODES)


def require_adversary(given: object) -> None:
    if not isinstance(given, Adversary):
        raise InputError(f"the adversary must be an Adversary, not {type(given).__name__}")


def _checked(phase: Any, name: str, kernels: int, losses: int) -> Phase:
    episodes, cycle = listed(phase, name, 2, "of its episodes and its cycle")
    episodes = whole(episodes, f"the episodes of {name}", 0, MAX_EPISODES)
    pairs = []
    for pair in listed(cycle, f"the cycle of {name}"):
        k, i = listed(pair, f"a step of {name}", 2, "of a kernel and a loss table")
        k = whole(k, f"a kernel in {name}", 0, kernels - 1)
        pairs.append((k, whole(i, f"a loss table in {name}", 0, losses - 1)))
    if episodes and not pairs:
        raise InputError(f"the cycle of {name} is empty")
    return Phase(episodes, pairs[:episodes])


def model_numbers(
    layout: Layout, kernels: Sequence[Kernel], losses: Sequence[Table]
) -> dict[str, Any]:
    flat = {
        "kernels": [p for kernel in kernels for rows in kernel for row in rows for p in row],
        "losses": [loss for table in losses for row in table for loss in row],
    }
    for name, values in flat.items():
        _require_short_denominator(values, name)
    shape = {"layers": list(layout.layers), "actions": layout.actions}
    return shape | {name: vector_document(values) for name, values in flat.items()}


def _require_short_denominator(values: list[Fraction], name: str) -> None:
    common = 1
    for denominator in {value.denominator for value in values}:
        common = math.lcm(common, denominator)
        if common.bit_length() > MAX_DENOMINATOR_BITS:
            raise InputError(
                f"the {name} need a common denominator of more than {MAX_DENOMINATOR_BITS} bits; "
                "round them to decimals or to multiples of one fraction"
            )


def tables_document(tables: Iterable[Table]) -> dict[str, Any]:
    return vector_document(value for table in tables for row in table for value in row)
