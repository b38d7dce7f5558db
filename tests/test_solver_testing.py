"""Finding faults in users' solvers."""

import os
import runpy
import threading
import time
from fractions import Fraction

import numpy as np
import pytest

from superlevel import MDP, InputError, solve
from superlevel.solver_testing import find_solver_fault
from superlevel.solver_testing.judging import policy_miss, value_miss
from superlevel.strategies import mdps
from support.places import ROOT


def value_iteration(sweeps):
    def solver(kernel, rewards, discount):
        value = np.zeros(len(kernel))
        for _ in range(sweeps):
            value = (rewards + discount * kernel @ value).max(axis=1)
        return value, (rewards + discount * kernel @ value).argmax(axis=1)

    return solver


def test_a_right_solver_shows_no_fault():
    models = mdps(kind="any", allow_unavailable=True)
    report = find_solver_fault(
        value_iteration(60), 1e-9, discount=0.5, returns="both", models=models, seconds=1, seed=0
    )
    assert report.fault is None
    assert report.cases > 0
    assert str(report).startswith("No fault")


def test_a_wrong_value_shrinks_to_one_state():
    solver = value_iteration(60)
    report = find_solver_fault(lambda *given: solver(*given)[0], 1e-3, discount=[0.5, 0.99], seed=0)
    assert (report.fault, report.discount) == ("wrong", Fraction(99, 100))
    assert (report.mdp, report.exact.value) == (MDP([[[1]]], [[1]]), [100])
    assert report.exact.certificate.statement
    assert "45.28" in str(report)


def test_a_crash_can_be_looked_past():
    def myopic(kernel, rewards, discount):
        return [1 // (len(kernel) - 1), rewards.argmax(axis=1)][1]

    options = {"discount": 0.9, "returns": "policy", "seed": 0}
    crash = find_solver_fault(myopic, 0, **options)
    assert (crash.fault, crash.mdp.states) == ("crash", 1)
    assert "ZeroDivisionError" in crash.reason
    wrong = find_solver_fault(myopic, 0, look_for=["wrong"], **options)
    assert (wrong.fault, wrong.mdp.states, wrong.mdp.actions) == ("wrong", 2, 2)


@pytest.mark.parametrize(
    ("fault", "misbehave"), [("hang", lambda: time.sleep(600)), ("crash", lambda: os._exit(1))]
)
def test_a_solver_may_hang_or_die(fault, misbehave):
    def solver(kernel, rewards):
        return misbehave() if rewards.shape == (1, 1) and rewards[0, 0] else rewards.max()

    models = mdps(max_states=1)
    report = find_solver_fault(solver, 1e-9, models=models, timeout=1, seed=0)
    assert (report.fault, report.mdp) == (fault, MDP([[[1]]], [[1]]))


def test_a_policy_is_judged_by_its_value():
    mdp = MDP([[[1], [1], [1]]], [[1, 1, 0]])
    exact = solve(mdp)
    sizes = [
        policy_miss(policy, mdp, exact, None).size
        for policy in ([0], [1.0], [[1 / 3, 2 / 3, 0]], [2], [3], [0.5], [[1, 1, 0]], "<dict>")
    ]
    assert sizes == [0, 0, 0, 1, None, None, None, None]


@pytest.mark.parametrize("answer", [[float("nan")], [float("inf")], [1, 1], [[1]], "<NoneType>"])
def test_an_answer_that_is_no_value_is_wrong(answer):
    assert value_miss(answer, solve(MDP([[[1]]], [[1]])), None).size is None


def test_the_example_finds_the_libraries_faults():
    example = runpy.run_path(str(ROOT / "examples" / "find_solver_faults.py"))
    report = find_solver_fault(
        example["relative_value_iteration"],
        0.1,
        axes="action,state,next",
        models=mdps(kind="irreducible"),
        seed=0,
    )
    assert report.mdp.transitions == (((0, 1),), ((1, 0),))
    assert report.exact.value[0] == Fraction(1, 2) != report.answer
    report = find_solver_fault(
        example["quantecon"]("value_iteration"), 0.01, discount=0.99, startup=300, seed=0
    )
    assert (round(report.answer[0], 2), report.exact.value[0]) == (91.98, 100)


@pytest.mark.parametrize(
    ("solver", "options", "cause"),
    [
        (lambda p, r, g: 0, {}, "give `discount`"),
        (lambda p, r, g: 0, {"discount": 1}, "below 1"),
        (lambda p, r: 0, {"returns": "q"}, "`returns`"),
        (lambda p, r: 0, {"look_for": []}, "`look_for`"),
        (lambda p, r: 0, {"models": [MDP([[[1]]])]}, "must be a strategy"),
        (lambda p, r, lock=threading.Lock(): 0, {}, "cannot be sent"),  # noqa: B008
    ],
)
def test_misuse_is_not_reported_as_a_fault(solver, options, cause):
    with pytest.raises(InputError, match=cause):
        find_solver_fault(solver, 0.1, **options)
