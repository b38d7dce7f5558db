"""Witnesses about families of policies, for the checker's rules on walls and gaps.

A family ties some (state, action) pairs to one probability p, and leaves everything else free. A
bound on its return is a gain and a bias that satisfy the Bellman inequalities. On an interval of p
they are polynomials, written so that nonpositive coefficients prove a nonpositive polynomial; the
coefficients then solve a linear program. The ends of intervals are bounded apart, since without
Assumption 1 the return may jump there.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from superlevel.errors import InputError
from superlevel.exact.linear_program import FREE, NONNEGATIVE, Optimum, at_most, equal, maximize
from superlevel.exact.numbers import Table
from superlevel.tabular.model import MDP, TableLike
from superlevel.tabular.structure import is_aperiodic, require_irreducible

MAX_STATES, MAX_POLICIES = 12, 4096  # the checker tries every deterministic policy

Pair = tuple[int, int]
Form = dict[int, Fraction]  # a linear form in the variables of one term
Piece = list[dict[str, Sequence[Fraction]]]


def cover(
    mdp: MDP,
    tied: Sequence[Pair],
    span: tuple[Fraction | int, Fraction | int],
    rewards: Sequence[TableLike],
    level: Fraction | int,
    *,
    strict: bool = False,
    halvings: int = 5,
) -> dict[str, Any] | None:
    """A witness that every policy of the family has a return of at most `level` (or, if strict,
    below it) under one of the rewards. None means that none was found, not that there is none.
    """
    shifted = [[r - level for r in mdp.flatten(table, "a reward")] for table in rewards]
    program = _Bellman(mdp, [mdp.pairs.index(pair) for pair in tied], shifted, strict)
    low, high = map(Fraction, span)
    pieces: dict[tuple[Fraction, Fraction], Piece] = {}

    def settle(left: Fraction, right: Fraction) -> bool:
        # Without a tied pair nothing depends on p, and a constant serves.
        for degree in (0, mdp.states) if left < right and tied else (0,):
            if piece := program.piece(left, right, degree):
                pieces[left, right] = piece
                return True
        if (right - left) * 2**halvings <= high - low:
            return False
        middle = (left + right) / 2
        return settle(middle, middle) and settle(left, middle) and settle(middle, right)

    if not all(settle(*part) for part in dict.fromkeys([(low, low), (high, high), (low, high)])):
        return None
    parts = sorted(pieces)
    return {"cuts": [left for left, _ in parts[::2]], "pieces": [pieces[part] for part in parts]}


@dataclass(frozen=True)
class _Bellman:
    """The variables of one term are the rewards' weights, then the gain, then the bias."""

    mdp: MDP
    tied: Sequence[int]
    rewards: Sequence[Sequence[Fraction]]
    strict: bool

    @cached_property
    def inequalities(self) -> list[tuple[Form, Form]]:
        """Pairs of forms that a policy mixes as p to 1 - p, and whose mix must not be positive."""
        mdp, gain = self.mdp, len(self.rewards)
        bias = gain + mdp.states
        drifts, advantages = [], []
        for c, (s, a) in enumerate(mdp.pairs):
            change = [p - (s == t) for t, p in enumerate(mdp.transitions[s][a])]
            drifts.append(dict(enumerate(change, gain)))
            weighted = {j: reward[c] for j, reward in enumerate(self.rewards)}
            advantages.append({**weighted, gain + s: Fraction(-1), **dict(enumerate(change, bias))})
        lead = {mdp.pairs[c][0]: c for c in self.tied}
        return [
            (forms[lead.get(s, c)], forms[c])
            for forms in (drifts, advantages)
            for c, (s, _) in enumerate(mdp.pairs)
            if c not in self.tied
        ]

    def piece(self, low: Fraction, high: Fraction, degree: int) -> Piece | None:
        count, states = len(self.rewards), self.mdp.states
        width = count + 2 * states
        offsets = range(0, (degree + 1) * width, width)
        constraints = []
        for tied, other in self.inequalities:
            coefficients: list[Form] = [defaultdict(Fraction) for _ in range(degree + 2)]
            for shift, p in enumerate((low, high)):
                mixed = [(v, p * x) for v, x in tied.items()]
                mixed += [(v, (1 - p) * x) for v, x in other.items()]
                for k, offset in enumerate(offsets):
                    for v, x in mixed:
                        coefficients[k + shift][offset + v] += x
            constraints += [at_most(form, 0) for form in coefficients]
        start = self.mdp.start
        gains = [dict(enumerate(start, offset + count)) for offset in offsets]
        constraints += [at_most(form, 0) for form in gains]
        if self.strict:
            constraints.append(equal({v: x for form in gains for v, x in form.items()}, -1))
        else:
            constraints.append(equal({o + j: 1 for o in offsets for j in range(count)}, 1))
        bounds = ([NONNEGATIVE] * count + [FREE] * (2 * states)) * (degree + 1)
        found = maximize([0] * len(bounds), constraints, bounds)
        if not isinstance(found, Optimum):
            return None
        terms = [found.point[offset : offset + width] for offset in offsets]
        return [
            {"weights": term[:count], "gain": term[count:-states], "bias": term[-states:]}
            for term in terms
        ]


def setting(mdp: MDP, purpose: str) -> dict[str, Any]:
    """The model and start of a counterexample's problem, whose other assumptions must hold."""
    if mdp.states > MAX_STATES or math.prod(map(len, mdp.available)) > MAX_POLICIES:
        raise InputError(
            f"{purpose} takes at most {MAX_STATES} states and {MAX_POLICIES} deterministic policies"
        )
    if not is_aperiodic(mdp):
        raise InputError(f"{purpose} needs every policy's chain to be aperiodic")
    if mdp.initial is None:
        require_irreducible(mdp, f"without an initial distribution, {purpose}")
    return {"model": mdp.model_document(), **mdp.start_document()}


def aliased_actions(mdp: MDP, aliased: Sequence[int]) -> list[int]:
    """The actions of states that look alike."""
    if not (len(set(aliased)) == len(aliased) > 1 and set(aliased) <= set(range(mdp.states))):
        raise InputError("the aliased states must be two or more different states of the model")
    offered = mdp.available[aliased[0]]
    if len(offered) < 2 or any(mdp.available[s] != offered for s in aliased):
        raise InputError("the aliased states must offer the same actions, two or more")
    return offered


def acts_alike(policy: Table, aliased: Sequence[int]) -> bool:
    return len({policy[s] for s in aliased}) <= 1


def corners(mdp: MDP, tied: Sequence[Pair] = (), p: Fraction | int = 0) -> list[Table]:
    """The policies that give the tied pairs probability p, and are otherwise deterministic.

    Among all policies with that p, one of these has the greatest return.
    """
    lead = dict(tied)

    def row(s: int, other: int) -> tuple[Fraction, ...]:
        shares = {lead[s]: p, other: 1 - p} if s in lead else {other: 1}
        return tuple(Fraction(shares.get(a, 0)) for a in range(mdp.actions))

    rows = [
        dict.fromkeys(row(s, a) for a in offered if (s, a) not in tied)
        for s, offered in enumerate(mdp.available)
    ]
    return list(product(*rows))
