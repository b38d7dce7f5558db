"""Small models, and what path, wall and gap certificates assert, recomputed without the checker."""

import copy
import json
from fractions import Fraction
from itertools import pairwise, product

import pytest

from superlevel import checker
from superlevel.tabular import MDP
from support.enumeration import policy_value
from support.soundness import as_number

REPEAT = MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, [[1, 0], [0, 1]])
CORNERS = ([[1, 0], [0, 0]], [[0, 0], [0, 1]])
STAY_OR_LEAVE = MDP([[[1, 0], [0, 1]], [[0, 1], None]], initial=[1, 0])
TWO_EXITS = MDP(
    [[[1, 0, 0], [0, 0, 1]], [[0, 1, 0], [0, 0, 1]], [[0, 0, 1], None]], initial=["1/2", "1/2", 0]
)
GRID = [Fraction(n, 100) for n in (0, 1, 30, 50, 99, 100)]


def numbers(values):
    return [as_number(value) for value in values]


def vector(document):
    return [n / as_number(document["denominator"]) for n in numbers(document["numerators"])]


def model_of(problem):
    """Actions are numbered by their place in the state."""
    kernel = {key: list(map(int, numbers(values))) for key, values in problem["model"].items()}
    states, rows = len(kernel["first_choice"]) - 1, []
    for low, high in pairwise(kernel["first_entry"]):
        rows.append([0] * states)
        for t, weight in zip(
            kernel["successor"][low:high], kernel["weight"][low:high], strict=True
        ):
            rows[-1][t] += weight
    mdp = MDP.from_weights([rows[low:high] for low, high in pairwise(kernel["first_choice"])])
    uniform = [Fraction(1, states)] * states
    return mdp.with_initial(vector(problem["initial"]) if "initial" in problem else uniform)


def table(mdp, per_choice):
    return mdp.nest(numbers(per_choice))


def value(mdp, policy, reward, discount=None):
    values = policy_value(mdp.with_rewards(reward), policy, discount)
    return sum(p * values[s] for s, p in mdp.initial.items())


def visits(mdp, policy, discount=None):
    """The occupancy, as the return of each indicator reward."""
    indicators = [mdp.nest(int(c == k) for c in range(mdp.choices)) for k in range(mdp.choices)]
    return [value(mdp, policy, r, discount) * (1 - (discount or 0)) for r in indicators]


def grid_policies(mdp):
    rows = [[(1,)] if len(own) == 1 else [(p, 1 - p) for p in GRID] for own in mdp.available]
    return [mdp.nest(p for row in policy for p in row) for policy in product(*rows)]


def refused(certificate, complaint, *changes):
    """Each change is a path into the document, and then the value to put there (None: remove)."""
    document = json.loads(certificate.to_json())
    for *path, key, replacement in changes:
        parent = document
        for step in path:
            parent = parent[step]
        if replacement is None:
            del parent[key]
        else:
            parent[key] = copy.deepcopy(replacement)
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(document)
