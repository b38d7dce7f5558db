"""Saddle points over a convex set of rewards, the poisoning attack, and the defence against it."""

from fractions import Fraction
from operator import ne, sub
from typing import Any

from ..mdp.flows import advantages, aligned, need_circulation, restarted
from ..mdp.graphs import need_always_irreducible
from ..mdp.model import Model
from ..reading import distribution, fields, rational, rationals, show, vector
from ..refusal import need
from .poisoning import Preimage
from .reward_sets import RewardSet, read_set

_DISCOUNT = ("discount", "initial")
_POISONING = ("model", "rewards", "target", "margin")


def floor(model: Model, rewards: RewardSet | Preimage, witness: Any) -> Fraction:
    """A return that the policy of an occupancy earns at least, under every reward in the set."""
    flow, multipliers, value = fields(witness, "lower", "occupancy", "multipliers", "value")
    occupancy = distribution(flow, "occupancy", model.choices)
    lower = rational(value, "lower.value")
    need_circulation(model, occupancy[0], "occupancy")
    need(rewards.floor(occupancy, multipliers) >= lower, "the policy may earn below lower.value")
    return lower


def ceiling(model: Model, rewards: RewardSet | Preimage, witness: Any) -> Fraction:
    """A return that no policy exceeds, under one reward in the set."""
    worst, mixture, bias, value = fields(witness, "upper", "reward", "mixture", "bias", "value")
    reward, upper = vector(worst, "reward", model.choices), rational(value, "upper.value")
    rewards.need_member(reward, mixture)
    need(max(advantages(model, reward, bias, upper)[0]) <= 0, "a policy may beat upper.value")
    return upper


def _irreducible(document: Any, discount: Any, initial: Any) -> tuple[Model, str]:
    model, measure = restarted(document, discount, initial)
    need_always_irreducible(model)
    return model, measure


def _saddle(model: Model, rewards: RewardSet | Preimage, lower: Any, upper: Any) -> str:
    low, high = floor(model, rewards, lower), ceiling(model, rewards, upper)
    if low == high:
        return f"both equal {show(low)}, which the given policy and reward attain"
    return f"both lie from {show(low)} to {show(high)}, at most {show(high - low)} apart"


def minimax(problem: Any, witness: Any) -> str:
    document, listed, *discount = fields(problem, "problem", "model", "set", optional=_DISCOUNT)
    model, measure = _irreducible(document, *discount)
    halves = fields(witness, "witness", "lower", "upper")
    value = _saddle(model, read_set(listed, model.choices), *halves)
    return f"over the reward set, the max-min and the min-max of the {measure} {value}"


def attack(problem: Any, witness: Any) -> str:
    document, given, *goal, g, start = fields(problem, "problem", *_POISONING, optional=_DISCOUNT)
    model, measure = _irreducible(document, g, start)
    found, tight = fields(witness, "witness", "reward", "tight")
    true, poisoned = vector(given, "rewards", model.choices), vector(found, "reward", model.choices)
    Preimage(model, poisoned, goal[0], goal[1], None, tight).need_member(true, [])
    sides, scale = aligned(true, poisoned)
    cost = show(sum(x * x for x in map(sub, *sides)), scale * scale)
    return (
        f"the given reward is the nearest under which the target's {measure} beats every other"
        f" deterministic policy's by {show(rational(goal[1], 'margin'))}; its squared distance"
        f" is {cost}"
    )


def defence(problem: Any, witness: Any) -> str:
    document, given, target, margin, bounds, *discount = fields(
        problem, "problem", *_POISONING, optional=("bounds", *_DISCOUNT)
    )
    model, measure = _irreducible(document, *discount)
    tight, *halves = fields(witness, "witness", "tight", "lower", "upper")
    poisoned = vector(given, "rewards", model.choices)
    value = _saddle(model, Preimage(model, poisoned, target, margin, bounds, tight), *halves)
    box = "" if bounds is None else " from {} to {}".format(*map(show, rationals(bounds, "bounds")))
    return (
        f"over all rewards{box} that the attack with margin {show(rational(margin, 'margin'))}"
        f" maps to the model's, the max-min and the min-max of the {measure} {value}"
    )


def ray(problem: Any, witness: Any) -> str:
    document, given, target, margin = fields(problem, "problem", *_POISONING)
    model, _ = _irreducible(document, None, None)
    found, tight = fields(witness, "witness", "reward", "tight")
    poisoned = vector(given, "rewards", model.choices)
    other = vector(found, "reward", model.choices)
    Preimage(model, poisoned, target, margin, None, tight).need_member(other, [])
    need(ne(*aligned(other, poisoned)[0]), "reward is the poisoned reward itself")
    return (
        "every policy is irreducible, and the attack maps a whole ray of rewards to the model's,"
        " so without a box its preimage is not compact"
    )
