from collections.abc import Callable, Iterator
from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.episodic import (
    History,
    ValueFunctions,
    backward,
    evaluate,
    inner,
    occupancy,
    optimal_values,
)
from superlevel.strategies import histories

from ._formulas import Vector
from ._instances import SOURCE, symbolic_cases


@claim(
    histories(max_episodes=1),
    title="The Bellman equations of a policy",
    source=f"{SOURCE}, the model",
)
def bellman(evidence: Evidence, history: History) -> None:
    r"""$Q(s,a) = \ell(s,a) + \mathbb{E}_{s' \sim P(s,a)} V(s')$ and $V(s) = \langle \pi(s), Q(s)
    \rangle$ give the expected loss of $\pi$ from $s$ to the end of the episode.

    Notes:
    The summary says that these are sometimes called the Bellman-optimality equations. That name
    usually means the form with a minimum. These hold for every policy: with $H = 1$ and losses 0
    and 1, the uniform policy satisfies them with $V = 1/2$, and the optimum is 0.
    """
    layout, (kernel, losses, policy, _, _) = history.layout, history.episodes[0]
    v = evaluate(layout, kernel, losses, policy).v
    evidence.conclude("the recursion gives the sum over paths", v, "==", expected_losses(history))
    weighted = sum(map(inner, occupancy(layout, kernel, policy), losses))
    evidence.conclude("V(s_0) weighs losses by occupancy", v[0], "==", weighted)
    best = optimal_values(layout, kernel, losses).v[0]
    evidence.step("the recursion with a minimum is no higher", best, "<=", v[0])
    evidence.nontrivial(layout.horizon > 1 and v[0] > 0)
    evidence.classify("the policy is optimal" if best == v[0] else "the policy is not optimal")


def expected_losses(history: History) -> list[Fraction]:
    layout, (kernel, losses, policy, _, _) = history.layout, history.episodes[0]

    def paths(s: int) -> Iterator[tuple[Fraction, Fraction]]:
        """The probability and the loss of every path from a state to the end."""
        if s == layout.states - 1:
            yield Fraction(1), Fraction()
            return
        for j, successor in enumerate(layout.successors(s)):
            for chance, loss in paths(successor):
                for a, p in enumerate(policy[s]):
                    if step := p * kernel[s][a][j]:
                        yield step * chance, losses[s][a] + loss

    return [sum((p * loss for p, loss in paths(s)), Fraction()) for s in range(layout.states)]


@bellman.on_symbols
def identities(evidence: Evidence) -> None:
    for shape, history, _, _ in symbolic_cases():
        v = evaluate(history.layout, *history.episodes[0][:3]).v
        residuals = [x - y for x, y in zip(v, expected_losses(history), strict=True)][:-1]
        evidence.identity("the recursion gives the sum over paths", residuals, shape=shape)


def with_v(rule: Callable[[Vector, Vector], Fraction]) -> Callable[..., ValueFunctions]:
    """`evaluate`, with V(s) = rule(pi(s), Q(s))."""
    return lambda layout, P, losses, pi: backward(layout, P, losses, lambda s, q: rule(pi[s], q))


bellman.mutant(
    "V takes the least Q, as in an optimality equation", evaluate=with_v(lambda _, q: min(q))
)
bellman.mutant("V averages Q evenly", evaluate=with_v(lambda _, q: sum(q) / Fraction(len(q))))
bellman.mutant("V follows the likeliest action", evaluate=with_v(lambda p, q: q[p.index(max(p))]))
