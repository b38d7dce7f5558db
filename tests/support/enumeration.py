"""An oracle for tiny models that shares nothing with the solver: dense algebra on every policy."""

import itertools
import math
import operator
import random
from fractions import Fraction

from superlevel.tabular import MDP


def any_solution(matrix, right):
    """Gauss-Jordan elimination on a consistent system, with free unknowns at 0."""
    rows = [[*map(Fraction, row), Fraction(b)] for row, b in zip(matrix, right, strict=True)]
    pivots = []
    for j in range(len(matrix[0])):
        k = len(pivots)
        i = next((i for i in range(k, len(rows)) if rows[i][j]), None)
        if i is None:
            continue
        rows[i], rows[k] = rows[k], rows[i]
        rows[k] = [x / rows[k][j] for x in rows[k]]
        for i, row in enumerate(rows):
            if i != k and row[j]:
                rows[i] = [x - row[j] * y for x, y in zip(row, rows[k], strict=True)]
        pivots.append(j)
    solution = [Fraction(0)] * len(matrix[0])
    for k, j in enumerate(pivots):
        solution[j] = rows[k][-1]
    return solution


def kernel_and_rewards(mdp, policy):
    table, states = mdp.policy(policy), range(mdp.states)
    used = [[(a, p) for a, p in enumerate(table[s]) if p] for s in states]
    kernel = [
        [sum(p * mdp.transitions[s][a][t] for a, p in used[s]) for t in states] for s in states
    ]
    rewards = mdp.rewards
    return kernel, [sum(p * rewards[s][a] for a, p in used[s]) for s in states]


def gain_and_bias(kernel, rewards):
    """(I - P) g = 0, g + (I - P) h = r and h + (I - P) w = 0 determine g and h."""
    n = len(kernel)
    unit = [[int(s == t) for t in range(n)] for s in range(n)]
    step = [[unit[s][t] - kernel[s][t] for t in range(n)] for s in range(n)]
    zero = [0] * n
    matrix = [step[s] + zero + zero for s in range(n)]
    matrix += [unit[s] + step[s] + zero for s in range(n)]
    matrix += [zero + unit[s] + step[s] for s in range(n)]
    solution = any_solution(matrix, zero + rewards + zero)
    return solution[:n], solution[n : 2 * n]


def policy_value(mdp, policy, discount=None):
    kernel, rewards = kernel_and_rewards(mdp, policy)
    if discount is None:
        return gain_and_bias(kernel, rewards)[0]
    states = range(mdp.states)
    return any_solution(
        [[(s == t) - discount * kernel[s][t] for t in states] for s in states], rewards
    )


def best_value(mdp, discount=None, minimize=False):
    values = [policy_value(mdp, list(p), discount) for p in itertools.product(*mdp.available)]
    return list(map(min if minimize else max, zip(*values, strict=True)))


def awkward_model(seed, states=4, actions=2):
    """Sparse, so often multichain or periodic, with ties, gaps and probabilities near 1e-20."""
    draw = random.Random(seed)

    def row(s):
        near = range(max(0, s - 3), min(states, s + 3))
        targets = draw.sample(near, min(len(near), draw.choice([1, 1, 2, 2, 3])))
        weights = [draw.choice([1, 1, 2, 3, 3, 5, 7, 10**20]) for _ in targets]
        return {t: Fraction(w, sum(weights)) for t, w in zip(targets, weights, strict=True)}

    def offered(s):
        if draw.random() < 0.15:
            return [{s: 1}] + [None] * (actions - 1)
        kept = draw.randrange(actions)
        return [row(s) if a == kept or draw.random() < 0.8 else None for a in range(actions)]

    rewards = [
        [Fraction(draw.randint(-3, 3), draw.choice([1, 2])) for _ in range(actions)]
        for _ in range(states)
    ]
    start = {0: "1/3", states - 1: "2/3"} if states > 1 else {0: 1}
    return MDP([offered(s) for s in range(states)], rewards, initial=start)


