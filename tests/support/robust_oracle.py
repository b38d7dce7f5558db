"""Robust values by brute force over deterministic policies, with no bias and no circulations."""

from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from superlevel.exact import linear_program as lp
from superlevel.exact.numbers import dot
from superlevel.exact.quadratic_program import project
from superlevel.robust import Ball, Box, Inequalities, Vertices
from superlevel.tabular import MDP
from support.enumeration import any_solution, kernel_and_rewards

REPEAT = MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, [[1, 0], [0, 1]])
SEGMENT = Vertices([[[1, 0], [0, 0]], [[0, 0], [0, 1]]])
# Its second state has one action, which lets the defence's worst case be minus infinity.
FORCED = MDP([[["1/4", "3/4"], ["3/4", "1/4"]], [["1/10", "9/10"], None]], [[0, 1], [0, None]])


class Cone(NamedTuple):
    apex: list
    directions: list
    bounds: tuple | None
    blur: Fraction = 0


def restarting(mdp, discount):
    if discount is None:
        return mdp
    g, states = Fraction(discount), range(mdp.states)
    start = mdp.initial or dict.fromkeys(states, Fraction(1, mdp.states))
    rows = [
        [g * mdp.transitions[s][a][t] + (1 - g) * start.get(t, 0) for t in states]
        for s, a in mdp.pairs
    ]
    return MDP(mdp.nest(rows, None), mdp.rewards)


def visits(mdp, policy):
    kernel, states = kernel_and_rewards(mdp, policy)[0], range(mdp.states)
    balance = [[kernel[s][t] - (s == t) for s in states] for t in states]
    shares = any_solution([*balance, [1] * mdp.states], [0] * mdp.states + [1])
    return [shares[s] * mdp.policy(policy)[s][a] for s, a in mdp.pairs]


@cache
def corners(mdp):
    return {policy: visits(mdp, policy) for policy in product(*mdp.available)}


def normals(mdp, target, differing=None):
    own = corners(mdp)[tuple(target)]
    return [
        [x - y for x, y in zip(own, d, strict=True)]
        for policy, d in corners(mdp).items()
        if (count := sum(a != b for a, b in zip(policy, target, strict=True)))
        and differing in (None, count)
    ]


def attacked(mdp, target, margin, reward=None, differing=None):
    rivals = normals(mdp, target, differing)
    return list(project(reward or mdp.reward_vector, rivals, [margin] * len(rivals)).point)


def preimage(mdp, target, margin, bounds):
    leads = [(dot(n, mdp.reward_vector), n) for n in normals(mdp, target)]
    assert all(lead >= margin for lead, _ in leads)
    tight = [[-x for x in n] for lead, n in leads if lead == margin]
    return Cone(mdp.reward_vector, tight, bounds)


def neighbour_normals(mdp, target):
    """By the choice at which the neighbour differs."""
    own = corners(mdp)[tuple(target)]
    return {
        c: [
            x - y
            for x, y in zip(own, corners(mdp)[(*target[:s], a, *target[s + 1 :])], strict=True)
        ]
        for c, (s, a) in enumerate(mdp.pairs)
        if a != target[s]
    }


def least(mdp, rewards, objective, fixed=None):
    """The outcome of minimising over a polyhedral set, or over its part at the reward `fixed`."""
    size, flat = mdp.choices, mdp.flatten
    rows, ends, extra = [], [lp.FREE] * size, 0
    match rewards:
        case Vertices(vertices):
            rewards, extra = Cone([0] * size, list(map(flat, vertices)), None), len(vertices)
            rows.append(lp.equal([0] * size + [1] * extra, 1))
        case Box(lower, upper):
            ends = list(zip(flat(lower), flat(upper), strict=True))
        case Inequalities(listed, lower, upper):
            box = lower, upper
            rows = [lp.Constraint(flat(r.coefficients), r.at_least, r.at_most) for r in listed]
            ends = list(zip(*(flat(end) if end else [None] * size for end in box), strict=True))
    if isinstance(rewards, Cone):
        ends, extra = [rewards.bounds or lp.FREE] * size, len(rewards.directions)
        for c, x in enumerate(rewards.apex):
            moves = {size + k: -way[c] for k, way in enumerate(rewards.directions)}
            rows.append(lp.Constraint({c: 1} | moves, x - rewards.blur, x + rewards.blur))
    rows += [lp.equal({c: 1}, x) for c, x in enumerate(fixed or ())]
    return lp.minimize([*objective, *[0] * extra], rows, ends + [lp.NONNEGATIVE] * extra)


def squared_norm(values, norm):
    sizes = list(map(abs, values))
    return {1: sum(sizes) ** 2, 2: dot(sizes, sizes), "inf": max(sizes) ** 2}[norm]


def secures(mdp, rewards, policy, level):
    d = visits(mdp, policy)
    if isinstance(rewards, Ball):
        room, dual = dot(mdp.flatten(rewards.center), d) - level, {1: "inf", 2: 2, "inf": 1}
        return room >= 0 and room**2 >= rewards.radius**2 * squared_norm(d, dual[rewards.norm])
    return lp.optimum(least(mdp, rewards, d)).value >= level


def contains(mdp, rewards, reward):
    if isinstance(rewards, Ball):
        offset = [x - y for x, y in zip(reward, mdp.flatten(rewards.center), strict=True)]
        return rewards.radius >= 0 and squared_norm(offset, rewards.norm) <= rewards.radius**2
    return isinstance(least(mdp, rewards, [0] * mdp.choices, reward), lp.Optimum)


def is_saddle(mdp, rewards, policy, lower, reward, upper):
    return (
        secures(mdp, rewards, policy, lower)
        and contains(mdp, rewards, reward)
        and max(dot(reward, d) for d in corners(mdp).values()) <= upper
    )
