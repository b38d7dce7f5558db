"""One logged run: its regret, the terms of its decomposition, and the inequalities behind them."""

from fractions import Fraction
from typing import Any

from ..reading import fields, rational
from ..refusal import need
from .model import (
    MAX_CELLS,
    Kernel,
    Model,
    Table,
    between,
    need_distributions,
    short,
    take,
)
from .series import Series, across, dot, weigh


def logarithm(x: Fraction) -> tuple[Fraction, Fraction]:
    """Bounds on ln x for x >= 1, from the series of 2 artanh z and a geometric tail."""
    if x > 2:
        (low, high), (low_2, high_2) = logarithm(x / 2), logarithm(Fraction(2))
        return low + low_2, high + high_2
    z = (x - 1) / (x + 1)
    lower = 2 * sum((z**n / n for n in range(1, 41, 2)), Fraction())
    return lower, lower + 2 * z**41 / (41 * (1 - z * z))


class Log:
    """A model with one episode in each block, and the policy played in each."""

    def __init__(self, adversary: Any, policies: Any) -> None:
        self.model = model = Model(adversary)
        need(max(model.repeats) == 1, "a logged run must list its episodes one by one")
        need(model.blocks * model.entries <= MAX_CELLS, "the run is too long")
        self.policy = model.table(policies, "policies", model.blocks)
        need_distributions(self.policy, "policies")
        model.need_memory(model.blocks, model.losses[0][0].bottom, self.policy[0][0].bottom)
        self.kernel = [take(rows, model.kernel_of) for rows in model.kernels]
        self.losses = take(model.losses, model.loss_of)
        self.actual = model.values(self.kernel, self.losses, self.mix)

    def mix(self, s: int, row: list[Series]) -> Series:
        return dot(self.policy[s], row)

    def mixed(self, value: Any, where: str) -> tuple[Table, list[Series]]:
        """A table for each episode, and its average under that episode's policy."""
        table = self.model.table(value, where, self.model.blocks)
        return table, [self.mix(s, row) for s, row in enumerate(table)]

    def throughout(self, kernel: Kernel) -> Kernel:
        self.model.need_memory(self.model.blocks, 1, kernel[0][0][0].bottom)
        return [take(rows, [0] * self.model.blocks) for rows in kernel]


class Run(Log):
    """A log, with the best fixed policy pi* and the reference kernel P from the witness."""

    def __init__(self, adversary: Any, policies: Any, witness: Any) -> None:
        super().__init__(adversary, policies)
        model = self.model
        loss, comparator, corruption = fields(
            witness, "witness", "loss", "comparator", "corruption"
        )
        lowest, highest = model.loss_range()
        need(lowest >= 0 and highest <= 1, "a loss is outside [0, 1]")
        total = self.actual[1][0].total()
        need(rational(loss, "loss") == total, "the learner's total loss is not as claimed")
        least, attained, self.best = model.comparator(comparator)
        self.least_cost, self.cost, self.reference = model.corruption(corruption)
        self.regret, self.unproved = total - attained, attained - least
        self.mu = [chance.total() for chance in model.visits(self.reference, self.follow)]
        self.summary = (
            f"over {model.summary}, the logged policies have regret R_T = "
            f"{between(self.regret, total - least)}, "
            f"and C^P = {between(self.least_cost, self.cost)}"
        )

    @property
    def caveats(self) -> str:
        """For statements whose terms depend on pi* and P, if their bounds do not meet."""
        said = ""
        if self.unproved:
            said += "; pi* is the witness's policy, which is not shown to be the best"
        if self.least_cost < self.cost:
            said += f"; P is a kernel of cost {short(self.cost)}, which is not shown to attain C^P"
        return said

    def follow(self, s: int, row: list[Series]) -> Series:
        return row[self.best[s]]

    def terms(self, *tables: tuple[Table, list[Series]]) -> list[dict[str, Fraction]]:
        """From Qhat and B, the six terms with states drawn under P_t, and then under P."""
        model = self.model
        uncorrupted = model.values(self.throughout(self.reference), self.losses, self.mix)
        sides = [
            side
            for table, mixed in (self.actual, uncorrupted, *tables)
            for side in (mixed, [self.follow(s, row) for s, row in enumerate(table)])
        ]
        mu_t = [chance.take(model.kernel_of) for chance in model.visits(model.kernels, self.follow)]
        return [
            {
                "ERROR1": q - q_p,
                "BIAS1": q_p - q_hat,
                "BIAS2": q_hat_best - q_p_best,
                "ERROR2": q_p_best - q_best,
                "REG": q_hat - b - (q_hat_best - b_best),
                "BONUS": b - b_best,
            }
            for q, q_best, q_p, q_p_best, q_hat, q_hat_best, b, b_best in (
                [weigh(mu_t, side) for side in sides],
                [self.under_reference(side) for side in sides],
            )
        ]

    def under_reference(self, per_state: list[Series]) -> Fraction:
        pairs = zip(self.mu, per_state, strict=True)
        return sum((chance * series.total() for chance, series in pairs), Fraction())

    def exponential_weights(self, estimates: Table, bonuses: Table, eta: Fraction) -> Fraction:
        """EW, once the inequality of exponential weights has been tested in each state."""
        total, entropy = Fraction(), logarithm(Fraction(self.model.actions))[0] / eta
        for s, policy in enumerate(self.policy):
            raw = list(map(Series.__sub__, estimates[s], bonuses[s]))
            smallest = across(min, raw)
            g = [entry - smallest for entry in raw]
            paid = list(map(Series.__mul__, policy, g))
            bound = entropy + eta / 2 * weigh(paid, g)
            regret = sum(map(Series.total, paid)) - min(map(Series.total, g))
            need(regret <= bound, f"the inequality of exponential weights fails in state {s}")
            total += self.mu[s] * bound
        return total

    def dilated(
        self, bonuses: Table, w: list[Series], local: Any, dilation: Fraction
    ) -> tuple[Fraction, str | None]:
        """DIL, and a place where B >= b + dilation P W fails, if there is one."""
        model = self.model
        b = model.columns(local, "local_bonuses", model.states, model.blocks)
        broken = None
        for here, ahead in model.steps:
            for s in here:
                for a, row in enumerate(self.reference[s]):
                    future = zip(w[ahead.start : ahead.stop], row, strict=False)  # none at the end
                    carried = [value.times(dilation * p.total()) for value, p in future]
                    slack = (bonuses[s][a] - across(sum, [b[s], *carried])).tops
                    if broken is None and min(slack) < 0:
                        broken = f"episode {slack.index(min(slack))}, state {s}, action {a}"
        kept = self.under_reference(b) + self.under_reference(w) / model.horizon
        return (1 + Fraction(1, model.horizon)) * w[0].total() - kept, broken
