"""Everything that numba compiles: the reconstructed learner, its master, and the exact total.

It is one file because numba's cache notices changes only in the file of the cached function.
That cache also records the names `Copies` and `Work`, and an older one fails to load without them.
Plain loops over preallocated arrays keep compilation short. `walk` also runs uncompiled, for
learners written in Python. Throughout, `first[h]` is the first state of layer h.
"""

import math
from typing import NamedTuple, cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from superlevel.episodic.caching import Function, cached_njit

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Residues = NDArray[np.uint64]

UNIT = 2**24  # policies are multiples of 1 / UNIT
BINS = 96  # binary exponents of up + gamma, or of u, from -BINS / 2
ETA, GAMMA, LOG_FACTOR, C1, C2, C3, BETA, BETA_C, THETA, RHO, GUESS = range(11)


def _helper(function: Function) -> Function:
    # Helpers allocate nothing, so they can skip the reference counting of every array passed.
    # Unless they are inlined, each call copies the descriptors of all those arrays.
    options = {"_nrt": False, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, register_jitable(error_model="numpy", **options)(function))


class Copies(NamedTuple):
    """The state of one or more learners. Axes: copy, state, action, place in the next layer."""

    certified: bool  # whether the bonuses are those for which the bound U is proved
    tuning: Floats  # [copy][ETA to GUESS]
    score: Floats
    visits: Floats
    visits_at_epoch: Floats
    moves: Floats
    low: Floats
    high: Floats
    spare: Floats  # the mass left when each successor has `low`
    extremes: Floats  # [copy][side]...: the most, and minus the least, that a box gives a successor
    highest_low: Floats  # over all epochs so far
    lowest_high: Floats
    bins: Floats  # [copy][state][bin]
    bonus_total: Floats  # [copy]: the sum of W(s_0)


class Work(NamedTuple):
    """One episode's tables, by state and action."""

    policy: Floats
    estimate: Floats
    bonus: Floats
    reach: Floats  # u(s) = max(up(s), rho), and then -dn(s)
    value: Floats
    order: Integers
    path: Integers  # [step][state, action]


@_helper
def walk(first: Integers, kernel: Floats, policy: Floats, uniforms: Floats, path: Integers) -> None:
    """Play one episode, with two uniform numbers for each step."""
    s = 0
    for h in range(len(first) - 2):
        a = _draw(policy[s], uniforms[2 * h])
        path[h, 0], path[h, 1] = s, a
        s = first[h + 1] + _draw(kernel[s, a], uniforms[2 * h + 1])
    path[len(first) - 2, 0] = s


@_helper
def _draw(chances: Floats, uniform: float) -> int:
    drawn = 0
    for i in range(len(chances)):
        if chances[i] > 0.0:
            drawn = i
            uniform -= chances[i]
            if uniform < 0.0:
                break
    return drawn


@_helper
def _exponential_weights(score: Floats, eta: float, policy: Floats) -> None:
    states, actions = score.shape
    for s in range(states):
        best = 0
        for a in range(actions):
            if score[s, a] < score[s, best]:
                best = a
        total = 0.0
        for a in range(actions):
            policy[s, a] = 1.0 if a == best else math.exp(-eta * (score[s, a] - score[s, best]))
            total += policy[s, a]
        left = 1.0
        for a in range(actions):
            policy[s, a] = int(policy[s, a] / total * UNIT) / UNIT
            left -= policy[s, a]
        policy[s, best] += left


@_helper
def _rank(value: Floats, start: int, width: int, order: Integers) -> None:
    """The places of a layer, in decreasing order of value."""
    for j in range(width):
        i = j
        while i > 0 and value[start + order[i - 1]] < value[start + j]:
            order[i] = order[i - 1]
            i -= 1
        order[i] = j


@_helper
def _box_maxima(c: int, h: int, first: Integers, copies: Copies, work: Work) -> None:
    """Into `work.bonus`, for each pair of layer h: the most that its box makes of `work.value`."""
    start, width = first[h + 1], first[h + 2] - first[h + 1]
    _rank(work.value, start, width, work.order)
    for s in range(first[h], start):
        for a in range(work.policy.shape[1]):
            total, spare = 0.0, copies.spare[c, s, a]
            for i in range(width):
                j = work.order[i]
                low = copies.low[c, s, a, j]
                extra = copies.high[c, s, a, j] - low
                extra = extra if extra < spare else spare
                spare -= extra
                total += (low + extra) * work.value[start + j]
            work.bonus[s, a] = total


@_helper
def _average(h: int, first: Integers, work: Work) -> None:
    """Into `work.value`, for each state of layer h: `work.bonus` under the policy."""
    for s in range(first[h], first[h + 1]):
        total = 0.0
        for a in range(work.policy.shape[1]):
            total += work.policy[s, a] * work.bonus[s, a]
        work.value[s] = total


