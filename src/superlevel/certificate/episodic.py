"""Statements about corrupted episodic MDPs: the terms of a run's regret, and counterexamples.

Arguments are parts of a certificate. A `run` is the problem of an `episodic/regret`, and its
`witness` has the learner's loss, the comparator and the corruption. certificates/STATEMENTS.md
explains the terms.
"""

from typing import Any

from superlevel.certificate import Certificate
from superlevel.certificate.statements import Fields, episodic_statement, statement
from superlevel.checker.reading import vector

_RUN = """
sum_t(V_t[0]) == loss
all(min_t(x) >= 0 and max_t(x) <= 1 for row in l_t for x in row)
mu = visits(P, pi_star)
W = [dot(pi_t[s], B[s]) for s in states]
W_star = [dot(pi_star[s], B[s]) for s in states]
BONUS = sum(mu[s] * (sum_t(W[s]) - sum_t(W_star[s])) for s in states)
"""

# A term weighs the comparator's states under P or, with the ending _t, under P_t.
_TERMS = """
uncorrupted = values(P, pi_t)
V_P = uncorrupted[0]
V_hat = [dot(pi_t[s], Q_hat[s]) for s in states]
Q_star = [dot(pi_star[s], Q_t[s]) for s in states]
Q_P_star = [dot(pi_star[s], uncorrupted[1][s]) for s in states]
Q_hat_star = [dot(pi_star[s], Q_hat[s]) for s in states]
mu_t = visits(P_t, pi_star)
ERROR1_t = sum(sum_t(mu_t[s] * V_t[s]) - sum_t(mu_t[s] * V_P[s]) for s in states)
BIAS1_t = sum(sum_t(mu_t[s] * V_P[s]) - sum_t(mu_t[s] * V_hat[s]) for s in states)
BIAS2_t = sum(sum_t(mu_t[s] * Q_hat_star[s]) - sum_t(mu_t[s] * Q_P_star[s]) for s in states)
ERROR2_t = sum(sum_t(mu_t[s] * Q_P_star[s]) - sum_t(mu_t[s] * Q_star[s]) for s in states)
BONUS_t = sum(sum_t(mu_t[s] * W[s]) - sum_t(mu_t[s] * W_star[s]) for s in states)
REG_t = sum(sum_t(mu_t[s] * V_hat[s]) - sum_t(mu_t[s] * Q_hat_star[s]) for s in states) - BONUS_t
ERROR1 = sum(mu[s] * (sum_t(V_t[s]) - sum_t(V_P[s])) for s in states)
BIAS1 = sum(mu[s] * (sum_t(V_P[s]) - sum_t(V_hat[s])) for s in states)
BIAS2 = sum(mu[s] * (sum_t(Q_hat_star[s]) - sum_t(Q_P_star[s])) for s in states)
ERROR2 = sum(mu[s] * (sum_t(Q_P_star[s]) - sum_t(Q_star[s])) for s in states)
REG = sum(mu[s] * (sum_t(V_hat[s]) - sum_t(Q_hat_star[s])) for s in states) - BONUS
"""

_DECOMPOSITION = """
first_five_t = ERROR1_t + BIAS1_t + BIAS2_t + ERROR2_t + REG_t
all_six_t = first_five_t + BONUS_t
first_five = ERROR1 + BIAS1 + BIAS2 + ERROR2 + REG
all_six = first_five + BONUS
"""

_DILATED = """
H = len(layers)
W_next = next_mean(P, W)
DIL = (1 + 1 / H) * sum_t(W[0]) - sum(mu[s] * sum_t(b[s] + W[s] / H) for s in states)
"""

