"""Paths between policy networks, and between matrices of full rank."""

from itertools import pairwise
from typing import Any

from .. import meter
from ..mdp.graphs import all_reach, graph_of, reached
from ..mdp.restarts import read_start, with_restarts
from ..reading import counted, fields, index, items
from ..refusal import need
from .matrices import left_inverse, read_matrix, right_inverse
from .networks import two_networks


def _any_items(value: Any, where: str) -> list[Any]:
    """A list that may be empty."""
    return [] if value in ([], ()) else items(value, where)


def path(problem: Any, witness: Any) -> str:
    """Each leg keeps its policy. Between their ends the control layer alone can follow any path of
    log-odds, and so that of the mixed occupancies.
    """
    names = ("model", "features", "slope", "networks")
    document, features, slope, networks, discount, initial = fields(
        problem, "problem", *names, optional=("discount", "initial")
    )
    legs, section, root = fields(witness, "witness", "legs", "section", optional=("root",))
    first, second = two_networks(features, slope, networks)
    model = first.read_model(document, masked=True)
    if root is None:
        undiscounted = discount is None and initial is not None
        need(undiscounted, "without a root, give a start and no discount")
        read_start(initial, model.states)
        measure = "average reward from the given start"
    else:
        # Softmax plays every action, so if every state reaches the root there is one closed class.
        model, measure = with_restarts(model, discount, initial)
        root, graph = index(root, "root", model.states), graph_of(model)
        rooted = root in reached(model.restart_states, graph) or all_reach([root], graph)
        need(rooted, "some state never reaches the root")
    for network, leg in zip((first, second), items(legs, "legs", 2), strict=True):
        for segment in meter.paced(_any_items(leg, "a leg")):
            network.follow(segment)
    control = first.read_section(section)
    first.check_invertible(control)
    second.check_invertible(control)
    second.layers[control] = first.layers[control]
    need(first.layers == second.layers, "the legs' ends differ outside the control layer")
    return (
        f"A continuous path joins the two given {first}, on {counted(model.states, 'state')}. "
        "Along it the occupancy moves straight from that of the first to that of the second. "
        f"So, for every reward, the {measure} stays between its values at the two ends."
    )


def walk(problem: Any, witness: Any) -> str:
    network, end = two_networks(*fields(problem, "problem", "features", "slope", "networks"))
    segments, outputs, weights = fields(witness, "witness", "segments", "outputs", "weights")
    kept, fixed_biases = "logits", list(range(end.last + 1))
    for segment in meter.paced(_any_items(segments, "segments")):
        if network.sums[-1] != end.sums[-1]:
            kept = "policy"
        meter.spend(100 * len(fixed_biases))
        fixed_biases = [k for k in fixed_biases if network.biases(k) == end.biases(k)]
        network.follow(segment)
        if "move" not in segment:  # only a move is known to take all biases straight
            fixed_biases = []
    need(network.layers == end.layers, "the segments do not end at the second network")

    words = [f"A continuous path joins the two given {end}, with the {kept} fixed."]
    words += [f"Layer {k + 1}'s biases never change." for k in fixed_biases]
    for pair in _any_items(outputs, "outputs"):
        layer, inverse = items(pair, "outputs", 2)
        k = index(layer, "a layer in outputs", end.last)
        rank = right_inverse(end.output(k), inverse).width
        words.append(f"At the end, layer {k + 1}'s output has rank {rank}, one per state.")
    for pair in _any_items(weights, "weights"):
        layer, inverse = items(pair, "weights", 2)
        k = index(layer, "a layer in weights", end.last + 1)
        rank = left_inverse(end.weights(k), inverse).height
        words.append(f"At the end, layer {k + 1}'s weights have full rank {rank}.")
    return " ".join(words)


def full_rank(problem: Any, witness: Any) -> str:
    """A left inverse of both ends of an edge is one of every matrix on it."""
    [matrices] = fields(problem, "problem", "matrices")
    corners, inverses = fields(witness, "witness", "corners", "inverses")
    first, last = items(matrices, "matrices", 2)
    start = read_matrix(first, "a matrix")
    listed = [first, *_any_items(corners, "corners"), last]
    corners = [read_matrix(corner, "a matrix", start.height, start.width) for corner in listed]
    inverses = items(inverses, "inverses", len(corners) - 1)
    for (one, other), inverse in zip(pairwise(corners), meter.paced(inverses), strict=True):
        left_inverse(one, inverse)
        left_inverse(other, inverse)
    return (
        f"A path of straight edges joins the two given {start.height} x {start.width} matrices, "
        f"and every matrix on it has rank {start.width}."
    )
