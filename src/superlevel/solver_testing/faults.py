"""The claim "this solver is right", which the ordinary search then tries to refute."""

import inspect
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from hypothesis.strategies import SearchStrategy

from superlevel.claims import Claim, Evidence, Verdict
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, text
from superlevel.formats import read_number
from superlevel.formats.models.axes import STATE_FIRST, axis_order
from superlevel.runner import search
from superlevel.solver_testing.judging import Miss, policy_miss, value_miss
from superlevel.strategies import Choices, generator, mdps
from superlevel.tabular import MDP, Solution, solve
from superlevel.tabular.chains import checked_discount

Case = tuple[MDP, Fraction | None]
FAULTS = ("wrong", "crash", "hang")

_VERBS = {"wrong": "is wrong", "crash": "crashes", "hang": "hangs"}
_WARM_UP = MDP.from_weights([[[1, 1], [1, 3]], [[3, 1], [1, 1]]]).with_rewards([[1, 0], [0, 2]])


@dataclass(frozen=True, repr=False)
class SolverReport:
    """`fault` is "wrong", "crash" or "hang"; or None if none of the `cases` showed one.

    With a fault come the model and discount, the solver's `answer`, and the certified `exact` one.
    """

    fault: str | None
    reason: str
    cases: int
    seed: int
    mdp: MDP | None = None
    discount: Fraction | None = None
    answer: Any = None
    exact: Solution | None = None

    def __repr__(self) -> str:
        if self.fault is None:
            return f"No fault on {self.cases:,} cases (seed {self.seed}){self.reason}."
        setting = "" if self.discount is None else f" at discount {text(self.discount)}"
        return f"The solver {_VERBS[self.fault]}{setting}: {self.reason}.\n  {self.mdp!r}"


class _Attempt(NamedTuple):
    fault: str | None
    miss: Miss
    answer: Any
    exact: Solution


def find_solver_fault(
    solver: Callable[..., Any],
    tolerance: Number | float,
    *,
    discount: Number | float | Sequence[Number | float] | None = None,
    returns: Literal["value", "policy", "both"] = "value",
    axes: str = STATE_FIRST,
    models: SearchStrategy[MDP] | None = None,
    look_for: Collection[str] = FAULTS,
    seconds: float = 20,
    timeout: float = 2,
    startup: float = 30,
    seed: int | None = None,
) -> SolverReport:
    """Search for a model on which `solver` is wrong, crashes or hangs, and shrink it.

    The solver is called as `solver(P, R, discount)`, or as `solver(P, R)` for average reward if
    there is no `discount`; a list of discounts tries each. P and R are float arrays. It returns
    the optimal value of each state, a policy, or both as `(value, policy)`. It is wrong if a value,
    or the exact value of its policy, misses the optimum by more than `tolerance` in some state. It
    hangs if a call takes over `timeout` seconds; its first call gets `startup` seconds more.
    """
    from superlevel.solver_testing.isolation import IsolatedSolver

    allowed, discounts = read_number(tolerance, "the tolerance"), _discounts(discount)
    order = (axis_order(axes) or STATE_FIRST).split(",")
    transposition = tuple(map(STATE_FIRST.split(",").index, order))
    drawn = mdps(kind="any", min_reward=-1) if models is None else models
    wanted = {look_for} if isinstance(look_for, str) else set(look_for)
    for acceptable, complaint in (
        (allowed >= 0, "the tolerance must not be negative"),
        (returns in ("value", "policy", "both"), "`returns` must be value, policy or both"),
        (wanted and wanted <= set(FAULTS), f"`look_for` must list some of {', '.join(FAULTS)}"),
        (timeout > 0 and startup >= 0, "`timeout` must be positive, and `startup` at least 0"),
        (isinstance(drawn, SearchStrategy), "`models` must be a strategy, such as mdps()"),
    ):
        if not acceptable:
            raise InputError(complaint)
    _require_signature(solver, ["P", "R", *["discount"] * (discount is not None)])
    isolated = IsolatedSolver(solver, timeout, startup)

    @cache  # the search looks at a case again, and a solver may be slow or random
    def attempt(mdp: MDP, factor: Fraction | None) -> _Attempt:
        exact = solve(mdp, factor)
        answer, fault, reason = isolated(*_arguments(mdp, factor, transposition))
        miss = Miss(None, reason) if fault else _miss(answer, returns, mdp, exact, factor)
        if not fault and (miss.size is None or miss.size > allowed):
            fault = "wrong"
        return _Attempt(fault, miss, answer, exact)

    def solver_is_right(case: Case, evidence: Evidence) -> None:
        fault, miss, *_ = attempt(*case)
        if fault and fault not in wanted:
            evidence.nontrivial(False)
        elif miss.size is None:
            evidence.conclude(miss.reason, False)
        else:
            evidence.conclude("the error is within the tolerance", miss.size, "<=", allowed)

    def build(choices: Choices) -> Case:
        mdp = choices.draw(drawn)
        if not isinstance(mdp, MDP):
            raise InputError(f"`models` must draw MDPs, not {type(mdp).__name__}")
        seen_by_solver = MDP(mdp.transitions, mdp.rewards) if mdp.initial else mdp
        return seen_by_solver, choices.pick("discount", discounts)

    claim = Claim(statement="The solver is right.", check=solver_is_right, cases=generator(build))
    with closing(isolated):
        attempt(_WARM_UP, discounts[0])  # so that compiling does not use up the search's time
        result = search(claim, seconds=seconds, seed=seed, jobs=1)
        case = result.case
        found = attempt(*case) if case else None
    if found and found.fault in wanted:
        (mdp, factor), (fault, miss, answer, exact) = case, found
        return SolverReport(
            fault, miss.reason, result.cases, result.seed, mdp, factor, answer, exact
        )
    if result.verdict is Verdict.ERROR and not found:
        raise InputError(result.reason)
    passed_over = result.cases - result.nontrivial
    note = f"; {passed_over:,} more had faults that were not looked for" if passed_over else ""
    return SolverReport(None, note, result.nontrivial, result.seed)