@_helper
def _occupancy_bounds(c: int, first: Integers, copies: Copies, work: Work) -> None:
    """The least chance of a state is minus the box maximum of minus its indicator."""
    for side in range(2):
        work.reach[side, 0] = 1.0 - 2.0 * side
        for layer in range(1, len(first) - 2):
            for x in range(first[layer], first[layer + 1]):
                for s in range(first[layer - 1], first[layer]):
                    total = 0.0
                    for a in range(work.policy.shape[1]):
                        total += (
                            work.policy[s, a] * copies.extremes[c, side, s, a, x - first[layer]]
                        )
                    work.value[s] = total
                for back in range(layer - 1):
                    _box_maxima(c, layer - 2 - back, first, copies, work)
                    _average(layer - 2 - back, first, work)
                work.reach[side, x] = work.value[0]
    if copies.certified:
        for x in range(first[-2]):
            work.reach[0, x] = max(work.reach[0, x], copies.tuning[c, RHO])


@_helper
def _bonuses(c: int, first: Integers, copies: Copies, work: Work) -> None:
    horizon, tuning = len(first) - 2, copies.tuning[c]
    gamma, actions = tuning[GAMMA], work.policy.shape[1]
    work.value[first[horizon]] = 0.0
    for back in range(horizon):
        h, k = horizon - 1 - back, back + 1
        _box_maxima(c, h, first, copies, work)
        for s in range(first[h], first[h + 1]):
            up, down, local = work.reach[0, s], -work.reach[1, s], 0.0
            if copies.certified:
                for a in range(actions):
                    p = work.policy[s, a]
                    local += p * max(0.0, up * p - tuning[ETA] * k) / (up * p + gamma)
                local = k * (1.0 - local * down / up)
            else:
                for a in range(actions):
                    p = work.policy[s, a]
                    local += p * horizon * (3.0 * gamma + (up - down) * p) / (up * p + gamma)
            local *= tuning[BETA]
            if h > 0 and tuning[GUESS] > 0.0:
                binned = up if copies.certified else up + gamma
                mantissa, exponent = math.frexp(binned)
                if copies.bins[c, s, exponent + BINS // 2] < tuning[GUESS] / 2.0:
                    # The certified bonus is k over the bin's lower edge, binned / (2 mantissa).
                    height = 2.0 * mantissa if copies.certified else 2.0
                    local += tuning[BETA_C] * height * k / binned
                copies.bins[c, s, exponent + BINS // 2] += 1.0
            for a in range(actions):
                work.bonus[s, a] = local + (1.0 + tuning[THETA]) * work.bonus[s, a]
        _average(h, first, work)
    copies.bonus_total[c] += work.value[0]


@_helper
def _begin_epoch(c: int, first: Integers, copies: Copies) -> None:
    tuning = copies.tuning[c]
    flat = tuning[C2] * tuning[LOG_FACTOR] + tuning[C3] * tuning[GUESS]
    for h in range(len(first) - 2):
        width = first[h + 2] - first[h + 1]
        for s in range(first[h], first[h + 1]):
            for a in range(copies.visits.shape[2]):
                m = copies.visits[c, s, a]
                copies.visits_at_epoch[c, s, a] = m
                spare, surplus = 1.0, -1.0
                for j in range(width):
                    low, high = 0.0, 1.0
                    if m > 0.0:
                        p = copies.moves[c, s, a, j] / m
                        radius = tuning[C1] * math.sqrt(p * tuning[LOG_FACTOR] / m) + flat / m
                        low, high = max(p - radius, 0.0), min(p + radius, 1.0)
                    copies.low[c, s, a, j], copies.high[c, s, a, j] = low, high
                    spare, surplus = spare - low, surplus + high
                copies.spare[c, s, a] = spare = max(spare, 0.0)
                for j in range(width):
                    low, high = copies.low[c, s, a, j], copies.high[c, s, a, j]
                    copies.extremes[c, 0, s, a, j] = min(high, low + spare)
                    copies.extremes[c, 1, s, a, j] = -max(low, high - surplus)
                    copies.highest_low[c, s, a, j] = max(copies.highest_low[c, s, a, j], low)
                    copies.lowest_high[c, s, a, j] = min(copies.lowest_high[c, s, a, j], high)


@_helper
def _learn(c: int, first: Integers, losses: Floats, copies: Copies, work: Work) -> None:
    _occupancy_bounds(c, first, copies, work)
    _bonuses(c, first, copies, work)
    states, actions = work.policy.shape
    for s in range(states):
        for a in range(actions):
            work.estimate[s, a] = 0.0
            copies.score[c, s, a] -= work.bonus[s, a]
    remaining, doubled = 0.0, False
    for back in range(len(first) - 2):
        h = len(first) - 3 - back
        s, a = work.path[h, 0], work.path[h, 1]
        remaining += losses[s, a]
        weight = work.reach[0, s] * work.policy[s, a] + copies.tuning[c, GAMMA]
        work.estimate[s, a] = remaining / weight
        copies.score[c, s, a] += remaining / weight
        copies.visits[c, s, a] += 1.0
        copies.moves[c, s, a, work.path[h + 1, 0] - first[h + 1]] += 1.0
        if copies.visits[c, s, a] >= 2.0 * copies.visits_at_epoch[c, s, a]:
            doubled = True
    if doubled:
        _begin_epoch(c, first, copies)


@_helper
def _weigh_arms(master: Floats, episodes: float) -> None:
    """The master's rows: scores, records, weights, where weight = 1 / (eta score + lambda)."""
    score, record, weight = master[0], master[1], master[2]
    eta, least = 4.0 / math.sqrt(episodes), score[0]
    for j in range(len(score)):
        least = min(least, score[j])
    shift = 1.0  # the weights add up to at least 1 here, so Newton's method rises to the root
    for _ in range(100):
        total, slope = 0.0, 0.0
        for j in range(len(score)):
            weight[j] = 1.0 / (eta * (score[j] - least) + shift)
            total, slope = total + weight[j], slope + weight[j] * weight[j]
        if total < 1.0 + 1e-12:
            break
        shift += total * (total - 1.0) / slope
    for j in range(len(score)):
        if 1.0 / weight[j] > record[j]:
            rise = math.sqrt(1.0 / weight[j]) - math.sqrt(record[j])
            score[j] -= math.sqrt(episodes) / 16.0 * rise
            record[j] = 1.0 / weight[j]


@cached_njit
def play_episodes(
    first: Integers,
    kernels: Floats,
    losses: Floats,
    positions: Integers,
    uniforms: Floats,
    copies: Copies,
    work: Work,
    master: Floats,
    episodes: float,
    policies: Integers,
    paths: Integers,
    tables: Floats,
) -> None:
    """Play one `simulation.Batch`. A master with no arms means one learner, which sees all."""
    states, actions = work.policy.shape
    horizon, arms = len(first) - 2, master.shape[1]
    for t in range(len(positions)):
        c, arm, feedback = 0, 0, 1.0
        if arms > 0:
            _weigh_arms(master, episodes)
            arm, levels = _draw(master[2], uniforms[t, 2 * horizon]), len(copies.tuning) // arms
            c, rate = arm * levels, 0.5
            while master[2, arm] <= rate and c + 1 < (arm + 1) * levels:
                c, rate = c + 1, rate / 2.0
            feedback = rate / master[2, arm]
        table = losses[positions[t, 1]]
        _exponential_weights(copies.score[c], copies.tuning[c, ETA], work.policy)
        walk(first, kernels[positions[t, 0]], work.policy, uniforms[t], work.path)
        if uniforms[t, 2 * horizon + 1] < feedback:
            _learn(c, first, table, copies, work)
        for h in range(horizon):
            s, a = work.path[h, 0], work.path[h, 1]
            if arms > 0:
                master[0, arm] += table[s, a] / (horizon * master[2, arm])
            if len(paths) > 0:
                paths[t, h, 0], paths[t, h, 1] = s, a
        for s in range(states):
            for a in range(actions):
                policies[t, s, a] = int(work.policy[s, a] * UNIT)
                if len(tables) > 0:
                    tables[t, 0, s, a], tables[t, 1, s, a] = work.estimate[s, a], work.bonus[s, a]


@cached_njit
def add_losses(
    first: Integers,
    kernels: Residues,
    losses: Residues,
    positions: Integers,
    policies: Residues,
    modulus: np.uint64,
    value: Residues,
) -> np.uint64:
    """The sum of V_t(s_0) over the episodes, scaled to an integer, modulo a number below 2^26."""
    total = np.uint64(0)
    for t in range(len(positions)):
        k, i = positions[t, 0], positions[t, 1]
        for back in range(len(first) - 2):
            h = len(first) - 3 - back
            start, width = first[h + 1], (first[h + 2] - first[h + 1] if back else 0)
            for s in range(first[h], start):
                mixed = np.uint64(0)
                for a in range(policies.shape[2]):
                    q = losses[i, s, a]
                    for j in range(width):
                        q += kernels[k, s, a, j] * value[start + j]
                    mixed += policies[t, s, a] * (q % modulus if back else q)
                value[s] = mixed % modulus
        total += value[0]
    return total
