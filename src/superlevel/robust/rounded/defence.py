"""The defence to a width, and that of a rounded reward.

Its set holds each reward that is within a precision of the given one plus the cone of all the
neighbours that may be tight. The program keeps a little inside that precision, which leaves room to
turn its floats into a member of the set.
"""

import math
from fractions import Fraction
from typing import Any

import cvxpy
import numpy as np
from scipy.sparse import eye_array

from superlevel.exact.linear.floats import Floats
from superlevel.exact.numbers import Number, Vector, decimal, readable
from superlevel.robust.aim import Aim, RewardBounds, not_an_attack
from superlevel.robust.answers import Defence
from superlevel.robust.kernel import Refusal, as_document, bias_and_gain
from superlevel.robust.precision import inferred_precision, widest_doubt
from superlevel.robust.rounded.goal import RoundedGoal
from superlevel.robust.rounded.kernel import (
    ROUNDING,
    Longs,
    in_floats,
    longs,
    require_float_range,
    rounded,
)
from superlevel.robust.rounded.saddle import Proposal, bracket, worst_case
from superlevel.robust.widths import Unreached, one_digit, power_of_ten
from superlevel.tabular.model import MDP

_ROOM, _WIDEST = Fraction(1, 10**10), Fraction(1, 10**3)  # of the rewards' size
_RESOLUTION = Fraction(1, 10**20)  # of the rewards' size; a smaller excess is taken for a tie


def defence_within(
    mdp: MDP,
    aim: Aim,
    box: RewardBounds | None,
    discount: Number | None,
    width: Fraction,
    known: Fraction | None,
) -> Defence:
    goal = RoundedGoal(mdp, aim, discount, "defend")
    excess, errors, unit, witness = _excesses(goal)
    if known is None:
        known = _precision(goal, excess, errors, unit, min(width, goal.size))
    width = min(width, _WIDEST * max(goal.size, known))
    require_float_range(width, *map(abs, box or ()))

    reason = None
    usual = min(_ROOM * goal.size, width / 20)
    attempts = (usual, False), (usual, True), (usual / 100, True), (width / 20, True)
    for room, refine in dict.fromkeys(attempts):
        inset = one_digit(room, math.floor)
        precision = max(known, inset)
        doubt = errors + math.ceil(precision * unit) * goal.sensitivity
        _require_an_attack(goal, excess - errors, unit, precision)
        tight = goal.off_target & (excess + doubt >= 0)
        problem = {"tight": np.flatnonzero(tight).tolist(), "precision": precision}
        problem |= {} if box is None else {"bounds": box}
        try:
            proposal = _Cone(goal, tight, box, precision, inset).propose(width, refine)
            saddle = bracket(goal, proposal, width, "robust/defence-bounds", problem, **witness)
        except Unreached as error:
            reason = error if room == usual else reason
        else:
            pairs = tuple(mdp.pairs[c] for c in np.flatnonzero(tight))
            return Defence(**vars(saddle), tight=pairs, precision=precision)
    raise Unreached(str(reason))


def precision_in_floats(mdp: MDP, aim: Aim, discount: Number | None) -> Fraction:
    """The inferred precision, without exact hitting times. The very nearest ties look exact."""
    goal = RoundedGoal(mdp, aim, discount, "defend")
    excess, errors, unit, _ = _excesses(goal)
    return _precision(goal, excess, errors, unit, None)


def _excesses(goal: RoundedGoal) -> tuple[Longs, Longs, int, dict[str, Any]]:
    """With bounds on their errors, their unit, and the checker's witness for them."""
    errors = (ROUNDING + 2) * (goal.sensitivity + 1)
    unit = power_of_ten(max(errors) / (_RESOLUTION * goal.size))
    gaps, about = goal.gaps(unit)
    potential = goal.target.potential(goal.rewards_in(unit))
    witness = {"target": about, "potential": bias_and_gain((potential.tolist(), unit))}
    return goal.rewards_in(unit) + goal.drift(potential) + gaps, errors, unit, witness


def _shifts(goal: RoundedGoal, excess: Longs, unit: int, choices: Any) -> Floats:
    return np.asarray((excess[choices] / unit).astype(float) / goal.sensitivities(choices))


def _precision(
    goal: RoundedGoal, excess: Longs, errors: Longs, unit: int, width: Fraction | None
) -> Fraction:
    excess = np.where(np.abs(excess) > errors, excess, 0)
    looks_exact = max(excess[goal.off_target], default=0) == 0
    doubt = math.ceil(widest_doubt(goal.mdp, width, looks_exact) * unit)
    near = np.flatnonzero(goal.off_target & (np.abs(excess) <= doubt * goal.sensitivity))
    shifts = list(map(Fraction, _shifts(goal, excess, unit, near)))
    return inferred_precision(goal.mdp, goal.margin, shifts, width)


def _require_an_attack(goal: RoundedGoal, excess: Longs, unit: int, precision: Fraction) -> None:
    short = np.flatnonzero(goal.off_target & (excess > math.ceil(precision * unit)))
    beyond = short[_shifts(goal, excess, unit, short) > 1.01 * float(precision)]
    if len(beyond):
        c = int(beyond[0])
        shortfall = Fraction(excess[c], unit) / Fraction(goal.return_times([c])[0])
        lead = f"about {decimal(goal.margin - shortfall, 12)}"
        raise not_an_attack(goal, c, lead, goal.margin)


