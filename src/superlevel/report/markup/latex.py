"""Users' text as LaTeX that pdflatex compiles with amsmath and amssymb alone.

A formula stays one only if it is well formed and each of its commands is known mathematics.
Anything else, such as an author's own macro or \\input, is shown as it was written.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from latex2mathml.symbols_parser import convert_symbol
from markupsafe import Markup

from superlevel.report.markup.mathml import mathml
from superlevel.wording import printable

SYMBOLS = """
alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi
Sigma Upsilon Phi Psi Omega ell hbar aleph partial nabla infty emptyset varnothing forall exists
nexists neg lnot top bot prime dagger triangle square blacksquare checkmark angle le leq ge geq ne
neq leqslant geqslant nleq ngeq ll gg lesssim gtrsim approx sim simeq cong equiv asymp propto doteq
triangleq prec succ preceq succeq in notin ni subset subseteq subsetneq supset supseteq perp mid
nmid parallel models vdash to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow
Leftrightarrow longrightarrow Longrightarrow Longleftrightarrow uparrow downarrow nearrow searrow
implies impliedby iff pm mp times div cdot circ bullet ast star cap cup setminus wedge vee land lor
oplus otimes odot sum prod int bigcup bigcap bigvee bigwedge bigoplus bigotimes dots ldots cdots
vdots ddots colon langle rangle lfloor rfloor lceil rceil vert Vert lvert rvert lVert rVert lbrace
rbrace backslash quad qquad arg cos cosh deg det dim exp gcd inf ker lg lim liminf limsup ln log max
min Pr sin sinh sup tan tanh bmod displaystyle textstyle
""".split()  # noqa: SIM905
_FONTS = [f"math{font}" for font in ("rm", "bf", "it", "sf", "tt", "cal", "bb", "frak")]
_WITH_ARGUMENTS = """
sqrt hat widehat tilde widetilde bar overline underline vec dot ddot check breve overbrace
underbrace boldsymbol operatorname mathop mathrel mathbin pmod substack not frac tfrac dfrac binom
tbinom overset underset stackrel
""".split()  # noqa: SIM905
_SIZES = [size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")]
_SIZES += ["left", "middle", "right"]
_KNOWN = {*SYMBOLS, *_FONTS, *_WITH_ARGUMENTS, *_SIZES, "limits"} | set(" !,:;|{}_%#&")

# Browsers accept these, and TeX does not.
_BARE_SCRIPT = re.compile(rf"(?<!\\)([_^]) ?(\\(?:{'|'.join(SYMBOLS)}))(?![A-Za-z])")
_MALFORMED = re.compile(
    rf"(?<!\\)[_^] ?\\({'|'.join(_WITH_ARGUMENTS + _SIZES)})(?![A-Za-z])"
    rf"|\\({'|'.join(_SIZES)})(?![A-Za-z])"
    r"(?! ?([][()|./<>]|\\([{}|]|[lr]?[vV]ert|[lr](angle|floor|ceil|brace))))"
    r"|\\begin\{array\}(?!\{[lcr|]+\})"
)

_TOKEN = re.compile(
    r"\\(?:text|textrm|textit|textbf|texttt|mbox)\s*\{(?P<text>(?:[^\\{}]|\\[_%#& ])*)\}"
    r"|\\(?P<end>begin|end)\{(?:cases|aligned|[pbvV]?matrix|array)\}"
    r"|\\(?P<command>[A-Za-z]+|.?)|\^\^|."
)
_SIGNS = {
    chr(int(code, 16)): rf"\{name}"
    for name in reversed(SYMBOLS)
    if (code := convert_symbol(f"\\{name}"))
}
_SIGNS |= {"\N{MINUS SIGN}": "-", "·": r"\cdot", "√": r"\surd", "²": "{}^2", "³": "{}^3"}
_SIGNS |= {sign: sign for sign in "<>|"} | {"\\": r"\backslash", "~": r"\sim"}
_SIGNS |= {"{": r"\{", "}": r"\}"}
_LETTERS = {sign: f"\\{sign}" for sign in "&%$#_"} | {"[": "{[}", "]": "{]}", "*": "{*}"}
_LETTERS |= {"^": r"\^{}", "`": r"\`{}", '"': "''", "\N{EM DASH}": "---", "\N{EN DASH}": "--"}
_LETTERS |= {"\u201c": "``", "\u201d": "''", "\u2018": "`", "\u2019": "'", "\u2026": r"\dots{}"}
_LETTERS |= {letter: letter for letter in "ŁłØøßÆæŒœ\N{LATIN SMALL LETTER DOTLESS I}"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_WIDEST, _WIDEST_COLUMN, _TALLEST = 72, 56, 36  # of a table, in characters and rows


def text(words: object) -> Markup:
    """A character that TeX lacks is given by its code."""
    if isinstance(words, Markup):
        return words
    line = unicodedata.normalize("NFC", printable(words).replace("\n", " "))
    return Markup("".join(map(_character, line)))


def _character(character: str) -> str:
    if character in _LETTERS:
        return _LETTERS[character]
    if character in _SIGNS:
        return rf"\ensuremath{{{_SIGNS[character]}}}"
    decomposed = unicodedata.normalize("NFD", character)
    base, accents = decomposed[0], decomposed[1:]
    if base.isascii() and all(accent in _ACCENTS for accent in accents):
        for accent in accents:
            base = f"\\{_ACCENTS[accent]}{{{base}}}"
        return base
    return f"(U+{ord(character):04X})"


def typed(line: str) -> Markup:
    """Typewriter text that keeps its spaces and hyphens, and may break after a slash."""
    written = (
        str(text(line)).replace(" ", r"\ ").replace("-", "-{}").replace("/", r"/\allowbreak{}")
    )
    return Markup(rf"\texttt{{{written}}}")


def link(words: Markup, anchor: str) -> Markup:
    """A link would need hyperref."""
    return words


def block(words: str) -> Markup:
    lines = "".join(f"\\mbox{{}}{typed(line)}\\par\n" for line in words.split("\n"))
    return Markup(f"\\begin{{flushleft}}\\small\\parskip=0pt\n{lines}\\end{{flushleft}}")


def formula(latex: str) -> Markup | None:
    line = " ".join(latex.split())
    if not mathml(line) or _MALFORMED.search(line):
        return None
    try:
        written = "".join(_tokens(line))
    except ValueError:
        return None
    return Markup("$" + _BARE_SCRIPT.sub(r"\1{\2}", written) + "$")


def _tokens(latex: str) -> Iterator[str]:
    """Raises ValueError at anything that TeX might not accept."""
    pairs = {"}": "{", r"\right": r"\left"}
    opened: list[str] = []
    for match in _TOKEN.finditer(latex):
        token = match[0]
        in_rows = bool(opened) and (opened[-1].startswith(r"\begin") or r"\substack" in latex)
        if token in pairs.values() or match["end"] == "begin":
            opened.append(token)
        elif token in pairs or match["end"]:
            if not opened or opened.pop() != pairs.get(token, token.replace("end", "begin", 1)):
                raise ValueError(token)
        elif match["text"] is not None:
            words = text(re.sub(r"\\(.)", r"\1", match["text"]))
            token = f"{token.partition('{')[0]}{{{words}}}"
        elif token in ("&", r"\\"):
            if not in_rows:
                raise ValueError(token)
        elif match["command"] is not None:
            if match["command"] not in _KNOWN:
                raise ValueError(token)
        elif not token.isascii() and token in _SIGNS:
            token = f"{_SIGNS[token]} "
        elif token in ("^^", "$", "%", "#") or not (token.isascii() and token.isprintable()):
            raise ValueError(token)
        yield token
    if opened:
        raise ValueError(opened[-1])


def tabulars(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A table in pieces that each fit on a page. Every piece repeats the rows' labels."""
    header, rows = table["header"], table["rows"]
    columns = zip(*filter(None, [header, *rows]), strict=True)
    widths = [max(map(len, column)) + 3 for column in columns]
    labels = [k for k, name in enumerate(header) if k == 0 or name in ("state", "action")]
    pieces = [labels.copy()]
    for column in range(len(labels), len(widths)):
        if pieces[-1] != labels and sum(widths[k] for k in (*pieces[-1], column)) > _WIDEST:
            pieces.append(labels.copy())
        pieces[-1].append(column)
    kinds = ["c" if width <= _WIDEST_COLUMN else r"p{0.6\linewidth}" for width in widths]
    for first in range(0, len(rows), _TALLEST):
        for piece in pieces:
            yield {
                "columns": Markup("".join(kinds[k] for k in piece)),
                "header": [header[k] for k in piece] if header else [],
                "rows": [[row[k] for k in piece] for row in rows[first : first + _TALLEST]],
            }
