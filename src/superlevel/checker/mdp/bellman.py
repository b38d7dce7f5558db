"""The Bellman residual r + P h - h - g, on which every bound on a return rests.

The terms in h cancel under an occupancy d, so <r, d> = g + <residual, d>.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from .. import meter
from .model import Model
from .vectors import Vector, aligned, constant, longest


class Bellman:
    """Residuals in integers. Choice c earns `unit` times `reward[c]`.

    If `weighted`, each reward is listed times its choice's total, as that of a mixed row must be.
    """

    def __init__(
        self, model: Model, reward: list[int], unit: int = 1, *, weighted: bool = False
    ) -> None:
        self.model, self.reward, self.unit, self.weighted = model, reward, unit, weighted
        self.short, self.long = sorted((longest(reward), unit.bit_length()))

    def residuals(self, choices: Sequence[int], ahead: list[int], here: list[int]) -> Iterator[int]:
        """For each choice, its total times: reward + E ahead(next) - here(state)."""
        model, reward, unit, state = self.model, self.reward, self.unit, self.model.state
        bits = max(self.long, longest(here))
        meter.pay_for_products(len(choices), bits, model.bits + self.short)
        means = zip(choices, model.expectations(ahead, choices), strict=True)
        if self.weighted:
            return (unit * reward[c] + mean - total * here[state[c]] for c, (mean, total) in means)
        return (mean + total * (unit * reward[c] - here[state[c]]) for c, (mean, total) in means)

    def signs(self, choices: Sequence[int], ahead: list[int], here: list[int]) -> list[int]:
        """Only these are kept, since the residuals of a large model may not fit in memory."""
        if not choices:
            return []
        return [1 if x > 0 else -1 if x else 0 for x in self.residuals(choices, ahead, here)]


def advantage_ratios(
    model: Model, reward: Vector, bias: Vector, gain: Fraction
) -> tuple[list[tuple[int, int]], int]:
    """For each choice, r + P h - h - g as a numerator over its total; and a further denominator."""
    (r, h, [g]), denominator = aligned(reward, bias, constant(gain, 1))
    meter.need_memory(model.choices, longest([g, *h]) + model.bits)
    choices = range(model.choices)
    residuals = Bellman(model, r).residuals(choices, h, [x + g for x in h])
    return list(zip(residuals, map(model.total, choices), strict=True)), denominator


def advantages(model: Model, reward: Vector, bias: Vector, gain: Fraction = Fraction(0)) -> Vector:
    ratios, denominator = advantage_ratios(model, reward, bias, gain)
    common = meter.common_multiple([total for _, total in ratios], model.choices)
    bits = longest([numerator for numerator, _ in ratios])
    meter.pay_for_products(model.choices, bits + model.bits, common.bit_length())
    return Vector([x * (common // total) for x, total in ratios], denominator * common)


def multichain_residuals(
    model: Model, reward: Vector, gain: Vector, bias: Vector
) -> tuple[Vector, Vector]:
    """For each choice, P g - g and r + P h - h - g, where the gain g depends on the state.

    If neither is positive under a policy, multiplying by its limiting matrix P* gives
    P* r <= P* g <= g: it gains at most g. If neither is negative, it gains at least g.
    """
    drift = advantages(model, constant(0, model.choices), gain)
    return drift, advantages(model, reward - gain.take(model.state), bias)
