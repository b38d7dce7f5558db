import re
from fractions import Fraction

import pytest
from hypothesis import given

from superlevel import checker
from superlevel.checker.mdp.cover import Family
from superlevel.checker.mdp.model import read_model
from superlevel.checker.mdp.policies import kept_assumptions
from superlevel.checker.mdp.vectors import vector_of
from superlevel.errors import InputError
from superlevel.strategies import mdps
from superlevel.tabular import MDP, gain, is_aperiodic, is_irreducible
from superlevel.tabular.connectedness.families import corners, cover
from superlevel.tabular.connectedness.gaps import minimax_gap
from superlevel.tabular.connectedness.walls import aliasing_wall, equiconnection_wall
from support.path_oracles import (
    CORNERS,
    GRID,
    REPEAT,
    STAY_OR_LEAVE,
    TWO_EXITS,
    grid_policies,
    model_of,
    numbers,
    refused,
    table,
    value,
    vector,
    visits,
)
from support.soundness import as_number, assert_sound

F = Fraction
BOTH = [(0, 0), (1, 0)]
BEST = F(3, 4)
ONE_STATE = MDP([[[1], [1]]])
UNITS = ([[1, 0]], [[0, 1]])
STAY_OR_SINK = ([[1, 0], [0]], [[0, 0], [1]])
CYCLE = MDP([[[0, 1]] * 2, [[1, 0]] * 2])
ZERO_TERM = {"weights": [0], "gain": [0, 0], "bias": [0, 0]}


@pytest.fixture(scope="module")
def wall():
    return aliasing_wall(REPEAT, [0, 1], [0, 0], [1, 1])


@pytest.fixture(scope="module")
def tie():
    return equiconnection_wall(TWO_EXITS, [0, 1, 0], [1, 0, 0])


GAPS = {
    "blind": (REPEAT, CORNERS, {"aliased": (0, 1)}, F(1, 4), F(3, 8)),
    "multichain": (STAY_OR_LEAVE, STAY_OR_SINK, {}, F(0), F(1, 2)),
    "two rewards": (ONE_STATE, UNITS, {"convex": False}, F(1, 2), F(1)),
    "deterministic": (ONE_STATE, UNITS, {"deterministic": True}, F(0), F(1, 2)),
}


def gap_of(name):
    mdp, vertices, dropped, *_ = GAPS[name]
    return minimax_gap(mdp, vertices, **dropped)


def checked_cover(mdp, tied, span, level, witness, start=None, **options):
    model, choices = read_model(mdp.model_document()), [mdp.pairs.index(pair) for pair in tied]
    start = vector_of(start or [F(1, mdp.states)] * mdp.states)
    family = Family(model, start, choices)
    family.check_cover(span, [vector_of(mdp.reward_vector)], level, witness, **options)


@given(mdps(min_states=2, max_states=3, min_actions=2))
def test_a_cover_is_found_above_the_best_return_and_never_below_it(mdp):
    best = max(gain(mdp, policy) for p in GRID for policy in corners(mdp, BOTH, p))
    assert cover(mdp, BOTH, (0, 1), [mdp.rewards], best, strict=True, halvings=1) is None
    level = max(gain(mdp, policy) for policy in corners(mdp))
    checked_cover(mdp, BOTH, (0, 1), level, cover(mdp, BOTH, (0, 1), [mdp.rewards], level))


def test_an_interval_is_halved_until_the_signs_show():
    mdp = REPEAT.with_rewards([[0, 1], [1, 0]])  # J = 1/2 - (p - 1/2)^2
    level = F(1, 2) + F(1, 10**6)
    found = cover(mdp, BOTH, (F(1, 10), 1), [mdp.rewards], level, strict=True, halvings=12)
    checked_cover(mdp, BOTH, (F(1, 10), 1), level, found, strict=True)
    assert len(found["cuts"]) > 2


def test_forged_covers_are_refused():
    def refuse(complaint, witness, level=BEST, tied=BOTH, mdp=REPEAT, **options):
        with pytest.raises(checker.Invalid, match=complaint):
            checked_cover(mdp, tied, (0, 1), level, witness, **options)

    good = cover(REPEAT, BOTH, (0, 1), [REPEAT.rewards], F(3, 4))
    first, middle, last = good["pieces"]
    refuse("does not establish", good, strict=True)
    refuse("Bellman", good, level=F(74, 100))
    refuse("one state", good, tied=[(0, 0), (0, 1)])
    refuse("only one action", good, tied=[(1, 0)], mdp=STAY_OR_LEAVE)
    refuse("rise strictly", {"cuts": [0], "pieces": [first]})
    refuse("rise strictly", {"cuts": [0, 2, 1], "pieces": [first] * 5})
    refuse("does not establish", {**good, "pieces": [first, [ZERO_TERM], last]})
    refuse("Bellman", {**good, "pieces": [last, middle, first]})
    for term, complaint in (
        ({**ZERO_TERM, "weights": [-1]}, "negative weight"),
        ({**ZERO_TERM, "weights": [1], "gain": [9, 9]}, "from the start is positive"),
    ):
        refuse(complaint, {"cuts": [0, 1], "pieces": [[term]] * 3})
    # The gain in the sink is right, but the start state can reach it.
    rising = {"weights": [1], "gain": [0, 1], "bias": [1, 0]}
    mdp = STAY_OR_LEAVE.with_rewards(STAY_OR_SINK[1])
    witness = {"cuts": [0, 1], "pieces": [[rising]] * 3}
    refuse("Bellman", witness, level=F(0), tied=[], mdp=mdp, start=[F(1), F(0)])


