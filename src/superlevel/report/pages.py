"""The templates, with escaping that no value can avoid: each format has its own."""

import base64
import re
import shlex
from functools import cache, partial
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from superlevel.certificate.statements import laid_out
from superlevel.claims.verdicts import EVIDENCE_MEANINGS, VERDICT_MEANINGS
from superlevel.report.markup import Language, anchor, html, latex, markdown, prose
from superlevel.wording import capitalised, counted, listed

MAX_SHOWN = 4000  # characters of a case or of recorded data; report.json has all of it
_LONGEST_SIDES = 160
_LANGUAGES: dict[str, Language] = {".html": html, ".svg": html, ".md": markdown, ".tex": latex}

_WORDING = {
    "verdicts": VERDICT_MEANINGS,
    "kinds": EVIDENCE_MEANINGS,
    "relations": {
        "==": "equal to",
        "!=": "different from",
        "<=": "at most",
        ">=": "at least",
        "<": "less than",
        ">": "greater than",
    },
    "owners": {"user": "Others", "source": "Sources", "ours": "Ours", "classics": "Classics"},
    "install": "python3 -m venv .venv && . .venv/bin/activate && pip install .",
    "marks": {
        "proved": "∎",
        "held": "✓",
        "consistent": "≈",
        "inconclusive": "?",
        "undefined": "∅",
        "proof-gap": "△",
        "inconsistent": "≉",
        "refuted": "✗",
        "error": "!",
    },
    "origins": {
        "given": "given in the claim, not found by search",
        "found": "found by this run, and shrunk",
        "saved": "found by an earlier search, and checked again in this run",
    },
}


def _clipped(words: str) -> str:
    more = "\n[the rest is in report.json]"
    return words if len(words) <= MAX_SHOWN else words[:MAX_SHOWN] + more


def _is_spread(comparison: Any) -> bool:
    """Whether its sides are too long to stand in a sentence."""
    sides = comparison["left"] + comparison["right"]
    return "\n" in sides or len(sides) > _LONGEST_SIDES


def _percent(part: int, whole: int) -> str:
    """Only none is 0%, and only all is 100%."""
    share = 100 * part / whole
    return "under 1%" if 0 < share < 1 else "over 99%" if 99 < share < 100 else f"{share:.0f}%"


def _checks(sample: str) -> str:
    return f"superlevel check {shlex.quote(sample)}\nsuperlevel check certificates"


def _stopped(words: str) -> str:
    return words + ("" if words.endswith((".", "?", "!")) else ".")


def _sentence(words: str) -> str:
    """A first word of one letter, or with a digit or capital in it, is probably a symbol."""
    is_word = re.match(r"(a|[a-z]{2,})[ ,:]", words)
    return _stopped(capitalised(words) if is_word else words)


@cache
def _environment(suffix: str) -> Environment:
    language = _LANGUAGES[suffix]
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=language.text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {**_WORDING, "anchor": anchor, "parts": f"parts{suffix}"}
    environment.filters |= {
        "prose": partial(prose, language),
        "formula": lambda written, plain: (written and language.formula(written)) or plain,
        "block": lambda words: language.block(_clipped(words)),
        "checks": _checks,
        "clipped": _clipped,
        "counted": counted,
        "embedded": lambda svg: Markup(base64.b64encode(svg.encode()).decode()),
        "inline": Markup,
        "laid_out": laid_out,
        "link": lambda path: Markup(quote(path)),
        "listed": listed,
        "percent": _percent,
        "sentence": _sentence,
        "stopped": _stopped,
        "tabulars": latex.tabulars,
        "typed": latex.typed,
    }
    environment.tests["spread"] = _is_spread
    return environment


def render(template: str, **values: Any) -> str:
    return _environment(PurePath(template).suffix).get_template(template).render(values)