_REALISED_TERMS = """
R_T_at_least = loss - best_upper
R_T_at_most = loss - best_lower
open_gap = best_upper - best_lower
SHIFT = R_T_at_least - (BIAS1 + BIAS2 + REG + BONUS)
raw = [[Q_hat[s][a] - B[s][a] for a in actions] for s in states]
least = [min(row) for row in raw]
g = [[x - least[s] for x in raw[s]] for s in states]
squares = [sum(sum_t(p * (x * x)) for p, x in zip(pi_t[s], g[s])) for s in states]
EW_by_state = [log(len(actions)) / eta + eta / 2 * squares[s] for s in states]
EW = dot(mu, EW_by_state)
all(
    sum_t(dot(pi_t[s], g[s])) - min(sum_t(x) for x in g[s]) <= EW_by_state[s] for s in states
)
eta > 0
corruption_term = (H - 1) * C_upper
failures = [[s, a] for s in states for a in actions if min_t({slack}) < 0]
premise = len(failures) == 0
realised_sum = corruption_term + BIAS1 + BIAS2 + EW + (DIL if premise else BONUS) + open_gap

# Where the premise fails first. An empty list is not shown.
failing_state = [] if premise else failures[0][0]
failing_action = [] if premise else failures[0][1]
failing_episode = [] if premise else min(
    min_t(position[0] / len(states) + sum_t(1) * sign(x - min_t(x)))
    for s, a in [failures[0]]
    for x in [{slack}]
)
""".format(slack="B[s][a] - (b[s] + (1 + 1 / H) * W_next[s][a])")

_UNDILATED = """
BONUS > DIL
all(min_t(B[s][a] - b[s] - W_next[s][a]) >= 0 for s in states for a in actions)
C_lower == C_upper
"""

_ERROR_SUM = """
max([errors_under_P_t, errors_under_reference]) > constant * corruption
C_lower == C_upper
V_P = values(reference, pi_t)[0]
error = [V_t[s] - V_P[s] for s in states]
q_t = visits(P_t, pi_t)
errors_under_P_t = sum_t(dot(q_t, error))
errors_under_reference = sum_t(dot(visits(reference, pi_t), error))
distance = [
    [sum(abs(p - q) for p, q in zip(P_t[s][a], reference[s][a])) for a in actions] for s in states
]
reference_cost = sum_t(sum(max(x for s in layer for x in distance[s]) for layer in layers))
least_loss = min(min_t(x) for row in l_t for x in row)
greatest_loss = max(max_t(x) for row in l_t for x in row)
"""

MEASURES = {
    "maximum": "corruption = C_upper",
    "mean": """corruption = sum_t(
        sum(sum(sum(distance[s]) for s in layer) / (len(layer) * len(actions)) for layer in layers)
    )""",
    "visited": """corruption = sum_t(sum(
        max(distance[s][a] * sign(q_t[s] * pi_t[s][a]) for s in layer for a in actions)
        for layer in layers
    ))""",
}

# V2[i][j] is the rival's loss from state j of layer 2, if it came from state i of layer 1.
_WITH_MEMORY = """
V{h} = [[l_t[s][rival[s][i]]{onward} for s in layers[{h}]] for i in range({before})]
"""
_ONWARD = " + dot(P_t[s][rival[s][i]], V{next}[s - layers[{h}][0]])"

_UNSHIFTED_WEIGHTS = """
regret > bound
base > 1
rounds = len(losses)
A = len(losses[0])
totals = [[sum(losses[r][a] for r in range(t)) for a in range(A)] for t in range(rounds + 1)]
weights = [[base ** -total for total in totals[t]] for t in range(rounds)]
regret = sum(dot(w, g) / sum(w) for w, g in zip(weights, losses)) - min(totals[rounds])
squares = sum(dot(w, [x * x for x in g]) / sum(w) for w, g in zip(weights, losses))
eta = log(base)
bound = log(A) / eta + eta / 2 * squares
"""

