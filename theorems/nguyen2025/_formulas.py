"""Formulas that several claims share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import arb

from superlevel.episodic import History, Kernel, inner, layer_distances
from superlevel.exact.numbers import Table, to_flint

Vector = Sequence[Fraction]


def sum_of(**terms: Any) -> Any:
    return sum(terms.values())


def scaling(**factors: Any) -> Callable[..., Any]:
    """For mutants: `sum_of`, with these terms multiplied by these factors."""
    return lambda **terms: sum(factors.get(name, 1) * term for name, term in terms.items())


def ball(x: Fraction | int) -> Any:
    return arb(to_flint(x))


def mean(tables: Sequence[Table]) -> Table:
    return tuple(
        tuple(sum(entries, Fraction()) / len(tables) for entries in zip(*rows, strict=True))
        for rows in zip(*tables, strict=True)
    )


def mean_kernel(history: History) -> Kernel:
    return tuple(map(mean, zip(*(episode.kernel for episode in history.episodes), strict=True)))


def pi_star(history: History) -> Table:
    return history.layout.policy(history.best.policy)


def advantage(mu: Vector, policy: Table, comparator: Table, q: Table) -> Fraction:
    """The sum over states of mu(s) <pi - pi*, Q>(s)."""
    rows = zip(policy, comparator, q, strict=True)
    return inner(mu, [inner(pi, row) - inner(other, row) for pi, other, row in rows])


def corruption_table(history: History, reference: Kernel) -> list[Vector]:
    """C_th, by episode and layer."""
    return [layer_distances(history.layout, e.kernel, reference) for e in history.episodes]


def corruption_from(history: History, reference: Kernel) -> Fraction:
    """What C^P is the minimum of."""
    return sum((C for row in corruption_table(history, reference) for C in row), Fraction())


def weight(x: Fraction, eta_k: Fraction, gamma: Fraction) -> Fraction:
    """w, for an action with x = u pi(a)."""
    return max(Fraction(), x - eta_k) / (x + gamma)


def amortised(bonuses: Vector, bins: Iterable[object], allowance: int) -> list[Fraction]:
    """Each episode's bonus, or 0 once its bin has paid `allowance` times."""
    spent, paid = Counter[object](), []
    for bonus, place in zip(bonuses, bins, strict=True):
        spent[place] += 1
        paid.append(bonus if spent[place] <= allowance else Fraction())
    return paid
