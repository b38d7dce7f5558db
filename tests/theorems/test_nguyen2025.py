"""The figures behind the second source's claims, and the design of their statistical tests."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest

from superlevel import Evidence
from superlevel.episodic import Adversary, backward, best_policy, corruption, fork
from superlevel.theorems.nguyen2025 import explicit_bound
from superlevel.theorems.nguyen2025._errors import error_sum
from superlevel.theorems.nguyen2025._experiments import VAULT, Played, tail
from superlevel.theorems.nguyen2025._instances import FORK, ONE_BONUS, ONE_DETOUR
from superlevel.theorems.nguyen2025.corruption_level import CYCLES
from superlevel.theorems.nguyen2025.lemma_5_1_sharp import WITNESSES
from superlevel.theorems.nguyen2025.lower_bound import Solver


def test_five_terms_fall_short_by_the_bonus():
    history = ONE_BONUS
    terms = history.terms(FORK.policy(history.best.policy), history.corruption.reference)
    assert (history.regret, sum(terms[:5]), terms.bonus) == tuple(
        map(Fraction, ("1/2", "-1/4", "3/4"))
    )


def test_weights_under_the_reference_miss_a_detour():
    history = ONE_DETOUR
    best, level = FORK.policy(history.best.policy), history.corruption
    assert (level.value, history.regret) == (2, 1)
    assert sum(history.terms(best, level.reference)) == 1
    assert sum(history.terms(best, level.reference, under=level.reference)) == 0


def test_two_chains_attain_the_sharp_bound():
    witnesses = WITNESSES
    sums = [error_sum(Evidence(), **case) for case in witnesses]
    assert sums == [1, 2, 4, 6, 9, 12, 16]
    assert {case["history"].corruption.value for case in witnesses} == {2}


def test_cycling_kernels_reach_the_cap():
    layout, kernels, _ = CYCLES[0]
    assert corruption(Adversary.of(layout, [(P, layout.zeros) for P in kernels])).value == 16


def test_the_least_regret_on_a_lock_of_eight_codes():
    solver = Solver(3, 2)
    assert [8 * solver.least_loss(t) for t in range(1, 8)] == [7, 13, 18, 22, 25, 27, 28]


def test_claims_and_the_package_import_without_numba():
    program = (
        "import sys, superlevel.episodic, superlevel.runner as runner;"
        "[entry.claim for entry in runner.find(['nguyen2025'])];"
        "sys.exit(bool({'numba', 'sympy', 'matplotlib'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_false_alarm_rates_follow_from_the_calibration():
    assert tail(5, 3, Fraction(1, 2)) == Fraction(1, 2)
    # No miss in 200 seeds allows a chance of 0.023, since 0.977^200 is just under 1%.
    experiment = replace(VAULT, calibration=(0, 200))
    assert experiment.false_alarm == Fraction(1, (23**2 + 977**2) // 23**2)


@pytest.mark.parametrize(
    ("outcomes", "passed"), [("11", True), ("00", False), ("100111", True), ("1000", False)]
)
def test_a_lead_of_two_seeds_decides_a_test(outcomes, passed):
    scripted = replace(VAULT, play=lambda _, seed: Played([], outcomes[seed] == "1", "x"))
    scripted.test(evidence := Evidence())
    assert (evidence.tests[0].passed, evidence.tests[0].observed.count("x")) == (
        passed,
        len(outcomes),
    )


def test_the_explicit_bound_says_something_on_the_fork_from_about_2_to_the_25():
    shares, layout = [], fork(64).layout

    def highest(state, q):
        return max(q)

    for power in 24, 25, 26:
        adversary = fork(2**power)
        worst = sum(
            times * backward(layout, adversary.kernels[k], adversary.losses[i], highest).v[0]
            for (k, i), times in adversary.counts.items()
        )
        explicit_bound.explicit_bound.check((layout, 2**power, 96), evidence := Evidence())
        bound = evidence.conclusions[-1].right
        shares.append(float(bound) / (worst - best_policy(adversary).value))
    assert shares[0] > 1 > shares[1]
    assert round(shares[2], 1) == 0.5
