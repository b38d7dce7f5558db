"""A statement's terms on a batch of floats or on one exact case, and what they say of it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from superlevel.checker.lemma.sorts import FEATURES, OF_STATES, POLICY, Sort
from superlevel.checker.lemma.statement import arguments
from superlevel.exact.numbers import from_flint, to_flint
from superlevel.statement import planning as planning
from superlevel.statement.arithmetic import EXACT, PRECISION, Array, Undefined
from superlevel.statement.data import Relation, Statement
from superlevel.statement.primitives import PRIMITIVES, Domain

# "states" and "actions", each input by name, and how each greedy policy breaks ties. An input is
# nested tuples of Fractions, as deep as its sort needs.
Case = dict[str, Any]


class Evaluation:
    def __init__(self, statement: Statement, domain: Domain, given: Mapping[int, Array]) -> None:
        """`given` holds the inputs, and the preferences of greedy policies."""
        self.statement, self.domain, self.given = statement, domain, given
        self.values = {position: given[position] for position in statement.inputs}
        self.witnesses: dict[int, Any] = {}
        self.current = 0  # the term that is being worked out

    def compute(self, positions: Iterable[int]) -> None:
        values, on, statement = self.values, self.domain, self.statement
        for position in positions:
            if position in values:
                continue
            self.current, term = position, statement.terms[position]
            if term[0] == "number":
                values[position] = on.math.full((1, 1, 1), term[1])
                continue
            used = arguments(term)
            on.sorts = [statement.sorts[i] for i in used]
            on.tie, on.witness = self.given.get(position), None
            values[position] = PRIMITIVES[term[0]](on, *[values[i] for i in used])
            if on.witness is not None:
                self.witnesses[position] = on.witness


def to_array(nested: Any, sort: Sort) -> Array:
    array = np.asarray(np.frompyfunc(to_flint, 1, 1)(np.array(nested, object)), object)
    if sort != FEATURES:
        array = np.expand_dims(array, tuple(range(sort.level, 2)))
    return array[..., None]


def plain(x: Any) -> Any:
    """A Fraction, or a ball as it is."""
    return x if isinstance(x, arb) else from_flint(x)


def to_nested(array: Array, sort: Sort, domain: Domain) -> Any:
    def tuples(x: Any) -> Any:
        return tuple(map(tuples, x)) if isinstance(x, np.ndarray) else plain(x)

    if sort == FEATURES:
        return tuples(array[..., 0])
    full = domain.spread(array, sort.level) if sort.level else array
    return tuples(full[(slice(None),) * sort.level + (0,) * (2 - sort.level)][..., 0][()])


class Meaningless(Undefined):
    def __init__(self, position: int, reason: str) -> None:
        super().__init__(reason)
        self.position = position


_TRUE = {"==": np.equal, "<=": np.less_equal, "<": np.less}
_FALSE = {"==": np.not_equal, "<=": np.greater, "<": np.greater_equal}


class ExactCase(Evaluation):
    """Its methods raise Meaningless, or Undecided."""

    def __init__(self, statement: Statement, case: Case) -> None:
        given = {
            position: to_array(case[name], statement.sorts[position])
            for position, (name, _) in statement.inputs.items()
        }
        given |= {
            i: to_array(case[name], POLICY) for i, name in statement.ties.items() if name in case
        }
        super().__init__(statement, Domain(EXACT, case["states"], case["actions"]), given)
        self.case = case

    def sides(self, relation: Relation) -> tuple[Array, Array]:
        """The smaller side and the larger, by the relation's account, as [state, action]."""
        try:
            with ctx.workprec(PRECISION):
                self.compute(self.statement.under([relation]))
        except Undefined as reason:
            raise Meaningless(self.current, str(reason)) from None
        smaller, larger = np.broadcast_arrays(*(self.values[i][..., 0] for i in relation.ordered))
        return smaller, larger

    def holds(self, relation: Relation) -> bool | None:
        """None if balls overlap."""
        if self.failure(relation) is not None:
            return False
        with ctx.workprec(PRECISION):
            return bool(_TRUE[relation.sign.replace(">", "<")](*self.sides(relation)).all()) or None

    def failure(self, relation: Relation) -> tuple[int, int] | None:
        """The state and action at which the relation fails by the most, if it certainly does."""
        smaller, larger = self.sides(relation)
        with ctx.workprec(PRECISION):
            points = np.argwhere(_FALSE[relation.sign.replace(">", "<")](smaller, larger))
            gaps = [abs(smaller[s, a] - larger[s, a]) for s, a in points]
        if not gaps:
            return None
        s, a = points[max(range(len(gaps)), key=gaps.__getitem__)]
        return int(s), int(a)

    def meets_hypotheses(self) -> bool:
        """For certain. A hypothesis without a meaning is not met."""
        try:
            return all(map(self.holds, self.statement.hypotheses))
        except Meaningless:
            return False

    def at(self, position: int, point: tuple[int, int]) -> Any:
        return plain(self.domain.spread(self.values[position], 2)[*point, 0])

    def nested(self, position: int) -> Any:
        return to_nested(self.values[position], self.statement.sorts[position], self.domain)

    def document(self, statement: Statement, relations: Iterable[Relation]) -> dict[str, Any]:
        """The case as a certificate holds it. `statement` has the same terms as this case's."""
        needed = statement.under([*statement.hypotheses, *relations])
        return {
            "states": self.case["states"],
            "actions": self.case["actions"],
            "inputs": {name: self.case[name] for name, _ in statement.inputs.values()},
            "witnesses": {
                str(statement.numbering[position]): self._written(self.witnesses[position])
                for position in needed
                if position in self.witnesses
            },
        }

    def _written(self, witness: Any) -> Any:
        if isinstance(witness, fmpq):
            return from_flint(witness)
        if isinstance(witness, dict):
            return {name: self._written(part) for name, part in witness.items()}
        if isinstance(witness, list):
            return list(map(self._written, witness))
        sort = POLICY if witness.ndim == 4 else OF_STATES
        return to_nested(witness, sort, self.domain)
