"""Paths between two policies, for all of their points: for all rewards at once, or for one."""

from fractions import Fraction
from itertools import pairwise, product
from typing import Any

from ..meter import common_multiple, need_memory
from ..reading import fields, integers, items, rationals, show
from ..refusal import need
from .chain import mixed_row, mixture
from .families import dot, excess, need_occupancy, need_steps
from .flows import restart_terms, start_of
from .graphs import all_reach
from .model import Model


def segment(problem: Any, witness: Any) -> str:
    kernel, ends, discount, initial = fields(
        problem, "problem", "model", "policies", optional=("discount", "initial")
    )
    model = Model(kernel)
    factor, start, whole, _ = restart_terms(model.states, discount, initial)
    chains = [[mixed_row(model, m) for m in mixture(model, p)] for p in items(ends, "policies", 2)]
    listed = items(fields(witness, "witness", "masses")[0], "masses", 2)
    masses = [integers(item, "masses", model.states) for item in listed]
    shared = [s for s, pair in enumerate(zip(*masses, strict=True)) if all(pair)]
    need(len(shared) > 0, "no state has mass under both policies")
    for rows, mass in zip(chains, masses, strict=True):
        need(min(mass) >= 0, "masses must not be negative")
        common = common_multiple((sum(row.values()) for row in rows), model.states)
        need_memory(model.states, (max(mass) * factor.denominator * whole).bit_length())
        inflow = [0] * model.states
        for s, row in enumerate(rows):
            unit = mass[s] * (common // sum(row.values()))
            for t, weight in row.items():
                inflow[t] += unit * weight
        outflow = [x * common for x in mass]
        restarts = (factor.denominator - factor.numerator) * sum(outflow)
        for s, (into, out) in enumerate(zip(inflow, outflow, strict=True)):
            net = (factor.denominator * out - factor.numerator * into) * whole
            need(net == restarts * start[s], f"masses break flow balance in state {s}")
        anchored = factor < 1 or all_reach(shared[:1], rows)
        need(anchored, f"a policy does not reach state {shared[0]} from every state")
    origin = "a uniform" if initial is None else "the given"
    discounted = f"value at discount {show(factor)} from {origin} start"
    measure = "average reward" if factor == 1 else discounted
    route = "the path of Theorem 1"
    if len(shared) < model.states:
        route += f", with the states that an end never visits ({model.states - len(shared)} of "
        route += f"{model.states}) moved apart,"
    return (
        f"{route} joins the two policies continuously, and its occupancy stays on the segment "
        f"between theirs; so for every reward, its {measure} never falls below the worse end's"
    )


def ascent(problem: Any, witness: Any) -> str:
    """If Pg >= g and r + Ph >= g + h at both ends of an edge, all its policies gain at least g."""
    kernel, listed, ends, initial = fields(
        problem, "problem", "model", "rewards", "policies", optional=("initial",)
    )
    proofs, route, edges = fields(witness, "witness", "occupancies", "corners", "edges")
    model = Model(kernel)
    shares, whole = start_of(model.states, initial)
    start, rewards = [Fraction(share, whole) for share in shares], model.rewards(listed)
    need_steps(4 * len(items(route, "corners")) * (len(model.weight) + model.choices))
    policies = [model.policy(item, "a policy") for item in items(ends, "policies", 2)]
    corners = [model.policy(item, "a corner") for item in route]
    need([corners[0], corners[-1]] == policies, "the corners do not join the two policies")
    level = min(
        dot(rewards, need_occupancy(model, start, policy, proof, "an occupancy"))
        for policy, proof in zip(policies, items(proofs, "occupancies", 2), strict=True)
    )
    for pair, edge in zip(pairwise(corners), items(edges, "edges", len(corners) - 1), strict=True):
        vectors = fields(edge, "an edge", "gain", "bias")
        gain, bias = (rationals(item, "an edge's gain or bias", model.states) for item in vectors)
        need(dot(start, gain) >= level, "an edge's gain is below the worse end's")
        drift = excess(model, [Fraction()] * model.choices, gain, [Fraction()] * model.states)
        for policy, terms in product(pair, (drift, excess(model, rewards, bias, gain))):
            means = (dot(policy[a:b], terms[a:b]) for a, b in pairwise(model.first_choice))
            need(min(means) >= 0, "an edge breaks a Bellman inequality")
    origin = "a uniform" if initial is None else "the given"
    return (
        f"a path of straight edges joins the two policies, and its average reward from {origin} "
        f"start, under the given rewards, never falls below the worse end's, {show(level)}"
    )
