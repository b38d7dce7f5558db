"""True lemmas that are quick to prove. Between them their proofs use every rule."""

from superlevel.notation import *


@lemma
def dominates(P: Transitions, r: ActionValues, pi: Policy, g: Discount):
    return value(P, r, pi, g) <= optimal_value(P, r, g)


@lemma
def cites(P: Transitions, r: Rewards, pi: Policy, g: Discount):
    return cite(dominates, P, r / 2, pi, g)


@lemma
def bounded(P: Transitions, r: Rewards, pi: Policy, g: Discount):
    V = value(P, r, pi, g)
    return V >= 0, 1 / (1 - g) >= V


@lemma
def bellman(P: Transitions, r: ActionValues, g: Discount):
    V = optimal_value(P, r, g)
    return max_action(r + g * P(V)) == V


@lemma
def contraction(P: Transitions, r: ActionValues, U: Values, V: Values, g: Discount):
    return norm(max_action(r + g * P(U)) - max_action(r + g * P(V))) <= g * norm(U - V)


@lemma
def singh_yee(P: Transitions, r: Rewards, U: Values, g: Discount):
    best, pi = optimal_value(P, r, g), greedy(r + g * P(U))
    return best - value(P, r, pi, g) <= 2 * g / (1 - g) * norm(U - best)


@lemma
def strictly_better(P: Transitions, r: Rewards, s: Rewards, pi: Policy, g: Discount):
    assume(r < s)
    return value(P, r, pi, g) < value(P, s, pi, g)


@lemma
def strictly_positive(pi: Policy, q: ActionValues, g: Discount):
    assume(g * q > 0)
    return pi(q) > 0


@lemma
def feasible(P: Transitions, r: Rewards, U: Values, g: Discount):
    assume(r + g * P(U) <= U)
    return optimal_value(P, r, g) <= U


@lemma
def flow(P: Transitions, pi: Policy, mu: Distribution, f: Values, g: Discount):
    d = occupancy(P, pi, mu, g)
    return d(f) == (1 - g) * mu(f) + g * d(pi(P(f)))


@lemma
def holder(P: Transitions, Q: Transitions, V: Values):
    return abs(P(V) - Q(V)) <= tv(P, Q) * span(V)


@lemma
def mixed(pi: Policy, other: Policy, x: Share):
    return tv(mix(pi, other, x), pi) == x * tv(pi, other)


@lemma
def nonexpansive(P: ErgodicTransitions, V: Values, pi: Policy):
    mu = stationary(P, pi)
    return mu(pi(P(V)) ** 2) <= mu(V**2)


@lemma
def odoni(P: ErgodicTransitions, r: ActionValues, h: Values):
    return optimal_gain(P, r) <= maximum(max_action(r + P(h)) - h)


@lemma
def centred(P: ErgodicTransitions, r: ActionValues, pi: Policy):
    return minimum(bias(P, r, pi)) <= 0, gain(P, r, pi) <= norm(r)


@lemma
def within_diameter(P: ErgodicTransitions, r: Rewards):
    return span(optimal_bias(P, r)) <= diameter(P)


@lemma
def arrives(P: ErgodicTransitions, pi: Policy, target: State):
    return hitting_time(P, pi, target) >= 0, probabilities(stationary(P, pi)) > 0


@lemma
def pinsker(pi: Policy, other: PositivePolicy):
    return tv(pi, other) <= sqrt(kl(pi, other) / 2)


@lemma
def soft_maximum(Q: ActionValues, pi: Policy):
    return pi(Q) + entropy(pi) <= log_sum_exp(Q)


@lemma
def reweighted(mu: Distribution, nu: PositiveDistribution, f: Values):
    return mu(f) == nu(density_ratio(mu, nu) * f)


@lemma
def pythagoras(F: Features, mu: PositiveDistribution, f: Values):
    return mu(projection(F, mu, f) ** 2) <= mu(f**2)


@lemma
def tangents(f: ActionValues, x: Discount):
    return exp(f) >= 1 + f, log(x) <= x - 1


@lemma
def squares(f: Values, q: ActionValues):
    return (f - q) ** 2 >= 0


@lemma
def conditioned(rho: PairDistribution, q: ActionValues, phi: Aggregation, f: Values):
    return rho(policy_of(rho)(q)) == rho(q), phi(phi(f)) == phi(f)


TRUTHS = {name: each.formula for name, each in dict(vars()).items() if hasattr(each, "formula")}
