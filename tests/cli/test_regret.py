"""`superlevel regret`: its options, its files and its certificates."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import pytest

from superlevel.episodic import Reconstruction, ladder, play, sweeps
from superlevel.files import OutputFolder
from support.places import ROOT

EXAMPLE = ROOT / "examples" / "own_learner.py"


@pytest.fixture
def roads(tmp_path):
    kernels = [[[[1, 0], [0, 1]]], [[[0.75, 0.25], [0, 1]]]]
    losses = [[[0, 0], row, [0.25, 0.25]] for row in ([0, 1], [1, 0])]
    document = {"layers": [1, 2, 1], "actions": 2, "kernels": kernels, "losses": losses}
    (tmp_path / "roads.json").write_text(json.dumps(document))
    return "roads.json"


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


def test_a_certificate_for_an_adversary_file_passes_check(command, roads):
    made = json.loads(command("regret", roads, "--certificate", "run.json", "--json").out)
    [checked] = json.loads(command("check", "run.json", "--json").out)
    assert checked["valid"]
    assert checked["statement"].startswith(made["certificate"]["statement"])


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        (["fork"], "learner-bound"),
        ([EXAMPLE], "learner-bound"),
        (["ladder", "--learner", "plain", "--preset", "certified"], "learner-bound"),
        (["fork", "--guess", 10], "statement"),
        (["fork", "--preset", "practical"], "statement"),
        (["fork", "--learner", "unknown", "--preset", "certified"], "regret"),
        (["fork", "--learner", EXAMPLE], "regret"),
    ],
)
def test_only_the_certified_learner_gets_a_bound_from_the_command(command, options, kind):
    finished = command("regret", *options, "--episodes", 200, "--certificate", "run.json")
    assert json.loads(Path("run.json").read_text())["kind"] == f"episodic/{kind}"
    bounded = kind == "learner-bound"
    assert ("R_T <= U" in finished.out, "no guarantee" in finished.out) == (bounded, not bounded)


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
