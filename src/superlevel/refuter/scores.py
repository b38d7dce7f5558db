"""How near each member of a batch of floats comes to breaking a relation."""

from functools import cached_property

import numpy as np

from superlevel.refuter.genes import Genome, Styles
from superlevel.statement import Relation, Statement
from superlevel.statement.arithmetic import FLOATS, Array
from superlevel.statement.data import below
from superlevel.statement.evaluation import Evaluation
from superlevel.statement.primitives import Domain

UNMET, MEANINGLESS = -2.0, -9.0  # a member that meets the hypotheses scores above both
_NOISE = 1e-10  # of a side, relative to the largest value in its calculation
_FIRMLY = 1e9  # the weight of a hypothesis about numbers alone, which is easy to meet
_LARGE = {"input", "value", "optimal_value", "soft_optimal_value", "bias", "optimal_bias"}
_LARGE |= {"hitting_time", "td_fixed_point", "projection"}
# Roughly how many array operations each takes. It makes a budget of work close to one of time.
_WEIGHTS = {"value": 12, "occupancy": 12, "stationary": 12, "gain": 14, "bias": 26, "greedy": 8}
_WEIGHTS |= {"optimal_value": 50, "optimal_bias": 100, "optimal_gain": 110, "diameter": 200}
_WEIGHTS |= {"soft_optimal_value": 300, "constrained_value": 500, "mixing_time": 200, "kl": 5}
_WEIGHTS |= {"hitting_time": 12, "projection": 14, "td_fixed_point": 20, "input": 5, "number": 0}


def _worst(x: Array) -> Array:
    result: Array = np.maximum.reduce(x.reshape(-1, x.shape[-1]), 0)
    return result


def sides(statement: Statement, relation: Relation) -> tuple[int, int]:
    """The smaller side and the larger. `0 <= a - b` is read as `b <= a`, which has a scale."""
    smaller, larger = relation.ordered
    if statement.terms[smaller] == ("number", 0) and statement.terms[larger][0] == "subtract":
        return statement.terms[larger][2], statement.terms[larger][1]
    if statement.terms[larger] == ("number", 0) and statement.terms[smaller][0] == "subtract":
        return statement.terms[smaller][1], statement.terms[smaller][2]
    return smaller, larger


def _anchors(statement: Statement, needed: list[int]) -> dict[int, int]:
    """For a free function such as U in `U - best`, the computed term that it is compared with.

    Worst cases keep the two close, which is a narrow ridge unless the difference is searched.
    """
    inputs = statement.inputs
    free = {i for i, (_, kind) in inputs.items() if kind in ("Values", "ActionValues")}
    found: dict[int, int] = {}
    for operation, *used in (statement.terms[i] for i in needed):
        for one, other in (used, used[::-1]) if operation == "subtract" else ():
            is_alike = one in free and statement.sorts[one] == statement.sorts[other]
            is_computed = is_alike and other not in inputs
            if is_computed and free.isdisjoint(below(statement.terms, [other])):
                found.setdefault(one, other)
    return found


class Scorer:
    """A score is positive only where the target seems to fail and the hypotheses to hold."""

    def __init__(self, genome: Genome, target: Relation) -> None:
        self.genome, self.target, self.statement = genome, target, genome.statement
        statement = self.statement
        self.needed = statement.under([*statement.hypotheses, target])
        self.large = [
            i
            for i in self.needed
            if statement.terms[i][0] in _LARGE and not statement.sorts[i].over
        ]
        self.about_numbers = [
            each
            for each in statement.hypotheses
            if not any(any(statement.sorts[i]) for i in statement.under([each]))
        ]
        self.anchors = _anchors(statement, self.needed)
        self.under_anchors = below(statement.terms, self.anchors.values())
        self.fixed: dict[int, Array] = {}  # inputs that are not searched

    @cached_property
    def operations(self) -> int:
        return 25 + sum(_WEIGHTS.get(self.statement.terms[i][0], 1) for i in self.needed)

    def work(self, members: int) -> float:
        """About the microseconds that one batch takes."""
        shape = self.genome.shape
        entries = shape.states * (shape.states + shape.actions)
        return self.operations * (4 + members * entries / 1000) + members * self.genome.size / 40

    def evaluate(self, genes: Array, styles: Styles) -> Evaluation:
        shape = self.genome.shape
        given = self.genome.decode(genes, styles) | self.fixed
        evaluation = Evaluation(self.statement, Domain(FLOATS, shape.states, shape.actions), given)
        evaluation.compute(self.under_anchors)
        for position, anchor in self.anchors.items():
            shift = np.where(styles.anchored, evaluation.values[anchor], 0)
            evaluation.values[position] = given[position] + shift
        evaluation.compute(self.needed)
        return evaluation

    def __call__(
        self,
        genes: Array,
        styles: Styles,
        softening: Array | float = 0,
        insists: Array | None = None,
    ) -> Array:
        """The gap as a share of the two sides. `softening` is added to them, for a bound like
        x >= 0, whose share says nothing.

        A conclusion may be an equality wherever the hypotheses hold, which leaves nothing to climb.
        So a member that `insists` keeps it false, and tries to meet the hypotheses by contrast.
        """
        with np.errstate(all="ignore"):
            values = self.evaluate(genes, styles).values
            noise = np.ones(genes.shape[1])
            for position in self.large:
                noise = np.fmax(noise, _worst(np.abs(values[position])))
            noise *= _NOISE
            gap, size = self._gap(values, self.target)
            margin = gap + noise if self.target.is_strict else gap - noise
            score = _worst(margin / (size + noise + softening))
            if self.target.is_strict:  # a near tie is a tie only on a lattice
                score = np.where(styles.lattice > 0, score, _worst((gap - noise) / (size + noise)))
            score = np.where(np.isnan(score), MEANINGLESS, score)
            unmet, missed, violation = 0 * noise, 0 * noise, _worst(gap - noise)
            # A strict target is nearly false wherever a strict hypothesis nearly is.
            clearance = noise * (1000 if self.target.is_strict else 10)
            for hypothesis in self.statement.hypotheses:
                gap, size = self._gap(values, hypothesis)
                miss = np.maximum(_worst(gap) - noise / 100, 0)
                missed = missed + miss * (_FIRMLY if hypothesis in self.about_numbers else 1)
                if hypothesis.sign == "==":  # never met by chance; the exact case is repaired
                    miss = _worst(np.maximum(gap - noise, 0) / (size + 0.1))
                    firmness = 10 ** (np.minimum(styles.reach, 9) / 2)
                    score = score - np.minimum(miss * firmness, 0.5 + miss / 2)
                    unmet += 0 * miss
                else:
                    allowed = -clearance if hypothesis.is_strict else noise / 100
                    unmet += _worst(np.maximum(gap - allowed, 0) / (size + 1))
            score = np.where(unmet == 0, score, UNMET - np.fmin(unmet, 5))
            if insists is None:
                return score
            contrast = np.fmin(np.where(violation > 0, missed / (missed + violation), 2), 2)
            return np.where(insists & ~((score > 0) & (missed == 0)), UNMET - contrast, score)

    def _gap(self, values: dict[int, Array], relation: Relation) -> tuple[Array, Array]:
        smaller, larger = (values[side] for side in sides(self.statement, relation))
        gap = smaller - larger
        return np.abs(gap) if relation.sign == "==" else gap, np.abs(smaller) + np.abs(larger)
