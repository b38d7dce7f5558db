"""list, verify, search, replay and check, as a user runs them; and pytest on a claims file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import superlevel

CLAIMS = '''
import superlevel
from superlevel import strategies

@superlevel.claim(strategies.mdps())
def bounded(mdp, evidence):
    """The optimal gain is at most 1."""
    print("what a check prints stays out of the JSON")
    solution = superlevel.solve(mdp)
    evidence.certify(solution.certificate)
    evidence.conclude("at most 1", solution.value[0], "<=", 1)

@superlevel.claim(strategies.mdps())
def greedy(mdp, evidence):
    """Taking the best reward at once is optimal."""
    solution = superlevel.solve(mdp)
    evidence.certify(solution.certificate)
    eager = [row.index(max(row)) for row in mdp.rewards]
    evidence.conclude("\\x1b[31m[b]optimal", superlevel.gain(mdp, eager), ">=", solution.value[0])
'''
REPEAT = {
    "transitions": [[["3/4", "1/4"], ["1/4", "3/4"]]] * 2,
    "rewards": [[1, 0], [0, 1]],
}


@pytest.fixture
def mine(command):
    Path("mine.py").write_text(CLAIMS)
    return "mine.py"


def pytest_on(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *map(str, arguments)], capture_output=True, text=True
    )


def test_list_names_assumptions_and_mutants(command):
    listed = {claim["id"]: claim for claim in json.loads(command("list", "--json").out)}
    assert {"irreducible", "aperiodic"} <= set(listed["zeng2023/theorem-1"]["assumptions"])
    assert listed["nguyen2025/lemma-5.1"]["mutants"]


def test_verify_writes_certificates_that_check(command, mine):
    finished = command(
        "verify", f"{mine}::bounded", "--cases", 20, "--search", 0, "--jobs", 1, "--json"
    )
    (claim,) = json.loads(finished.out)["claims"]
    assert (finished.status, claim["verdict"], claim["evidence"]) == (0, "held", "exact")
    assert command("check", *claim["certificates"]).status == 0
    assert Path("superlevel-out/reports/index.html").is_file()


def test_a_false_claim_exits_1_and_its_text_stays_text(command, mine):
    finished = command("verify", mine, "--search", 0, "--jobs", 1, "--seed", 0)
    assert finished.status == 1
    assert "\\x1b[31m[b]optimal" in finished.out
    assert "\x1b" not in finished.out


def test_a_seed_gives_the_same_results_whatever_the_jobs(command, mine):
    def results(*arguments):
        found = command(*arguments, "--seed", 5, "--json")
        return json.loads(found.out)

    verify = "verify", mine, "zeng2023/assumption-1", "--cases", 30, "--search", 0.3
    assert results(*verify, "--jobs", 1) == results(*verify, "--jobs", 2)
    search = "search", f"{mine}::greedy", "--time", 120
    assert results(*search, "--jobs", 1) == results(*search, "--jobs", 2)


def test_a_found_case_replays_by_command_and_as_a_pytest_case(command, mine):
    finished = command("search", f"{mine}::greedy", "--time", 120, "--seed", 0, "--json")
    found = json.loads(finished.out)
    assert (finished.status, found["verdict"]) == (0, "refuted")
    assert (found["counterexample"]["states"], found["counterexample"]["actions"]) == (2, 2)
    case = Path(found["counterexample"]["path"])
    assert json.loads(command("replay", case, mine, "--json").out)["verdict"] == "refuted"
    assert command("check", *found["certificates"]).status == 0
    assert r"\begin{tabular}" in case.with_suffix(".tex").read_text()
    assert "1 passed" in pytest_on(*case.parent.glob("test_*.py")).stdout

    unnamed = command("replay", case)
    assert unnamed.status == 2
    assert "mine.py" in unnamed.err


def test_plain_pytest_runs_a_file_of_claims(mine):
    printed = pytest_on(mine, "--claim-seed", 0, "--claim-search", 0).stdout
    assert "1 failed, 1 passed" in printed
    assert "mine/greedy: refuted" in printed


def test_a_file_of_the_users_is_never_replaced(command, mine):
    verify = "verify", f"{mine}::bounded", "--cases", 3, "--search", 0, "--jobs", 1, "--out", "."
    assert command(*verify).status == command(*verify).status == 0
    Path("reports/report.md").write_text("my notes")
    finished = command(*verify)
    assert finished.status == 2
    assert "report.md is in the way" in finished.err
    assert Path("reports/report.md").read_text() == "my notes"


@pytest.mark.parametrize(
    ("arguments", "content", "words"),
    [
        (["verify", "zeng2023/theorem-9"], "", "did you mean"),
        (["verify", "theorem-1"], "", "could be"),
        (["verify", "absent.py"], "", "cannot read absent.py"),
        (["verify", "file.py"], "x = 1", "defines no claim"),
        (
            ["verify", "file.py"],
            "\nx = 1 / 0",
            "ZeroDivisionError: division by zero (file.py, line 2)",
        ),
        (["verify", "file.py"], "def", "SyntaxError"),
        (["search", "zeng2023/theorem-1", "--drop", "nice"], "", "it has: "),
        (["search", "zeng2023/theorem-1", "--time", "nan"], "", "positive number"),
        (["replay", "file.py"], '{"format": 1, "cla', "not complete, valid JSON"),
        (["replay", "file.py"], "[]", "not a saved case"),
        (["replay", "file.py"], "[" * 100_000, "nested too deeply"),
        (["check", "absent.json"], "", "cannot read absent.json"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_message(command, arguments, content, words):
    Path("file.py").write_text(content)
    finished = command(*arguments)
    assert (finished.status, finished.err.count("\n")) == (2, 1)
    assert words in finished.err


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ([{"record": "Path", "fields": {}}], "does not have"),
        ({"record": "Path", "fields": {"name": 1}}, "does not have"),
        ({"record": "Evidence", "fields": {"nothing": 1}}, "malformed"),
        ({"mdp": {"transitions": [[["1/2"]]], "rewards": [[0]]}}, "sums to 1/2"),
        (0.5, "no known kind"),
    ],
)
def test_a_saved_case_builds_only_known_values(case, words):
    saved = {"format": 1, "claim": "zeng2023/theorem-1", "dropped": None, "seed": 0, "case": case}
    with pytest.raises(superlevel.InputError, match=words):
        superlevel.replay(saved)


def test_check_can_demand_the_model(command):
    Path("repeat.json").write_text(json.dumps(REPEAT))
    Path("other.json").write_text(json.dumps(REPEAT | {"rewards": [[1, 0], [0, 2]]}))
    superlevel.solve(superlevel.load("repeat.json")).certificate.save("gain.json")
    assert command("check", "gain.json", "--model", "repeat.json").status == 0
    refused = command("check", "gain.json", "--model", "other.json", "--json")
    assert refused.status == 1
    assert "rewards differ" in json.loads(refused.out)[0]["statement"]


def test_a_discounted_path_is_about_its_start(tmp_path):
    anywhere = superlevel.MDP(**REPEAT)
    at_zero = anywhere.with_initial([1, 0])
    for own, other in ((anywhere, at_zero), (at_zero, anywhere)):
        path = superlevel.connect(own, [0, 0], [1, 1], "1/2").certificate.save(tmp_path / "p.json")
        assert superlevel.check(path, own).valid
        assert "initial distribution differs" in superlevel.check(path, other).statement


def test_false_beliefs_are_not_listed_as_stated_by_their_sources(command):
    listed = command("list", "zeng2023/theorem-1", "classics/belief-boltzmann").out
    stated, _, catalogue = listed.partition("Classic lemmas, and tempting beliefs")
    assert "zeng2023/theorem-1" in stated
    assert "belief-boltzmann" in catalogue
