"""What a reader wants first: the findings, and the limits of a run.

Everything here is worked out from the claims' documents, and is plain data itself.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from superlevel.claims.verdicts import EVIDENCE_MEANINGS, VERDICT_MEANINGS
from superlevel.report.document import Document, outcomes
from superlevel.report.sources import AS_PRINTED, OWNERS, is_main_result, owner
from superlevel.wording import counted, listed

_STANDING = ("proved", "held", "consistent")
_OUTCOMES = {
    "proved": "{be} proved",
    "held": "held on every case {tried}",
    "consistent": "passed a statistical test",
    "false_as_printed": "{be} false as printed",
    "refuted": "{be} refuted",
    "unsettled": "{be} not settled",
}
_COUNTED_AS = {
    "user": ("claim", ""),
    "source": ("statement", " of the sources"),
    "ours": ("claim", " of our own about the sources"),
    "classics": ("statement", " in the catalogue of classics"),
}


def _outcome(claim: Document) -> str:
    """A key of _OUTCOMES."""
    if claim["verdict"] == "refuted":
        printed = claim["id"].endswith(AS_PRINTED) and owner(claim) in ("user", "source")
        return "false_as_printed" if printed else "refuted"
    return claim["verdict"] if claim["verdict"] in _STANDING else "unsettled"


def findings(claims: Sequence[Document]) -> Document:
    dropped = [(claim["id"], each) for claim in claims for each in claim["without"]]
    runs = outcomes(*claims)
    by_verdict: dict[str, dict[str, list[str]]] = {}
    for name, each in dropped:
        by_verdict.setdefault(each["verdict"], {}).setdefault(name, []).append(each["assumption"])
    tried = [c for c in claims if c["verdict"] not in ("proved", "error", "inconclusive")]
    evidence = {
        kind: [claim["id"] for claim in tried if claim["evidence"] == kind]
        for kind in EVIDENCE_MEANINGS
    }
    by_owner = {whose: [claim for claim in claims if owner(claim) == whose] for whose in OWNERS}
    return {
        **{key: [claim["id"] for claim in claims if _outcome(claim) == key] for key in _OUTCOMES},
        "owners": {whose: _tally(own) for whose, own in by_owner.items() if own},
        "undecided": [c["id"] for c in claims if c["verdict"] == "held" and c["undecided"]],
        "repeated_slips": _repeated_slips(claims),
        "standing": _standing(claims),
        "unexpected": [
            {"claim": claim["id"], "without": each.get("assumption")}
            | {key: each[key] for key in ("verdict", "expects", "reason")}
            for claim in claims
            for each in outcomes(claim)
            if not each["as_expected"]
        ],
        "without": by_verdict,
        "evidence": {kind: ids for kind, ids in evidence.items() if ids},
        "dropped": len(dropped),
        "dropped_with_others": sum(bool(each["also_drops"]) for _, each in dropped),
        "cases": sum(each["cases"] + each["searched"] * (not each.get("lemma")) for each in runs),
        "mutants": sum(len(claim["mutants"]) for claim in claims),
        "mutants_caught": sum(sum(claim["mutants"].values()) for claim in claims),
        "certificates": sum(len(each["certificates"]) for each in runs),
    }


def _tally(claims: Sequence[Document]) -> Document:
    without = Counter(each["verdict"] for claim in claims for each in claim["without"])
    return {
        "claims": [claim["id"] for claim in claims],
        "outcomes": dict(Counter(map(_outcome, claims))),
        "without": dict(without.most_common()),
    }


def _repeated_slips(claims: Sequence[Document]) -> list[str]:
    """A false statement whose notes name an earlier one shows the same slip again."""
    slips = [c for c in claims if _outcome(c) == "false_as_printed" and owner(c) == "source"]
    return [
        slip["id"]
        for place, slip in enumerate(slips)
        if any(first["id"].partition("/")[2] in " ".join(slip["notes"]) for first in slips[:place])
    ]


def _standing(claims: Sequence[Document]) -> list[str]:
    """The theorems and corollaries of the sources that have slips, if every one of them stands."""
    slips = [claim["id"] for claim in claims if _outcome(claim) == "false_as_printed"]
    sources = {name.partition("/")[0] for name in slips}
    main = [c for c in claims if is_main_result(c) and c["id"].partition("/")[0] in sources]
    spared = not any(kind in name for name in slips for kind in ("/theorem-", "/corollary-"))
    shown = sources == {claim["id"].partition("/")[0] for claim in main}
    stands = spared and shown and all(claim["verdict"] in _STANDING for claim in main)
    return [claim["id"] for claim in main] if stands else []


def abstract(found: Document) -> str:
    sentences, tried = [], "decided" if found["undecided"] else "tried"
    for whose, tally in found["owners"].items():
        noun, rest = _COUNTED_AS[whose]
        parts = [
            f"{count} {words.format(be='is' if count == 1 else 'are', tried=tried)}"
            for key, words in _OUTCOMES.items()
            if (count := tally["outcomes"].get(key))
        ]
        sentences.append(f"Of {counted(len(tally['claims']), noun)}{rest}, {listed(parts)}.")
        if whose == "source" and (repeated := len(found["repeated_slips"])):
            slips = counted(tally["outcomes"]["false_as_printed"] - repeated, "slip")
            sentences.append(f"The false ones come from {slips}.")
        if whose == "source" and found["standing"]:
            sentences.append("No slip overturns a theorem.")
    if found["held"] or found["consistent"]:
        sentences.append("Cases are evidence, not proof.")
    return " ".join(sentences) or "No claim was finished."


def terms(claims: Sequence[Document]) -> Document:
    """The verdicts, labels and words that the pages use of these claims, with their meanings."""
    runs = outcomes(*claims)
    verdicts = {each["verdict"] for each in runs}
    tried = [each for each in runs if each["verdict"] not in ("proved", "error")]
    methods = {name for each in tried for name in (each["evidence"], *each["methods"])}
    words = {
        "nontrivial": (
            any(each["cases"] for each in tried),
            "a case that the claim's check does not set aside as too plain to test anything",
        ),
        "hard": (
            any(each["hard"] for each in runs),
            "a nontrivial case with the feature that makes the result difficult",
        ),
        "tightest": (
            any(each["tightest"] for each in runs),
            "the case tried on which a bound came nearest to failing. The ratio is the smaller "
            "side over the larger, so at 1 the bound is attained",
        ),
        "mutant": (
            any(claim["mutants"] for claim in claims),
            "a deliberately wrong version of a check. It is caught if some case gives it another "
            "verdict, which shows that the check can fail",
        ),
        "certificate": (
            any(each["certificates"] for each in runs),
            "a file from which a small, separate checker confirms one statement exactly",
        ),
    }
    return {
        "verdicts": {
            str(name): text for name, text in VERDICT_MEANINGS.items() if name in verdicts
        },
        "evidence": {name: text for name, text in EVIDENCE_MEANINGS.items() if name in methods},
        "words": {name: text for name, (used, text) in words.items() if used},
    }


def sample_certificate(claims: Sequence[Document]) -> str | None:
    """The path of one that a reader could check, from the output folder."""
    paths = (issued["path"] for each in outcomes(*claims) for issued in each["certificates"])
    return next((path.removeprefix("../") for path in paths if path), None)


def not_verified(
    unfinished: list[str], claims: Sequence[Document], sources: Sequence[Document]
) -> list[Any]:
    """Each item is a sentence, and the claims that it is about."""
    return [
        {"text": words, "claims": ids}
        for words, ids in _limits(unfinished, claims, sources)
        if ids is None or ids
    ]


def _limits(
    unfinished: list[str], claims: Sequence[Document], sources: Sequence[Document]
) -> Iterator[tuple[str, list[str] | None]]:
    def having(key: str) -> list[str]:
        return [c["id"] for c in claims if any(each[key] for each in outcomes(c))]

    verdicts = {each["verdict"] for each in outcomes(*claims)}
    yield "A run was interrupted before it finished these claims.", unfinished
    yield (
        "These results are from before their file last changed. Run the claims again.",
        [claim["id"] for claim in claims if claim["outdated"]],
    )
    if "held" in verdicts:
        yield "A claim that held is not proved: it was true on finitely many small cases.", None
    if having("certificates"):
        yield "A certificate establishes only the statement that the checker gives for it.", None
    if any(claim["shipped"] or claim["source"] for claim in claims):
        yield (
            "No program checks that a claim says what its source says. Compare each statement "
            "with the source.",
            None,
        )
    yield "Some cases of these claims could not be decided either way.", having("undecided")
    yield "Polynomial identities cover the listed shapes, and no others.", having("shapes")
    yield (
        "Some verdicts rest on a written argument that no program checked. Each argument is shown "
        "with its claim.",
        having("arguments"),
    )
    yield (
        "A statistical test can pass when the statement is false, and fail when it is true.",
        having("tests"),
    )
    yield (
        "No deliberately wrong version of these claims was run, so nothing shows that their "
        "checks can fail.",
        [c["id"] for c in claims if not c["mutants"] and c["verdict"] in ("held", "consistent")],
    )
    for source in sources:
        if source["caveat"]:
            yield f"{source['authors']}. {source['caveat']}", None
        if untested := sum(not row["claims"] for row in source["statements"]):
            yield (
                f"{source['authors']}. No claim tests {counted(untested, 'statement')} of this "
                "source; the coverage table says why.",
                None,
            )
        if not source["whole"]:
            yield f"{source['authors']}. This run has only some of the claims on this source.", None
