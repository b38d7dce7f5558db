"""The paper's statements, in its order, with the claims that test each."""

from .._sources import Source, row

_STATEMENTS = (
    row("Section 1", "The RL objective is not concave in the policy.", "non-concavity"),
    row(
        "Sections 1, 1.2",
        "The RL objective has no suboptimal stationary point: its gradient bounds the gap.",
        "gradient-domination",
        "gradient-domination-proved",
    ),
    row(
        "Sections 1, 1.2",
        "Gradient methods converge to a global optimum. LQR and entropy-regularised MDPs meet the "
        "Polyak-Łojasiewicz condition, which does not imply convexity.",
        untested="Quoted from other work, about methods and settings that the paper does not use.",
    ),
    row(
        "Section 1.2",
        "In one dimension, gradient domination implies connected superlevel sets.",
        "one-dimension",
    ),
    row(
        "Section 1.2",
        "The minimax inequality always holds, and for arbitrary functions it may be strict.",
        "minimax-inequality",
    ),
    row(
        "Section 1.2",
        "The minimax equality holds for matrix games.",
        "minimax-inequality",
        "theorem-3",
    ),
    row(
        "Section 1.2",
        "It holds for functions that are quasi-concave in $x$ and quasi-convex in $y$, and under "
        "the two-sided Polyak-Łojasiewicz condition.",
        untested="Quoted from other work, and not used by the paper's results.",
    ),
    row(
        "Section 1.2",
        "The minimax equality is essentially equivalent to the existence of a Nash equilibrium.",
        "minimax-inequality",
        untested="Tested where both values are attained, which the equivalence needs.",
    ),
    row(
        "Section 1.3",
        "$f$ is symmetric and differentiable, with the printed derivatives. It has two stationary "
        "points, both global maximisers, so a superlevel set is disconnected.",
        "example-f",
    ),
    row(
        "Section 1.3",
        "The superlevel sets of $g$ are discs or annuli, and the origin is a local minimiser.",
        "example-g",
    ),
    row(
        "Assumption 1",
        "Assumed: every policy's chain is irreducible and aperiodic.",
        "assumption-1",
        untested="The claim tests how this is decided for a given model.",
    ),
    row(
        "Section 2, (1), (2)",
        r"$\mu_\pi = P^\pi \mu_\pi$ is unique, and uniformly bounded away from 0.",
        "stationary-identities",
        "stationary-identities-proved",
        "stationary-unique",
    ),
    row(
        "Section 2",
        r"The long-run average reward is $\langle r, \hat{\mu}_\pi \rangle$.",
        "stationary-identities",
        "stationary-identities-proved",
        untested="Checked for expected rewards, not for single trajectories.",
    ),
    row(
        "Definitions 1, 2",
        "Equiconnected functions have connected superlevel sets, and the converse fails.",
        "theorem-1",
        "theorem-3",
    ),
    row(
        "Theorem 1",
        "Superlevel sets of $J_r$ are connected, and the $J_r$ are equiconnected.",
        "theorem-1",
        "theorem-1-proved",
    ),
    row(
        "Beyond the paper",
        "For one reward, superlevel sets are connected in any finite model.",
        "several-classes",
    ),
    row(
        "After Theorem 1",
        "The result extends to discounted rewards.",
        "discounted-remark",
        "discounted-remark-proved",
    ),
    row(
        "After Theorem 1",
        r"$\pi_\alpha$ is at least as good as the worse end, so two optimal policies are joined "
        "by optimal ones.",
        "theorem-1",
        "theorem-1-proved",
    ),
    row(
        "Appendix A.1, (15), (16)",
        "Policies and occupancies correspond one to one, and a mixture of occupancies is the "
        r"occupancy of $\pi_\alpha$.",
        "stationary-identities",
        "stationary-identities-proved",
        "theorem-1",
    ),
    row("Section 3", "Assumed: the features of different states differ.", "theorem-2"),
    row(
        "Assumption 2",
        "Leaky and parametric ReLU are strictly monotone, onto, and no sum of their own shifts.",
        "assumption-2",
        untested="The only activation tested is the leaky ReLU family.",
    ),
    row(
        "Assumption 3",
        "Assumed: the first layer has at least $2|S|$ neurons, and the widths decrease.",
        "theorem-2",
    ),
    row(
        "Theorem 2, Appendix A.2",
        "Superlevel sets in the space of weights are connected, by one path for all rewards. On "
        "it the return stays between its values at the ends.",
        "theorem-2",
    ),
    row(
        "Beyond the paper",
        "How far the condition on widths can be relaxed in Theorem 2, and where it cannot.",
        "slim-first-layer",
        "equal-widths",
        "wide-layers",
        "one-neuron-short",
        "theorem-2-limits",
    ),
    row(
        "Appendix A.2",
        r"$\psi_{inv}$ is a right inverse of softmax.",
        "softmax-inverse",
    ),
    row(
        "Proposition 1",
        "With features of full rank, superlevel sets in the space of weights are connected.",
        "proposition-1",
        "proposition-1-as-printed",
    ),
    row("Lemma 1", "The first layer can reach full rank with the output fixed.", "lemma-1"),
    row("Lemma 2", "One first layer of full rank can reach another likewise.", "lemma-2"),
    row(
        "Condition 1, Lemma 3, Appendix C.3",
        "With features of full rank, a continuous map $h$ gives a first layer for any output, and "
        "a network can reach its own image under $h$ with the policy fixed.",
        "lemma-3",
    ),
    row("Lemma 4", "Products and sums of connected sets of matrices are connected.", "lemma-4"),
    row(
        "Lemma 5",
        "With features of full rank, a network can reach weights of full rank, with the policy "
        "fixed.",
        "lemma-5",
        untested="The rank of the first layer is not tested, and no proof needs it.",
    ),
    row(
        "Beyond the paper",
        "Lemmas 3 and 5 need the hypotheses of the proof in which they stand.",
        "lemma-3-as-printed",
        "lemma-5-as-printed",
    ),
    row("Lemma 6", "The tall matrices of full column rank are connected.", "lemma-6"),
    row(
        "Theorem 3, (9)",
        "The minimax equality holds for functions convex in $y$ and equiconnected in $x$.",
        "theorem-3",
    ),
    row(
        "Corollary 1, (7), (8)",
        "The minimax equality holds for tabular policies against a convex set of rewards.",
        "corollary-1",
    ),
    row(
        "After Theorem 3",
        "$J_r$ is continuous in the policy and linear in the reward.",
        "stationary-identities",
        "reward-linearity",
        untested="Continuity is not tested apart: the claim writes it as a ratio of polynomials.",
    ),
    row("Corollary 2, (10)", "The minimax equality holds for neural policies.", "corollary-2"),
    row(
        "After Corollary 2",
        "So a Nash equilibrium exists, also among networks.",
        "corollary-1",
        "nash-remark-as-printed",
    ),
    row(
        "Section 4.2, (11)",
        "The attack is a convex quadratic program, and makes the target policy optimal.",
        "attack",
    ),
    row(
        "Section 4.2",
        "The target policy may perform arbitrarily badly under the true reward.",
        "bad-target",
    ),
    row(
        "Appendix D, (13), (23), (24)",
        "The rewards that the attack maps to a given one form a convex, compact set.",
        "appendix-d",
    ),
    row(
        "Section 4.2, (12), (14)",
        "The minimax equality holds for the defence against poisoning.",
        "poisoning-minimax",
    ),
    row(
        "Section 4.2",
        r"It holds for neural policies too, with a maximum over $\theta$.",
        "corollary-2",
        "nash-remark-as-printed",
    ),
    row(
        "Section 5",
        "LQR has connected level sets, and partially observable LQR does not.",
        untested="Quoted from other work, about continuous control.",
    ),
    row(
        "Section 5",
        "Open question: can partial observation disconnect a superlevel set?",
        "partial-observation",
        "theorem-1",
    ),
)

SOURCE = Source(
    "zeng2023",
    "Zeng, Doan and Romberg (2023)",
    "Connected Superlevel Set in (Deep) Reinforcement Learning and its Application to "
    "Minimax Theorems",
    "The only activation tested is the leaky ReLU family.",
    _STATEMENTS,
)
