"""The optimal discounted value of a large model."""

import math
from fractions import Fraction

import numpy as np

from superlevel.tabular.solvers.intervals import grid_for, narrow, scaled
from superlevel.tabular.solvers.iteration import Witness, best_total
from superlevel.tabular.solvers.question import Question
from superlevel.tabular.solvers.sparse import Bracket, added
from superlevel.tabular.solvers.warm_start import first_guess


def optimise(question: Question, width: Fraction | None = None) -> Witness:
    """To a width, these are MacQueen's bounds."""
    model, discount = question.arrays(), question.discount
    assert discount is not None
    if width is None:
        return best_total(model, first_guess(model, discount), discount)
    grid = grid_for(width * (1 - discount))
    policy, values, low, high, _ = narrow(scaled(model, grid), discount)
    below, above = (int(end[0]) / (1 - discount) for end in (low, high))
    lower, upper = (np.array([end], dtype=object) for end in (math.floor(below), math.ceil(above)))
    return Bracket(policy, added(values, lower), added(values, upper), grid).witness()
