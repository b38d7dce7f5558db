from fractions import Fraction

from superlevel import MDP, Assumption, Evidence, claim, connect, evaluate, gain
from superlevel.exact.numbers import Table
from superlevel.strategies import WEIGHTS, Choices, discounts, mdps, normalised, rationals
from superlevel.tabular import ergodicity, is_irreducible, mix, restart

from ._existence import constructed
from ._mixture import SHAPES, combination
from ._paper import PAPER
from ._paths import TWO_POLICIES

FULL_SUPPORT = Assumption(
    name="full-support",
    meaning="the initial distribution gives every state a positive probability",
    holds=lambda mdp: len(mdp.initial or ()) == mdp.states,
    instead={"mdp": lambda choices: any_model(choices, never_starts_in=-1)},
    expects="held",
)


@claim(
    TWO_POLICIES.replacing(
        mdp=lambda choices: any_model(choices),
        position=rationals("1/10", "9/10"),
        discount=discounts(),
    ),
    title="Theorem 1 with discounting",
    source=f"{PAPER}, the remark after Theorem 1",
    assumes=[FULL_SUPPORT],
)
def discounted_remark(
    evidence: Evidence,
    mdp: MDP,
    discount: Fraction,
    first: Table,
    second: Table,
    position: Fraction,
) -> None:
    r"""Under the kernel $\gamma P + (1-\gamma) \rho$, the average reward of a policy is
    $(1-\gamma) \langle \rho, V^\pi \rangle$. If the initial distribution $\rho$ has full support,
    that kernel makes every policy's chain irreducible and aperiodic (Assumption 1). So Theorem 1
    holds for the discounted objective of any finite model.

    Notes:
    The remark does not write the kernel out, so this is the usual one. If $\rho$ lacks full support
    it can break Assumption 1. The conclusion stays true: the certified path changes the states that
    an end never visits apart from the others.
    """
    changed, path = restart(mdp, discount), connect(mdp, first, second, discount)
    results = [evaluate(mdp, policy, discount) for policy in (first, second, path.at(position))]
    one, other, on_path = (result.value.average(mdp.initial or {}) for result in results)
    evidence.certify(results[0].certificate)
    evidence.certify(path.certificate)

    same = "the gain under the changed kernel is (1 - g) <rho, V>"
    evidence.conclude(same, gain(changed, first), "==", per_step(one, discount))
    if all(mdp.start):
        evidence.step("the changed kernel meets Assumption 1", bool(ergodicity(changed).holds))
    affine = "the discounted value is affine along Theorem 1's path"
    constructed(evidence, affine, on_path, "==", mix(one, other, path.share(position)))

    evidence.nontrivial(discount > 0 and one != other)
    evidence.hard("the model itself is not irreducible", not is_irreducible(mdp))


def per_step(value: Fraction, discount: Fraction) -> Fraction:
    return (1 - discount) * value


def any_model(choices: Choices, never_starts_in: int | None = None) -> MDP:
    kind = choices.pick("kind", ("any", "unichain", "multichain"))
    mdp = choices.draw(mdps(kind=kind, min_states=2, max_states=6))
    start = choices.table("start", WEIGHTS[1:], ("state", mdp.states))
    if never_starts_in is not None:
        start[never_starts_in] = 0
    return mdp.with_initial(normalised(start))


@discounted_remark.on_symbols
def identities(evidence: Evidence) -> None:
    """The stationary w of the changed chain solves w (I - g P) = (1 - g) sum(w) rho.

    Multiplying by V = (I - g P)^-1 r gives the identity between the two objectives.
    """
    from superlevel.tabular.symbolic import SymbolicModel

    for states, actions in SHAPES:
        model = SymbolicModel(states, actions, scalars=states)
        discount, *start = model.scalars
        start.append(1 - sum(start))
        (policy,) = model.policies
        chain = model.chain(policy)
        model.transitions = [
            combination(discount, rows, 1 - discount, [start] * actions)
            for rows in model.transitions
        ]
        weights = model.stationary(policy)
        residuals = [
            weights[t]
            - discount * sum(w * row[t] for w, row in zip(weights, chain, strict=True))
            - (1 - discount) * sum(weights) * start[t]
            for t in range(states)
        ]
        evidence.identity("stationary means discounted occupancy", residuals, shape=model.shape)


def restart_uniformly(mdp: MDP, discount: Fraction) -> MDP:
    return restart(mdp.with_initial([Fraction(1, mdp.states)] * mdp.states), discount)


discounted_remark.mutant("the factor 1 - g is left out", per_step=lambda value, _: value)
discounted_remark.mutant("the restart is uniform", restart=restart_uniformly)
discounted_remark.mutant("the discount is squared", restart=lambda mdp, g: restart(mdp, g**2))
