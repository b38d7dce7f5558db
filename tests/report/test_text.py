"""Users' text and formulas, in HTML, Markdown and LaTeX."""

import re
import shutil
import subprocess
from html import escape, unescape
from importlib import import_module

import pytest

from superlevel.report.markup import html, latex, markdown, prose
from superlevel.runner import find
from support.report_runs import MARKDOWN, by_hand, hostile, of_every_kind, words, write, written

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")

NOT_FOR_TEX = [
    r"\input{notes}", r"\mymacro", "^^5cinput", "a % b", "a # b", "a & b", "{x", "x}", "x^a^b",
    r"\left( x", r"\frac{1}", r"x\hat", r"\left x \right y", r"\begin{cases} x", r"a \\ b", "中",
    r"\text{\input{notes}}", r"\begin{array}{q} x \end{array}", r"x^\frac12", r"\big x", "x_",
]  # fmt: skip


def shipped_texts():
    claims = [entry.claim for entry in find([])]
    texts = [text for claim in claims for text in (claim.title, claim.statement, *claim.notes)]
    texts += [assumption.meaning for claim in claims for assumption in claim.assumes]
    texts += [name for claim in claims for name in claim.mutants]
    sources = import_module("superlevel.theorems.coverage").SOURCES
    return texts + [f"{row.says} {row.untested}" for s in sources for row in s.statements]


def test_every_shipped_formula_stays_a_formula():
    texts = shipped_texts()
    assert [text for text in texts if re.search(r"[$\\]", prose(html, text))] == []
    assert [text for text in texts if r"\$" in prose(latex, text)] == []


@pytest.mark.parametrize(
    "text",
    ["from $5 to $10", r"$\href{javascript:go()}{x}$", r"$\style{color:red}{x}$", "$x_$", "$ x $"],
)
def test_what_is_not_plain_mathematics_is_shown_as_written(text):
    assert unescape(prose(html, text)) == text
    assert words(MARKDOWN.render(prose(markdown, text))) == text


@pytest.mark.parametrize(
    "text",
    ["# a", "- a", "+ a", "1. a", "2023) a", "[a](b)", "**a** _b_", "`a`", "&amp; <b>", "---"],
)
def test_markdown_syntax_is_escaped(text):
    rendered = MARKDOWN.render(markdown.text(text))
    assert rendered == f"<p>{escape(text)}</p>\n"


def test_formulas():
    assert prose(html, r"$a<b$ costs \$1") == (
        "<math><mi>a</mi><mo>&lt;</mo><mi>b</mi></math> costs $1"
    )
    assert prose(html, "$a$ and $b$.").endswith(
        'and <span class="tied"><math><mi>b</mi></math>.</span>'
    )
    assert "<mtext>&lt;b&gt;</mtext>" in prose(html, r"$\text{<b>}$")
    assert prose(html, "$f(x,y) = g(x,y) + 1$").count("<math>") == 3
    assert prose(markdown, r"$|x|$") == r"$`\vert x\vert `$"


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("See Lemma 5.1, and a/b.", ["Lemma 5.1", "a/b"]),
        ("Lemma 5 of Luo et al., Lemma 50, $a/b$ and a/b-c", []),
    ],
)
def test_references_become_links(text, linked):
    shown = prose(html, text, {"Lemma 5": "a/5", "Lemma 5.1": "a/5.1", "a/b": "a/b"})
    assert re.findall("<a [^>]*>([^<]*)", shown) == linked


@pytest.mark.parametrize("formula", NOT_FOR_TEX)
def test_a_formula_that_tex_might_refuse_or_obey_is_text(formula):
    assert latex.formula(formula) is None


def test_text_in_latex():
    assert latex.text("50% of Erdős's x_1 ≤ 中") == (
        r"50\% of Erd\H{o}s's x\_1 \ensuremath{\le} (U+4E2D)"
    )
    assert latex.formula(r"R_\max ≤ 1 \text{ if a_b}") == r"$R_{\max} \le  1 \text{ if a\_b}$"


def test_a_large_table_is_cut_into_pieces_that_lose_nothing():
    rows = [[f"row {i}", *(f"{i}/{j}" for j in range(30))] for i in range(50)]
    pieces = list(latex.tabulars({"header": ["state", *map(str, range(30))], "rows": rows}))
    assert max(len(piece["header"]) for piece in pieces) < 15
    cells = {(row[0], cell) for piece in pieces for row in piece["rows"] for cell in row[1:]}
    assert cells == {(row[0], cell) for row in rows for cell in row[1:]}


def compiled(file):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", file.name]
    finished = subprocess.run(
        command, cwd=file.parent, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
    )
    log = file.with_suffix(".log").read_text("utf-8", "replace")
    assert finished.returncode == 0, log[-1500:]
    assert "Missing character" not in log
    return log


@needs_latex
def test_the_appendix_compiles_alone_and_inside_a_paper(tmp_path):
    notes = [*shipped_texts(), *(f"${formula}$" for formula in NOT_FOR_TEX)]
    notes += [f"$a \\{name} b_\\{name}$" for name in latex.SYMBOLS]
    notes += [" ".join(map(chr, [*range(0x400), *range(0x2000, 0x2300)]))]
    notes += [r"$\begin{cases} \tfrac12 & \text{if } x \\ \left\| y \right. \end{cases}$"]
    titled = {"title": r"A bound on $\lVert \hat\pi \rVert$ at 100%", "notes": notes}
    written(tmp_path, hostile(), "proposition-1-as-printed", "decomposition-as-printed")
    write(tmp_path, [*of_every_kind(), by_hand("a/b", "held", shipped=False, claim=titled)])
    appendix = tmp_path / "reports" / "appendix.tex"
    assert r"$\gamma P V \le \gamma n$" in appendix.read_text("utf-8")
    compiled(appendix)
    paper = appendix.with_name("paper.tex")
    paper.write_text(
        r"\documentclass[twocolumn]{article}\usepackage{amsmath,amssymb,hyperref}\begin{document}"
        r"\appendix\input{appendix}\typeout{The paper goes on.}\end{document}"
    )
    assert "The paper goes on." in compiled(paper)
