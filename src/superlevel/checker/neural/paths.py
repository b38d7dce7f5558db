"""Paths between policy networks, and between matrices of full rank."""

from itertools import pairwise
from typing import Any

from ..mdp.flows import restarted, start_of
from ..mdp.graphs import all_reach, successor_sets
from ..mdp.model import Model
from ..reading import counted, fields, index, items
from ..refusal import need
from .networks import inverse, matrix, two_networks


def _several(value: Any, where: str) -> list[Any]:
    return [] if value in ([], ()) else items(value, where)


def _need_root(model: Model, root: Any) -> None:
    """Every state reaches the root, so a policy that plays all actions has one recurrent class."""
    onward = successor_sets(model)
    edges = [set().union(*onward[low:high]) for low, high in pairwise(model.first_choice)]
    need(all_reach([index(root, "root", model.states)], edges), "some state never reaches the root")


def path(problem: Any, witness: Any) -> str:
    names = ("model", "features", "slope", "networks")
    kernel, *given, g, start = fields(problem, "problem", *names, optional=("discount", "initial"))
    legs, section, root = fields(witness, "witness", "legs", "section", optional=("root",))
    first, second = ends = two_networks(*given)
    model = first.model(kernel, masked=True)
    if root is None:
        need(g is None and start is not None, "without a root, give a start and no discount")
        start_of(model.states, start)
        measure = "average reward from the given start"
    else:
        model, measure = restarted(kernel, g, start)
        _need_root(model, root)
    for network, leg in zip(ends, items(legs, "legs", 2), strict=True):
        network.need_time(len(_several(leg, "a leg")))
        for segment in leg:
            network.follow(segment)
    control = first.need_section(section)
    for network in ends:
        network.need_invertible(control)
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
    kept, still = "logits", list(range(end.last + 1))
    network.need_time(len(_several(segments, "segments")))
    for segment in segments:
        kept = kept if network.sums[-1] == end.sums[-1] else "policy"
        still = [k for k in still if network.biases(k) == end.biases(k)]
        network.follow(segment)
        still = still if "move" in segment else []
    need(network.layers == end.layers, "the segments do not end at the second network")
    words = [f"A continuous path joins the two given {end}, with the {kept} fixed."]
    words += [f"Layer {k + 1}'s biases never change." for k in still]
    for layer, given in (items(pair, "outputs", 2) for pair in _several(outputs, "outputs")):
        k = index(layer, "a layer in outputs", end.last)
        rank = inverse(end.output(k), given, left=False).width
        words.append(f"At the end, layer {k + 1}'s output has rank {rank}, one per state.")
    for layer, given in (items(pair, "weights", 2) for pair in _several(weights, "weights")):
        k = index(layer, "a layer in weights", end.last + 1)
        rank = inverse(end.weights(k), given, left=True).height
        words.append(f"At the end, layer {k + 1}'s weights have full rank {rank}.")
    return " ".join(words)


def full_rank(problem: Any, witness: Any) -> str:
    first, last = items(fields(problem, "problem", "matrices")[0], "matrices", 2)
    between, inverses = fields(witness, "witness", "corners", "inverses")
    start, listed = matrix(first, "a matrix"), [first, *_several(between, "corners"), last]
    edges = list(pairwise(matrix(each, "a matrix", start.height, start.width) for each in listed))
    for edge, given in zip(edges, items(inverses, "inverses", len(edges)), strict=True):
        for corner in edge:
            inverse(corner, given, left=True)
    return (
        f"A path of straight edges joins the two given {start.height} x {start.width} matrices, "
        f"and every matrix on it has rank {start.width}."
    )
