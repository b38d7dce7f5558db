"""The sorts of a statement's terms, the kinds of its inputs, and what each operation takes."""

from collections.abc import Sequence
from typing import NamedTuple

from ..refusal import Invalid, need


class Sort(NamedTuple):
    """`level` is what a function, or a kernel's row, depends on: 0 nothing, 1 the state, 2 the
    state and the action. `over` is what a kernel averages over, and is empty for a function.
    """

    level: int
    over: str = ""


NUMBER, OF_STATES, OF_PAIRS = Sort(0), Sort(1), Sort(2)
DISTRIBUTION, CHAIN, TRANSITIONS = Sort(0, "states"), Sort(1, "states"), Sort(2, "states")
POLICY, PAIR_DISTRIBUTION, FEATURES = Sort(1, "actions"), Sort(0, "pairs"), Sort(1, "features")

WORDS = {
    NUMBER: "a number",
    OF_STATES: "a function of states",
    OF_PAIRS: "a function of state-action pairs",
    DISTRIBUTION: "a distribution over states",
    CHAIN: "a Markov chain",
    TRANSITIONS: "a transition kernel",
    POLICY: "a policy",
    PAIR_DISTRIBUTION: "a distribution over state-action pairs",
    FEATURES: "a set of features",
}

# The sort of each kind of input, and what the kind promises beyond its sort.
INPUTS = {
    "Transitions": (TRANSITIONS, ""),
    "ErgodicTransitions": (TRANSITIONS, " under which every policy is irreducible and aperiodic"),
    "DeterministicTransitions": (TRANSITIONS, " that is deterministic"),
    "Policy": (POLICY, ""),
    "PositivePolicy": (POLICY, " with positive probabilities"),
    "DeterministicPolicy": (POLICY, " that is deterministic"),
    "Distribution": (DISTRIBUTION, ""),
    "PositiveDistribution": (DISTRIBUTION, " with positive probabilities"),
    "State": (DISTRIBUTION, " that sits on one state"),
    "PairDistribution": (PAIR_DISTRIBUTION, ""),
    "PositivePairDistribution": (PAIR_DISTRIBUTION, " with positive probabilities"),
    "Chain": (CHAIN, ""),
    "Aggregation": (CHAIN, " that averages within the blocks of a partition, by fixed weights"),
    "Features": (FEATURES, " that are linearly independent"),
    "Rewards": (OF_PAIRS, " with values in [0, 1]"),
    "ActionValues": (OF_PAIRS, ""),
    "Values": (OF_STATES, ""),
    "Real": (NUMBER, ""),
    "Discount": (NUMBER, " in (0, 1)"),
    "Share": (NUMBER, " in [0, 1]"),
}
POSITIVE = ("PositivePolicy", "PositiveDistribution", "PositivePairDistribution")
DETERMINISTIC = ("DeterministicTransitions", "DeterministicPolicy", "State")

POINTWISE = {
    **dict.fromkeys(("add", "subtract", "multiply", "divide", "power"), 2),
    **dict.fromkeys(("negative", "abs", "sqrt", "log", "exp"), 1),
}
# Arguments, then the result. A function of a lower level is lifted.
SIGNATURES = {
    "states": (NUMBER,),
    "actions": (NUMBER,),
    "uniform_distribution": (DISTRIBUTION,),
    "uniform_policy": (POLICY,),
    "maximum": (OF_PAIRS, NUMBER),
    "minimum": (OF_PAIRS, NUMBER),
    "norm": (OF_PAIRS, NUMBER),
    "max_action": (OF_PAIRS, OF_STATES),
    "log_sum_exp": (OF_PAIRS, OF_STATES),
    "greedy": (OF_PAIRS, POLICY),
    "softmax": (OF_PAIRS, POLICY),
    "policy_of": (PAIR_DISTRIBUTION, POLICY),
    "value": (TRANSITIONS, OF_PAIRS, POLICY, NUMBER, OF_STATES),
    "optimal_value": (TRANSITIONS, OF_PAIRS, NUMBER, OF_STATES),
    "soft_optimal_value": (TRANSITIONS, OF_PAIRS, NUMBER, OF_STATES),
    "constrained_value": (TRANSITIONS, OF_PAIRS, OF_PAIRS, NUMBER, DISTRIBUTION, NUMBER, NUMBER),
    "occupancy": (TRANSITIONS, POLICY, DISTRIBUTION, NUMBER, DISTRIBUTION),
    "stationary": (TRANSITIONS, POLICY, DISTRIBUTION),
    "gain": (TRANSITIONS, OF_PAIRS, POLICY, NUMBER),
    "bias": (TRANSITIONS, OF_PAIRS, POLICY, OF_STATES),
    "optimal_gain": (TRANSITIONS, OF_PAIRS, NUMBER),
    "optimal_bias": (TRANSITIONS, OF_PAIRS, OF_STATES),
    "hitting_time": (TRANSITIONS, POLICY, DISTRIBUTION, OF_STATES),
    "diameter": (TRANSITIONS, NUMBER),
    "mixing_time": (TRANSITIONS, POLICY, NUMBER),
    "projection": (FEATURES, DISTRIBUTION, OF_STATES, OF_STATES),
    "td_fixed_point": (FEATURES, DISTRIBUTION, TRANSITIONS, OF_PAIRS, POLICY, NUMBER, OF_STATES),
}
ON_KERNELS = {
    "apply": 2,
    "compose": 2,
    "mix": 3,
    "tv": 2,
    "kl": 2,
    "entropy": 1,
    "probabilities": 1,
    "density_ratio": 2,
}
IN_STATEMENTS = {*POINTWISE, *SIGNATURES, *ON_KERNELS}

