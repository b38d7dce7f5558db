from fractions import Fraction
from importlib import import_module

import pytest

from superlevel import Evidence, checker, robust
from superlevel.checker import reading
from superlevel.exact.numbers import dot
from superlevel.robust import Ball, Box, Inequalities
from superlevel.tabular import MDP, is_irreducible
from support import robust_oracle as oracle
from support.forging import changed, vector
from support.path_oracles import refused
from support.robust_documents import (
    CUTS,
    ONES,
    TRAP,
    ZEROS,
    numbers,
    shows_a_saddle,
    stated_model,
    stated_set,
)
from support.robust_oracle import FORCED, REPEAT, SEGMENT
from support.soundness import as_number, assert_sound

HALF, TENTH = Fraction(1, 2), Fraction(1, 10)
POISONED = REPEAT.with_rewards(robust.attack(REPEAT, [1, 0], TENTH).reward)
SKIPPING = MDP([[[1, 0], [HALF, HALF]], [[1, 0], [1, 0]]], [[1, 1], [0, 4]])


def from_claim(name, *case):
    claim = getattr(import_module(f"superlevel.theorems.zeng2023.{name}"), name)
    claim.check(case, evidence := Evidence())
    assert evidence.verdict == "refuted"
    return evidence.certificates[-1]


def over(rewards, mdp=REPEAT, discount=None):
    return lambda: robust.minimax(mdp, rewards, discount).certificate


EXAMPLES = {
    "vertices": over(SEGMENT),
    "discounted": over(SEGMENT, SKIPPING.with_initial(["1/3", "2/3"]), HALF),
    "box": over(Box(REPEAT.rewards, ONES)),
    "inequalities": over(Inequalities(CUTS, ZEROS, ONES)),
    "ball-1": over(Ball(REPEAT.rewards, 1, 1)),
    "ball-2": over(Ball(REPEAT.rewards, 1, 2)),
    "ball-inf": over(Ball(REPEAT.rewards, 1, "inf")),
    "attack": lambda: robust.attack(REPEAT, [1, 0], TENTH).certificate,
    "idle attack": lambda: robust.attack(REPEAT, [0, 1], 0).certificate,
    "discounted attack": lambda: robust.attack(FORCED, [0, 0], TENTH, HALF).certificate,
    "defence": lambda: robust.defend(POISONED, [1, 0], TENTH).certificate,
    "boxed defence": lambda: robust.defend(POISONED, [1, 0], TENTH, ("0.49", "0.51")).certificate,
    "ray": lambda: from_claim("appendix_d", (REPEAT, (1, 0), TENTH), ONES, ONES, HALF, None),
}


def still_true(document):
    problem, witness, kind = document["problem"], document["witness"], document["kind"]
    (mdp, target), margin = stated_model(problem), as_number(problem.get("margin"))
    if not is_irreducible(mdp):
        return False
    if kind == "robust/attack":
        return numbers(witness["reward"]) == oracle.attacked(mdp, target, margin)
    if kind == "robust/ray":
        return bool(oracle.preimage(mdp, target, margin, None).directions)
    if kind == "robust/defence":
        bounds = tuple(map(as_number, problem.get("bounds", ()))) or None
        rewards = oracle.preimage(mdp, target, margin, bounds)
    else:
        rewards = stated_set(mdp, problem["set"])
    return shows_a_saddle(witness, mdp, rewards)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_field_is_guarded(name):
    assert_sound(EXAMPLES[name](), still_true)


