from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from flint import arb

from superlevel import Evidence, claim, inputs
from superlevel.episodic import Layout
from superlevel.strategies import Choices, layouts

from ._formulas import scaling, sum_of
from ._glossary import SYMBOLS
from ._inputs import one_of
from ._instances import PROOF

Path = tuple[tuple[int, int], ...]  # in each layer, an action and the place that it leads to
Stretches = Sequence[tuple[int, Path]]  # each path is followed for so many episodes in a row

GROWTH = 2  # an epoch ends when some pair's visits have grown by this factor
ONE_ARM = {"layout": Layout((1, 1), 1), "stretches": ((2**16, ((0, 0),)),), "ell": 1}


@claim(
    inputs(
        layout=layouts(max_horizon=3, max_width=2, max_actions=2),
        stretches=lambda choices, layout: any_stretches(choices, layout),
        ell=one_of("log", 1, 8),
        G=one_of("guess", 0, 10, 1000),
    ),
    given=[ONE_ARM | {"G": 0}, ONE_ARM | {"G": 1000}],
    title="L12: the total size of the boxes",
    source=PROOF,
    ours=True,
    notes=[SYMBOLS],
)
def interval_total(
    evidence: Evidence, layout: Layout, stretches: Stretches, ell: int, G: int
) -> None:
    r"""For $i \ge 2$, a pair's $i$-th visit finds a box made from $m \ge i/2$ visits. Whatever the
    paths, $\tau$ over all visits totals at most $NA + 4 \sqrt{n N A H T \ell} + n N A (4 \ell + G)
    \ln T$, where $\tau$ is half the total length of a box's intervals, or 1 if that is less.
    """
    visits = list(visits_by_box(layout, stretches))
    lag = max(Fraction(i, max(1, sum(counts))) for _, i, counts in visits)
    sides = ("a visit's number over its box's count", "its bound")
    evidence.conclude("a box has seen at least half of the visits", lag, "<=", 2, sides=sides)
    only_first = all(i == 1 for _, i, counts in visits if not any(counts))
    evidence.step("only a first visit finds an empty box", only_first)

    H, A, N, n = layout.horizon, layout.actions, layout.states - 1, max(layout.layers)
    T = sum(length for length, _ in stretches)
    total = sum(times * tau(counts, ell, G) for times, _, counts in visits)
    bound = sum_of(
        first_visits=N * A,
        root=4 * arb(n * N * A * H * T * ell).sqrt(),
        logarithm=n * N * A * (4 * ell + G) * arb(T).log(),
    )
    sides = ("the total size", "its bound")
    evidence.conclude("the boxes' sizes are within their total", total, "<=", bound, sides=sides)
    evidence.nontrivial(T > 1)
    evidence.classify("corrupted" if G else "not corrupted")


def tau(counts: Sequence[int], ell: int, G: int) -> Any:
    m, length = sum(counts), arb(0)
    if not m:
        return arb(min(2, len(counts))) / 2
    for hits in counts:
        radius = arb(2 * hits * ell).sqrt() + 2 * ell + arb(G) / 2
        length += radius.min(hits) + radius.min(m - hits)
    return (length / (2 * m)).min(1)


def visits_by_box(layout: Layout, stretches: Stretches) -> Iterator[tuple[int, int, list[int]]]:
    """Visits to one pair under one box: how many, the last one's number, and the box's counts."""
    hits: dict[tuple[int, int, int], Counter[int]] = defaultdict(Counter)
    boxes: dict[tuple[int, int, int], Counter[int]] = defaultdict(Counter)
    for left, path in stretches:
        places = [0, *(j for _, j in path)]
        pairs = [(h, places[h], a) for h, (a, _) in enumerate(path)]
        while left:
            until_epoch = min(max(1, GROWTH * boxes[x].total()) - hits[x].total() for x in pairs)
            episodes = min(left, until_epoch)
            for h, pair in enumerate(pairs):
                hits[pair][places[h + 1]] += episodes
                counts = [boxes[pair][j] for j in range(layout.layers[h + 1])]
                yield episodes, hits[pair].total(), counts
            if episodes == until_epoch:
                boxes.update({pair: counts.copy() for pair, counts in hits.items()})
            left -= episodes


def any_stretches(choices: Choices, layout: Layout) -> Stretches:
    stretch, layer = ("stretch", choices.size("stretch", 1, 4)), ("layer", layout.horizon)
    lengths = choices.table("length", (1, 2**16, 5, 100, 2**12), stretch)
    actions = choices.table("action", range(layout.actions), stretch, layer)
    places = choices.table("place", range(2), stretch, layer)
    paths = (
        tuple((a, j % size) for a, j, size in zip(*moves, layout.layers[1:], strict=True))
        for moves in zip(actions, places, strict=True)
    )
    return tuple(zip(lengths, paths, strict=True))


interval_total.mutant("an epoch ends only when visits have tripled", GROWTH=3)
interval_total.mutant("the square-root term is left out", sum_of=scaling(root=0))
interval_total.mutant("the logarithmic term is left out", sum_of=scaling(logarithm=0))
