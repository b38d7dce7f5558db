"""What every policy of a model has in common: irreducibility, aperiodicity, one recurrent class.

Only the supports matter: `supports[s]` lists, for each action of state s, its possible successors.
Deterministic policies decide all three, since mixing actions only adds transitions.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

from superlevel.errors import InputError
from superlevel.tabular.model import MDP

Supports = Sequence[Sequence[Collection[int]]]

PERIOD_SEARCH_STEPS = 2_000_000
MAX_STATES_TO_DECIDE_UNICHAIN = 12


class PeriodUndecided(Exception):
    """The search for a periodic policy ran out of steps."""


class Avoidance:
    """Which states can stay away from which, for good, under some policy."""

    def __init__(self, supports: Supports) -> None:
        self._supports = supports
        self._entering: list[list[int]] = [[] for _ in supports]
        for s, rows in enumerate(supports):
            for t in set().union(*rows):
                self._entering[t].append(s)

    def _cannot_avoid(self, targets: Iterable[int], stop_below: int = 0) -> set[int]:
        """The targets, and each state whose every action may enter a state already found."""
        queue = list(targets)
        found = set(queue)
        misses, supports = found.isdisjoint, self._supports
        for t in queue:
            for s in self._entering[t]:
                if s in found:
                    continue
                for row in supports[s]:  # a plain loop is twice as fast here as `any`
                    if misses(row):
                        break
                else:
                    found.add(s)
                    if s < stop_below:
                        return found
                    queue.append(s)
        return found

    def avoiding(self, targets: Iterable[int]) -> set[int]:
        """The largest set without the targets in which each state has an action that stays."""
        return set(range(len(self._supports))).difference(self._cannot_avoid(targets))

    def closed_sets(self) -> Iterator[set[int]]:
        """Proper sets in which each state has an action that stays. It moves on from one only
        once a caller has opened it with `add_edge`, and ends when there is none.
        """
        states = len(self._supports)
        for target in range(states):
            # Nothing avoids an earlier target, so nothing avoids this one if that one cannot.
            found = self._cannot_avoid([target], stop_below=target)
            while len(found) < states and min(found) == target:
                yield set(range(states)) - found
                found = self._cannot_avoid(found, stop_below=target)

    def add_edge(self, source: int, target: int) -> None:
        """Take note that the caller has added a successor to an action of `source`."""
        self._entering[target].append(source)


def _possibly_cyclic(supports: Supports) -> list[dict[int, set[int]]]:
    """The actions that two quick tests leave in play, by position.

    In a periodic class no state follows itself, and none is both one and two steps away.
    """
    viable = [
        {i: set(row) for i, row in enumerate(rows) if s not in row}
        for s, rows in enumerate(supports)
    ]
    for rows in viable + viable:
        for position, row in list(rows.items()):
            for t in row:
                if not any(map(row.isdisjoint, viable[t].values())):
                    del rows[position]
                    break
    return viable


def periodic_choice(supports: Supports) -> dict[int, int] | None:
    """For some states, the position of an action, such that they hold a periodic recurrent class.

    Gives each state its distance from a start state, and tries actions until the greatest common
    divisor of the cycle lengths falls to 1. Raises PeriodUndecided if that takes too long.
    """
    viable = _possibly_cyclic(supports)
    candidates = {s for s, rows in enumerate(viable) if rows}
    steps = 0
    for start in sorted(candidates):
        stack: list[tuple[dict[int, int], list[int], dict[int, int], int]]
        stack = [({start: 0}, [start], {}, 0)]
        while stack:
            depth, waiting, chosen, period = stack.pop()
            if not waiting:
                return chosen
            s = waiting.pop()
            usable = [i for i, row in viable[s].items() if row <= candidates]
            steps += len(supports[s])
            for position in usable:
                row = supports[s][position]
                divisor = math.gcd(period, *(depth[s] + 1 - depth[t] for t in row if t in depth))
                steps += len(row)
                if divisor == 1:
                    continue
                branch = depth, waiting, chosen
                if position != usable[-1]:
                    branch = dict(depth), list(waiting), dict(chosen)
                    steps += len(depth)
                fresh = [t for t in row if t not in depth]
                branch[0].update(dict.fromkeys(fresh, depth[s] + 1))
                branch[1].extend(fresh)
                branch[2][s] = position
                stack.append((*branch, divisor))
            if steps > PERIOD_SEARCH_STEPS:
                raise PeriodUndecided
        candidates.remove(start)
    return None


def closed_set(mdp: MDP) -> dict[int, int] | None:
    """A proper set of states, each with an action that stays inside; None if there is none."""
    supports = mdp.by_state(mdp.rows)
    closed = next(Avoidance(supports).closed_sets(), set[int]())
    return {
        s: next(a for a, row in zip(mdp.available[s], supports[s], strict=True) if closed >= {*row})
        for s in sorted(closed)
    } or None


def is_irreducible(mdp: MDP) -> bool:
    """Whether the chain of every policy is irreducible."""
    return closed_set(mdp) is None


def periodic_policy(mdp: MDP) -> tuple[int, ...] | None:
    """Actions that give a periodic recurrent class, or None. May raise PeriodUndecided."""
    chosen = periodic_choice(mdp.by_state(mdp.rows))
    if chosen is None:
        return None
    return tuple(offered[chosen.get(s, 0)] for s, offered in enumerate(mdp.available))


def is_aperiodic(mdp: MDP) -> bool | None:
    """Whether every recurrent class of every policy is aperiodic; None if undecided."""
    try:
        return periodic_policy(mdp) is None
    except PeriodUndecided:
        return None


def is_unichain(mdp: MDP) -> bool | None:
    """Whether every policy has one recurrent class; None if undecided, as this is NP-hard."""
    avoidance = Avoidance(mdp.by_state(mdp.rows))
    decidable = mdp.states <= MAX_STATES_TO_DECIDE_UNICHAIN
    sizes = range(1, mdp.states + 1) if decidable else [1]
    for targets in chain.from_iterable(combinations(range(mdp.states), n) for n in sizes):
        closed = avoidance.avoiding(targets)
        if not closed and len(targets) == 1:
            return True
        if closed and avoidance.avoiding(closed):
            return False
    return True if decidable else None


@dataclass(frozen=True)
class Ergodicity:
    """Assumption 1, decided: `holds` is None if undecided, and a failure has one witness."""

    holds: bool | None
    closed_set: dict[int, int] | None = None
    periodic_policy: tuple[int, ...] | None = None


def ergodicity(mdp: MDP) -> Ergodicity:
    """Decide whether the chain of every policy is irreducible and aperiodic."""
    if closed := closed_set(mdp):
        return Ergodicity(False, closed_set=closed)
    try:
        periodic = periodic_policy(mdp)
    except PeriodUndecided:
        return Ergodicity(None)
    return Ergodicity(periodic is None, periodic_policy=periodic)


def model_class(mdp: MDP) -> str:
    """The model's class, as `strategies.mdps` names them, or "undecided"."""
    if is_irreducible(mdp):
        return {True: "ergodic", False: "periodic", None: "irreducible"}[is_aperiodic(mdp)]
    return {True: "unichain", False: "multichain", None: "undecided"}[is_unichain(mdp)]


def require_irreducible(mdp: MDP, purpose: str) -> None:
    closed = closed_set(mdp)
    if closed is None:
        return
    states = mdp.state_names or range(mdp.states)
    actions = mdp.action_names or range(mdp.actions)
    shown = [f"action {actions[a]} in state {states[s]}" for s, a in list(closed.items())[:30]]
    more = f", and so on for {len(closed)} states" if len(closed) > len(shown) else ""
    outside = next(s for s in range(mdp.states) if s not in closed)
    raise InputError(
        f"{purpose} needs every policy's chain to be irreducible (Assumption 1), but this set of "
        f"states is closed, and never reaches state {states[outside]}: {', '.join(shown)}{more}"
    )
