"""Certified saddle points of robust reinforcement learning, reward poisoning, and its defence."""

from superlevel.robust.answers import Attack, Defence, Saddle
from superlevel.robust.equilibrium import minimax
from superlevel.robust.kernel import Refusal
from superlevel.robust.poisoning import attack, defend
from superlevel.robust.reward_sets import Ball, Box, Inequalities, Inequality, RewardSet, Vertices

__all__ = [
    "Attack",
    "Ball",
    "Box",
    "Defence",
    "Inequalities",
    "Inequality",
    "Refusal",
    "RewardSet",
    "Saddle",
    "Vertices",
    "attack",
    "defend",
    "minimax",
]
