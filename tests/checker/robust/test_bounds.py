import random
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superlevel import checker, robust, strategies
from superlevel.checker.mdp.model import read_model
from superlevel.checker.mdp.restarts import with_restarts
from superlevel.checker.mdp.vectors import Vector, vector_of
from superlevel.checker.robust.attack import Attack
from superlevel.checker.robust.near_preimage import NearPreimage, RoundedTarget
from superlevel.checker.robust.reward_sets import read_set
from superlevel.checker.robust.rounding import imbalance, rounded_expectations, steps_home
from superlevel.exact import linear_program as lp
from superlevel.exact.numbers import dot, over_one_denominator
from superlevel.robust import Ball, Box, Inequalities
from superlevel.robust.aim import checked_aim
from superlevel.robust.exact.goal import ExactGoal
from superlevel.robust.rounded.attack import attack_within
from superlevel.robust.rounded.defence import defence_within
from superlevel.robust.rounded.goal import RoundedGoal
from superlevel.robust.rounded.minimax import minimax_within
from superlevel.tabular import MDP, is_irreducible
from support import robust_oracle as oracle
from support.forging import changed, refusal
from support.forging import vector as exactly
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

HALF, TENTH, WIDTH = Fraction(1, 2), Fraction(1, 10), Fraction(1, 10**6)
ROUNDED = REPEAT.with_rewards([["0.433", "0.567"], ["0.567", "0.433"]])
POISONED = FORCED.with_rewards(robust.attack(FORCED, [0, 0], TENTH).reward)
UNIT_BOX = Fraction(0), Fraction(1)


def over(rewards, mdp=REPEAT, discount=None):
    return lambda: minimax_within(mdp, rewards, discount, WIDTH)


def attack(mdp, target, margin, discount=None):
    return lambda: attack_within(mdp, checked_aim(mdp, target, margin), discount, WIDTH)


def defence(mdp, target, box):
    return lambda: defence_within(mdp, checked_aim(mdp, target, TENTH), box, None, WIDTH, None)


MAKERS = {
    "vertices": over(SEGMENT),
    "discounted": over(SEGMENT, REPEAT.with_initial([1, 0]), HALF),
    "box": over(Box(REPEAT.rewards, ONES)),
    "inequalities": over(Inequalities(CUTS, ZEROS, ONES)),
    "ball": over(Ball(REPEAT.rewards, 1, 2)),
    "attack": attack(REPEAT, [1, 0], TENTH),
    "attack without margin": attack(FORCED, [0, 0], 0, HALF),
    "defence": defence(ROUNDED, [1, 0], None),
    "boxed defence": defence(POISONED, [0, 0], UNIT_BOX),
}


@cache
def example(name):
    return MAKERS[name]().certificate


def near_cone(mdp, target, tight, bounds, radius):
    normals = oracle.neighbour_normals(mdp, target)
    return oracle.Cone(mdp.reward_vector, [[-x for x in normals[c]] for c in tight], bounds, radius)


def still_true(document):
    problem, witness, kind = document["problem"], document["witness"], document["kind"]
    (mdp, target), margin = stated_model(problem), as_number(problem.get("margin"))
    if kind != "robust/minimax-bounds" and not is_irreducible(mdp):
        return False
    if kind == "robust/attack-bounds":
        nearest = oracle.attacked(mdp, target, margin)
        change = [x - y for x, y in zip(nearest, mdp.reward_vector, strict=True)]
        leads = [dot(n, numbers(witness["reward"])) for n in oracle.normals(mdp, target)]
        return min(leads) >= margin and as_number(witness["lower"]) <= dot(change, change)
    if kind == "robust/defence-bounds":
        tight, radius = list(map(int, problem["tight"])), as_number(problem["precision"])
        for c, normal in oracle.neighbour_normals(mdp, target).items():
            least_lead = dot(normal, mdp.reward_vector) - radius * sum(map(abs, normal))
            if c not in tight and least_lead <= margin:
                return False
        bounds = tuple(map(as_number, problem.get("bounds", ()))) or None
        rewards = near_cone(mdp, target, tight, bounds, radius)
    else:
        rewards = stated_set(mdp, problem["set"])
    return shows_a_saddle(witness, mdp, rewards)