# Objects that only a proof speaks of.
POINTWISE |= {"reciprocal": 1, "named": 1, "is_positive": 1}
SIGNATURES |= {
    "resolvent": (TRANSITIONS, POLICY, NUMBER, CHAIN),
    "optimal_policy": (TRANSITIONS, OF_PAIRS, NUMBER, POLICY),
    "gain_optimal_policy": (TRANSITIONS, OF_PAIRS, POLICY),
    "constrained_policy": (TRANSITIONS, OF_PAIRS, OF_PAIRS, NUMBER, DISTRIBUTION, NUMBER, POLICY),
    "visits": (TRANSITIONS, POLICY, DISTRIBUTION, CHAIN),
    "fastest_policy": (TRANSITIONS, DISTRIBUTION, POLICY),
    "peak": (OF_STATES, DISTRIBUTION),
    "pair_peak": (OF_PAIRS, PAIR_DISTRIBUTION),
}
ON_KERNELS |= {"common_part": 2, "excess": 2, "exceeds": 2, "exceeds_at": 3, "log_probabilities": 1}

NEED_ERGODIC = {
    *("stationary", "gain", "bias", "optimal_gain", "optimal_bias", "gain_optimal_policy"),
    *("hitting_time", "diameter", "mixing_time", "visits", "fastest_policy"),
}
NEED_STATE = {"hitting_time": 2, "visits": 2, "fastest_policy": 1}  # the argument's position
_COMPOSED = {
    (POLICY, TRANSITIONS): CHAIN,
    (PAIR_DISTRIBUTION, TRANSITIONS): DISTRIBUTION,
    (DISTRIBUTION, POLICY): PAIR_DISTRIBUTION,
    (DISTRIBUTION, CHAIN): DISTRIBUTION,
    (CHAIN, CHAIN): CHAIN,
    (TRANSITIONS, CHAIN): TRANSITIONS,
}


def outcomes(kernel: Sort) -> Sort:
    """The functions that a kernel averages."""
    return OF_STATES if kernel.over == "states" else OF_PAIRS


def fits(given: Sort, wanted: Sort) -> bool:
    return given == wanted or (not given.over and not wanted.over and given.level < wanted.level)


def result_sort(operation: str, sorts: Sequence[Sort]) -> Sort:
    count = {**POINTWISE, **ON_KERNELS}.get(operation)
    if operation in SIGNATURES:
        count = len(SIGNATURES[operation]) - 1
    need(count is not None, "a term has an unknown operation")
    need(len(sorts) == count, f"{operation} takes {count} arguments, not {len(sorts)}")
    if operation in ON_KERNELS:
        return _kernel_result(operation, sorts)
    if operation in POINTWISE:
        for given in sorts:
            need(not given.over, f"{operation} needs numbers or functions, not {WORDS[given]}")
        return max(sorts)
    *wanted, result = SIGNATURES[operation]
    for position, (given, sort) in enumerate(zip(sorts, wanted, strict=True)):
        _need_fit(given, sort, f"argument {position + 1} of {operation}")
    return result


def _need_fit(given: Sort, wanted: Sort, place: str) -> None:
    need(fits(given, wanted), f"{place} must be {WORDS[wanted]}, not {WORDS[given]}")


def _kernel_result(operation: str, sorts: Sequence[Sort]) -> Sort:
    first = sorts[0]
    is_kernel = first.over not in ("", "features")
    need(is_kernel, f"{operation} needs a kernel, a policy or a distribution, not {WORDS[first]}")
    if operation == "apply":
        _need_fit(sorts[1], outcomes(first), f"what {WORDS[first]} averages")
        return Sort(first.level)
    if operation == "compose":
        if (first, sorts[1]) not in _COMPOSED:
            raise Invalid(f"{WORDS[first]} cannot be followed by {WORDS[sorts[1]]}")
        return _COMPOSED[first, sorts[1]]
    kernels = sorts[:2]
    alike = first.over == kernels[-1].over
    need(alike, f"{operation} cannot pair {WORDS[first]} with {WORDS[kernels[-1]]}")
    rows = max(kernels)  # a distribution stands for the kernel with that row everywhere
    if operation == "mix":
        _need_fit(sorts[2], Sort(rows.level), "the weight of mix")
    if operation in ("mix", "common_part", "excess"):
        return rows
    if operation in ("tv", "kl", "entropy"):
        return Sort(rows.level)
    if operation == "exceeds_at":
        need(rows.over == "states", "exceeds_at needs kernels over states")
        return OF_STATES
    need(has_probabilities(rows), f"{operation} needs a policy or a distribution")
    return outcomes(rows)


def has_probabilities(kernel: Sort) -> bool:
    """Whether the kernel's entries are themselves a function of states, or of pairs."""
    return kernel in (POLICY, DISTRIBUTION, PAIR_DISTRIBUTION)
