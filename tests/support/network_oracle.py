"""What neural certificates assert, worked out again in plain Fractions and in floats."""

import re
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from superlevel import checker

SHARES = (Fraction(3, 11), Fraction(8, 9), Fraction(1))


def number(value):
    return Fraction(int(value, 16) if "0x" in str(value) else value)


def array(document):
    rows = [[number(x) for x in row] for row in document["rows"]]
    return np.array(rows) / number(document["denominator"])


def vector(document):
    return np.array([number(x) for x in document["numerators"]]) / number(document["denominator"])


def bend(table, slope):
    return np.where(table < 0, table * slope, table)


def sums(problem, layers):
    table, found = array(problem["features"]), []
    for layer in layers:
        found.append(table @ layer[:-1] + layer[-1])
        table = bend(found[-1], number(problem["slope"]))
    return found


def log_odds(problem, layers):
    logits = sums(problem, layers)[-1]
    return logits - logits[:, -1:]


def point(problem, layers, segment, share):
    layers, slope = [layer.copy() for layer in layers], number(problem["slope"])
    if "move" in segment:
        k = int(segment["move"])
        layers[k] += share * (array(segment["to"]) - layers[k])
        return layers
    if "lift" in segment:
        k = int(segment["lift"])
        layers[k] += share * (array(segment["to"]) - layers[k])
        for layer, biases in zip(layers[k + 1 :], segment["biases"], strict=True):
            layer[-1] += share * (array(biases)[0] - layer[-1])
        return layers
    top, before = int(segment["steer"]), sums(problem, layers)
    change = share * (array(segment["to"]) - bend(before[top], slope))
    for k, inverse in zip(range(top, -1, -1), map(array, segment["inverses"][::-1]), strict=False):
        in_sums = bend(bend(before[k], slope) + change, 1 / slope) - before[k]
        if k == top + 1 - len(segment["inverses"]):
            layers[k] += inverse @ in_sums
        else:
            change = in_sums @ inverse
    layers[top + 1][-1] += share * (array(segment["biases"])[0] - layers[top + 1][-1])
    return layers


def walked(problem, network, segments):
    """The last network, or None if the policy changes at one of a few points on the way."""
    layers = [array(layer) for layer in network]
    start = log_odds(problem, layers)
    for segment in segments:
        points = [point(problem, layers, segment, share) for share in SHARES]
        if any((log_odds(problem, each) != start).any() for each in points):
            return None
        layers = points[-1]
    return layers


def rank(table):
    from sympy import Matrix

    return Matrix(table.tolist()).rank()


def reaches_all(problem, layers, section):
    """Whether the control layer, through the given inverse, and the last biases produce some odd
    log-odds.
    """
    control, layers = int(section["control"]), list(layers)
    states, odds = len(problem["features"]["rows"]), layers[-1].shape[1] - 1
    wanted = np.array(
        [[Fraction(7 * s - 3, 5 - 9 * a) for a in range(odds)] for s in range(states)]
    )
    table = np.zeros((states, layers[control].shape[1]), dtype=object)
    table[:, :odds] = wanted
    if control < len(layers) - 1:
        table[:, :odds] += 100
        layers[-1] = np.vstack([layers[-1][:-1], [-100] * odds + [0]])
    layers[control] = array(section["inverse"]) @ table
    return (log_odds(problem, layers)[:, :odds] == wanted).all()


def kernel(problem):
    model = {name: [int(number(x)) for x in listed] for name, listed in problem["model"].items()}
    states = len(model["first_choice"]) - 1
    rows = np.zeros((len(model["action"]), states))
    for choice, row in enumerate(rows):
        entries = slice(*model["first_entry"][choice : choice + 2])
        np.add.at(row, model["successor"][entries], model["weight"][entries])
    return (rows / rows.sum(axis=1, keepdims=True)).reshape(states, -1, states)


def float_gain(transitions, rewards, policy):
    chain = np.einsum("sa,sat->st", policy, transitions)
    visits = np.linalg.inv(np.eye(len(chain)) - chain + 1).sum(axis=0)
    return visits @ (policy * np.array(rewards, float).reshape(policy.shape)).sum(axis=1)


def float_policy(table):
    powers = np.exp(np.array(table - table.max(axis=1, keepdims=True), float))
    return powers / powers.sum(axis=1, keepdims=True)


def pure_gains(problem, rewards):
    transitions = kernel(problem)
    states, actions, _ = transitions.shape
    chosen = product(range(actions), repeat=states)
    return [float_gain(transitions, rewards, np.eye(actions)[list(each)]) for each in chosen]


def path_is_true(document):
    problem, witness = document["problem"], document["witness"]
    legs = zip(problem["networks"], witness["legs"], strict=True)
    first, second = (walked(problem, *leg) for leg in legs)
    if first is None or second is None:
        return False
    differing = {k for k, (a, b) in enumerate(zip(first, second, strict=True)) if (a != b).any()}
    chain = kernel(problem).mean(axis=1)
    one_class = np.linalg.matrix_rank(np.eye(len(chain)) - chain) == len(chain) - 1
    started = "initial" in problem and min(start := vector(problem["initial"])) >= 0
    control = int(witness["section"]["control"])
    passed = [sums(problem, end)[control][:, : first[-1].shape[1] - 1] for end in (first, second)]
    invertible = number(problem["slope"]) > 0 or control == len(first) - 1 or np.min(passed) >= 0
    return (
        (one_class or 0 <= number(problem.get("discount", 1)) < 1 or (started and sum(start) == 1))
        and differing <= {control}
        and invertible
        and reaches_all(problem, first, witness["section"])
    )


