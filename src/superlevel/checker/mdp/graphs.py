"""Which states reach which."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod

from .. import meter
from ..refusal import need
from .model import Model

Graph = Sequence[Iterable[int]]  # the successors of each state


def graph_of(model: Model) -> list[list[int]]:
    """Where some choice may lead, restarts apart."""
    return [
        [t for choice in model.choices_of(s) for t in model.successors(choice)]
        for s in range(model.states)
    ]


def reached(starts: Iterable[int], graph: Graph) -> set[int]:
    seen = set(starts)
    queue = list(seen)
    for s in queue:
        fresh = set(graph[s]) - seen
        seen |= fresh
        queue += fresh
    return seen


def all_reach(goals: Iterable[int], graph: Graph) -> bool:
    reverse: list[list[int]] = [[] for _ in graph]
    for s, successors in enumerate(graph):
        for t in successors:
            reverse[t].append(s)
    return len(reached(goals, reverse)) == len(graph)


def check_irreducible(model: Model) -> None:
    """Every policy reaches every state from every other."""
    unavoidable = set(model.restart_states)
    if len(unavoidable) == model.states:
        return
    entering: list[list[int]] = [[] for _ in range(model.states)]
    for choice in range(model.choices):
        for t in model.successors(choice):
            entering[t].append(choice)
    for target in meter.paced(range(model.states)):
        shown = target in unavoidable or _is_unavoidable(model, entering, target, unavoidable)
        need(shown, f"some policy never reaches state {target}, so it is not irreducible")
        unavoidable.add(target)


def _is_unavoidable(model: Model, entering: list[list[int]], target: int, known: set[int]) -> bool:
    """A state cannot avoid the target once each of its choices may enter a state that cannot.

    No state avoids it if one of those is `known`, since every policy gets there from everywhere.
    """
    forced = [target]
    entered: dict[int, set[int]] = {}  # each state's choices that may enter a forced state
    for t in forced:
        meter.spend(4 * len(entering[t]) + 4)
        for choice in entering[t]:
            s = model.state[choice]
            own = entered.setdefault(s, set())
            if s != target and choice not in own:
                own.add(choice)
                if len(own) == len(model.choices_of(s)):
                    if s in known:
                        return True
                    forced.append(s)
    return len(forced) == model.states


def deterministic_policies(model: Model) -> Iterator[tuple[int, ...]]:
    """In lexicographic order."""
    return product(*map(model.choices_of, range(model.states)))


def check_aperiodic(model: Model) -> None:
    """In a periodic closed class, the states after k and after k + 1 steps never overlap.

    Mixing actions only adds transitions, so it is enough to try the deterministic policies.
    """
    states = range(model.states)
    price = model.states**5 + 50  # each start may take states^2 steps, along states^2 edges
    meter.spend(price)  # with many states, even counting the policies is slow
    meter.spend(price * prod(len(model.choices_of(s)) for s in states))
    successors = [set(model.successors(choice)) for choice in range(model.choices)]
    for policy in deterministic_policies(model):
        graph = [successors[choice] for choice in policy]
        for s in states:
            before, after, steps = {s}, graph[s], 0
            while before.isdisjoint(after):
                need(steps < model.states**2, f"some policy is periodic from state {s}")
                before, after = after, {u for t in after for u in graph[t]}
                steps += 1
