"""Lemmas and results as Jupyter shows them. Formulas are MathML, and users' text stays text."""

from typing import Any

from markupsafe import Markup

from superlevel.claims.verdicts import VERDICT_MEANINGS, Verdict
from superlevel.notation import Lemma
from superlevel.refuter.showing import ShownCase
from superlevel.report.markup import html, prose
from superlevel.runner import Counterexample, Result, Tightened
from superlevel.runner.cases.display import Failure, cell
from superlevel.wording import capitalised

# These classes keep MathJax from reading dollar signs in users' text as formulas.
_FRAME = Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>')
_TABLE = Markup(
    '<table style="display: inline-table; vertical-align: top; margin: 0 2em 1em 0">'
    "<thead>{}</thead><tbody>{}</tbody></table>"
)
_LEFT = Markup('style="text-align: left; padding-left: {}em"')


def _paragraphs(*parts: Markup | str) -> Markup:
    return Markup().join(Markup("<p>{}</p>").format(part) for part in parts if part)


def statement(lemma: Lemma) -> str:
    heading = Markup("<b>Lemma {}.</b> {}").format(html.text(lemma.name), prose(html, lemma.title))
    return _FRAME.format(_paragraphs(heading, prose(html, lemma.statement)))


def _table(header: list[str], rows: list[list[Any]]) -> Markup:
    def row(tag: str, cells: list[Any]) -> Markup:
        written = (Markup("<{0}>{1}</{0}>").format(tag, html.text(cell(x))) for x in cells)
        return Markup("<tr>{}</tr>").format(Markup().join(written))

    body = Markup().join(row("td", cells) for cells in rows)
    return _TABLE.format(row("th", header), body)


def _case(found: Counterexample) -> Markup:
    if not isinstance(found.shown, ShownCase):
        return html.block(found.text)
    numbers = ", ".join(f"{name} = {cell(x)}" for name, x in found.shown.numbers.items())
    tables = Markup().join(_table(*table) for table in found.shown.tables)
    return Markup("<div>{}</div>").format(tables) + _paragraphs(html.text(numbers))


def _described(comparison: Failure) -> Markup:
    return prose(html, comparison.typeset or comparison.description)


def counterexample(found: Counterexample) -> str:
    failure, said = found.failure, []
    if failure:
        said.append(Markup("This fails: {}.").format(_described(failure)))
    if failure and failure.relation:
        left, right = failure.sides or ("the left side", "the right side")
        said.append(prose(html, f"Here {left} is {failure.left}, and {right} is {failure.right}."))
    return _FRAME.format(_paragraphs(*said) + _case(found))


def _proof(outcome: Result) -> Markup:
    rows = []
    for line in outcome.proof:
        margin, reason = _LEFT.format(1 + 2 * line.depth), prose(html, line.reason_latex)
        if line.number is None:
            rows.append(
                Markup('<tr><td></td><td colspan="2" {}>{}</td></tr>').format(margin, reason)
            )
        else:
            cells = Markup("<tr><td>({})</td><td {}>{}</td><td {}>{}</td></tr>")
            formula = html.formula(line.latex) or html.text(line.text)
            rows.append(cells.format(line.number, margin, formula, _LEFT.format(1), reason))
    return Markup("<table>{}</table>").format(Markup().join(rows)) if rows else Markup()


def result(outcome: Result) -> str:
    without = f" without '{outcome.dropped}'" if outcome.dropped else ""
    claim, found = outcome.entry.claim, outcome.counterexample
    unexplained = isinstance(claim, Lemma) and outcome.verdict is Verdict.INCONCLUSIVE
    heading = Markup("<b>{}: {}</b>").format(html.text(outcome.id + without), outcome.verdict)
    heading += "" if unexplained else f" ({VERDICT_MEANINGS[outcome.verdict]})"
    stated = claim.without(outcome.dropped) if isinstance(claim, Lemma) else claim
    reason = "" if found and found.failure else capitalised(outcome.reason)
    tightest = [
        Markup("The tightest case found for {} has the ratio {}.").format(
            _described(each.comparison), each.ratio
        )
        for each in outcome.tightest
        if each.ratio
    ]
    body = _paragraphs(heading, prose(html, stated.statement), html.text(reason))
    body += _proof(outcome) + Markup(counterexample(found) if found else "")
    return _FRAME.format(body + _paragraphs(*tightest, *map(html.text, outcome.remarks)))


def tightened(found: Tightened) -> str:
    details = Markup("<details><summary>{}</summary>{}</details>")
    folded = [
        details.format("The proof" if each.proof else "The case", Markup(result(each)))
        for each in found.results
    ]
    return _FRAME.format(_paragraphs(*map(html.text, found.summary())) + Markup().join(folded))
