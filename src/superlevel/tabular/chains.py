"""Where a policy spends its time: stationary distributions, occupancy and gain."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import mul, sub

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.effort import Progress, reporting_to
from superlevel.exact.graphs import closed_components
from superlevel.exact.linear.dense import solve_dense
from superlevel.exact.linear.system import solve_sparse
from superlevel.exact.numbers import (
    ZERO,
    Number,
    Table,
    Vector,
    over_one_denominator,
    rational,
    readable,
)
from superlevel.exact.vectors import RationalVector, fraction
from superlevel.tabular.model import MDP, PolicyLike
from superlevel.tabular.policies import MarkovChain, induced_chain, policy_document

_FEW_STATES = 16  # up to here, solving at once is quicker than looking for the classes first

Masses = dict[int, int]  # state s has a probability proportional to masses[s] * totals[s]


@dataclass(frozen=True, repr=False, eq=False)
class Stationary:
    """The stationary distributions of a policy: one for each recurrent class."""

    mdp: MDP
    _chain: MarkovChain
    _shares: list[int]
    _masses: list[Masses]

    @cached_property
    def classes(self) -> tuple[tuple[int, ...], ...]:
        """The states of each recurrent class, in order of their first state."""
        return tuple(map(tuple, self._masses))

    def masses(self, index: int) -> RationalVector:
        """The probabilities of the states of `classes[index]`, in their order."""
        weights = [mass * self._chain.totals[s] for s, mass in self._masses[index].items()]
        return RationalVector(weights, sum(weights))

    @cached_property
    def distributions(self) -> tuple[tuple[Fraction, ...], ...]:
        """One probability for every state, for each class."""
        found = []
        for index, members in enumerate(self._masses):
            row = [ZERO] * self.mdp.states
            for s, probability in zip(members, self.masses(index), strict=True):
                row[s] = probability
            found.append(tuple(row))
        return tuple(found)

    @cached_property
    def certificate(self) -> Certificate:
        """Already checked."""
        classes = [{"states": list(m), "masses": list(m.values())} for m in self._masses]
        policy = policy_document(self.mdp, self._shares)
        problem = {"model": self.mdp.model_document(), "policy": policy}
        return Certificate("chain/stationary", problem, {"classes": classes}).checked()

    def __repr__(self) -> str:
        return f"<Stationary: {len(self._masses)} recurrent class(es) in {self.mdp.states} states>"


def stationary(
    mdp: MDP, policy: PolicyLike | None = None, *, progress: Progress | None = None
) -> Stationary:
    """Every stationary distribution is a mixture of these. The policy is uniform by default."""
    chain, shares = induced_chain(mdp, policy)
    with reporting_to(progress):
        return Stationary(mdp, chain, shares, class_masses(chain))


def occupancy(mdp: MDP, policy: PolicyLike | None = None) -> Table:
    """The long-run frequency of each state and action; from `mdp.initial` if the start matters."""
    chain, shares = induced_chain(mdp, policy)
    masses, whole = _long_run(chain, mdp.initial)
    return mdp.nest(
        fraction(masses[s] * share, whole) if share and s in masses else ZERO
        for (s, _), share in zip(mdp.pairs, shares, strict=True)
    )


def gain(mdp: MDP, policy: PolicyLike | None = None) -> Fraction:
    """The long-run average reward; from `mdp.initial` if the start matters."""
    chain, _ = induced_chain(mdp, policy)
    masses, whole = _long_run(chain, mdp.initial)
    earned = sum(mass * chain.rewards[s] for s, mass in masses.items())
    return fraction(earned, whole * mdp.reward_denominator)


def restart(mdp: MDP, discount: Number) -> MDP:
    """The model with kernel g P + (1 - g) rho, where rho is `mdp.initial` or else uniform.

    A policy's gain there is (1 - g) times its discounted value from rho in `mdp`.
    """
    factor = checked_discount(discount)
    start = mdp.initial or dict.fromkeys(range(mdp.states), Fraction(1, mdp.states))
    rows = []
    for row in mdp.rows:
        mixed = {t: (1 - factor) * p for t, p in start.items()}
        scale = factor / sum(row.values())
        for t, weight in row.items():
            mixed[t] = mixed.get(t, ZERO) + scale * weight
        rows.append(mixed)
    kernel = MDP(mdp.nest(rows, None), mdp.rewards, initial=mdp.initial)
    kernel.state_names, kernel.action_names = mdp.state_names, mdp.action_names
    kernel.labels, kernel.added_states = mdp.labels, mdp.added_states
    return kernel


def checked_discount(discount: Number) -> Fraction:
    factor = rational(discount, "the discount")
    if 0 <= factor.numerator < factor.denominator:
        return factor
    if factor == 1:
        raise InputError(
            "the discount must be below 1: at 1 the total reward of a policy that never terminates"
            " need not be finite. Ask for that total with --total, or total=True in Python"
        )
    raise InputError(f"the discount must be at least 0 and below 1, not {readable(factor)}")


def class_masses(chain: MarkovChain) -> list[Masses]:
    """The stationary distribution of each recurrent class. Searches draw small chains by the
    thousand, so those first try one dense solve.
    """
    rows, totals, _ = chain
    states = len(rows)
    if states <= _FEW_STATES:
        entries = [0] * states**2
        for s, row in enumerate(rows):
            for t, weight in row.items():
                entries[t * states + s] = weight
            entries[s * states + s] -= totals[s]
        entries[:states] = totals
        try:
            solution, _ = solve_dense(entries, [1] + [0] * (states - 1))
            return [{s: mass for s, mass in enumerate(solution) if mass}]
        except ZeroDivisionError:  # singular exactly when there are several recurrent classes
            pass
    return [_masses(chain, members) for members in closed_components(rows)]


def _masses(chain: MarkovChain, members: list[int]) -> Masses:
    if len(members) == 1:
        return {members[0]: 1}
    equations = _net_outflow(chain, members)
    equations[0] = {i: chain.totals[s] for i, s in enumerate(members)}
    solution, _ = solve_sparse(equations, [1] + [0] * (len(members) - 1))
    return dict(zip(members, solution, strict=True))


def _net_outflow(chain: MarkovChain, members: list[int]) -> list[dict[int, int]]:
    """For each member, what leaves it less what enters it from members, in terms of masses."""
    place = {s: i for i, s in enumerate(members)}
    equations = [{i: chain.totals[s]} for i, s in enumerate(members)]
    for i, s in enumerate(members):
        for t, weight in chain.rows[s].items():
            if t in place:
                equation = equations[place[t]]
                equation[i] = equation.get(i, 0) - weight
    return equations


def _visits(chain: MarkovChain, members: list[int], start: list[int]) -> Vector:
    """The expected visits to each member until the chain stops or leaves them, as masses."""
    return solve_sparse(_net_outflow(chain, members), start)


def discounted_masses(mdp: MDP, chain: MarkovChain, discount: Fraction) -> Masses:
    """Those of the chain's recurrent class in `restart(mdp, discount)`, whose rows are dense."""
    top, bottom = discount.as_integer_ratio()
    rows = [{t: top * weight for t, weight in row.items() if top} for row in chain.rows]
    stopping = MarkovChain(rows, [bottom * total for total in chain.totals], [])
    visits, _ = _visits(stopping, list(range(mdp.states)), over_one_denominator(mdp.start)[0])
    common = math.gcd(*visits)
    return {s: mass // common for s, mass in enumerate(visits) if mass}


def occupancy_witness(mdp: MDP, policy: PolicyLike) -> dict[str, list[Fraction]]:
    """The long-run distribution m from `mdp.start`, with a y such that m + y = start + yP."""
    chain, _ = induced_chain(mdp, policy)
    masses, whole = _long_run(chain, dict(enumerate(mdp.start)))
    limit = [fraction(masses.get(s, 0) * total, whole) for s, total in enumerate(chain.totals)]
    surplus, unit = over_one_denominator(map(sub, mdp.start, limit))
    # y is 0 at one state of each recurrent class, which makes it unique.
    anchors = {members[0] for members in closed_components(chain.rows)}
    others = [s for s in range(mdp.states) if s not in anchors]
    visits, scale = _visits(chain, others, [surplus[s] for s in others])
    deviation = [ZERO] * mdp.states
    for s, mass in zip(others, visits, strict=True):
        deviation[s] = fraction(mass * chain.totals[s], scale * unit)
    return {"stationary": limit, "deviation": deviation}


def _long_run(chain: MarkovChain, initial: Mapping[int, Fraction] | None) -> tuple[Masses, int]:
    """The limiting distribution, as masses and the sum that normalises them."""
    classes = class_masses(chain)
    sums = [sum(map(mul, m.values(), map(chain.totals.__getitem__, m))) for m in classes]
    if len(classes) == 1:
        return classes[0], sums[0]
    if initial is None:
        raise InputError(
            f"the policy has {len(classes)} recurrent classes, so its long-run behaviour depends on"
            " where it starts; give the model an initial distribution"
        )
    arrivals, whole = _arrivals(chain, classes, initial)
    scales, common = over_one_denominator(map(Fraction, arrivals, sums))
    mixed = {s: k * mass for k, m in zip(scales, classes, strict=True) for s, mass in m.items()}
    return mixed, common * whole


def _arrivals(chain: MarkovChain, classes: list[Masses], initial: Mapping[int, Fraction]) -> Vector:
    """The probability of ending in each class, over one denominator."""
    numerators, whole = over_one_denominator(initial.values())
    start = dict(zip(initial, numerators, strict=True))
    class_of = {s: k for k, members in enumerate(classes) for s in members}
    transient = [s for s in range(len(chain.rows)) if s not in class_of]
    visits, scale = _visits(chain, transient, [start.get(s, 0) for s in transient])
    arrivals = [scale * sum(start.get(s, 0) for s in members) for members in classes]
    for s, count in zip(transient, visits, strict=True):
        for t, weight in chain.rows[s].items():
            if t in class_of:
                arrivals[class_of[t]] += count * weight
    return arrivals, whole * scale
