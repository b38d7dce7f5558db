"""Convex programs in floats, modelled in cvxpy and solved by Clarabel. Nothing here is trusted.

cvxpy's standard form is: minimise <c, x> subject to A x + s = b and s in a cone. z is the dual.
"""

import warnings
from types import SimpleNamespace
from typing import Any

import clarabel
import cvxpy
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import dims_to_solver_cones
from scipy import sparse

from superlevel.exact.effort import report
from superlevel.exact.linear.floats import Floats
from superlevel.robust.widths import Unreached

TOLERANCE = 1e-14
_MAGNIFICATIONS = 1e4, 1e8
_FAR = 1e3  # after magnification, a larger slack or multiplier counts as this
_REPORTED_FROM = 2_000  # unknowns
_FINDINGS = {
    "infeasible": "they find no reward in the set",
    "unbounded": "they find a worst case of minus infinity",
}


def run(problem: Any, *, refine: bool = False, tolerance: float = TOLERANCE) -> None:
    """As `problem.solve`, which has no way to report progress or to refine."""
    data, chain, inverse = problem.get_problem_data(cvxpy.CLARABEL, solver_opts={})
    cones = dims_to_solver_cones(data["dims"])
    found = _clarabel(data.get("P"), data["c"], data["A"], data["b"], cones, tolerance)
    if refine and not data["dims"].soc:
        for magnification in _MAGNIFICATIONS:
            found = _refined(data, found, magnification)
    try:
        with warnings.catch_warnings(action="ignore"):
            problem.unpack_results(found, chain, inverse)
    except cvxpy.SolverError:
        raise Unreached("the solver makes no progress") from None
    if finding := _FINDINGS.get(problem.status.removesuffix("_inaccurate")):
        raise Unreached(finding)


def _clarabel(quadratic: Any, c: Floats, a: Any, b: Floats, cones: Any, tolerance: float) -> Any:
    settings, size = clarabel.DefaultSettings(), len(c)
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    # An answer that stops short of the tolerance may still give the width.
    settings.reduced_tol_gap_abs = settings.reduced_tol_gap_rel = settings.reduced_tol_feas = 1e-3
    upper = sparse.csc_array((size, size)) if quadratic is None else sparse.triu(quadratic)
    solver = clarabel.DefaultSolver(upper.tocsc(), c, a, b, cones, settings)

    def tell(info: Any) -> bool:
        if size >= _REPORTED_FROM:
            report(
                f"interior-point step {info.iterations} on {size:,} unknowns:"
                f" relative gap {info.gap_rel:.0e}, aiming at {tolerance:.0e}"
            )
        return False

    solver.set_termination_callback(tell)
    return solver.solve()


def _refined(data: dict[str, Any], found: Any, magnification: float) -> Any:
    """Solve a linear program again, for the magnified errors of x, s and z.

    This is the iterative refinement of Gleixner, Steffy and Wolter.
    """
    if "Solved" not in str(found.status):
        return found
    a, equalities, slacks = data["A"], data["dims"].zero, data["dims"].nonneg
    x, s, z = map(np.array, (found.x, found.s, found.z))
    placed = sparse.eye_array(len(s), slacks, k=-equalities)
    room, price = (np.minimum(magnification * v[equalities:], _FAR) for v in (s, z))
    step = _clarabel(
        None,
        np.concatenate([magnification * (data["c"] + a.T @ z), price]),
        sparse.block_array([[a, placed], [None, -sparse.eye_array(slacks)]], format="csc"),
        np.concatenate([magnification * (data["b"] - a @ x - s), room]),
        [clarabel.ZeroConeT(len(s)), clarabel.NonnegativeConeT(slacks)],
        TOLERANCE,
    )
    if "Solved" not in str(step.status):
        return found
    moved = np.array(step.x) / magnification
    x, s = x + moved[: len(x)], s + placed @ moved[len(x) :]
    z = z + np.array(step.z[: len(z)]) / magnification
    s[equalities:], z[equalities:] = np.maximum(s[equalities:], 0), np.maximum(z[equalities:], 0)
    return SimpleNamespace(
        x=x, s=s, z=z, status=found.status, obj_val=data["c"] @ x, solve_time=0, iterations=0
    )