def test_one_observation_disconnects_a_superlevel_set(wall):
    assert (wall.probability, wall.bound, wall.level) == (F(1, 2), F(1, 2), F(3, 4))
    assert "at least 3/4 form a disconnected set" in wall.certificate.statement
    assert "irreducible and aperiodic" in wall.certificate.statement


def test_a_wall_allows_for_states_and_actions_that_are_free():
    rows = [["7/10", "1/5", "1/10"], ["1/5", "7/10", "1/10"], ["1/3", "1/3", "1/3"]]
    mdp = MDP([rows] * 3, [[1, 0, 0], [0, 1, 0], [0, 0, "1/5"]], initial=[1, 0, 0])
    found = aliasing_wall(mdp, [0, 1], [0, 0, 2], [1, 1, 2])
    assert (found.action, found.probability, found.certificate.kind) == (0, F(1, 2), "wall/aliased")
    rows = [(F(1, 2), p / 2, (1 - p) / 2) for p in GRID]
    highest = max(gain(mdp, [row, row, a]) for row in rows for a in range(3))
    assert highest <= found.bound < found.level


def test_no_wall_is_claimed_where_there_is_none():
    assert aliasing_wall(REPEAT, [0, 1], [0, 0], [0, 0]) is None
    hill = REPEAT.with_rewards([[0, 1], [1, 0]])
    assert aliasing_wall(hill, [0, 1], [0, 0], [1, 1]).certificate is None
    assert equiconnection_wall(REPEAT, [0, 1], [1, 0]) is None
    assert equiconnection_wall(TWO_EXITS, [0, 0, 0], [1, 0, 0]) is None


def aliased_wall_is_true(document):
    problem, witness = document["problem"], document["witness"]
    mdp = model_of(problem)
    reward, ends = mdp.nest(vector(problem["rewards"])), problem["policies"]
    ends = [table(mdp, end) for end in ends]
    action, p, bound = numbers(witness[key] for key in ("action", "probability", "bound"))
    sides = [end[0][int(action)] - p for end in ends]
    on_the_wall = [[1 - p, p] if action else [p, 1 - p]] * 2
    return (
        is_irreducible(mdp)
        and all(end[0] == end[1] for end in ends)
        and min(sides) < 0 < max(sides)
        and value(mdp, on_the_wall, reward) <= bound < min(value(mdp, e, reward) for e in ends)
    )


def equiconnection_fails(document):
    mdp, (one, other) = model_of(document["problem"]), document["witness"]["tied"]
    ends = [numbers(end) for end in document["problem"]["policies"]]
    sides = [end[one] - end[other] for end in ends]
    here, there = (visits(mdp, mdp.nest(end)) for end in ends)

    def on_the_segment(policy):
        point = visits(mdp, policy)
        c = next(c for c in range(mdp.choices) if here[c] != there[c])
        x = (point[c] - here[c]) / (there[c] - here[c])
        return 0 <= x <= 1 and point == [p + x * (q - p) for p, q in zip(here, there, strict=True)]

    wall = [p for p in grid_policies(mdp) if mdp.flatten(p)[one] == mdp.flatten(p)[other]]
    return min(sides) < 0 < max(sides) and not any(map(on_the_segment, wall))


def test_the_aliased_wall_is_sound(wall):
    assert_sound(wall.certificate, aliased_wall_is_true)


def test_the_wall_against_equiconnection_is_sound():
    mdp = MDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], initial=["1/2", "1/2"])
    assert_sound(equiconnection_wall(mdp, [0, 0], [1, 1]), equiconnection_fails)


