"""Makes pytest run every Claim that it meets in a test module."""

import sys
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("superlevel").addoption
    add("--claim-seed", type=int, help="seed for claims; default: a fresh one")
    add("--claim-cases", type=int, default=200, help="nontrivial cases per claim")
    add("--claim-search", type=float, default=5, help="seconds of search per claim; 0 for none")
    add("--claim-out", default="superlevel-out", help="the folder with saved cases to try first")


def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: Any
) -> pytest.Item | None:
    # Every pytest run on the machine loads this plugin, so it imports nothing until a claim exists.
    definition = sys.modules.get("superlevel.claims.definition")
    claim, marks = definition.unmarked(obj) if definition else (None, [])
    if claim is None:
        return None

    def run_claim() -> None:
        _run(collector, name, claim)

    for mark in marks:
        if mark.name == "parametrize":
            raise collector.CollectError(f"{name}: in place of parametrize, give a claim `given`")
        getattr(pytest.mark, mark.name).with_args(*mark.args, **mark.kwargs)(run_claim)
    return pytest.Function.from_parent(collector, name=name, callobj=run_claim)


def _run(collector: pytest.Collector, name: str, claim: Any) -> None:
    import warnings

    from superlevel.cli.findings import describe
    from superlevel.runner import Entry
    from superlevel.runner.checks.examiner import chosen_seed
    from superlevel.runner.verification import run_task, tasks_for

    option = collector.config.getoption
    entry = Entry(f"{collector.path.stem}/{name.replace('_', '-')}", name, value=claim)
    seed = chosen_seed(option("--claim-seed"))
    out = Path(collector.config.invocation_params.dir, option("--claim-out"))
    unexpected = []
    for task in tasks_for(entry, seed, option("--claim-cases"), option("--claim-search"), out):
        result = run_task(task)
        if result.interrupted:
            raise KeyboardInterrupt
        if not result.as_expected:
            unexpected.append(describe(result))
            continue
        print(describe(result))  # shown by -rP
        for remark in result.remarks:
            if remark.startswith("Stale"):
                warnings.warn(remark, stacklevel=1)
    if unexpected:
        pytest.fail("\n".join([*unexpected, f"Repeat with --claim-seed {seed}"]), False)
