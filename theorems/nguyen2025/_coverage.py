"""This source's rows of the coverage table, each with the fields of `coverage.Statement`."""

from .._sources import Source, row

_STATEMENTS = (
    row(
        "The model",
        "$V$ is the expected remaining loss, and $Q$ and $V$ define each other.",
        "bellman",
    ),
    row(
        "The model",
        "Regret compares the learner with the best fixed policy in hindsight.",
        "comparator",
        "averaged-model",
    ),
    row(
        "Adversarial MDPs", "Against adversarial losses a learner must randomise.", "randomization"
    ),
    row(
        "Adversarial MDPs",
        r"With a fixed kernel, dilated bonuses give regret of order $\sqrt{T}$.",
        "dilated-bonus",
        "bonus-needed",
        "theorem-1",
        untested="That this order is optimal is quoted from other work, and not tested.",
    ),
    row(
        "Adversarial MDPs",
        "With corrupted transitions, regret can be exponential in the length of an episode.",
        "lower-bound",
    ),
    row(
        "Adversarial MDPs",
        "$C^P$ is a minimum over kernels, and ranges from 0 to order $T$.",
        "corruption-level",
    ),
    row(
        "Adversarial MDPs",
        r"The algorithm of Jin et al. (2023) has regret of order $\sqrt{T} + C^P$, also when "
        "$C^P$ is unknown.",
        untested="Quoted from other work, about a different algorithm.",
    ),
    row(
        "Adversarial MDPs",
        "The enlarged confidence set shrinks with visits, and holds the true kernel with high "
        "probability.",
        "confidence-set",
    ),
    row(
        "The algorithm",
        "Policy optimisation costs less than methods on occupancy measures, and often fails to "
        "converge without assumptions on exploration.",
        untested="Stated in words only, with no bound to test.",
    ),
    row(
        "The algorithm",
        "New bonuses make the algorithm robust to corrupted transitions.",
        "corruption-bonus",
        "theorem-1",
        untested="The source does not give its bonuses. The one tested is this project's design.",
    ),
    row(
        "Theorem 1",
        r"With high probability $R_T \le \tilde{O}(H^4 + |A||S|H^6 + |S|H^2\sqrt{|A|T} "
        r"+ |S||A|H^2 C^P)$.",
        "theorem-1",
        untested="The bound hides constants, so no finite run can decide it.",
    ),
    row(
        "Beyond the paper",
        "For a version of our reconstruction, a regret bound that each run can certify, and "
        "Theorem 1 with explicit constants.",
        "regret-bound",
        "explicit-bound",
        untested="That they hold with high probability rests on a written proof.",
    ),
    row(
        "Beyond the paper",
        "The lemmas L1 to L12 of that proof.",
        "episode-regret",
        "estimate-bias",
        "edge-bonus",
        "box-bonuses",
        "box-reach",
        "weights-step",
        "estimate-tails",
        "interval-cover",
        "exploration-price",
        "interval-total",
    ),
    row(
        "Beyond the paper",
        "L1, L2, L9, L11 and parts of L4 and L10, for every number of states and actions.",
        "episode-regret-proved",
        "estimate-bias-proved",
        "estimate-distances",
        "box-bonuses-proved",
        "box-unrolled",
        "exploration-price-proved",
        "box-reach-proved",
        untested="Horizons above 4, and what the boxes guarantee, rest on the written proof. So do "
        "the lemmas that count episodes or bound a tail.",
    ),
    row(
        "After Theorem 1",
        "A black-box reduction gives the same order without knowing $C^P$.",
        "unknown-corruption",
    ),
    row(
        "Proofs",
        "The performance difference lemma writes regret in terms of $Q_t - B_t$.",
        "performance-difference",
        "performance-difference-proved",
        "performance-difference-as-printed",
    ),
    row(
        "Proofs",
        "Regret is the sum of two ERROR terms, two BIAS terms and REG-TERM.",
        "decomposition",
        "decomposition-as-printed",
    ),
    row(
        "Proofs",
        "The BIAS terms and REG-TERM are bounded as in Luo et al. (2021).",
        "exponential-weights",
        "dilated-bonus",
        untested="The source states no bound on the BIAS terms.",
    ),
    row(
        "Lemma 5.1",
        "The ERROR terms are at most $|A||S|H^2 C^P$.",
        "lemma-5.1",
        "lemma-5.1-sharp",
        "lemma-5.1-sharp-proved",
    ),
)

SOURCE = Source(
    "nguyen2025",
    "Nguyen, Guo, Yu and Chang (2025), summary",
    "Policy Optimization for Corrupted Markov Decision Processes",
    "The source is one author's informal summary of the manuscript, which was not available. "
    "Findings concern the summary alone. The learner is a reconstruction, not the authors' "
    "algorithm.",
    _STATEMENTS,
)
