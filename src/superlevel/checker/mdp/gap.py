"""The minimax equality fails: max-min is at most one number, and min-max at least a larger one."""

from itertools import islice
from typing import Any

from .. import meter
from ..reading import counted, fields, index, items, rational, show
from ..refusal import need
from .cover import EVERY_PROBABILITY, Family
from .flows import long_run_occupancy
from .graphs import deterministic_policies
from .model import read_model
from .policies import check_alike, kept_assumptions, read_aliased, read_policy
from .restarts import read_start
from .vectors import combination, read_probabilities, read_rationals, vector_of


def minimax(problem: Any, witness: Any) -> str:
    names = ("model", "vertices", "convex", "deterministic")
    document, vertices, convex, deterministic, aliased, initial = fields(
        problem, "problem", *names, optional=("aliased", "initial")
    )
    policies, mixture, bound, cover, tied = fields(
        witness, "witness", "policies", "mixture", "bound", optional=("cover", "tied")
    )
    need(type(convex) is type(deterministic) is bool, "convex and deterministic are true or false")
    model = read_model(document)
    kept, start = kept_assumptions(model, initial), read_start(initial, model.states)
    vertices = [read_rationals(x, "a vertex", model.choices) for x in items(vertices, "vertices")]
    aliased = [] if aliased is None else read_aliased(model, aliased)
    supports, returns = [], []  # of each listed policy; it has a return for each vertex
    for item in meter.paced(items(policies, "policies")):
        probabilities, proof = fields(item, "a policy", "policy", "occupancy")
        policy = read_policy(model, probabilities)
        check_alike(model, policy, aliased)
        occupancy = long_run_occupancy(model, start, policy, proof)
        supports.append(tuple(choice for choice, share in enumerate(policy.numerators) if share))
        returns.append(vector_of(vertex @ occupancy for vertex in vertices))

    upper = rational(bound, "bound")
    need(tied is None or not (aliased or deterministic), "this problem takes no tied choice")
    if deterministic:
        need(cover is None, "this problem takes no cover")
        every = list(islice(deterministic_policies(model), len(supports) + 1))
        need(supports == every, "list every deterministic policy, in order")
        worst_cases = [row.min() for row in returns]
        need(max(worst_cases) <= upper, "some policy beats the bound under every reward")
    else:
        # Every allowed policy is in this family: a lone choice always ties with itself.
        choices = [model.first_choice[s] for s in aliased]
        if tied is not None:
            choices = [index(tied, "tied", model.choices)]
        Family(model, start, choices).check_cover(EVERY_PROBABILITY, vertices, upper, cover)

    mixture = read_probabilities(mixture, "mixture", len(returns))
    if convex:  # against any reward, a best reply does as well as a lottery among policies
        lower = combination(mixture, returns).min()
    else:
        lower = min(max(row[k] for row in returns) for k in range(len(vertices)))
    need(upper < lower, "the two bounds leave no gap")
    seeing = f" that act alike in the {len(aliased)} aliased states" if aliased else ""
    return (
        f"The minimax equality fails over {'deterministic' if deterministic else 'stochastic'} "
        f"policies{seeing} and {'the convex hull' if convex else 'the set'} of "
        f"{counted(len(vertices), 'reward')}: max-min is at most {show(upper)}, and min-max is at "
        f"least {show(lower)}. In this model {kept}."
    )
