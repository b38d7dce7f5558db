"""Where rewards go on for ever: the end components in which a policy gains, or can only lose.

A loop that earns nothing is *free*. One whose rewards average 0, but are not all 0, *oscillates*.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superlevel.exact.graphs import closed_components
from superlevel.tabular.model import MDP, Integers
from superlevel.tabular.solvers.end_components import EndComponents, Mask, end_components, steer
from superlevel.tabular.solvers.endless import Loop
from superlevel.tabular.solvers.sparse import Indices, Sparse

_SIGN_WIDTH = Fraction(1, 2**20)  # bounds this close usually tell the sign of a gain


class Loops(NamedTuple):
    """With h the potential, r + P h - h averages to the gain on any loop.

    It is at least 0 for `policy` in the gaining states, and at most 0 in other end components.
    """

    gaining: Mask  # per state: `policy` stays among these states, and gains
    policy: Indices
    steps: Indices  # per gaining state: to one where r + P h - h is positive
    oscillating: (
        EndComponents  # the loops of mixed rewards that average 0, with free ones among them
    )
    potential: Integers
    denominator: int


def loops(model: Sparse, ends: EndComponents, exact: bool) -> Loops:
    gaining, policy, steps = _without_losses(model, ends)
    settled = np.isin(ends.rank, ends.rank[gaining])
    mixed = np.isin(ends.rank, ends.rank[model.owner[ends.lasting & (model.earned > 0)]]) & ~settled
    potential, denominator = np.zeros(model.states, dtype=object), 1
    tight = np.zeros(len(model.total), dtype=bool)
    if mixed.any():
        from superlevel.tabular.solvers.decomposition import stay
        from superlevel.tabular.solvers.enclosing import Stalled

        choices = np.flatnonzero(ends.lasting & mixed[model.owner])
        inner, group = model.only(choices), np.unique(ends.rank[mixed], return_inverse=True)[1]
        best = None
        if not exact:
            with suppress(Stalled):
                best = stay(inner, group, _SIGN_WIDTH)
        if best is None or ((best.lower <= 0) & (best.upper >= 0)).any():
            best = stay(inner, group, None)
        gaining[mixed], policy[mixed] = best.lower > 0, choices[best.policy]
        potential[mixed], denominator = best.potential, best.denominator
        tight[choices] = (inner.excess(best.potential, denominator) == 0) & (best.upper == 0)[
            inner.owner
        ]
    return Loops(gaining, policy, steps, end_components(model, tight), potential, denominator)


def _without_losses(model: Sparse, ends: EndComponents) -> tuple[Mask, Indices, Indices]:
    """The loops that gain with no negative reward, which the graph alone reveals."""
    gaining, steps = np.zeros(model.states, dtype=bool), np.zeros(model.states, dtype=np.int64)
    policy, paying = model.best(ends.lasting), ends.lasting & (model.earned > 0)
    if paying.any():
        inside = end_components(model, ends.lasting & (model.earned >= 0)).lasting
        if len(paid := np.flatnonzero(paying & inside)):
            steps, towards = steer(model, inside, model.owner[paid])
            gaining = steps > 0
            policy[gaining] = towards[gaining]
            gaining[model.owner[paid]], policy[model.owner[paid]] = True, paid
    return gaining, policy, steps


def find_loop(
    mdp: MDP | None, model: Sparse, policy: list[int], start: int, among: Sequence[bool], sign: int
) -> Loop:
    """A recurrent class among these states that the policy reaches. `mdp` names its actions."""
    rows = model.chain(policy).rows
    place, reached = {start: 0}, [start]
    for s in reached:
        for t in rows[s]:
            if t not in place:
                place[t] = len(reached)
                reached.append(t)
    classes = closed_components([[place[t] for t in rows[s]] for s in reached])
    members = sorted(reached[i] for i in next(c for c in classes if among[reached[c[0]]]))
    actions = None if mdp is None else tuple(mdp.action[np.array(policy)[members]].tolist())
    return Loop(start, tuple(members), actions, sign)


def may_miss(model: Sparse, policy: list[int], goals: list[int]) -> Mask:
    """The states from which the policy may enter a recurrent class outside these goals."""
    chain = model.only(np.array(policy))
    elsewhere = end_components(chain).lasting
    elsewhere[goals] = False
    if elsewhere.any():
        elsewhere |= steer(chain, np.ones_like(elsewhere), np.flatnonzero(elsewhere))[0] > 0
    return elsewhere


def can_end(mdp: MDP) -> bool:
    """Whether the model has rewards, and a state from which it can earn none of them."""
    model = Sparse.of(mdp, 1)
    paying = np.unique(model.owner[model.earned != 0])
    if not 0 < len(paying) < model.states:
        return False
    steps, _ = steer(model, np.ones(len(model.total), dtype=bool), paying)
    return int(np.count_nonzero(steps)) + len(paying) < model.states
