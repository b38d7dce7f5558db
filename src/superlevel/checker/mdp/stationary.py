"""Every stationary distribution of a given policy."""

from typing import Any

from ..reading import fields, integers, items, show
from ..refusal import need
from .chain import chain_of, read_mixes
from .flows import check_balance
from .graphs import all_reach, graph_of, reached
from .model import read_model
from .vectors import Vector


def stationary(problem: Any, witness: Any) -> str:
    """A stationary distribution is 0 at transient states. So a state with mass is recurrent, and
    what it reaches is one recurrent class. A further class could reach none of those listed.
    """
    document, policy = fields(problem, "problem", "model", "policy")
    [listed] = fields(witness, "witness", "classes")
    model = read_model(document)
    chain = chain_of(model, read_mixes(model, policy))
    graph, states = graph_of(chain), range(chain.states)
    classes, mass = [], [0] * chain.states
    for k, item in enumerate(items(listed, "classes")):
        where = f"classes[{k}]"
        members, masses = fields(item, where, "states", "masses")
        members = integers(members, f"{where}.states")
        masses = integers(masses, f"{where}.masses", len(members))
        need(members[0] in states, f"{where} names a state that does not exist")
        need(members == sorted(reached(members[:1], graph)), f"{where} is not one closed class")
        need(not any(mass[s] for s in members), f"{where} repeats a class")
        need(min(masses) > 0, f"{where}.masses must be positive")
        for s, x in zip(members, masses, strict=True):
            mass[s] = x
        classes.append(members)
    # The classes are closed and disjoint, so each is balanced if they all are together.
    flow = Vector(mass) * Vector([chain.total(s) for s in states])
    check_balance(chain, flow, "a class")
    need(all_reach([members[0] for members in classes], graph), "a recurrent class is missing")

    shown = [_in_words(members, flow.numerators) for members in classes[:3]]
    if len(classes) == 1:
        return f"the policy has exactly one stationary distribution: {shown[0]}"
    return (
        f"the policy has {len(classes)} recurrent classes, and its stationary distributions are the"
        f" mixtures of {', '.join(shown)}{', ...' if len(classes) > 3 else ''}"
    )


def _in_words(members: list[int], flow: list[int]) -> str:
    whole = sum(flow[s] for s in members)
    first = [f"{show(flow[s], whole)} at state {s}" for s in members[:4]]
    return f"({', '.join(first)}{', ...' if len(members) > 4 else ''})"
