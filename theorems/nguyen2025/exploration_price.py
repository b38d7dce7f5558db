from fractions import Fraction

from superlevel import Evidence, claim, inputs
from superlevel.strategies import distributions, rationals

from ._formulas import Vector, scaling, sum_of, weight
from ._glossary import SYMBOLS
from ._inputs import count, one_over
from ._instances import PROOF

RATE = one_over("rate", 4, 16, 64, 256, 1024)


@claim(
    inputs(
        policy=lambda choices: distributions(choices.size("action", 1, 4), axis="action"),
        up=lambda choices: 1 - choices.draw(rationals()),
        down=lambda choices, up: up * (1 - choices.draw(rationals())),
        k=count("layer", 1, 4),
        eta=RATE,
        gamma=RATE,
        rho=RATE,
    ),
    title="L10: the price of the exploration bonus",
    source=PROOF,
    ours=True,
    notes=[SYMBOLS],
)
def exploration_price(
    evidence: Evidence,
    policy: Vector,
    up: Fraction,
    down: Fraction,
    k: int,
    eta: Fraction,
    gamma: Fraction,
    rho: Fraction,
) -> None:
    r"""Let $u = \max(\mathrm{up}, \rho)$, $x = u \pi(a)$, $w = \max(0, x - \eta k)/(x + \gamma)$
    and $b = k (1 - \langle \pi, w \rangle \mathrm{dn}/u)$. If $0 \le \mathrm{dn} \le \mathrm{up}$,
    then $ub \le k (\rho + \mathrm{up} - \mathrm{dn} + A (\gamma + \eta k))$.
    """
    u, A = max(up, rho), len(policy)
    b = k * (1 - sum(p * weight(u * p, eta * k, gamma) for p in policy) * down / u)
    bound = k * sum_of(floor=rho, gap=up - down, exploration=A * gamma, rate=A * eta * k)
    what = "the price of the exploration bonus is bounded"
    evidence.conclude(what, u * b, "<=", bound, sides=("the price", "its bound"))
    evidence.classify("the floor applies" if up < rho else "up is above the floor")


exploration_price.mutant("the floor is left out", sum_of=scaling(floor=0))
exploration_price.mutant("the gap between up and dn is left out", sum_of=scaling(gap=0))
exploration_price.mutant("implicit exploration is left out", sum_of=scaling(exploration=0))
exploration_price.mutant("the learning rate is left out", sum_of=scaling(rate=0))
