"""The command's limits and exit status, and that the format's page is current."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from superlevel import checker
from superlevel.checker import __main__, documents
from support.places import ROOT

FORMAT = (ROOT / "certificates" / "FORMAT.md").read_text()
EXAMPLE = re.search(r"```json\n(.*?)```", FORMAT, re.DOTALL)[1]


def test_the_page_lists_every_kind_and_its_example_is_valid():
    assert set(re.findall(r"`([a-z]+/[a-z-]+)`", FORMAT)) == checker.KINDS.keys()
    assert checker.check(json.loads(EXAMPLE)).startswith("the maximal gain is 1/2")


def test_the_exit_status_is_that_of_the_worst_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good").write_text(EXAMPLE)
    Path("bad").write_text("{}")
    runs = (["good"], ["bad", "good"], ["absent", "bad"])
    assert list(map(__main__.main, runs)) == [0, 1, 2]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_ends_the_command_with_status_2(tmp_path):
    (tmp_path / "good").write_text(EXAMPLE)
    with Path("/dev/full").open("w") as full:
        arguments = [sys.executable, "-m", "superlevel", "check", tmp_path / "good"]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_file_of_unknown_size_is_read_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 100)
    with pytest.raises(checker.Invalid, match="larger than 100"):
        documents.read("/dev/zero")
