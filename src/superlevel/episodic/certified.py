"""The regret bound U for one run of the certified learner. docs/regret-bound.md proves it.

The run behind a certificate is the checker's own, so this module only puts the problem to it.
"""

from dataclasses import dataclass, field
from fractions import Fraction

from superlevel.certificate import Certificate
from superlevel.checker import Invalid
from superlevel.checker.episodic import bound as episodic_bound
from superlevel.checker.episodic.learner import Settings
from superlevel.episodic.adversary import Adversary, require_adversary
from superlevel.episodic.bounds import CertifiedBounds
from superlevel.episodic.comparator import DEFAULT_NODES, best_policy
from superlevel.episodic.corruption import corruption
from superlevel.episodic.layout import whole
from superlevel.episodic.reconstruction import DELTA, certified_settings, checked_guess
from superlevel.episodic.runs import MAX_SEED
from superlevel.errors import InputError, Rejected
from superlevel.exact.numbers import Number, rational, readable


@dataclass(frozen=True)
class CertifiedRun:
    """`bound` is U. `largest` is the regret of playing each episode's worst policy."""

    loss: Fraction
    regret_bounds: CertifiedBounds
    bound: Fraction
    largest: CertifiedBounds
    settings: Settings
    certificate: Certificate = field(repr=False)

    @property
    def regret(self) -> Fraction:
        return self.regret_bounds.value


def certify_bound(
    adversary: Adversary,
    *,
    guess: Number | None = None,
    seed: int = 0,
    delta: Number = DELTA,
    settings: Settings | None = None,
    nodes: int = DEFAULT_NODES,
) -> CertifiedRun:
    """Have the checker play the certified learner, which is told `guess` (by default C^P).

    Raises Rejected for a seed on which one of the bound's four events fails. The chance of that is
    at most 2 delta / 3.
    """
    require_adversary(adversary)
    level, delta = corruption(adversary), rational(delta, "delta")
    guess = level.upper if guess is None else checked_guess(guess, "the guess")
    if guess < level.upper:
        raise InputError(
            f"a regret bound needs a guess that covers the corruption, {readable(level.upper)}, "
            f"but the guess is {readable(guess)}"
        )
    if not Fraction(1, 2**64) <= delta < 1:
        raise InputError(f"delta is {readable(delta)}; it must be at least 2^-64 and below 1")
    chosen = settings or certified_settings(adversary.layout, adversary.episodes, guess, delta)
    problem = {
        "adversary": adversary.phased_document(),
        "reference": level.certificate.witness["reference"],
        "guess": guess,
        "delta": delta,
        "settings": {
            name: rational(x, name) for name, x in zip(Settings._fields, chosen, strict=True)
        },
        "seed": whole(seed, "the seed", 0, MAX_SEED),
    }
    try:
        run = episodic_bound.BoundedRun(problem)
    except Invalid as reason:
        raise InputError(f"this run cannot have a regret bound: {reason}") from reason
    best = best_policy(adversary, nodes=nodes)
    try:
        loss, bound = run.play()
    except Invalid as reason:
        raise Rejected(
            f"seed {seed} has no regret bound, since {reason}; the theorem allows that on a share "
            f"{readable(2 * delta / 3)} of seeds"
        ) from reason
    witness = {"bound": bound, "comparator": best.certificate.witness}
    certificate = Certificate("episodic/learner-bound", problem, witness).checked()
    worst, _ = run.yardsticks()
    return CertifiedRun(
        loss, best.regret_of(loss), bound, best.regret_of(worst), run.settings, certificate
    )
