"""A bound on the long-run average reward of a whole family of policies, in any finite model.

The family gives some *tied* choices one common probability p, from a span, and is free in all else.
The span is cut into points and open intervals, since a return may jump at a point. From `low` to
`high` write p = y low + x high, with x + y = 1. Term k of a piece's n + 1 is the coefficient of
x^k y^(n-k) in a polynomial, which has the sign of its coefficients, as x and y are positive.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from .. import meter
from ..reading import fields, items, rationals
from ..refusal import need
from .bellman import multichain_residuals
from .model import Model
from .vectors import Vector, combination, constant, longest, read_rationals, vector_of

EVERY_PROBABILITY = Fraction(0), Fraction(1)


class Family:
    def __init__(self, model: Model, start: Vector, tied: Sequence[int]) -> None:
        self.model, self.start = model, start
        tied_in = {model.state[choice]: choice for choice in tied}
        need(len(tied_in) == len(tied), "two tied choices belong to one state")
        need(all(len(model.choices_of(s)) > 1 for s in tied_in), "a tied state has only one action")
        # In each state, a policy is a mixture of pairs that give p to one choice and 1 - p to the
        # other. In a tied state the first is the tied choice, and elsewhere the two are the same.
        self.seconds = [c for c, s in enumerate(model.state) if c != tied_in.get(s)]
        self.firsts = [tied_in.get(model.state[c], c) for c in self.seconds]

    def check_cover(
        self,
        span: tuple[Fraction, Fraction],
        rewards: Sequence[Vector],
        level: Fraction,
        witness: Any,
        *,
        strict: bool = False,
    ) -> None:
        """Each policy earns at most the level (if strict, less) under one of the rewards."""
        cuts, pieces = fields(witness, "cover", "cuts", "pieces")
        meter.pay_for_reading(cuts)
        cuts = rationals(cuts, "cover.cuts")
        rising = (cuts[0], cuts[-1]) == span and all(low < high for low, high in pairwise(cuts))
        need(rising, "cover.cuts must rise strictly from one end of the span to the other")
        parts = list(pairwise(sorted(cuts * 2)))  # each cut alone, and the intervals between
        pieces = items(pieces, "cover.pieces", len(parts))
        meter.pay_for_keeping(len(rewards) * self.model.choices, longest(level.as_integer_ratio()))
        surpluses = [reward - constant(level, len(reward)) for reward in rewards]
        for (low, high), terms in zip(meter.paced(parts), pieces, strict=True):
            self._check_piece(low, high, items(terms, "a piece"), surpluses, strict)

    def _check_piece(
        self,
        low: Fraction,
        high: Fraction,
        terms: list[Any],
        rewards: Sequence[Vector],
        strict: bool,
    ) -> None:
        """Under the weighted sum of the rewards, each policy gains at most <start, g> <= 0."""
        model, established = self.model, False
        shares = vector_of([low, 1 - low, high, 1 - high])
        before = zeros = (constant(0, model.choices),) * 2
        for term in meter.paced(terms):
            weights, gain, bias = fields(term, "a term", "weights", "gain", "bias")
            weights = read_rationals(weights, "a term's weights", len(rewards))
            gain = read_rationals(gain, "a term's gain", model.states)
            bias = read_rationals(bias, "a term's bias", model.states)
            from_start = self.start @ gain
            need(weights.min() >= 0, "a term has a negative weight")
            need(from_start <= 0, "a term's gain from the start is positive")
            established |= from_start < 0 if strict else not weights.is_zero()
            now = multichain_residuals(model, combination(weights, rewards), gain, bias)
            self._check_coefficient(shares, now, before)
            before = now
        self._check_coefficient(shares, zeros, before)
        need(established, "a piece of the cover does not establish the bound")

    def _check_coefficient(
        self, shares: Vector, now: Sequence[Vector], before: Sequence[Vector]
    ) -> None:
        """A pair's residual is y times that at `low`, plus x times that at `high`."""
        for at_low, at_high in zip(now, before, strict=True):
            parts = [at_low.take(self.firsts), at_low.take(self.seconds)]
            parts += [at_high.take(self.firsts), at_high.take(self.seconds)]
            coefficients = combination(shares, parts)
            need(coefficients.max() <= 0, "a piece of the cover breaks a Bellman inequality")
