"""Paths between two policies, for all of their points: for all rewards at once, or for one."""

from itertools import pairwise
from typing import Any

from .. import meter
from ..reading import discount_factor, fields, integers, items, show
from ..refusal import need
from .bellman import multichain_residuals
from .chain import chain_of, read_mixes
from .flows import check_balance
from .graphs import all_reach, graph_of
from .model import read_model
from .policies import read_ends, read_policy, sums_by_state
from .restarts import read_start, start_in_words, with_restarts
from .vectors import Vector, read_rationals, read_vector


def segment(problem: Any, witness: Any) -> str:
    """Every policy on the path reaches a state that both ends visit, so it has one stationary
    distribution. Flow balance is linear, so that one is the mixture of theirs.
    """
    document, policies, discount, initial = fields(
        problem, "problem", "model", "policies", optional=("discount", "initial")
    )
    [listed] = fields(witness, "witness", "masses")
    model = read_model(document)
    masses = [integers(item, "masses", model.states) for item in items(listed, "masses", 2)]
    shared = [s for s in range(model.states) if masses[0][s] and masses[1][s]]
    need(len(shared) > 0, "no state has mass under both policies")
    for policy, mass in zip(items(policies, "policies", 2), masses, strict=True):
        chain, _ = with_restarts(chain_of(model, read_mixes(model, policy)), discount, initial)
        need(min(mass) >= 0, "masses must not be negative")
        check_balance(chain, Vector(mass), "a list of masses")
        if discount is None:  # with restarts, every state reaches all that have mass
            anchored = all_reach(shared[:1], graph_of(chain))
            need(anchored, f"a policy does not reach state {shared[0]} from every state")

    measure = "average reward"
    if discount is not None:
        factor = show(discount_factor(discount))
        measure = f"value at discount {factor} from {start_in_words(initial)}"
    route = "the path of Theorem 1"
    if unvisited := model.states - len(shared):
        route += f", with the states that an end never visits ({unvisited} of {model.states})"
        route += " moved apart,"
    return (
        f"{route} joins the two policies continuously, and its occupancy stays on the segment "
        f"between theirs; so for every reward, its {measure} never falls below the worse end's"
    )


def ascent(problem: Any, witness: Any) -> str:
    """Residuals are linear in the policy, so a bound at both ends of an edge holds all along it."""
    document, rewards, policies, initial = fields(
        problem, "problem", "model", "rewards", "policies", optional=("initial",)
    )
    proofs, corners, edges = fields(witness, "witness", "occupancies", "corners", "edges")
    model = read_model(document)
    start, reward = (
        read_start(initial, model.states),
        read_vector(rewards, "rewards", model.choices),
    )
    (first, last), occupancies = read_ends(model, start, policies, proofs)
    level = min(reward @ occupancy for occupancy in occupancies)
    corners = [read_policy(model, c, "a corner") for c in meter.paced(items(corners, "corners"))]
    joined = (corners[0] - first).is_zero() and (corners[-1] - last).is_zero()
    need(joined, "the corners do not join the two policies")
    edges = items(edges, "edges", len(corners) - 1)
    for ends, edge in zip(pairwise(corners), meter.paced(edges), strict=True):
        listed = fields(edge, "an edge", "gain", "bias")
        gain, bias = (read_rationals(x, "an edge's gain or bias", model.states) for x in listed)
        need(start @ gain >= level, "an edge's gain is below the worse end's")
        for residuals in multichain_residuals(model, reward, gain, bias):
            for policy in ends:
                means = sums_by_state(model, policy * residuals)
                need(min(means) >= 0, "an edge breaks a Bellman inequality")
    return (
        "a path of straight edges joins the two policies, and its average reward from "
        f"{start_in_words(initial)}, under the given rewards, never falls below the worse end's, "
        f"{show(level)}"
    )
