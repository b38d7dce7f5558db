from fractions import Fraction
from typing import Any

from superlevel import Evidence, claim
from superlevel.episodic import Kernel, Layout, evaluate, inner, layer_distances, visits
from superlevel.exact.numbers import Table
from superlevel.strategies import Choices

from ._formulas import Vector, scaling, sum_of
from ._glossary import SYMBOLS
from ._inputs import EPISODE, any_table, by_state
from ._instances import BY_ACTION, COSTLY_Y, FORK, PROOF, TO_X, TO_Y

FLOOR = Fraction(1, 16)
# The learner knows each state's chance under P, and loses nothing to w.
KNOWING = {
    "layout": FORK,
    "reference": TO_X,
    "policy": FORK.policy([0, 0, 0]),
    "u": (1, 1, FLOOR),
    "down": (1, 1, 0),
    "w": ((1, 1),) * 3,
}


@claim(
    EPISODE.then(
        lambda choices, layout, reference, policy: estimates(choices, layout, reference, policy)
    ),
    given=[
        KNOWING | {"kernel": TO_Y, "losses": FORK.losses([[0, 0], [1, 0], [1, 1]])},
        KNOWING | {"kernel": BY_ACTION, "losses": COSTLY_Y},
    ],
    title="L2: the bias of the estimates",
    source=PROOF,
    ours=True,
    notes=[SYMBOLS],
)
def estimate_bias(
    evidence: Evidence,
    layout: Layout,
    kernel: Kernel,
    reference: Kernel,
    losses: Table,
    policy: Table,
    u: Vector,
    down: Vector,
    w: Table,
) -> None:
    r"""In layer $h$, let $k = H - h$, $d = \min(1, \sum_{j<h} C_{tj}/2)$, $e = \sum_{j \ge h}
    (H-j-1) C_{tj}$ and $M = q_t Q_t / u$. If $\mathrm{dn} \le q^P \le u$ and $w \in [0,1]$, then
    $\langle \pi, Q^P \rangle - Q^P(a) \le \langle \pi, wM \rangle - M(a) + b + kd/u + e$, where $b
    = k (1 - \langle \pi, w \rangle \mathrm{dn}/u)$. Over the layers, $e$ totals at most $\lfloor
    H^2/4 \rfloor \sum_h C_{th}$.
    """
    H, C = layout.horizon, layer_distances(layout, kernel, reference)
    Q_t, Q_P = (evaluate(layout, P, losses, policy).q for P in (kernel, reference))
    q_t = visits(layout, kernel, policy)
    e = [sum((H - j - 1) * C[j] for j in range(h, H)) for h in range(H)]
    for s, h in enumerate(layout.layer_of):
        k, d = H - h, min(Fraction(1), Fraction(sum(C[:h]), 2))
        M = [q_t[s] * Q / u[s] for Q in Q_t[s]]
        pi_w = [p * share for p, share in zip(policy[s], w[s], strict=True)]
        b = k * (1 - sum(pi_w) * down[s] / u[s])
        worst = max(M[a] - Q_P[s][a] for a in range(layout.actions))
        bias = inner(policy[s], Q_P[s]) - inner(pi_w, M) + worst
        cover = sum_of(bonus=b, earlier=k * d / u[s], later=e[h])
        sides = ("the bias", "the bonus and the corruption terms")
        evidence.conclude("the bias is covered", bias, "<=", cover, sides=sides)
    evidence.conclude("the terms e are within their total", sum(e), "<=", H**2 // 4 * sum(C))
    evidence.nontrivial(Q_t != Q_P)
    evidence.classify(f"H = {H}")


def estimates(choices: Choices, layout: Layout, reference: Kernel, policy: Table) -> dict[str, Any]:
    q = visits(layout, reference, policy)
    above, below = by_state(choices, layout), by_state(choices, layout)
    return {
        "u": tuple(max(q[s] + (1 - q[s]) * share, FLOOR) for s, share in enumerate(above)),
        "down": tuple(q[s] * (1 - share) for s, share in enumerate(below)),
        "w": tuple(tuple(1 - lost for lost in row) for row in any_table(choices, layout)),
    }


estimate_bias.mutant("there is no bonus", sum_of=scaling(bonus=0))
estimate_bias.mutant("earlier layers' corruption is left out", sum_of=scaling(earlier=0))
estimate_bias.mutant("later layers' corruption is left out", sum_of=scaling(later=0))
