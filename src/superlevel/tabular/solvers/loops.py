"""Where rewards go on for ever: the end components in which a policy gains, or can only lose.

A loop that earns nothing is *free*. One whose rewards average 0, but are not all 0, *oscillates*.
"""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superlevel.tabular.model import MDP, Integers
from superlevel.tabular.solvers.end_components import EndComponents, end_components, steer
from superlevel.tabular.solvers.routes import Stalled
from superlevel.tabular.solvers.sparse import Indices, Mask, Sparse

_SIGN_WIDTH = Fraction(1, 2**20)  # bounds this close usually tell the sign of a gain


class LoopGains(NamedTuple):
    """With h the potential, r + P h - h averages to the gain on any loop.

    It is at least 0 for `policy` in the gaining states, and at most 0 in other end components.
    """

    gaining: Mask  # per state: `policy` stays among these states, and gains
    policy: Indices
    steps: Indices  # per gaining state: to one where r + P h - h is positive
    oscillating: EndComponents  # with free loops among them
    potential: Integers
    denominator: int


def loop_gains(model: Sparse, ends: EndComponents, exact: bool) -> LoopGains:
    gaining, policy, steps = _without_losses(model, ends)
    settled = np.isin(ends.rank, ends.rank[gaining])
    mixed = (
        np.isin(ends.rank, ends.rank[model.owner[ends.internal & (model.earned > 0)]]) & ~settled
    )
    potential, denominator = np.zeros(model.states, dtype=object), 1
    tight = np.zeros(model.choices, dtype=bool)
    if mixed.any():
        from superlevel.tabular.solvers.average_reward import gain_inside

        choices = np.flatnonzero(ends.internal & mixed[model.owner])
        inner, group = (
            model.restricted(choices),
            np.unique(ends.rank[mixed], return_inverse=True)[1],
        )
        best = None
        if not exact:
            with suppress(Stalled):
                best = gain_inside(inner, group, _SIGN_WIDTH)
        if best is None or ((best.lower <= 0) & (best.upper >= 0)).any():
            best = gain_inside(inner, group, None)
        gaining[mixed], policy[mixed] = best.lower > 0, choices[best.policy]
        assert best.potential is not None
        potential[mixed], denominator = best.potential, best.denominator
        no_gain = (best.upper == 0)[inner.owner]
        tight[choices] = no_gain & (inner.excess(best.potential, denominator) == 0)
    return LoopGains(gaining, policy, steps, end_components(model, tight), potential, denominator)


def _without_losses(model: Sparse, ends: EndComponents) -> tuple[Mask, Indices, Indices]:
    """The loops that gain with no negative reward, which the graph alone reveals."""
    gaining, steps = np.zeros(model.states, dtype=bool), np.zeros(model.states, dtype=np.int64)
    policy, paying = model.best(ends.internal), ends.internal & (model.earned > 0)
    if paying.any():
        inside = end_components(model, ends.internal & (model.earned >= 0)).internal
        if len(paid := np.flatnonzero(paying & inside)):
            steps, towards = steer(model, model.owner[paid], inside)
            gaining = steps > 0
            policy[gaining] = towards[gaining]
            gaining[model.owner[paid]], policy[model.owner[paid]] = True, paid
    return gaining, policy, steps


def may_miss(model: Sparse, policy: list[int], goals: list[int]) -> Mask:
    """The states from which the policy may enter a recurrent class outside these goals."""
    chain = model.restricted(np.array(policy))
    elsewhere = end_components(chain).internal
    elsewhere[goals] = False
    if elsewhere.any():
        elsewhere |= steer(chain, np.flatnonzero(elsewhere))[0] > 0
    return elsewhere


def can_end(mdp: MDP) -> bool:
    """Whether the model has rewards, and a state from which it can earn none of them."""
    model = Sparse.of(mdp, 1)
    paying = np.unique(model.owner[model.earned != 0])
    if not 0 < len(paying) < model.states:
        return False
    steps, _ = steer(model, paying)
    return int(np.count_nonzero(steps)) + len(paying) < model.states
