"""Users' text as Markdown."""

import html
import re

from markupsafe import Markup

from superlevel.report.markup.mathml import mathml
from superlevel.wording import printable

_SYNTAX = re.compile(r"[\\`*_\[\]|#~$!]|^[-+=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](\s|$))")


def link(words: Markup, anchor: str) -> Markup:
    return Markup("[{}](#{})").format(words, anchor)


def formula(latex: str) -> Markup | None:
    """A code span between dollar signs: mathematics on GitHub, and code elsewhere."""
    if "`" in latex or not mathml(latex):
        return None
    return Markup(f"$`{_without_bars(' '.join(latex.split()))}`$")


def _without_bars(latex: str) -> str:
    """A bar would end a table cell, even in a code span."""
    return printable(latex).replace(r"\|", r"\Vert ").replace("|", r"\vert ")


def text(words: object) -> Markup:
    """On one line, and safe in a table cell."""
    if isinstance(words, Markup):
        return words
    line = _SYNTAX.sub(r"\\\g<0>", printable(words).replace("\n", " "))
    return Markup(html.escape(_LIST_NUMBER.sub(r"\g<0>\\", line), quote=False))


def block(words: str) -> Markup:
    """A code block, with a fence longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", words))])
    return Markup(f"{fence}text\n{printable(words)}\n{fence}")
