"""The compiled reconstruction, learners in Python, exact regret, and the regret command."""

import csv
import json
import runpy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings

from superlevel.claims import Evidence
from superlevel.episodic import (
    FAMILIES,
    Reconstruction,
    Robust,
    UnknownCorruption,
    best_policy,
    corruption,
    figure_data,
    fork,
    ladder,
    late_leak,
    leak,
    learner_name,
    lock,
    occupancy,
    play,
    rows_csv,
    sweep,
    sweeps,
    tide,
    trials,
    vault,
)
from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.strategies import adversaries
from support.episodic_numpy_learner import NumpyLearner
from support.places import ROOT

EXAMPLE = ROOT / "examples" / "own_learner.py"


def always(policy):
    class Constant:
        def __init__(self, setting):
            pass

        def policy(self):
            return policy

        def observe(self, path):
            pass

    return Constant


@pytest.mark.parametrize(
    ("adversary", "preset"),
    [
        (ladder(700, swapped=20), "practical"),
        (ladder(120, swapped=6, large=True), "practical"),
        (ladder(3000, swapped=10), "certified"),
        (leak(900, probability="1/50"), "tight"),
        (lock(200, locked=2, length=3, actions=2), "theory"),
    ],
    ids=str,
)
def test_a_plain_numpy_learner_plays_the_same_policies(adversary, preset):
    ours = play(adversary, Reconstruction(corruption(adversary).value, preset=preset), log=True)
    theirs = play(adversary, partial(NumpyLearner, preset=preset), log=True)
    assert np.array_equal(ours.log.paths, theirs.log.paths)
    # Sums in another order can move a probability across one multiple of 2^-24.
    assert abs(ours.log.policies - theirs.log.policies).max() <= 2 * adversary.layout.actions
    assert abs(ours.regret - theirs.regret) < 1e-4


@settings(max_examples=25)
@given(adversaries())
def test_the_compiled_total_is_the_exact_one(adversary):
    run = play(adversary, Reconstruction(1), log=True)
    assert run.loss == run.history().loss
    assert "regret R_T = " in run.certificate.statement


def test_the_total_stays_exact_over_several_batches_and_a_log_changes_nothing():
    adversary = lock(4500, locked=300, length=6)
    run = play(adversary, UnknownCorruption(), seed=5, log=True)
    assert run.certificate.kind == "episodic/regret"
    assert run.loss == play(adversary, UnknownCorruption(), seed=5).loss
    assert run.loss != play(adversary, UnknownCorruption(), seed=6).loss


def test_episodes_are_sampled_from_the_policy_and_the_kernel():
    adversary = ladder(4000)
    layout = adversary.layout
    policy = layout.policy([["1/4", "3/4"]] * 7)
    paths = play(adversary, always(policy), log=True).log.paths.reshape(-1, 2)
    counts = np.zeros((7, 2))
    np.add.at(counts, tuple(paths.T), 1)
    expected = np.array(occupancy(layout, adversary.kernels[0], policy), dtype=float)
    assert abs(counts / 4000 - expected).max() < 0.04


def test_a_policy_in_any_form_has_its_exact_regret():
    adversary = ladder(10)
    for uniform in ([[0.5, 0.5]] * 7, np.full((7, 2), 0.5, np.float32), adversary.layout.policy()):
        assert play(adversary, always(uniform)).regret == Fraction(310, 64)
    assert play(adversary, always([0] * 7)).regret == 0
    thirds = play(adversary, always([[1 / 3, 2 / 3]] * 7), log=True).log
    assert thirds.policies[0, 0].tolist() == [2**24 // 3, 2**24 - 2**24 // 3]


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        ([[0.5, 0.6]] * 7, r"episode 0, state 0 is \[0.5, 0.6\], not a distribution"),
        ([[0.5, 0.5]] * 6 + [[-1, 2]], "state 6 .* not a distribution"),
        ([[0.5, float("nan")]] * 7, "not a distribution"),
        ([[0.5, 0.5]] * 8, "must be 7 rows of 2"),
        ([2] * 7, "actions from 0 to 1"),
        (None, "must be 7 rows"),
        ("left", "must be 7 rows"),
    ],
)
def test_a_bad_policy_is_refused(policy, complaint):
    with pytest.raises(InputError, match=complaint):
        play(ladder(3), always(policy))


