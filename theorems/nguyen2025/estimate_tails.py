from fractions import Fraction
from typing import Any

from superlevel import Evidence, claim, inputs
from superlevel.episodic import inner
from superlevel.exact.numbers import Table
from superlevel.strategies import distributions, matrices, rationals

from ._formulas import Vector, ball, weight
from ._glossary import SYMBOLS
from ._inputs import count, one_over
from ._instances import PROOF

RATE = 2
# With k = 1, as only eta k and L/k matter. Each action has two equally likely losses.
VISIT = inputs(
    _actions=count("action", 1, 3),
    reach=lambda choices: 1 - choices.draw(rationals()),
    u=lambda choices: max(1 - choices.draw(rationals()), Fraction(1, 64)),
    policy=lambda _actions: distributions(_actions, axis="action"),
    _gains=lambda _actions: matrices(_actions, 2, low=0, high=1, axes=("action", "outcome")),
    losses=lambda _gains: tuple(tuple(1 - x for x in row) for row in _gains),
    gamma=one_over("gamma", 4, 1, 16, 100),
    eta=lambda choices, gamma: gamma * choices.pick("eta", (2, 1, Fraction(1, 4))),
)


@claim(
    VISIT,
    title="L6 and L7: the tails of the estimates",
    source=PROOF,
    ours=True,
    notes=[f"These make supermartingales, which give the events OVER and UNDER. {SYMBOLS}"],
)
def estimate_tails(
    evidence: Evidence,
    reach: Fraction,
    u: Fraction,
    policy: Vector,
    losses: Table,
    eta: Fraction,
    gamma: Fraction,
) -> None:
    r"""A state is reached with any chance $q$, and a loss $L \in [0,k]$ with mean $Q(a)$ follows.
    Let $x = u \pi(a)$, $M = qQ/u$, $w = \max(0, x - \eta k)/(x + \gamma)$, and $\widehat{Q} = L/(x
    + \gamma)$ for the action played, else 0. Then $\mathbb{E} \exp(2 \gamma \widehat{Q}(a)/k) \le 1
    + 2 \gamma M(a)/k$. If $\eta k \le 2 \gamma$, then also $\mathbb{E} \exp(-\eta X) \le 1 - \eta
    \langle \pi, wM \rangle$, where $X = \langle \pi, \widehat{Q} - \eta \widehat{Q}^2/2 \rangle$.
    """
    M = [reach * sum(row) / len(row) / u for row in losses]
    sides, under = ("the exponential moment, less 1", "its bound"), 0
    for a, p in enumerate(policy):
        Q_hat = [L / (u * p + gamma) for L in losses[a]]
        over = moment(reach * p, [RATE * gamma * q for q in Q_hat])
        what = "an estimate rarely overshoots"
        evidence.conclude(what, over, "<=", RATE * gamma * M[a], sides=sides)
        under += moment(reach * p, [-eta * p * (q - eta * q * q / 2) for q in Q_hat])
    pi_w = [p * weight(u * p, eta, gamma) for p in policy]
    what = "the estimates rarely undershoot"
    evidence.conclude(what, under, "<=", -eta * inner(pi_w, M), sides=sides)
    evidence.nontrivial(inner(policy, M) > 0)
    evidence.classify("reach exceeds u" if reach > u else "reach is within u")


def moment(chance: Fraction, values: Vector) -> Any:
    """E exp(Y) - 1, if Y is 0 but for a chance that is shared evenly among these values."""
    return ball(chance / len(values)) * sum(ball(y).expm1() for y in values)


estimate_tails.mutant("the first exponent is half as large again", RATE=3)
estimate_tails.mutant(
    "the weight ignores the learning rate", weight=lambda x, eta, gamma: x / (x + gamma)
)
