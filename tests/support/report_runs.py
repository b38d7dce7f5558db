"""Small runs for the tests of the report."""

import html
import json
import re
from fractions import Fraction

from hypothesis import strategies as st
from markdown_it import MarkdownIt

from superlevel import MDP, Assumption, Claim, Verdict, report
from superlevel.claims.proof_lines import ProofLine
from superlevel.files import OutputFolder
from superlevel.runner import Counterexample, Entry, Result, Verification, verify
from superlevel.runner.cases.codec import encode
from superlevel.runner.cases.display import Failure, Tightest

MARKDOWN = MarkdownIt("commonmark").enable("table")
MARKUP = "<script>window.ran=1</script> <img src=x> *bold* | [a](javascript:go()) ``` \x1b[31m"


def written(root, *targets):
    run = verify(*targets, cases=5, seed=1, jobs=1, out=root)
    report.write(run, OutputFolder(root))
    return run


def hostile():
    """A refuted claim with markup wherever a user can put text."""
    mdp = MDP([[["1/2", "1/2"]], [[1, 0]]])
    mdp.state_names, mdp.action_names = ["<script>", "</svg>" + "x" * 200], ["<script>"]

    def check(case, evidence):
        evidence.conclude(MARKUP, MARKUP, "==", "\ud800")
        evidence.argue(MARKUP)
        evidence.classify(MARKUP)
        evidence.record(MARKUP, MARKUP)

    check.__name__ = "a<script>b"
    without = st.just((mdp, False))
    return Claim(
        title=MARKUP,
        source=MARKUP,
        statement=MARKUP + r" $\text{<script>window.ran=1</script>}$ $\href{javascript:go()}{x}$",
        notes=(MARKUP, "$" + "x" * 300 + "$"),
        given=((mdp, True),),
        check=check,
        assumes=(Assumption(name=MARKUP, meaning=MARKUP, holds=lambda c: c[1], without=without),),
        mutants={MARKUP: lambda case, evidence: evidence.conclude("fine", True)},
    )


def by_hand(name, verdict, *, shipped=True, claim=(), **fields):
    """A result that no run made."""
    stated = Claim(**{"statement": "$x \\le 1$", "check": print, "given": (None,), **dict(claim)})
    entry = Entry(name, module="elsewhere" if shipped else None, value=stated)
    return Result(entry, None, 1, Verdict(verdict), **fields)


PROOF = [
    ProofLine(None, "", "", "Let n be the norm of V.", r"Let $n = \lVert V \rVert_\infty$."),
    ProofLine(1, "V <= n", r"V \le n", "n is a maximum", "$n$ is a maximum"),
    ProofLine(2, "g P(V) <= g n", r"\gamma P V \le \gamma n", "apply P", "apply $P$ to (1)", 1),
    ProofLine(3, "only as text", r"\nosuchcommand{x}", "a plain reason", "", 1),
]
SIDES = ("the loss $V^* - V^\\pi$", "the bound")
TIGHTEST = Tightest(
    Failure("greedy loses little", "9/10", "<=", "1", None, SIDES), "9/10", "g: 1/2", "$1/2$"
)


def of_every_kind():
    """More claims than the first screen names, with proofs, and from each kind of owner."""
    refuted = {"expects": "refuted"}
    false = Failure("greedy loses nothing", "3", "<=", "2", None, SIDES)
    case = {"P": (((0, 1),), ((1, 0),)), "r": ((1,), (0,)), "g": Fraction(1, 2)}
    found = Counterexample("found", "as text", "", encode(case), 2, 1, false)
    hard = {"cases": 9, "nontrivial": 8, "hard": {"the line dips": 2}, "tightest": [TIGHTEST]}
    return [
        by_hand("zeng2023/theorem-1", "held", **hard),
        by_hand("zeng2023/wide-layers", "held", claim={"ours": True, "title": "Wide layers"}),
        by_hand("zeng2023/proposition-1-as-printed", "refuted", claim=refuted | {"title": "Slip"}),
        *(by_hand(f"classics/true-{n}", "proved", proof=PROOF) for n in range(6)),
        by_hand(
            "classics/tempting",
            "refuted",
            claim=refuted | {"notes": ("Compare classics/true-1.",)},
            reason="false: greedy loses nothing",
            counterexample=found,
        ),
    ]


def write(root, results, seed=1):
    report.write(Verification(seed, 200, list(results)), OutputFolder(root))


def read(root):
    """The page, the Markdown as HTML, and the data."""
    page, markdown, data = (
        (root / "reports" / name).read_text("utf-8")
        for name in ("index.html", "report.md", "report.json")
    )
    return page, MARKDOWN.render(markdown), json.loads(data)


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", "", page, flags=re.S)).split()
    )
