from fractions import Fraction

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.episodic import inner
from superlevel.strategies import distributions, vectors

from ._formulas import Vector, ball, scaling, sum_of
from ._glossary import SYMBOLS
from ._inputs import count, one_over
from ._instances import PROOF

# `estimates` is eta Qhat and `bonuses` is eta B', since eta appears nowhere else.
UPDATE = inputs(
    _A=count("action", 2, 4),
    policy=lambda _A: distributions(_A, axis="action"),
    theta=one_over("theta", 1, 2, 4, 16, 256),
    estimates=lambda _A: vectors(_A, low=0, high=2, axis="action"),
    _shares=lambda _A: vectors(_A, low=0, high=1, axis="action"),
    bonuses=lambda theta, _shares: tuple(theta * (share - min(_shares)) for share in _shares),
)
STEP = Assumption(
    name="step",
    meaning=r"$\eta B' \le \theta$, which STEP ensures",
    holds=lambda bonuses, theta: max(bonuses) <= theta,
    instead={"_shares": lambda _A: vectors(_A, low=0, high=4, axis="action")},
    expects="refuted",
)


@claim(
    UPDATE,
    title="L5: one step of exponential weights with bonuses",
    source=PROOF,
    ours=True,
    assumes=[STEP],
    notes=[f"Multiplied over the episodes, this gives the event WEIGHTS. {SYMBOLS}"],
)
def weights_step(
    evidence: Evidence, policy: Vector, estimates: Vector, bonuses: Vector, theta: Fraction
) -> None:
    r"""Let $\widehat{Q} \ge 0$, $X = \langle \pi, \widehat{Q} - \eta \widehat{Q}^2/2 \rangle$ and
    $B' = B - \min B$. If $\eta B' \le \theta \le 1$, then $\langle \pi, \exp(\eta (B' -
    \widehat{Q})) \rangle \le 1 + \eta ((1+\theta) \langle \pi, B' \rangle - X)$.
    """
    # Both sides less 1, so that they are exactly 0 when nothing moves.
    exponents = [(p, B - Q) for p, B, Q in zip(policy, bonuses, estimates, strict=True)]
    growth = sum(ball(p) * ball(y).expm1() for p, y in exponents)
    bound = sum_of(
        bonus=inner(policy, bonuses),
        dilation=theta * inner(policy, bonuses),
        first_order=-inner(policy, estimates),
        second_order=inner(policy, [Q * Q for Q in estimates]) / 2,
    )
    sides = ("the growth of the weights", "its bound")
    evidence.conclude("the weights grow within the bound", growth, "<=", bound, sides=sides)
    evidence.nontrivial(any(p and y for p, y in exponents))
    evidence.classify(f"{len(policy)} actions")


weights_step.mutant("the bonus is not dilated", sum_of=scaling(dilation=0))
weights_step.mutant("the second-order term is left out", sum_of=scaling(second_order=0))