def test_a_learner_that_raises_is_blamed_with_its_line():
    class Broken(always([0] * 7)):
        def observe(self, path):
            return path[7]

    with pytest.raises(InputError, match=r"observe\(\) raised IndexError in episode 0 \(test_"):
        play(ladder(3), Broken)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: Reconstruction(-1), "guess is -1"),
        (lambda: Reconstruction(preset="fast"), "no preset 'fast'"),
        (lambda: Reconstruction(changes={"gamma": 0}), "gamma must be"),
        (lambda: Reconstruction(changes={"eta": float("nan")}), "eta must be"),
        (lambda: Reconstruction(changes={"rho": 0.5}), "only the certified preset"),
        (lambda: Reconstruction(changes={"theta": 2}), "theta must be at most 1"),
        (lambda: Reconstruction(changes={"rate": 1}), "no setting 'rate'"),
        (lambda: play(ladder(3), always([0] * 7)(None)), "pass the learner's class"),
        (lambda: play(ladder(3), lambda setting: 3), "no method policy"),
        (lambda: play(ladder(3), Reconstruction(), guess=2), "write Reconstruction"),
        (lambda: play(ladder(3), Reconstruction()).certificate, "log=True"),
        (lambda: play(ladder(10**8), Reconstruction(), log=True), "can hold"),
        (lambda: play(ladder(3), Reconstruction(), best=best_policy(ladder(4))), "another"),
    ],
)
def test_misuse_is_refused(call, complaint):
    with pytest.raises(InputError, match=complaint):
        call()


def test_the_leak_traps_only_the_plain_learner():
    learners = {"plain": Reconstruction(), "robust": Robust(), "unknown": UnknownCorruption()}
    rows = sweep(trials(FAMILIES["leak"], learners, episodes=[2**17], seeds=[0]))
    plain, robust, unknown = (row.regret.value / 2**17 for row in rows)
    assert plain > Fraction(3, 20)
    assert max(robust, unknown) < Fraction(1, 20)


def test_regret_on_the_lock_is_about_the_number_of_locked_episodes():
    assert 99 < play(lock(400, locked=100, length=6), Reconstruction(100)).regret < 100


def test_the_guesses_of_the_reduction():
    assert UnknownCorruption().arms(256) == [0, 256, 64, 16]


def test_the_master_weighs_arms_by_their_scores_and_rewards_a_new_low():
    from superlevel.episodic.compiled import _weigh_arms

    master = np.array([[0.0, 30, 400], [3, 3, 3], [0, 0, 0]])
    _weigh_arms(master, 1600.0)
    score, record, weight = master
    assert weight.sum() == pytest.approx(1)
    assert 1 / weight - 1 / weight[0] == pytest.approx([0, 3, 40])
    assert record == pytest.approx([3, *1 / weight[1:]])
    assert [0, 30, 400] - score == pytest.approx(2.5 * (np.sqrt(record) - np.sqrt(3)))


@pytest.mark.parametrize("writable", [True, False])
def test_compiled_code_is_never_cached_beside_its_source(monkeypatch, tmp_path, writable):
    from numba import config

    from superlevel.episodic.caching import cached_njit

    (package := tmp_path / "package").mkdir()
    (package / "code.py").write_text("def next_of(x):\n    return x + 1\n")
    if not writable:
        (tmp_path / "cache").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(config, "CACHE_DIR", "")
    assert cached_njit(runpy.run_path(str(package / "code.py"))["next_of"])(1) == 2
    assert config.CACHE_DIR == ""
    assert [path.name for path in package.iterdir()] == ["code.py"]
    assert any(tmp_path.glob("cache/superlevel/numba/*/*.nbi")) == writable


