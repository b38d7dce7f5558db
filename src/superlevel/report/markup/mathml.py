"""LaTeX formulas as MathML.

latex2mathml passes text through unescaped and knows commands that make links, so its tree is
rebuilt from a list of what is allowed. Anything else is shown as it was written.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

MAX_FORMULA = 2000  # characters

_TAGS = re.compile(
    "m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over|underover"
    "|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    "accent|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space|mathvariant"
    "|(max|min)size|movablelimits|scriptlevel|separator|stretchy|width"
)
_CHILDREN = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2)
_MINUS = "\N{MINUS SIGN}"
_GLYPHS = {"*": "\N{ASTERISK OPERATOR}", "~": "\N{TILDE OPERATOR}"}
_BREAKS_AFTER = frozenset(f"=<>≤≥+{_MINUS}")
_BEFORE_A_SIGN = frozenset("([{,=<>≤≥")
_SHORTEST_PIECE = 4  # symbols; a line break sooner than that would read badly


@lru_cache(maxsize=4096)
def mathml(formula: str) -> Markup | None:
    """Browsers do not wrap a formula, so it is cut into several after relations and signs."""
    if len(formula) > MAX_FORMULA:
        return None
    try:
        (row,) = convert_to_element(formula)
        lines: list[list[str]] = [[]]
        size = 0
        for before, element in zip([row, *row], row, strict=False):
            ends = size >= _SHORTEST_PIECE and _content(element) in _BREAKS_AFTER
            if _content(element) == _MINUS and _content(before) in _BEFORE_A_SIGN:
                element.set("form", "prefix")
                ends = False
            elif ends:
                element.set("form", "infix")
            lines[-1].append(_rebuilt(element))
            lines += [[]] if ends else []
            size = 0 if ends else size + sum(not len(inner) for inner in element.iter())
    except Exception:  # the converter's errors have no common base
        return None
    return Markup("<wbr>".join(f"<math>{''.join(line)}</math>" for line in lines if line))


def _content(element: Element) -> str:
    return html.unescape(element.text or "")


def _set_as_in_tex(element: Element) -> None:
    content = _content(element)
    if element.tag != "mtext" and content in _GLYPHS:
        element.text = _GLYPHS[content]
    elif element.tag == "mo" and content in ("/", "|", "‖"):
        element.attrib = {"lspace": "0", "rspace": "0", "stretchy": "false"} | element.attrib
    elif element.tag == "mo" and content.isalpha():
        element.attrib |= {"lspace": "0", "rspace": "0.17em"}


def _rebuilt(element: Element) -> str:
    if not (_TAGS.fullmatch(element.tag) and all(map(_ATTRIBUTES.fullmatch, element.attrib))):
        raise ValueError(f"<{element.tag}> is not allowed")
    if len(element) < _CHILDREN.get(element.tag, 0):
        raise ValueError(f"<{element.tag}> lacks an argument")
    _set_as_in_tex(element)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.attrib.items())
    content = "".join(c for c in _content(element) if c.isprintable() or c.isspace())
    if re.match(r"\\[A-Za-z]", content):
        raise ValueError(f"{content} is no known command")
    inside = "".join([escape(content), *map(_rebuilt, element)])
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"
