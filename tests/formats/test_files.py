"""What holds of a model file in any format."""

import gzip
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superlevel import MDP, InputError, load
from superlevel.formats import (
    limits,
)
from support.model_files import EXAMPLES, QUEUE


def test_limits_on_files(file, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "FREE_GZIP_BYTES", 1000)
    with pytest.raises(InputError, match="expands past the limit"):
        load(file("m.json.gz", gzip.compress(b" " * 10**6)))
    with pytest.raises(InputError, match="not complete, valid gzip"):
        load(file("m.drn.gz", gzip.compress(QUEUE.encode())[:-9]))
    with pytest.raises(InputError, match="common denominator"):
        load(file("m.json", {"P": [[[1]] * 9], "R": [[f"1/1{'0' * 20_000}{i}" for i in range(9)]]}))
    with pytest.raises(InputError, match="cannot read the file"):
        load(tmp_path / "absent.csv")
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        load(EXAMPLES / "machine.csv")


def test_small_plain_files_are_read_without_numpy_or_scipy():
    code = f"""
import sys, superlevel.tabular.model
for name in "numpy", "scipy":
    sys.modules[name] = None  # importing it now fails
from superlevel.formats import load
for name, reward in ("machine.csv", None), ("riverswim.json", None), ("queue.drn", "energy"):
    load({str(EXAMPLES)!r} + "/" + name, reward)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["machine.csv", "queue.drn", "riverswim.json"])
@given(data=st.data())
def test_a_damaged_file_is_refused_or_gives_a_valid_model(tmp_path_factory, name, data):
    text = (EXAMPLES / name).read_text()
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 9))
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_text(
        text[:at] + data.draw(st.text('019-/.e,:"[]{} \n', max_size=4)) + text[at + cut :]
    )
    try:
        mdp = load(path, "energy" if name.endswith("drn") else None)
    except InputError:
        return
    assert mdp == MDP(mdp.transitions, mdp.rewards, initial=mdp.initial)
