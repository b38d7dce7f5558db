"""What networks can earn and what they cannot: the minimax value, and four obstructions."""

from decimal import Context
from fractions import Fraction
from itertools import pairwise
from typing import Any

from ..mdp.families import dot, excess, kept_assumptions, need_cover
from ..mdp.flows import need_balance
from ..mdp.graphs import need_always_irreducible
from ..mdp.model import Model
from ..reading import (
    counted,
    fields,
    index,
    items,
    need_distribution,
    rational,
    rationals,
    show,
    vector,
)
from ..refusal import need
from ..robust.exact import ceiling, floor
from ..robust.reward_sets import read_set
from .networks import Network, inverse, matrix, two_networks

_SETTING = ("features", "slope", "network")
_DIGITS, _CUTOFF = 60, -200


def _reaches_all(kernel: Any, given: list[Any], section: Any) -> tuple[Network, Model]:
    """Networks of this shape have every policy that plays all actions."""
    network = Network(*given)
    network.need_section(section)
    need_always_irreducible(model := network.model(kernel))
    return network, model


def minimax(problem: Any, witness: Any) -> str:
    kernel, listed, *given = fields(problem, "problem", "model", "set", *_SETTING)
    section, lower, upper, limit = fields(
        witness, "witness", "section", "lower", "upper", optional=("limit",)
    )
    network, model = _reaches_all(kernel, given, section)
    rewards = read_set(listed, model.choices)
    earned, high = floor(model, rewards, lower), ceiling(model, rewards, upper)
    need(min(vector(lower["occupancy"], "occupancy")[0]) > 0, "softmax plays every action")
    # Mixtures of the two occupancies are positive, and come arbitrarily near the limit.
    low = earned if limit is None else floor(model, rewards, limit)
    value = f"equal {show(low)}" if low == high else f"lie from {show(low)} to {show(high)}"
    return (
        f"Over {network} and the reward set, the sup-min and the min-sup of the average reward "
        f"both {value}. The network with the given occupancy earns at least {show(earned)} under "
        "every reward."
    )


def gap(problem: Any, witness: Any) -> str:
    """Without a hidden layer, the probability of action 0 is monotone in a single feature."""
    kernel, listed, *given = fields(problem, "problem", "model", "vertices", *_SETTING)
    flow, replies, lottery = fields(witness, "witness", "occupancy", "replies", "lottery")
    network = Network(*given)
    shape = network.last, network.features.width, network.actions
    need(shape == (0, 1, 2), "this rule takes another shape of network")
    model, places = network.model(kernel), network.features.rows
    _, kept = kept_assumptions(model, None)
    order = sorted(range(model.states), key=places.__getitem__)
    need(all(places[s] < places[t] for s, t in pairwise(order)), "the features must differ")
    need(
        all(model.row(2 * s) == model.row(2 * s + 1) for s in order), "the moves depend on actions"
    )
    occupancy = rationals(flow, "occupancy", model.choices)
    need_balance(model, occupancy, "occupancy")
    masses = [occupancy[2 * s] + occupancy[2 * s + 1] for s in order]
    vertices = [rationals(item, "a vertex", model.choices) for item in items(listed, "vertices")]

    # A monotone policy is a mixture of those that switch action once, in its own direction.
    returns, upper = [], []
    for before, reply in enumerate(items(replies, "replies", 2)):
        weights = rationals(reply, "a reply", len(vertices))
        need_distribution(weights, "a reply")
        for cut in range(model.states + 1):
            played = [2 * s + (before if i < cut else 1 - before) for i, s in enumerate(order)]
            returns.append([dot(masses, (vertex[c] for c in played)) for vertex in vertices])
            upper.append(dot(weights, returns[-1]))
    shares = rationals(lottery, "lottery", len(returns))
    need_distribution(shares, "lottery")
    lower = min(dot(shares, column) for column in zip(*returns, strict=True))
    need(max(upper) < lower, "the two bounds leave no gap")
    return (
        f"The minimax equality fails over {network}, which have no hidden layer, and the convex "
        f"hull of {counted(len(vertices), 'reward')}: sup-min is at most {show(max(upper))}, and "
        f"min-sup is at least {show(lower)}. The features of the {model.states} states differ, and "
        f"{kept}."
    )


def _advantages(model: Model, rewards: list[Fraction], bias: Any, level: Fraction) -> list[Any]:
    """Their long-run mean is the return less the level."""
    return excess(model, rewards, rationals(bias, "a bias", model.states), [level] * model.states)


def unattained(problem: Any, witness: Any) -> str:
    kernel, listed, *given = fields(problem, "problem", "model", "rewards", *_SETTING)
    section, flow, bias = fields(witness, "witness", "section", "occupancy", "bias")
    network, model = _reaches_all(kernel, given, section)
    _, kept = kept_assumptions(model, None)
    rewards, occupancy = model.rewards(listed), rationals(flow, "occupancy", model.choices)
    need_balance(model, occupancy, "occupancy")
    advantages = _advantages(model, rewards, bias, best := dot(rewards, occupancy))
    need(max(advantages) <= 0, "a policy may beat the occupancy")
    need(min(advantages) < 0, "no action loses anything")
    return (
        f"The average reward of {network} comes arbitrarily near {show(best)}, and every one earns "
        f"less. So against this one reward none is a best reply, and there is no Nash equilibrium. "
        f"In this model {kept}."
    )


