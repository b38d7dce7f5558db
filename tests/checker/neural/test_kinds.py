from fractions import Fraction
from functools import cache
from itertools import permutations, product

import pytest
import scipy.special

from superlevel import MDP, checker, neural
from superlevel.neural import Network, one_hot
from superlevel.robust import Vertices
from support import network_oracle as oracle
from support.forging import changed, matrix, refusal
from support.soundness import assert_sound

MATCHING = [[1, 0], [0, 1]]
UNIFORM = MDP([[["1/2", "1/2"]] * 2] * 2, MATCHING)
STEERED = MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, MATCHING)
THREE = MDP([[["1/3"] * 3] * 2] * 3, [["1/2", 0], [0, 1], ["1/2", 0]])
SIDES = [[1, 0], [0, 1], [0, 0]], [[0, 0], [0, 1], [1, 0]]
BLANK = Network([[0], [1]], [[[0, 0]], [[0, 0]] * 2], [[0, 0]] * 2, "1/2")


def deep(first, *upper):
    return Network(one_hot(2), [first, *upper], [[1, -1], [0, 1], [0, 0]], "1/2")


SINGULAR = deep([[1, -2], [0, 3]], [[1, 2], [2, 4]], [[1, 0], [-1, 0]])
SELECTING = Network(one_hot(2), [[[1, 0], [-1, 0]], *[[[1, 0], [0, 0]]] * 2], [[0, 0]] * 3, "1/2")


def shallow(weights, effects):
    return Network([[0], [1]], [[weights], [[e, 0] for e in effects]], [[0, 0], [1, 0]], 0)


def narrow(inputs, effect):
    return Network(one_hot(2), [inputs, [[effect, 0]]], [[0], [-2 * effect, 0]], "1/2")


def constant(odds):
    return Network([[1], [1]], [[[odds, 0]]], [[0, 0]], "1/2")


def affine(slope):
    return Network([[-1], [0], [1]], [[[slope, 0]]], [[-2, 0]], "1/2")


def bump():
    network = Network([[0], [1], [2]], [[[0, 0]], [[1, 0], [1, 1]]], [[0, 0]] * 2, "1/2")
    return neural.unreachable(network, [[0, 0], [1, 0], [0, 0]])


def folded(slope):
    return Network(one_hot(2), [[[1, -2], [-1, 3]], [[1, 0], [-1, 0]]], [[0, 0]] * 2, slope)


def lifted(slope):
    other = Network(one_hot(2), [[[1, 0], [2, 0]], [[1, 0], [0, 0]]], [[0, 0]] * 2, slope)
    return neural.connect(STEERED, folded(slope), other, control=1).certificate


def two_classes():
    mdp = MDP([[[1, 0]] * 2, [[0, 1]] * 2], initial=["1/3", "2/3"])
    ends = (Network(one_hot(2), [[[w, 0], [0, 0]]], [[0, 0]], 1) for w in (1, 2))
    return neural.connect(mdp, *ends).certificate


BUILDERS = {
    "relu": lambda: lifted(0),
    "negative": lambda: lifted(-1),
    "classes": two_classes,
    "gap": lambda: neural.monotone_gap(THREE, SIDES, affine(0)).certificate,
    "path": lambda: neural.connect(STEERED, SINGULAR, SELECTING, control=1).certificate,
    "discounted": lambda: (
        neural.connect(UNIFORM, shallow([1, 0], [2, 0]), shallow([0, 1], [0, 3]), "1/2").certificate
    ),
    "walk": lambda: neural.repair_ranks(SINGULAR).certificate(outputs=[], weights=[2, 3]),
    "spread": lambda: neural.spread_first_layer(BLANK).certificate(outputs=[1]),
    "polygon": lambda: neural.connect_full_rank([[1], [0]], [[-1], [0]]).certificate,
    "minimax": lambda: (
        neural.minimax(STEERED, Vertices([MATCHING, [[1, 0], [0, "1/2"]]]), BLANK).certificate
    ),
    "unattained": lambda: neural.unattained(STEERED, BLANK),
    "unreachable": bump,
    "narrow": lambda: (
        neural.find_wall(UNIFORM, narrow([[4], [0]], 1), narrow([[0], [4]], -1)).certificate
    ),
    "equal": lambda: neural.find_wall(STEERED, constant(2), constant(-2)).certificate,
    "affine": lambda: neural.find_wall(THREE, affine(5), affine(-5)).certificate,
}
ORACLES = {
    "neural/path": oracle.path_is_true,
    "neural/walk": oracle.walk_is_true,
    "neural/full-rank": oracle.polygon_is_true,
    "neural/minimax": oracle.minimax_is_true,
    "neural/gap": oracle.gap_is_true,
    "neural/unattained": oracle.unattained_is_true,
    "neural/unreachable": oracle.unreachable_is_true,
    "neural/wall": oracle.wall_is_true,
}


