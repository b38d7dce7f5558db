"""The manual's code runs, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from support.places import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text("\n".join(blocks(page, "python")))
    runpy.run_path("page.py", run_name="page")


def test_the_tutorials_commands_print_what_it_shows(command):
    page = ROOT / "docs" / "tutorial.md"
    Path("my_claims.py").write_text("\n".join(blocks(page, "python")))
    for transcript in blocks(page, "console"):
        typed, *shown = transcript.splitlines()
        finished = command(*shlex.split(typed.removeprefix("$ superlevel ")))
        assert finished.status == 0, finished.err
        for line in shown:
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            assert re.search(pattern, re.sub(" +", " ", finished.out)), f"{line}\n{finished.out}"


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("certificates/*.md")], ids=lambda p: p.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
