"""The kinds chain/stationary, value/discounted and value/gain."""

import math
from functools import cache
from itertools import compress, pairwise

import pytest

from superlevel import checker
from superlevel.tabular import MDP, evaluate, solve, stationary
from superlevel.tabular.solvers import routes
from support.enumeration import best_value, gain_and_bias, kernel_and_rewards, policy_value
from support.forging import refusal
from support.soundness import as_number, assert_sound
from support.value_documents import forged, numbers, read_model

# States 1 and 2 form an end component worth leaving, 3 and 4 one worth staying in, 0 is transient.
MULTICHAIN = MDP(
    [
        [{1: "1/2", 5: "1/2"}, None],
        [{2: 1}, None],
        [{1: 1}, {3: 1}],
        [{3: "1/2", 4: "1/2"}, {4: 1}],
        [{3: 1}, None],
        [{5: 1}, None],
    ],
    [[7, 0], [1, 0], [0, 0], [3, "1/2"], [2, 0], [1, 0]],
    initial={0: "1/2", 1: "1/2"},
)
REPEAT = MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, [[1, 0], [0, 2]])
MIXED = [["1/3", "2/3"], ["1/2", "1/2"]]


optimum = cache(best_value)


def value_holds(document):
    problem, witness = document["problem"], document["witness"]
    mdp, spans, policy = read_model(problem)
    discount = as_number(problem["discount"]) if "discount" in problem else None

    def vector(name):
        values = [n / as_number(witness["denominator"]) for n in numbers(witness[name])]
        return values * mdp.states if len(values) == 1 else values

    lower, upper = map(vector, ["value"] * 2 if "value" in witness else ["lower", "upper"])
    truths = []
    if policy is None:
        policy = [int(c) - span.start for c, span in zip(witness["policy"], spans, strict=True)]
        truths.append(optimum(mdp, discount, problem["objective"] == "min"))
    truths.append(policy_value(mdp, policy, discount))
    if (
        "offset" in witness
        and vector("potential") != gain_and_bias(*kernel_and_rewards(mdp, policy))[1]
    ):
        return False
    return all(a <= v <= b for t in truths for a, v, b in zip(lower, t, upper, strict=True))


def stationary_holds(document):
    """The classes are the closed ones, and each state's share is its long-run frequency."""
    mdp, spans, policy = read_model(document["problem"])
    kernel, _ = kernel_and_rewards(mdp, policy)
    states = range(mdp.states)
    limits = zip(
        *(gain_and_bias(kernel, [int(s == t) for s in states])[0] for t in states), strict=True
    )
    truth = {
        tuple((t, p) for t, p in enumerate(row) if p) for s, row in enumerate(limits) if row[s]
    }
    model, given = document["problem"]["model"], document["problem"]["policy"]
    weights = [sum(model["weight"][low:high]) for low, high in pairwise(model["first_entry"])]
    totals = [sum(given[span]) * math.lcm(*compress(weights[span], given[span])) for span in spans]
    told = []
    for listed in document["witness"]["classes"]:
        shares = {
            s: x * totals[s]
            for s, x in zip(listed["states"], numbers(listed["masses"]), strict=True)
        }
        told.append(tuple((s, x / sum(shares.values())) for s, x in shares.items()))
    return sorted(told) == sorted(truth)


@pytest.fixture(autouse=True)
def by_the_method_for_large_models(monkeypatch):
    monkeypatch.setattr(routes, "SMALL_MODEL", 0)


CERTIFICATES = {
    "discounted": lambda: solve(REPEAT, "1/2").certificate,
    "discounted minimum": lambda: solve(REPEAT, "1/2", True).certificate,
    "discounted interval": lambda: solve(REPEAT, "1/3", width="1/10").certificate,
    "discounted policy": lambda: evaluate(REPEAT, MIXED, "1/2").certificate,
    "gain": lambda: solve(MULTICHAIN).certificate,
    "gain interval": lambda: solve(REPEAT, minimize=True, width="1/10").certificate,
    "bias": lambda: solve(REPEAT).bias_certificate,
    "policy bias": lambda: evaluate(REPEAT, MIXED).bias_certificate,
}


@pytest.mark.parametrize("name", CERTIFICATES)
def test_value_certificates_are_sound(name):
    assert_sound(CERTIFICATES[name](), value_holds)


def test_stationary_certificates_are_sound():
    assert_sound(stationary(REPEAT, MIXED).certificate, stationary_holds)
    split = MDP([[{1: "1/2", 2: "1/2"}], [{1: 1}], [{2: 1}]])
    assert_sound(stationary(split).certificate, stationary_holds)


