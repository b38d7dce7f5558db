"""Users' text as HTML."""

from markupsafe import Markup, escape

from superlevel.report.markup.mathml import mathml
from superlevel.wording import printable


def formula(latex: str) -> Markup | None:
    return mathml(latex)


def text(words: object) -> Markup:
    return words if isinstance(words, Markup) else escape(printable(words))


def block(words: str) -> Markup:
    return Markup("<pre>{}</pre>").format(printable(words))


def link(words: Markup, anchor: str) -> Markup:
    return Markup('<a href="#{}">{}</a>').format(anchor, words)
