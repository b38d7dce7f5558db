"""Which states reach which."""

from collections.abc import Iterable, Sequence

from ..refusal import need
from .model import Model

MAX_IRREDUCIBLE_STATES = 5000  # the rule may pass over the whole model for each state


def reached(starts: Iterable[int], onward: Sequence[Iterable[int]]) -> set[int]:
    seen = set(starts)
    queue = list(seen)
    for s in queue:
        fresh = set(onward[s]) - seen
        seen |= fresh
        queue += fresh
    return seen


def all_reach(goals: Iterable[int], onward: Sequence[Iterable[int]]) -> bool:
    entering: list[list[int]] = [[] for _ in onward]
    for s, successors in enumerate(onward):
        for t in successors:
            entering[t].append(s)
    return len(reached(goals, entering)) == len(onward)


def successor_sets(model: Model) -> list[set[int]]:
    return [set(model.row(choice)[0]) for choice in range(model.choices)]


def need_always_irreducible(model: Model) -> None:
    """Every policy reaches every state from every other.

    A state cannot avoid the target once each of its choices may enter a state that cannot.
    A target that an earlier target cannot avoid is unavoidable too.
    """
    few = model.states <= MAX_IRREDUCIBLE_STATES
    need(few, f"this kind takes at most {MAX_IRREDUCIBLE_STATES} states")
    entering: list[list[tuple[int, int]]] = [[] for _ in range(model.states)]
    for s in range(model.states):
        for choice in model.choices_of(s):
            for t in model.row(choice)[0]:
                entering[t].append((s, choice))
    for target in range(model.states):
        forced, queue = {target}, [target]
        entered: dict[int, set[int]] = {}
        for t in queue:
            if queue[-1] < target or t < target:
                break
            for s, choice in entering[t]:
                entered.setdefault(s, set()).add(choice)
                if s not in forced and len(entered[s]) == len(model.choices_of(s)):
                    forced.add(s)
                    queue.append(s)
        unavoidable = len(forced) == model.states or min(forced) < target
        need(unavoidable, f"some policy never reaches state {target}, so it is not irreducible")
