"""Turning any table of weights into a kernel of a given class, by planting and repairing.

A repair changes nothing in a table that is already of the class. So every ergodic support pattern
can be drawn, and none is ever thrown away.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

from superlevel.strategies.choices import Choices
from superlevel.tabular.structure import Avoidance, PeriodUndecided, Supports, periodic_choice

WeightTable = list[list[list[int]]]
Edge = tuple[int, int]


def _supports(weights: WeightTable) -> WeightTable:
    states = range(len(weights))
    return [[list(compress(states, row)) for row in rows] for rows in weights]


def _open_up(
    weights: WeightTable,
    skeleton: Sequence[Edge],
    closed_sets: Callable[[Avoidance], Iterable[set[int]]],
) -> Supports:
    """Add edges of the skeleton, only where they are needed, until no set is found closed."""
    supports = _supports(weights)
    avoidance = Avoidance(supports)

    def add_edge(s: int, t: int, inside: set[int]) -> None:
        avoidance.add_edge(s, t)
        for row, support in zip(weights[s], supports[s], strict=True):
            if inside.issuperset(support):
                row[t] = 1
                support.append(t)

    for s, t in skeleton:
        if not all(supports[s]):
            add_edge(s, t, set())
    for closed in closed_sets(avoidance):
        for s, t in skeleton:
            if s in closed and t not in closed:
                add_edge(s, t, closed)
    return supports


def _break_periods(weights: WeightTable, supports: Supports) -> None:
    """Add a loop to one state of each periodic class or, if they are too hard to find, to all."""
    try:
        while periodic := periodic_choice(supports):
            _add_loops(weights, min(periodic))
            supports = _supports(weights)
    except PeriodUndecided:
        for s in range(len(weights)):
            _add_loops(weights, s)


def _add_loops(weights: WeightTable, state: int) -> None:
    for row in weights[state]:
        row[state] = row[state] or 1


def _irreducible(_: Choices, weights: WeightTable) -> Supports:
    states = len(weights)
    return _open_up(weights, [(s, (s + 1) % states) for s in range(states)], Avoidance.closed_sets)


def _ergodic(choices: Choices, weights: WeightTable) -> None:
    supports = _irreducible(choices, weights)
    # Every policy visits every state, so one that always has a loop rules out a period.
    if not any(all(s in row for row in rows) for s, rows in enumerate(supports)):
        _break_periods(weights, supports)


def _periodic(choices: Choices, weights: WeightTable) -> None:
    """The first few actions lead from state s to states t = s + 1 modulo the period."""
    states = len(weights)
    period = choices.size("period", 2, states)
    cyclic_actions = choices.size("cyclic action", 1, len(weights[0]))
    for s, rows in enumerate(weights):
        for row in rows[:cyclic_actions]:
            row[:] = [w if (t - s - 1) % period == 0 else 0 for t, w in enumerate(row)]
    onward = [(s, s + 1) for s in range(states - 1)]
    back = dict.fromkeys([(states - 1, states % period), (period - 1, 0)])
    _open_up(weights, [*onward, *back], Avoidance.closed_sets)


def _unichain(_: Choices, weights: WeightTable) -> None:
    """No policy avoids state 0, and action 0 never enters the last state from another."""
    for rows in weights[:-1]:
        rows[0][-1] = 0
    skeleton = [(s, max(s - 1, 0)) for s in range(len(weights))]
    supports = _open_up(weights, skeleton, lambda graph: iter(lambda: graph.avoiding([0]), set()))
    _break_periods(weights, supports)


def _multichain(choices: Choices, weights: WeightTable) -> None:
    """Action 0 never leaves the block of the first state, nor that of the last."""
    blocks = choices.table("block", (None, "first", "last"), ("state", len(weights)))
    blocks[0], blocks[-1] = "first", "last"
    for block, rows in zip(blocks, weights, strict=True):
        if block:
            rows[0] = [w if other == block else 0 for w, other in zip(rows[0], blocks, strict=True)]
    _any(choices, weights)
    _break_periods(weights, _supports(weights))


def _any(_: Choices, weights: WeightTable) -> None:
    for s, rows in enumerate(weights):
        for row in rows:
            row[s] += not any(row)


def _sparse(choices: Choices, weights: WeightTable) -> None:
    """Each row keeps its two largest weights, before the repair."""
    for rows in weights:
        for row in rows:
            kept = sorted(range(len(row)), key=row.__getitem__)[-2:]
            row[:] = [w if t in kept else 0 for t, w in enumerate(row)]
    _ergodic(choices, weights)


def _slow(choices: Choices, weights: WeightTable) -> None:
    """No row leaves its state more often than once in a thousand steps."""
    _ergodic(choices, weights)
    stay = choices.pick("stay", (10**3, 10**6, 10**9, 10**20))
    for s, rows in enumerate(weights):
        for row in rows:
            row[s] += stay * sum(row)


def _deterministic(_: Choices, weights: WeightTable) -> None:
    """Each row keeps its largest weight."""
    for rows in weights:
        for row in rows:
            heaviest = row.index(max(row))
            row[:] = [int(t == heaviest) for t in range(len(row))]


def _communicating(choices: Choices, weights: WeightTable) -> None:
    """The policy that plays every action is irreducible. Action 0 gains the edges for that."""
    _any(choices, weights)
    pooled = [[[sum(column) for column in zip(*rows, strict=True)]] for rows in weights]
    _irreducible(choices, pooled)
    for rows, (together,) in zip(weights, pooled, strict=True):
        for t, weight in enumerate(together):
            if weight and not any(row[t] for row in rows):
                rows[0][t] = 1


@dataclass(frozen=True)
class KernelClass:
    plant: Callable[[Choices, WeightTable], object]
    least_states: int = 1
    least_actions: int = 1
    has_initial: bool = False


KINDS = {
    "ergodic": KernelClass(_ergodic),
    "irreducible": KernelClass(_irreducible),
    "periodic": KernelClass(_periodic, least_states=2),
    "unichain": KernelClass(_unichain, least_states=2),
    "multichain": KernelClass(_multichain, least_states=2, has_initial=True),
    "sparse": KernelClass(_sparse),
    "slow": KernelClass(_slow),
    "tied": KernelClass(_ergodic, least_actions=2),
    "nearly-tied": KernelClass(_ergodic, least_actions=2),
    "deterministic": KernelClass(_deterministic, has_initial=True),
    "communicating": KernelClass(_communicating, has_initial=True),
    "any": KernelClass(_any, has_initial=True),
}
