from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from operator import mul

from flint import fmpq_mat

from superlevel import MDP, Evidence, claim, evaluate, inputs, occupancy, stationary
from superlevel.assumptions import aperiodic, irreducible
from superlevel.exact.numbers import Table, dot, to_flint
from superlevel.strategies import policies, rationals
from superlevel.tabular import mix

from ._mixture import SHAPES, combination
from ._models import ERGODIC, PERIODIC_MODELS, UNICHAIN_MODELS, models, mostly_large
from ._paper import PAPER
from ._paths import second_policy


@claim(
    inputs(
        mdp=models(ERGODIC, mostly_large(5, least=1)),
        policy=policies,
        other=lambda choices, mdp: second_policy(choices, mdp, "any"),
        share=rationals("1/10", "9/10"),
        steps=lambda choices: choices.pick("steps", (1, 2, 3, 5, 8)),
    ),
    title="Stationary distributions and the average reward",
    source=f"{PAPER}, section 2 and equations 1, 2, 15 and 16",
    assumes=[irreducible("refuted", UNICHAIN_MODELS), aperiodic("held", PERIODIC_MODELS)],
)
def stationary_identities(
    evidence: Evidence, mdp: MDP, policy: Table, other: Table, share: Fraction, steps: int
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1). Then
    $\mu_\pi = P^\pi \mu_\pi$ has one solution, bounded away from 0 uniformly in $\pi$. The policy
    and its occupancy $\hat{\mu}_\pi(s,a) = \mu_\pi(s) \pi(a|s)$ determine each other, a mixture of
    two occupancies is stationary too, and the long-run average reward is
    $J_r(\pi) = \langle r, \hat{\mu}_\pi \rangle$.

    Notes:
    The limit is checked for expected rewards. That single trajectories converge too is the ergodic
    theorem, which is not checked here.
    """
    # The library proposes a distribution and a bias, which are tested against the definitions.
    P, pairs = chain(mdp, policy), occupancy(mdp, policy)
    mu = marginal(pairs)
    evidence.conclude("mu sums to 1", sum(mu), "==", 1)
    evidence.conclude("mu is not negative", min(mu), ">=", 0)
    evidence.conclude("mu = P mu", P * column(mu), "==", column(mu))
    evidence.conclude("mu is unique", (P**0 - P).rank(), "==", mdp.states - 1)
    products = [[m * p for p in row] for m, row in zip(mu, policy, strict=True)]
    evidence.conclude("equation 2", pairs, "==", products)

    corners = [stationary(mdp, actions) for actions in product(*mdp.available)]
    floor = list(map(min, zip(*(corner.distributions[0] for corner in corners), strict=True)))
    above = all(m >= least for m, least in zip(mu, floor, strict=True))
    evidence.step("a deterministic policy visits each state least", above)
    bounded = "the stationary distribution is bounded away from 0"
    sides = "the least probability of any state under any policy", "that of an unvisited state"
    if not evidence.conclude(bounded, min(floor), ">", 0, sides=sides):
        evidence.certify(next(c for c in corners if 0 in c.distributions[0]).certificate)
        return

    evidence.conclude("equation 15", conditional(pairs), "==", policy)
    mixed, between = mixture(mdp, policy, other, share)
    evidence.conclude("equation 16", chain(mdp, between) * mixed, "==", mixed)

    # A limit cannot be computed. So the one that defines J is checked as an identity with an error
    # term, which the span of the bias bounds for every K.
    result, J = evaluate(mdp, policy), sum(map(dot, pairs, mdp.rewards), Fraction())
    evidence.certify(stationary(mdp, policy).certificate)
    evidence.certify(result.certificate)
    evidence.conclude("J = <r, occupancy> from every start", result.value, "==", [J] * mdp.states)
    r = column(dot(shares, row) - J for shares, row in zip(policy, mdp.rewards, strict=True))
    excess = sum((ahead(P, k, r) for k in range(1, steps)), r)
    error = error_term(P, steps, column(result.bias or ()))
    evidence.conclude("K rewards sum to K J + h - P^K h", excess, "==", error)

    evidence.nontrivial(mdp.states > 1 and policy != other)
    sparse = not all(p for s, a in mdp.pairs for p in mdp.transitions[s][a])
    evidence.hard("some transitions have probability 0", sparse)


def chain(mdp: MDP, policy: Table) -> fmpq_mat:
    """Equation 1, with a column for each present state."""
    rows = [
        [to_flint(dot(shares, arrivals)) for arrivals in zip(*kernel, strict=True)]
        for shares, kernel in zip(policy, mdp.transitions, strict=True)
    ]
    return fmpq_mat(rows).transpose()


def column(values: Iterable[Fraction]) -> fmpq_mat:
    return fmpq_mat([[to_flint(value)] for value in values])


def marginal(pairs: Table) -> Sequence[Fraction]:
    return [sum(row, Fraction()) for row in pairs]


def conditional(pairs: Table) -> Table:
    """Equation 15."""
    return tuple(tuple(entry / sum(row) for entry in row) for row in pairs)


def mixture(mdp: MDP, policy: Table, other: Table, share: Fraction) -> tuple[fmpq_mat, Table]:
    """The mixture of the two occupancies, as a distribution of states and a policy."""
    mixed = mix(occupancy(mdp, policy), occupancy(mdp, other), share)
    return column(marginal(mixed)), conditional(mixed)


def ahead(P: fmpq_mat, steps: int, values: fmpq_mat) -> fmpq_mat:
    """The expected values that many steps on, from each state."""
    return P.transpose() ** steps * values


def error_term(P: fmpq_mat, steps: int, h: fmpq_mat) -> fmpq_mat:
    return h - ahead(P, steps, h)


@stationary_identities.on_symbols
def identities(evidence: Evidence) -> None:
    """With w the principal minors of I - P, and Z their sum, mu = w / Z wherever Z is not 0."""
    from superlevel.tabular.symbolic import SymbolicModel

    for shape in (*SHAPES, (3, 3)):
        model = SymbolicModel(*shape, policies=2, scalars=2)
        identity = partial(evidence.identity, shape=model.shape)
        policy, (a, b) = model.policies[0], model.scalars
        weights, (pairs, others) = model.stationary(policy), map(model.occupancy, model.policies)
        identity("w = P w", model.imbalance(pairs))
        identity("equation 15", [sum(row) - w for row, w in zip(pairs, weights, strict=True)])
        identity("equation 16", model.imbalance(combination(a, pairs, b, others)))
        # Cramer's rule for (I - P) h + J = r with the last entry of h at 0. Its matrix is also
        # that of the balance equations with the sum of mu.
        kept = [row[:-1] for row in model.laplacian(policy)]
        determinant = model.determinant([[*row, model.ring.one] for row in kept])
        identity("mu is unique unless Z = 0", [determinant - sum(weights)])
        earned = [sum(map(mul, *rows)) for rows in zip(policy, model.rewards, strict=True)]
        gain = model.determinant([[*row, r] for row, r in zip(kept, earned, strict=True)])
        mean = sum(map(mul, weights, earned))
        identity("the J of Poisson's equation is <r, occupancy>", [gain - mean])


def straight(mdp: MDP, policy: Table, other: Table, share: Fraction) -> tuple[fmpq_mat, Table]:
    return mixture(mdp, policy, other, share)[0], mix(policy, other, share)


stationary_identities.mutant(
    "the chain is transposed", chain=lambda mdp, policy: chain(mdp, policy).transpose()
)
stationary_identities.mutant("mu is linear in the policy", mixture=straight)
stationary_identities.mutant("K rewards sum to K J exactly", error_term=lambda P, steps, h: 0 * h)
