from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.exact.polynomials import derivative, minus, real_roots, signs, value_at

from ._paper import PAPER
from ._surfaces import terms

# The signs of g minus a level, from the origin outwards, and the superlevel set that they describe.
SHAPES = {
    (1, 0, -1): "disc",
    (0, 1, 0, -1): "disc",
    (-1, 0, 1, 0, -1): "annulus",
    (-1, 0, -1): "circle",
    (-1,): "empty",
}
# The signs change only at a critical value, so these five levels stand for all.
EXPECTED = {-4: "disc", 0: "disc", 2: "annulus", 4: "circle", 8: "empty"}
ORIGIN = "minimiser"


@claim(
    given=[{"quartic": -1, "quadratic": 4}],
    title="Connectedness without gradient domination",
    source=f"{PAPER}, section 1.3, the function g",
)
def example_g(evidence: Evidence, quartic: int, quadratic: int) -> None:
    """Every superlevel set of $g(x,y) = -(x^2+y^2)^2 + 4(x^2+y^2)$ is connected: a disc at levels
    up to 0, an annulus between 0 and 4, a circle at 4, and empty above. Yet the origin is a
    stationary point, and a local minimiser.
    """
    from sympy import Poly, symbols

    x, y = symbols("x y")
    u = x**2 + y**2
    g = Poly(quartic * u**2 + quadratic * u, x, y)
    profile = (0, quadratic, quartic)  # g as a polynomial in u, whose signs decide everything
    far = 2 * sum(map(abs, profile)) ** 2  # beyond Cauchy's bound on every root sought below

    slopes = signs(derivative(profile), 0, far)
    if not evidence.conclude("outwards, g rises and then falls", slopes, "==", [1, 0, -1]):
        return
    (rim,) = real_roots(derivative(profile), 0, far)
    gradient = [Fraction(g.diff(variable)(0, 0)) for variable in (x, y)]
    sides = "the gradient there", "zero"
    evidence.conclude("the origin is stationary", gradient, "==", [0, 0], sides=sides)
    top = value_at(profile, rim.low)
    evidence.conclude("the origin is not a maximiser", Fraction(g(0, 0)), "<", top)
    kind = "minimiser" if slopes[0] > 0 else "maximiser"
    evidence.conclude(f"the origin is a local {ORIGIN}", kind, "==", ORIGIN)

    for level, expected in EXPECTED.items():
        shape = SHAPES.get(tuple(signs(minus(profile, level), 0, far)))
        evidence.conclude(f"the superlevel set at {level}", shape, "==", expected)
    evidence.argue(
        "$g$ is constant on each circle about the origin, and outwards it rises and then falls. "
        "So each superlevel set is the union of the circles whose radii lie in one interval."
    )
    evidence.record("volcano", {"terms": terms(g), "stationary": [["0", "0"]]})


example_g.mutant("the first term is added", quartic=lambda: 1)
example_g.mutant("the second term is subtracted", quadratic=lambda: -4)
example_g.mutant("every superlevel set is convex", EXPECTED=EXPECTED | {2: "disc"})
example_g.mutant("level 0 gives an annulus", EXPECTED=EXPECTED | {0: "annulus"})
example_g.mutant("the origin is a local maximiser", ORIGIN="maximiser")
