"""The kinds value/total, value/no-total and value/horizon."""

import math

import pytest

from superlevel import checker
from superlevel.tabular import MDP, NoTotal, evaluate, solve
from superlevel.tabular.solvers import routes
from support.enumeration import best_horizon_value, best_total, ending_at, horizon_value, outlook
from support.forging import vector
from support.soundness import as_number, assert_sound
from support.value_documents import forged, numbers, read_model

# 0 and 1 form a free loop worth leaving, by a gamble that may return; 2 is the goal.
FREE = MDP([[{1: 1}], [{0: 1}, {0: "1/2", 2: "1/2"}], [{0: 1}]], [[0], [0, "3/2"], [5]])
# 0 may loop at a loss, risk the trap 1, or end at 2; 3 may gain for ever, or end.
TRAPS = MDP(
    [[{0: 1}, {1: "1/2", 2: "1/2"}, {2: 1}], [{1: 1}], [{2: 1}], [{3: 1}, {2: 1}]],
    [[-1, 9, -2], [-1], [0], [1, 0]],
)
SHAPED = MDP([[{1: 1}, {2: 1}], [{0: 1}], [{2: 1}]], [[1, 3], [-1], [0]])
INVEST = MDP([[{0: 1}, {0: "1/3", 1: "2/3"}], [{1: 1}]], [[1, 0], [3]])
SWING = MDP([[{1: 1}], [{0: 1}]], [[1], [-1]])
SPLIT = MDP([[{1: "1/2", 2: "1/2"}], [{1: 1}], [{2: 1}]], [[0], [2], [-1]])


def read(document):
    problem, witness = document["problem"], document["witness"]
    mdp, spans, policy = read_model(problem)
    mdp = ending_at(mdp, map(int, numbers(problem.get("until", []))))

    def listed(name):
        values = [n / as_number(witness["denominator"]) for n in numbers(witness[name])]
        values = values * mdp.states if len(values) == 1 else values
        signs = numbers(witness.get("infinity", [0] * mdp.states))
        return [sign * math.inf if sign else v for sign, v in zip(signs, values, strict=True)]

    def actions(choices):
        return [int(c) - span.start for c, span in zip(choices, spans, strict=True)]

    def within(values):
        lower, upper = map(listed, ["value"] * 2 if "value" in witness else ["lower", "upper"])
        return values and all(a <= v <= b for a, v, b in zip(lower, values, upper, strict=True))

    return mdp, policy, problem.get("objective") == "min", actions, within


def total_holds(document):
    mdp, policy, minimize, actions, within = read(document)
    if policy is None:
        policy = actions(document["witness"]["policy"])
        if not within(best_total(mdp, minimize)):
            return False
    return within(best_total(mdp, policies=[policy]))


def no_total_holds(document):
    mdp, policy, *_ = read(document)
    fates, witness = outlook(mdp, policy), document["witness"]
    kinds = [{"oscillates"}] if len(witness["loops"]) == 1 else [{"gains"}, {"loses"}]
    told = [fates[z][:2] for z in witness["loops"]] == [(kind, True) for kind in kinds]
    return told and fates[witness["state"]][0].issuperset(set().union(*kinds))


def horizon_holds(document):
    problem, witness = document["problem"], document["witness"]
    mdp, policy, minimize, actions, within = read(document)
    steps, discount = problem["horizon"], as_number(problem.get("discount", 1))
    if policy is not None:
        return within(horizon_value(mdp, [policy] * steps, discount))
    changes, plan = {c["step"]: c["choices"] for c in witness.get("changes", [])}, []
    choices = list(witness["policy"])
    for step in range(steps):
        for choice in changes.get(step, []):
            choices[mdp.pairs[choice][0]] = choice
        plan.append(actions(choices))
    best = best_horizon_value(mdp, steps, discount, minimize)
    return within(best) and within(horizon_value(mdp, plan, discount))


def refusal(mdp, **options):
    with pytest.raises(NoTotal) as refused:
        solve(mdp, total=True, **options)
    return refused.value


