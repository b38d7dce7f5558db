"""The minimax equality fails: max-min is at most one number, and min-max at least a larger one."""

from fractions import Fraction
from typing import Any

from ..reading import counted, fields, index, items, need_distribution, rational, rationals, show
from ..refusal import need
from .families import (
    aliased_choices,
    deterministic_policies,
    dot,
    kept_assumptions,
    need_alike,
    need_cover,
    need_occupancy,
    need_steps,
)
from .model import Model


def minimax(problem: Any, witness: Any) -> str:
    names = ("model", "vertices", "convex", "deterministic")
    kernel, listed, convex, deterministic, alike, initial = fields(
        problem, "problem", *names, optional=("aliased", "initial")
    )
    played, shares, bound, cover, tied = fields(
        witness, "witness", "policies", "mixture", "bound", optional=("cover", "tied")
    )
    need(type(convex) is type(deterministic) is bool, "convex and deterministic are true or false")
    model = Model(kernel)
    start, kept = kept_assumptions(model, initial)
    vertices = [rationals(item, "a vertex", model.choices) for item in items(listed, "vertices")]
    firsts = [] if alike is None else aliased_choices(model, alike)
    need_steps(len(items(played, "policies")) * (len(model.weight) + model.choices * len(vertices)))
    supports, returns = [], []
    for item in played:
        probabilities, proof = fields(item, "a policy", "policy", "occupancy")
        policy = model.policy(probabilities, "a policy")
        need_alike(model, policy, firsts, "a policy")
        occupancy = need_occupancy(model, start, policy, proof, "an occupancy")
        supports.append(tuple(choice for choice, share in enumerate(policy) if share))
        returns.append([dot(vertex, occupancy) for vertex in vertices])

    upper = rational(bound, "bound")
    need(tied is None or not (firsts or deterministic), "this problem takes no tied choice")
    if deterministic:
        need(cover is None, "this problem takes no cover")
        need(supports == deterministic_policies(model), "list every deterministic policy, in order")
        need(max(map(min, returns)) <= upper, "some policy beats the bound under every reward")
    else:
        # One choice is tied to itself in every policy; aliased states tie their first choices.
        own = [] if tied is None else [index(tied, "tied", model.choices)]
        span = (Fraction(0), Fraction(1))
        need_cover(model, firsts or own, span, vertices, upper, cover, start=start)

    mixture = rationals(shares, "mixture", len(returns))
    need_distribution(mixture, "mixture")
    columns = zip(*returns, strict=True)
    lower = min(dot(mixture, column) if convex else max(column) for column in columns)
    need(upper < lower, "the two bounds leave no gap")
    seeing = f" that act alike in the {len(firsts)} aliased states" if firsts else ""
    return (
        f"The minimax equality fails over {'deterministic' if deterministic else 'stochastic'} "
        f"policies{seeing} and {'the convex hull' if convex else 'the set'} of "
        f"{counted(len(vertices), 'reward')}: max-min is at most {show(upper)}, and min-max is at "
        f"least {show(lower)}. In this model {kept}."
    )
