"""What networks can earn and what they cannot: the minimax value, and three obstructions."""

from itertools import pairwise
from typing import Any

from ..mdp.bellman import advantages
from ..mdp.flows import check_balance
from ..mdp.graphs import check_irreducible
from ..mdp.policies import kept_assumptions, sums_by_state
from ..mdp.vectors import (
    Vector,
    combination,
    read_probabilities,
    read_rationals,
    read_vector,
    vector_of,
)
from ..reading import counted, fields, index, items, show
from ..refusal import need
from ..robust.reward_sets import read_set
from ..robust.saddle import lower_bound, upper_bound
from .matrices import left_inverse, read_matrix
from .networks import Network

_NETWORK = ("features", "slope", "network")


def minimax(problem: Any, witness: Any) -> str:
    """With a section, networks of this shape have every policy that plays all actions."""
    document, listed, *given = fields(problem, "problem", "model", "set", *_NETWORK)
    section, lower, upper, limit = fields(
        witness, "witness", "section", "lower", "upper", optional=("limit",)
    )
    network = Network(*given)
    network.read_section(section)
    model = network.read_model(document)
    check_irreducible(model)
    rewards = read_set(listed, model.choices)
    earned, high = lower_bound(model, rewards, lower), upper_bound(model, rewards, upper)
    occupancy = read_vector(lower["occupancy"], "occupancy", model.choices)
    need(min(occupancy.numerators) > 0, "softmax plays every action")
    # Mixtures of the two occupancies are positive, and come arbitrarily near the limit.
    low = earned if limit is None else lower_bound(model, rewards, limit)
    value = f"equal {show(low)}" if low == high else f"lie from {show(low)} to {show(high)}"
    return (
        f"Over {network} and the reward set, the sup-min and the min-sup of the average reward "
        f"both {value}. The network with the given occupancy earns at least {show(earned)} under "
        "every reward."
    )


def gap(problem: Any, witness: Any) -> str:
    """Without a hidden layer, the probability of action 0 is monotone in a single feature."""
    document, vertices, *given = fields(problem, "problem", "model", "vertices", *_NETWORK)
    occupancy, replies, lottery = fields(witness, "witness", "occupancy", "replies", "lottery")
    network = Network(*given)
    shape = network.last, network.features.width, network.actions
    need(shape == (0, 1, 2), "this rule takes another shape of network")
    model, feature = network.read_model(document), network.features.entries.numerators
    kept = kept_assumptions(model)
    order = sorted(range(model.states), key=feature.__getitem__)
    need(all(feature[s] < feature[t] for s, t in pairwise(order)), "the features must differ")
    rows = [(model.successors(c), model.weights(c)) for c in range(model.choices)]
    need(rows[0::2] == rows[1::2], "the moves depend on actions")
    # So every policy visits the states as this one does, and a return is linear in the policy.
    occupancy = read_probabilities(occupancy, "occupancy", model.choices)
    check_balance(model, occupancy, "occupancy")
    masses = Vector(sums_by_state(model, occupancy), occupancy.denominator).take(order)
    vertices = [read_rationals(x, "a vertex", model.choices) for x in items(vertices, "vertices")]

    # A monotone policy is a mixture of those that switch action once, in its own direction.
    returns, against_reply = [], []
    for first, reply in enumerate(items(replies, "replies", 2)):
        reply = read_probabilities(reply, "a reply", len(vertices))
        for cut in range(model.states + 1):
            actions = [first] * cut + [1 - first] * (model.states - cut)
            played = [model.choices_of(s)[a] for s, a in zip(order, actions, strict=True)]
            returns.append(vector_of(masses @ vertex.take(played) for vertex in vertices))
            against_reply.append(reply @ returns[-1])
    lottery = read_probabilities(lottery, "lottery", len(returns))
    upper, lower = max(against_reply), combination(lottery, returns).min()
    need(upper < lower, "the two bounds leave no gap")
    return (
        f"The minimax equality fails over {network}, which have no hidden layer, and the convex "
        f"hull of {counted(len(vertices), 'reward')}: sup-min is at most {show(upper)}, and "
        f"min-sup is at least {show(lower)}. The features of the {model.states} states differ, and "
        f"{kept}."
    )


def unattained(problem: Any, witness: Any) -> str:
    """A network plays every choice, also one whose advantage is negative."""
    document, rewards, *given = fields(problem, "problem", "model", "rewards", *_NETWORK)
    section, occupancy, bias = fields(witness, "witness", "section", "occupancy", "bias")
    network = Network(*given)
    network.read_section(section)
    model = network.read_model(document)
    kept, reward = kept_assumptions(model), read_vector(rewards, "rewards", model.choices)
    occupancy = read_probabilities(occupancy, "occupancy", model.choices)
    check_balance(model, occupancy, "occupancy")
    best = reward @ occupancy
    advantage = advantages(model, reward, read_rationals(bias, "a bias", model.states), best)
    need(advantage.max() <= 0, "a policy may beat the occupancy")
    need(advantage.min() < 0, "no action loses anything")
    return (
        f"The average reward of {network} comes arbitrarily near {show(best)}, and every one earns "
        f"less. So against this one reward none is a best reply, and there is no Nash equilibrium. "
        f"In this model {kept}."
    )


def unreachable(problem: Any, witness: Any) -> str:
    """The log-odds are affine in one neuron, which is monotone in the feature."""
    *given, logits = fields(problem, "problem", *_NETWORK, "logits")
    states, inverse = fields(witness, "witness", "states", "inverse")
    network = Network(*given)
    features, top = network.features, network.weights(network.last)
    shape = network.last, features.width, network.actions
    need(shape == (1, 1, 2) and network.slope >= 0, "this rule takes another shape of network")
    left_inverse(top, inverse)
    need(sum(a != b for a, b in top.rows) == 1, "the log-odds read more than one neuron")
    odds = [a - b for a, b in read_matrix(logits, "logits", features.height, 2).rows]
    i, j, k = (index(s, "a state", features.height) for s in items(states, "states", 3))
    need(features.rows[i] < features.rows[j] < features.rows[k], "the features must rise")
    need((odds[j] - odds[i]) * (odds[j] - odds[k]) > 0, "the wanted log-odds are monotone")
    return (
        f"Among {network} on these {features.height} states, with the given last layer, whose "
        "weights have full rank, no first layer gives the policy of the given logits."
    )
