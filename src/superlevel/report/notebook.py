"""Lemmas and results as Jupyter shows them. Formulas are MathML, and users' text stays text."""

from typing import Any

from markupsafe import Markup

from superlevel.claims.verdicts import VERDICT_MEANINGS, Verdict
from superlevel.notation import Lemma
from superlevel.refuter.showing import ShownCase
from superlevel.report.markup import block_html, link_html, mathml, prose, text_html
from superlevel.runner import Counterexample, Result, Tightened
from superlevel.runner.cases.display import Failure, cell

# These classes keep MathJax from reading dollar signs in users' text as formulas.
_FRAME = Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>')
_TABLE = Markup(
    '<table style="display: inline-table; vertical-align: top; margin: 0 2em 1em 0">'
    "<thead>{}</thead><tbody>{}</tbody></table>"
)
_LEFT = Markup('style="text-align: left; padding-left: {}em"')


def _prose(words: str) -> Markup:
    return prose(words, {}, text_html, mathml, link_html)


def _paragraphs(*parts: Markup | str) -> Markup:
    return Markup().join(Markup("<p>{}</p>").format(part) for part in parts if part)


def statement(lemma: Lemma) -> str:
    heading = Markup("<b>Lemma {}.</b> {}").format(text_html(lemma.name), _prose(lemma.title))
    return _FRAME.format(_paragraphs(heading, _prose(lemma.statement)))


def _table(header: list[str], rows: list[list[Any]]) -> Markup:
    def row(tag: str, cells: list[Any]) -> Markup:
        written = (Markup("<{0}>{1}</{0}>").format(tag, text_html(cell(x))) for x in cells)
        return Markup("<tr>{}</tr>").format(Markup().join(written))

    body = Markup().join(row("td", cells) for cells in rows)
    return _TABLE.format(row("th", header), body)


def _case(found: Counterexample) -> Markup:
    if not isinstance(found.shown, ShownCase):
        return block_html(found.text)
    numbers = ", ".join(f"{name} = {cell(x)}" for name, x in found.shown.numbers.items())
    tables = Markup().join(_table(*table) for table in found.shown.tables)
    return Markup("<div>{}</div>").format(tables) + _paragraphs(text_html(numbers))


def _described(comparison: Failure) -> Markup:
    return _prose(comparison.typeset or comparison.description)


def counterexample(found: Counterexample) -> str:
    failure, said = found.failure, []
    if failure:
        said.append(Markup("This fails: {}.").format(_described(failure)))
    if failure and failure.relation:
        left, right = failure.sides or ("the left side", "the right side")
        said.append(_prose(f"Here {left} is {failure.left}, and {right} is {failure.right}."))
    return _FRAME.format(_paragraphs(*said) + _case(found))


def _proof(outcome: Result) -> Markup:
    rows = []
    for line in outcome.proof:
        margin, reason = _LEFT.format(1 + 2 * line.depth), _prose(line.reason_latex)
        if line.number is None:
            rows.append(
                Markup('<tr><td></td><td colspan="2" {}>{}</td></tr>').format(margin, reason)
            )
        else:
            cells = Markup("<tr><td>({})</td><td {}>{}</td><td {}>{}</td></tr>")
            formula = mathml(line.latex) or text_html(line.text)
            rows.append(cells.format(line.number, margin, formula, _LEFT.format(1), reason))
    return Markup("<table>{}</table>").format(Markup().join(rows)) if rows else Markup()


def result(outcome: Result) -> str:
    without = f" without '{outcome.dropped}'" if outcome.dropped else ""
    claim, found = outcome.entry.claim, outcome.counterexample
    unexplained = isinstance(claim, Lemma) and outcome.verdict is Verdict.INCONCLUSIVE
    heading = Markup("<b>{}: {}</b>").format(text_html(outcome.id + without), outcome.verdict)
    heading += "" if unexplained else f" ({VERDICT_MEANINGS[outcome.verdict]})"
    stated = claim.without(outcome.dropped) if isinstance(claim, Lemma) else claim
    reason = "" if found and found.failure else outcome.reason[:1].upper() + outcome.reason[1:]
    tightest = [
        Markup("The tightest case found for {} has the ratio {}.").format(
            _described(each.comparison), each.ratio
        )
        for each in outcome.tightest
        if each.ratio
    ]
    body = _paragraphs(heading, _prose(stated.statement), text_html(reason))
    body += _proof(outcome) + Markup(counterexample(found) if found else "")
    return _FRAME.format(body + _paragraphs(*tightest, *map(text_html, outcome.remarks)))


def tightened(found: Tightened) -> str:
    details = Markup("<details><summary>{}</summary>{}</details>")
    folded = [
        details.format("The proof" if each.proof else "The case", Markup(result(each)))
        for each in found.results
    ]
    return _FRAME.format(_paragraphs(*map(text_html, found.summary())) + Markup().join(folded))
