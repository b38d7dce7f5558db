"""Short histories written out in full, and the terms into which their regret is decomposed."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from superlevel.certificate import Certificate
from superlevel.certificate import episodic as statements
from superlevel.episodic.adversary import Adversary, Phase, tables_document
from superlevel.episodic.comparator import BestPolicy, best_policy
from superlevel.episodic.corruption import Corruption, corruption
from superlevel.episodic.layout import Kernel, Layout
from superlevel.episodic.values import ZERO, evaluate, inner, visits
from superlevel.exact.numbers import Table


class Episode(NamedTuple):
    """What the adversary chose and what the learner played, with its Qhat and B if it has them."""

    kernel: Kernel
    losses: Table
    policy: Table
    estimates: Table | None = None
    bonuses: Table | None = None


class Terms(NamedTuple):
    """Each is a weighted sum over episodes and states of the inner product beside it."""

    error1: Fraction  # <pi_t, Q_t - Q_t^P>
    bias1: Fraction  # <pi_t, Q_t^P - Qhat_t>
    bias2: Fraction  # <pi*, Qhat_t - Q_t^P>
    error2: Fraction  # <pi*, Q_t^P - Q_t>
    reg: Fraction  # <pi_t - pi*, Qhat_t - B_t>
    bonus: Fraction  # <pi_t - pi*, B_t>


@dataclass(frozen=True)
class History:
    """Tables are taken as they are until `adversary`, or something that needs it, checks them."""

    layout: Layout
    episodes: tuple[Episode, ...]

    @cached_property
    def adversary(self) -> Adversary:
        """With one kernel and one loss table for each episode, in order."""
        count = len(self.episodes)
        kernels, losses = [e.kernel for e in self.episodes], [e.losses for e in self.episodes]
        return Adversary(
            self.layout, kernels, losses, [Phase(count, [(t, t) for t in range(count)])]
        )

    @cached_property
    def best(self) -> BestPolicy:
        return best_policy(self.adversary)

    @cached_property
    def corruption(self) -> Corruption:
        """It does not read the losses."""
        kernels, count = [e.kernel for e in self.episodes], len(self.episodes)
        schedule = [Phase(count, [(t, 0) for t in range(count)])]
        return corruption(Adversary(self.layout, kernels, [self.layout.zeros], schedule))

    @cached_property
    def loss(self) -> Fraction:
        """The learner's expected loss, over all episodes."""
        return sum((evaluate(self.layout, *e[:3]).v[0] for e in self.episodes), ZERO)

    @property
    def regret(self) -> Fraction:
        return self.loss - self.best.value

    def total(self, policy: Table) -> Fraction:
        """The expected loss of one fixed policy, over all episodes."""
        values = (evaluate(self.layout, e.kernel, e.losses, policy) for e in self.episodes)
        return sum((value.v[0] for value in values), ZERO)

    def terms(self, comparator: Table, reference: Kernel, *, under: Kernel | None = None) -> Terms:
        """The comparator's states are drawn under each episode's kernel, or the kernel `under`."""
        layout, sums = self.layout, [ZERO] * 8
        for kernel, losses, policy, estimates, bonuses in self.episodes:
            weights = visits(layout, under or kernel, comparator)
            actual = evaluate(layout, kernel, losses, policy).q
            steady = (
                actual if kernel == reference else evaluate(layout, reference, losses, policy).q
            )
            parts = [
                inner(weights, list(map(inner, played, table)))
                for table in (actual, steady, estimates or layout.zeros, bonuses or layout.zeros)
                for played in (policy, comparator)
            ]
            sums = [total + part for total, part in zip(sums, parts, strict=True)]
        q, q_best, q_p, q_p_best, q_hat, q_hat_best, b, b_best = sums
        return Terms(
            error1=q - q_p,
            bias1=q_p - q_hat,
            bias2=q_hat_best - q_p_best,
            error2=q_p_best - q_best,
            reg=q_hat - b - (q_hat_best - b_best),
            bonus=b - b_best,
        )

    def certificate(self) -> Certificate:
        """Of the regret and C^P, and of the terms if every episode has estimates and bonuses."""
        problem = {
            "adversary": self.adversary.ordered_document(),
            "policies": tables_document(e.policy for e in self.episodes),
        }
        witness = run_witness(self.loss, self.best, self.corruption)
        estimates = [e.estimates for e in self.episodes if e.estimates]
        bonuses = [e.bonuses for e in self.episodes if e.bonuses]
        if len(estimates) == len(bonuses) == len(self.episodes):
            tables = tables_document(estimates), tables_document(bonuses)
            return statements.decomposition(problem, witness, *tables)
        return Certificate("episodic/regret", problem, witness)


def run_witness(loss: Fraction, best: BestPolicy, level: Corruption) -> dict[str, Any]:
    return {
        "loss": loss,
        "comparator": best.certificate.witness,
        "corruption": level.certificate.witness,
    }
