"""A short description of a model's structure. Unlike the values, it carries no certificate."""

from dataclasses import dataclass

from superlevel.exact.graphs import components
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers import routes
from superlevel.wording import counted


@dataclass(frozen=True)
class Outline:
    """An end component is a maximal set of states within which some policy moves for ever."""

    states: int
    choices: int
    transitions: int
    end_components: int
    transient_states: int  # those that every policy leaves for good
    added_states: int

    @property
    def kind(self) -> str:
        if self.end_components > 1:
            return "multichain"
        if self.choices == self.states:
            return "unichain" if self.transient_states else "irreducible"
        return "weakly communicating" if self.transient_states else "communicating"

    def __str__(self) -> str:
        chain = self.choices == self.states
        size = counted(self.states - self.added_states, "state")
        if self.added_states:
            size += f" (and {self.added_states} added)"
        if not chain:
            size += f", {counted(self.choices, 'choice')}"
        parts = []
        if self.end_components > 1:
            noun = "recurrent classes" if chain else "end components"
            parts.append(f"{self.end_components:,} {noun}")
        if self.transient_states:
            parts.append(counted(self.transient_states, "transient state"))
        detail = f", with {' and '.join(parts)}" if parts else ""
        return f"{size}, {counted(self.transitions, 'transition')}; {self.kind}{detail}"


def outline(mdp: MDP) -> Outline:
    numbers = _in_lists(mdp) if mdp.states <= routes.SMALL_MODEL else _in_arrays(mdp)
    transient = mdp.states - len(numbers)
    sizes = mdp.states, mdp.choices, mdp.entries
    return Outline(*sizes, len(set(numbers)), transient, mdp.added_states)


def _in_arrays(mdp: MDP) -> list[int]:
    """For each state that is in an end component, that component's number."""
    from superlevel.tabular.solvers.end_components import end_components
    from superlevel.tabular.solvers.sparse import Sparse

    model = Sparse.of(mdp, 1)
    internal, rank = end_components(model)
    numbers: list[int] = rank[model.owners(internal)].tolist()
    return numbers


def _in_lists(mdp: MDP) -> list[int]:
    """The same with no NumPy, whose import would be much of the command's time."""
    kept = [(s, row) for (s, _), row in zip(mdp.pairs, mdp.rows, strict=True)]
    while True:
        onward: list[set[int]] = [set() for _ in range(mdp.states)]
        for s, row in kept:
            onward[s].update(row)
        number = {s: k for k, members in enumerate(components(onward)) for s in members}
        staying = [(s, row) for s, row in kept if all(number[t] == number[s] for t in row)]
        if len(staying) == len(kept):
            return [number[s] for s in range(mdp.states) if onward[s]]
        kept = staying