def test_false_alarm_rates_follow_from_the_calibration():
    tests = import_module("superlevel.theorems.nguyen2025._experiments")
    assert tests.tail(5, 3, Fraction(1, 2)) == Fraction(1, 2)
    # No miss in 200 seeds allows a chance of 0.023, since 0.977^200 is just under 1%.
    experiment = replace(tests.VAULT, calibration=(0, 200))
    assert experiment.false_alarm == Fraction(1, (23**2 + 977**2) // 23**2)


@pytest.mark.parametrize(
    ("outcomes", "passed"), [("11", True), ("00", False), ("100111", True), ("1000", False)]
)
def test_a_lead_of_two_seeds_decides_a_test(outcomes, passed):
    tests = import_module("superlevel.theorems.nguyen2025._experiments")
    scripted = replace(
        tests.VAULT, play=lambda _, seed: tests.Played([], outcomes[seed] == "1", "x")
    )
    scripted.test(evidence := Evidence())
    assert (evidence.tests[0].passed, evidence.tests[0].observed.count("x")) == (
        passed,
        len(outcomes),
    )


@pytest.mark.parametrize(
    ("adversary", "level", "least_loss"),
    [
        (fork(1024), 96, 291),
        (vault(10), 0, 0),
        (tide(1024, horizon=2, width=2), 8, Fraction(4241, 4)),
        (late_leak(2**24), 4096, None),
    ],
    ids=str,
)
def test_the_corruption_and_best_total_of_each_family(adversary, level, least_loss):
    assert corruption(adversary).value == level
    assert least_loss in (None, best_policy(adversary).value)


def test_a_learner_has_one_colour_in_every_plot():
    from superlevel.plots.regret import regret_figure

    def colours(*learners):
        named = {learner_name(learner): learner for learner in learners}
        rows = list(
            sweep(trials(FAMILIES["ladder"], named, episodes=[8], corruption=[0, 2], seeds=[0]))
        )
        legend = regret_figure(figure_data(rows, "episodes", "")).legends[0]
        return [line.get_color() for line in legend.legend_handles]

    [plain], (robust, same, _, _) = (
        set(colours(Reconstruction())),
        colours(Robust(), Reconstruction()),
    )
    assert plain == same != robust


def test_names_stay_text_in_a_spreadsheet_and_in_a_plot():
    from superlevel.plots.regret import regret_figure

    names = ["=1+1", r"_$\bad$"]
    learners = dict.fromkeys(names, Reconstruction())
    rows = list(sweep(trials(FAMILIES["ladder"], learners, episodes=[8, 16], seeds=[0])))
    assert rows_csv(rows).splitlines()[1].startswith("'=1+1,8,0,")
    figure = regret_figure(figure_data(rows, "episodes", r"$\bad$"))
    figure.draw_without_rendering()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == names


def test_the_example_runs(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "C^P = 200" in capsys.readouterr().out


def test_a_sweep_writes_exact_rows_and_plots(command, tmp_path):
    options = ["--episodes", "2^6,1e2", "--corruption", "0,8", "--seeds", 2, "--jobs", 1]
    finished = command("regret", "--learner", "robust,plain", *options)
    assert finished.status == 0
    assert "robust reconstruction, practical" in finished.out
    folder = tmp_path / "superlevel-out" / "regret"
    rows = list(csv.DictReader((folder / "ladder.csv").read_text().splitlines()))
    assert len(rows) == 16
    expected = play(ladder(100, swapped=8), Reconstruction(8), seed=1).regret
    assert Fraction(rows[13]["regret_lower"]) == Fraction(rows[13]["regret_upper"]) == expected
    for axis in ("episodes", "corruption"):
        assert (folder / f"ladder-against-{axis}.png").read_bytes().startswith(b"\x89PNG")


def test_users_own_code_gives_the_same_rows_in_other_processes(command):
    options = ["regret", EXAMPLE, "--learner", EXAMPLE, "--episodes", 50, "--seeds", 2, "--json"]
    alone, shared = (json.loads(command(*options, "--jobs", jobs).out)["runs"] for jobs in (1, 2))
    assert alone == shared
    assert alone[0]["learner"] == "EpsilonGreedy"
    assert alone[0]["corruption"] == {"lower": "4", "upper": "4"}


@pytest.fixture
def roads(tmp_path):
    kernels = [[[[1, 0], [0, 1]]], [[[0.75, 0.25], [0, 1]]]]
    losses = [[[0, 0], row, [0.25, 0.25]] for row in ([0, 1], [1, 0])]
    document = {"layers": [1, 2, 1], "actions": 2, "kernels": kernels, "losses": losses}
    (tmp_path / "roads.json").write_text(json.dumps(document))
    return "roads.json"


def test_a_certificate_for_an_adversary_file_passes_check(command, roads):
    made = json.loads(command("regret", roads, "--certificate", "run.json", "--json").out)
    [checked] = json.loads(command("check", "run.json", "--json").out)
    assert checked["valid"]
    assert checked["statement"].startswith(made["certificate"]["statement"])


def test_an_interruption_keeps_the_finished_runs(command, monkeypatch, tmp_path):
    def row(trial):
        if trial.seed == 2:
            raise KeyboardInterrupt
        return trial.play()[0]

    monkeypatch.setattr(sweeps, "_row", row)
    finished = command("regret", "--episodes", 10, "--jobs", 1)
    assert (finished.status, finished.err) == (130, "interrupted after 2 of 5 runs\n")
    assert len((tmp_path / "superlevel-out/regret/ladder.csv").read_text().splitlines()) == 3


def test_a_second_run_keeps_the_earlier_rows(command, tmp_path):
    path = tmp_path / "superlevel-out/regret/ladder.csv"
    command("regret", "--episodes", "10,20", "--seeds", 3, "--jobs", 1)
    first, plot = path.read_text(), path.with_name("ladder-against-episodes.png").read_bytes()
    command("regret", "--episodes", 20, "--seed", 2, "--seeds", 2, "--jobs", 1)
    assert path.read_text().removeprefix(first).count("\n") == 1
    assert path.with_name("ladder-against-episodes.png").read_bytes() == plot


def test_rows_with_fewer_columns_are_kept_too(command, tmp_path):
    OutputFolder(tmp_path).write("regret/ladder.csv", "learner,episodes\nearlier,5\n")
    command("regret", "--episodes", 10, "--seeds", 1, "--out", ".")
    old, new = csv.DictReader((tmp_path / "regret/ladder.csv").read_text().splitlines())
    assert (old["episodes"], old["adversary"], new["adversary"]) == ("5", "", "ladder")


def test_runs_that_cannot_be_saved_are_still_shown(command, tmp_path):
    (tmp_path / "regret").touch()
    finished = command("regret", "--episodes", 10, "--seeds", 1, "--out", ".")
    assert finished.status == 2
    assert "robust reconstruction" in finished.out


def test_a_file_of_the_users_is_never_replaced(command, tmp_path):
    (tmp_path / "regret").mkdir()
    (tmp_path / "regret/ladder.csv").write_text("mine")
    finished = command("regret", "--out", ".")
    assert (finished.status, (tmp_path / "regret/ladder.csv").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["lader"], "did you mean ladder?"),
        (["missing.json"], "cannot read the file"),
        (["--learner", "robost"], "did you mean robust?"),
        (["--learner", f"{EXAMPLE}::Other"], "has no class or function 'Other'"),
        (["--preset", "fast"], "no preset 'fast'"),
        (["--episodes", "10,000"], "commas separate values"),
        (["--episodes", "2.5"], "not a whole number"),
        (["--episodes", "2^60"], "number of episodes must be from 1"),
        (["--episodes", 10, "--corruption", 6], "allows from 0 to 5"),
        (["vault", "--corruption", 6], "fixes its own corruption"),
        (["late-leak"], "late leak must be from 262,144"),
        (["--learner", "plain", "--guess", 5], "--guess is for"),
        (["--certificate", "run.json", "--seeds", 2], "about one run"),
        (["roads.json", "--episodes", 9], "fixes its 2 episodes"),
    ],
)
def test_bad_options_get_one_message(command, roads, arguments, complaint):
    finished = command("regret", *arguments, "--jobs", 1)
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert complaint in finished.err
