"""Exact policy iteration on a large model, from a policy that floats have found."""

import math
from fractions import Fraction

import numpy as np

from superlevel.exact import effort
from superlevel.exact.numbers import ONE
from superlevel.tabular.solvers.end_components import strong_components
from superlevel.tabular.solvers.float_iteration import guess
from superlevel.tabular.solvers.intervals import break_ties
from superlevel.tabular.solvers.iteration import Witness, best_gain, best_total
from superlevel.tabular.solvers.question import Question
from superlevel.tabular.solvers.sparse import Indices, Sparse, magnitude

_HOPELESS = 25 * effort.MAX_ANSWER_BITS  # an estimate this large is not worth a closer look
_MANY_BRANCHES = 4_000  # with fewer, a round of exact policy iteration costs little


def optimise(question: Question) -> Witness:
    """The discounted value."""
    model, discount = question.arrays(), question.discount
    assert discount is not None
    return best_total(model, first_guess(model, discount), discount)


def best_gain_from_floats(model: Sparse, group: Indices | None = None) -> Witness:
    """`group` numbers each state's end component, if the model consists of several."""
    group = np.zeros(model.states, dtype=np.int64) if group is None else group
    return best_gain(model, first_guess(model, ONE, group))


def first_guess(model: Sparse, discount: Fraction, group: Indices | None = None) -> list[int]:
    """A policy from floats, to start exact policy iteration."""
    _refuse_hopeless(model, discount)
    if model.choices == model.states:
        return list(range(model.states))
    policy, _, ties = guess(model, model.rewards[0], float(discount), group)
    if ties and len(model.weight) - model.choices > _MANY_BRANCHES:
        policy = break_ties(model, discount, group, policy)
    chosen: list[int] = policy.tolist()
    return chosen


def _refuse_hopeless(model: Sparse, discount: Fraction) -> None:
    """Each state of a strongly connected chain adds about the bits of its total to the answer."""
    step = discount.denominator.bit_length() - 1
    if model.states**2 * (magnitude(model.total).bit_length() + step) <= effort.MAX_ANSWER_BITS:
        return
    policy = model.best(model.rewards[0])
    label = strong_components(model, model.mask(policy))
    members = policy[label == np.bincount(label).argmax()]
    bits = sum(map(math.log2, model.total[members].tolist())) + step * len(members)
    if len(members) * bits > _HOPELESS:
        raise effort.out_of_reach(len(members), bits)
    if len(members) * bits > effort.MAX_ANSWER_BITS:
        effort.report("an exact answer is probably out of reach, unlike an interval (--width)")
