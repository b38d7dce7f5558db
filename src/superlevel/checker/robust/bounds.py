"""Minimax, attack and defence between two bounds, from witnesses that are only nearly exact."""

from fractions import Fraction
from operator import sub
from typing import Any

from ..mdp.flows import aligned, inner, single
from ..reading import Vector, counted, distribution, fields, rational, show, vector
from ..refusal import need
from .reward_sets import read_set
from .rounded_flows import Kernel
from .rounded_poisoning import BlurredCone, Target, irreducible_kernel

_DISCOUNT = ("discount", "initial")
_POISONING = ("model", "rewards", "target", "margin")


def _near_occupancy(kernel: Kernel, flow: Any, home: Any) -> tuple[Vector, Fraction]:
    """A distribution, and a bound on its 1-norm distance from the occupancy of its own policy."""
    masses, whole = distribution(flow, "occupancy", kernel.model.choices)
    steps = kernel.steps_home(masses, home)
    return (masses, whole), Fraction(kernel.imbalance(masses, steps), whole)


def _ceiling(kernel: Kernel, reward: Vector, bias: Any, value: Any) -> Fraction:
    upper = rational(value, "upper.value")
    (r, h, [g]), _ = aligned(reward, vector(bias, "bias", kernel.model.states), single(upper))
    need(max(kernel.advantages(r, h, g)) < 0, "a policy may beat upper.value")
    return upper


def _both_lie(kernel: Kernel, low: Fraction, high: Fraction) -> str:
    return (
        f"the max-min and the min-max of the {kernel.measure} both lie from {show(low)} to"
        f" {show(high)}, and the given policy earns at least the first"
    )


def minimax_bounds(problem: Any, witness: Any) -> str:
    document, listed, *discount = fields(problem, "problem", "model", "set", optional=_DISCOUNT)
    kernel = Kernel(document, *discount)
    rewards = read_set(listed, kernel.model.choices)
    lower, upper = fields(witness, "witness", "lower", "upper")

    names = ("occupancy", "home", "multipliers", "value")
    flow, home, multipliers, value = fields(lower, "lower", *names)
    occupancy, distance = _near_occupancy(kernel, flow, home)
    floor = rewards.floor(occupancy, multipliers) - distance * rewards.reach()
    low = rational(value, "lower.value")
    need(floor >= low, "the policy may earn below lower.value")

    worst, mixture, bias, value = fields(upper, "upper", "reward", "mixture", "bias", "value")
    reward = vector(worst, "reward", kernel.model.choices)
    rewards.need_member(reward, mixture)
    return f"over the reward set, {_both_lie(kernel, low, _ceiling(kernel, reward, bias, value))}"


def attack_bounds(problem: Any, witness: Any) -> str:
    document, given, actions, margin, *discount = fields(
        problem, "problem", *_POISONING, optional=_DISCOUNT
    )
    kernel = irreducible_kernel(document, *discount)
    about, found, potential, value = fields(
        witness, "witness", "target", "reward", "potential", "lower"
    )
    target, size = Target(kernel, actions, margin, about), kernel.model.choices
    poisoned = vector(found, "reward", size)
    lows, highs, scale = target.excesses(poisoned, potential, Fraction(0))
    need(all(highs[c] <= 0 for c in target.others), "the target may not win by the margin")

    sides, unit = aligned(vector(given, "rewards", size), poisoned)
    flow = list(map(sub, *sides))
    need(all(flow[c] >= 0 for c in target.others), "a reward off the target is raised")
    cost = inner((flow, unit), (flow, unit))
    slackness = Fraction(sum(flow[c] * lows[c] for c in target.others), unit * scale)
    dual = cost + 2 * slackness - Fraction(target.leak(flow), unit) ** 2
    lower = rational(value, "lower")
    need(lower <= max(dual, Fraction(0)), "a reward nearer than lower may serve")
    return (
        f"under the given reward, the target's {kernel.measure} beats every other deterministic"
        f" policy's by at least {show(target.margin)}; its squared distance is {show(cost)}, and"
        f" that of every such reward is at least {show(lower)}"
    )


def defence_bounds(problem: Any, witness: Any) -> str:
    document, given, actions, margin, tight, precision, bounds, *discount = fields(
        problem, "problem", *_POISONING, "tight", "precision", optional=("bounds", *_DISCOUNT)
    )
    kernel = irreducible_kernel(document, *discount)
    about, potential, lower, upper = fields(
        witness, "witness", "target", "potential", "lower", "upper"
    )
    target = Target(kernel, actions, margin, about)
    cone = BlurredCone(target, given, tight, precision, bounds, potential)

    names = ("occupancy", "home", "multipliers", "value")
    flow, home, multipliers, value = fields(lower, "lower", *names)
    floor = cone.floor(*_near_occupancy(kernel, flow, home), multipliers)
    low = rational(value, "lower.value")
    need(floor >= low, "the policy may earn below lower.value")

    worst, change, bias, value = fields(upper, "upper", "reward", "flow", "bias", "value")
    reward = vector(worst, "reward", kernel.model.choices)
    cone.need_member(reward, change)
    high = _ceiling(kernel, reward, bias, value)

    box = "" if cone.box is None else " from {} to {}".format(*map(show, cone.box))
    return (
        f"every reward{box} that the attack with margin {show(target.margin)} maps to within"
        f" {show(cone.blur)} of the model's, in each entry, lies as near to the cone of the"
        f" {counted(len(cone.tight), 'listed neighbour')}; over all rewards{box} that lie so near,"
        f" {_both_lie(kernel, low, high)}"
    )
