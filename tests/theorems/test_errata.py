"""What we say of the sources' authors is fair, and stands in one place."""

import re
from fractions import Fraction

import pytest

from superlevel import neural
from superlevel.runner import find
from superlevel.theorems import errata
from support.places import ROOT

ENTRIES = find(["zeng2023/", "nguyen2025/"])
CLAIMS = {entry.id: entry.claim for entry in ENTRIES}
FIRST_PAPER = {name: claim for name, claim in CLAIMS.items() if name.startswith("zeng2023/")}


def test_the_page_is_the_notes():
    """If not, run `python -m superlevel.theorems.errata > docs/errata.md`."""
    written = (ROOT / "docs" / "errata.md").read_text("utf-8")
    assert written == errata.page() + "\n"


def test_three_slips_are_all_that_is_refuted_under_the_authors_names():
    refuted = {name for name, c in CLAIMS.items() if c.expects == "refuted" and not c.ours}
    assert refuted == {name for names in errata.SLIPS.values() for name in names}
    assert len(errata.SLIPS) == 3


def test_a_caveat_names_claims_that_have_notes():
    for source, places in errata.CAVEATS.items():
        assert all(CLAIMS[f"{source}/{name}"].notes for names in places.values() for name in names)


@pytest.mark.parametrize("name", FIRST_PAPER)
def test_a_statement_explains_the_assumptions_that_it_names(name):
    claim = CLAIMS[name]
    assert claim.statement
    assert not re.search(r"Under (Assumption|Condition)", claim.statement)
    assert set(re.findall(r"zeng2023/[\w-]+", " ".join(claim.notes))) <= CLAIMS.keys()


def test_the_one_open_cell_has_a_real_obstacle():
    gaps = [a for claim in FIRST_PAPER.values() for a in claim.assumes if a.expects == "proof-gap"]
    [case] = [case for assumption in gaps for case in assumption.given]
    mdp, first, second, _ = case.values()
    assert len(gaps) == 1
    assert "widths grow" in neural.obstacle(first)
    assert neural.value(mdp, first.toward(second, "1/2")).upper < Fraction(9, 10)
    for end in first, second:
        assert neural.value(mdp, end).lower > Fraction(9, 10)
        assert all(any(row) for row in end.weights[-1])
    assert neural.find_wall(mdp, first, second) is None


def test_the_numbers_in_the_notes_are_the_witnesses():
    mdp, first, second, _ = CLAIMS["zeng2023/proposition-1-as-printed"].given[0].values()
    wall = neural.find_wall(mdp, first, second)
    assert (wall.bound, wall.level) == (Fraction(1, 2), Fraction(7, 10))
    ends = CLAIMS["zeng2023/one-neuron-short"].given[0].values()
    determinants = [end.stack.inputs(1).determinant for end in ends]
    assert determinants == [Fraction(1, 8), Fraction(-1, 8)]
