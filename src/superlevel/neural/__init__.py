"""Exact leaky-ReLU softmax policy networks, and certified paths between them."""

from superlevel.exact.matrices import Matrix
from superlevel.neural.balls import Bounds, softmax
from superlevel.neural.conditions import equal_features, obstacle
from superlevel.neural.equilibrium import NetworkSaddle, minimax, monotone_gap, unattained
from superlevel.neural.exchange import Polygon, connect_full_rank
from superlevel.neural.lemmas import (
    repair_ranks,
    replace_first_layer,
    settle_first_layer,
    solve_first_layer,
    spread_first_layer,
)
from superlevel.neural.network import Network, one_hot
from superlevel.neural.path import NetworkPath, Profile, connect
from superlevel.neural.returns import occupancy_balls, policy, value
from superlevel.neural.walk import Walk
from superlevel.neural.walls import NetworkWall, find_wall, unreachable

__all__ = [
    "Bounds",
    "Matrix",
    "Network",
    "NetworkPath",
    "NetworkSaddle",
    "NetworkWall",
    "Polygon",
    "Profile",
    "Walk",
    "connect",
    "connect_full_rank",
    "equal_features",
    "find_wall",
    "minimax",
    "monotone_gap",
    "obstacle",
    "occupancy_balls",
    "one_hot",
    "policy",
    "repair_ranks",
    "replace_first_layer",
    "settle_first_layer",
    "softmax",
    "solve_first_layer",
    "spread_first_layer",
    "unattained",
    "unreachable",
    "value",
]
