from collections import defaultdict
from fractions import Fraction
from itertools import product

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.certificate.episodic import memory
from superlevel.episodic import History, optimal_values, visits
from superlevel.strategies import histories, layouts

from ._formulas import pi_star
from ._instances import OURS

SHAPES = layouts(min_horizon=2, max_horizon=3, min_actions=2)
MARKOV = Assumption(
    name="markov",
    meaning="a rival policy sees only the current state; without it, also the previous one",
    holds=lambda remember=False: not remember,
    instead={"remember": lambda: True},
    check=lambda evidence, history: against_memory(evidence, history),
    expects="refuted",
)


@claim(
    inputs(history=histories(SHAPES, min_episodes=2)),
    title="The best fixed policy in hindsight",
    source=OURS,
    ours=True,
    assumes=[MARKOV],
)
def comparator(evidence: Evidence, history: History) -> None:
    """Some deterministic Markov policy has a total loss, over all episodes, that no fixed Markov
    policy improves on, even when the kernels change.

    Notes:
    The total is linear in each state's action probabilities, so a deterministic policy is among
    the best. When kernels change, the path so far can reveal which one is in use.
    """
    evidence.certify(history.best.certificate)
    least, attained = least_loss(history), history.total(pi_star(history))
    for episode in history.episodes:
        evidence.conclude("no rival loses less", least, "<=", history.total(episode.policy))
    evidence.conclude("a deterministic policy attains the minimum", attained, "==", least)
    evidence.nontrivial(least > 0)
    agree = least == least_loss_of_each(history)
    evidence.classify("one policy suits every episode" if agree else "episodes disagree")


def least_loss(history: History) -> Fraction:
    return history.best.value


def least_loss_of_each(history: History) -> Fraction:
    values = (optimal_values(history.layout, e.kernel, e.losses) for e in history.episodes)
    return sum((value.v[0] for value in values), Fraction())


def against_memory(evidence: Evidence, history: History) -> None:
    """The rival is the best policy, with its last layer chosen afresh for each previous state."""
    layout, best = history.layout, history.best
    actions, (before, last) = best.policy, layout.ranges[-3:-1]
    costs: dict[tuple[int, int, int], Fraction] = defaultdict(Fraction)
    for episode in history.episodes:
        chance = visits(layout, episode.kernel, pi_star(history))
        for previous, s, a in product(before, last, range(layout.actions)):
            step = episode.kernel[previous][actions[previous]][s - last.start]
            costs[previous, s, a] += chance[previous] * step * episode.losses[s][a]
    rival = [[a] * layout.layers[h - 1] for a, h in zip(actions, layout.layer_of, strict=True)]
    total = best.value
    for previous, s in product(before, last):
        cost, chosen = min((costs[previous, s, a], a) for a in range(layout.actions))
        rival[s][previous - before.start] = chosen
        total += cost - costs[previous, s, actions[s]]

    what = "a policy gains nothing by remembering the previous state"
    sides = ("the least loss of a Markov policy", "the loss of a policy with memory")
    if not evidence.conclude(what, best.value, "<=", total, sides=sides):
        markov = best.certificate
        evidence.certify(memory(markov.problem["adversary"], markov.witness, rival))


comparator.mutant("the minimum is taken in each episode", least_loss=least_loss_of_each)
comparator.mutant(
    "the first episode's best policy serves for all",
    pi_star=lambda history: pi_star(History(history.layout, history.episodes[:1])),
)
