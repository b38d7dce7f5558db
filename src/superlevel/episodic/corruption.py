"""The corruption level, with a reference kernel and a dual solution that certify it.

    C^P = min over P of  sum_t sum_h  max over (s,a) in layer h of  |P_t(.|s,a) - P(.|s,a)|_1

Layers are independent. Vectors y(k,s,a) with sum_(s,a) |y(k,s,a)|_inf <= N_k, where N_k episodes
use kernel k, give the lower bound  sum <y, P_k> - sum_(s,a) max_s' sum_k y(k,s,a,s').
"""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

import numpy as np

from superlevel.certificate import Certificate, vector_document
from superlevel.episodic.adversary import Adversary, BigIntegers
from superlevel.episodic.bounds import CertifiedBounds
from superlevel.episodic.layout import Kernel, Layout
from superlevel.exact.linear_program import at_least, equal, minimize, optimum

MAX_PROGRAM = 6_000  # variables in one layer's linear program


@dataclass(frozen=True)
class Corruption(CertifiedBounds):
    """Bounds on C^P. The kernel `reference` costs `upper`; it need not be the only such kernel."""

    reference: Kernel = field(repr=False)
    certificate: Certificate = field(repr=False)
    why_open: ClassVar[str] = (
        f"a layer's linear program has more than {MAX_PROGRAM:,} variables; use fewer kernels"
    )


class _LayerBounds(NamedTuple):
    """Distances and `reference` are in units of the kernels' common denominator."""

    lower: Any
    upper: Any
    reference: BigIntegers  # [pair][successor]
    dual: BigIntegers  # [kernel][pair][successor]


def corruption(adversary: Adversary) -> Corruption:
    uses = [0] * len(adversary.kernels)
    for (k, _), times in adversary.counts.items():
        uses[k] += times
    blocks, unit, _, _ = adversary.numerators
    layers = [_solve(block.reshape(len(uses), -1, block.shape[3]), uses, unit) for block in blocks]
    lower = Fraction(sum(layer.lower for layer in layers), unit)
    upper = Fraction(sum(layer.upper for layer in layers), unit)
    rows = [tuple(Fraction(p, unit) for p in row) for layer in layers for row in layer.reference]
    actions = adversary.layout.actions
    reference = tuple(tuple(rows[i : i + actions]) for i in range(0, len(rows), actions))
    dual = np.hstack([layer.dual.reshape(len(uses), -1) for layer in layers])
    witness = {
        "reference": vector_document(p for row in rows for p in row),
        "dual": vector_document(dual.ravel().tolist()),
        "bounds": [lower, upper],
    }
    certificate = Certificate("episodic/corruption", {"adversary": adversary.document()}, witness)
    return Corruption(lower, upper, reference, certificate.checked())


def distances(kernel: Kernel, reference: Kernel) -> tuple[tuple[Fraction, ...], ...]:
    """The L1 distance between two kernels at each state and action."""

    def distance(row: tuple[Fraction, ...], other: tuple[Fraction, ...]) -> Fraction:
        return sum((abs(p - q) for p, q in zip(row, other, strict=True) if p != q), Fraction())

    return tuple(tuple(map(distance, *rows)) for rows in zip(kernel, reference, strict=True))


def layer_distances(layout: Layout, kernel: Kernel, reference: Kernel) -> tuple[Fraction, ...]:
    """C_th for each layer h: the largest distance among its pairs."""
    table = distances(kernel, reference)
    return tuple(max(max(table[s]) for s in here) for here in layout.ranges[:-1])


def _solve(rows: BigIntegers, uses: list[int], unit: int) -> _LayerBounds:
    """Kernels that agree on this layer are solved as one, and share its dual vectors."""
    keys = [tuple(block) for block in rows.reshape(len(uses), -1).tolist()]
    merged: Counter[tuple[int, ...]] = Counter()
    for key, times in zip(keys, uses, strict=True):
        merged[key] += times
    blocks, counts = zip(*merged.most_common(), strict=True)
    distinct = np.array(blocks, dtype=object).reshape(-1, *rows.shape[1:])
    layer = _by_pairing(distinct, counts)
    if layer.lower < layer.upper:
        layer = _by_program(distinct, counts, unit) or layer
    if len(blocks) == 1:
        return layer._replace(dual=np.zeros_like(rows))
    place = {key: i for i, key in enumerate(blocks)}
    dual = [
        layer.dual[place[key]] * (1 if times == merged[key] else Fraction(times, merged[key]))
        for key, times in zip(keys, uses, strict=True)
    ]
    return layer._replace(dual=np.array(dual))


def _by_pairing(rows: BigIntegers, counts: tuple[int, ...]) -> _LayerBounds:
    """The commonest kernel as reference, and episodes paired off by the triangle inequality.

    The bounds meet if that kernel is used in at least half of the episodes.
    """
    upper = sum(counts * abs(rows - rows[0]).sum(axis=2).max(axis=1))
    lower, dual, left = 0, np.zeros_like(rows), list(counts)
    common, rare = 0, len(counts) - 1
    while common < rare:
        pairs, difference = min(left[common], left[rare]), rows[rare] - rows[common]
        gaps = abs(difference).sum(axis=1)
        worst = gaps.argmax()
        lower += pairs * gaps[worst]
        for k, sign in ((common, -1), (rare, 1)):
            dual[k, worst] += sign * pairs * np.sign(difference[worst])
            left[k] -= pairs
        common, rare = common + (not left[common]), rare - (not left[rare])
    return _LayerBounds(lower, upper, rows[0], dual)


def _by_program(rows: BigIntegers, counts: tuple[int, ...], unit: int) -> _LayerBounds | None:
    """Minimise sum N_k c_k, where c_k >= 2 sum_s' u and u >= max(P_k - P, 0) at each pair."""
    count, pairs, width = rows.shape
    profiles = [tuple(rows[:, pair].ravel()) for pair in range(pairs)]
    moving = {profiles[p]: p for p in range(pairs) if (rows[:, p] != rows[0, p]).any()}
    first = {profile: count + i * width for i, profile in enumerate(moving)}
    variables = count + len(moving) * width
    if variables + np.count_nonzero(rows[:, list(moving.values())]) > MAX_PROGRAM:
        return None
    constraints, excess = [], {}
    for profile, pair in moving.items():
        start = first[profile]
        constraints.append(equal(dict.fromkeys(range(start, start + width), 1), unit))
        for k in range(count):
            cost = {k: 1}
            for j in rows[k, pair].nonzero()[0].tolist():
                excess[k, pair, j], cost[variables] = len(constraints), -2
                constraints.append(at_least({variables: 1, start + j: 1}, rows[k, pair, j]))
                variables += 1
            constraints.append(at_least(cost, 0))
    best = optimum(minimize([*counts, *[0] * (variables - count)], constraints))
    reference, dual = rows[0].copy(), np.full(rows.shape, Fraction())
    for pair, profile in enumerate(profiles):
        if profile in first:
            reference[pair] = best.point[first[profile] : first[profile] + width]
    for entry, constraint in excess.items():
        dual[entry] = best.multipliers[constraint]
    # The multipliers lie in [0, 2 lambda]; a shift leaves the bound alone and halves the norm.
    return _LayerBounds(
        best.value, best.value, reference, dual - dual.max(axis=2, keepdims=True) / 2
    )
