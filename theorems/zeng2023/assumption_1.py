from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from operator import or_
from sys import maxsize

from superlevel import MDP, Evidence, claim, inputs
from superlevel.strategies import Choices, mdps
from superlevel.tabular import Ergodicity, ergodicity

from ._paper import PAPER

Graph = Sequence[int]  # for each state, its successors as bits


@claim(
    inputs(mdp=lambda choices: any_model(choices)),
    title="Deciding ergodicity",
    source=f"{PAPER}, Assumption 1",
    ours=True,
)
def assumption_1(evidence: Evidence, mdp: MDP) -> None:
    r"""The chain $P^\pi$ is irreducible and aperiodic for every policy $\pi$ exactly when it is for
    every deterministic one. Irreducibility fails exactly when some proper set of states has, in
    each member, an action that stays inside.

    Notes:
    The paper assumes this property and does not say how to decide it. The claim compares the
    library's decision, which the other claims use, with enumeration.
    """
    every, decided = list(graphs(mdp, range(1, mdp.actions + 1))), ergodicity(mdp)
    evidence.nontrivial(len(every) > 1)
    ergodic = all(map(is_primitive, every))
    evidence.conclude("the decision agrees with enumeration", decided.holds, "==", ergodic)
    deterministic = all(map(is_primitive, graphs(mdp, [1])))
    evidence.conclude("deterministic policies decide it", deterministic, "==", ergodic)

    closed, irreducible = decided.closed_set, ergodic or all(map(is_strongly_connected, every))
    evidence.conclude("only reducible models have a closed set", not closed, "==", irreducible)
    if closed:
        inside = sum(1 << s for s in closed)
        leaving = [s for s, a in closed.items() if successors(mdp, s, [a]) & ~inside]
        sides = "the number of its states that can be left", "none"
        evidence.conclude("the set is closed", len(leaving), "==", 0, sides=sides)
        sides = "the number of its states", "that of the model's"
        evidence.conclude("the set is proper", len(closed), "!=", mdp.states, sides=sides)
    elif not ergodic:
        graph = [successors(mdp, s, [a]) for s, a in enumerate(decided.periodic_policy or ())]
        zeros = zeros_in_a_high_power(graph)
        sides = "the number of zeros in a high power of its chain", "none"
        evidence.conclude("the policy given is periodic", zeros, "!=", 0, sides=sides)


def graphs(mdp: MDP, counts: Sequence[int]) -> Iterator[Graph]:
    """Of the policies that use one of these numbers of actions in each state, or all that it has.

    Whether a chain is irreducible or aperiodic depends only on which actions the policy uses.
    """
    rows = []
    for s, own in enumerate(mdp.available):
        sizes = {min(count, len(own)) for count in counts}
        rows.append({successors(mdp, s, used) for n in sizes for used in combinations(own, n)})
    return product(*rows)


def successors(mdp: MDP, state: int, actions: Sequence[int]) -> int:
    rows = [mdp.transitions[state][a] for a in actions]
    return sum(1 << t for t in range(mdp.states) if any(row[t] for row in rows))


def zeros_in_a_high_power(graph: Graph) -> int:
    """By Wielandt's bound, power (n - 1)^2 + 1 has none if any power has none."""
    for _ in range(((len(graph) - 1) ** 2).bit_length()):
        graph = [reduce(or_, (to for t, to in enumerate(graph) if row >> t & 1)) for row in graph]
    return sum(len(graph) - row.bit_count() for row in graph)


def is_primitive(graph: Graph) -> bool:
    """Irreducible and aperiodic."""
    return not zeros_in_a_high_power(graph)


def is_strongly_connected(graph: Graph) -> bool:
    return is_primitive([row | 1 << s for s, row in enumerate(graph)])


def any_model(choices: Choices) -> MDP:
    kinds = ("loopless", "sparse", "periodic", "any", "unichain", "multichain", "irreducible")
    if (kind := choices.pick("kind", kinds)) != "loopless":
        return choices.draw(
            mdps(kind=kind, min_states=2, max_states=4, min_actions=2, allow_unavailable=True)
        )
    state, action = ("state", choices.size("state", 3, 4)), ("action", choices.size("action", 2, 3))
    weights = choices.table("edge", (1, 0), state, action, state)
    for s, rows in enumerate(weights):
        for row in rows:
            row[s] = 0
            row[s - 1] += not any(row)
    return MDP.from_weights(weights)


def decided_by(test: Callable[[Graph], bool], actions: int = 1) -> Callable[[MDP], Ergodicity]:
    """The real witnesses, with the answer of a test of the policies that use so many actions."""
    return lambda mdp: replace(ergodicity(mdp), holds=all(map(test, graphs(mdp, [actions]))))


def has_a_loop(graph: Graph) -> bool:
    return is_strongly_connected(graph) and any(row >> s & 1 for s, row in enumerate(graph))


assumption_1.mutant("the uniform policy decides it", ergodicity=decided_by(is_primitive, maxsize))
assumption_1.mutant("irreducible implies aperiodic", ergodicity=decided_by(is_strongly_connected))
assumption_1.mutant("aperiodic needs a self-loop", ergodicity=decided_by(has_a_loop))