def test_forged_walls_are_refused(wall, tie):
    blind = wall.certificate
    refused(blind, "opposite sides", ("witness", "probability", 1))
    refused(blind, "not below", ("witness", "bound", "3/4"))
    refused(blind, "two or more different", ("problem", "aliased", [0, 0]))
    refused(blind, "two or more different", ("problem", "aliased", [0]))
    refused(blind, "same actions", ("problem", "model", "action", [0, 1, 0, 2]))
    refused(blind, "not stationary", ("witness", "occupancies", 0, "stationary", ["1/2", "1/2"]))
    refused(blind, "periodic", ("problem", "model", CYCLE.model_document()))
    refused(blind, "irreducible", ("problem", "model", STAY_OR_LEAVE.model_document()))
    for weights in ([[[1] * 100]] * 100, [[[1] * 12] * 3] * 12):
        large = MDP.from_weights(weights).model_document()
        refused(blind, "too long", ("problem", "model", large))
    seeing = {"stationary": ["1/2", "1/2"], "deviation": [0, 0]}
    refused(
        blind,
        "tells aliased states apart",
        ("problem", "policies", 0, [1, 0, 0, 1]),
        ("witness", "occupancies", 0, seeing),
    )
    assert "not equiconnected" in tie.statement
    refused(tie, "from the start", ("witness", "occupancies", 0, "stationary", [1, 0, 0]))
    refused(tie, "negative return", ("witness", "rewards", 0, [-1] * 5))
    refused(tie, "opposite sides", ("witness", "tied", [0, 3]))
    refused(tie, "distribution", ("problem", "initial", "numerators", [1, 1, 1]))


@given(mdps(kind="any", max_states=4, max_actions=2))
def test_the_checker_decides_aperiodicity_as_the_library_does(mdp):
    start = {"numerators": [1] * mdp.states, "denominator": mdp.states}
    if is_aperiodic(mdp):
        assert "aperiodic" in kept_assumptions(read_model(mdp.model_document()), start)
    else:
        with pytest.raises(checker.Invalid, match="periodic"):
            kept_assumptions(read_model(mdp.model_document()), start)


@pytest.mark.parametrize("name", GAPS)
def test_known_gaps_come_out_exactly(name):
    gap, (*_, max_min, min_max) = gap_of(name), GAPS[name]
    assert (gap.max_min, gap.min_max, gap.equal) == (max_min, min_max, False)
    assert f"at most {max_min}, and min-max is at least {min_max}." in gap.certificate.statement


def test_under_all_assumptions_there_is_no_gap():
    gap = minimax_gap(REPEAT, CORNERS)
    assert (gap.max_min, gap.min_max, gap.equal, gap.certificate) == (F(1, 2), F(1, 2), True, None)


def gap_is_true(document):
    problem, stated = document["problem"], re.findall(r"at \w+ ([-\d/]+)", checker.check(document))
    mdp, (upper, lower) = model_of(problem), map(as_number, stated)
    policies = corners(mdp) if problem["deterministic"] else grid_policies(mdp)
    policies = [p for p in policies if len({p[s] for s in problem.get("aliased", ())}) <= 1]
    returns = [[value(mdp, p, table(mdp, r)) for r in problem["vertices"]] for p in policies]
    mixes = GRID if problem["convex"] else (0, 1)
    min_max = min(max(x * row[0] + (1 - x) * row[-1] for row in returns) for x in mixes)
    return max(map(min, returns)) <= upper < lower <= min_max


@pytest.mark.parametrize("name", GAPS)
def test_gap_certificates_are_sound(name):
    assert_sound(gap_of(name).certificate, gap_is_true)


def test_forged_gaps_are_refused():
    finite, pure, blind = (gap_of(n).certificate for n in ("two rewards", "deterministic", "blind"))
    refused(finite, "no gap", ("problem", "convex", True))
    refused(finite, "true or false", ("problem", "convex", 0))
    refused(finite, "distribution", ("witness", "mixture", [1, 1]))
    refused(finite, "no cover", ("problem", "deterministic", True))
    refused(pure, "every deterministic", ("witness", "policies", 0, None))
    refused(pure, "beats the bound", ("witness", "bound", -1))
    refused(pure, "cover", ("problem", "deterministic", False))
    refused(blind, "no tied choice", ("witness", "tied", 0))
    refused(blind, "Bellman", ("problem", "aliased", None))
    refused(blind, "apart", ("witness", "policies", 0, "policy", [1, 0, 0, 1]))


@pytest.mark.parametrize(
    ("attempt", "complaint"),
    [
        (lambda: minimax_gap(REPEAT, []), "empty"),
        (lambda: minimax_gap(REPEAT, CORNERS, aliased=(0, 1), deterministic=True), "not both"),
        (lambda: minimax_gap(REPEAT, CORNERS, aliased=(0, 2)), "different states"),
        (lambda: minimax_gap(STAY_OR_LEAVE, STAY_OR_SINK, aliased=(0, 1)), "same actions"),
        (lambda: minimax_gap(CYCLE, CORNERS), "aperiodic"),
        (lambda: minimax_gap(MDP([[[1, 0]], [[0, 1]]]), [[[0], [1]]]), "initial distribution"),
        (lambda: minimax_gap(MDP.from_weights([[[1] * 13]] * 13), [[[0]] * 13]), "at most 12"),
        (lambda: aliasing_wall(REPEAT, [0, 1], [0, 1], [1, 1]), "act alike"),
    ],
)
def test_bad_input_names_its_cause(attempt, complaint):
    with pytest.raises(InputError, match=complaint):
        attempt()
