"""What Lemma 5.1 and its sharp form share: their inputs, their assumptions and their check."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from superlevel import Assumption, Certificate, Evidence, inputs
from superlevel.certificate import episodic as statements
from superlevel.episodic import (
    Episode,
    History,
    Kernel,
    Layout,
    distances,
    evaluate,
    inner,
    layer_distances,
    model_numbers,
    occupancy,
    tables_document,
    visits,
)
from superlevel.strategies import Choices, episode_policies, histories, layouts

from ._formulas import corruption_from
from ._inputs import any_kernel

SHAPES = layouts(min_horizon=2, max_actions=2)
PUSHES = tuple(map(Fraction, ("1", "1/2", "1/3", "3/4", "1/10", "1/100")))
NOISES = tuple(map(Fraction, ("0", "1/100", "1/20", "1/10")))


def conclude_bound(
    evidence: Evidence,
    history: History,
    reference: Kernel,
    measure: str,
    constant: Fraction,
    name: str,
) -> Fraction:
    """The lemma's left side, which it returns, is at most the constant times the corruption."""
    error, level = error_sum(evidence, history, reference), measured(history, reference, measure)
    if level:  # as a ratio, so that a search is not drawn towards ever smaller corruptions
        what = "the error per unit of corruption is within the constant"
        sides = ("the error per unit of corruption", name)
        held = evidence.conclude(what, error / level, "<=", constant, sides=sides)
    else:
        what = "the error vanishes when nothing counts as corrupted"
        held = evidence.conclude(what, error, "<=", 0, sides=("the error", "its bound"))
    if not held:
        evidence.certify(certificate(history, reference, measure, constant))
    near = 0 < sharp_constant(history.layout.horizon) * level <= 2 * error
    evidence.hard("the error is at least half of the most that is possible", near)
    return error


