"""The regret of one logged run."""

from typing import Any

from ..reading import between, fields, rational
from ..refusal import need
from ..tables.arithmetic import dot
from .comparator import comparator_of
from .corruption import corruption_of
from .model import Model


def regret(problem: Any, witness: Any) -> str:
    adversary, policies = fields(problem, "problem", "adversary", "policies")
    claimed, comparator, corruption = fields(witness, "witness", "loss", "comparator", "corruption")
    model = Model(adversary)
    need(max(model.repeats) == 1, "a logged run must list its episodes one by one")
    policy = model.policies(policies)
    model.need_unit_losses()
    _, values = model.values(
        model.kernel_by_block(), model.losses_by_block(), lambda s, q: dot(policy[s], q)
    )
    loss = model.over_episodes(values[0])
    need(rational(claimed, "loss") == loss, "the learner's total loss is not as claimed")
    best, level = comparator_of(model, comparator), corruption_of(model, corruption)
    return (
        f"over {model}, the logged policies have regret R_T = "
        f"{between(loss - best.upper, loss - best.lower)}, "
        f"and C^P = {between(level.lower, level.upper)}"
    )
