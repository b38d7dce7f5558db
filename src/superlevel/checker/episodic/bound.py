"""The regret bound of the certified learner: reading its problem, and wording the result."""

from collections import Counter
from fractions import Fraction
from typing import Any

from ..meter import LONG_BUDGET, spend
from ..reading import between, fields, integer, integers, items, rational, rounded, show
from ..refusal import need
from ..tables.arithmetic import add_up, largest
from . import replay
from .comparator import comparator_of
from .corruption import cost, in_fractions
from .learner import ONE, Settings
from .model import MAX_BITS, Kernel, Model, Table

MAX_EPISODES = 2**20
MAX_SETTING = 2**40


def learner_bound(problem: Any, witness: Any) -> str:
    run = BoundedRun(problem)
    claimed, comparator = fields(witness, "witness", "bound", "comparator")
    claimed = rational(claimed, "bound")
    least, attained, _ = comparator_of(run.model, comparator)
    loss, bound = run.play()
    need(claimed == bound, "U is not as claimed")
    need(loss - least <= bound, "the comparator's bounds are too far apart to show R_T <= U")
    worst, uniform = run.yardsticks()

    def regret(total: Fraction) -> str:
        return between(total - attained, total - least)

    if bound < worst - attained:
        worth = ""
    elif bound >= worst - least:
        worth = ", so this bound is vacuous"
    else:
        worth = ", so U is not shown to be below the largest"
    return (
        f"over {run.model}, the checker played the certified learner with seed {run.seed}, "
        f"delta = {show(run.delta)} and the guess G = {rounded(run.guess)}, which covers the cost "
        f"{rounded(run.cost)} of the reference P; COVER, OVER, UNDER and WEIGHTS held, and "
        f"R_T <= U = {rounded(bound)}, where R_T = {regret(loss)}; the largest possible regret is "
        f"{regret(worst)}{worth}; the uniform policy's is {regret(uniform)}; this covers one seed"
    )


class BoundedRun:
    """A problem whose every input has been validated. Nothing is played until `play`."""

    def __init__(self, problem: Any) -> None:
        names = ("adversary", "reference", "guess", "delta", "settings", "seed")
        adversary, reference, guess, delta, settings, seed = fields(problem, "problem", *names)
        model, self.phases = scheduled(adversary)
        self.model = model
        most = longest_run(model)
        need(model.episodes <= most, f"the checker plays at most {most} episodes of this model")
        model.need_unit_losses()
        self.seed = integer(seed, "seed")
        need(0 <= self.seed < 2**64, "seed must be from 0 to 2^64 - 1")
        self.guess, self.delta = rational(guess, "guess"), rational(delta, "delta")
        need(0 <= self.guess <= MAX_SETTING, "guess must be from 0 to 2^40")
        need(Fraction(1, 2**64) <= self.delta < 1, "delta must be at least 2^-64 and below 1")
        longest = max(self.guess.denominator, self.delta.denominator)
        need(longest.bit_length() <= MAX_BITS, "guess or delta is too long")
        self.settings = checked_settings(settings, model.horizon, self.guess)
        self.reference = model.kernel(reference, "reference", 1)
        self.cost = cost(model, in_fractions(self.reference))
        need(self.cost <= self.guess, f"P costs {rounded(self.cost)}, which is more than the guess")
        sizes = [*map(len, model.layers), 1]
        self.logs = replay.logarithms(sizes, model.actions, model.episodes, self.delta)

    def play(self) -> tuple[Fraction, Fraction]:
        """The learner's total loss, and U."""
        model = self.model
        spend(model.episodes * _cost_of_an_episode(model))
        game = replay.Game(
            layers=(*model.layers, range(model.states, model.states + 1)),
            actions=model.actions,
            kernels=tuple(_kernel(model.kernels, k) for k in range(model.kernel_count)),
            kernel_unit=model.kernels[0][0][0].bottom,
            losses=tuple(_table(model.losses, i) for i in range(max(model.loss_of) + 1)),
            loss_unit=model.losses[0][0].bottom,
            phases=self.phases,
            reference=_kernel(self.reference, 0),
            reference_unit=self.reference[0][0][0].bottom,
        )
        return replay.play(game, self.settings, self.logs, self.guess, self.seed)

    def yardsticks(self) -> tuple[Fraction, Fraction]:
        """The total loss of each episode's worst policy, and of the uniform policy."""
        model, share = self.model, Fraction(1, self.model.actions)
        kernel, losses = model.kernel_by_block(), model.losses_by_block()
        _, worst = model.values(kernel, losses, lambda s, q: largest(q))
        _, uniform = model.values(kernel, losses, lambda s, q: add_up(q) * share)
        return model.over_episodes(worst[0]), model.over_episodes(uniform[0])


def scheduled(adversary: Any) -> tuple[Model, tuple[replay.Phase, ...]]:
    """The phases, and the model in which each of their (kernel, loss table) pairs is one block."""
    names = ("layers", "actions", "kernels", "losses")
    *numbers, listed = fields(adversary, "adversary", *names, "phases")
    phases, blocks = [], Counter[tuple[int, int]]()
    for phase in items(listed, "phases"):
        episodes, kernel_of, loss_of = fields(phase, "a phase", "episodes", "kernel_of", "loss_of")
        episodes, kernel_of = integer(episodes, "episodes"), integers(kernel_of, "kernel_of")
        need(episodes >= len(kernel_of), "a phase must go round its cycle at least once")
        pairs = tuple(zip(kernel_of, integers(loss_of, "loss_of", len(kernel_of)), strict=True))
        rounds, extra = divmod(episodes, len(pairs))
        for position, pair in enumerate(pairs):
            blocks[pair] += rounds + (position < extra)
        phases.append((episodes, pairs))
    document = dict(zip(names, numbers, strict=True))
    document["kernel_of"] = [k for k, _ in blocks]
    document["loss_of"] = [i for _, i in blocks]
    document["repeats"] = list(blocks.values())
    return Model(document), tuple(phases)


def longest_run(model: Model) -> int:
    """Half of the budget is left for the rest of the check."""
    return min(MAX_EPISODES, LONG_BUDGET // 2 // _cost_of_an_episode(model))


def _cost_of_an_episode(model: Model) -> int:
    """Each state's reach passes over the kernel, and exact values lengthen with every layer."""
    step, losses = ONE * model.kernels[0][0][0].bottom, model.losses[0][0].bottom
    words: int = (model.horizon * step.bit_length() + losses.bit_length()) // 512
    return 5 * (10 * model.states * model.horizon + model.entries * (4 + model.states + words**2))


def checked_settings(value: Any, horizon: int, guess: Fraction) -> Settings:
    written = fields(value, "settings", *Settings._fields)
    settings = Settings(*map(rational, written, Settings._fields))
    for name, number in settings._asdict().items():
        fits = 0 < number <= MAX_SETTING and ONE % number.denominator == 0
        need(fits, f"{name} must be a positive multiple of 2^-48, at most 2^40")
    need(settings.theta <= 1, "theta must be at most 1")
    need(settings.rho.numerator == 1, "rho must be a power of two, at most 1")
    need(settings.eta * horizon <= 2 * settings.gamma, "eta H must be at most 2 gamma")
    need(replay.step_is_small(settings, horizon, guess), "the settings do not satisfy STEP")
    return settings


def _table(table: Table, position: int) -> replay.Table:
    return tuple(tuple(series.tops[position] for series in row) for row in table)


def _kernel(kernel: Kernel, position: int) -> replay.Kernel:
    return tuple(_table(rows, position) for rows in kernel)
