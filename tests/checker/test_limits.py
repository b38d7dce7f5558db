"""Small files that would take hours or all memory are refused, and the format's page is current."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from superlevel import checker
from superlevel.checker import __main__, documents, meter, reading
from superlevel.checker.mdp import families, flows, graphs
from superlevel.checker.mdp.model import Model
from superlevel.checker.neural import networks
from superlevel.checker.neural.networks import Matrix
from superlevel.checker.robust import reward_sets
from support.places import ROOT

FORMAT = (ROOT / "certificates" / "FORMAT.md").read_text()
EXAMPLE = re.search(r"```json\n(.*?)```", FORMAT, re.DOTALL)[1]
LONG, HUGE = 2**5000, 2**3_000_000


def check(kind, problem, **witness):
    return checker.check(
        {"format": checker.FORMAT, "kind": kind, "problem": problem, "witness": witness}
    )


def vector(*numerators, over=1):
    return {"numerators": list(numerators), "denominator": over}


def matrix(height, width):
    return {"rows": [[1] * width] * height, "denominator": 1}


def cycle(states, actions=1, weight=1):
    choices = range(states * actions)
    return {
        "first_choice": list(range(0, len(choices) + 1, actions)),
        "action": [c % actions for c in choices],
        "first_entry": [*choices, len(choices)],
        "successor": [(c // actions - 1) % states for c in choices],
        "weight": [weight] * len(choices),
    }


def test_the_page_lists_every_kind_and_its_example_is_valid():
    assert set(re.findall(r"`([a-z]+/[a-z-]+)`", FORMAT)) == checker.KINDS.keys()
    assert checker.check(json.loads(EXAMPLE)).startswith("the maximal gain is 1/2")


def test_the_exit_status_is_that_of_the_worst_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good").write_text(EXAMPLE)
    Path("bad").write_text("{}")
    runs = (["good"], ["bad", "good"], ["absent", "bad"])
    assert list(map(__main__.main, runs)) == [0, 1, 2]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_ends_the_command_with_status_2(tmp_path):
    (tmp_path / "good").write_text(EXAMPLE)
    with Path("/dev/full").open("w") as full:
        arguments = [sys.executable, "-m", "superlevel", "check", tmp_path / "good"]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_file_of_unknown_size_is_read_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 100)
    with pytest.raises(checker.Invalid, match="larger than 100"):
        documents.read("/dev/zero")


def walk(features, *layers, segments=()):
    problem = {"features": features, "slope": 1, "networks": [layers] * 2}
    return check("neural/walk", problem, segments=segments, outputs=[], weights=[])


def many_terms():
    term = {"weights": [1], "gain": [0], "bias": [0]}
    cover, span = {"cuts": [0], "pieces": [[term] * 100]}, (Fraction(), Fraction())
    families.need_cover(Model(cycle(1, 4000)), [], span, [[Fraction()] * 4000], Fraction(), cover)


def many_policies():
    problem = {"model": cycle(1, 100), "vertices": [[0] * 100] * 100}
    flags = {"convex": True, "deterministic": False}
    check("gap/minimax", problem | flags, policies=[0] * 500, mixture=[], bound=0)


def tall_polygon():
    wide = {"matrices": [matrix(1, 5000)] * 2}
    check("neural/full-rank", wide, corners=[], inverses=[matrix(5000, 1)])


COSTLY = {
    "at most 5000 states": lambda: graphs.need_always_irreducible(Model(cycle(5001))),
    "restart kernel is too large": lambda: flows.restarted(cycle(2300), "1/2", None),
    "too many layers": lambda: walk(matrix(1, 1), *[matrix(2, 1)] * 65),
    "network is too large": lambda: walk(matrix(5000, 1), matrix(2, 5000)),
    "too long to evaluate": lambda: walk(
        matrix(100, 1), matrix(2, 100), segments=[0] * (2**32 // 20_000)
    ),
    "network's numbers would grow": lambda: walk(
        matrix(1, 1), *[{"rows": [[LONG], [0]], "denominator": LONG + 1}] * 64
    ),
    "product of matrices is too large": tall_polygon,
    "a rule would take": many_terms,
    "a rule would take more": many_policies,
    "grow too long": lambda: reading.fractions(vector(*[1] * 6000, over=HUGE), "x"),
    "grow too long to": lambda: flows.aligned(([1] * 6000, 1), ([1], HUGE)),
}


@pytest.mark.parametrize("complaint", COSTLY)
def test_a_small_but_costly_input_is_refused(complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        COSTLY[complaint]()


def test_a_network_is_measured_before_it_is_evaluated(monkeypatch):
    monkeypatch.setattr(networks, "MAX_PRODUCTS", 1)
    with pytest.raises(checker.Invalid, match="too long to evaluate"):
        networks.Network(matrix(1, 1), 1, [matrix(2, 1)])


ONE, LONE = Matrix([[1]]), Model(cycle(1))
ROW = {"inequalities": [{"coefficients": vector(1), "at_least": 0}]}
GROWING = {
    "product": lambda: ONE @ Matrix([[-LONG]]),
    "sum": lambda: ONE.plus(Matrix([[1]], LONG)),
    "slope": lambda: ONE.bent(Fraction(-LONG)),
    "restart": lambda: flows.restarted(cycle(1), Fraction(1, LONG), None),
    "bias": lambda: flows.advantages(LONE, ([0], 1), vector(LONG), 0),
    "mixture": lambda: reward_sets.Hull({"vertices": [vector(0)]}, 1).need_member(
        ([0], 1), vector(LONG, over=LONG)
    ),
    "multipliers": lambda: reward_sets.Polyhedron(ROW, 1).floor(([1], 1), vector(LONG)),
    "masses": lambda: check(
        "path/segment", {"model": cycle(1), "policies": [[1]] * 2}, masses=[[LONG]] * 2
    ),
}


@pytest.mark.parametrize("name", GROWING)
def test_room_is_asked_for_wherever_one_number_lengthens_many(name, monkeypatch):
    monkeypatch.setattr(meter, "MAX_BITS_HELD", 0)
    with pytest.raises(checker.Invalid, match="grow too long"):
        GROWING[name]()
