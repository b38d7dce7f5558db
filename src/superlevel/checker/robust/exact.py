"""Saddle points over a convex set of rewards, the poisoning attack, and the defence against it."""

from typing import Any

from ..mdp.graphs import check_irreducible
from ..mdp.model import Model, read_model
from ..mdp.restarts import with_restarts
from ..mdp.vectors import read_vector
from ..reading import fields, show
from ..refusal import need
from .attack import RESTARTS, Attack
from .preimage import Preimage
from .reward_sets import RewardSet, read_set
from .saddle import lower_bound, upper_bound


def _saddle(model: Model, measure: str, rewards: RewardSet, lower: Any, upper: Any) -> str:
    low, high = lower_bound(model, rewards, lower), upper_bound(model, rewards, upper)
    both = f"the max-min and the min-max of the {measure} both"
    if low == high:
        return f"{both} equal {show(low)}, which the given policy and reward attain"
    return f"{both} lie from {show(low)} to {show(high)}, at most {show(high - low)} apart"


def minimax(problem: Any, witness: Any) -> str:
    document, listed, *restarts = fields(problem, "problem", "model", "set", optional=RESTARTS)
    lower, upper = fields(witness, "witness", "lower", "upper")
    model, measure = with_restarts(read_model(document), *restarts)
    check_irreducible(model)  # so that a policy and its occupancy determine each other
    rewards = read_set(listed, model.choices)
    return f"over the reward set, {_saddle(model, measure, rewards, lower, upper)}"


def attack(problem: Any, witness: Any) -> str:
    asked = Attack(problem)
    reward, tight = fields(witness, "witness", "reward", "tight")
    poisoned = read_vector(reward, "reward", asked.model.choices)
    Preimage(asked, poisoned, tight).check_member(asked.reward, [])
    change = asked.reward - poisoned
    cost = show(sum((change * change).numerators), change.denominator**2)  # reducing is slow
    return (
        f"the given reward is the nearest under which the target's {asked.measure} beats every"
        f" other deterministic policy's by {show(asked.margin)}; its squared distance is {cost}"
    )


def defence(problem: Any, witness: Any) -> str:
    asked = Attack(problem, optional=("bounds", *RESTARTS))
    tight, lower, upper = fields(witness, "witness", "tight", "lower", "upper")
    rewards = Preimage(asked, asked.reward, tight)
    return (
        f"over all rewards{asked.bounds_in_words()} that the attack with margin"
        f" {show(asked.margin)} maps to the model's,"
        f" {_saddle(asked.model, asked.measure, rewards, lower, upper)}"
    )


def ray(problem: Any, witness: Any) -> str:
    """The preimage is a cone, so it holds the whole ray through any member but its apex."""
    asked = Attack(problem, optional=())
    reward, tight = fields(witness, "witness", "reward", "tight")
    member = read_vector(reward, "reward", asked.model.choices)
    Preimage(asked, asked.reward, tight).check_member(member, [])
    need(not (member - asked.reward).is_zero(), "reward is the poisoned reward itself")
    return (
        "every policy is irreducible, and the attack maps a whole ray of rewards to the model's,"
        " so without a box its preimage is not compact"
    )
