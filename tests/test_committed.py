"""The committed report is today's, and files from earlier releases still open.

When the first fails, run `superlevel verify --seed 0 --out .`. Never regenerate tests/released/.
"""

import json

import pytest

import superlevel
from superlevel.runner import find
from support.places import ROOT

RELEASED = ROOT / "tests" / "released"


def test_the_report_has_todays_claims_and_verdicts():
    """properties/ shows that each claim's run ends in the verdict that it expects."""
    report = json.loads((ROOT / "reports" / "report.json").read_text())
    reported = {
        claim["id"]: (
            claim["statement"],
            claim["verdict"],
            list(claim["mutants"]),
            {each["assumption"]: each["verdict"] for each in claim["without"]},
        )
        for claim in report["claims"]
    }
    assert reported == {
        entry.id: (
            entry.claim.statement,
            entry.claim.expects,
            list(entry.claim.mutants),
            {assumption.name: assumption.expects for assumption in entry.claim.assumes},
        )
        for entry in find([])
    }


def test_the_report_quotes_exactly_the_committed_certificates():
    report = json.loads((ROOT / "reports" / "report.json").read_text())
    quoted = {
        (ROOT / "reports" / certificate["path"]).resolve(): certificate["statement"]
        for claim in report["claims"]
        for result in (claim, *claim["without"])
        for certificate in result["certificates"]
    }
    assert set(quoted) == set((ROOT / "certificates").resolve().rglob("*.json"))
    for path, statement in quoted.items():
        checked = superlevel.check(path)
        assert checked.valid, checked
        assert checked.statement.startswith(f"{statement} [problem SHA-256")


@pytest.mark.parametrize("path", sorted(RELEASED.glob("cases-*/*.json")), ids=lambda p: p.stem)
def test_a_released_case_keeps_its_verdict(path):
    """Only a gap in a proof may close."""
    saved = json.loads(path.read_text())["verdict"]
    assert superlevel.replay(path).verdict in ({saved, "held"} if saved == "proof-gap" else {saved})
