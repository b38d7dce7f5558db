"""Layered models as certificates state them, with the rules for C^P and the best fixed policy.

States are numbered layer by layer. A table is `[state][action]`, and a kernel is
`[state][action][place in the next layer]`; neither has a row for the terminal state.
"""

from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from ..meter import need_memory
from ..reading import counted, fields, integer, integers, rationals, show, vector
from ..refusal import need
from .series import Series, across, dot, weigh

Table = list[list[Series]]
Kernel = list[Table]

MAX_HORIZON = 100
MAX_BITS = 20_000
MAX_CELLS = 200_000_000  # episodes, or layers entered times kernels, times a kernel's entries


def short(value: Fraction) -> str:
    simple = value.denominator <= 10**6 or not Fraction(1, 1000) <= abs(value) <= 10**20
    return show(value) if simple else f"about {Decimal(round(value * 10**6)).scaleb(-6)}"


def between(lower: Fraction, upper: Fraction) -> str:
    return short(lower) if lower == upper else f"between {short(lower)} and {short(upper)}"


def take(table: Table, positions: list[int]) -> Table:
    return [[series.take(positions) for series in row] for row in table]


def need_distributions(rows: Table, where: str) -> None:
    for row in rows:
        whole = across(sum, row)
        fits = set(whole.tops) == {whole.bottom} and all(min(p.tops) >= 0 for p in row)
        need(fits, f"{where} has a row that is not a probability distribution")


