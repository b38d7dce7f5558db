"""Users' text in HTML, Markdown or LaTeX. It stays text, but for formulas between dollar signs."""

import re
import zlib
from collections.abc import Mapping
from typing import Protocol

from markupsafe import Markup

# As in Pandoc, a formula hugs its dollar signs and no digit follows it: "$5 or $10" is text.
_FORMULA = re.compile(r"(?<![\\$])\$(?P<display>\$?)(?!\s)([^$]+)(?<![\s\\])\$(?P=display)(?!\d)")
# An id, or a numbered result that is not said to be "of" or "in" some other work.
_REFERENCE = re.compile(
    r"((?<![\w-])[\w-]+(?:/[\w.-]*\w|-as-printed)"
    r"|\b(?:Theorem|Corollary|Proposition|Lemma) \d+(?:\.\d+)*+(?! (?:of|in) [A-Z]))"
)
_BEFORE_PUNCTUATION = re.compile(r"<math>(?:(?!</math>).)*+</math>[.,;:)]+")


class Language(Protocol):
    """What the modules `html`, `markdown` and `latex` each offer."""

    def text(self, words: object) -> Markup:
        """What is already Markup is left alone."""

    def formula(self, latex: str) -> Markup | None:
        """None unless it is plain, well-formed mathematics."""

    def link(self, words: Markup, anchor: str) -> Markup: ...

    def block(self, words: str) -> Markup: ...


def prose(language: Language, words: str, references: Mapping[str, str] | None = None) -> Markup:
    """`references` maps words that stand for a claim to its id."""
    line, position = " ".join(words.split()), 0
    pieces: list[Markup] = []

    def add_text(plain: str) -> None:
        for piece in _REFERENCE.split(plain):
            shown = language.text(piece.replace(r"\$", "$"))
            claim = references and references.get(piece)
            pieces.append(language.link(shown, anchor(claim)) if claim else shown)

    for match in _FORMULA.finditer(line):
        add_text(line[position : match.start()])
        pieces.append(language.formula(match[2]) or language.text(match[0].replace(r"\$", "$")))
        position = match.end()
    add_text(line[position:])
    return Markup(_BEFORE_PUNCTUATION.sub(r'<span class="tied">\g<0></span>', "".join(pieces)))


def anchor(claim: str, without: str | None = None) -> str:
    """Safe in an id, a link and a file name. A digest keeps unusual names apart."""
    name = claim.replace("/", "-") + (f"-without-{without}" if without else "")
    plain = re.sub(r"[^a-z0-9.-]+", "-", name)[:100]
    usual = plain == name and "/" in claim
    return plain if usual else f"{plain}-{zlib.crc32(ascii((claim, without)).encode()):08x}"
