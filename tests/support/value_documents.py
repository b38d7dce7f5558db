"""Certificates of the value kinds: read back without the checker, and forged."""

from fractions import Fraction
from itertools import pairwise

from superlevel.tabular import MDP
from support.forging import document
from support.soundness import as_number


def numbers(listed):
    return [as_number(item) for item in listed]


def read_model(problem):
    lists = {name: list(map(int, numbers(listed))) for name, listed in problem["model"].items()}
    rows = []
    for low, high in pairwise(lists["first_entry"]):
        row, weights = {}, lists["weight"][low:high]
        for t, weight in zip(lists["successor"][low:high], weights, strict=True):
            row[t] = row.get(t, 0) + Fraction(weight, sum(weights))
        rows.append(row)
    spans = [slice(*ends) for ends in pairwise(lists["first_choice"])]
    given = problem.get("rewards", {"numerators": [0] * len(rows), "denominator": 1})
    rewards = [n / as_number(given["denominator"]) for n in numbers(given["numerators"])]
    mdp = MDP([rows[span] for span in spans], [rewards[span] for span in spans])
    if "policy" not in problem:
        return mdp, spans, None
    own = [numbers(problem["policy"])[span] for span in spans]
    return mdp, spans, [[w / sum(row) for w in row] + [0] * (mdp.actions - len(row)) for row in own]


def forged(mdp, witness, kind="value/gain", **problem):
    stated = {"model": mdp.model_document(), "rewards": mdp.rewards_document(), "objective": "max"}
    problem = {key: item for key, item in (stated | problem).items() if item is not None}
    witness = {"denominator": 1} | witness
    return document(kind, problem, witness)
