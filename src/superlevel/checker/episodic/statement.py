"""A statement about an adversary. Its formulas may use the names that this file defines.

A number may vary with the episode, as the entries of P_t do. It is then added up by `sum_t`, or
bounded by `min_t` and `max_t`.
"""

from fractions import Fraction
from typing import Any

from ..meter import spend
from ..reading import between, fields, rounded
from ..refusal import need
from ..tables.arithmetic import dot, kept
from ..tables.formulas import Evaluator, Names
from ..tables.series import Series
from ..tables.statement import established
from .comparator import comparator_of
from .corruption import corruption_of
from .model import Model, as_series, distributions

# Only the field that proves it can give one of these names its meaning.
_RESERVED = frozenset(
    {"pi_t", "V_t", "Q_t", "R_T", "pi_star", "best_lower", "best_upper", "P", "C_lower", "C_upper"}
)


def statement(problem: Any, witness: Any) -> str:
    names = ("adversary", "tables", "let", "holds")
    adversary, tables, let, holds, policies, by_pair, by_state = fields(
        problem, "problem", *names, optional=("policies", "by_pair", "by_state")
    )
    found, comparator, corruption = fields(
        witness, "witness", "tables", optional=("comparator", "corruption")
    )
    model = Model(adversary)
    given: Names = {
        "states": list(map(Fraction, range(model.states))),
        "actions": list(map(Fraction, range(model.actions))),
        "layers": [list(map(Fraction, layer)) for layer in model.layers],
        "P_t": model.kernel_by_block(),
        "l_t": model.losses_by_block(),
    }
    episodes, facts = _Episodes(model, given), [f"Over {model}"]
    said = ["episode t has the kernel P_t and the losses l_t"]
    if policies is not None:
        given["pi_t"] = model.policies(policies)
        given["V_t"], given["Q_t"] = episodes.values(given["P_t"], given["pi_t"])
        said.append("its logged policy pi_t has the values V_t and Q_t")
    if comparator is not None:
        given["best_lower"], given["best_upper"], best = comparator_of(model, comparator)
        given["pi_star"] = [[Fraction(a == chosen) for a in given["actions"]] for chosen in best]
        said.append(
            "the fixed policy pi_star loses best_upper in all, and no fixed Markov policy loses "
            "less than best_lower"
        )
    if policies is not None and comparator is not None:
        loss = model.over_episodes(given["V_t"][0])
        least, most = loss - given["best_upper"], loss - given["best_lower"]
        facts.append(f"the logged policies have regret R_T = {between(least, most)}")
        if least == most:
            given["R_T"] = least
    if corruption is not None:
        given["C_lower"], given["C_upper"], given["P"] = corruption_of(model, corruption)
        facts.append(f"C^P = {between(given['C_lower'], given['C_upper'])}")
        said.append("the kernel P costs C_upper, and none costs less than C_lower")
    evaluator = Evaluator(given, episodes.functions(), _RESERVED)
    for name, listed in _named(by_pair):
        evaluator.define(name, model.table(listed, "a table by pair", model.blocks))
        said.append(f"{name} is listed for each episode, state and action")
    for name, listed in _named(by_state):
        columns = model.columns(listed, "a table by state", model.states, model.blocks)
        evaluator.define(name, columns)
        said.append(f"{name} is listed for each episode and state")
    formulas = established(evaluator, tables, found, let, holds, rounded)
    return f"{', '.join(facts)}. In the formulas, {'; '.join(said)}. {formulas}"


def _named(tables: Any) -> list[tuple[str, Any]]:
    need(tables is None or type(tables) is dict, "tables must be an object")
    return list((tables or {}).items())


class _Episodes:
    def __init__(self, model: Model, given: Names) -> None:
        self.model, self.given = model, given

    def functions(self) -> Names:
        return {
            "sum_t": lambda x: self.model.over_episodes(_shaped(x, None)),
            "min_t": lambda x: as_series(_shaped(x, None)).overall(min),
            "max_t": lambda x: as_series(_shaped(x, None)).overall(max),
            "values": self.values,
            "visits": self.visits,
            "next_mean": self.next_mean,
        }

    def values(self, kernel: Any, policy: Any) -> Any:
        """[V, Q]: the expected loss under l_t, from each state or pair to the episode's end."""
        kernel, policy = self._kernel(kernel), self._policy(policy)
        q, v = self.model.values(kernel, self.given["l_t"], lambda s, q: dot(policy[s], q))
        return [v[:-1], q]

    def visits(self, kernel: Any, policy: Any) -> Any:
        return self.model.visits(self._kernel(kernel), self._policy(policy))

    def next_mean(self, kernel: Any, values: Any) -> Any:
        """For each state and action, the mean of the values at the next state; 0 at the end."""
        kernel = self._kernel(kernel)
        values = [*_shaped(values, [None] * self.model.states), Fraction(0)]
        return [
            [kept(dot(row, values[ahead.start : ahead.stop])) for row in kernel[s]]
            for here, ahead in self.model.steps
            for s in here
        ]

    def _kernel(self, value: Any) -> Any:
        if not self._is_one_of(value, "P_t", "P"):
            for rows in _shaped(value, self.model.kernels):
                distributions(rows, "a kernel")
        return value

    def _policy(self, value: Any) -> Any:
        if not self._is_one_of(value, "pi_t", "pi_star"):
            distributions(_shaped(value, self.model.losses), "a policy")
        return value

    def _is_one_of(self, value: Any, *names: str) -> bool:
        """Those were checked when they were read."""
        return any(value is self.given.get(name) for name in names)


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
