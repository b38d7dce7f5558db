"""The citations, the fixed instances behind the errata, and histories whose entries are symbols."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from superlevel.episodic import Episode, History, Kernel, Layout
from superlevel.exact.numbers import Table

SOURCE = "Nguyen, Guo, Yu and Chang (2025), one author's summary of the manuscript"
OURS = "Ours, for the setting of Nguyen, Guo, Yu and Chang (2025)"
PROOF = "Ours, from the proof of the certified learner's regret bound"

FORK = Layout((1, 2, 1), 2)  # the start, then x or y
TO_X, TO_Y = FORK.kernel([[[1, 0], [1, 0]]]), FORK.kernel([[[0, 1], [0, 1]]])
BY_ACTION = FORK.kernel([[[1, 0], [0, 1]]])  # action 0 leads to x, and action 1 to y
COSTLY_Y = FORK.losses([[0, 0], [0, 0], [1, 1]])

_BONUS_OF_Y = FORK.table([[0, "3/2"], [0, 0], [1, 1]])
ONE_BONUS = History(FORK, (Episode(BY_ACTION, COSTLY_Y, FORK.policy(), FORK.zeros, _BONUS_OF_Y),))

# Two free episodes go to x. The third goes to y, which P never visits, and errs there.
_FREE = Episode(TO_X, FORK.zeros, FORK.policy([0, 0, 1]), FORK.zeros, FORK.zeros)
ONE_DETOUR = History(
    FORK, (_FREE, _FREE, _FREE._replace(kernel=TO_Y, losses=FORK.losses([[0, 0], [0, 0], [0, 1]])))
)


def two_chains(horizon: int) -> dict[str, Any]:
    """A free chain and a costly one. One episode in three is pushed across, half-way down."""
    layout = Layout((1, *[2] * (horizon - 1), 1), 1)
    chain = [0, *[0, 1] * (horizon - 1)]

    def kernel(pushed_at: int | None) -> Kernel:
        places = zip(chain, layout.layer_of, strict=True)
        ends = [1 if h == pushed_at else side for side, h in places if h < horizon - 1]
        return layout.kernel([[[1 - end, end]] for end in ends])

    losses = layout.losses([[side] for side in chain])
    kernels = kernel(None), kernel(None), kernel(horizon // 2 - 1)
    episodes = tuple(Episode(each, losses, layout.policy()) for each in kernels)
    return {"history": History(layout, episodes), "reference": kernels[0]}


def cycling(layout: Layout, episodes: int) -> tuple[Layout, tuple[Kernel, ...], Kernel]:
    """Kernel t sends everything to state t, modulo the layer's size. The rival is kernel 0."""
    widths = [len(layout.successors(s)) for s in range(layout.states - 1)]
    kernels = tuple(
        layout.kernel([[[int(j == t % n) for j in range(n)]] * layout.actions for n in widths])
        for t in range(episodes)
    )
    return layout, kernels, kernels[0]


def symbolic_cases() -> Iterator[tuple[str, History, Table, Kernel]]:
    """A shape's name, one episode of that shape, a comparator and a reference, all in symbols."""
    for layout in (FORK, Layout((1, 3, 1), 3), Layout((1, 2, 2, 1), 2)):
        shape = f"layers {layout.layers}, {layout.actions} actions"
        symbols = _Symbols(layout)
        episode = Episode(
            symbols.kernel(), symbols.table(), symbols.policy(), symbols.table(), symbols.table()
        )
        yield shape, History(layout, (episode,)), symbols.policy(), symbols.kernel()


class _Symbols:
    def __init__(self, layout: Layout) -> None:
        from sympy import QQ, ring

        self.layout, self.states = layout, range(layout.states - 1)
        count = 2 * layout.entries + 5 * len(self.states) * layout.actions
        self.unused = iter(ring(f"x:{count}", QQ)[1:])

    def row(self, length: int) -> tuple[Any, ...]:
        return tuple(next(self.unused) for _ in range(length))

    def distribution(self, length: int) -> tuple[Any, ...]:
        free = self.row(length - 1)
        return (*free, Fraction(1) - sum(free))

    def table(self) -> Table:
        return tuple(self.row(self.layout.actions) for _ in self.states)

    def policy(self) -> Table:
        return tuple(self.distribution(self.layout.actions) for _ in self.states)

    def kernel(self) -> Kernel:
        widths = [len(self.layout.successors(s)) for s in self.states]
        return tuple(
            tuple(self.distribution(n) for _ in range(self.layout.actions)) for n in widths
        )