class Model:
    """Some kernels and loss tables, and the blocks of episodes that use one of each."""

    def __init__(self, value: Any) -> None:
        names = ("layers", "actions", "kernels", "losses", "kernel_of", "loss_of")
        layers, actions, kernels, losses, kernel_of, loss_of, repeats = fields(
            value, "adversary", *names, optional=("repeats",)
        )
        sizes, self.actions = integers(layers, "layers"), integer(actions, "actions")
        self.horizon = len(sizes) - 1
        need(1 <= self.horizon <= MAX_HORIZON, f"the horizon must be from 1 to {MAX_HORIZON}")
        need(sizes[0] == sizes[-1] == 1, "the first and the last layer must have one state")
        need(min(*sizes, self.actions) >= 1, "layers and actions must be positive")
        self.entries = self.actions * sum(here * there for here, there in pairwise(sizes))
        *self.layers, end = (range(*ends) for ends in pairwise([0, *accumulate(sizes)]))
        self.steps = list(zip(self.layers, [*self.layers[1:], end], strict=True))
        self.states = end.start
        self.kernels = self.kernel(kernels, "kernels")
        self.losses = self.table(losses, "losses")
        self.kernel_of = integers(kernel_of, "kernel_of")
        self.blocks = blocks = len(self.kernel_of)
        self.loss_of = integers(loss_of, "loss_of", blocks)
        self.repeats = [1] * blocks if repeats is None else integers(repeats, "repeats", blocks)
        need(min(self.repeats) >= 1, "repeats must be positive")
        self.count = len(self.kernels[0][0][0].tops)
        need(set(self.kernel_of) == set(range(self.count)), "kernel_of must use just the kernels")
        tables = range(len(self.losses[0][0].tops))
        need(set(self.loss_of) == set(tables), "loss_of must use just the loss tables")
        self.uses: list[Counter[int]] = [Counter() for _ in range(self.count)]
        for k, table, times in zip(self.kernel_of, self.loss_of, self.repeats, strict=True):
            self.uses[k][table] += times
        self.need_memory(self.count, self.losses[0][0].bottom * max(self.repeats))
        shape = f"H = {self.horizon}, S = {self.states + 1} and A = {self.actions}"
        self.summary = f"T = {counted(sum(self.repeats), 'episode')} with {shape}"

    def need_memory(self, copies: int, once: int, each_step: int = 1) -> None:
        """Room for tables of values. On average they have passed through half of the layers."""
        step = (self.kernels[0][0][0].bottom * each_step).bit_length()
        bits = once.bit_length() + self.horizon * step // 2
        need_memory(copies * self.states * self.actions, bits)

    def columns(self, value: Any, where: str, width: int, count: int | None) -> list[Series]:
        """Rows of `width` numbers, laid end to end, as one series for each place in a row."""
        tops, bottom = vector(value, where, count and count * width)
        need(len(tops) % width == 0, f"{where} must hold a multiple of {show(width)} numbers")
        need(max(max(tops), -min(tops), bottom).bit_length() <= MAX_BITS, f"{where} is too long")
        return [Series(tops[place::width], bottom) for place in range(width)]

    def table(self, value: Any, where: str, count: int | None = None) -> Table:
        flat = iter(self.columns(value, where, self.states * self.actions, count))
        return [[next(flat) for _ in range(self.actions)] for _ in range(self.states)]

    def entrywise(self, value: Any, where: str, count: int | None) -> Kernel:
        flat, actions = iter(self.columns(value, where, self.entries, count)), range(self.actions)
        return [
            [[next(flat) for _ in ahead] for _ in actions]
            for here, ahead in self.steps
            for _ in here
        ]

    def kernel(self, value: Any, where: str, count: int | None = None) -> Kernel:
        kernel = self.entrywise(value, where, count)
        need_distributions([row for rows in kernel for row in rows], where)
        return kernel

    def loss_range(self) -> tuple[Fraction, Fraction]:
        tops = [top for row in self.losses for series in row for top in series.tops]
        bottom = self.losses[0][0].bottom
        return Fraction(min(tops), bottom), Fraction(max(tops), bottom)

    def pooled_losses(self) -> Table:
        """For each kernel, the losses of its episodes added up."""

        def pooled(series: Series) -> Series:
            tops = [sum(series.tops[i] * n for i, n in used.items()) for used in self.uses]
            return Series(tops, series.bottom)

        return [list(map(pooled, row)) for row in self.losses]

    def values(
        self, kernel: Kernel, losses: Table, choose: Callable[[int, list[Series]], Series]
    ) -> tuple[Table, list[Series]]:
        """Q and V by backward recursion, where V(s) = choose(s, Q(s))."""
        q: Table = []
        v: list[Series] = []
        for here, ahead in reversed(self.steps):
            future = v[: len(ahead)]  # empty in the last layer
            q[:0] = [
                [
                    across(sum, [loss, *map(Series.__mul__, row, future)])
                    for loss, row in zip(losses[s], kernel[s], strict=True)
                ]
                for s in here
            ]
            v[:0] = map(choose, here, q)
        return q, v

    def visits(self, kernel: Kernel, move: Callable[[int, list[Series]], Series]) -> list[Series]:
        """The chance of each state, where `move(s, x)` averages x over the actions taken in s."""
        chance = [Series([1] * len(kernel[0][0][0].tops))]
        for here, ahead in self.steps[:-1]:
            chance += [
                dot(chance[here.start :], [move(s, [row[j] for row in kernel[s]]) for s in here])
                for j in range(len(ahead))
            ]
        return chance

    def distances(self, kernel: Kernel, reference: Kernel) -> Table:
        """The L1 distance at each pair, from each kernel to one reference."""
        everywhere = [0] * len(kernel[0][0][0].tops)

        def distance(row: list[Series], other: list[Series]) -> Series:
            return across(
                sum, [abs(p - q.take(everywhere)) for p, q in zip(row, other, strict=True)]
            )

        return [list(map(distance, *rows)) for rows in zip(kernel, reference, strict=True)]

    def by_layer(self, table: Table) -> Table:
        return [[series for s in here for series in table[s]] for here in self.layers]

    def cost(self, reference: Kernel) -> Fraction:
        """The sum over episodes and layers of the largest distance from the reference."""
        episodes = Series([used.total() for used in self.uses])
        worst = [across(max, row) for row in self.by_layer(self.distances(self.kernels, reference))]
        return weigh(worst, [episodes] * self.horizon)

    def corruption(self, witness: Any) -> tuple[Fraction, Fraction, Kernel]:
        """Bounds on C^P: the upper is a reference kernel's cost, the lower is by weak duality."""
        reference, dual, claimed = fields(witness, "corruption", "reference", "dual", "bounds")
        reference, y = (
            self.kernel(reference, "reference", 1),
            self.entrywise(dual, "dual", self.count),
        )
        episodes = Series([used.total() for used in self.uses])
        upper = self.cost(reference)
        for norms in self.by_layer([[across(max, list(map(abs, v))) for v in rows] for rows in y]):
            need(min((episodes - across(sum, norms)).tops) >= 0, "the dual vectors are too long")
        lower = sum(
            weigh(v, row) - max(entry.total() for entry in v)
            for vectors, rows in zip(y, self.kernels, strict=True)
            for v, row in zip(vectors, rows, strict=True)
        )
        need(rationals(claimed, "bounds", 2) == [lower, upper], "C^P has other bounds than claimed")
        return Fraction(lower), upper, reference

    def comparator(self, witness: Any) -> tuple[Fraction, Fraction, list[int]]:
        """Bounds on the least total loss of a fixed policy: a policy's total, and a search tree."""
        policy, tree, claimed = fields(witness, "comparator", "policy", "tree", "bounds")
        chosen, losses = integers(policy, "policy", self.states), self.pooled_losses()
        need(min(chosen) >= 0 and max(chosen) < self.actions, "policy names an unknown action")
        upper = self.values(self.kernels, losses, lambda s, q: q[chosen[s]])[1][0].total()
        q, v = self.values(self.kernels, losses, lambda s, q: across(min, q))
        waste = [[entry - best for entry in row] for row, best in zip(q, v, strict=True)]
        need(type(tree) is str and set(tree) <= {"0", "1"}, "tree must be text of 0s and 1s")
        lower = v[0].total() + self._least_waste(waste, tree)
        need(rationals(claimed, "bounds", 2) == [lower, upper], "the best total is not as claimed")
        return lower, upper, chosen

    def _least_waste(self, waste: Table, tree: str) -> Fraction:
        """The least bound at a leaf. In preorder, 1 fixes the next reachable state's action."""
        leaves, cells, start = [], 0, Series([1] * self.count)
        # A node: its bound, its layer, (chance, row) of each state fixed there, the open states.
        stack: list[tuple[Any, ...]] = [(Fraction(), -1, [(start, [start])], [])]
        for mark in tree:
            need(len(stack) > 0, "the tree has nodes after its last leaf")
            bound, h, fixed, unfixed = stack.pop()
            if not unfixed:
                h, cells = h + 1, cells + self.entries * self.count
                need(cells <= MAX_CELLS, "the tree is too large")
                before, rows = zip(*fixed, strict=True)
                chances = (dot(before, column) for column in zip(*rows, strict=True))
                fixed, unfixed = (
                    [],
                    [
                        (s, chance, [(chance * entry).total() for entry in waste[s]])
                        for s, chance in zip(self.layers[h], chances, strict=True)
                        if any(chance.tops)
                    ],
                )
                bound += sum(min(costs) for _, _, costs in unfixed)
            if mark == "0":
                leaves.append(bound)
                continue
            need(h + 1 < self.horizon, "the tree branches in the last layer")
            (s, chance, costs), *others = unfixed
            bound -= min(costs)
            for cost, a in sorted(zip(costs, range(self.actions), strict=True), reverse=True):
                stack.append((bound + cost, h, [*fixed, (chance, self.kernels[s][a])], others))
        need(not stack, "the tree stops before its last leaf")
        return Fraction(min(leaves))
