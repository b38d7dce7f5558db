"""Corollary 2 of Zeng, Doan and Romberg (2023): networks come as near the robust value as asked.

Softmax plays every action, so mix a little of the uniform policy's occupancy into the robust one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil
from typing import Any

from flint import arb

from superlevel import robust
from superlevel.certificate import Certificate, vector_document
from superlevel.checker.mdp.vectors import vector_of
from superlevel.checker.robust.reward_sets import read_set
from superlevel.errors import InputError
from superlevel.exact.linear_program import matrix_game
from superlevel.exact.matrices import Matrix
from superlevel.exact.numbers import Number, Table, dot, rational, to_flint
from superlevel.neural.balls import rounded_log_odds
from superlevel.neural.conditions import control_layer, equal_features, require_all_actions
from superlevel.neural.network import Network, networks_document
from superlevel.neural.normal_form import Section
from superlevel.tabular import MDP, mix, occupancy, require_irreducible, solve
from superlevel.tabular.connectedness.families import setting
from superlevel.tabular.connectedness.gaps import Gap
from superlevel.tabular.model import TableLike


@dataclass(frozen=True)
class NetworkSaddle:
    """Sup-min and min-sup over networks both lie from `limit` to `upper`. These two are equal,
    except over a Euclidean ball, where the value is usually irrational.

    The network with `occupancy` earns at least `lower` under every reward. Its weights are
    irrational; `network` has its log-odds to within 2^-94. Under `reward` none beats `upper`.
    """

    lower: Fraction
    upper: Fraction
    network: Network
    occupancy: Table
    reward: Table
    certificate: Certificate = field(compare=False)
    limit: Fraction


def minimax(
    mdp: MDP, rewards: robust.RewardSet, like: Network, epsilon: Number = "1e-6"
) -> NetworkSaddle:
    """A network with the features, widths and slope of `like`, robust to within epsilon."""
    room = rational(epsilon, "epsilon") / 2
    if room <= 0:
        raise InputError("epsilon must be positive: no network need attain the value")
    if isinstance(rewards, robust.Inequalities) and None in (rewards.lower, rewards.upper):
        raise InputError("for networks, inequalities need a lower and an upper limit on rewards")
    section, problem = _setting(mdp, like)
    euclidean = isinstance(rewards, robust.Ball) and rewards.norm == 2
    saddle = robust.minimax(mdp, rewards, width=room) if euclidean else robust.minimax(mdp, rewards)
    problem["set"] = saddle.certificate.problem["set"]
    uniform, known = occupancy(mdp), saddle.certificate.witness["lower"]["multipliers"]

    def mixed(share: Fraction) -> tuple[Table, dict[str, Any]]:
        visits = mix(saddle.occupancy, uniform, share)
        # A ball's multiplier bounds a norm, and no norm of the uniform occupancy is above 1.
        ball = isinstance(rewards, robust.Ball)
        multipliers = [known[0] + share * (1 - known[0])] if ball else known
        flat = mdp.flatten(visits)
        least = read_set(problem["set"], mdp.choices).floor(vector_of(flat), multipliers)
        half = {"occupancy": vector_document(flat), "multipliers": multipliers, "value": least}
        return visits, half

    # The bound is concave in the share, so it loses at most that share of the whole loss.
    loss = saddle.lower - mixed(Fraction(1))[1]["value"]
    visits, lower = mixed(Fraction(1, max(ceil(loss / room), 1)))
    limit, upper = (saddle.certificate.witness[half] for half in ("lower", "upper"))
    witness = {"section": section.document, "lower": lower, "limit": limit, "upper": upper}
    certificate = Certificate("neural/minimax", problem, witness).checked()
    log_odds = rounded_log_odds(lambda: [[arb(to_flint(x)) for x in row] for row in visits])
    wanted = Matrix.of(log_odds)
    network = Section(like.stack, section.control, [wanted]).realise(wanted).network
    return NetworkSaddle(
        lower["value"], saddle.upper, network, visits, saddle.reward, certificate, saddle.lower
    )


def monotone_gap(mdp: MDP, vertices: Sequence[TableLike], like: Network) -> Gap | None:
    """Bounds on sup-min and min-sup over the hull of the vertices, without a hidden layer.

    None unless there are two actions, which do not affect the moves, and one feature, which tells
    the states apart. A policy is then monotone in the feature, and its return is linear in it.
    """
    require_all_actions(mdp, like)
    shape = like.depth, len(like.features[0]), like.actions
    if shape != (1, 1, 2) or equal_features(like) or any(a != b for a, b in mdp.transitions):
        return None
    require_irreducible(mdp, "a minimax gap")
    order = sorted(range(mdp.states), key=like.features.__getitem__)
    flat = [mdp.flatten(table, f"reward {j}") for j, table in enumerate(vertices)]

    def returns(before: int, cut: int) -> list[Fraction]:
        actions = [before if s in order[:cut] else 1 - before for s in range(mdp.states)]
        visits = mdp.flatten(occupancy(mdp, actions))
        return [dot(vertex, visits) for vertex in flat]

    tables = [[returns(before, cut) for cut in range(mdp.states + 1)] for before in (0, 1)]
    replies = [matrix_game([[-x for x in v] for v in zip(*t, strict=True)]) for t in tables]
    sup_min = -min(reply.value for reply in replies)
    min_sup, lottery, _ = matrix_game(tables[0] + tables[1])
    if sup_min >= min_sup:
        return Gap(sup_min, min_sup)
    problem = {"model": setting(mdp, "a minimax gap")["model"], "vertices": flat}
    problem |= networks_document(like.stack)
    witness = {
        "occupancy": mdp.flatten(occupancy(mdp)),
        "replies": [reply.rows for reply in replies],
        "lottery": lottery,
    }
    return Gap(sup_min, min_sup, certificate=Certificate("neural/gap", problem, witness).checked())


def unattained(mdp: MDP, like: Network) -> Certificate | None:
    """A certificate that no network like this one is optimal for the model's reward.

    None if all actions are equally good, as then every network is optimal.
    """
    section, problem = _setting(mdp, like)
    best = solve(mdp)
    if best.value[0] == solve(mdp, minimize=True).value[0]:
        return None
    witness = {
        "section": section.document,
        "occupancy": mdp.flatten(occupancy(mdp, best.policy)),
        "bias": list(best.bias or ()),
    }
    problem["rewards"] = mdp.rewards_document()
    return Certificate("neural/unattained", problem, witness).checked()


def _setting(mdp: MDP, like: Network) -> tuple[Section, dict[str, Any]]:
    require_all_actions(mdp, like)
    require_irreducible(mdp, "the minimax value over networks")
    section = Section(like.stack, control_layer(like))
    stack = section.realise(Matrix.filled(mdp.states, mdp.actions))
    return section, {"model": mdp.model_document(), **networks_document(stack)}
