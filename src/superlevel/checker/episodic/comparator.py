"""The least total loss of a fixed Markov policy: from above by a policy, from below by a tree.

Under each kernel, a policy loses that kernel's optimum, plus the *waste* Q* - V* of each action
that it takes. The tree fixes actions state by state, and counts the waste that is then certain.
"""

from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any, NamedTuple

from ..meter import pay_for_products, spend
from ..reading import between, fields, integers, rationals
from ..refusal import need
from ..tables.arithmetic import smallest
from ..tables.series import Series
from .model import Model, Table

PerKernel = list[int]


class Comparator(NamedTuple):
    lower: Fraction
    upper: Fraction
    policy: list[int]  # it loses `upper`


def comparator(problem: Any, witness: Any) -> str:
    model = Model(*fields(problem, "problem", "adversary"))
    best = comparator_of(model, witness)
    least = between(best.lower, best.upper)
    return f"over {model}, the least total loss of a fixed Markov policy is {least}"


def comparator_of(model: Model, witness: Any) -> Comparator:
    listed, tree, claimed = fields(witness, "comparator", "policy", "tree", "bounds")
    policy, losses = integers(listed, "policy", model.states), _pooled_losses(model)
    need(min(policy) >= 0 and max(policy) < model.actions, "policy names an unknown action")
    need(type(tree) is str and set(tree) <= {"0", "1"}, "tree must be text of 0s and 1s")
    _, followed = model.values(model.kernels, losses, lambda s, q: q[policy[s]])
    q, optimal = model.values(model.kernels, losses, lambda s, q: smallest(q))
    waste = [[x - optimal[s] for x in row] for s, row in enumerate(q)]
    lower, upper = optimal[0].total() + _Tree(model, waste).least_waste(tree), followed[0].total()
    need(rationals(claimed, "bounds", 2) == [lower, upper], "the best total is not as claimed")
    return Comparator(lower, upper, policy)


def _pooled_losses(model: Model) -> Table:
    """For each kernel, the losses of its episodes added up."""
    terms, bits = sum(map(len, model.uses)), model.episodes.bit_length()

    def pooled(loss: Series) -> Series:
        pay_for_products(2 * terms, loss.bits, bits)
        tops = [sum(loss.tops[i] * times for i, times in used.items()) for used in model.uses]
        return Series(tops, loss.bottom)

    return [list(map(pooled, row)) for row in model.losses]


class _Open(NamedTuple):
    """A reachable state whose action is not fixed yet, and what each action would waste."""

    state: int
    chance: PerKernel
    wastes: list[int]


class _Node(NamedTuple):
    waste: int  # of the fixed actions, and the least at each open state
    layer: int
    fixed: tuple[tuple[_Open, int], ...]  # this layer's states, with their actions
    open: tuple[_Open, ...]


class _Tree:
    """Chances in layer h are integers over step^h, and wastes are integers over `unit`."""

    def __init__(self, model: Model, waste: Table) -> None:
        self.model, self.step = model, model.kernels[0][0][0].bottom
        bottom = lcm(*(x.bottom for row in waste for x in row))
        self.unit = bottom * self.step**model.horizon
        self.waste = [
            [x.over(self.unit // self.step**h).tops for x in waste[s]]
            for h, layer in enumerate(model.layers)
            for s in layer
        ]
        self.bits = self.unit.bit_length() + max(x.bits for row in waste for x in row)

    def least_waste(self, tree: str) -> Fraction:
        """Over the leaves. In preorder, 0 is a leaf, and 1 fixes the first open state's action."""
        stack, least = [self._entered(0, 0, [[1] * self.model.kernel_count])], None
        for mark in tree:
            need(len(stack) > 0, "the tree has nodes after its last leaf")
            node = stack.pop()
            if not node.open:
                node = self._entered(node.waste, node.layer + 1, self._chances_after(node))
            if mark == "0":
                least = node.waste if least is None else min(least, node.waste)
            else:
                stack += self._children(node)
        need(not stack, "the tree stops before its last leaf")
        return Fraction(least or 0, self.unit)

    def _children(self, node: _Node) -> list[_Node]:
        """One for each action. The least wasteful comes last, and so is visited first."""
        need(node.layer + 1 < self.model.horizon, "the tree branches in the last layer")
        spend(self.model.actions * (30 + len(node.fixed) + len(node.open) + self.bits // 64))
        first, others = node.open[0], node.open[1:]
        so_far = node.waste - min(first.wastes)
        ranked = sorted(zip(first.wastes, range(self.model.actions), strict=True), reverse=True)
        return [
            _Node(so_far + waste, node.layer, (*node.fixed, (first, action)), others)
            for waste, action in ranked
        ]

    def _chances_after(self, node: _Node) -> list[PerKernel]:
        """Of each state in the next layer."""
        moves = []
        for state, action in node.fixed:
            row = self.model.kernels[state.state][action]
            self._pay(len(row))
            moves.append([list(map(mul, state.chance, p.tops)) for p in row])
        return [list(map(sum, zip(*into, strict=True))) for into in zip(*moves, strict=True)]

    def _entered(self, waste: int, layer: int, chances: list[PerKernel]) -> _Node:
        self._pay(len(chances) * self.model.actions)
        reachable = tuple(
            _Open(s, chance, [sum(map(mul, chance, row)) for row in self.waste[s]])
            for s, chance in zip(self.model.layers[layer], chances, strict=True)
            if any(chance)
        )
        return _Node(waste + sum(min(state.wastes) for state in reachable), layer, (), reachable)

    def _pay(self, rows: int) -> None:
        pay_for_products(rows * (10 + self.model.kernel_count), self.bits, self.bits)
