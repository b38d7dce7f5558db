"""Layered models as certificates state them, with their values and their visits.

States are numbered layer by layer. A table is `[state][action]`, and a kernel is
`[state][action][place in the next layer]`; neither has a row for the terminal state. An entry may
be a series, with one number for each kernel or for each block of episodes.
"""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from ..meter import pay_for_keeping, spend
from ..reading import counted, fields, integer, integers, show, vector
from ..refusal import need
from ..tables.arithmetic import Number, add_up, dot, kept
from ..tables.series import OWN_BITS, Series

Table = list[list[Number]]
Kernel = list[Table]

MAX_HORIZON = 100
MAX_BITS = 20_000
EARNED_PER_NUMBER = 300  # a long log needs time and memory in step with its length


class Model:
    """Some kernels and loss tables, and the blocks of episodes that use one of each."""

    def __init__(self, value: Any) -> None:
        names = ("layers", "actions", "kernels", "losses", "kernel_of", "loss_of")
        layers, actions, kernels, losses, kernel_of, loss_of, repeats = fields(
            value, "adversary", *names, optional=("repeats",)
        )
        self._read_shape(integers(layers, "layers"), integer(actions, "actions"))
        self.kernels = self.kernel(kernels, "kernels")
        self.losses = self.table(losses, "losses")
        self.kernel_count = len(self.kernels[0][0][0].tops)
        self._read_blocks(kernel_of, loss_of, repeats)

    def _read_shape(self, sizes: list[int], actions: int) -> None:
        self.horizon: int = len(sizes) - 1
        self.actions = actions
        need(1 <= self.horizon <= MAX_HORIZON, f"the horizon must be from 1 to {MAX_HORIZON}")
        need(sizes[0] == sizes[-1] == 1, "the first and the last layer must have one state")
        need(min(*sizes, actions) >= 1, "layers and actions must be positive")
        self.entries = actions * sum(here * there for here, there in pairwise(sizes))
        *self.layers, end = (range(*ends) for ends in pairwise([0, *accumulate(sizes)]))
        self.steps = list(pairwise([*self.layers, end]))
        self.states: int = end.start

    def _read_blocks(self, kernel_of: Any, loss_of: Any, repeats: Any) -> None:
        self.kernel_of = integers(kernel_of, "kernel_of")
        self.blocks = blocks = len(self.kernel_of)
        self.loss_of = integers(loss_of, "loss_of", blocks)
        self.repeats = [1] * blocks if repeats is None else integers(repeats, "repeats", blocks)
        need(min(self.repeats) >= 1, "repeats must be positive")
        self.episodes = sum(self.repeats)
        need(self.episodes.bit_length() <= MAX_BITS, "repeats is too long")
        kernels, tables = range(self.kernel_count), range(len(self.losses[0][0].tops))
        need(set(self.kernel_of) == set(kernels), "kernel_of must use just the kernels")
        need(set(self.loss_of) == set(tables), "loss_of must use just the loss tables")
        self.uses: list[Counter[int]] = [Counter() for _ in kernels]
        for k, table, times in zip(self.kernel_of, self.loss_of, self.repeats, strict=True):
            self.uses[k][table] += times

    def __str__(self) -> str:
        shape = f"H = {self.horizon}, S = {self.states + 1} and A = {self.actions}"
        return f"T = {counted(self.episodes, 'episode')} with {shape}"

    # Reading

    def columns(self, value: Any, where: str, width: int, count: int | None) -> list[Series]:
        """Rows of `width` numbers, laid end to end, as one series for each place in a row."""
        tops, bottom = vector(value, where, count and count * width)
        need(len(tops) % width == 0, f"{where} must hold a multiple of {show(width)} numbers")
        bits = max(max(tops), -min(tops)).bit_length()
        need(max(bits, bottom.bit_length()) <= MAX_BITS, f"{where} is too long")
        spend(-EARNED_PER_NUMBER * len(tops))
        pay_for_keeping(width, OWN_BITS)
        return [Series(tops[place::width], bottom, bits) for place in range(width)]

    def table(self, value: Any, where: str, count: int | None = None) -> Table:
        flat = iter(self.columns(value, where, self.states * self.actions, count))
        return [[next(flat) for _ in range(self.actions)] for _ in range(self.states)]

    def entrywise(self, value: Any, where: str, count: int | None) -> Kernel:
        flat = iter(self.columns(value, where, self.entries, count))
        return [
            [[next(flat) for _ in ahead] for _ in range(self.actions)]
            for here, ahead in self.steps
            for _ in here
        ]

    def kernel(self, value: Any, where: str, count: int | None = None) -> Kernel:
        return [distributions(rows, where) for rows in self.entrywise(value, where, count)]

    def policies(self, value: Any) -> Table:
        return distributions(self.table(value, "policies", self.blocks), "policies")

    def need_unit_losses(self) -> None:
        for loss in (loss for row in self.losses for loss in row):
            need(min(loss.tops) >= 0 and max(loss.tops) <= loss.bottom, "a loss is outside [0, 1]")

    # Block by block

    def kernel_by_block(self) -> Kernel:
        return [[[p.take(self.kernel_of) for p in row] for row in rows] for rows in self.kernels]

    def losses_by_block(self) -> Table:
        return [[loss.take(self.loss_of) for loss in row] for row in self.losses]

    def over_episodes(self, x: Number) -> Fraction:
        """The sum over episodes of a number for each block."""
        if type(x) is not Series:
            return Fraction(dot([x], [Fraction(self.episodes)]))
        return (x if self.episodes == self.blocks else x * Series(self.repeats)).total()

    # The two recursions

    def values(
        self, kernel: Kernel, losses: Table, choose: Callable[[int, list[Number]], Number]
    ) -> tuple[Table, list[Number]]:
        """Q and V by backward recursion, where V(s) = choose(s, Q(s)), and V is 0 at the end."""
        q: Table = [[] for _ in range(self.states)]
        v: list[Number] = [Fraction(0)] * (self.states + 1)
        for here, ahead in reversed(self.steps):
            future = v[ahead.start : ahead.stop]
            for s in here:
                q[s] = [
                    kept(add_up([loss, dot(row, future)]))
                    for loss, row in zip(losses[s], kernel[s], strict=True)
                ]
                v[s] = kept(choose(s, q[s]))
        return q, v

    def visits(self, kernel: Kernel, policy: Table) -> list[Number]:
        """The chance of each state but the terminal one."""
        chance: list[Number] = [Fraction(1)]
        for here, ahead in self.steps[:-1]:
            arrived = chance[here.start : here.stop]
            for place in range(len(ahead)):
                moves = [dot(policy[s], [row[place] for row in kernel[s]]) for s in here]
                chance.append(kept(dot(arrived, moves)))
        return chance


def distributions(rows: Table, where: str) -> Table:
    for row in rows:
        spend(sum(len(as_series(p).tops) for p in row))
        whole = as_series(add_up(row))
        fits = set(whole.tops) == {whole.bottom} and all(min(as_series(p).tops) >= 0 for p in row)
        need(fits, f"{where} has a row that is not a probability distribution")
    return rows


def as_series(x: Number) -> Series:
    """Only for its least and greatest value, since a constant gets the wrong length."""
    return x if type(x) is Series else Series([x.numerator], x.denominator)