@pytest.mark.parametrize("name", MAKERS)
def test_every_field_is_guarded(name):
    assert_sound(example(name), still_true)


def fine(*values):
    """Over a denominator that makes the checker's rounding negligible."""
    numerators, denominator = over_one_denominator(map(Fraction, values))
    return {"numerators": [x * 10**20 for x in numerators], "denominator": denominator * 10**20}


FORGERIES = [
    ("vertices", {"witness.lower.value": "500000001/1000000000"}, "may earn below"),
    ("vertices", {"witness.upper.value": "499999/1000000"}, "may beat"),
    ("vertices", {"witness.lower.occupancy": fine(1, 0, 0, 0)}, "no action in state 1"),
    ("vertices", {"witness.lower.occupancy": fine(1, 0, 0, 1)}, "not a distribution"),
    ("vertices", {"witness.lower.home.steps": [0, 0]}, "too small"),
    ("vertices", {"witness.lower.home.steps": [-99, -99]}, "must not be negative"),
    ("vertices", {"witness.lower.home": {"state": 0, "steps": [-1, 99]}}, "must not be negative"),
    ("vertices", {"witness.lower.home": {"state": 1, "steps": [0, 0]}}, "too small at state 0"),
    ("vertices", {"witness.lower.home.state": 2}, "home.state must be from"),
    ("vertices", {"problem.model": TRAP}, "too small"),
    ("vertices", {"witness.upper.reward": exactly(0, 0, 0, 0)}, "not that mixture"),
    (
        "box",
        {
            "problem.set.lower": exactly(1, 0, 0, 0),
            "witness.lower.occupancy": fine("99/100", 0, 0, "1/100"),
            "witness.lower.value": "9/10",
        },
        "may earn below",
    ),
    ("box", {"problem.set": {"lower": exactly(1, 0, 0, 1)}}, "needs both lower and upper"),
    (
        "box",  # its value is 3/4, but every advantage rounds down to 0
        {
            "problem.set.lower": exactly(0, 0, 1, 1),
            "witness.lower.value": -100,
            "witness.upper.reward": exactly(0, 0, 1, 1),
            "witness.upper.bias": exactly(0, 1),
            "witness.upper.value": 0,
        },
        "may beat",
    ),
    ("ball", {"witness.lower.multipliers": ["7/10"]}, "below the occupancy's norm"),
    ("attack", {"problem.model": TRAP}, "not irreducible"),
    ("attack", {"problem.discount": 0, "problem.initial": exactly(1, 0)}, "not irreducible"),
    ("attack", {"problem.margin": "-1/10"}, "must not be negative"),
    ("attack", {"problem.margin": "100000001/1000000000"}, "may not win by the margin"),
    ("attack", {"problem.margin": "99999/1000000"}, "nearer than lower"),
    ("attack", {"witness.lower": "289000000001/225000000000"}, "nearer than lower"),
    ("attack", {"witness.potential.gain": 100}, "may not win by the margin"),
    ("attack", {"witness.target.hitting.0": fine(0, 0)}, "too far from the hitting times"),
    ("attack", {"witness.target.hitting.0": fine(0, 1)}, "nearer than lower"),
    ("attack", {"witness.target.hitting.0": fine(-1, "1/3")}, "not 0 at its goal"),
    ("attack", {"problem.rewards": exactly(0, 1, 1, 0)}, "is raised"),
    ("attack", {"problem.rewards": exactly(2, 1, 1, 2), "witness.lower": 5}, "nearer than lower"),
    ("defence", {"problem.tight": [0]}, "not listed may be tight"),
    ("defence", {"problem.tight": []}, "not listed may be tight"),
    ("defence", {"problem.tight": [0, 1, 3]}, "a choice of the target"),
    ("defence", {"problem.precision": "-1/1000"}, "must not be negative"),
    ("defence", {"problem.precision": "1/100"}, "may earn below"),
    ("defence", {"problem.precision": "1/2000"}, "too far from the cone"),
    ("defence", {"witness.lower.multipliers.gain": 100}, "unbounded"),
    ("defence", {"witness.upper.flow": fine(-1, 1, 1, -1)}, "outside the cone"),
    (
        "defence",
        {
            "witness.upper.flow": fine(0, -1, -1, 0),
            "witness.upper.reward": exactly("0.433", "-0.433", "-0.433", "0.433"),
        },
        "too far from the cone",
    ),
    ("boxed defence", {"problem.bounds": ["-1/1000", 2]}, "may earn below"),
    ("boxed defence", {"problem.bounds": ["1/1000", "999/1000"]}, "outside the bounds"),
    ("boxed defence", {"witness.lower.value": "2/7"}, "may earn below"),
]