LOOSE = {"witness.upper.value": 100, "witness.lower.value": -100}
FORGERIES = [
    ("vertices", {"problem.model": TRAP}, "not irreducible"),
    ("vertices", {"problem.initial": vector(1, 0)}, "no meaning without a discount"),
    ("discounted", {"problem.discount": 1}, "below 1"),
    ("discounted", {"problem.discount": "-1/100"}, "at least 0"),
    ("discounted", {"problem.initial": vector(2, -1)}, "initial is not"),
    ("discounted", {"problem.initial": vector(1, 1)}, "initial is not"),
    ("discounted", {"problem.initial": vector(1, 0)}, "not irreducible"),
    ("discounted", {"problem.discount": 0, "problem.initial": vector(1, 0)}, "not irreducible"),
    ("vertices", {"problem.set": []}, "set must be an object"),
    ("vertices", {"witness.lower.occupancy": vector(1, 0, 0, 1)}, "not a distribution"),
    ("vertices", {"witness.lower.occupancy": vector(1, -HALF, -HALF, 1)}, "not a distribution"),
    ("vertices", {"witness.lower.occupancy": vector(1, 0, 0, 0), **LOOSE}, "flow balance"),
    ("vertices", {"witness.lower.value": "0x1"}, "may earn below"),
    ("vertices", {"witness.upper.value": "1/3"}, "may beat"),
    ("vertices", {"witness.upper.reward": vector(0, 0, 0, 0)}, "not that mixture"),
    (
        "vertices",
        {"witness.upper.reward": vector(0, 0, 0, 0), "witness.upper.mixture": vector(0, 0)},
        "mixture is not a distribution",
    ),
    (
        "vertices",
        {"witness.upper.reward": vector(2, 0, 0, -1), "witness.upper.mixture": vector(2, -1)},
        "mixture is not a distribution",
    ),
    ("ball-2", {"witness.lower.multipliers": [-1]}, "below the occupancy's norm"),
    ("ball-2", {"witness.lower.multipliers": ["7/10"]}, "below the occupancy's norm"),
    ("ball-inf", {"witness.lower.multipliers": ["1/2"]}, "below the occupancy's norm"),
    ("ball-1", {"witness.upper.reward": vector(0, 0, 0, 0)}, "outside the ball"),
    ("ball-1", {"problem.set.radius": -1}, "must not be negative"),
    ("ball-1", {"problem.set.norm": "3"}, "norm must be"),
    ("box", {"witness.upper.reward": vector(0, 0, 0, 1)}, "outside the set"),
    ("box", {"witness.upper.reward": vector(2, 0, 0, 1), **LOOSE}, "outside the set"),
    ("inequalities", {"witness.upper.reward": vector(0, 1, 1, 0), **LOOSE}, "outside the set"),
    ("inequalities", {"witness.upper.reward": vector(1, 0, 0, 1), **LOOSE}, "outside the set"),
    ("inequalities", {"witness.lower.multipliers": vector(-1, 0), **LOOSE}, "unbounded"),
    ("attack", {"problem.margin": "-1/10"}, "must not be negative"),
    ("attack", {"problem.margin": "1/5"}, "does not win by the margin"),
    ("attack", {"problem.margin": "1/20"}, "outside the preimage"),
    ("attack", {"problem.target": [2, 0]}, "no single action"),
    ("attack", {"problem.model.action": [1, 1, 0, 1]}, "no single action"),
    ("attack", {"witness.tight.gain": 1}, "not the target's"),
    ("attack", {"witness.tight.hitting.0": vector(0, 1)}, r"hitting\[0\] is wrong at state 1"),
    ("attack", {"witness.tight.hitting.1": vector(1, 0)}, r"hitting\[1\] is wrong at state 0"),
    ("attack", {"witness.tight.hitting.0": vector(1, "7/3")}, r"hitting\[0\] is not 0 at its goal"),
    ("attack", {"problem.rewards": vector(2, 1, 1, 2)}, "does not sum to 0"),
    ("attack", {"problem.rewards": vector(2, 0, 0, 0)}, "flow balance"),
    ("attack", {"problem.rewards": vector(0, 1, 1, 0)}, "outside the preimage"),
    ("boxed defence", {"witness.upper.reward": vector(1, 0, 0, 1), **LOOSE}, "outside the preim"),
    ("defence", {"witness.lower.multipliers.gain": 100, **LOOSE}, "unbounded"),
    ("ray", {"witness.reward": POISONED.rewards_document()}, "poisoned reward itself"),
]


@pytest.mark.parametrize(("name", "changes", "complaint"), FORGERIES)
def test_a_forgery_is_refused(name, changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(changed(EXAMPLES[name](), changes))


@pytest.mark.parametrize("name", ["vertices", "inequalities", "ball-1", "defence", "boxed defence"])
@pytest.mark.parametrize("loosened", LOOSE)
def test_bounds_that_do_not_meet_are_stated_as_bounds(name, loosened):
    assert "both equal" in EXAMPLES[name]().statement
    statement = checker.check(changed(EXAMPLES[name](), {loosened: LOOSE[loosened]}))
    assert "both lie from" in statement
    assert not any(word in statement for word in ("equal", "attain"))


@pytest.mark.parametrize("bounds", [("0", "1"), ("-1/3", "5/4"), ("-1/7", "9"), ("-9", "8/7")])
def test_the_floor_of_a_defence_whose_box_binds_is_the_true_worst_case(bounds):
    target = [0, 0]
    seen = FORCED.with_rewards(robust.attack(FORCED, target, TENTH).reward)
    defence, box = robust.defend(seen, target, TENTH, bounds), tuple(map(Fraction, bounds))
    occupancy = seen.flatten(defence.occupancy)
    worst = oracle.least(seen, oracle.preimage(seen, target, TENTH, box), occupancy).value
    assert defence.lower == worst < dot(seen.reward_vector, occupancy)
    assert set(box) & set(seen.flatten(defence.reward))
    higher = {"witness.lower.value": str(worst + Fraction(1, 10**30)), "witness.upper.value": 100}
    with pytest.raises(checker.Invalid, match="may earn below"):
        checker.check(changed(defence.certificate, higher))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("vertices", "average reward both equal 1/2,"),
        ("discounted", "1/2 times the sum discounted by 1/2 from the given start"),
        ("ball-2", "both lie from 1464466094067/5000000000000 to 585786437627/2000000000000"),
        ("attack", "by 1/10; its squared distance is 289/225"),
        ("boxed defence", "rewards from 49/100 to 51/100 that the attack with margin 1/10"),
    ],
)
def test_the_statement_gives_the_numbers(name, words):
    assert words in EXAMPLES[name]().statement


def test_the_width_of_an_enclosed_saddle_value():
    ball = Ball(((1, 1),), Fraction(1), 2)
    found = robust.minimax(MDP([[[1], [1]]]), ball, width="1/100")
    assert found.lower < found.upper
    assert f"at most {reading.show(found.upper - found.lower)} apart" in found.certificate.statement


@pytest.mark.parametrize("steps", [0, 100])
def test_hitting_times(steps):
    attack = EXAMPLES["attack"]()
    refused(attack, "wrong at state 1", ("witness", "tight", "hitting", 0, vector(0, steps)))
