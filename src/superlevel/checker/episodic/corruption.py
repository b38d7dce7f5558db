"""The corruption C^P: the least cost of a reference kernel.

A kernel's cost is the sum, over episodes and layers, of the largest L1 distance between one of its
rows and the episode's. Any kernel's cost is an upper bound, and weak duality gives a lower one.
"""

from fractions import Fraction
from typing import Any, NamedTuple

from ..reading import between, fields, rationals
from ..refusal import need
from ..tables.arithmetic import add_up, dot, largest
from ..tables.series import Series
from .model import Kernel, Model


class Corruption(NamedTuple):
    lower: Fraction
    upper: Fraction
    reference: Kernel  # of Fractions; it costs `upper`


def corruption(problem: Any, witness: Any) -> str:
    model = Model(*fields(problem, "problem", "adversary"))
    found = corruption_of(model, witness)
    return f"over {model}, C^P = {between(found.lower, found.upper)}"


def corruption_of(model: Model, witness: Any) -> Corruption:
    listed, dual, claimed = fields(witness, "corruption", "reference", "dual", "bounds")
    reference = in_fractions(model.kernel(listed, "reference", 1))
    lower = _dual_bound(model, model.entrywise(dual, "dual", model.kernel_count))
    upper = cost(model, reference)
    need(rationals(claimed, "bounds", 2) == [lower, upper], "C^P has other bounds than claimed")
    return Corruption(lower, upper, reference)


def in_fractions(kernel: Kernel) -> Kernel:
    """Of one kernel, whose series each hold one number."""
    return [[[p.total() for p in row] for row in rows] for rows in kernel]


def cost(model: Model, reference: Kernel) -> Fraction:
    def distance(s: int, a: int) -> Any:
        entries = zip(model.kernels[s][a], reference[s][a], strict=True)
        return add_up(abs(p - q) for p, q in entries)

    worst = (largest(distance(*pair) for pair in _pairs(model, layer)) for layer in model.layers)
    return Fraction((add_up(worst) * _episodes(model)).total())


def _dual_bound(model: Model, dual: Kernel) -> Fraction:
    """There is a vector y_k for each kernel K_k and pair. In a layer, their maximum norms add up to
    at most the kernel's episodes. So P costs at least the sum of <y_k, K_k - P> over kernels and
    pairs, and <sum_k y_k, P> is at most the largest entry of that sum.
    """
    terms = []
    for layer in model.layers:
        norms = add_up(largest(map(abs, dual[s][a])) for s, a in _pairs(model, layer))
        need(min((_episodes(model) - norms).tops) >= 0, "the dual vectors are too long")
        for s, a in _pairs(model, layer):
            terms.append(dot(dual[s][a], model.kernels[s][a]).total())
            terms.append(-largest(y.total() for y in dual[s][a]))
    return Fraction(add_up(terms))


def _pairs(model: Model, layer: range) -> list[tuple[int, int]]:
    return [(s, a) for s in layer for a in range(model.actions)]


def _episodes(model: Model) -> Series:
    """How many use each kernel."""
    return Series([used.total() for used in model.uses])