@cache
def built(name):
    return BUILDERS[name]()


@pytest.mark.parametrize("name", BUILDERS)
def test_corruptions_are_refused_or_still_true(name):
    assert_sound(built(name), ORACLES[built(name).kind])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("path", "widths 2, 2, 2 and slope 1/2, on 2 states"),
        ("discounted", "discounted by 1/2"),
        ("walk", "with the logits fixed. At the end, layer 2's weights have full rank 2."),
        ("spread", "Layer 2's biases never change. At the end, layer 1's output has rank 2"),
        ("polygon", "2 x 1 matrices, and every matrix on it has rank 1"),
        ("classes", "the average reward from the given start stays between"),
        ("minimax", "both equal 3/4. The network with the given occupancy earns at least "),
        ("gap", "sup-min is at most 1/3, and min-sup is at least 1/2"),
        ("unattained", "arbitrarily near 1, and every one earns less"),
        ("narrow", "at most 1/2. The features of the 2 states have rank 2"),
        ("equal", "at most 1/2. The features of the 2 states repeat"),
        ("affine", "at most 1/3. The features of the 3 states differ"),
    ],
)
def test_statement(name, words):
    assert words in built(name).statement


def test_a_walk_does_not_claim_to_fix_what_it_moves_and_moves_back():
    walk, last = neural.Walk(BLANK.stack), BLANK.stack.layers[1]
    walk.move(1, neural.Matrix.filled(3, 2, 1))
    walk.move(1, last)
    statement = walk.certificate().statement
    assert "with the policy fixed. Layer 1's biases never change." in statement
    assert "Layer 2" not in statement


def test_steering_may_move_biases():
    assert "biases never change" not in built("walk").statement


def kernel(*transitions):
    return MDP(transitions).model_document()


STAYING = kernel([[1, 0]] * 2, [[0, 1]] * 2)
SWAPPING = kernel([[0, 1]] * 2, [[1, 0]] * 2)
EYE, ZERO = matrix([1, 0], [0, 1]), matrix([0, 0], [0, 0], [0, 0])
ONE_NEURON = [matrix([0], [0], [0]), matrix([0, 0], [0, 0])]
TOO_THIN = [matrix([0], [0], [0]), matrix([1, 0, 0], [0, 1, 0])]
INPUT_INVERSE = matrix([1, 0], [0, 1], [0, 0])
BIASED = [
    [ZERO, matrix([1, 0], [0, 0], [1, 0]), INPUT_INVERSE | {"rows": [[1, 0], [0, 0], [0, 0]]}]
] * 2
STEER = {"steer": 0, "to": EYE, "biases": matrix([0, 0]), "inverses": [INPUT_INVERSE]}

# Neuron 0 changes sign in both states, and the biases make the ends' policies agree.
PAST_THE_BEND = {"lift": 0, "to": matrix([-1, -2], [1, 3], [0, 0]), "biases": [matrix([0, 0])]}
ONE_SIDED = PAST_THE_BEND | {"to": matrix([2, -2], [-1, 3], [0, 0])}

