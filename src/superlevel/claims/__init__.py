"""A claim is a value: a statement, the cases to try it on, and a check."""

from superlevel.claims.definition import Assumption, Check, Claim, claim
from superlevel.claims.evidence import Evidence
from superlevel.claims.named_inputs import Inputs, inputs
from superlevel.claims.verdicts import Verdict

__all__ = ["Assumption", "Check", "Claim", "Evidence", "Inputs", "Verdict", "claim", "inputs"]
