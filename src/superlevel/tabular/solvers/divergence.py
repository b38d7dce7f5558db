"""The loop that makes a total reward infinite, or leaves it with no meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.graphs import closed_components
from superlevel.exact.numbers import Vector, scaled
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers.certificates import stated_problem
from superlevel.tabular.solvers.question import Question

_SHOWN = 8


@dataclass(frozen=True)
class Loop:
    """From `start`, a policy may enter this recurrent class, and then never leaves it."""

    start: int
    states: tuple[int, ...]
    actions: tuple[int, ...] | None  # per state of the class; None if the policy was given
    sign: int  # of the average reward in the class

    def told(self, mdp: MDP) -> str:
        steps = [_state_name(mdp, s) for s in self.states[:_SHOWN]]
        if self.actions is not None and mdp.actions > 1:
            names = mdp.action_names or range(mdp.actions)
            steps = [f"{s} (action {names[a]})" for s, a in zip(steps, self.actions, strict=False)]
        rest = len(self.states) - _SHOWN
        listed = ", ".join(steps) + f" and {rest:,} more" * (rest > 0)
        average = {1: "is positive", -1: "is negative", 0: "is 0 but the sum never settles"}
        where = f"state{'s' * (len(self.states) > 1)} {listed}"
        return f"stay for ever in {where}, where the average reward {average[self.sign]}"


class NoTotal(InputError):
    """The total reward has no meaning. `certificate` shows this for a policy with `loops`."""

    certificate: Certificate
    loops: tuple[Loop, ...]


def _state_name(mdp: MDP, s: int) -> str:
    if s >= mdp.states - mdp.added_states:
        return "end"
    return mdp.state_names[s][:80] if mdp.state_names else str(s)


def find_loop(
    question: Question, policy: list[int], start: int, among: Sequence[bool], sign: int
) -> Loop:
    """A recurrent class among these states that the policy reaches."""
    rows = question.arrays().chain(policy).rows
    place, reached = {start: 0}, [start]
    for s in reached:
        for t in rows[s]:
            if t not in place:
                place[t] = len(reached)
                reached.append(t)
    classes = closed_components([[place[t] for t in rows[s]] for s in reached])
    members = sorted(reached[i] for i in next(c for c in classes if among[reached[c[0]]]))
    actions = (
        None if question.chain else tuple(int(question.mdp.action[policy[s]]) for s in members)
    )
    return Loop(start, tuple(members), actions, sign)


def no_total(
    question: Question, policy: list[int], state: int, places: list[list[bool]], potential: Vector
) -> NoTotal:
    """From `state` the policy may enter a loop that oscillates, or ones that gain and lose.

    `places` has, for each loop, states among which a recurrent class is reached.
    """
    mdp, sign = question.mdp, question.sign
    signs = [0] if len(places) == 1 else [sign, -sign]
    loops = [find_loop(question, policy, state, *each) for each in zip(places, signs, strict=True)]
    loops.sort(key=lambda loop: -loop.sign)
    problem = stated_problem(question)
    if problem.pop("objective", None):
        taken = set(policy)
        problem["policy"] = [int(choice in taken) for choice in range(mdp.choices)]
    witness = {
        "state": state,
        "loops": [loop.states[0] for loop in loops],
        "denominator": potential[1] * mdp.reward_denominator,
        "potential": scaled(potential[0], sign),
    }
    ways = ", and it may ".join(loop.told(mdp) for loop in loops)
    if not question.chain and len(loops) == 1:
        ways += "; and every policy that ends does worse than 0"
    error = NoTotal(
        f"the total reward has no meaning in state {_state_name(mdp, state)}:"
        f" {'the' if question.chain else 'a'} policy may {ways}. A discount or a horizon gives a"
        " finite sum, and so may a goal to stop at"
    )
    error.loops = tuple(loops)
    error.certificate = Certificate("value/no-total", problem, witness).checked()
    return error
