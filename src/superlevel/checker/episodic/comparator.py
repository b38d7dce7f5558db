"""The least total loss of a fixed Markov policy: from above by a policy, from below by a tree.

Under each kernel, a policy loses that kernel's optimum, plus the *waste* Q* - V* of each action
that it takes. The tree fixes actions state by state, and counts the waste that is then certain.
"""

from fractions import Fraction
from operator import add, mul
from typing import Any, NamedTuple

from ..meter import need_memory, pay_for_keeping, pay_for_products, spend
from ..reading import between, fields, integers, rationals
from ..refusal import need
from ..tables.arithmetic import kept, smallest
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
    waste = [[kept(x - optimal[s]) for x in row] for s, row in enumerate(q)]
    lower, upper = optimal[0].total() + _Tree(model, waste).least_waste(tree), followed[0].total()
    need(rationals(claimed, "bounds", 2) == [lower, upper], "the best total is not as claimed")
    return Comparator(lower, upper, policy)


def _pooled_losses(model: Model) -> Table:
    """For each kernel, the losses of its episodes added up."""
    terms, bits = sum(map(len, model.uses)), model.episodes.bit_length()

    def pooled(loss: Series) -> Series:
        pay_for_products(2 * terms, loss.bits + 64, bits + 64)
        pay_for_keeping(model.kernel_count, loss.bits + bits)
        tops = [sum(loss.tops[i] * times for i, times in used.items()) for used in model.uses]
        return Series(tops, loss.bottom)

    return [list(map(pooled, row)) for row in model.losses]


class _Reached(NamedTuple):
    """A state that some kernel reaches, and what each action would waste there."""

    state: int
    chance: PerKernel
    wastes: list[int]


class _Node(NamedTuple):
    waste: int  # of the fixed actions, and the least at each other state of `reached`
    layer: int
    reached: list[_Reached]
    fixed: int = 0  # so many of them, from the first, have an action
    last_action: int = 0


class _Tree:
    """It works on tops alone. A series is never reduced, so if the kernels are over k and the
    losses over l, then in layer h a chance is over k^h and a waste over l k^(H-1-h). Their product
    is always over `unit`.
    """

    def __init__(self, model: Model, waste: Table) -> None:
        self.model, self.waste, self.unit = model, waste, waste[0][0].bottom
        self.bits = self.unit.bit_length() + max(x.bits for row in waste for x in row)
        need_memory(model.states * (model.kernel_count + model.actions), self.bits)
        self.action = [0] * model.states  # on the path from the root to the current node

    def least_waste(self, tree: str) -> Fraction:
        """Over the leaves. In preorder, 0 is a leaf, and 1 fixes the next state's action."""
        stack, least = [self._entered(0, 0, [[1] * self.model.kernel_count])], None
        for mark in tree:
            need(len(stack) > 0, "the tree has nodes after its last leaf")
            node = stack.pop()
            if node.fixed:
                self.action[node.reached[node.fixed - 1].state] = node.last_action
            if node.fixed == len(node.reached):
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
        spend(self.model.actions * (30 + self.bits // 64))
        wastes = node.reached[node.fixed].wastes
        so_far = node.waste - min(wastes)
        ranked = sorted(zip(wastes, range(self.model.actions), strict=True), reverse=True)
        return [
            _Node(so_far + waste, node.layer, node.reached, node.fixed + 1, action)
            for waste, action in ranked
        ]

    def _chances_after(self, node: _Node) -> list[PerKernel]:
        """Of each state in the next layer."""
        chances = [[0] * self.model.kernel_count for _ in self.model.layers[node.layer + 1]]
        self._pay(len(node.reached) * len(chances))
        for s, chance, _ in node.reached:
            for place, p in enumerate(self.model.kernels[s][self.action[s]]):
                chances[place] = list(map(add, chances[place], map(mul, chance, p.tops)))
        return chances

    def _entered(self, waste: int, layer: int, chances: list[PerKernel]) -> _Node:
        self._pay(len(chances) * self.model.actions)
        reached = [
            _Reached(s, chance, [sum(map(mul, chance, x.tops)) for x in self.waste[s]])
            for s, chance in zip(self.model.layers[layer], chances, strict=True)
            if any(chance)
        ]
        return _Node(waste + sum(min(state.wastes) for state in reached), layer, reached)

    def _pay(self, rows: int) -> None:
        """For products whose two factors have at most `bits` between them."""
        half = self.bits // 2 + 64
        pay_for_products(rows * (10 + self.model.kernel_count), half, half)