class _Cone:
    """In floats, rewards are over `magnitude`. `free` lists the choices that the flow may use."""

    def __init__(
        self,
        goal: RoundedGoal,
        tight: Any,
        box: RewardBounds | None,
        precision: Fraction,
        room: Fraction,
    ) -> None:
        self.goal, self.tight, self.box, self.precision, self.room = (
            goal,
            tight,
            box,
            precision,
            room,
        )
        self.free = np.flatnonzero(tight | ~goal.off_target)
        self.magnitude = max(goal.size, precision)
        self.apex = in_floats(goal.rewards) / float(self.magnitude)
        if box is not None:
            self._require_within(*box)

    def _require_within(self, low: Fraction, high: Fraction) -> None:
        """Off the target the attack only lowers rewards, and only those of tight neighbours."""
        mdp = self.goal.mdp
        for c in np.flatnonzero(self.goal.off_target).tolist():
            r = mdp.reward_vector[c]
            if r - self.precision > high or (r + self.precision < low and not self.tight[c]):
                raise Refusal(
                    "the attack maps no reward within the bounds to the model's: it cannot have"
                    f" moved the one at {self.goal.place(c)} out of them, to {readable(r)}",
                    mdp.nest(
                        Fraction((-1 if r > high else 1) * (k == c)) for k in range(mdp.choices)
                    ),
                )

    def _limits(self, precision: Fraction) -> tuple[Floats, Floats]:
        """On the flow, for rewards within `precision` of apex + flow."""
        assert self.box is not None
        low, high = self.box
        least = float((low - precision) / self.magnitude) - self.apex
        most = float((high + precision) / self.magnitude) - self.apex
        least = np.where(self.goal.off_target, np.maximum(least, 0), least)
        fixed = self.goal.off_target & ~self.tight
        return np.where(fixed, 0, least), np.where(fixed, 0, most)

    def propose(self, width: Fraction, refine: bool) -> Proposal:
        goal, free, inner = self.goal, self.free, self.precision - self.room
        flow = cvxpy.Variable(len(free))
        placed = eye_array(goal.mdp.choices, format="csc")[:, free] @ flow
        lowest = self.apex + placed - float(inner / self.magnitude)
        circulates = goal.matrix[free].T @ flow == 0
        if self.box is None:
            rays = np.flatnonzero(self.tight[free])
            cone = [circulates, flow[rays] >= 0] if len(rays) else [circulates]
            along = self.tight[free] @ flow
            # The policy must gain a little along each ray, or rounding could make it lose. That
            # costs in proportion to how far the worst reward goes, which a first solve shows.
            worst_case(goal, lowest, cone, False)
            slope = float(width / self.magnitude) / (4 * max(along.value, 1))
            play = worst_case(goal, lowest, cone, refine, slope * along)
        else:
            least, most = self._limits(inner)
            reward = cvxpy.Variable(goal.mdp.choices)
            limits = [flow >= least[free], flow <= np.maximum(most, least)[free]]
            floors = [reward >= lowest, reward >= float(self.box[0] / self.magnitude)]
            play = worst_case(goal, reward, [circulates, *limits, *floors], refine)
        prices = circulates.dual_value / goal.mdp.states
        worst, membership = self._member(lowest.value, placed.value)

        def floor(occupancy: Vector) -> tuple[Fraction, Any]:
            if self.box is None:
                return self._floor_without_box(occupancy)
            return self._floor_in_box(occupancy, prices)

        extent = max(map(abs, self.box or [self.magnitude]))
        return Proposal(play, self.magnitude, worst, membership, floor, extent)

    def _member(self, reward: Floats, change: Floats) -> tuple[Vector, dict[str, Any]]:
        """The reward in short decimals, and a flow that is balanced to many more."""
        goal, magnitude = self.goal, self.magnitude
        grid = power_of_ten(10 / self.room)
        scale = math.lcm(grid, *(end.denominator for end in self.box or ()))
        worst = rounded(reward * float(magnitude * grid)) * (scale // grid)
        if self.box is not None:
            worst = np.clip(worst, int(self.box[0] * scale), int(self.box[1] * scale))
        unit = grid * power_of_ten(goal.target.amplification)
        flow = rounded(np.maximum(change, 0) * self.tight * float(magnitude * unit))
        flow[goal.chosen] = goal.target.visits(-goal.balance(flow))
        return (worst.tolist(), scale), {"flow": as_document((flow.tolist(), unit))}

    def _floor_without_box(self, occupancy: Vector) -> tuple[Fraction, Any]:
        masses, whole = occupancy
        potential = self.goal.target.potential(longs(masses)).tolist()
        level = Fraction(float(self.apex @ in_floats(occupancy))) * self.magnitude - self.precision
        return level, bias_and_gain((potential, whole))

    def _floor_in_box(self, occupancy: Vector, prices: Floats) -> tuple[Fraction, Any]:
        assert self.box is not None
        low, precision = float(self.box[0] / self.magnitude), float(self.precision / self.magnitude)
        d, price = in_floats(occupancy), self.goal.matrix @ prices
        least, most = self._limits(self.precision)
        flows = np.array([least, np.clip(low + precision - self.apex, least, most), most])
        level = (
            (d * np.maximum(low, self.apex + flows - precision) + price * flows).min(axis=0).sum()
        )
        whole = occupancy[1]
        potential = rounded(self.goal.with_restarts(prices) * float(whole)).tolist()
        return Fraction(level) * self.magnitude, bias_and_gain((potential, whole))
