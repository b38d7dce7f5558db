"""What the performance difference identity and the decomposition share."""

from collections.abc import Callable
from fractions import Fraction
from operator import sub

from superlevel import Assumption, inputs
from superlevel.episodic import Episode, History, Kernel, Layout, evaluate, visits
from superlevel.exact.numbers import Table
from superlevel.strategies import histories, layouts

from ._formulas import advantage

HISTORY = inputs(
    history=histories(layouts(min_horizon=2, max_horizon=3, min_actions=2), with_bonuses=True)
)
EPISODE_KERNEL = Assumption(
    name="episode-kernel",
    meaning=r"$\pi^*$ visits states under each episode's $P_t$, not under the reference $P$",
    holds=lambda under="P_t": under == "P_t",
    instead={"under": lambda: "P"},
    expects="refuted",
)


def q_values(layout: Layout, episode: Episode) -> Table:
    return evaluate(layout, episode.kernel, episode.losses, episode.policy).q


def q_less_bonus(layout: Layout, episode: Episode) -> Table:
    rows = zip(q_values(layout, episode), episode.bonuses or layout.zeros, strict=True)
    return tuple(tuple(map(sub, q, b)) for q, b in rows)


def advantages(
    history: History,
    comparator: Table,
    values: Callable[[Layout, Episode], Table],
    under: Kernel | None = None,
) -> Fraction:
    """Over all episodes. The comparator's states are drawn under P_t, or the kernel `under`."""
    layout, total = history.layout, Fraction()
    for episode in history.episodes:
        mu = visits(layout, under or episode.kernel, comparator)
        total += advantage(mu, episode.policy, comparator, values(layout, episode))
    return total


def without_bonuses(history: History) -> History:
    episodes = (episode._replace(bonuses=history.layout.zeros) for episode in history.episodes)
    return History(history.layout, tuple(episodes))
