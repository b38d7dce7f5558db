"""Minimax, attack and defence between two bounds, from witnesses that are only nearly exact."""

from fractions import Fraction
from typing import Any

from ..mdp.model import Model, read_model
from ..mdp.restarts import with_restarts
from ..mdp.vectors import Vector, read_distribution, read_vector
from ..reading import counted, fields, rational, show
from ..refusal import need
from .attack import RESTARTS, Attack
from .near_preimage import NearPreimage, RoundedTarget
from .reward_sets import read_set
from .rounding import imbalance, steps_home
from .saddle import claimed_floor, upper_bound

_LOWER = ("occupancy", "home", "multipliers", "value")


def _near_occupancy(model: Model, flow: Any, home: Any) -> tuple[Vector, Fraction]:
    """A distribution, and a bound on its 1-norm distance from the occupancy of its own policy."""
    flow = read_distribution(flow, "occupancy", model.choices)
    steps = steps_home(model, flow.numerators, home)
    return flow, imbalance(model, flow.numerators, steps) / flow.denominator


def _both_lie(measure: str, low: Fraction, high: Fraction) -> str:
    return (
        f"the max-min and the min-max of the {measure} both lie from {show(low)} to {show(high)},"
        " and the given policy earns at least the first"
    )


def minimax_bounds(problem: Any, witness: Any) -> str:
    document, listed, *restarts = fields(problem, "problem", "model", "set", optional=RESTARTS)
    lower, upper = fields(witness, "witness", "lower", "upper")
    model, measure = with_restarts(read_model(document), *restarts)
    rewards = read_set(listed, model.choices)
    flow, home, multipliers, value = fields(lower, "lower", *_LOWER)
    occupancy, distance = _near_occupancy(model, flow, home)
    floor = rewards.floor(occupancy, multipliers) - distance * rewards.largest_entry()
    low, high = claimed_floor(value, floor), upper_bound(model, rewards, upper)
    return f"over the reward set, {_both_lie(measure, low, high)}"


def attack_bounds(problem: Any, witness: Any) -> str:
    asked = Attack(problem)
    names = ("target", "reward", "potential", "lower")
    target, reward, potential, lower = fields(witness, "witness", *names)
    target, others = RoundedTarget(asked, target), asked.others
    poisoned = read_vector(reward, "reward", asked.model.choices)
    lows, highs = target.excesses(poisoned, potential, Fraction(0))
    need(all(highs.numerators[c] <= 0 for c in others), "the target may not win by the margin")

    # The balanced flow that agrees with the change off the target is a point of the dual program.
    change = asked.reward - poisoned
    need(all(change.numerators[c] >= 0 for c in others), "a reward off the target is raised")
    cost, slackness = change @ change, change.take(others) @ lows.take(others)
    distance = target.distance_to_balance(change.numerators) / change.denominator
    dual = cost + 2 * slackness - distance**2
    lower = rational(lower, "lower")
    need(lower <= dual or lower <= 0, "a reward nearer than lower may serve")
    return (
        f"under the given reward, the target's {asked.measure} beats every other deterministic"
        f" policy's by at least {show(asked.margin)}; its squared distance is {show(cost)}, and"
        f" that of every such reward is at least {show(lower)}"
    )


def defence_bounds(problem: Any, witness: Any) -> str:
    asked = Attack(problem, "tight", "precision", optional=("bounds", *RESTARTS))
    names = ("target", "potential", "lower", "upper")
    target, potential, lower, upper = fields(witness, "witness", *names)
    target = RoundedTarget(asked, target)
    rewards = NearPreimage(target, problem["tight"], problem["precision"], potential)
    flow, home, multipliers, value = fields(lower, "lower", *_LOWER)
    occupancy, distance = _near_occupancy(asked.model, flow, home)
    low = claimed_floor(value, rewards.floor(occupancy, multipliers, distance))
    high = upper_bound(asked.model, rewards, upper, proof="flow")
    bounds = asked.bounds_in_words()
    return (
        f"every reward{bounds} that the attack with margin {show(asked.margin)} maps to within"
        f" {show(rewards.radius)} of the model's, in each entry, lies as near to the cone of the"
        f" {counted(len(rewards.tight), 'listed neighbour')}; over all rewards{bounds} that lie so"
        f" near, {_both_lie(asked.measure, low, high)}"
    )
