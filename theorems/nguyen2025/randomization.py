from fractions import Fraction

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.episodic import Episode, History, Layout
from superlevel.exact.numbers import Table
from superlevel.strategies import normalised

from ._inputs import count
from ._instances import SOURCE

# The adversary knows the algorithm, so it can work out the learner's policies before the run.
# Every sequence of actions comes from some deterministic learner.
POLICIES = inputs(
    _A=count("action", 2, 4),
    _T=count("episode", 1, 10),
    _weights=lambda choices, _A, _T: [
        [int(a == played) for a in range(_A)]
        for played in choices.table("played", range(_A), ("episode", _T))
    ],
    policies=lambda _weights: tuple(map(normalised, _weights)),
)
DETERMINISTIC = Assumption(
    name="deterministic",
    meaning="the learner puts all its weight on one action",
    holds=lambda policies: all(max(policy) == 1 for policy in policies),
    instead={
        "_weights": lambda choices, _A, _T: choices.table(
            "weight", range(4), ("episode", _T), ("action", _A)
        )
    },
    expects="refuted",
)


@claim(
    POLICIES,
    title="Adversarial losses force a randomised policy",
    source=f"{SOURCE}, adversarial MDPs",
    assumes=[DETERMINISTIC],
)
def randomization(evidence: Evidence, policies: Table) -> None:
    r"""With $H = 1$, a loss of 1 on the learner's likeliest action in each episode gives a
    deterministic learner a regret of at least $T (1 - 1/A) \ge T/2$.
    """
    T, A = len(policies), len(policies[0])
    layout = Layout((1, 1), A)
    losses = [layout.policy([punished(policies, t)]) for t in range(T)]
    episodes = (Episode(layout.kernel([]), losses[t], (policies[t],)) for t in range(T))
    history = History(layout, tuple(episodes))
    what, sides = "the adversary forces linear regret", ("the regret", "the regret to be forced")
    evidence.conclude(what, history.regret, ">=", forced(T, A), sides=sides)
    evidence.certify(history.certificate())
    evidence.nontrivial(len(set(policies)) > 1)
    evidence.classify(f"{A} actions")


def punished(policies: Table, t: int) -> int:
    return policies[t].index(max(policies[t]))


def forced(T: int, A: int) -> Fraction:
    return T * (1 - Fraction(1, A))


randomization.mutant("the regret is the whole of T", forced=lambda T, A: T)
randomization.mutant(
    "the adversary punishes the previous action",
    punished=lambda policies, t: punished(policies, t - 1),
)
