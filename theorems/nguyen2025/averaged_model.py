from itertools import product

from superlevel import Assumption, Evidence, claim
from superlevel.episodic import Episode, History, optimal_values
from superlevel.strategies import histories, layouts

from ._formulas import mean, mean_kernel
from ._instances import OURS

SHAPES = layouts(min_horizon=2, max_horizon=3, max_width=2, min_actions=2, max_actions=2)
ONE_KERNEL = Assumption(
    name="one-kernel",
    meaning="the kernel is the same in every episode",
    holds=lambda history: len({episode.kernel for episode in history.episodes}) == 1,
    without=histories(SHAPES, min_episodes=2),
    expects="refuted",
)


@claim(
    histories(SHAPES, min_episodes=2, one_kernel=True),
    title="Averaging the episodes to find the best policy",
    source=OURS,
    ours=True,
    assumes=[ONE_KERNEL],
)
def averaged_model(evidence: Evidence, history: History) -> None:
    """If all episodes share a kernel, dynamic programming on the mean kernel and the mean losses
    finds a best fixed policy in hindsight.

    Notes:
    With changing kernels the mean counts losses in states that their episode never reaches.
    """
    layout, episodes = history.layout, history.episodes
    kernel, losses = mean_kernel(history), mean([episode.losses for episode in episodes])
    q, v = optimal_values(layout, kernel, losses)
    greedy = [[a for a, value in enumerate(row) if value == v[s]] for s, row in enumerate(q)]
    # Ties go its way, so that a refutation does not rest on an unlucky choice among them.
    policy = min(map(layout.policy, product(*greedy)), key=history.total)
    what = "a best policy of the averaged model is best in hindsight"
    sides = ("that policy's total loss", "the least total loss")
    if not evidence.conclude(what, history.total(policy), "<=", history.best.value, sides=sides):
        played = tuple(episode._replace(policy=policy) for episode in episodes)
        evidence.certify(History(layout, played).certificate())
        evidence.certify(History(layout, (Episode(kernel, losses, policy),)).certificate())
        evidence.argue(
            "One certificate gives the policy positive regret on the episodes, and the other gives "
            "it none on a single model. That this model is their mean, and that the policy is the "
            "best of those that are greedy on it, is worked out exactly, but stands in neither "
            "certificate."
        )
    evidence.nontrivial(len({episode.losses for episode in episodes}) > 1)
    evidence.classify(f"H = {layout.horizon}")


averaged_model.mutant("the last episode's losses stand for all", mean=lambda tables: tables[-1])
averaged_model.mutant("the first episode's losses stand for all", mean=lambda tables: tables[0])
