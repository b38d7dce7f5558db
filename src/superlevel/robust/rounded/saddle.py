"""From a near saddle point in floats to certified bounds.

The ceiling needs only a bias. The floor needs an occupancy, which is refined until it is so near
the policy's own that the checker's bound on the distance is lost in the width.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import cvxpy
import numpy as np
from scipy.sparse import eye_array, linalg

from superlevel.exact.linear.floats import Floats
from superlevel.exact.numbers import Vector
from superlevel.robust.answers import Saddle, saddle_of
from superlevel.robust.kernel import as_document
from superlevel.robust.programs import run
from superlevel.robust.rounded.kernel import RoundedChain, RoundedKernel, longs, rounded
from superlevel.robust.rounded.slow_chains import slow_occupancy
from superlevel.robust.widths import Unreached, outward, power_of_ten

Visits = tuple[Vector, dict[str, Any]]  # an occupancy, and the steps home under its policy

_FULL_PRECISION = 10**30
_FAINT = 1e-9  # of the largest mass; below it an interior point says nothing about the policy
_HOMING_ROUNDS = 50


class Play(NamedTuple):
    """A near saddle point: the robust policy's occupancy, and the worst reward's potential."""

    occupancy: Floats
    potential: Floats


def worst_case(
    kernel: RoundedKernel, reward: Any, constraints: Sequence[Any], refine: bool, bonus: Any = 0
) -> Play:
    """The program of exact/saddle.py, for a reward of size about 1, less the adversary's `bonus`.

    The objective is the gain times the number of states, which keeps multipliers near 1.
    """
    states = kernel.mdp.states
    potential = cvxpy.Variable(states)
    bellman = reward + kernel.matrix @ potential <= 0
    objective = cvxpy.Minimize(states * (kernel.cost @ potential - bonus))
    run(cvxpy.Problem(objective, [bellman, *constraints]), refine=refine)
    return Play(np.maximum(bellman.dual_value, 0) / states, potential.value)


class Proposal(NamedTuple):
    """`play` is for the rewards over `magnitude`. `reward` is exactly in the set, as `membership`
    shows. `floor` gives, for an occupancy, about its worst return and the checker's multipliers.
    `extent` is the size of the set's largest entries, where that may be far above `magnitude`.
    """

    play: Play
    magnitude: Fraction
    reward: Vector
    membership: dict[str, Any]
    floor: Callable[[Vector], tuple[Fraction, Any]]
    extent: Fraction = Fraction(0)


def bracket(
    kernel: RoundedKernel,
    proposal: Proposal,
    width: Fraction,
    kind: str,
    problem: dict[str, Any],
    **witness: Any,
) -> Saddle:
    play, magnitude, reward, membership, floor, extent = proposal
    unit = power_of_ten(1000 / width)
    potential = rounded(kernel.with_restarts(play.potential) * float(magnitude * unit))
    potential[0] = 0
    gains = longs(reward[0]) * unit // reward[1] + kernel.drift(potential)
    high = Fraction(gains.max(), unit)
    bias = as_document((potential.tolist(), unit))
    upper = {"reward": as_document(reward), **membership, "bias": bias}

    reason, gaps = "", []
    for attempt in _attempts(
        kernel, play.occupancy, magnitude / width, max(magnitude, extent) / width
    ):
        try:
            occupancy, home = attempt()
            low, multipliers = floor(occupancy)
            lower, top = outward(low, high, width / 10)
            if top - lower > width:
                gaps.append(float(high - low))
                continue
            witness["upper"] = upper | {"value": top}
            witness["lower"] = {
                "occupancy": as_document(occupancy),
                "home": home,
                "multipliers": multipliers,
                "value": lower,
            }
            certificate = kernel.checked(kind, problem, witness)
        except Unreached as error:
            reason = str(error)
        else:
            return saddle_of(kernel, lower, top, occupancy, reward, certificate)
    raise Unreached(f"they reach a width of about {2 * min(gaps):.0e}" if gaps else reason)


def _occupancy(chain: RoundedChain, precision: Fraction) -> Visits:
    """Positive in every state, so that it names the whole policy."""
    kernel = chain.kernel
    wanted = np.zeros(kernel.mdp.states, dtype=object)
    wanted[0] = -power_of_ten(100 * chain.amplification * (precision + 1))
    masses = np.maximum(chain.visits(wanted), 1)[kernel.owner] * chain.weights
    return (masses.tolist(), masses.sum()), chain.home


def _attempts(
    kernel: RoundedKernel, occupancy: Floats, resolution: Fraction, precision: Fraction
) -> Iterator[Callable[[], Visits]]:
    """The solver's policy in short decimals; steered out of faint states; and as a slow chain."""
    yield lambda: _occupancy(kernel.chain(occupancy, power_of_ten(20 * resolution)), precision)
    visits = kernel.per_state(occupancy)
    faint = visits < _FAINT * visits.max()
    steered = np.where(faint[kernel.owner], 0, occupancy)
    steered[_homing(kernel, faint)[faint]] = 1
    yield lambda: _occupancy(kernel.chain(steered, _FULL_PRECISION), precision)
    if kernel.discount is None:
        yield lambda: slow_occupancy(kernel, occupancy, resolution)


def _homing(kernel: RoundedKernel, faint: Any) -> Any:
    """A choice in each state that leaves the faint states soon, by policy iteration."""
    away = np.flatnonzero(faint)
    moves = kernel.moves[:, away]
    chosen = kernel.best(-(moves @ np.ones(len(away))))
    for _ in range(_HOMING_ROUNDS if len(away) else 0):
        # A faint discount keeps the system well conditioned, also for a policy that is trapped.
        system = _FAINT * eye_array(len(away)) - moves[chosen[away]]
        steps = np.atleast_1d(linalg.spsolve(system.tocsc(), np.ones(len(away))))
        onward = moves @ steps
        best = kernel.best(-onward)
        better = faint & (onward[best] < onward[chosen] - 1e-6)
        if not better.any():
            break
        chosen = np.where(better, best, chosen)
    return chosen