def walk_is_true(document):
    problem, witness = document["problem"], document["witness"]
    end = walked(problem, problem["networks"][0], witness["segments"])
    if end is None:
        return False
    outputs = [bend(table, number(problem["slope"])) for table in sums(problem, end)]
    return (
        all((a == array(b)).all() for a, b in zip(end, problem["networks"][1], strict=True))
        and all(rank(outputs[int(k)]) == len(outputs[0]) for k, _ in witness["outputs"])
        and all(rank(end[int(k)][:-1]) == end[int(k)].shape[1] for k, _ in witness["weights"])
    )


def polygon_is_true(document):
    from sympy import Matrix, Poly, Symbol

    first, last = document["problem"]["matrices"]
    corners, x = [array(m) for m in (first, *document["witness"]["corners"], last)], Symbol("x")
    for start, end in pairwise(corners):
        edge = Matrix(start.tolist()) * (1 - x) + Matrix(end.tolist()) * x
        gram = Poly((edge.T * edge).det(), x)
        if gram.is_zero or gram.count_roots(0, 1):
            return False
    return True


def minimax_is_true(document):
    problem, witness = document["problem"], document["witness"]
    transitions = kernel(problem)
    visits = np.array(vector(witness["lower"]["occupancy"]), float).reshape(transitions.shape[:2])
    policy = visits / visits.sum(axis=1, keepdims=True)
    worst = min(float_gain(transitions, vector(r), policy) for r in problem["set"]["vertices"])
    reply = max(pure_gains(problem, vector(witness["upper"]["reward"])))
    limit = witness.get("limit", witness["lower"])
    near = np.array(vector(limit["occupancy"]), float).reshape(visits.shape) + 1e-14 * visits
    near /= near.sum(axis=1, keepdims=True)
    approached = min(float_gain(transitions, vector(r), near) for r in problem["set"]["vertices"])
    return (
        policy.min() > 0
        and approached > number(limit["value"]) - 1e-12
        and reaches_all(problem, [array(layer) for layer in problem["network"]], witness["section"])
        and worst > number(witness["lower"]["value"]) - 1e-12
        and reply < number(witness["upper"]["value"]) + 1e-12
    )


def gap_is_true(document):
    """For two rewards, on a grid of networks."""
    problem = document["problem"]
    places, transitions = np.array(array(problem["features"]), float), kernel(problem)
    vertices = [[*map(number, vertex)] for vertex in problem["vertices"]]
    tables = (
        places * [w, 0] + [w * b, 0] for w in (-99, -1, 1, 99) for b in np.arange(-4, 4, 0.25)
    )
    played = [float_policy(table) for table in tables]
    returns = np.array([[float_gain(transitions, r, each) for r in vertices] for each in played])
    mixtures = (x * returns[:, 0] + (1 - x) * returns[:, -1] for x in np.linspace(0, 1, 101))
    sup_min, min_sup = (number(x) for x in re.findall(r"at \w+ ([-\d/]+)", checker.check(document)))
    return returns.min(axis=1).max() - 1e-9 < sup_min < min_sup < min(map(max, mixtures)) + 1e-9


def unattained_is_true(document):
    problem, witness = document["problem"], document["witness"]
    rewards = vector(problem["rewards"])
    gains, stated = pure_gains(problem, rewards), rewards @ [*map(number, witness["occupancy"])]
    layers = [array(layer) for layer in problem["network"]]
    onto = reaches_all(problem, layers, witness["section"])
    return onto and abs(max(gains) - stated) < 1e-12 and min(gains) < stated - 1e-12


def unreachable_is_true(document):
    problem = document["problem"]
    top, wanted = array(problem["network"][1])[:-1], array(problem["logits"])
    order = np.argsort(array(problem["features"])[:, 0])
    steps = np.diff((wanted[:, 0] - wanted[:, 1])[order])
    one_neuron = (top[:, 0] != top[:, 1]).sum() <= 1 and number(problem["slope"]) >= 0
    return one_neuron and rank(top) == 2 and steps.min() < 0 < steps.max()


def wall_is_true(document):
    """For two actions, and a wall that ties all states."""
    problem, witness = document["problem"], document["witness"]
    transitions, rewards = kernel(problem), vector(problem["rewards"])
    ends = [sums(problem, [array(layer) for layer in each]) for each in problem["networks"]]
    policies = [float_policy(tables[-1]) for tables in ends]
    if "layer" in witness:
        shares, tables = np.linspace(0, 1, 41), [each[int(witness["layer"])] for each in ends]
        carried = [table[:, 0] - table[:, 1:].sum(axis=1) for table in tables]
        sides = [each[0] - each[-1] for each in carried]
    else:
        shares = [float(number(witness["probability"]))]
        sides = [policy[0, 0] - shares[0] for policy in policies]
        if len({tuple(row) for row in array(problem["features"])}) > 1:
            return False
    alike = (np.array([[p, 1 - p]] * len(transitions)) for p in shares)
    level, bound = number(witness["level"]), number(witness["bound"])
    return (
        sides[0] * sides[1] < 0
        and bound < level < min(float_gain(transitions, rewards, each) for each in policies) + 1e-12
        and max(float_gain(transitions, rewards, each) for each in alike) < bound + 1e-12
    )
