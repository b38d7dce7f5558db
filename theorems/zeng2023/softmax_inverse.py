from fractions import Fraction

from flint import arb, ctx, fmpz

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.exact.numbers import to_flint
from superlevel.neural import Matrix, softmax
from superlevel.strategies import WEIGHTS, normalised

from ._paper import PAPER

# Both maps act on each row of the table apart.
ROW = inputs(
    _actions=lambda choices: ("action", choices.size("action", 1, 6)),
    _weights=lambda choices, _actions: choices.table("weights", WEIGHTS[1:], _actions),
    row=lambda _weights: normalised(_weights),
)
POSITIVE = Assumption(
    name="positive",
    meaning="every entry is positive",
    holds=lambda row: min(row) > 0,
    instead={"_weights": lambda choices, _actions: choices.table("weights", WEIGHTS, _actions)},
    check=lambda evidence: evidence.undefined("an entry is 0, and has no logarithm"),
    expects="undefined",
)
NORMALISED = Assumption(
    name="normalised",
    meaning="every row sums to 1",
    holds=lambda row: sum(row) == 1,
    instead={"row": lambda _weights: tuple(map(Fraction, _weights))},
    expects="refuted",
)


@claim(
    ROW,
    title="A right inverse of softmax",
    source=f"{PAPER}, Appendix A.2",
    assumes=[POSITIVE, NORMALISED],
)
def softmax_inverse(evidence: Evidence, row: tuple[Fraction, ...]) -> None:
    r"""For a positive policy $M$, let $\psi_{inv}(M)_{ij} = \log M_{ij} + c_i$, with $c_i$ such
    that each row sums to 0. Then the softmax of $\psi_{inv}(M)$ is $M$.

    Notes:
    The paper says this of any matrix. It holds for positive policies, which is how the paper uses
    it.
    """
    # The logarithms of primes are independent over the rationals. So a rational combination of
    # logarithms of rationals is held exactly as its coefficients, one for each prime.
    powers = list(map(prime_powers, row))
    primes = sorted({2}.union(*powers))
    logs = Matrix.of([power.get(p, 0) for p in primes] for power in powers)
    logits = centred(logs)
    totals = [sum(column) for column in logits.transposed.table]
    evidence.conclude("the logits sum to 0", totals, "==", [0] * len(primes))
    # Softmax is the one distribution whose ratios are the exponentials of the logits' differences.
    added = set((logits - logs).table)
    evidence.conclude("the logits differ from the logarithms by one constant", len(added), "==", 1)
    description = "some logits have this row as their softmax"
    sides = "the sum of the row", "the sum of any softmax"
    if not evidence.conclude(description, sum(row), "==", 1, sides=sides):
        evidence.argue("Every row of a softmax sums to 1.")

    with ctx.workprec(192):
        balls = [
            sum(arb(p).log() * to_flint(c) for p, c in zip(primes, line, strict=True))
            for line in logits.table
        ]
        off = sum(abs(p - to_flint(x)) for p, x in zip(softmax([balls])[0], row, strict=True))
    evidence.step("softmax gives the row back, to within 2^-100", off, "<", Fraction(1, 2**100))
    evidence.nontrivial(len(set(row)) > 1)


def prime_powers(x: Fraction) -> dict[int, int]:
    above, below = fmpz(x.numerator).factor(), fmpz(x.denominator).factor()
    return {int(p): n for p, n in above} | {int(p): -n for p, n in below}


def centred(logs: Matrix) -> Matrix:
    size = logs.height
    return logs - Matrix.of([[Fraction(1, size)] * size] * size) @ logs


softmax_inverse.mutant("the mean is not subtracted", centred=lambda logs: logs)
softmax_inverse.mutant(
    "the sign is reversed",
    centred=lambda logs: Matrix.filled(logs.height, logs.width) - centred(logs),
)
