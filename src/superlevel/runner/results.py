"""What runs return: plain data, which crosses between processes and feeds the report."""

from dataclasses import dataclass, field
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from superlevel.claims import Verdict
from superlevel.claims.evidence import StatisticalTest
from superlevel.claims.proof_lines import ProofLine
from superlevel.errors import InputError
from superlevel.exact.numbers import decimal
from superlevel.runner.cases.codec import decode
from superlevel.runner.cases.display import Failure, Tightest
from superlevel.runner.catalogue import Entry

SEARCH_SECONDS = 5.0  # of work, for each of a user's claims under `verify`

PROCESS_DIED = "the process that ran the check died, twice"

# Given in the claim, found by this run, or found by an earlier search and replayed from its file.
Origin = Literal["given", "found", "saved"]


def _as_html(view: str, value: object) -> str:
    """The report stands above the runner, and is loaded only when a notebook asks."""
    return str(getattr(import_module("superlevel.report.notebook"), view)(value))


@dataclass
class Issued:
    """A certificate that the checker accepted. `path` is set once it is written."""

    kind: str
    statement: str
    json: str = field(repr=False)
    path: Path | None = None


@dataclass
class Counterexample:
    """The case behind a verdict that is a finding. `encoded` is None if it cannot be saved."""

    origin: Origin
    text: str
    latex: str
    encoded: Any = field(repr=False)
    states: int | None
    actions: int | None
    failure: Failure | None
    path: Path | None = None
    choices: Any = field(default=None, repr=False)  # from which the strategy draws it, as JSON
    shown: Any = field(default=None, repr=False)  # the case with its named quantities, if any

    def _repr_html_(self) -> str:
        return _as_html("counterexample", self)


@dataclass
class Result:
    """One claim, run as stated or with one assumption dropped.

    `cases` counts distinct cases, and only those that break the dropped assumption if there is one.
    `searched` counts those that `verify` tried after its quota was met; for a lemma they are
    floats, and may repeat. `reason` explains any verdict other than held or consistent, and
    `remarks` are sentences for the reader.
    """

    entry: Entry
    dropped: str | None
    seed: int
    verdict: Verdict
    reason: str = ""
    methods: list[str] = field(default_factory=list)  # keys of EVIDENCE_MEANINGS, in its order
    cases: int = 0
    nontrivial: int = 0
    searched: int = 0
    undecided: int = 0
    undecided_case: str = ""  # why one case is undecided and, from the second line on, the case
    remarks: list[str] = field(default_factory=list)
    hard: dict[str, int] = field(default_factory=dict)  # nontrivial cases of each difficult kind
    classes: dict[str, int] = field(default_factory=dict)
    mutants: dict[str, bool] = field(default_factory=dict)  # whether each was caught
    shapes: list[str] = field(default_factory=list)  # covered whole, by symbolic identities
    arguments: list[str] = field(default_factory=list)
    tests: list[StatisticalTest] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    certificates: list[Issued] = field(default_factory=list)
    counterexample: Counterexample | None = None
    tightest: list[Tightest] = field(default_factory=list)
    proof: list[ProofLine] = field(default_factory=list)
    without: list["Result"] = field(default_factory=list)  # one for each assumption, in order
    interrupted: bool = False

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def evidence(self) -> str:
        return self.methods[0] if self.methods else "exact"

    @property
    def expects(self) -> str | None:
        claim = self.entry.claim
        return claim.assumption(self.dropped).expects if self.dropped else claim.expects

    @property
    def as_expected(self) -> bool:
        if self.expects is None:
            return self.verdict is not Verdict.ERROR
        met = (self.verdict, "held" if self.verdict is Verdict.PROVED else None)
        return self.expects in met and all(self.mutants.values())

    @property
    def case(self) -> Any:
        """The counterexample as the check receives it; None if there is none that can be saved."""
        found = self.counterexample
        return decode(found.encoded, self.entry) if found and found.encoded else None

    def _repr_html_(self) -> str:
        return _as_html("result", self)


@dataclass
class Verification:
    """What `verify` did. `unfinished` lists the claims that an interruption left out."""

    seed: int
    quota: int
    claims: list[Result]
    unfinished: list[str] = field(default_factory=list)
    search: float = SEARCH_SECONDS

    @property
    def as_expected(self) -> bool:
        results = [result for claim in self.claims for result in (claim, *claim.without)]
        return not self.unfinished and all(result.as_expected for result in results)

    def command(self, claim: Result) -> str:
        """The command that runs this claim again, with its assumptions, on the same cases."""
        options = f"--seed {self.seed} --cases {self.quota}"
        searching = "" if self.search == SEARCH_SECONDS else f" --search {self.search:g}"
        return f"superlevel verify {claim.entry.target} {options}{searching}"

    def _repr_html_(self) -> str:
        return "".join(
            each._repr_html_() for claim in self.claims for each in (claim, *claim.without)
        )


@dataclass
class Tightened:
    """The least constant is above `lower` and at most `upper`.

    `formula` is a proved value of it that depends on other parameters, such as the discount.
    `growth` says along which parameter the search found it to grow without bound. `profile` has
    the lower end at several discounts. The three results hold the case and the proofs.
    """

    entry: Entry
    seed: int
    name: str
    lower: Fraction | None = None
    upper: Fraction | None = None
    formula: str | None = None
    growth: str | None = None
    profile: list[tuple[Fraction, Fraction, Fraction | None]] = field(default_factory=list)
    interrupted: bool = False
    refutation: Result | None = field(default=None, repr=False)
    proof: Result | None = field(default=None, repr=False)
    formula_proof: Result | None = field(default=None, repr=False)

    @property
    def results(self) -> list[Result]:
        return [each for each in (self.refutation, self.proof, self.formula_proof) if each]

    @property
    def certificates(self) -> list[Issued]:
        return [each for result in self.results for each in result.certificates]

    @property
    def on_growth(self) -> str:
        return f"The least {self.name} seems to grow without bound {self.growth}."

    def summary(self) -> list[str]:
        name, lines = self.name, []
        if self.lower is not None:
            lines.append(
                f"With {name} = {decimal(self.lower, 8)} it is false, on a certified case."
            )
        if self.upper is not None:
            lines.append(f"With {name} = {self.upper} it is proved, for every finite MDP.")
        if self.formula:
            lines.append(f"With {name} = {self.formula} it is proved, for every finite MDP.")
        if self.growth:
            lines.append(self.on_growth)
        if self.lower is None:
            lines.append(f"No case was found that refutes any value of {name}.")
        if self.upper is None:
            lines.append(f"No number was proved for {name}.")
        return [f"{self.entry.id}: the least {name}", *lines]

    def _repr_html_(self) -> str:
        return _as_html("tightened", self)


class Unsaved(InputError):
    """The work is done, and `found` holds it, but it could not be written."""

    def __init__(self, cause: InputError, found: Any) -> None:
        super().__init__(str(cause))
        self.found = found