def unreachable(problem: Any, witness: Any) -> str:
    *given, listed = fields(problem, "problem", *_SETTING, "logits")
    chosen, left = fields(witness, "witness", "states", "inverse")
    network = Network(*given)
    features, top = network.features, network.weights(network.last)
    shape = network.last, features.width, network.actions
    need(shape == (1, 1, 2) and network.slope >= 0, "this rule takes another shape of network")
    inverse(top, left, left=True)
    need(sum(a != b for a, b in top.rows) == 1, "the log-odds read more than one neuron")
    odds = [a - b for a, b in matrix(listed, "logits", features.height, 2).rows]
    i, j, k = (index(s, "a state", features.height) for s in items(chosen, "states", 3))
    need(features.rows[i] < features.rows[j] < features.rows[k], "the features must rise")
    need((odds[j] - odds[i]) * (odds[j] - odds[k]) > 0, "the wanted log-odds are monotone")
    return (
        f"Among {network} on these {features.height} states, with the given last layer, whose "
        "weights have full rank, no first layer gives the policy of the given logits."
    )


def _need_mean(network: Network, state: int, values: list[Fraction], complaint: str) -> None:
    """The mean of the values under the network's policy is not negative."""
    logits, context, total = network.sums[-1], Context(prec=_DIGITS), Fraction()
    highest = max(logits.rows[state])
    for logit, value in zip(logits.rows[state], values, strict=True):
        # Decimal's exp is correctly rounded, so a step outwards before and after it is a bound.
        outwards = context.next_minus if value > 0 else context.next_plus
        power = max(Fraction(logit - highest, logits.scale), Fraction(_CUTOFF))
        steps = round(power * 10**40) + (-1 if value > 0 else 1)
        if value < 0 or power > _CUTOFF:
            total += value * Fraction(outwards(context.exp(context.scaleb(steps, -40))))
    need(total >= 0, complaint)


def _wall_span(ends: tuple[Network, Network], states: list[int], layer: Any, share: Any) -> Any:
    """On every path between the ends, the states at some point give action 0 one probability."""
    first = ends[0]
    if layer is None:
        alike = all(first.features.rows[s] == first.features.rows[states[0]] for s in states)
        need(alike, "the states of the wall have different features")
        p = rational(share, "probability")
        need(0 <= p <= 1, "probability must be from 0 to 1")
        for network, side in zip(ends, (-1, 1), strict=True):
            values = [side * ((a == 0) - p) for a in range(first.actions)]
            _need_mean(network, states[0], values, "a network is on the wrong side of the wall")
        return p, p
    k = index(layer, "layer", first.last + 1)
    need(share is None and first.layers[k].width == 1 + (k == first.last), "the layer is too wide")
    affine = first.features.width == 1 and (k == 0 or first.slope == 1)
    need(len(states) == 2 or (len(states) > 2 and affine), "the wall cannot tie these states")
    tables = [[row[0] - sum(row[1:]) for row in network.sums[k].rows] for network in ends]
    gaps = [table[states[0]] - table[states[1]] for table in tables]
    need(gaps[0] * gaps[1] < 0, "the two networks are not on opposite sides of the wall")
    return Fraction(0), Fraction(1)


def wall(problem: Any, witness: Any) -> str:
    names = ("model", "rewards", "features", "slope", "networks")
    kernel, listed, *given = fields(problem, "problem", *names)
    names = ("level", "biases", "states", "bound", "cover")
    height, biases, tied, top, cover, layer, share, right = fields(
        witness, "witness", *names, optional=("layer", "probability", "inverse")
    )
    first, _ = ends = two_networks(*given)
    model, features = first.model(kernel), first.features
    _, kept = kept_assumptions(model, None)
    rewards, level, bound = model.rewards(listed), rational(height, "level"), rational(top, "bound")
    need(bound < level, "the bound on the wall is not below the level")
    for network, bias in zip(ends, items(biases, "biases", 2), strict=True):
        advantages = _advantages(model, rewards, bias, level)
        for s, (low, high) in enumerate(pairwise(model.first_choice)):
            _need_mean(network, s, advantages[low:high], "a network may earn less than the level")
    states = [index(s, "a state", model.states) for s in items(tied, "states")]
    span = _wall_span(ends, states, layer, share)
    need_cover(model, [model.first_choice[s] for s in states], span, [rewards], bound, cover)
    kind = "differ" if len(set(map(tuple, features.rows))) == model.states else "repeat"
    if right is not None:
        kind = f"have rank {inverse(features, right, left=False).width}"
    return (
        f"The {first} with an average reward of at least {show(level)} form a disconnected set: it "
        f"holds the two given ones, and every path between them passes one that earns at most "
        f"{show(bound)}. The features of the {model.states} states {kind}, and {kept}."
    )
