"""One file of lemmas through the commands, pytest, a cluster, the report and a notebook."""

import json
import shutil
import subprocess

import pytest

import superlevel
from superlevel.files import OutputFolder
from superlevel.report.markup import html, latex
from support.places import ROOT

DRAFT = '''
import pytest
from superlevel.notation import *

@lemma
def singh_yee(P: Transitions, r: Rewards, U_hat: Values, gamma: Discount):
    """A policy that is greedy for an estimate loses little."""
    V_star = optimal_value(P, r, gamma)
    pi = greedy(r + gamma * P(U_hat))
    return V_star - value(P, r, pi, gamma) <= 2 * gamma / (1 - gamma) * norm(U_hat - V_star)

@pytest.mark.xfail(strict=True)
@lemma
def too_tight(P: Transitions, Q: Transitions, r: Rewards, pi: Policy, g: Discount):
    V, W = value(P, r, pi, g), value(Q, r, pi, g)
    return V - W <= 0.99 * g * maximum(tv(P, Q)) / (1 - g) ** 2

@lemma(expects="refuted")
@pytest.mark.skip
def pinsker(pi: Policy, pj: PositivePolicy):
    divergence = maximum(kl(pi, pj))
    return divergence >= 2.02 * tv(pi, pj) ** 2
'''


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lemmas")
    (folder / "draft.py").write_text(DRAFT)
    run = superlevel.verify(str(folder / "draft.py"), seed=0, jobs=1, out=folder / "out")
    superlevel.report.write(run, OutputFolder(folder / "out"))
    return folder, run


def test_a_saved_case_replays_and_its_certificate_checks(verified, command):
    folder, run = verified
    assert [each.verdict for each in run.claims] == ["proved", "refuted", "refuted"]
    replayed = command("replay", run.claims[1].counterexample.path, folder / "draft.py", "--json")
    document = json.loads(replayed.out)
    assert (document["verdict"], document["evidence"]) == ("refuted", "certified")
    assert (document["counterexample"]["states"], document["counterexample"]["actions"]) == (2, 1)
    checked = command("check", folder / "out" / "certificates")
    assert (
        checked.status,
        checked.out.count("This is false"),
        checked.out.count("This is true"),
    ) == (0, 2, 1)


def test_list_finds_a_lemma_by_a_word(verified, command):
    listed = command("list", verified[0] / "draft.py", "estimate").out
    assert "draft/singh-yee" in listed
    assert "too-tight" not in listed


def test_pytest_runs_lemmas_with_their_marks(pytester):
    pytester.makepyfile(test_draft=DRAFT)
    pytester.runpytest("--claim-seed=0").assert_outcomes(passed=1, xfailed=1, skipped=1)


def test_a_cluster_finds_the_same_case(verified):
    distributed = pytest.importorskip("distributed")
    target = f"{verified[0] / 'draft.py'}::too_tight"
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        far = superlevel.search(target, seed=1, seconds=60, scheduler=cluster.scheduler_address)
    near = superlevel.search(target, seed=1, seconds=60, jobs=1)
    assert (far.verdict, far.counterexample.text) == ("refuted", near.counterexample.text)


def test_every_formula_of_the_report_is_typeset(verified):
    folder, run = verified
    for line in run.claims[0].proof:
        for formula in filter(None, [line.latex, *line.reason_latex.split("$")[1::2]]):
            assert html.formula(formula), formula
            assert latex.formula(formula), formula
    page = (folder / "out" / "reports" / "index.html").read_text()
    assert "The claim requires <math>" in page
    assert '<th scope="col">Q to 1</th>' in page
    assert r"\gamma" not in page
    assert "2 cases; 3 certificates" in page  # floats are not counted


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_appendix_and_a_saved_case_compile(verified):
    folder, run = verified
    fragment = run.claims[1].counterexample.path.with_suffix(".tex").read_text()
    opening = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (folder / "case.tex").write_text(f"{opening}\n{fragment}\\end{{document}}")
    for file in ("case.tex", "out/reports/appendix.tex"):
        arguments = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", file]
        finished = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stdout[-800:]


def test_the_example_notebook_runs_and_shows_its_results(tmp_path):
    nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
    notebook = nbformat.read(ROOT / "examples" / "lemmas.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    page = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    for words in (
        "<math>",
        ": refuted</b>",
        "<th>P to 0</th>",
        "With c = 2 it is proved",
        ": proved</b>",
    ):
        assert words in page
