"""Certificates about sets of rewards, read back without the checker; and parts to forge them."""

from itertools import pairwise

from superlevel.robust import Ball, Inequalities, Inequality, Vertices
from superlevel.tabular import MDP
from support import robust_oracle as oracle
from support.soundness import as_number

ZEROS, ONES = [[0, 0], [0, 0]], [[1, 1], [1, 1]]

CUTS = [Inequality([[1, 0], [0, 1]], at_least=1), Inequality([[0, -1], [-2, 0]], at_most="-1/2")]

TRAP = MDP([[[1, 0], [1, 0]], [[0, 1], [0, 1]]]).model_document()


def numbers(vector):
    return [as_number(n) / as_number(vector["denominator"]) for n in vector["numerators"]]


def stated_model(problem):
    """With each state's actions renumbered from 0; and the target in those numbers."""
    model, states = problem["model"], len(problem["model"]["first_choice"]) - 1
    rows = [[0] * states for _ in model["action"]]
    for row, (low, high) in zip(rows, pairwise(model["first_entry"]), strict=True):
        for t, weight in zip(model["successor"][low:high], model["weight"][low:high], strict=True):
            row[t] += weight
    spans = list(pairwise(model["first_choice"]))
    mdp = MDP.from_weights([rows[low:high] for low, high in spans])
    if "rewards" in problem:
        mdp = mdp.with_rewards(mdp.nest(numbers(problem["rewards"])))
    if "initial" in problem:
        mdp = mdp.with_initial(numbers(problem["initial"]))
    named = zip(problem.get("target", ()), spans, strict=False)
    target = [model["action"][low:high].index(a) for a, (low, high) in named]
    return oracle.restarting(mdp, problem.get("discount")), target


def stated_set(mdp, given):
    def table(vector):
        return vector and mdp.nest(numbers(vector))

    if "vertices" in given:
        return Vertices(list(map(table, given["vertices"])))
    if "center" in given:
        norm = {"1": 1, "2": 2, "inf": "inf"}[given["norm"]]
        return Ball(table(given["center"]), as_number(given["radius"]), norm)
    rows = [
        Inequality(
            table(row["coefficients"]), *map(as_number, map(row.get, ("at_least", "at_most")))
        )
        for row in given.get("inequalities", ())
    ]
    return Inequalities(rows, table(given.get("lower")), table(given.get("upper")))


def shows_a_saddle(witness, mdp, rewards):
    lower, upper = witness["lower"], witness["upper"]
    policy = [[x / sum(row) for x in row] for row in mdp.nest(numbers(lower["occupancy"]))]
    low, high = as_number(lower["value"]), as_number(upper["value"])
    return oracle.is_saddle(mdp, rewards, policy, low, numbers(upper["reward"]), high)
