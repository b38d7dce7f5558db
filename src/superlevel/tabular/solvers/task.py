"""One question about one model: the solver that suits it, and the certificate of its answer.

Small models go straight to exact arithmetic. Large ones start from a guess in floats, and only
they import SciPy. A small model's gain or discounted value needs no NumPy either.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from superlevel.certificate import Certificate
from superlevel.exact.effort import report
from superlevel.exact.numbers import over_one_denominator
from superlevel.tabular.evaluation import Chain, Witness, scaled
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers import iteration
from superlevel.tabular.solvers.criteria import Criterion
from superlevel.tabular.solvers.endless import Loop, NoTotal, state_name
from superlevel.tabular.solvers.iteration import Listed, best_gain, best_total

if TYPE_CHECKING:
    from superlevel.tabular.solvers.sparse import Sparse
    from superlevel.tabular.solvers.total_reward import Divergent


@dataclass(frozen=True, repr=False, eq=False)
class Task:
    """To maximise `sign` times the rewards, over the model's choices or along a given chain."""

    mdp: MDP
    criterion: Criterion
    sign: int
    goal: dict[str, Any]
    given: Chain | None = None

    def arrays(self) -> "Sparse":
        from superlevel.tabular.solvers.sparse import Sparse

        model = Sparse.of_chain(self.given) if self.given else Sparse.of(self.mdp, self.sign)
        return model.ending_at(self.criterion.until) if self.criterion.until else model

    def options(self) -> "Listed | Sparse":
        if self.mdp.states > iteration.SMALL_MODEL:
            return self.arrays()
        return Listed.of_chain(self.given) if self.given else Listed.of(self.mdp, self.sign)

    def witness(self, width: Fraction | None) -> Witness:
        room = None if width is None else width * self.mdp.reward_denominator
        discount, horizon = self.criterion.discount, self.criterion.horizon
        if horizon is not None:
            from superlevel.tabular.solvers.finite_horizon import backward_induction

            factor = Fraction(1) if discount is None else discount
            return backward_induction(self.arrays(), horizon, factor, room)
        if room is not None and self.mdp.states > iteration.SMALL_MODEL:
            from superlevel.tabular.solvers.enclosing import Stalled

            with suppress(Stalled):
                return self._optimise(room)
            report("floats cannot reach this width, so solving exactly")
        return self._optimise(None)

    def _optimise(self, width: Fraction | None) -> Witness:
        discount = self.criterion.discount
        if self.criterion.kind == "total":
            from superlevel.tabular.solvers.total_reward import Divergent, optimise_total

            try:
                return optimise_total(self.arrays(), width)
            except Divergent as found:
                raise self._no_total(found) from None
        options = self.options()
        if not isinstance(options, Listed):
            from superlevel.tabular.solvers.decomposition import optimise

            return optimise(options, discount, width)
        policy = options.greedy()
        if discount is None:
            gain, potential, denominator = best_gain(options, policy)
            return Witness(policy, gain, gain, denominator, potential)
        value, denominator = best_total(options, policy, discount)
        return Witness(policy, value, value, denominator)

    def bounds(self, found: Witness) -> tuple[list[int], list[int]]:
        """Lower and upper numerators, for the model's own rewards."""
        low = scaled(found.lower, self.sign)
        high = low if found.upper is found.lower else scaled(found.upper, self.sign)
        return (low, high) if self.sign > 0 else (high, low)

    def _problem(self) -> dict[str, Any]:
        stated = {"model": self.mdp.model_document(), "rewards": self.mdp.rewards_document()}
        return stated | self.goal | self.criterion.document()

    def certificate(self, found: Witness, offset: list[int] | None = None) -> Certificate:
        mdp, problem = self.mdp, self._problem()
        if mdp.initial is not None:
            weights, total = over_one_denominator(mdp.initial.values())
            start = [0] * mdp.states
            for s, weight in zip(mdp.initial, weights, strict=True):
                start[s] = weight
            problem["initial"] = {"numerators": start, "denominator": total}
        low, high = self.bounds(found)
        vectors = {"value": low} if low is high else {"lower": low, "upper": high}
        for name, listed in ("potential", found.potential), ("offset", offset):
            if listed is not None:
                vectors[name] = scaled(listed, self.sign)
        witness: dict[str, Any] = {"denominator": found.denominator * mdp.reward_denominator}
        witness |= {name: v[:1] if v.count(v[0]) == len(v) else v for name, v in vectors.items()}
        others = {
            "policy": None if self.given else found.policy,
            "changes": [{"step": step, "choices": new} for step, new in found.changes or ()],
            "infinity": found.infinity and scaled(found.infinity, self.sign),
            "rank": found.rank,
            "policy_rank": found.policy_rank,
        }
        witness |= {name: listed for name, listed in others.items() if listed}
        report("checking the certificate")
        return Certificate(f"value/{self.criterion.kind}", problem, witness).checked()

    def loop(self, policy: list[int], start: int, among: Sequence[bool], sign: int) -> Loop:
        from superlevel.tabular.solvers.loops import find_loop

        named = None if self.given else self.mdp
        return find_loop(named, self.arrays(), policy, start, among, sign)

    def _no_total(self, found: "Divergent") -> NoTotal:
        mdp, policy = self.mdp, found.policy.tolist()
        signs = [0] if len(found.places) == 1 else [self.sign, -self.sign]
        loops = [
            self.loop(policy, found.state, among.tolist(), sign)
            for among, sign in zip(found.places, signs, strict=True)
        ]
        loops.sort(key=lambda loop: -loop.sign)
        problem = self._problem()
        if problem.pop("objective", None):
            taken = set(policy)
            problem["policy"] = [int(choice in taken) for choice in range(mdp.choices)]
        witness = {
            "state": found.state,
            "loops": [loop.states[0] for loop in loops],
            "denominator": found.loops.denominator * mdp.reward_denominator,
            "potential": scaled(found.loops.potential.tolist(), self.sign),
        }
        ways = ", and it may ".join(loop.told(mdp) for loop in loops)
        if not self.given and len(loops) == 1:
            ways += "; and every policy that ends does worse than 0"
        error = NoTotal(
            f"the total reward has no meaning in state {state_name(mdp, found.state)}:"
            f" {'the' if self.given else 'a'} policy may {ways}. A discount or a horizon gives a"
            " finite sum, and so may a goal to stop at"
        )
        error.loops = tuple(loops)
        error.certificate = Certificate("value/no-total", problem, witness).checked()
        return error
