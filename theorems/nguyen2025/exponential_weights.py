from collections.abc import Sequence
from fractions import Fraction
from operator import add, sub

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.certificate.episodic import unshifted_weights
from superlevel.episodic import inner

from ._formulas import ball, scaling, sum_of
from ._inputs import count, one_of

Integers = Sequence[Sequence[int]]  # by episode and action

# eta is ln(base) and the losses are integers, so the weights are rational.
SIZES = (0, 1, 2, 3, 4, 6, 8, 12)
ROUNDS = inputs(
    _episodes=count("episode", 1, 12),
    _actions=count("action", 2, 4),
    _axes=lambda _episodes, _actions: (("episode", _episodes), ("action", _actions)),
    base=one_of("base", *(Fraction(n + 1, n) for n in (1, 2, 4, 10))),
    _sizes=lambda base: [size for size in SIZES if is_small(base, size)],
    estimates=lambda choices, _axes: tuple(map(tuple, choices.table("Qhat", SIZES, *_axes))),
    bonuses=lambda choices, _sizes, _axes: tuple(map(tuple, choices.table("B", _sizes, *_axes))),
)
SMALL_BONUS = Assumption(
    name="small-bonus",
    meaning=r"$\eta B \le 1/(2H)$, here with $H = 1$, as the usual analysis asks",
    holds=lambda base, bonuses: is_small(base, max(map(max, bonuses))),
    instead={"_sizes": lambda: SIZES},
    expects="held",
)
SHIFTED = Assumption(
    name="shifted",
    meaning="the smallest entry is subtracted; dropping this also allows large bonuses",
    holds=lambda shifted=True: shifted,
    instead={"_sizes": lambda: SIZES, "shifted": lambda: False},
    also_drops=["small-bonus"],
    expects="refuted",
)


@claim(
    ROUNDS,
    title="The inequality of exponential weights",
    source="A standard inequality, in a form of ours that allows bonuses",
    ours=True,
    assumes=[SMALL_BONUS, SHIFTED],
)
def exponential_weights(
    evidence: Evidence, base: Fraction, estimates: Integers, bonuses: Integers, shifted: bool = True
) -> None:
    r"""In one state let $g_t$ be $\widehat{Q}_t - B_t$ minus its smallest entry, and let $\pi_t$ be
    proportional to $\exp(-\eta \sum_{u<t} g_u)$. Then $\sum_t \langle \pi_t, g_t \rangle - \min_a
    \sum_t g_t(a) \le \ln(A)/\eta + (\eta/2) \sum_t \langle \pi_t, g_t^2 \rangle$.

    Notes:
    A corruption bonus can push $\eta B_t$ above $1/(2H)$. Subtracting the smallest entry keeps this
    inequality true all the same, but then $g_t^2$ holds the square of the bonus, which the usual
    analysis does not bound. The certified learner keeps its bonuses close together instead; see
    weights-step.
    """
    losses = [list(map(sub, Q_hat, B)) for Q_hat, B in zip(estimates, bonuses, strict=True)]
    if shifted:
        losses = [[x - min(g) for x in g] for g in losses]
    A, eta = len(losses[0]), ball(base).log()
    totals, paid, squares = [0] * A, Fraction(), Fraction()
    for g in losses:
        weights = [base**-total for total in totals]
        paid += inner(weights, g) / sum(weights)
        squares += inner(weights, [x * x for x in g]) / sum(weights)
        totals = list(map(add, totals, g))
    regret = paid - min(totals)
    bound = sum_of(entropy=ball(A).log() / eta, second_order=eta * ball(squares) / 2)
    what = "the regret of exponential weights is within its second-order bound"
    evidence.conclude(what, regret, "<=", bound, sides=("the regret", "the bound"))
    if evidence.failure and not shifted:
        evidence.certify(unshifted_weights(base, losses))
    evidence.nontrivial(len(losses) > 1 and regret > 0)
    evidence.classify(f"{A} actions")


def is_small(base: Fraction, bonus: int) -> bool:
    return bool(2 * bonus * ball(base).log() <= 1)


exponential_weights.mutant("the term ln(A)/eta is left out", sum_of=scaling(entropy=0))
exponential_weights.mutant("the second-order term is left out", sum_of=scaling(second_order=0))