FORGERIES = [
    ("negative", {"witness.legs.0": [PAST_THE_BEND]}, "past its bend"),
    ("negative", {"witness.legs.0": [ONE_SIDED]}, "changes the policy"),
    ("negative", {"witness.legs.0": [ONE_SIDED | {"biases": []}]}, "0 items, not 1"),
    ("negative", {"witness.legs.0": [ONE_SIDED | {"lift": 1}]}, "from 0 to 0"),
    ("negative", {"witness.legs.0": [7]}, "must be an object"),
    ("path", {"witness.legs.1": [], "witness.legs.0": [], "problem.networks": BIASED}, "selector"),
    ("classes", {"problem.initial": None}, "give a start"),
    ("classes", {"problem.discount": "1/2"}, "no discount"),
    ("classes", {"problem.initial.numerators": [2, 2]}, "not a distribution"),
    ("minimax", {"witness.limit.value": "4/5"}, "may earn below"),
    (
        "minimax",
        {"witness.limit.occupancy": {"numerators": [1, 0, 0, 0], "denominator": 1}},
        "flow",
    ),
    ("gap", {"problem.network": [matrix([0], [0]), matrix([0, 0], [0, 0])]}, "another shape"),
    ("gap", {"problem.features": EYE, "problem.network": [ZERO]}, "another shape"),
    ("gap", {"problem.features": matrix([0], [1], [1])}, "must differ"),
    ("gap", {"problem.features": matrix([0], [2], [1])}, "no gap"),
    ("gap", {"problem.model": kernel(*[[["1/3"] * 3, ["1/2", "1/2", 0]]] * 3)}, "irreducible"),
    ("gap", {"problem.model": kernel(*[[["1/3"] * 3, ["1/2", "1/4", "1/4"]]] * 3)}, "on actions"),
    ("gap", {"problem.model": kernel(*[[["1/2", "1/4", "1/4"], ["1/3"] * 3]] * 3)}, "on actions"),
    ("gap", {"problem.network": [matrix([0], [0])]}, "another shape"),
    ("gap", {"witness.occupancy": [0, 0, 1, 0, 0, 0]}, "flow balance"),
    ("gap", {"witness.replies": [[0, 0], [0, 0]]}, "a reply is not a probability"),
    ("gap", {"witness.replies": [["1/2", "1/2"]] * 2}, "no gap"),
    ("gap", {"witness.lottery": [1] * 8}, "lottery is not a probability"),
    ("path", {"problem.features.denominator": -1}, "must be positive"),
    ("path", {"problem.networks.1": ONE_NEURON}, "same widths"),
    ("path", {"problem.model": kernel([[1]] * 2)}, "does not fit"),
    ("path", {"problem.model.action": [0, 2, 0, 1]}, "does not fit"),
    ("path", {"problem.model.action": [0, 0, 0, 1]}, "does not fit"),
    ("narrow", {"problem.model": kernel([[1, 0], None], [[1, 0]] * 2)}, "does not fit"),
    ("path", {"problem.model": STAYING}, "never reaches the root"),
    ("path", {"witness.legs.1": [{"move": 2, "to": ZERO}]}, "changes the policy"),
    ("path", {"witness.legs.1": [{"move": 1, "to": ZERO}]}, "neuron in use"),
    ("path", {"witness.legs.1": [STEER]}, "neuron in use"),
    ("path", {"witness.legs.0": [STEER], "problem.slope": -1}, "positive slope"),
    ("path", {"witness.legs.1": [STEER | {"inverses": [ZERO]}]}, "not the inverse"),
    ("path", {"witness.legs.1": [STEER | {"inverses": [ZERO] * 2}]}, "steer's control"),
    (
        "path",
        {"witness.legs.1": [STEER | {"steer": 1, "inverses": [INPUT_INVERSE, EYE]}]},
        "not the inverse",
    ),
    ("path", {"witness.legs.0": []}, "not a selector"),
    ("path", {"witness.legs.1": [], "problem.networks.1.2": ZERO}, "differ outside"),
    ("path", {"witness.section.inverse": ZERO}, "not the inverse"),
    (
        "path",
        {
            "problem.model": kernel(*[[["1/2", "1/2"]] * 3] * 2),
            "problem.networks": [TOO_THIN, TOO_THIN],
            "witness.legs": [[], []],
        },
        "not a selector",
    ),
    ("walk", {"witness.segments": []}, "do not end at"),
    ("walk", {"witness.weights.0.1": EYE}, "not the inverse"),
    ("spread", {"witness.outputs.0.0": 1}, "from 0 to 0"),
    ("polygon", {"witness.corners": [], "witness.inverses": [matrix([1, 0])]}, "not the inverse"),
    ("minimax", {"problem.slope": 0, "witness.section.control": 0}, "inverse"),
    ("minimax", {"problem.model": STAYING}, "not irreducible"),
    (
        "minimax",
        {
            "witness.lower.occupancy": {"numerators": [3, 0, 1, 0], "denominator": 4},
            "witness.lower.value": 0,
        },
        "plays every action",
    ),
    ("unattained", {"witness.occupancy": [1, 0, 0, 0]}, "flow balance"),
    ("unattained", {"witness.occupancy": ["3/4", 0, "1/4", 0]}, "may beat"),
    ("unattained", {"problem.rewards.numerators": [1] * 4}, "no action loses"),
    ("unattained", {"problem.model": SWAPPING}, "periodic"),
    ("unreachable", {"problem.slope": -1}, "another shape"),
    (
        "unreachable",
        {"problem.features": matrix([0, 0], [1, 1], [2, 0]), "problem.network.0": ZERO},
        "another shape",
    ),
    (
        "unreachable",
        {"problem.network.1": INPUT_INVERSE, "witness.inverse": EYE},
        "more than one neuron",
    ),
    ("unreachable", {"witness.inverse": EYE}, "not the inverse"),
    ("unreachable", {"witness.states": [1, 0, 2]}, "must rise"),
    ("unreachable", {"problem.logits": matrix([0, 0], [1, 0], [1, 0])}, "monotone"),
    ("narrow", {"witness.bound": "4/5", "witness.level": "4/5"}, "not below the level"),
    ("narrow", {"witness.level": "9/10"}, "less than the level"),
    ("narrow", {"witness.bound": "2/5"}, "Bellman"),
    ("narrow", {"witness.layer": 1}, "opposite sides"),
    ("narrow", {"witness.states": [0]}, "cannot tie"),
    ("narrow", {"witness.probability": "1/2"}, "not both"),
    ("narrow", {"witness.inverse": matrix([1, 1], [0, 1])}, "not the inverse"),
    ("narrow", {"witness.layer": None, "witness.probability": "1/2"}, "different features"),
    ("equal", {"witness.probability": "19/20"}, "wrong side"),
    ("equal", {"witness.probability": 2}, "from 0 to 1"),
    (
        "affine",
        {
            "problem.features": matrix([-1, 0], [0, 1], [1, 0]),
            "problem.networks": [[matrix([w, 0], [0, 0], [-2, 0])] for w in (5, -5)],
        },
        "cannot tie",
    ),
]