def ending_at(mdp, goals):
    """The model in which these states are absorbing, and earn nothing."""
    transitions, rewards = list(mdp.transitions), list(mdp.rewards)
    for s in goals:
        transitions[s] = [row and {s: 1} for row in transitions[s]]
        rewards[s] = [0] * mdp.actions
    return MDP(transitions, rewards, initial=mdp.initial)


def outlook(mdp, policy):
    """Per state: what the recurrent classes that it reaches do, whether it is in one, and its bias.

    A class "gains", "loses", "oscillates" about an average of 0, or "rests" with no rewards.
    """
    kernel, rewards = kernel_and_rewards(mdp, policy)
    gain, bias = gain_and_bias(kernel, rewards)
    states = range(mdp.states)
    reach = [{s} | {t for t in states if kernel[s][t]} for s in states]
    for _ in states:
        reach = [set().union(*(reach[t] for t in reach[s])) for s in states]
    kind = {}
    for s in states:
        if all(s in reach[t] for t in reach[s]):
            level = "oscillates" if any(rewards[t] for t in reach[s]) else "rests"
            kind[s] = "gains" if gain[s] > 0 else "loses" if gain[s] < 0 else level
    return [({kind[t] for t in reach[s] if t in kind}, s in kind, bias[s]) for s in states]


def best_total(mdp, minimize=False, policies=None):
    """The optimal total reward of each state, or None if some state's has no meaning."""
    good, bad, sign = ("loses", "gains", -1) if minimize else ("gains", "loses", 1)
    policies = policies or map(list, itertools.product(*mdp.available))
    values = []
    for fates in zip(*(outlook(mdp, policy) for policy in policies), strict=True):
        best = max(
            (sign * bias for kinds, _, bias in fates if kinds == {"rests"}), default=-math.inf
        )
        if any(good in kinds and bad not in kinds for kinds, _, _ in fates):
            best = math.inf
        elif any(good in kinds for kinds, _, _ in fates):
            return None
        if best < 0 and any(kinds == {"oscillates"} and inside for kinds, inside, _ in fates):
            return None
        values.append(sign * best)
    return values


def horizon_value(mdp, policies, discount=1):
    """The expected sum of rewards under one policy per step, by running the chain forward."""
    steps, states, values = [kernel_and_rewards(mdp, p) for p in policies], range(mdp.states), []
    for start in states:
        mass, earned = [int(s == start) for s in states], 0
        for kernel, rewards in steps:
            earned += sum(m * r for m, r in zip(mass, rewards, strict=True))
            mass = [discount * sum(mass[s] * kernel[s][t] for s in states) for t in states]
        values.append(earned)
    return values


def best_horizon_value(mdp, horizon, discount=1, minimize=False):
    rules = [list(rule) for rule in itertools.product(*mdp.available)]
    values = [horizon_value(mdp, p, discount) for p in itertools.product(rules, repeat=horizon)]
    return list(map(min if minimize else max, zip(*values, strict=True)))


def episodic_model(seed, states=4, actions=2):
    """Like `awkward_model`, with rewards often 0, of one sign, or shaped by a potential."""
    draw, mdp = random.Random(seed), awkward_model(seed, states, actions)
    palette = draw.choice([[0, 0, 0, 1], [0, 0, -1, -2], [0, 0, 1, -1, -3], [0, -1], [0], [1, -4]])
    height = [draw.randint(0, 2) * (seed % 4 == 0) for _ in range(states)]

    def reward(s, row):
        if row and row[s] == 1 and seed % 7 == 0:
            return (-1) ** s
        if row is None or (row[s] == 1 and draw.random() < 0.8):
            return 0
        return draw.choice(palette) + sum(map(operator.mul, row, height)) - height[s]

    return mdp.with_rewards(
        [[reward(s, row) for row in rows] for s, rows in enumerate(mdp.transitions)]
    )
