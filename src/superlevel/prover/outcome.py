"""What came of trying to prove a statement."""

from collections.abc import Callable
from dataclasses import dataclass

from superlevel.certificate import Certificate
from superlevel.checker.meter import TooLarge
from superlevel.claims.proof_lines import ProofLine
from superlevel.prover.narration import narrated
from superlevel.prover.proving import WORK, Attempt
from superlevel.statement import Statement
from superlevel.statement.evaluation import Case, ExactCase
from superlevel.statement.typesetting import Typesetter

# Operations of which the prover knows too little for most proofs.
_LITTLE_KNOWN = {
    "mixing_time": "only that it is at least 0",
    "log": "only its tangents",
    "exp": "only its tangents",
}


@dataclass(frozen=True)
class Outcome:
    attempt: Attempt
    is_proved: bool  # every conclusion

    @property
    def is_complete(self) -> bool:
        """Every step too."""
        return self.is_proved and all(
            s in self.attempt.proved for s in self.attempt.statement.steps
        )

    def certificate(self, example: Case) -> Certificate:
        """Checked. `example` meets the hypotheses."""
        statement = self.attempt.statement
        exact = ExactCase(statement, example)
        exact.meets_hypotheses()
        witness = self.attempt.witness(exact.document(statement, []))
        return Certificate("lemma/proof", statement.problem, witness).checked()

    def lines(self) -> list[ProofLine]:
        return narrated(self.attempt)

    def remarks(self) -> list[str]:
        statement, proved = self.attempt.statement, self.attempt.proved
        if self.is_complete:
            return []
        setter = Typesetter.of(statement)
        said = [
            "The proof does not need every step."
            if self.is_proved
            else "No proof was found, which says nothing about the statement."
        ]
        said += [
            f"The prover stopped where {each}." for each in dict.fromkeys(self.attempt.obstacles)
        ]
        several = len(statement.steps + statement.conclusions) > 1
        for role, relations in (("Step", statement.steps), ("Conclusion", statement.conclusions)):
            for number, relation in enumerate(relations if several else (), 1):
                outcome = "has a proof" if relation in proved else "was not proved"
                said.append(f"{role} {number}, {setter.relation(relation)}, {outcome}.")
        if not self.is_proved:
            used = {term[0] for term in statement.terms}
            said += [
                f"Of {name} the prover knows {what}."
                for name, what in _LITTLE_KNOWN.items()
                if name in used
            ]
            if not statement.steps:
                said.append("Writing the steps of your own proof with step(...) may help.")
        return said


def prove(
    statement: Statement, work: float = WORK, is_hopeless: Callable[[], bool] | None = None
) -> Outcome:
    """`is_hopeless` is asked once, if a proof is slow to come."""
    attempt = Attempt(statement, work)
    attempt.is_hopeless = is_hopeless
    try:
        return Outcome(attempt, attempt.run())
    except (TooLarge, RecursionError):
        attempt.obstacles.append("the statement grew too large for it")
        return Outcome(attempt, False)
