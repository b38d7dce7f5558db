from collections.abc import Sequence
from fractions import Fraction

from superlevel import Evidence, claim, inputs
from superlevel.episodic import Episode, History, Kernel, Layout
from superlevel.strategies import episode_kernels, layouts

from ._formulas import corruption_from, mean_kernel
from ._inputs import any_kernel
from ._instances import FORK, SOURCE, TO_X, TO_Y, cycling

MIXTURE = FORK, (TO_X, TO_Y), FORK.kernel([[["1/3", "2/3"]] * 2])
CYCLES = cycling(Layout((1, 3, 3, 1), 2), 6), cycling(Layout((1, 4, 2, 1), 1), 2)


@claim(
    inputs(
        layout=layouts(min_horizon=2, max_horizon=3, max_actions=2),
        kernels=lambda choices, layout: episode_kernels(layout, choices.size("episode", 2, 5)),
        rival=any_kernel,
    ),
    given=[MIXTURE, *CYCLES],
    title="The corruption level",
    source=f"{SOURCE}, the definition of the corruption level",
)
def corruption_level(
    evidence: Evidence, layout: Layout, kernels: Sequence[Kernel], rival: Kernel
) -> None:
    r"""$C^P = \min_P \sum_t \sum_h \max_{s \in S_h, a} \|P_t(s,a) - P(s,a)\|_1$ is attained, is 0
    just when the kernel never changes, and is at most $2T \sum_h (1 - 1/\min(T, |S_{h+1}|))$, which
    kernels that cycle through the states reach. A kernel that is used in at least half of the
    episodes attains it.

    Notes:
    The summary speaks of the minimiser, but there may be many: if one episode goes to $x$ and one
    to $y$, every mixture costs 2. So $Q^P$ and the ERROR terms depend on a choice, which each
    certificate records.

    The summary says that $C^P$ ranges from 0 to order $T$. The exact cap is ours.
    """
    history = History(layout, tuple(Episode(P, layout.zeros, layout.policy()) for P in kernels))
    evidence.certify(history.corruption.certificate)
    C, T = history.corruption.value, len(kernels)
    attained, rivals = (corruption_from(history, P) for P in (minimiser(history), rival))
    evidence.conclude("the reference attains C^P", attained, "==", C)
    evidence.conclude("no rival costs less", C, "<=", rivals)
    if (layout, kernels, rival) == MIXTURE:
        evidence.conclude("a second kernel attains it too", rivals, "==", C)

    changing = len(set(kernels)) > 1
    evidence.conclude("C^P is 0 just if no kernel changes", C, ">" if changing else "==", 0)
    cap = 2 * T * sum(1 - Fraction(1, min(T, size)) for size in layout.layers[1:])
    cycles = (layout, kernels, rival) in CYCLES
    evidence.conclude("C^P is within its cap", C, "==" if cycles else "<=", cap)
    common = commonest(history)
    if majority := 2 * kernels.count(common) >= T:
        cost = corruption_from(history, common)
        evidence.conclude("a kernel of half the episodes attains it", cost, "==", C)
    evidence.nontrivial(C > 0)
    evidence.classify("one kernel has half the episodes" if majority else "no kernel has half")


def minimiser(history: History) -> Kernel:
    return history.corruption.reference


def commonest(history: History) -> Kernel:
    kernels = [episode.kernel for episode in history.episodes]
    return max(kernels, key=kernels.count)


corruption_level.mutant("the mean kernel attains C^P", minimiser=mean_kernel)
corruption_level.mutant("the commonest kernel attains C^P", minimiser=commonest)
corruption_level.mutant(
    "C^P is the distance from the first kernel",
    minimiser=lambda history: history.episodes[0].kernel,
)
