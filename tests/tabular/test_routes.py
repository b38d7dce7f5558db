import json
import random
from fractions import Fraction

import pytest

from superlevel import MDP, evaluate, solve
from superlevel.exact.linear import routes as linear_routes
from superlevel.tabular.solvers import routes
from support.places import ROOT

STATES = 60
WIDTH = Fraction(1, 10**9)


def episodic(successors):
    """Each choice has so many successors, of which one is nearer to the last state."""
    draw = random.Random(successors)

    def row(s):
        onward = {min(s + draw.randint(1, 3), STATES), *draw.sample(range(STATES), successors - 1)}
        return dict.fromkeys(onward, Fraction(1, len(onward)))

    rows = [[row(s), row(s)] for s in range(STATES)]
    rewards = [[draw.randint(0, 9), draw.randint(0, 9)] for _ in range(STATES)]
    return MDP([*rows, [{0: 1}]], [*rewards, [0]])


QUESTIONS = {
    "warm start": (3, {"discount": "9/10"}),
    "end components": (3, {}),
    "total reward": (3, {"until": STATES}),
    "pointer doubling": (1, {"until": STATES}),
    "discounted bounds": (3, {"discount": "9/10", "width": WIDTH}),
    "gain bounds": (3, {"width": WIDTH}),
    "total bounds": (3, {"until": STATES, "width": WIDTH}),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_route_is_reached_and_agrees_with_policy_iteration(name, monkeypatch):
    successors, asked = QUESTIONS[name]
    mdp = episodic(successors)
    found = solve(mdp, **asked)
    monkeypatch.setattr(routes, "SMALL_MODEL", 1000)
    plain = solve(mdp, **asked | {"width": None})
    assert name in found.routes
    assert "policy iteration" in set(plain.routes) - set(found.routes)
    if "width" in asked:
        assert found.lower <= plain.value <= found.upper <= found.lower + WIDTH
    else:
        assert found.value == plain.value


def test_backward_induction_finds_the_total_of_a_model_that_ends_in_time():
    found = solve(episodic(1), until=STATES, horizon=STATES)
    assert found.routes == ("backward induction",)
    assert found.value == solve(episodic(1), until=STATES).value


def test_short_values_are_read_off_the_floats():
    """A fair walk of n steps to either end takes s (n - s) moves, each after a certain one."""
    n = 50
    walk = [[{n + s: 1}] for s in range(n)] + [[{0: 1}]]
    walk += [[{s - 1: "1/2", (s + 1) % n: "1/2"}] for s in range(1, n)]
    found = solve(MDP(walk, [[1]] * n + [[0]] * n), until=0)
    assert found.routes == ("total reward", "pointer doubling", "dense LU", "rounding")
    assert found.value[:n] == [s * (n - s) for s in range(n)]


def test_no_route_goes_untested():
    listed = {route.name for route in (*routes.CRITERIA, *routes.SHORTEST_PATHS)}
    assert listed == {*QUESTIONS, "policy iteration", "backward induction"}


def test_the_exact_route_follows_bounds_that_stall(monkeypatch):
    def stall(*_):
        raise routes.Stalled

    monkeypatch.setattr("superlevel.tabular.solvers.intervals.narrow", stall)
    found = solve(episodic(3), "9/10", width=WIDTH)
    assert found.routes[:2] == ("discounted bounds", "warm start")
    assert found.lower == found.upper == solve(episodic(3), "9/10").value


def test_routes_are_listed_once_each_from_the_outside_in():
    assert solve(episodic(3), "9/10").routes[:2] == ("warm start", "dense LU")
    assert evaluate(MDP([[[1]]], [[1]]), None).routes == ("policy iteration", "small dense")


def test_the_command_reports_the_routes(command, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps({"transitions": [[[1]]], "rewards": [[1]]}))
    answer = command("solve", tmp_path / "m.json", "--json")
    assert json.loads(answer.out)["routes"] == ["policy iteration", "small dense"]


def test_the_manual_names_every_route_of_a_solve():
    page = (ROOT / "docs" / "solving.md").read_text()
    tables = *routes.CRITERIA, *routes.SHORTEST_PATHS, *linear_routes.EXACT, *linear_routes.FLOATS
    assert [route.name for route in tables if f"`{route.name}`" not in page] == []
