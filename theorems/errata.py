"""docs/errata.md, from the claims' own notes: `python -m superlevel.theorems.errata` prints it."""

import re
import textwrap
from importlib import import_module

# Each slip, and the claims that show it.
SLIPS = {
    "Proposition 1 omits a condition on widths": ["zeng2023/proposition-1-as-printed"],
    "The remark on Nash equilibria": ["zeng2023/nash-remark-as-printed"],
    "A stray bonus term, in two displays": [
        "nguyen2025/performance-difference-as-printed",
        "nguyen2025/decomposition-as-printed",
    ],
}
# For each place with an implicit assumption, a caveat or a slip of the pen, the claims that say so.
CAVEATS = {
    "zeng2023": {
        "Section 1.3: stationary points of f": ["example-f"],
        "Theorem 1: the direction of the path": ["theorem-1"],
        "After Theorem 1: the discounted kernel": ["discounted-remark"],
        "Assumption 2: the slope of leaky ReLU": ["assumption-2"],
        "Theorem 2: a hidden layer, and slips of the pen": ["theorem-2", "theorem-2-limits"],
        "Corollary 1: a compact set of rewards": ["corollary-1"],
        "Appendix A.2: the inverse of softmax": ["softmax-inverse"],
        "Lemma 1: an undefined symbol": ["lemma-1"],
        "Lemmas 3 and 5: the hypotheses of the proof in which they stand": ["lemma-3", "lemma-5"],
        "Our examples of why those hypotheses are needed": [
            "lemma-3-as-printed",
            "lemma-5-as-printed",
        ],
        "Appendix D: the box of rewards": ["appendix-d"],
    },
    "nguyen2025": {
        "The name of the Bellman equations": ["bellman"],
        "The corruption level: which minimiser": ["corruption-level"],
        "The proofs: under which kernel states are drawn": ["performance-difference"],
        "Lemma 5.1: whose states, and a sharper bound": ["lemma-5.1", "lemma-5.1-sharp"],
    },
}

_OPENING = """\
# Errata

We found three slips in the two sources, and none of them overturns a theorem. The first two are in
Zeng, Doan and Romberg (2023). The third is in an informal summary of Nguyen, Guo, Yu and Chang
(2025), whose manuscript was not available, so it may not apply to the manuscript.

`superlevel verify SOURCE/CLAIM` shows a claim's witness and certificate in its report. The
explanations here are the claims' own notes. To print this page, run
`python -m superlevel.theorems.errata`."""
_CAVEATS = """\
## Implicit assumptions, caveats and slips of the pen

None of these is an error in a result. The claims' notes in the [report](../reports/report.md)
explain each.

| Source | Place | Claims |
|---|---|---|"""


def _wrapped(note: str) -> str:
    """A formula must stay on one line to be rendered."""
    joined = re.sub(r"\$[^$]*\$", lambda formula: formula[0].replace(" ", "\0"), note)
    return textwrap.fill(joined, 100, break_on_hyphens=False).replace("\0", " ")


def page() -> str:
    parts = [_OPENING]
    for slip, ids in SLIPS.items():
        parts.append(f"## {slip}")
        for source, name in (claim_id.split("/") for claim_id in ids):
            function = name.replace("-", "_")
            claim = getattr(import_module(f"{__package__}.{source}.{function}"), function)
            parts += [f"The claim `{name}` of {source}:", *map(_wrapped, claim.notes)]
    rows = [
        f"| {source} | {place} | {', '.join(f'`{name}`' for name in names)} |"
        for source, places in CAVEATS.items()
        for place, names in places.items()
    ]
    return "\n\n".join([*parts, "\n".join([_CAVEATS, *rows])])


if __name__ == "__main__":
    print(page())
