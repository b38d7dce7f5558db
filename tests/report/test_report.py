import json
import re
import subprocess
import sys
from importlib import import_module
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from superlevel import Assumption, Claim, report
from superlevel.files import OutputFolder
from superlevel.report import sources
from superlevel.report.markup import anchor
from superlevel.runner import Verification, find, verify
from support.places import ROOT
from support.report_runs import MARKUP, by_hand, hostile, of_every_kind, read, words, write, written

SOURCES = import_module("superlevel.theorems.coverage").SOURCES


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    root = tmp_path_factory.mktemp("shipped")
    ids = ("non-concavity", "one-dimension", "decomposition", "decomposition-as-printed")
    return written(root, *ids), root


def test_every_claim_is_covered_and_every_covered_claim_exists():
    named = {f"{s.name}/{name}" for s in SOURCES for row in s.statements for name in row.claims}
    assert named == {entry.id for entry in find([]) if not entry.id.startswith("classics/")}
    assert all(row.claims or row.untested for source in SOURCES for row in source.statements)


def test_the_errata_name_every_false_statement_and_only_claims_that_exist():
    errata = (ROOT / "docs" / "errata.md").read_text("utf-8")
    named = set(re.findall(r"`(\w[\w.-]*)`", errata))
    names = {entry.id.partition("/")[2] for entry in find([])}
    assert {name for name in names if name.endswith("-as-printed")} <= named <= names


def test_the_three_files_give_the_numbers_of_the_run(shipped):
    run, root = shipped
    page, markdown, data = read(root)
    documents = {claim["id"]: claim for claim in data["claims"]}
    assert len(documents) == len(run.claims) == 4
    for result in run.claims:
        document = documents[result.id]
        assert (document["verdict"], document["cases"]) == (result.verdict, result.cases)
        assert [each["verdict"] for each in document["without"]] == [
            each.verdict for each in result.without
        ]
        for shown in (words(page), words(markdown)):
            assert f"{result.cases} distinct, {result.nontrivial} nontrivial" in shown
            assert run.command(result) in shown
            assert all(name.partition("$")[0] in shown for name in result.mutants)
            assert all(each.statement in shown for each in result.certificates)
    assert data["findings"]["false_as_printed"] == ["nguyen2025/decomposition-as-printed"]
    for shown in (words(page), words(markdown)):
        assert "held on every case tried and 1 is false as printed." in shown
        assert "given in the claim, not found by search" in shown


def test_every_link_leads_somewhere(shipped):
    _, root = shipped
    for page in read(root)[:2]:
        ids = re.findall(r' id="([^"]*)"', page)
        assert len(set(ids)) == len(ids)
        targets = [t for t in re.findall(r'(?:href|src)="([^"]*)"', page) if "data:" not in t]
        assert {target[1:] for target in targets if target[0] == "#"} <= set(ids)
        files = [root / "reports" / unquote(target) for target in targets if target[0] != "#"]
        assert files
        assert all(file.is_file() for file in files)


def test_a_few_claims_get_only_their_own_figures_and_coverage(shipped):
    run, root = shipped
    data = read(root)[2]
    assert [figure["claim"] for figure in data["figures"]] == ["zeng2023/non-concavity"]
    rows = [row for source in data["coverage"] for row in source["statements"]]
    assert all({result.id for result in run.claims} & set(row["claims"]) for row in rows)
    assert any("reconstruction" in limit["text"] for limit in data["not_verified"])


def test_a_whole_source_lists_what_no_claim_tests():
    ran = [{"id": entry.id, "shipped": True} for entry in find(["nguyen2025/"])]
    (source,) = sources.coverage(ran)
    assert len(source["statements"]) == len(SOURCES[1].statements)


def test_the_same_run_gives_the_same_bytes_anywhere(shipped, tmp_path):
    import matplotlib

    run, root = shipped
    with matplotlib.rc_context({"font.size": 30}):
        written(tmp_path, *(result.id for result in run.claims))
    files = [path.relative_to(root) for path in (root / "reports").rglob("*.*")]
    assert len(files) > len(report.FILES)
    assert all((root / name).read_bytes() == (tmp_path / name).read_bytes() for name in files)


def test_a_file_of_ones_own_needs_no_plotting_and_leaks_no_path(tmp_path):
    source = tmp_path / "my claims.py"
    source.write_text(
        "import superlevel\n"
        "@superlevel.claim(given=(1,))\n"
        "def small(n, evidence):\n"
        "    evidence.conclude('n is small', n, '<', 2)\n"
        "    evidence.record('hills', [float('nan'), 2**80])\n"
    )
    script = (
        "import sys, superlevel, superlevel.files\n"
        "run = superlevel.verify(sys.argv[1], seed=1, jobs=1, out=sys.argv[2])\n"
        "superlevel.report.write(run, superlevel.files.OutputFolder(sys.argv[2]))\n"
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, source, tmp_path / "out"], check=True)
    page, markdown, data = read(tmp_path / "out")
    assert str(tmp_path) not in page + markdown + json.dumps(data)
    assert "superlevel verify 'my claims.py::small' --seed 1" in words(page)
    assert data["claims"][0]["data"] == {"hills": ["nan", str(2**80)]}
    assert data["figures"] == data["coverage"] == []
    assert "nothing shows that their checks can fail" in words(markdown)