MIXED = [["1/2", "1/2"], [1, 0]]
CERTIFICATES = {
    "until": (lambda: solve(FREE, until=2), total_holds),
    "interval": (lambda: solve(FREE, until=2, width="1/10"), total_holds),
    "policy": (lambda: evaluate(FREE, None, until=2), total_holds),
    "infinite": (lambda: solve(TRAPS, total=True), total_holds),
    "infinite minimum": (lambda: solve(TRAPS, None, True, total=True), total_holds),
    "shaped": (lambda: solve(SHAPED, total=True), total_holds),
    "oscillating": (lambda: refusal(SWING), no_total_holds),
    "both infinities": (lambda: refusal(SPLIT, minimize=True), no_total_holds),
    "horizon": (lambda: solve(INVEST, horizon=3), horizon_holds),
    "horizon interval": (lambda: solve(INVEST, "2/3", True, horizon=3, width=1), horizon_holds),
    "horizon policy": (lambda: evaluate(INVEST, MIXED, horizon=2, until=1), horizon_holds),
}


@pytest.mark.parametrize("name", CERTIFICATES)
def test_certificates_are_sound(name, monkeypatch):
    monkeypatch.setattr(routes, "SMALL_MODEL", 0)
    answer, holds = CERTIFICATES[name]
    assert_sound(answer().certificate, holds)


def total(mdp, policy, problem=(), **witness):
    return forged(mdp, {"policy": policy} | witness, "value/total", **dict(problem))


def no_total(mdp, loops, potential, state=0):
    witness = {"state": state, "loops": loops, "potential": potential}
    return forged(mdp, witness, "value/no-total", objective=None, policy=[1] * mdp.choices)


def horizon(mdp, steps, policy, **witness):
    return forged(mdp, {"policy": policy} | witness, "value/horizon", horizon=steps)


def stay_or_leave(stay, leave):
    return MDP([[{0: 1}, {1: 1}], [{1: 1}]], [[stay, leave], [0]])


def lone(reward):
    return MDP([[{0: 1}]], [[reward]])


def onto(first, second):
    return MDP([[{1: 1}], [{1: 1}]], [[first], [second]])