LOOP_OR_LEAVE = MDP([[{0: 1}, {1: 1}], [{1: 1}]], [[0, 0], [1]])
CYCLE = MDP([[{1: 1}], [{0: 1}]], [[2], [0]])
LONE = MDP([[{0: 1}]], [[1]])
HALVED = MDP([[{0: 1}]], [["1/2"]])
ONE = {"policy": [0], "value": [1], "potential": [0]}
FLAT = {"policy": [0, 1], "potential": [0]}
DISCOUNTED = {"kind": "value/discounted", "discount": "1/2"}

FORGERIES = {
    "a loop that never collects the gain": (
        forged(LOOP_OR_LEAVE, {"policy": [0, 2], "value": [1], "potential": [0]}),
        "potential the gain is too high, in state 0",
    ),
    "a policy that overlooks a better class": (
        forged(LOOP_OR_LEAVE, {"policy": [0, 2], "value": [0, 1], "potential": [0]}),
        "successors the gain is too low, in state 0",
    ),
    "a gain that the policy's successors lack": (
        forged(MDP([[{1: 1}], [{1: 1}]], [[5], [1]]), FLAT | {"value": [5, 1]}),
        "successors the gain is too high",
    ),
    "a gain below the best": (forged(LONE, ONE | {"value": [0]}), "too low"),
    "a minimum above the best": (forged(LONE, ONE | {"value": [2]}, objective="min"), "too high"),
    "ranks that hide a recurrent reward": (
        forged(MDP([[{1: 1}], [{0: 1}]], [[0], [2]]), FLAT | {"value": [0], "rank": [0, 1]}),
        "rank may rise",
    ),
    "ranks that hide a recurrent loss": (
        forged(CYCLE, FLAT | {"lower": [2], "upper": [2], "policy_rank": [0, 1]}),
        "policy_rank may rise",
    ),
    "another state's choice": (
        forged(LOOP_OR_LEAVE, {"policy": [2, 2], "value": [1], "potential": [0]}),
        "own choices",
    ),
    "a choice counted from the end": (forged(LONE, ONE | {"policy": [-1]}), "own choices"),
    "a choice past the end": (forged(LONE, ONE | {"policy": [1]}), "own choices"),
    "rewards rounded away": (forged(HALVED, ONE | {"denominator": 3}), "multiple"),
    "a denominator of 0": (forged(LONE, ONE | {"value": [0], "denominator": 0}), "multiple"),
    "an unknown objective": (forged(LONE, ONE, objective="best"), "objective"),
    "an objective and a policy": (
        forged(LONE, {"value": [1], "potential": [0]}, policy=[1]),
        "nothing to optimise",
    ),
    "two policies": (forged(LONE, ONE, policy=[1], objective=None), "nothing to optimise"),
    "an unchecked bound": (forged(LONE, ONE | {"upper": [0]}), "or else"),
    "a start that is no distribution": (
        forged(LONE, ONE, initial={"numerators": [2], "denominator": 1}),
        "initial",
    ),
    "a negative start": (
        forged(
            MDP([[{0: 1}]] * 2),
            FLAT | {"value": [0]},
            initial={"numerators": [2, -1], "denominator": 1},
        ),
        "initial",
    ),
    "a shifted bias": (forged(LONE, ONE | {"potential": [1], "offset": [0]}), "mean 0"),
    "a bias that ranks exempt": (forged(LONE, ONE | {"offset": [0], "rank": [0]}), "no ranks"),
    "a bias with an inexact gain": (
        forged(LONE, {"policy": [0], "lower": [0], "upper": [2], "potential": [0], "offset": [0]}),
        "exact gain",
    ),
    "a discount of 1": (
        forged(MDP([[{0: 1}]]), {"policy": [0], "value": [7]}, **DISCOUNTED | {"discount": 1}),
        "below 1",
    ),
    "a negative discount": (
        forged(
            HALVED, {"policy": [0], "value": [1], "denominator": 4}, **DISCOUNTED | {"discount": -1}
        ),
        "at least 0",
    ),
    "the value of a worse policy": (
        forged(LOOP_OR_LEAVE, {"policy": [0, 2], "value": [0, 2]}, **DISCOUNTED),
        "too low",
    ),
    "the best value with a worse policy": (
        forged(LOOP_OR_LEAVE, {"policy": [0, 2], "value": [1, 2]}, **DISCOUNTED),
        "too high",
    ),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forged_value_is_refused(name):
    document, cause = FORGERIES[name]
    with pytest.raises(checker.Invalid, match=cause):
        checker.check(document)


LEAKY = MDP([[{0: "1/2", 1: "1/2"}], [{1: 1}]])
APART = MDP([[{0: 1}], [{1: 1}]])


@pytest.mark.parametrize(
    ("mdp", "policy", "classes", "cause"),
    [
        (APART, [1, 1], [([0], [1])], "missing"),
        (APART, [1, 1], [([0, 1], [1, 1])], "one closed class"),
        (APART, [1, 1], [([0], [1]), ([1], [1]), ([1], [1])], "repeats"),
        (APART, [1, 1], [([0], [1]), ([2], [1])], "does not exist"),
        (LEAKY, [1, 1], [([0], [1])], "one closed class"),
        (LEAKY, [1, 1], [([0, 1], [0, 1])], "positive"),
        (CYCLE, [1, 1], [([0, 1], [1, 2])], "flow balance"),
        (CYCLE, [1, 0], [([0, 1], [1, 1])], "no action"),
        (CYCLE, [-1, -1], [([0, 1], [1, 1])], "negative"),
    ],
)
def test_forged_stationary_distributions_are_refused(mdp, policy, classes, cause):
    problem = {"model": mdp.model_document(), "policy": policy}
    witness = {"classes": [{"states": states, "masses": masses} for states, masses in classes]}
    with pytest.raises(checker.Invalid, match=cause):
        checker.check(
            {
                "format": checker.FORMAT,
                "kind": "chain/stationary",
                "problem": problem,
                "witness": witness,
            }
        )


def test_statements_say_what_was_shown():
    found = solve(MULTICHAIN).certificate
    assert {"rank", "policy_rank"} <= found.witness.keys()
    assert found.statement == (
        "the maximal gain is 11/6 in state 0, 8/3 in state 1, 8/3 in state 2, and as listed in the"
        " others; from the initial distribution it is 9/4; the listed policy attains it"
    )
    interval = forged(LONE, {"policy": [0], "lower": [0], "upper": [2], "potential": [0]})
    assert checker.check(interval).startswith("the maximal gain is in [0, 2] in every state")
    assert stationary(REPEAT, [0, 0]).certificate.statement == (
        "the policy has exactly one stationary distribution: (3/4 at state 0, 1/4 at state 1)"
    )


def classes(mdp, *listed):
    problem = {"model": mdp.model_document(), "policy": [1] * mdp.choices}
    witness = {"classes": [{"states": states, "masses": masses} for states, masses in listed]}
    return {
        "format": checker.FORMAT,
        "kind": "chain/stationary",
        "problem": problem,
        "witness": witness,
    }


def test_stationary_classes():
    assert "flow balance" in refusal(checker.check, classes(CYCLE, ([0, 1], [2, 1])))
    assert "does not exist" in refusal(checker.check, classes(APART, ([-1], [1])))
    assert "has 2 recurrent classes" in stationary(APART).certificate.statement


def test_a_rank_may_not_rise_at_any_successor():
    mdp = MDP([[{0: "1/2", 1: "1/2"}], [{0: 1}]], [[0], [3]])
    witness = {"policy": [0, 1], "value": [0], "potential": [0], "rank": [0, 1]}
    assert "may rise" in refusal(checker.check, forged(mdp, witness))


def test_an_interval_is_in_every_state_only_if_both_ends_are_constant():
    witness = {"policy": [0, 1], "lower": [0], "upper": [0, 1], "potential": [0]}
    assert "[0, 0] in state 0, in [0, 1] in state 1" in checker.check(forged(APART, witness))


def test_at_discount_0_the_future_counts_for_nothing():
    certificate = solve(MDP([[[0, 1]], [[0, 1]]], [[1], [0]]), 0).certificate
    assert "is 1 in state 0, 0 in state 1" in certificate.statement
    assert "is 2 in every state" in solve(MDP([[[1]]], [[2]]), 0).certificate.statement


@pytest.mark.parametrize(("count", "cut"), [(3, False), (4, True)])
def test_a_statement_marks_what_it_leaves_out(count, cut):
    apart = MDP([[{s: 1}] for s in range(count)])
    ring = MDP([[{(s + 1) % (count + 1): 1}] for s in range(count + 1)])
    for mdp in apart, ring:
        assert ("..." in stationary(mdp).certificate.statement) == cut