def test_users_text_stays_text(tmp_path):
    written(tmp_path, hostile())
    page, markdown, data = read(tmp_path)
    assert data["claims"][0]["title"] == MARKUP
    for shown in (page, markdown):
        assert not re.search(r"<(script|img src=x|em>bold)|href=\"javascript|\x1b", shown)
        assert words(shown).count("<script>window.ran=1</script>") >= 10
    matrix = markdown.partition("Which assumptions matter")[2].partition("</table>")[0]
    assert (matrix.count("<td"), matrix.count("✗")) == (2, 2)
    svg, _ = (tmp_path / "reports" / "figures").iterdir()
    tags = {element.tag.partition("}")[2] for element in ElementTree.parse(svg).iter()}
    assert tags <= {"svg", "rect", "g", "text", "path", "polygon", "circle"}


def test_surprises_and_interruptions_come_first(tmp_path):
    def crashes(case, evidence):
        raise ValueError("no such luck")

    def holds(case, evidence):
        evidence.conclude("it holds", True)

    claims = [Claim(statement="S", check=crashes, given=(1,))]
    claims += [Claim(statement="S", check=holds, given=(1,), mutants={"same": holds})]
    run = verify(*claims, seed=1)
    run.unfinished.append("later")
    report.write(run, OutputFolder(tmp_path))
    page, markdown, data = read(tmp_path)
    assert data["findings"]["unsettled"] == ["crashes", "holds"]
    assert data["findings"]["evidence"] == {}
    for shown in (words(page), words(markdown)):
        assert "2 are not settled" in shown[:250]
        assert shown.index("no such luck") < shown.index("Not settled")
        assert "1 claim unfinished" in shown
        assert "same (not caught)" in shown


def test_a_run_that_finished_nothing(tmp_path):
    report.write(Verification(1, 200, [], ["zeng2023/theorem-1"]), OutputFolder(tmp_path))
    assert all("No claim was finished." in str(each) for each in read(tmp_path))


def test_anchors_tell_names_apart():
    names = [("a/b", None), ("a/B", None), ("a/b", "c d"), ("a/b", "c-d"), ("claims", None)]
    assert len({"claims", *(anchor(*name) for name in names)}) == len(names) + 1


@pytest.mark.parametrize(
    ("rows", "columns", "others"),
    [(["ab", "", "bc"], "abc", False), (["ab", "bcdefg", "xyza"], "ab", True)],
)
def test_a_wide_matrix_has_columns_for_shared_assumptions_only(rows, columns, others):
    claims = [
        {"id": names, "shipped": False, "without": [{"assumption": name} for name in names]}
        for names in rows
    ]
    (block,) = sources.matrix(claims, sources.groups(claims, []))
    assert ("".join(block["columns"]), block["others"]) == (columns, others)
    assert block["claims"] == [names for names in rows if names]


def test_among_many_claims_the_first_screen_names_the_numbered_results():
    claims = [{"id": entry.id, "shipped": True, "ours": False} for entry in find(["zeng2023/"])]
    (group,) = sources.groups(claims, sources.coverage(claims))
    main = [group["names"][name] for name in group["main"]]
    assert main == ["Theorem 1", "Theorem 2", "Theorem 3", "Corollary 1", "Corollary 2"]
    assert group["named"][-1] == "zeng2023/lemma-6"


@pytest.fixture(scope="module")
def every_kind(tmp_path_factory):
    root = tmp_path_factory.mktemp("every-kind")
    write(root, of_every_kind())
    return read(root)


def test_each_owners_claims_are_counted_and_listed_apart(every_kind):
    page, markdown, data = every_kind
    assert data["abstract"] == (
        "Of 2 statements of the sources, 1 held on every case tried and 1 is false as printed. "
        "No slip overturns a theorem. "
        "Of 1 claim of our own about the sources, 1 held on every case tried. "
        "Of 7 statements in the catalogue of classics, 6 are proved and 1 is refuted. "
        "Cases are evidence, not proof."
    )
    assert data["findings"]["held"] == ["zeng2023/theorem-1", "zeng2023/wide-layers"]
    assert len(data["findings"]["proved"]) == 6
    for shown in (words(page), words(markdown)):
        assert "Zeng, Doan and Romberg (2023): Theorem 1. Our own claims about Zeng" in shown
        assert shown.index("Proved, for every size") < shown.index("Held on every case tried")
        assert "None is an error in a source." in shown


