"""The statements about episodic MDPs, reached from format 1, against oracles that enumerate."""

import json
import math

import pytest

from superlevel import checker
from superlevel.episodic import Episode, History, Layout, Reconstruction, ladder, play
from support.episodic_oracle import still_true
from support.forging import edited, numerators
from support.statements import assert_translated_soundly, checked, retired, values_in

KINDS = [
    *("decomposition", "regret-bound", "error-sum", "undilated", "memory"),
    *("unshifted-weights", "uncovered-bias"),
]
A = "problem.adversary"


def said(kind, changes):
    return values_in(checked(edited(retired(kind), changes)))


def in_format_1(certificate, kind, **more):
    """The same run, with its estimates and bonuses where format 1 had them."""
    document = json.loads(certificate.to_json())
    problem, witness = document["problem"], document["witness"]
    if tables := problem.get("by_pair"):
        more = {"estimates": tables["Q_hat"], "bonuses": tables["B"]} | more
        witness |= witness.pop("tables")
    problem = {name: problem[name] for name in ("adversary", "policies")} | more
    return {"format": 1, "kind": f"episodic/{kind}", "problem": problem, "witness": witness}


@pytest.mark.parametrize("kind", KINDS)
def test_soundness(kind):
    assert_translated_soundly(retired(kind), still_true)


def test_a_longer_run_agrees_with_the_oracle():
    certificate = play(ladder(6, swapped=2), Reconstruction(2), seed=3, log=True).certificate
    document = in_format_1(certificate, "decomposition")
    assert still_true(document)
    assert checked(document) == certificate.statement


OPEN_COMPARATOR = {"witness.comparator.policy.0": 1, "witness.comparator.bounds.1": "1"}
FORGERIES = [
    ("decomposition", OPEN_COMPARATOR, "R_T is not defined"),
    ("decomposition", {"witness.loss": 9}, "== loss"),
    ("regret-bound", {"witness.loss": 9}, "== loss"),
    ("regret-bound", {"problem.eta": "0"}, "a divisor is 0"),
    ("regret-bound", {"problem.eta": "-1"}, "this is false"),
    ("error-sum", {"problem.measure": "maximum"}, "> constant"),
    ("error-sum", {"problem.measure": []}, "not one that is known"),
    (
        "error-sum",
        {"witness.dual": numerators(*[0] * 24), "witness.bounds.0": "0"},
        "C_lower == C_up",
    ),
    ("error-sum", {"problem.reference.numerators.4": 2}, "a kernel has a row"),
    ("undilated", {"problem.local_bonuses": numerators(1, 1)}, "W_next"),
    ("undilated", {"problem.bonuses": numerators(2, 2, 1, 1)}, "BONUS > DIL"),
    *[("memory", {f"{A}.layers": x}, "horizon must be") for x in ([1], [1] * 102)],
    ("error-sum", {f"{A}.layers.1": hex(2**20_000)}, "too large"),
    ("memory", {"witness.rival.3": [0, 0]}, "rival_total < best_lower"),
    *[("memory", {"witness.rival.3": [0, x]}, "outside its list") for x in (-1, 2)],
    ("unshifted-weights", {"problem.base": "1"}, "a divisor is 0"),
    ("unshifted-weights", {"problem.base": "1/2"}, "this is false"),
    ("unshifted-weights", {"problem.losses.0.0": 10**30}, "too long"),
    ("unshifted-weights", {"problem.losses": [[0, 1]]}, "regret > bound"),
    ("uncovered-bias", {"problem.ratio": 1}, "ratio >= 2"),
    ("uncovered-bias", {"problem.denominators.0": "0"}, "needs a number"),
    ("uncovered-bias", {"problem.denominators": [3] * 3}, "x <= 2"),
    ("uncovered-bias", {"problem.shifts.0": "2"}, "d <= 1"),
    ("uncovered-bias", {"problem.guess": "6"}, "bonus < bias"),
]


