"""The wheel holds the whole product, and the command starts without the heavy libraries."""

import os
import shutil
import subprocess
import sys
import zipfile

from support.places import ROOT


def python(*arguments, **options):
    finished = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, **options
    )
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in found if "__pycache__" not in path.parts}


def test_a_wheel_built_from_the_sdist_is_whole_and_runs_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("src/superlevel", "theorems"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, source)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)

    shipped = {f"theorems/{name}" for name in files_in(ROOT / "theorems")}
    assert files_in(site / "superlevel") == files_in(ROOT / "src/superlevel") | shipped
    assert not (site / "theorems").exists()
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    assert str(site) in python("-c", "import superlevel; print(superlevel.__file__)", **elsewhere)
    assert "held" in python(
        "-m", "superlevel", "verify", "assumption-1", "--cases", "5", **elsewhere
    )


def modules_after(code):
    return set(python("-c", f"import sys; {code}; print(*sys.modules)").split())


def test_heavy_libraries_load_only_when_needed():
    assert not {"numpy", "flint", "hypothesis"} & modules_after("import superlevel.cli")
    listing = "from superlevel.runner import find; [entry.claim for entry in find([])]"
    assert not {"cvxpy", "matplotlib", "numba", "scipy", "sympy"} & modules_after(listing)


def test_every_exported_name_exists():
    import superlevel

    assert all(getattr(superlevel, name) for name in superlevel.__all__)
