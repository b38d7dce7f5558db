"""A run into a folder that already has a report."""

import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from superlevel import report
from superlevel.errors import InputError
from superlevel.files import OutputFolder
from superlevel.runner import Verification
from support.report_runs import by_hand, read, words, write, written

CLAIM = """
@superlevel.claim(given=(1,))
def {}(n, evidence):
    evidence.conclude("n is small", n, "<", 2)
"""


def own(name, verdict="held"):
    return by_hand(name, verdict, shipped=False)


def listed(root, *keys):
    return [tuple(claim[key] for key in ("id", *keys)) for claim in read(root)[2]["claims"]]


def contents(root):
    return {path: path.read_bytes() for path in (root / "reports").rglob("*.*")}


def test_the_reproduce_command_leaves_the_whole_report_as_it_was(tmp_path):
    written(tmp_path, "non-concavity", "proposition-1-as-printed", "one-dimension")
    before = contents(tmp_path)
    (command,) = (c for name, c in listed(tmp_path, "command") if name.endswith("one-dimension"))
    assert shlex.split(command)[3:] == ["--seed", "1", "--cases", "5"]
    written(tmp_path, shlex.split(command)[2])
    assert contents(tmp_path) == before


def test_each_claim_keeps_its_place_and_its_seed(tmp_path):
    write(tmp_path, map(own, "abc"), seed=1)
    write(tmp_path, [own("d"), own("b", "refuted")], seed=2)
    assert listed(tmp_path, "seed") == [("a", 1), ("b", 2), ("c", 1), ("d", 2)]
    write(tmp_path, [own("a")], seed=3)
    page, markdown, data = read(tmp_path)
    assert (data["findings"]["refuted"], data["as_expected"]) == (["b"], False)
    for shown in (words(page), words(markdown)):
        assert "Each claim gives its own seed" in shown
        assert [shown.count(f"seed {seed}, quota") for seed in (1, 2, 3)] == [1, 2, 1]


def test_a_claim_of_a_changed_file_is_marked_and_a_deleted_one_goes(tmp_path):
    file = tmp_path / "draft.py"
    file.write_text("import superlevel" + "".join(map(CLAIM.format, "abc")))
    written(tmp_path, file)
    file.write_text("import superlevel" + "".join(map(CLAIM.format, "ab")))
    written(tmp_path, f"{file}::a")
    assert listed(tmp_path, "outdated") == [("draft/a", False), ("draft/b", True)]
    assert "Its file has changed since" in read(tmp_path)[0]


def test_an_interruption_is_remembered_until_the_claim_is_finished(tmp_path):
    report.write(Verification(1, 200, [own("a")], ["b"]), OutputFolder(tmp_path))
    write(tmp_path, [own("a")])
    assert read(tmp_path)[2]["unfinished"] == ["b"]
    write(tmp_path, [own("b")])
    assert read(tmp_path)[2]["unfinished"] == []


def test_files_that_have_gone_are_not_linked(tmp_path):
    written(tmp_path, "proposition-1-as-printed")
    for name in ("certificates", "cases", "reports/figures"):
        shutil.rmtree(tmp_path / name)
    write(tmp_path, [own("a")])
    page, markdown, data = read(tmp_path)
    assert len(data["claims"]) == 2
    assert "../" not in page
    assert "figures/" not in markdown
    assert "bias" in words(markdown)


def test_another_versions_report_is_replaced(tmp_path):
    old = {"format": 1, "claims": [{"id": "a", "verdict": "held"}]}
    OutputFolder(tmp_path).write("reports/report.json", json.dumps(old))
    write(tmp_path, [own("b")])
    assert listed(tmp_path) == [("b",)]


def test_an_edited_appendix_is_kept_and_so_are_the_results(tmp_path):
    write(tmp_path, [own("a")])
    (tmp_path / "reports" / "appendix.tex").write_text("my edits")
    with pytest.raises(InputError, match=r"appendix\.tex is in the way"):
        write(tmp_path, [own("b")])
    assert (tmp_path / "reports" / "appendix.tex").read_text() == "my edits"
    assert listed(tmp_path) == [("a",), ("b",)]


def test_runs_at_the_same_time_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: write(tmp_path, [own(name)]), "abcd"))
    assert sorted(listed(tmp_path)) == [("a",), ("b",), ("c",), ("d",)]