@pytest.mark.parametrize(("name", "changes", "complaint"), FORGERIES)
def test_a_forgery_is_refused(name, changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(changed(example(name), changes))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("vertices", "average reward both lie from 4999"),
        ("attack", "by at least 1/10; its squared distance is"),
        ("defence", "maps to within 1/1000 of the model's"),
        ("boxed defence", "rewards from 0 to 1 that lie so near"),
    ],
)
def test_the_statement_gives_the_numbers(name, words):
    assert words in example(name).statement


# The producers' witnesses are far finer than the rules need, so these try rough ones.
MODELS = strategies.mdps(max_states=3, min_actions=2)
DISCOUNTS = st.sampled_from([None, HALF, Fraction(99, 100)])
UNITS = st.sampled_from([3, 50, 10**4, 10**9])


def roughly(values, unit, rng):
    return [round(x * unit) + rng.randint(-1, 1) for x in values]


def as_vector(numerators, unit):
    return {"numerators": numerators, "denominator": unit}


@given(MODELS, DISCOUNTS, UNITS, st.integers(0, 99))
def test_the_imbalance_bounds_the_distance_to_the_true_occupancy(mdp, discount, unit, seed):
    rng, chain = random.Random(seed), oracle.restarting(mdp, discount)
    masses = [max(x, 1) for x in roughly(oracle.visits(chain, mdp.policy()), unit, rng)]
    true = oracle.visits(chain, [[Fraction(x, sum(row)) for x in row] for row in mdp.nest(masses)])
    kernel = with_restarts(read_model(mdp.model_document()), discount, None)[0]
    steps = [0] * mdp.states
    while True:  # the least steps that the checker accepts
        ahead = rounded_expectations(kernel, steps, range(mdp.choices))
        rows = zip(mdp.nest(masses), mdp.nest(ahead), strict=True)
        needed = [0, *(2 - -dot(row, onward) // sum(row) for row, onward in list(rows)[1:])]
        if needed == steps:
            break
        steps = needed
    assert steps_home(kernel, masses, {"state": 0, "steps": steps}) == steps
    distance = sum(abs(x - d * sum(masses)) for x, d in zip(masses, true, strict=True))
    assert distance <= imbalance(kernel, masses, steps)


def checked_attack(mdp, target, margin, **optional):
    problem = {"model": mdp.model_document(), "rewards": mdp.rewards_document()}
    problem |= {name: value for name, value in optional.items() if value is not None}
    return Attack(problem | {"target": target, "margin": margin}, optional=tuple(optional))


def rough_target(mdp, discount, unit, rng, box=None):
    target = [0] * mdp.states
    aim = checked_aim(mdp, target, TENTH)
    exact = ExactGoal(mdp, aim, discount, "test")
    hitting = []
    for s, (times, scale) in enumerate(exact.hitting):
        near = roughly([Fraction(x, scale) for x in times], unit + 5, rng)
        hitting.append(as_vector([x * (t != s) for t, x in enumerate(near)], unit + 5))
    witness = {"home": RoundedGoal(mdp, aim, discount, "test").target.home, "hitting": hitting}
    u, scale = exact.potential(aim.chosen, over_one_denominator(mdp.reward_vector))
    gain, *bias = roughly([Fraction(x, scale) for x in u], unit, rng)
    potential = {"bias": as_vector([0, *bias], unit), "gain": Fraction(gain, unit)}
    asked = checked_attack(mdp, target, TENTH, discount=discount, bounds=box)
    return exact, RoundedTarget(asked, witness), potential


@given(MODELS, DISCOUNTS, UNITS, st.sampled_from([0, TENTH]), st.integers(0, 99))
def test_rough_witnesses_enclose_every_excess(mdp, discount, unit, radius, seed):
    exact, target, potential = rough_target(mdp, discount, unit, random.Random(seed))
    lows, highs = target.excesses(vector_of(mdp.reward_vector), potential, Fraction(radius))
    hitting = target.attack.hitting_times(target.hitting)
    return_times = [pair for goal, times in hitting for pair in target.return_times(goal, times)]
    normals = oracle.neighbour_normals(oracle.restarting(mdp, discount), [0] * mdp.states)
    for c, normal in normals.items():
        time, (shortest, longest) = exact.return_times[c], return_times[c]
        excess = (TENTH - dot(normal, mdp.reward_vector)) * time
        assert exact.sensitivity(c) == time * sum(map(abs, normal)) <= target.sensitivity[c]
        assert shortest <= time <= longest
        assert lows[c] <= excess - radius * exact.sensitivity(c)
        assert highs[c] >= excess + radius * exact.sensitivity(c)


@given(MODELS, DISCOUNTS, UNITS, st.integers(0, 99))
def test_any_multipliers_give_a_true_floor_in_a_box(mdp, discount, unit, seed):
    rng = random.Random(seed)
    box = Fraction(-rng.randint(0, 3), 3), Fraction(rng.randint(3, 9), 3)
    _, target, potential = rough_target(mdp, discount, unit, rng, box)
    cone = NearPreimage(target, target.attack.others, TENTH, potential)
    masses = [rng.randint(1, unit) for _ in range(mdp.choices)]
    bias = as_vector([rng.randint(-unit, unit) for _ in range(mdp.states)], 4 * unit)
    multipliers = {"bias": bias, "gain": Fraction(rng.randint(0, unit), 2 * unit)}
    chain = oracle.restarting(mdp, discount)
    rewards = near_cone(chain, [0] * mdp.states, target.attack.others, box, TENTH)
    least = lp.optimum(oracle.least(chain, rewards, masses)).value / sum(masses)
    assert cone.floor(Vector(masses, sum(masses)), multipliers) <= least


def test_the_bounds_on_steps_and_on_distance_are_nearly_attained():
    mdp = MDP([[["999999/1000000", "1/1000000"]], [["1/100", "99/100"]]])
    kernel, whole = read_model(mdp.model_document()), 10**12
    with pytest.raises(checker.Invalid, match="too small"):
        steps_home(kernel, [1, 1], {"state": 0, "steps": [0, 99]})
    steps = steps_home(kernel, [1, 1], {"state": 0, "steps": [0, 101]})
    distance = 2 * oracle.visits(mdp, [0, 0])[0] * whole
    assert distance <= imbalance(kernel, [0, whole], steps) < distance * Fraction(102, 100)


def test_the_largest_entry_of_a_set():
    assert read_set({"vertices": [exactly(1, 0), exactly(0, -3)]}, 2).largest_entry() == 3
    assert read_set({"lower": exactly(1, -3), "upper": exactly(2, 0)}, 2).largest_entry() == 3
    assert read_set({"center": exactly(1, -3), "radius": 2, "norm": "2"}, 2).largest_entry() == 5


def cone_at_repeat(tight, box):
    """The target repeats the state's own action, and wins by far more than the margin."""
    witness = {"home": {"state": 0, "steps": [0, 9]}, "hitting": []}
    target = RoundedTarget(checked_attack(REPEAT, [0, 1], 0, bounds=box), witness)
    potential = {"bias": fine(0, 0), "gain": 1}
    return NearPreimage(target, tight, 0, potential)


def test_a_floor_allows_for_the_distance_to_the_true_occupancy():
    own, other = Vector([10**9, 0, 0, 10**9], 2 * 10**9), Vector([0, 10**9, 10**9, 0], 2 * 10**9)
    level, even = ({"bias": fine(0, 0), "gain": gain} for gain in (0, HALF))
    for box in None, (0, 1):
        assert cone_at_repeat([], box).floor(own, even) > Fraction(99, 100)
        assert cone_at_repeat([], box).floor(own, even, Fraction(2)) <= 0
    cone = cone_at_repeat([1, 2], None)
    assert cone.floor(other, level) == 0
    with pytest.raises(checker.Invalid, match="unbounded"):
        cone.floor(other, level, Fraction(2))


def test_prices_that_round_to_whole_numbers_still_give_a_true_floor():
    box = Fraction(-9), Fraction(1)
    cone, rewards = cone_at_repeat([1, 2], box), near_cone(REPEAT, [0, 1], [1, 2], box, 0)
    for masses in [1, 0, 0, 0], [1, 0, 0, 1], [2, 1, 1, 2]:
        least = lp.optimum(oracle.least(REPEAT, rewards, masses)).value / sum(masses)
        for bias, gain in product(range(-3, 4), repeat=2):
            prices = {
                "bias": as_vector([0, bias], sum(masses)),
                "gain": Fraction(gain, sum(masses)),
            }
            assert cone.floor(Vector(masses, sum(masses)), prices) <= least


def test_a_member_adds_nothing_to_a_neighbour_that_is_not_listed():
    evened, flow = Vector([1] * 4, 2), fine(-HALF, HALF, HALF, -HALF)
    cone = cone_at_repeat([1, 2], None)
    cone.check_member(evened, flow)
    with pytest.raises(checker.Invalid, match="outside the cone"):
        cone_at_repeat([1], None).check_member(evened, flow)
    with pytest.raises(checker.Invalid, match="outside the cone"):
        cone_at_repeat([1], None).check_member(evened, fine(0, 0, -HALF, HALF))


@pytest.mark.parametrize("choice", [0, 3])
def test_the_target_beats_each_neighbour(choice):
    reward = numbers(example("attack").witness["reward"])
    reward[choice] += TENTH
    forged = changed(example("attack"), {"witness.reward": fine(*reward)})
    assert "may not win by the margin" in refusal(checker.check, forged)


@pytest.mark.parametrize("slow", [0, 1])
def test_the_steps_home_are_the_targets_own(slow):
    rows = [[1, 0], [1, 0]]
    rows[slow] = ["1/100", "99/100"]
    mdp = MDP([[[0, 1]], rows])
    witness = {"home": {"state": 0, "steps": [0, 10]}, "hitting": []}
    RoundedTarget(checked_attack(mdp, [0, 1 - slow], 0), witness)
    assert "too small" in refusal(RoundedTarget, checked_attack(mdp, [0, slow], 0), witness)


def test_a_member_takes_nothing_from_any_tight_neighbour():
    forged = refusal(cone_at_repeat([1, 2], None).check_member, Vector([0] * 4), fine(0, 1, -1, 0))
    assert "outside the cone" in forged


def test_the_floor_in_a_box_knows_that_a_tight_choice_only_gains():
    on_tight, prices = Vector([0, 1, 1, 0], 2), {"bias": fine(0, 0), "gain": 0}
    assert -WIDTH < cone_at_repeat([1, 2], (-9, 9)).floor(on_tight, prices) <= 0


@pytest.mark.parametrize("wrong", [0, 2])
def test_rounded_hitting_times_are_near_in_every_state(wrong):
    star = checked_attack(MDP([[{1: 1}], [{0: HALF, 2: HALF}], [{1: 1}]]), [0] * 3, TENTH)
    target = RoundedTarget(star, {"home": {"state": 1, "steps": [2, 0, 2]}, "hitting": []})
    times = [100, 0, 100]
    [(shortest, longest)] = target.return_times(1, Vector(times, 100))
    assert shortest <= 2 <= longest
    times[wrong] = 300
    assert "too far" in refusal(list, target.return_times(1, Vector(times, 100)))


def test_an_enclosure_allows_for_the_targets_largest_residual():
    """This potential is exact in state 0 only. Each neighbour's true advantage is -1."""
    target, potential = cone_at_repeat([], None).target, {"bias": fine(0, 4), "gain": 2}
    lows, highs = target.advantages(target.attack.reward, potential, Fraction(0))
    assert all(lows[c] <= -1 <= highs[c] for c in (1, 2))


@pytest.mark.parametrize("choice", [0, 3])
def test_an_attack_raises_no_reward_off_the_target(choice):
    rewards = numbers(example("attack").problem["rewards"])
    rewards[choice] = 0
    forged = changed(example("attack"), {"problem.rewards": exactly(*rewards)})
    assert "is raised" in refusal(checker.check, forged)