NEVER, STEP = "never collects", "Bellman equation"
THIRDS = MDP([[{0: "1/3", 1: "2/3"}], [{1: 1}]], [[1], [0]])
FORGERIES = {
    "a free loop that claims a reward": (total(lone(0), [0], value=[1]), NEVER),
    "a free loop that claims a loss": (total(lone(0), [0], value=[-1]), NEVER),
    "a policy that never leaves": (total(stay_or_leave(0, 1), [0, 2], value=[1, 0]), NEVER),
    "the same, with ranks": (
        total(stay_or_leave(0, 1), [0, 2], value=[1, 0], policy_rank=[1, 0]),
        NEVER,
    ),
    "a loss that staying avoids": (
        total(stay_or_leave(0, -1), [1, 2], value=[-1, 0], rank=[1, 0]),
        NEVER,
    ),
    "the same as a cost": (
        total(stay_or_leave(0, 1), [1, 2], {"objective": "min"}, value=[1, 0], rank=[1, 0]),
        NEVER,
    ),
    "a finite value for a loop that gains": (
        total(stay_or_leave(1, 1), [1, 2], value=[1, 0]),
        STEP,
    ),
    "a finite value for a loop that loses": (total(lone(-1), [0], value=[0]), STEP),
    "a value for a sum that oscillates": (total(SWING, [0, 1], value=[1, 0]), NEVER),
    "the same, hidden by ranks": (
        total(SWING, [0, 1], value=[1, 0], policy_rank=[1, 0]),
        "may rise",
    ),
    "bounds around a sum that oscillates": (
        total(SWING, [0, 1], lower=[0, -1], upper=[1, 0]),
        "rewards for ever",
    ),
    "+infinity for a free loop": (total(lone(0), [0], value=[0], infinity=[1]), NEVER),
    "-infinity for a free loop": (total(lone(0), [0], value=[0], infinity=[-1]), NEVER),
    "+infinity for a loop that loses": (total(lone(-1), [0], value=[0], infinity=[1]), STEP),
    "-infinity for a loop that gains": (total(lone(1), [0], value=[0], infinity=[-1]), STEP),
    "+infinity for one reward": (total(onto(1, 0), [0, 1], value=[0], infinity=[1, 0]), "may rise"),
    "-infinity that a choice escapes": (
        total(stay_or_leave(-1, -1), [0, 2], value=[0], infinity=[-1, 0]),
        "may rise",
    ),
    "a finite value before +infinity": (
        total(onto(0, 1), [0, 1], value=[0], infinity=[0, 1]),
        "left out",
    ),
    "a finite value before -infinity": (
        total(onto(0, -1), [0, 1], value=[0], infinity=[0, -1]),
        "left out",
    ),
    "+infinity at a risk of -infinity": (
        total(SPLIT, [0, 1, 2], value=[0], infinity=[1, 2, -1]),
        "left out",
    ),
    "a reward at the goal": (
        total(onto(1, 1), [0, 1], {"until": [0]}, value=[1, 0], infinity=[0, 1]),
        NEVER,
    ),
    "a goal counted from the end": (total(lone(1), [0], {"until": [-1]}, value=[0]), "until"),
    "a goal listed twice, before another": (
        total(onto(1, 1), [0, 1], {"until": [0, 0, 1]}, value=[0]),
        "rising",
    ),
    "a goal listed twice": (total(lone(1), [0], {"until": [0, 0]}, value=[0]), "rising"),
    "a free loop called oscillating": (no_total(lone(0), [0], [0]), "earns nothing"),
    "a gain called oscillating": (no_total(lone(1), [0], [0]), "average 0"),
    "a transient reward called oscillating": (no_total(onto(1, 0), [0], [1, 0]), "not recurrent"),
    "a loop out of reach": (no_total(SPLIT, [1, 2], [0] * 3, state=1), "does not reach"),
    "the two loops swapped": (no_total(SPLIT, [2, 1], [0] * 3), "one loop gaining"),
    "one loop as both": (no_total(SWING, [0, 1], [0, 0]), "one loop gaining"),
    "a horizon rounded up": (horizon(THIRDS, 2, [0, 1], value=[2, 0]), "too high"),
    "a horizon rounded down": (horizon(THIRDS, 2, [0, 1], value=[1, 0]), "too low"),
    "a worse policy's horizon": (horizon(stay_or_leave(1, 2), 3, [0, 2], value=[3, 0]), "too low"),
    "a change that is left out": (
        horizon(stay_or_leave(1, 2), 3, [0, 2], value=[4, 0]),
        "too high",
    ),
    "a change after the end": (
        horizon(
            stay_or_leave(1, 2), 3, [0, 2], value=[4, 0], changes=[{"step": 3, "choices": [1]}]
        ),
        "step",
    ),
    "changes that add steps": (
        horizon(lone(1), 3, [0], value=[3], changes=[{"step": k, "choices": [0]} for k in (2, 1)]),
        "must rise",
    ),
    "two changes at one step": (
        horizon(lone(1), 3, [0], value=[3], changes=[{"step": 1, "choices": [0]}] * 2),
        "must rise",
    ),
    "no steps": (horizon(lone(1), 0, [0], value=[0]), "positive"),
    "a horizon that would take hours": (horizon(lone(1), 10**9, [0], value=[10**9]), "too long"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_refused(name):
    document, cause = FORGERIES[name]
    with pytest.raises(checker.Invalid, match=cause):
        checker.check(document)


def test_statements_say_what_was_shown():
    assert solve(FREE, until=2).certificate.statement == (
        "the maximal total reward until state 2 is 3 in state 0, 3 in state 1, 0 in state 2;"
        " the listed policy attains it"
    )
    assert evaluate(INVEST, [0, 0], "1/2", horizon=2).certificate.statement == (
        "the given policy's reward over 2 steps at discount 1/2 is 3/2 in state 0, 9/2 in state 1"
    )
    assert refusal(SPLIT).certificate.statement == (
        "the given policy has no total reward from state 0: it may enter the recurrent class of"
        " state 1, where the sum tends to +infinity, or that of state 2, where it tends to"
        " -infinity"
    )


@pytest.mark.parametrize(("sign", "words"), [(1, "is +infinity"), (-1, "is -infinity")])
def test_an_interval_may_hold_infinite_values(sign, words):
    assert words in checker.check(total(lone(sign), [0], lower=[0], upper=[0], infinity=[sign]))


def test_a_start_between_both_infinities_has_no_value():
    apart, start = MDP([[{0: 1}], [{1: 1}]], [[1], [-1]]), {"initial": vector("1/2", "1/2")}
    statement = checker.check(total(apart, [0, 1], start, value=[0], infinity=[1, -1]))
    assert "from the initial distribution it is undefined" in statement


def test_a_sum_may_oscillate_though_one_step_earns_nothing():
    ring = MDP([[{1: 1}], [{2: 1}], [{0: 1}]], [[1], [0], [-1]])
    assert "never settles" in checker.check(no_total(ring, [0], [1, 0, 0]))
