"""The checker alone: copied out, on the committed certificates, and on damaged files."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest

import superlevel
from superlevel import checker
from superlevel.checker import documents, reading
from support import soundness
from support.places import ROOT

COMMITTED = sorted((ROOT / "certificates").rglob("*.json"))
GAIN = superlevel.solve(superlevel.MDP([[[0, 1]], [[1, 0]]], [[0], [1]])).certificate.to_json()


def test_it_runs_alone_and_accepts_every_committed_certificate(tmp_path):
    shutil.copytree(Path(checker.__file__).parent, tmp_path / "checker")
    (tmp_path / "cut.json").write_text(GAIN[:-20])

    def alone(*files):
        arguments = [sys.executable, "-E", "-S", "-O", "-m", "checker", *files]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    accepted = alone(*COMMITTED)
    assert accepted.returncode == 0, accepted.stdout + accepted.stderr
    assert accepted.stdout.count(": valid: ") == len(COMMITTED) > 0
    assert [alone(*files).returncode for files in (["cut.json"], ["absent.json"], [])] == [1, 2, 2]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (GAIN[:-20], "not complete, valid JSON"),
        ("", "not complete, valid JSON"),
        ("[]", "must be an object"),
        ("[" * 200_000, "nested too deeply"),
        (GAIN.replace('"format":2', '"format":3'), "format must be 2"),
        (GAIN.replace('"format":2', '"format":0'), "format must be 2"),
        (GAIN.replace('"format":2', '"format":true'), "format must be 2"),
        (GAIN.replace('"format":2', '"format":2.0'), "not exact"),
        (GAIN.replace('"format":2', '"format":NaN'), "not exact"),
        (GAIN.replace('"format":2', '"format":2,"format":2'), "repeated"),
        (GAIN.replace('"format":2', '"format":2,"note":"\\u001b"'), "unknown field 'note'"),
        (GAIN.replace('"format":2,', ""), "lacks the field 'format'"),
        (GAIN.replace('"kind":"value/', '"kind":"reading/'), "kind is not one"),
        (GAIN.replace('"kind":"value/', '"kind":"value/x'), "kind is not one"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_file_is_invalid_for_a_stated_reason(content, words, tmp_path):
    (tmp_path / "damaged.json").write_text(content)
    result = superlevel.check(tmp_path / "damaged.json")
    assert not result.valid
    assert words in result.statement


def test_a_file_past_the_limit_is_not_read(tmp_path, monkeypatch):
    (tmp_path / "gain.json").write_text(GAIN)
    monkeypatch.setattr(documents, "MAX_BYTES", len(GAIN) - 1)
    assert "larger than" in superlevel.check(tmp_path / "gain.json").statement


def test_numbers_of_any_length_are_read_without_changing_pythons_limit():
    limit = sys.get_int_max_str_digits()
    assert reading.rational(f"-1{'0' * 9000}/0x10", "x") == Fraction(-(10**9000), 16)
    assert sys.get_int_max_str_digits() == limit
    assert reading.show(-(10**9000), 3) == "about -3.33333333333e8999"


@pytest.mark.parametrize(
    "bad", ["1/0", "1/-2", "1.5", "1e3", " 1", "1\n", "+1", "1_0", "\u0663", "", True, None, [1]]
)
def test_only_plain_rationals_are_read(bad):
    with pytest.raises(checker.Invalid):
        reading.rational(bad, "x")


def test_a_number_past_the_limit_is_refused():
    with pytest.raises(checker.Invalid, match="digits"):
        reading.integer("1" * (reading.MAX_DIGITS + 1), "x")


def smallest_of_each_kind():
    by_size = sorted(COMMITTED, key=lambda path: -path.stat().st_size)
    return {json.loads(path.read_text())["kind"]: path for path in by_size}


@pytest.mark.parametrize("kind", sorted(smallest_of_each_kind()))
def test_fuzzed_certificates_raise_nothing_but_invalid(kind):
    original = smallest_of_each_kind()[kind].read_text()
    chance, refused = random.Random(kind), 0
    for _ in range(60):
        document = json.loads(original)
        places = [path for path, _ in soundness.places(document) if len(path) > 1]
        for path in chance.sample(places, chance.randint(1, 3)):
            with suppress(LookupError, TypeError):
                parent = document
                for key in path[:-1]:
                    parent = parent[key]
                options = [*soundness.replacements(parent[path[-1]]), 10**30, -(10**30), [[]]]
                parent[path[-1]] = json.loads(json.dumps(chance.choice(options)))
        try:
            checker.check(document)
        except checker.Invalid:
            refused += 1
    assert refused


@pytest.mark.parametrize("kind", sorted(smallest_of_each_kind()))
def test_a_certificate_needs_only_the_files_that_check_names(kind, tmp_path):
    path = smallest_of_each_kind()[kind]
    named = superlevel.check(path).relied_on
    for name in named:
        (tmp_path / "checker" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(checker.__file__).parent / name, tmp_path / "checker" / name)
    arguments = [sys.executable, "-E", "-S", "-v", "-B", "-m", "checker", path]
    finished = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert ": valid: " in finished.stdout
    assert all(str(tmp_path / "checker" / name) in finished.stderr for name in named)
