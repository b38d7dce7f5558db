"""Small files that would take hours or all memory are refused, before the work."""

from contextlib import suppress
from fractions import Fraction

import pytest

from superlevel import checker
from superlevel.checker import meter
from superlevel.checker.mdp import bellman, chain, flows, graphs, vectors
from superlevel.checker.mdp.model import read_model
from superlevel.checker.mdp.restarts import with_restarts
from superlevel.checker.mdp.vectors import Vector
from superlevel.checker.neural.matrices import from_rows
from superlevel.checker.neural.networks import Network
from superlevel.checker.robust import rounding
from superlevel.checker.robust.attack import Attack
from superlevel.checker.robust.near_preimage import RoundedTarget
from superlevel.checker.robust.preimage import Preimage
from superlevel.checker.robust.reward_sets import Hull, Polyhedron
from support.forging import document, matrix, refusal, vector

LONG, HUGE = 2**5000, 2**3_000_000


def cycle(states, actions=1):
    """Each choice leads to the state before."""
    choices = range(states * actions)
    return {
        "first_choice": list(range(0, len(choices) + 1, actions)),
        "action": [c % actions for c in choices],
        "first_entry": [*choices, len(choices)],
        "successor": [(c // actions - 1) % states for c in choices],
        "weight": [1] * len(choices),
    }


def check(kind, problem, **witness):
    return checker.check(document(kind, problem, witness))


def ones(height, width, entry=1):
    return matrix(*[[entry] * width] * height)


def walk(features, *layers):
    problem = {"features": features, "slope": 1, "networks": [layers] * 2}
    return check("neural/walk", problem, segments=[], outputs=[], weights=[])


def value(kind, states, witness, **problem):
    problem |= {"model": cycle(states), "objective": "max"}
    problem["rewards"] = {"numerators": [0] * states, "denominator": 1}
    policy = list(range(states))
    return check(kind, problem, **{"denominator": 1, "policy": policy, "value": [0]} | witness)


def wall(states, actions):
    problem = {"model": cycle(states, actions), "initial": 0, "policies": 0}
    return check("wall/equiconnection", problem, occupancies=0, tied=0, rewards=0, cover=0)


def discounted_minimax(states, discount):
    problem = {"model": cycle(states), "set": 0, "discount": discount}
    return check("robust/minimax", problem, lower=0, upper=0)


COSTLY = {
    "many steps": lambda: value("value/horizon", 1, {}, horizon=10**30),
    "many steps of many states": lambda: value("value/horizon", 500, {}, horizon=10**7),
    "a long value in every state": lambda: value("value/gain", 6000, {"potential": [HUGE]}),
    "a long discount": lambda: value(
        "value/horizon", 100, {"denominator": HUGE}, horizon=9, discount=Fraction(1, HUGE)
    ),
    "long restarts": lambda: discounted_minimax(6000, Fraction(1, HUGE)),
    "many states to test for periods": lambda: wall(5000, 1),
    "many policies to test for periods": lambda: wall(12, 10),
    "a large network": lambda: walk(ones(10_000, 1), ones(2, 10_000)),
    "a network of long numbers": lambda: walk(ones(100, 1, HUGE), ones(2, 100)),
    "a large product": lambda: check(
        "neural/full-rank",
        {"matrices": [ones(1, 10_000)] * 2},
        corners=[],
        inverses=[ones(10_000, 1)],
    ),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_small_but_costly_file_is_refused(name):
    with pytest.raises(meter.TooLarge):
        COSTLY[name]()


ONE, LONE = from_rows([[1]]), read_model(cycle(1))
ROW = {"inequalities": [{"coefficients": vector(1), "at_least": 0}]}
HITTING = [{"numerators": [0], "denominator": LONG}]
TIGHT = {"bias": vector(0), "gain": 0, "hitting": HITTING}
ROUNDED = {"home": {"state": 0, "steps": [0]}, "hitting": HITTING}


def attack():
    return Attack({"model": cycle(1), "rewards": vector(0), "target": [0], "margin": 1})


GROWING = {
    "sum": lambda: Vector([1]) + Vector([1], LONG),
    "entrywise product": lambda: Vector([1]) * Vector([-LONG]),
    "scaling": lambda: vectors.scaled([1], LONG),
    "common denominator": lambda: vectors.vector_of([1, Fraction(1, LONG)]),
    "product": lambda: ONE @ from_rows([[-LONG]]),
    "slope": lambda: ONE.leaky_relu(Fraction(-LONG)),
    "layers": lambda: Network(ones(1, 1), 1, [ones(2, 1)] * 3),
    "restart": lambda: with_restarts(LONE, Fraction(1, LONG), None),
    "flow": lambda: LONE.push([LONG]),
    "mixed row": lambda: chain.chain_of(LONE, [{0: LONG}]),
    "bias": lambda: bellman.advantage_ratios(
        read_model(cycle(1) | {"weight": [LONG]}), Vector([0]), Vector([1]), 0
    ),
    "rounded means": lambda: rounding.rounded_expectations(LONE, [LONG], [0]),
    "mixture": lambda: Hull({"vertices": [vector(0)]}, 1).check_member(
        Vector([0]), {"numerators": [LONG], "denominator": LONG}
    ),
    "combination": lambda: vectors.combination(Vector([LONG]), [Vector([1])]),
    "exact return times": lambda: Preimage(attack(), Vector([0]), TIGHT),
    "rounded return times": lambda: RoundedTarget(attack(), ROUNDED).excesses(
        Vector([0]), {"bias": vector(0), "gain": 0}, Fraction(0)
    ),
    "multipliers": lambda: Polyhedron(ROW, 1).floor(Vector([1]), vector(LONG)),
    "one value for all states": lambda: value("value/gain", 1, {"potential": [LONG]}),
    "horizon": lambda: value("value/horizon", 1, {"denominator": LONG}, horizon=1),
}


@pytest.mark.parametrize("name", GROWING)
def test_memory_is_asked_for_wherever_one_number_lengthens_many(name, monkeypatch):
    monkeypatch.setattr(meter, "MAX_BITS_HELD", 0)
    assert "grow too long" in refusal(GROWING[name])


def test_the_sums_of_all_layers_must_fit_together(monkeypatch):
    monkeypatch.setattr(meter, "MAX_BITS_HELD", 120_000)
    Network(ones(100, 1), 1, [ones(2, 1)] * 2)
    assert "grow too long" in refusal(Network, ones(100, 1), 1, [ones(2, 1)] * 3)


RING, MANY = read_model(cycle(1000)), Vector([1] * 1000)
WORK = {
    "expectations": lambda: list(RING.expectations([0] * 1000, range(1000))),
    "expectations of some choices": lambda: list(RING.expectations([0] * 1000, range(999))),
    "expectations of long values": lambda: list(LONE.expectations([HUGE], [0])),
    "push": lambda: RING.push([0] * 1000),
    "residuals of long rewards": lambda: bellman.Bellman(LONE, [HUGE]).signs([0], [0], [0]),
    "balance": lambda: flows.net_inflow(RING, MANY),
    "irreducibility": lambda: graphs.check_irreducible(RING),
    "inner product": lambda: MANY @ MANY,
    "sum": lambda: MANY + MANY,
    "combination": lambda: vectors.combination(Vector([1]), [MANY]),
    "reducing a fraction": lambda: Vector([LONG], LONG)[0],
    "reading rationals": lambda: vectors.read_rationals(["0" * 2000], "x", 1),
    "lowest terms": lambda: from_rows([[LONG]], LONG + 1),
    "product": lambda: from_rows([[1] * 1000]) @ from_rows([[1]] * 1000),
}


@pytest.mark.parametrize("name", WORK)
def test_each_shared_rule_pays_for_its_work(name):
    with meter.metered(400):
        assert "take too long" in refusal(WORK[name])


@pytest.mark.parametrize(("rounds", "done"), [(1000, 1000), (1001, 100)])
def test_a_loop_that_would_pass_the_budget_is_refused_early(rounds, done):
    finished = []
    with meter.metered(1000), suppress(meter.TooLarge):
        for item in meter.paced(range(rounds)):
            meter.spend(1)
            finished.append(item)
    assert len(finished) == done
