"""A near saddle point over a hull of few vertices, by policy iteration with a small linear program.

On a well-connected model, the factors of the whole program fill in and cost the cube of its size.
Here each round evaluates one policy under each vertex. To first order, a switch of action then adds
its advantage, times its state's frequency, to each vertex's return. A program picks the switches
that raise the least return most, and its multipliers are the next mixture of vertices.
"""

from typing import Any

import cvxpy
import numpy as np
from scipy.sparse import csr_array

from superlevel.exact.effort import report
from superlevel.exact.linear.floats import Floats
from superlevel.robust.programs import run
from superlevel.robust.rounded.kernel import RoundedKernel
from superlevel.robust.rounded.saddle import Play
from superlevel.robust.widths import Unreached

_FIRST_SWITCHES = 400
_PATIENCE = 5  # rounds in which the gap must halve
_TIE = 1e-9
_POLICY_GRID = 2**60


def iterate(kernel: RoundedKernel, vertices: Floats, gap: float) -> tuple[Play, Floats]:
    """The play and the mixture, once their bounds are `gap` apart. It may not converge."""
    mixture = np.full(len(vertices), 1 / len(vertices))
    policy = np.zeros(kernel.mdp.choices)
    policy[kernel.best(mixture @ vertices)] = 1
    gaps: list[float] = []
    while len(gaps) <= _PATIENCE or min(gaps[-_PATIENCE:]) < min(gaps[:-_PATIENCE]) / 2:
        chain = kernel.chain(policy, _POLICY_GRID)
        earned = kernel.per_state((vertices * chain.policy).T)
        with np.errstate(all="ignore"):
            potentials = np.array([chain.solve(-column) for column in earned.T])
            gains = potentials @ kernel.cost
            advantages = vertices + (kernel.matrix @ potentials.T).T
            visits = np.maximum(chain.stationary, 0)
        if not np.isfinite(advantages).all() or not np.isfinite(visits).all():
            break
        policy, mixture = _best_switches(kernel, gains, advantages, visits, mixture)
        gaps.append(mixture @ gains + (mixture @ advantages).max() - gains.min())
        report(f"policy iteration, round {len(gaps)}: gap {gaps[-1]:.0e}, aiming at {gap:.0e}")
        if gaps[-1] <= gap:
            return Play(visits[kernel.owner] * chain.policy, mixture @ potentials), mixture
    raise Unreached("policy iteration does not converge")


def _best_switches(
    kernel: RoundedKernel, gains: Floats, advantages: Floats, visits: Floats, mixture: Floats
) -> tuple[Floats, Floats]:
    """The policy and mixture that solve the linearised game, among ever more of the switches."""
    owner, states = kernel.owner, kernel.mdp.states
    base = kernel.best(mixture @ advantages)
    returns = states * (gains - gains.min() + advantages[:, base] @ visits)
    change = advantages - advantages[:, base[owner]]
    others = np.setdiff1d(np.arange(kernel.mdp.choices), base)
    taken, shares = others[:0], np.zeros(0)
    while len(others) and len(gains) > 1:
        profit = mixture @ change[:, others]
        held = np.zeros(states)
        np.maximum.at(held, owner[taken], mixture @ change[:, taken])
        if len(taken) and (profit <= held[owner[others]]).all():
            break
        order = np.argsort(held[owner[others]] - profit)
        more = max(_FIRST_SWITCHES, len(taken))
        taken, others = np.concatenate([taken, others[order[:more]]]), others[order[more:]]
        effects = states * visits[owner[taken]] * change[:, taken]
        shares, mixture = _least_return_program(returns, effects, owner[taken])

    policy = np.zeros(kernel.mdp.choices)
    policy[taken] = shares
    policy[base] = np.maximum(1 - kernel.per_state(policy), 0)
    # The program hardly cares about rarely visited states, so only ties are left to it.
    scores = mixture @ advantages
    best = kernel.best(scores)
    policy[scores < scores[best][owner] - _TIE] = 0
    policy[best] += np.maximum(1 - kernel.per_state(policy), 0)
    return policy, mixture


def _least_return_program(returns: Floats, effects: Floats, owner: Any) -> tuple[Floats, Floats]:
    shares, least = cvxpy.Variable(len(owner), nonneg=True), cvxpy.Variable()
    _, state = np.unique(owner, return_inverse=True)
    of_state = csr_array((np.ones(len(owner)), (state, np.arange(len(owner)))))
    each_vertex = least <= returns + effects @ shares
    run(cvxpy.Problem(cvxpy.Maximize(least), [each_vertex, of_state @ shares <= 1]))
    mixture = np.maximum(each_vertex.dual_value, 0)
    return np.maximum(shares.value, 0), mixture / mixture.sum()
