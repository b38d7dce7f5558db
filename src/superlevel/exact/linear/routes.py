"""Every route to the solution of a linear system, in order, with the conditions that choose it.

A basis of a linear program enters at BASIS, and any other system at EXACT. Lifting takes its digits
from FLOATS, as do the solver's first guesses. A route affects only the time, never the answer.
"""

import math
from typing import TYPE_CHECKING, Any

from superlevel.exact.numbers import Vector
from superlevel.exact.routing import Route, always

if TYPE_CHECKING:
    from superlevel.exact.linear.basis import BasisSystem
    from superlevel.exact.linear.floats import FloatSystem
    from superlevel.exact.linear.system import System

DENSE_BASIS = 400  # unknowns
LONG_RIGHT_SIDE = 24_000  # bits

BASIS: "tuple[Route[BasisSystem, Vector], ...]" = (
    Route(
        "dense basis",
        lambda a: a.size <= DENSE_BASIS or a.right_bits > LONG_RIGHT_SIDE,
        lambda a: a.by_flint(),
    ),
    Route("matching", always, lambda a: a.by_matching()),
)

SMALL = 32  # unknowns
DENSE_SHARE = 1 / 4  # of the entries
FEW_SEEDS = 6  # unknowns from which a recurrence gives all the others
SHORT_BITS = 200  # an answer this short takes only a few steps of lifting
WORTH_A_GLANCE = 2_000  # unknowns, from which it pays to see whether the answer is short
LARGEST_DENSE = 4_000  # unknowns

EXACT: "tuple[Route[System, Vector], ...]" = (
    Route("zero", lambda a: not any(a.right), lambda a: ([0] * a.size, 1)),
    Route("small dense", lambda a: a.size <= SMALL, lambda a: a.by_flint()),
    Route("blocks", lambda a: len(a.blocks) > 1, lambda a: a.by_blocks()),
    Route(
        "short lifting",
        lambda a: a.may_be_too_long or (a.size > WORTH_A_GLANCE and a.recurrence(FEW_SEEDS)),
        lambda a: a.by_lifting(SHORT_BITS),
    ),
    Route("refusal", lambda a: a.may_be_too_long, lambda a: a.refuse()),
    Route("dense", lambda a: a.entries > DENSE_SHARE * a.size**2, lambda a: a.by_flint()),
    Route("recurrence", lambda a: a.recurrence(FEW_SEEDS), lambda a: a.by_recurrence()),
    Route("lifting", always, lambda a: a.by_lifting(a.hadamard_bits)),
    # What is left is too ill-conditioned for floats.
    Route(
        "wide recurrence",
        lambda a: a.recurrence(2 * math.isqrt(a.size)),
        lambda a: a.by_recurrence(),
    ),
    Route("large dense", lambda a: a.size <= LARGEST_DENSE, lambda a: a.by_flint()),
    Route("refusal", always, lambda a: a.refuse()),
)

KRYLOV_FROM = 500  # unknowns; beyond it, the factors of a well-connected matrix fill in
KRYLOV_FROM_IF_REUSED = 1_500  # factors pay for longer if they serve many right-hand sides
DENSE_LU = 160  # unknowns
DENSE_LU_SHARE = 1 / 8  # of the entries
NARROW_BAND = 40  # diagonals
WIDEST_FRONT = 3_000  # factorising takes about the cube of this in operations

FLOATS: "tuple[Route[FloatSystem, Any], ...]" = (
    Route(
        "Krylov",
        lambda a: (
            a.may_mix_fast
            and a.size > (KRYLOV_FROM_IF_REUSED if a.reused else KRYLOV_FROM)
            and a.bandwidth > NARROW_BAND
        ),
        lambda a, right: a.by_krylov(right),
    ),
    Route(
        "dense LU",
        lambda a: a.size <= DENSE_LU or a.entries > DENSE_LU_SHARE * a.size**2,
        lambda a, right: a.dense_lu(right),
    ),
    Route("banded LU", lambda a: a.bandwidth <= NARROW_BAND, lambda a, right: a.banded_lu(right)),
    Route("block LU", lambda a: a.largest_block <= DENSE_LU, lambda a, right: a.block_lu(right)),
    Route(
        "sparse LU",
        lambda a: a.size <= WIDEST_FRONT or a.entries <= 2 * a.size or a.front <= WIDEST_FRONT,
        lambda a, right: a.sparse_lu(right),
    ),
    Route("preconditioned Krylov", always, lambda a, right: a.by_preconditioned_krylov(right)),
)