def forged(name, changes):
    return changed(built(name), changes)


@pytest.mark.parametrize(("name", "changes", "complaint"), FORGERIES)
def test_forgery(name, changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(forged(name, changes))


def test_selectors_need_an_activation_with_an_inverse():
    ends = [SELECTING.stack.document] * 2
    changes = {"problem.networks": ends, "witness.legs": [[], []]}
    assert checker.check(forged("path", changes))
    with pytest.raises(checker.Invalid, match="no inverse"):
        checker.check(forged("path", changes | {"problem.slope": 0}))


@pytest.mark.parametrize("negative", [0, 1])
def test_both_ends_of_a_bridge_need_sums_that_are_not_negative(negative):
    ends = [[matrix([1, 0], [2, 0], [0, 0]), matrix([1, 0], [0, 0], [0, 0])] for _ in range(2)]
    changes = {"problem.networks": ends, "witness.legs": [[], []]}
    assert checker.check(forged("relu", changes))
    ends[negative][0] = matrix([1, 0], [-2, 0], [0, 0])
    with pytest.raises(checker.Invalid, match="no inverse"):
        checker.check(forged("relu", changes))


def test_bounds_that_do_not_meet_are_no_equality():
    for changes in {"witness.limit": None}, {"witness.limit.value": 0}, {"witness.upper.value": 1}:
        statement = checker.check(forged("minimax", changes))
        assert "both lie from" in statement
        assert "equal" not in statement


def test_the_side_of_a_wall_in_the_last_layer_is_that_of_the_log_odds():
    """Adding the same to both logits changes no policy, whatever it does to either logit."""

    def ends(*weights):
        return {"problem.networks": [[matrix([w + c, c], [-2, 0])] for w, c in weights]}

    assert checker.check(forged("affine", ends((5, -9), (-5, -9)))) == built("affine").statement
    twice = {"witness.biases": [list(map(str, built("affine").witness["biases"][0]))] * 2}
    with pytest.raises(checker.Invalid, match="opposite sides"):
        checker.check(forged("affine", ends((5, 9), (5, -9)) | twice))


def test_the_sides_of_a_wall_in_the_last_layer_agree_with_softmax():
    def leaning(weights):
        """Whether state 0, of feature -1, plays action 0 more than state 1, of feature 0."""
        plays = [
            scipy.special.softmax([x * weights[0] + 1, x * weights[1] + 3])[0] for x in (-1, 0)
        ]
        return plays[0] > plays[1]

    for pair in product(permutations([-2, 1, 3], 2), repeat=2):
        ends = {"problem.networks": [[matrix(weights, [1, 3])] for weights in pair]}
        complaint = refusal(checker.check, forged("affine", ends | LOW))
        crosses = leaning(pair[0]) != leaning(pair[1])
        assert ("Bellman" if crosses else "opposite sides") in complaint


def test_a_wall_needs_a_layer_that_carries_one_number():
    padded = [
        [matrix([a, 0], [b, 0], [0, 0]), matrix([e, 0], [0, 0], [-2 * e, 0])]
        for a, b, e in ((4, 0, 1), (0, 4, -1))
    ]
    with pytest.raises(checker.Invalid, match="too wide"):
        checker.check(forged("narrow", {"problem.networks": padded}))


@pytest.mark.parametrize("effect", [1, 30, 10**6])
def test_the_checker_rounds_exponentials_against_the_claim(effect):
    """Both networks earn 1 / (1 + exp(-2 effect)), which is below 1 however large the effect."""
    ends = narrow([[4], [0]], effect), narrow([[0], [4]], -effect)
    lower, upper = neural.value(UNIFORM, ends[0])
    networks = {"problem.networks": [end.stack.document for end in ends]}
    assert checker.check(forged("narrow", networks | {"witness.level": str(lower)}))
    with pytest.raises(checker.Invalid, match="less than the level"):
        checker.check(forged("narrow", networks | {"witness.level": str(min(upper, Fraction(1)))}))


def kinked(slope):
    """Two networks whose one hidden neuron is not affine in the feature."""
    ends = [[matrix([1], [0]), matrix([w, 0], [-2, 0])] for w in (5, -5)]
    return {"problem.networks": ends, "problem.slope": slope, "witness.layer": 1, **LOW}


LOW = {"witness.level": -1, "witness.bound": -2, "witness.biases": [[0] * 3] * 2}


ONE_ACTION = {
    "problem.model": kernel(*[[["1/3"] * 3]] * 3),
    "problem.rewards.numerators": [0] * 3,
    "problem.networks": [[matrix([w], [0])] for w in (5, -5)],
}
THREE_ACTIONS = [matrix([0, 0], [0, 0]), matrix([1, 0, 0], [0, 1, 0], [0, 0, 0])]


@pytest.mark.parametrize(
    ("name", "changes", "complaint"),
    [
        ("affine", kinked("1/2"), "cannot tie"),
        ("affine", kinked(2), "cannot tie"),
        ("affine", {"witness.layer": None, "witness.probability": "1/2"}, "different features"),
        (
            "narrow",
            {"witness.layer": None, "witness.probability": "1/2", "witness.states": [1, 0]},
            "different features",
        ),
        ("affine", ONE_ACTION | LOW, "too wide"),
        ("narrow", {"witness.states": [0, 0]}, "opposite sides"),
        ("unreachable", {"problem.network": [matrix([1, 0], [0, 0])]}, "another shape"),
        ("unreachable", {"problem.network": THREE_ACTIONS}, "another shape"),
        ("unreachable", {"problem.features": matrix([0], [0], [1])}, "must rise"),
        ("unreachable", {"problem.features": matrix([0], [1], [1])}, "must rise"),
    ],
)
def test_a_neural_forgery(name, changes, complaint):
    assert complaint in refusal(checker.check, forged(name, changes))


def test_a_wall_says_whether_features_repeat():
    assert "states repeat" in checker.check(forged("equal", {}))
    assert "states differ" in checker.check(forged("affine", {}))


def test_layers_count_from_one():
    statement = checker.check(forged("spread", {}))
    assert "Layer 2's biases never change. At the end, layer 1's output" in statement
    assert "layer 2's weights" in checker.check(forged("walk", {}))