@pytest.mark.parametrize(("kind", "changes", "complaint"), FORGERIES)
def test_a_forgery_is_refused(kind, changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        said(kind, changes)


def test_a_premise_that_holds_only_under_a_wrong_reference_is_refused():
    """The one episode goes to x, where W = 100. The witness's reference goes to y, where W = 1."""
    layout = Layout((1, 2, 1), 1)
    episode = Episode(layout.kernel([[[1, 0]]]), layout.zeros, layout.policy())
    bonuses = {"bonuses": numerators(1, 100, 1), "local_bonuses": numerators(0, 0, 1)}
    document = in_format_1(History(layout, (episode,)).certificate(), "undilated", **bonuses)
    document["witness"]["corruption"] |= {"reference": numerators(0, 1, 1, 1), "bounds": [0, 2]}
    with pytest.raises(checker.Invalid, match="C_lower == C_upper"):
        checked(document)


def test_the_dilated_bonus_lemma_is_refuted_by_any_fixed_policy():
    changes = {"witness.loss": "1/2", "witness.comparator.bounds.1": "1"}
    values = said("undilated", changes | {f"{A}.losses.numerators.0": 1})
    assert (values["best_lower"], values["best_upper"]) == ("0", "1")


def test_a_premise_that_fails_says_where():
    values = said("regret-bound", {"problem.local_bonuses.numerators.4": 2**40})
    assert [values[f"failing_{what}"] for what in ("episode", "state", "action")] == ["1", "1", "0"]
    assert "failing_episode" not in said("regret-bound", {})


def test_terms_under_a_reference_that_may_not_attain_the_corruption_say_so():
    changes = {"reference": numerators(0, 1, 0, 1, 1, 1, 1, 1), "bounds": ["0", "2"]}
    changes = {f"witness.corruption.{name}": value for name, value in changes.items()}
    document = edited(retired("decomposition"), changes)
    assert "C^P = between 0 and 2." in checked(document)
    assert still_true(document)


def test_a_learner_that_ignores_its_estimates_fails_the_test_of_exponential_weights():
    layout = Layout((1, 1), 2)
    stubborn = Episode(layout.kernel([]), layout.zeros, layout.policy([1]), ((0, 1),), layout.zeros)
    run = History(layout, (stubborn,) * 8).certificate()
    with pytest.raises(checker.Invalid, match="<= EW_by_state"):
        checked(in_format_1(run, "regret-bound", local_bonuses=numerators(*[0] * 8), eta="1/2"))


def test_the_realised_terms_are_not_called_a_bound():
    assert "bound" not in checked(retired("regret-bound"))


def test_enormous_numbers_are_worded_without_a_crash():
    assert "e338" in said("regret-bound", {"problem.eta": f"1/{hex(7**400)}"})["EW"]


@pytest.mark.parametrize(
    ("changes", "name", "value"),
    [
        ({"problem.local_bonuses.numerators.4": 2**40}, "premise", "false"),
        (
            {"witness.comparator.tree": "0", "witness.comparator.bounds.0": "1/16"},
            "open_gap",
            "7/16",
        ),
    ],
)
def test_what_is_not_established_is_shown(changes, name, value):
    assert said("regret-bound", changes)[name] == value
    assert still_true(edited(retired("regret-bound"), changes))


def test_the_regret_of_unshifted_weights_and_its_bound():
    """The second action loses 1 twelve times, and then gains 24."""
    early, last = sum(1 / (2**t + 1) for t in range(12)), 1 / (2**12 + 1)
    regret, bound = early - 24 * last + 12, 1 + math.log(2) / 2 * (early + 576 * last)
    values = said("unshifted-weights", {})
    assert values["regret"].endswith(f"(about {regret:.6f})")
    assert values["bound"] == f"about {bound:.6f}"


def test_the_visited_corruption_counts_only_the_actions_played():
    """In each of three episodes, the action played is 1 from the reference, and the other 2."""
    reference = numerators(1, 1, 0, 2, 2, 2, 2, 2, over=2)
    changes = {"problem.reference": reference, "problem.measure": "visited", "problem.constant": -9}
    values = said("error-sum", changes)
    assert (values["reference_cost"], values["corruption"]) == ("6", "3")


def test_a_bin_holds_its_lower_end():
    values = said("uncovered-bias", {"problem.denominators": [1, 1, "3/2"]})
    assert (values["bonus"], values["bias"]) == ("2", "8/3")
