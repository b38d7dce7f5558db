"""Certificates of every released format open, and say what they said. Never regenerate them."""

import json
import re
import subprocess
import sys

import pytest

import superlevel
from superlevel import checker
from superlevel.certificate import format_1
from support.forging import edited
from support.places import ROOT
from support.statements import checked, retired

RELEASED = ROOT / "tests" / "released"
SAMPLES = sorted(RELEASED.glob("certificates-*/*.json"))
IN_A_FORMULA = re.compile(r"\(H-1\)|eta/2|g\^2")
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:[./]\d+)?(?:e-?\d+)?|\b[0-9a-f]{64}\b")


def said_at_release(path):
    listed = path.parent.with_name(path.parent.name.replace("certificates", "statements"))
    return json.loads(listed.with_suffix(".json").read_text())[path.name]


def numbers(statement):
    """Those that it states, and its digest; not those inside its formulas."""
    words, _, digest = IN_A_FORMULA.sub("", statement).rpartition(" [problem SHA-256 ")
    return {*NUMBER.findall(words.partition(" Each of these holds")[0]), digest}


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_sample_states_the_same_numbers(path):
    result = superlevel.check(path)
    assert result.valid, result
    assert numbers(said_at_release(path)) <= numbers(result.statement)


@pytest.mark.parametrize("version", range(1, checker.FORMAT + 1))
def test_every_kind_of_every_format_has_a_sample(version):
    sampled = {
        json.loads(p.read_text())["kind"] for p in SAMPLES if p.parent.name[-1] == f"{version}"
    }
    assert sampled >= (checker.KINDS if version == checker.FORMAT else format_1.RETIRED).keys()


def test_a_translated_file_passes_the_checker_that_runs_alone(command, tmp_path):
    def alone(file):
        arguments = [sys.executable, "-m", "superlevel.checker", file]
        return subprocess.run(arguments, capture_output=True, text=True)

    old = RELEASED / "certificates-1" / "episodic-memory.json"
    assert alone(old).returncode == 1
    assert "superlevel check OLD --certificate NEW" in alone(old).stdout
    assert command("check", old, "--certificate", "new.json").status == 0
    assert "rival_total = 0" in alone("new.json").stdout
    assert command("check", old.parent, "--certificate", "many.json").status == 2

    (tmp_path / "false.json").write_text(
        json.dumps(edited(retired("memory"), {"witness.rival.3": [0, 0]}))
    )
    assert command("check", "false.json", "--certificate", "never.json").status == 1
    assert not (tmp_path / "never.json").exists()


def test_a_format_has_only_its_own_kinds():
    statement = format_1.translated(retired("memory")).document
    for document in statement | {"format": 1}, retired("memory") | {"format": 2}:
        with pytest.raises(checker.Invalid, match="kind is not one"):
            checked(document)