_UNCOVERED_BIAS = """
bonus < bias
all(x >= 2 ** -40 and x <= 2 for x in denominators)
all(d >= 0 and d <= 1 for d in shifts)
ratio >= 2
bins = [max(n for n in range(-40, 2) if ratio ** n <= x) for x in denominators]
earlier = [sum(1 for r in range(t) if bins[r] == bins[t]) for t in range(len(bins))]
bonus = sum(2 / x for x, count in zip(denominators, earlier) if count < guess / 2)
bias = sum(d / x for d, x in zip(shifts, denominators))
all_shifts = sum(shifts)
"""


def _about_a_run(formulas: str, problem: Fields, witness: Fields) -> Certificate:
    rest = {name: witness[name] for name in ("comparator", "corruption")}
    return episodic_statement(formulas, problem, {"tables": {"loss": witness["loss"]}, **rest})


def decomposition(run: Fields, witness: Fields, estimates: Any, bonuses: Any) -> Certificate:
    """The six terms add up to the regret, if the comparator's states are drawn under P_t."""
    formulas = "all_six_t == R_T" + _RUN + _TERMS + _DECOMPOSITION
    return _about_a_run(formulas, run | {"by_pair": {"Q_hat": estimates, "B": bonuses}}, witness)


def realised_terms(
    run: Fields, witness: Fields, estimates: Any, bonuses: Any, local_bonuses: Any, eta: Any
) -> Certificate:
    """Their sum contains the run's own regret, so it promises nothing.

    `position` numbers the local bonuses, so that a formula can name an episode.
    """
    positions = list(range(len(vector(local_bonuses, "local_bonuses")[0])))
    listed = {
        "by_pair": {"Q_hat": estimates, "B": bonuses},
        "by_state": {"b": local_bonuses, "position": {"numerators": positions, "denominator": 1}},
        "tables": {"eta": eta},
    }
    return _about_a_run(_RUN + _TERMS + _DILATED + _REALISED_TERMS, run | listed, witness)


def undilated(run: Fields, witness: Fields, bonuses: Any, local_bonuses: Any) -> Certificate:
    """The dilated-bonus lemma fails without its factor 1 + 1/H."""
    listed = {"by_pair": {"B": bonuses}, "by_state": {"b": local_bonuses}}
    return _about_a_run(_UNDILATED + _RUN + _DILATED, run | listed, witness)


def error_sum(
    run: Fields, corruption: Fields, reference: Any, measure: str, constant: Any
) -> Certificate:
    """The left side of Lemma 5.1 exceeds a constant times one of the MEASURES of corruption."""
    problem = run | {"tables": {"reference": reference, "constant": constant}}
    return episodic_statement(_ERROR_SUM + MEASURES[measure], problem, {"corruption": corruption})


def memory(adversary: Fields, comparator: Fields, rival: Any) -> Certificate:
    """A policy that remembers the previous state beats every Markov policy.

    `rival[s][i]` is its action in s, if it came from place i of the layer before.
    """
    horizon = len(adversary["layers"]) - 1
    formulas = "rival_total < best_lower"
    for h in reversed(range(horizon)):
        onward = _ONWARD.format(h=h, next=h + 1) if h + 1 < horizon else ""
        before = f"len(layers[{h - 1}])" if h else "1"
        formulas += _WITH_MEMORY.format(h=h, onward=onward, before=before)
    formulas += "rival_total = sum_t(V0[0][0])"
    witness = {"comparator": comparator, "tables": {"rival": rival}}
    return episodic_statement(formulas, {"adversary": adversary}, witness)


def unshifted_weights(base: Any, losses: Any) -> Certificate:
    """With eta = ln(base) and integer losses, exponential weights break their regret bound."""
    return statement(_UNSHIFTED_WEIGHTS, {"base": base, "losses": losses})


def uncovered_bias(denominators: Any, shifts: Any, guess: Any, ratio: Any) -> Certificate:
    """The bonus of the first guess / 2 episodes of each bin falls short of the bias."""
    tables = {"denominators": denominators, "shifts": shifts, "guess": guess, "ratio": ratio}
    return statement(_UNCOVERED_BIAS, tables)
