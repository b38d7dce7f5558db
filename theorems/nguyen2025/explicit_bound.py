from flint import arb

from superlevel import Evidence, claim, inputs
from superlevel.episodic import Layout
from superlevel.strategies import layouts

from ._formulas import scaling, sum_of
from ._inputs import one_of
from ._instances import OURS

BANDIT = Layout((1, 1), 16)


@claim(
    inputs(
        layout=layouts(max_horizon=12, max_width=16, max_actions=16),
        T=lambda choices: 2 ** choices.size("doubling", 0, 60),
        G=lambda choices, T: choices.pick("guess", (0, 1, T.bit_length() ** 2, T)),
        confidence=one_of("confidence", 20, 2, 1000, 10**9),  # 1 / delta
    ),
    given=[{"layout": BANDIT, "T": T, "G": G} for T, G in ((2**40, 0), (2**40, 2**40), (16, 0))],
    title="Theorem 1 with explicit constants, for a reconstruction",
    source=OURS,
    ours=True,
)
def explicit_bound(
    evidence: Evidence, layout: Layout, T: int, G: int, confidence: int = 20
) -> None:
    r"""Let $L = \Lambda + \ln A$, $\theta = 1/H$, $\eta = \min(1/(3H^3), \sqrt{L/(4NH(A+3H^2)T)})$
    and $\gamma = \eta H$. Let $\rho$ be the least power of two that reaches $3 \eta H^3$, and $J =
    1 + \log_2(1/\rho)$. These settings satisfy STEP, and what L9 to L12 allow for $U$ is at most $a
    \sqrt{T} + b G + c$, where $a = 6 \sqrt{N H^3 (A + 3H^2) L} + 39 N H \sqrt{n N A H \ell}$, $b =
    H + H^2/4 + 3NH (J + H + 3.2 \, n N A \ln T)$ and $c = H + 4.5 H^4 L + 3NH (2J + 3.2 (H \Lambda
    + N A + 4 n N A \ell \ln T))$.

    Notes:
    So the certified learner with these settings has $R_T \le a \sqrt{T} + b G + c$ with probability
    at least $1 - \delta$. That is our theorem about our reconstruction, on the written proof in the
    manual. This claim tests the proof's last step. The symbols are those of regret-bound; $n$ is
    the widest layer, and $\ell = \ln(6ET/\delta)$ for a kernel with $E$ entries before its last
    layer.

    The source's Theorem 1 gives $\tilde{O}(H^4 + A S H^6 + S H^2 \sqrt{AT} + S A H^2 C^P)$. For
    equal layers and $G = C^P$, and up to logarithms, ours is weaker by a factor $n$ in $a$, $n^2$
    in $b$, and at most $n^2$ in $c$.

    The constants are large. On the fork, a model of two steps with three states, the bound is above
    the largest possible regret at $T = 2^{24}$, and about half of it at $T = 2^{26}$. The bound $U$
    of one run says something far sooner.
    """
    H, A, N, n = layout.horizon, layout.actions, layout.states - 1, max(layout.layers)
    E = max(1, layout.entries - A * layout.layers[-2])
    Lambda, ell = arb(3 * N * (A + 1) * confidence).log(), arb(6 * E * T * confidence).log()
    L, ln_T, theta = Lambda + arb(A).log(), arb(T).log(), 1 / arb(H)
    balanced = (L / (4 * N * H * (A + 3 * H**2) * T)).sqrt()
    eta = balanced.min(1 / arb(3 * H**3))
    J = next(j for j in range(1, 99) if 3 * balanced * H**3 * 2**j > 1)
    gamma, rho = eta * H, arb(2) ** (1 - J)
    step = eta * (1 + theta) ** (H - 1) * (1 + 1 / rho) * (H * (H - 1) // 2)
    evidence.conclude("the settings satisfy STEP", step, "<=", theta)

    # U, with the sum of W_t(s_0) replaced by what L9 to L12 allow for it.
    sizes = N * A + 4 * (n * N * A * H * T * ell).sqrt() + n * N * A * (4 * ell + G) * ln_T
    gaps = H * G + 16 * (sizes + H * Lambda) / 5  # the sum of up - dn, in any one state
    steps_left = [H - h for h in layout.layer_of]
    price = sum(k * (T * (rho + A * (gamma + eta * k)) + gaps + (G + 2) * J) for k in steps_left)
    U = (H - 1 + H**2 // 4) * G + H * (L / eta + 1) + H * (H + 1) * Lambda / (4 * gamma)
    U += (1 + theta) ** H * price

    a = 6 * (N * H**3 * (A + 3 * H**2) * L).sqrt() + 39 * N * H * (n * N * A * H * ell).sqrt()
    b = H + arb(H**2) / 4 + 3 * N * H * (J + H + 16 * n * N * A * ln_T / 5)
    c = H + 9 * H**4 * L / 2
    c += 3 * N * H * (2 * J + 16 * (H * Lambda + N * A + 4 * n * N * A * ell * ln_T) / 5)
    bound = sum_of(root=a * arb(T).sqrt(), corruption=b * G, constant=c)
    what = "what the lemmas allow for U is within the explicit bound"
    evidence.conclude(what, U, "<=", bound, sides=("what the lemmas allow", "the explicit bound"))
    evidence.classify("the rate is at its cap" if J == 1 else "the rate is well below it")


explicit_bound.mutant("the square-root term is halved", sum_of=scaling(root=arb(1) / 2))
explicit_bound.mutant("the corruption term is halved", sum_of=scaling(corruption=arb(1) / 2))
explicit_bound.mutant("the constant term is left out", sum_of=scaling(constant=0))
