"""A statement about an adversary. Its formulas may use the names that this file defines.

A number may vary with the episode, as the entries of P_t do. It is then added up by `sum_t`, or
bounded by `min_t` and `max_t`.
"""

from fractions import Fraction
from typing import Any

from ..meter import pay_for_products, spend
from ..reading import between, fields
from ..refusal import need
from ..tables.arithmetic import Number, dot, kept
from ..tables.formulas import Evaluator
from ..tables.series import Series
from ..tables.statement import established
from .comparator import comparator_of
from .corruption import corruption_of
from .model import Model


def statement(problem: Any, witness: Any) -> str:
    names = ("adversary", "tables", "let", "holds")
    adversary, tables, let, holds, policies, by_pair, by_state = fields(
        problem, "problem", *names, optional=("policies", "by_pair", "by_state")
    )
    found, comparator, corruption = fields(
        witness, "witness", "tables", optional=("comparator", "corruption")
    )
    model = Model(adversary)
    evaluator = _Episodes(model)
    said = [f"Over {model}, episode t has the kernel P_t and the losses l_t"]
    if policies is not None:
        evaluator.define("pi_t", model.policies(policies))
        said.append("pi_t is its logged policy")
    for name, listed in _named(by_pair):
        evaluator.define(name, model.table(listed, "a table by pair", model.blocks))
        said.append(f"{name} is listed for each episode, state and action")
    for name, listed in _named(by_state):
        evaluator.define(
            name, model.columns(listed, "a table by state", model.states, model.blocks)
        )
        said.append(f"{name} is listed for each episode and state")
    if comparator is not None:
        best = comparator_of(model, comparator)
        evaluator.define("pi_star", [_indicator(a, model.actions) for a in best.policy])
        evaluator.define("best_lower", best.lower)
        evaluator.define("best_upper", best.upper)
        said.append(
            "the fixed policy pi_star loses best_upper in all, and no fixed Markov policy loses "
            "less than best_lower"
        )
    if corruption is not None:
        level = corruption_of(model, corruption)
        evaluator.define("P", level.reference)
        evaluator.define("C_lower", level.lower)
        evaluator.define("C_upper", level.upper)
        said.append(
            f"C^P = {between(level.lower, level.upper)}, at least C_lower and at most C_upper, "
            "which is the cost of the kernel P"
        )
    return f"{'; '.join(said)}. {established(evaluator, tables, found, let, holds)}"


def _named(tables: Any) -> list[tuple[str, Any]]:
    need(tables is None or type(tables) is dict, "tables must be an object")
    return list((tables or {}).items())


def _indicator(action: int, actions: int) -> list[Fraction]:
    return [Fraction(a == action) for a in range(actions)]


class _Episodes(Evaluator):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self.losses = model, model.losses_by_block()
        self.functions |= {
            "sum_t": lambda x: model.over_episodes(_shaped(x, None)),
            "min_t": lambda x: _in_some_episode(min, _shaped(x, None)),
            "max_t": lambda x: _in_some_episode(max, _shaped(x, None)),
            "values": self.values,
            "visits": self.visits,
            "next_mean": self.next_mean,
        }
        self.define("states", list(map(Fraction, range(model.states))))
        self.define("actions", list(map(Fraction, range(model.actions))))
        self.define("layers", [list(map(Fraction, layer)) for layer in model.layers])
        self.define("P_t", model.kernel_by_block())
        self.define("l_t", self.losses)

    def values(self, kernel: Any, policy: Any) -> Any:
        """[V, Q]: the expected loss under l_t, from each state or pair to the episode's end."""
        kernel, policy = _shaped(kernel, self.model.kernels), _shaped(policy, self.losses)
        q, v = self.model.values(kernel, self.losses, lambda s, q: dot(policy[s], q))
        return [v[:-1], q]

    def visits(self, kernel: Any, policy: Any) -> Any:
        return self.model.visits(_shaped(kernel, self.model.kernels), _shaped(policy, self.losses))

    def next_mean(self, kernel: Any, values: Any) -> Any:
        """For each state and action, the mean of the values at the next state; 0 at the end."""
        kernel = _shaped(kernel, self.model.kernels)
        values = [*_shaped(values, [None] * self.model.states), Fraction(0)]
        return [
            [kept(dot(row, values[ahead.start : ahead.stop])) for row in kernel[s]]
            for here, ahead in self.model.steps
            for s in here
        ]


def _shaped(value: Any, like: Any) -> Any:
    """Lists nested as in `like`, of rationals that may vary with the episode."""
    spend(10)
    if type(like) is list:
        need(type(value) is list and len(value) == len(like), "a table has the wrong shape")
        for item, pattern in zip(value, like, strict=True):
            _shaped(item, pattern)
    else:
        need(type(value) in (Fraction, Series), "a rational is needed")
    return value


def _in_some_episode(extreme: Any, x: Number) -> Fraction:
    if type(x) is not Series:
        return Fraction(x)
    pay_for_products(len(x.tops), x.bits, 32)
    return Series([extreme(x.tops)], x.bottom).total()
