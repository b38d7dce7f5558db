from dataclasses import replace
from fractions import Fraction

from flint import ctx

from superlevel import MDP, Evidence, claim, inputs, neural, robust
from superlevel.exact.numbers import to_flint
from superlevel.neural import Network, NetworkSaddle, minimax, obstacle
from superlevel.robust import RewardSet, Vertices
from superlevel.strategies import Choices, between, reward_sets
from superlevel.tabular import minimax_gap

from ._existence import constructed, within
from ._joining import ROUNDING, with_witness
from ._network_assumptions import decreasing, distinct_features, hidden_layer, twice_as_wide
from ._networks import afresh, any_model, any_network, family, for_leaky_relu, has_low_rank
from ._paper import PAPER
from ._saddles import conclude_from_gap, is_euclidean, must_randomise

EPSILONS = tuple(Fraction(1, 10**k) for k in (1, 3, 6, 12, 30))
# Only the features, widths and slope of the network matter, and not the model's own rewards.
GAME = inputs(
    _family=family(),
    mdp=any_model,
    rewards=lambda choices, mdp, network: mostly_contested(choices, mdp, network),
    network=lambda choices, _family, mdp: any_network(
        choices, replace(_family, weights="zero"), mdp
    ),
    epsilon=lambda choices: choices.pick("epsilon", EPSILONS),
).then(lambda mdp, network: {"mdp": mdp if network.depth > 1 else uncontrolled(mdp)})


@for_leaky_relu
@claim(
    GAME,
    title="The minimax equality for networks",
    source=f"{PAPER}, Corollary 2",
    assumes=[
        distinct_features(expects="refuted"),
        hidden_layer(expects="refuted"),
        twice_as_wide(expects="held"),
        decreasing(expects="held"),
    ],
)
def corollary_2(
    evidence: Evidence, mdp: MDP, rewards: RewardSet, network: Network, epsilon: Fraction
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), let the activation
    $\sigma$ be strictly monotone, onto, and no combination of its own shifts (Assumption 2), and
    let the widths satisfy $n_1 \geq 2|S|$ and $n_1 > \dots > n_L = |A|$ (Assumption 3). For policy
    networks with a hidden layer and a compact convex set $C$ of rewards,
    $\sup_\theta \min_{r \in C} J_r(\theta) = \min_{r \in C} \sup_\theta J_r(\theta)$.

    Notes:
    The certificate gives both sides exactly. Only over a Euclidean ball, where the value is usually
    irrational, does it put them in one interval of width $\epsilon$, from $10^{-1}$ down to
    $10^{-30}$. The supremum need not be attained (zeng2023/nash-remark-as-printed).

    The paper plainly means networks with a hidden layer. Without one, and with a single feature,
    the probability of an action can only rise or only fall along that feature, and the equality
    fails.
    """
    if reason := obstacle(network):
        evidence.step(f"the construction applies ({reason})", False)
        if isinstance(rewards, Vertices):
            look_for_gap(evidence, mdp, rewards, network)
        return
    # Networks have every positive policy, and those come arbitrarily near the robust one. So both
    # sides equal the tabular value.
    saddle = minimax(mdp, rewards, network, epsilon)
    evidence.certify(saddle.certificate)
    if is_euclidean(rewards):
        within(evidence, "both sides lie within epsilon", saddle.upper - saddle.limit, epsilon)
    else:
        constructed(evidence, "sup-min equals min-sup", saddle.limit, "==", saddle.upper)
    evidence.step("a network comes within epsilon", saddle.upper - saddle.lower, "<=", epsilon)
    evidence.step("the network has the given widths", saddle.network.widths, "==", network.widths)
    audit_network(evidence, mdp, rewards, saddle)

    evidence.nontrivial(saddle.lower < saddle.upper and mdp.states > 1)
    mixed = must_randomise(mdp, rewards, saddle.occupancy, saddle.reward, saddle.limit)
    hard = "a robust policy must randomise, and the features have low rank"
    evidence.hard(hard, mixed and has_low_rank(network))


def audit_network(evidence: Evidence, mdp: MDP, rewards: RewardSet, saddle: NetworkSaddle) -> None:
    """Apart from the certificate: evaluate the network that it names, in ball arithmetic."""
    network = afresh(saddle.network)
    with ctx.workprec(192):
        rows = zip(neural.occupancy_balls(mdp, network), saddle.occupancy, strict=True)
        pairs = (pair for row in rows for pair in zip(*row, strict=True))
        off = sum(abs(found - to_flint(stated)) for found, stated in pairs)
    evidence.step("it has the certified occupancy, up to rounding", off, "<", ROUNDING)
    corners = rewards.vertices if isinstance(rewards, Vertices) else ()
    worst = min(neural.value(mdp.with_rewards(r), network).lower for r in (saddle.reward, *corners))
    evidence.step("it earns the lower bound, up to rounding", worst + ROUNDING, ">", saddle.lower)


def look_for_gap(evidence: Evidence, mdp: MDP, hull: Vertices, like: Network) -> None:
    if same := neural.equal_features(like):
        distinct = tuple(row for s, row in enumerate(like.features) if s not in same[1:])
        gap = minimax_gap(mdp, hull.vertices, aliased=same)
        if gap.certificate and not obstacle(replace(like, features=distinct)):
            evidence.argue(
                "A network acts alike in states with equal features, so the certificate's bound on "
                "max-min covers every network. On the different features, networks have every "
                "positive policy, so they come arbitrarily near each policy behind its bound on "
                "min-max."
            )
            conclude_from_gap(evidence, gap, "sup")
    elif monotone := neural.monotone_gap(mdp, hull.vertices, like):
        conclude_from_gap(evidence, monotone, "sup")


def uncontrolled(mdp: MDP) -> MDP:
    """Moves that do not depend on the action, as `monotone_gap` needs."""
    return MDP([[rows[0]] * mdp.actions for rows in mdp.transitions], mdp.rewards)


def mostly_contested(choices: Choices, mdp: MDP, network: Network) -> RewardSet:
    """Against a set of any kind, a deterministic policy is often robust. It seldom is against a
    hull in which each vertex favours another action. Gaps are sought only in hulls.
    """
    if obstacle(network):
        return choices.draw(reward_sets(mdp, kinds=("vertices",)))
    if not choices.pick("contested", (True, True, False)):
        return choices.draw(reward_sets(mdp))
    axes = ("action", mdp.actions), ("state", mdp.states), ("action", mdp.actions)
    drawn = enumerate(choices.table("vertices", between(0, "1/2"), *axes))
    return Vertices(
        tuple(mdp.nest(r[s][a] + Fraction(a == j, 2) for s, a in mdp.pairs) for j, r in drawn)
    )


def without_mixing(mdp: MDP, rewards: RewardSet, like: Network, epsilon: Fraction) -> NetworkSaddle:
    saddle = minimax(mdp, rewards, like, epsilon)
    tabular = robust.minimax(mdp, rewards).certificate.witness["lower"]
    return replace(saddle, certificate=with_witness(saddle.certificate, lower=tabular))


corollary_2.mutant("a network plays the tabular robust policy itself", minimax=without_mixing)
corollary_2.mutant(
    "epsilon is ignored", minimax=lambda mdp, rewards, like, _: minimax(mdp, rewards, like, "1/10")
)
corollary_2.mutant(
    "any network of the shape will do",
    minimax=lambda mdp, rewards, like, epsilon: replace(
        minimax(mdp, rewards, like, epsilon), network=like
    ),
)