@pytest.mark.parametrize(
    "others",
    [
        [],
        [("zeng2023/theorem-1", "refuted")],
        [("zeng2023/theorem-1", "held"), ("zeng2023/corollary-1", "error")],
        [("zeng2023/theorem-1", "held"), ("zeng2023/theorem-1-as-printed", "refuted")],
        [("nguyen2025/theorem-1", "consistent")],
    ],
)
def test_theorems_are_said_to_stand_only_if_they_ran_and_stood(tmp_path, others):
    results = [("zeng2023/proposition-1-as-printed", "refuted"), *others]
    write(tmp_path, (by_hand(*each) for each in results))
    assert not re.search("overturns|None of these", read(tmp_path)[0])


def test_two_displays_with_one_slip_count_as_one(tmp_path):
    names = "decomposition", "performance-difference", "nash-remark"
    written(tmp_path, *(f"{name}-as-printed" for name in names))
    data = read(tmp_path)[2]
    assert "3 are false as printed. The false ones come from 2 slips." in data["abstract"]
    assert data["findings"]["repeated_slips"] == ["nguyen2025/decomposition-as-printed"]


def test_our_own_refutation_is_no_slip_of_the_authors(tmp_path):
    ours = by_hand("zeng2023/lemma-3-as-printed", "refuted", claim={"ours": True})
    write(tmp_path, [by_hand("zeng2023/lemma-3", "held"), ours])
    page, markdown, data = read(tmp_path)
    assert data["findings"]["refuted"] == [ours.id]
    assert not re.search(r"(?i)as printed|\(repaired|repaired:", words(page + markdown))


def test_proofs_tightness_and_hard_cases_are_shown(every_kind):
    page, markdown, _ = every_kind
    assert "Let n=‖V‖∞. (1) V≤n n is a maximum (2) \N{GREEK SMALL LETTER GAMMA}PV≤" in words(page)
    assert r"(2) $\gamma P V \le \gamma n$ apply $P$ to (1)" in words(markdown)
    for shown in (words(page), words(markdown)):
        assert "(3) only as text a plain reason" in shown
        assert "reached a ratio of 9/10" in shown
        assert "is 9/10, and the bound is 1." in shown
        assert "2 of 8 (25%): the line dips" in shown


def test_undecided_cases_are_not_said_to_have_held(tmp_path):
    counts = {"cases": 9, "nontrivial": 7, "undecided": 2, "searched": 1200}
    told = {"undecided_case": "the balls overlap\nx: 1/3", "remarks": ["A saved case is stale."]}
    write(tmp_path, [by_hand("a", "held", shipped=False, **counts, **told)])
    appendix = (tmp_path / "reports" / "appendix.tex").read_text()
    for shown in (*map(words, read(tmp_path)[:2]), appendix):
        assert "every case tried" not in shown
        assert re.search("stale.*2 cases could not be decided.*overlap.*1,200 more", shown, re.S)


def test_a_refutation_gives_the_claim_the_instance_the_cause_and_both_sides(every_kind):
    for page in every_kind[:2]:
        section = page.partition('id="classics-tempting"')[2]
        in_order = "≤|le 1", "Transition probabilities with 2 states", "state action 0 0 1 1 0"
        in_order += "g = 1/2", "requires “greedy loses nothing”", "Compare classics/true-1"
        in_order += ("the loss .* is 3. It should be at most the bound, which is 2",)
        shown = words(section.replace("<t", " <t"))
        places = [re.search(pattern, shown).start() for pattern in in_order]
        assert places == sorted(places)
        assert '<a href="#classics-true-1">classics/true-1</a>' in section


def test_a_cell_that_drops_several_assumptions_says_so(tmp_path):
    def check(n, evidence):
        evidence.conclude("n is small", n, "<", 5)

    tiny = Assumption(name="tiny", meaning="n < 2", holds=lambda n: n < 2, given=(3,))
    small = Assumption(name="small", holds=lambda n: n < 4, given=(9,), also_drops=("tiny",))
    written(tmp_path, Claim(statement="S", check=check, given=(1,), assumes=(tiny, small)))
    for shown in map(words, read(tmp_path)[:2]):
        assert "Where † marks it (1 of 2)" in shown
        assert ("✗†" in shown, "✓†" in shown) == (True, False)
        assert "check without small and tiny" in shown
        assert "no longer assuming small and tiny (n < 2)" in shown


def test_ones_own_report_has_nothing_that_does_not_apply(tmp_path):
    first = by_hand("draft/first", "held", shipped=False, cases=3, nontrivial=3)
    write(tmp_path, [first, by_hand("draft/second", "proved", shipped=False)])
    appendix = (tmp_path / "reports" / "appendix.tex").read_text()
    for shown in (*map(words, read(tmp_path)[:2]), appendix):
        assert not re.search("0/0|[Mm]utant|refuted|proof-gap|statistical|source says", shown)
        assert shown.count("draft/first") == 1  # among the limits
        assert "pip" in shown
