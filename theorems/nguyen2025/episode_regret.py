from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.episodic import Kernel, Layout, evaluate, layer_distances, visits
from superlevel.exact.numbers import Table

from ._formulas import advantage
from ._glossary import SYMBOLS
from ._inputs import EPISODE, any_policy
from ._instances import BY_ACTION, COSTLY_Y, FORK, PROOF

# The swap moves the learner from the free state to the costly one, and the comparator back.
SWAP = {
    "layout": FORK,
    "kernel": FORK.kernel([[[0, 1], [1, 0]]]),
    "reference": BY_ACTION,
    "losses": COSTLY_Y,
    "policy": FORK.policy([0, 0, 0]),
    "comparator": FORK.policy([1, 0, 0]),
}


@claim(
    EPISODE.replacing(comparator=any_policy),
    given=[SWAP],
    title="L1: what corruption adds to an episode's regret",
    source=PROOF,
    ours=True,
    notes=[SYMBOLS],
)
def episode_regret(
    evidence: Evidence,
    layout: Layout,
    kernel: Kernel,
    reference: Kernel,
    losses: Table,
    policy: Table,
    comparator: Table,
) -> None:
    r"""For any kernels $P_t$ and $P$, at distance $C_{th}$ in layer $h$, $V_t^{\pi}(s_0) -
    V_t^{\pi^*}(s_0) \le (H-1) \sum_h C_{th} + \sum_s \mu(s) \langle \pi - \pi^*, Q^P \rangle(s)$,
    where $\mu(s)$ is the chance that $\pi^*$ visits $s$ under $P$.
    """
    V, V_star = (evaluate(layout, kernel, losses, pi).v[0] for pi in (policy, comparator))
    mu, Q = visits(layout, reference, comparator), evaluate(layout, reference, losses, policy).q
    added = V - V_star - advantage(mu, policy, comparator, Q)
    allowed = (layout.horizon - 1) * sum(layer_distances(layout, kernel, reference))
    what = "corruption adds at most H - 1 times its size to an episode's regret"
    sides = ("the regret that corruption adds", "H - 1 times the corruption")
    evidence.conclude(what, added, "<=", allowed, sides=sides)
    evidence.nontrivial(added != 0)
    evidence.classify(f"H = {layout.horizon}")


episode_regret.mutant(
    "the corruption term is 1% smaller",
    layer_distances=lambda *models: [Fraction(99, 100) * C for C in layer_distances(*models)],
)
