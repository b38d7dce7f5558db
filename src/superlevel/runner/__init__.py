"""Running claims: `verify` on a quota of cases, `search` for a counterexample, `replay` of one."""

from superlevel.runner.catalogue import Entry, find
from superlevel.runner.counterexample_search import search
from superlevel.runner.replays import replay
from superlevel.runner.results import Counterexample, Result, Tightened, Unsaved, Verification
from superlevel.runner.tightening import tighten
from superlevel.runner.verification import verify

__all__ = [
    "Counterexample",
    "Entry",
    "Result",
    "Tightened",
    "Unsaved",
    "Verification",
    "find",
    "replay",
    "search",
    "tighten",
    "verify",
]