def _discounts(given: Any) -> list[Fraction | None]:
    if given is None:
        return [None]
    listed = given if isinstance(given, list | tuple) else [given]
    if not 0 < len(listed) <= 256:
        raise InputError("give from 1 to 256 discounts")
    return [checked_discount(read_number(each, "the discount")) for each in listed]


def _require_signature(solver: Callable[..., Any], names: list[str]) -> None:
    try:
        inspect.signature(solver).bind(*names)
    except TypeError as error:
        hint = "" if "discount" in names else "; for a discounted solver, give `discount`"
        raise InputError(
            f"the solver cannot be called as solver({', '.join(names)}): {error}{hint}"
        ) from None
    except ValueError:  # compiled functions may have no signature to check
        pass


def _arguments(mdp: MDP, discount: Fraction | None, transposition: tuple[int, ...]) -> list[Any]:
    kernel = np.zeros((mdp.states, mdp.actions, mdp.states))
    rewards = np.full((mdp.states, mdp.actions), -np.inf)
    for (s, a), reward in zip(mdp.pairs, mdp.reward_vector, strict=True):
        kernel[s, a], rewards[s, a] = mdp.transitions[s][a], reward
    arrays = [np.ascontiguousarray(kernel.transpose(transposition)), rewards]
    return arrays if discount is None else [*arrays, float(discount)]


def _miss(answer: Any, returns: str, mdp: MDP, exact: Solution, discount: Fraction | None) -> Miss:
    if returns == "value":
        return value_miss(answer, exact, discount)
    if returns == "policy":
        return policy_miss(answer, mdp, exact, discount)
    if not isinstance(answer, list) or len(answer) != 2:
        return Miss(None, f"it returned {answer!s:.200}, not a pair (value, policy)")
    misses = value_miss(answer[0], exact, discount), policy_miss(answer[1], mdp, exact, discount)
    return max(misses, key=lambda miss: (miss.size is None, miss.size or 0))
