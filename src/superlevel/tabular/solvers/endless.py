"""The loop that makes a total reward infinite, or leaves it with no meaning."""

from dataclasses import dataclass

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.tabular.model import MDP

_SHOWN = 8


@dataclass(frozen=True)
class Loop:
    """From `start`, a policy may enter this recurrent class, and then never leaves it."""

    start: int
    states: tuple[int, ...]
    actions: tuple[int, ...] | None  # per state of the class; None if the policy was given
    sign: int  # of the average reward in the class

    def told(self, mdp: MDP) -> str:
        steps = [state_name(mdp, s) for s in self.states[:_SHOWN]]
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


def state_name(mdp: MDP, s: int) -> str:
    if s >= mdp.states - mdp.added_states:
        return "end"
    return mdp.state_names[s][:80] if mdp.state_names else str(s)