def sharp_constant(H: int) -> Fraction:
    """Over the layers, the pointwise bound gives C_tk the weight (k+1)(H-k-1)/2."""
    return Fraction(H**2 // 4, 2)


def error_sum(evidence: Evidence, history: History, reference: Kernel) -> Fraction:
    """The lemma's left side, with states drawn under P_t or under P, whichever makes it larger.

    Its step is the pointwise bound from which the lemma follows.
    """
    layout, H = history.layout, history.layout.horizon
    spread = 1 - min(Fraction(), lowest_loss(history))
    under_P_t, under_P, within = Fraction(), Fraction(), True
    for kernel, losses, policy, _, _ in history.episodes:
        if kernel == reference:
            continue
        (Q, V), (Q_P, V_P) = (evaluate(layout, P, losses, policy) for P in (kernel, reference))
        gaps = [V[s] - V_P[s] for s in range(layout.states - 1)]
        under_P_t += inner(visits(layout, kernel, policy), gaps)
        under_P += inner(visits(layout, reference, policy), gaps)
        C = layer_distances(layout, kernel, reference)
        allowed = [spread * sum((H - k - 1) * C[k] for k in range(h, H)) / 2 for h in range(H)]
        within &= all(
            abs(Q[s][a] - Q_P[s][a]) <= allowed[h]
            for s, h in enumerate(layout.layer_of)
            for a in range(layout.actions)
        )
    evidence.step("|Q_t - Q_t^P| is at most the sum over k >= h of (H-k-1) C_tk / 2", within)
    evidence.nontrivial(under_P_t != 0 or under_P != 0)
    evidence.classify(f"H = {H}")
    return max(under_P_t, under_P)


def lowest_loss(history: History) -> Fraction:
    return min(loss for episode in history.episodes for row in episode.losses for loss in row)


def measured(history: History, reference: Kernel, measure: str) -> Fraction:
    """C^P, or what stands in for it if a layer's distance is its mean or its worst visited pair."""
    if measure == "maximum":
        return history.corruption.value
    layout, total = history.layout, Fraction()
    for episode in history.episodes:
        table = distances(episode.kernel, reference)
        mass = occupancy(layout, episode.kernel, episode.policy)
        for layer in layout.ranges[:-1]:
            pairs = [pair for s in layer for pair in zip(table[s], mass[s], strict=True)]
            if measure == "mean":
                total += sum((distance for distance, _ in pairs), Fraction()) / len(pairs)
            else:
                total += max(distance for distance, chance in pairs if chance)
    return total


def certificate(
    history: History, reference: Kernel, measure: str, constant: Fraction
) -> Certificate:
    layout, episodes = history.layout, history.episodes
    numbers = model_numbers(layout, [e.kernel for e in episodes], [e.losses for e in episodes])
    order = list(range(len(episodes)))
    problem = {
        "adversary": numbers | {"kernel_of": order, "loss_of": order},
        "policies": tables_document(e.policy for e in episodes),
    }
    witness = history.corruption.certificate.witness
    return statements.error_sum(problem, witness, reference, measure, constant)


def anywhere(choices: Choices, low: int = 0) -> History:
    certain = choices.pick("certain", (True, False))
    return choices.draw(histories(SHAPES, min_episodes=2, deterministic=certain, lowest_loss=low))


def extreme(choices: Choices) -> History:
    """The corners, where the error is largest: certain moves between free and costly states."""
    layout = Layout((1, *[2] * (choices.size("layer", 2, 5) - 1), 1), 1)
    losses = layout.losses([[0], *[[0], [1]] * (layout.horizon - 1)])
    moves = choices.table("move", (0, 1), ("episode", 2), ("row", layout.states - 3))
    kernels = (layout.kernel([[[1 - end, end]] for end in ends]) for ends in moves)
    return History(layout, tuple(Episode(kernel, losses, layout.policy()) for kernel in kernels))


def pushed(choices: Choices) -> History:
    """Near the tight cases: a cheap chain and costly ones, and episodes that push mass across."""
    layout = choices.draw(layouts(min_horizon=2, max_horizon=6, min_width=2, max_actions=2))
    episode, layer = ("episode", choices.size("episode", 1, 3)), ("layer", layout.horizon)
    pushes = choices.table("push", PUSHES, episode)
    pushed_at = choices.table("pushed layer", range(layout.horizon - 1), episode)
    drifts, noises = (choices.table(name, NOISES, layer) for name in ("drift", "noise"))
    cheap = {here.start for here in layout.ranges}

    def kernel(at: int | None, push: Fraction) -> Kernel:
        rows = []
        for s, h in enumerate(layout.layer_of[: layout.ranges[-2].start]):
            across = (drifts[h] + push * (h == at) * (1 - drifts[h])) if s in cheap else 1
            others = layout.layers[h + 1] - 1
            rows.append([[1 - across, *[Fraction(across, others)] * others]] * layout.actions)
        return layout.kernel(rows)

    losses = layout.losses(
        [
            [noises[h] * a if s in cheap else 1 - noises[h] * a for a in range(layout.actions)]
            for s, h in enumerate(layout.layer_of)
        ]
    )
    [policy] = choices.draw(episode_policies(layout))
    kernels = [kernel(None, Fraction())] * len(pushes) + list(map(kernel, pushed_at, pushes))
    return History(layout, tuple(Episode(each, losses, policy) for each in kernels))


def mostly(usual: Callable[[Choices], History], odds: int) -> Callable[[Choices], History]:
    return lambda choices: choices.pick("family", (*[usual] * odds, anywhere))(choices)


ERRORS = inputs(history=mostly(pushed, 2), reference=lambda history: history.corruption.reference)
CORNERS = {"history": mostly(extreme, 3)}


def assumptions(*, weakened: str) -> list[Assumption]:
    """`weakened` is the verdict with a smaller measure of corruption, or with larger losses."""
    return [
        Assumption(
            name="minimiser",
            meaning="the reference kernel attains $C^P$",
            holds=lambda history, reference: (
                corruption_from(history, reference) == history.corruption.value
            ),
            instead={
                "history": histories(SHAPES),
                "reference": lambda choices, history: any_kernel(choices, history.layout),
            },
            expects="refuted",
        ),
        Assumption(
            name="maximum",
            meaning="a layer's distance is its worst pair's; without it, the mean over its pairs",
            holds=lambda measure="maximum": measure != "mean",
            instead=CORNERS | {"measure": lambda: "mean"},
            expects=weakened,
        ),
        Assumption(
            name="all-pairs",
            meaning="every pair counts; without it, only pairs that the learner may visit",
            holds=lambda measure="maximum": measure != "visited",
            instead=CORNERS | {"measure": lambda: "visited"},
            expects=weakened,
        ),
        Assumption(
            name="unit-losses",
            meaning="losses lie in $[0, 1]$; without it, in $[-1, 1]$",
            holds=lambda history: lowest_loss(history) >= 0,
            instead={"history": partial(anywhere, low=-1)},
            expects=weakened,
        ),
    ]
