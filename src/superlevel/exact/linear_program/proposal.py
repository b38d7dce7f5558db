"""A starting basis for exact pivoting, from HiGHS. A poor one costs time, never correctness."""

from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superlevel.exact.linear_program.pivoting import Held, IntegerProgram

Floats = NDArray[np.float64]
Powers = NDArray[np.int64]

_ROWS_FOR_INTERIOR_POINTS = 2_500
_LARGEST_POWER = 60  # HiGHS takes limits from 1e20 for infinite
# No thread count: HiGHS has one pool, and refuses a count other than that of its first user.
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",  # so that an infeasible or unbounded program still ends with a basis
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


def propose(program: IntegerProgram) -> Held:
    import highspy

    variables = len(program.cost)
    if variables and any(program.rows):
        model = _in_floats(program)
        large = len(program.rows) > _ROWS_FOR_INTERIOR_POINTS
        for method in ("ipm", "simplex") if large else ("simplex",):
            highs = highspy.Highs()
            for name, value in (*_OPTIONS.items(), ("solver", method)):
                highs.setOptionValue(name, value)
            highs.passModel(model)
            highs.run()
            basis = highs.getBasis()
            held = {
                k: program.resting(k, high=status == highspy.HighsBasisStatus.kUpper)
                for k, status in enumerate([*basis.col_status, *basis.row_status])
                if status != highspy.HighsBasisStatus.kBasic
            }
            if basis.valid and len(held) == variables:
                return held
    return {j: program.resting(j) for j in range(variables)}


def _in_floats(program: IntegerProgram) -> Any:
    """The program rescaled by powers of 2, to a largest entry near 1 in each row and column."""
    import highspy

    variables, lengths = len(program.cost), [len(row) for row in program.rows]
    row_of = np.repeat(np.arange(len(lengths)), lengths)
    column_of = np.fromiter(chain.from_iterable(program.rows), np.int64)
    digits, powers = _split([a for row in program.rows for a in row.values()])
    column_power = np.array([unit.bit_length() for unit in program.units])
    row_power = _largest(powers - column_power[column_of], row_of, len(lengths))
    powers -= row_power[row_of]
    column_power = _largest(powers, column_of, variables)
    entries = np.ldexp(digits, powers - column_power[column_of])

    limits = program.lower + program.upper
    digits, powers = _split([limit or 0 for limit in limits])
    powers += np.tile(np.concatenate([column_power, -row_power]), 2)
    powers -= int(np.median(powers[digits != 0])) if digits.any() else 0
    finite = np.ldexp(digits, np.minimum(powers, _LARGEST_POWER)).reshape(2, -1)
    absent = np.array([limit is None for limit in limits]).reshape(2, -1)
    lower, upper = np.where(absent, [[-np.inf], [np.inf]], finite)

    digits, powers = _split(program.cost)
    powers -= column_power
    powers -= powers[digits != 0].max() if digits.any() else 0

    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = variables, len(lengths)
    model.col_cost_ = -np.ldexp(digits, powers)
    model.col_lower_, model.row_lower_ = lower[:variables], lower[variables:]
    model.col_upper_, model.row_upper_ = upper[:variables], upper[variables:]
    model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    model.a_matrix_.start_ = [0, *accumulate(lengths)]
    model.a_matrix_.index_ = column_of.tolist()
    model.a_matrix_.value_ = entries.tolist()
    return model


def _split(values: list[int]) -> tuple[Floats, Powers]:
    """Each value as a float of size 1/2 to 1, and a power of 2; also beyond the range of floats."""
    powers = list(map(int.bit_length, values))
    digits = [value / (1 << power) for value, power in zip(values, powers, strict=True)]
    return np.array(digits), np.array(powers, dtype=np.int64)


def _largest(powers: Powers, group: Powers, groups: int) -> Powers:
    """The largest power in each group, or 0 in an empty one."""
    largest = np.zeros(groups, dtype=np.int64)
    largest[group] = powers
    np.maximum.at(largest, group, powers)
    return largest
