"""The two halves of a saddle point. Max-min is never above min-max, so they enclose both."""

from fractions import Fraction
from typing import Any

from ..mdp.bellman import advantage_ratios
from ..mdp.flows import check_balance
from ..mdp.model import Model
from ..mdp.vectors import read_distribution, read_vector
from ..reading import fields, rational
from ..refusal import need
from .reward_sets import RewardSet


def lower_bound(model: Model, rewards: RewardSet, witness: Any) -> Fraction:
    """A return that the policy of an occupancy earns at least, under every reward in the set."""
    occupancy, multipliers, value = fields(witness, "lower", "occupancy", "multipliers", "value")
    occupancy = read_distribution(occupancy, "occupancy", model.choices)
    check_balance(model, occupancy, "occupancy")
    return claimed_floor(value, rewards.floor(occupancy, multipliers))


def claimed_floor(value: Any, floor: Fraction) -> Fraction:
    claimed = rational(value, "lower.value")
    need(claimed <= floor, "the policy may earn below lower.value")
    return claimed


def upper_bound(model: Model, rewards: RewardSet, witness: Any, proof: str = "mixture") -> Fraction:
    """A return that no policy exceeds under one reward, which the field `proof` puts in the set."""
    reward, membership, bias, value = fields(witness, "upper", "reward", proof, "bias", "value")
    reward, gain = read_vector(reward, "reward", model.choices), rational(value, "upper.value")
    rewards.check_member(reward, membership)
    ratios, _ = advantage_ratios(model, reward, read_vector(bias, "bias", model.states), gain)
    need(all(numerator <= 0 for numerator, _ in ratios), "a policy may beat upper.value")
    return gain
