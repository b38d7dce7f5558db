from fractions import Fraction
from typing import Any

from superlevel import Evidence, claim
from superlevel.exact.numbers import decimal, text
from superlevel.exact.polynomials import Root, minus, real_roots, signs

from ._existence import constructed
from ._paper import PAPER
from ._surfaces import coefficients, terms

BOX = {"right": 4, "bottom": -2, "top": 0}
MAXIMISER = {"x": Fraction("3.05"), "y": Fraction("-1.12")}
HALF_A_DIGIT = Fraction(1, 200)


@claim(
    given=[{"coupling": Fraction("0.02"), **BOX, **MAXIMISER}],
    title="Gradient domination without connectedness",
    source=f"{PAPER}, section 1.3, the function f",
)
def example_f(
    evidence: Evidence,
    coupling: Fraction,
    right: int,
    bottom: int,
    top: int,
    x: Fraction,
    y: Fraction,
) -> None:
    r"""On $[-4,4]\times[-2,0]$ let $f(x,y) = -(|x|-1)^3 + 3(|x|-1) - y^2 - 2y$
    $- 0.02(y+10)^2(10-x^2)$. Then $f$ is differentiable, its only stationary points are
    $(\pm 3.05, -1.12)$ to two decimals, both are global maximisers, and some superlevel set is
    disconnected.

    Notes:
    Stationary means that the gradient is zero. For the problem constrained to the box, $(0,-2)$
    also meets the first-order conditions, and it is not optimal.
    """
    f = right_half(evidence, coupling)
    X, Y = f.gens
    falls = f.degree(Y) == 2 and signs(coefficients(f.diff(Y, Y).eval(Y, 0)), 0, right)
    evidence.step("the derivative in y is linear in y, and falls", falls == [-1])
    roots = stationary_points(f, right, bottom, top)
    if not evidence.conclude("one stationary point has x >= 0", len(roots), "==", 1):
        return
    (root,), around = roots, (-HALF_A_DIGIT, HALF_A_DIGIT)
    offsets = [(root.sign_of([-x - gap, 1]), y_above(f, root, y + gap)) for gap in around]
    evidence.conclude("it rounds to the printed point", offsets, "==", [(1, 1), (-1, -1)])

    level = height(f, x, y)
    for variable, place in ((X, 0), (X, right), (Y, bottom), (Y, top)):
        ends = (bottom, top) if variable == X else (0, right)
        taken = signs(minus(coefficients(f.eval(variable, place)), level), *ends)
        constructed(evidence, f"f stays below the level on {variable} = {place}", taken, "==", [-1])
    evidence.argue(
        f"$f$ is {decimal(level)} at the printed point and lower on all four edges of the right "
        "half, so its maximum there is interior, and is the one stationary point. Every path "
        "from it to its mirror image crosses $x = 0$, where $f$ is lower."
    )
    steepest = ascent(f, bottom)
    evidence.step("no feasible direction ascends to first order at (0, -2)", steepest, "<=", 0)

    box = {"x": [-right, right], "y": [bottom, top]}
    stationary = [[text(-x), text(y)], [text(x), text(y)]]
    evidence.record("hills", {"terms": terms(f), **box, "stationary": stationary})


def right_half(evidence: Evidence, coupling: Fraction) -> Any:
    """f for x >= 0, as a sympy polynomial. For x < 0 it is the mirror image, and joins smoothly."""
    from sympy import Poly, Rational, symbols

    x, y = symbols("x y")
    c = Rational(coupling)
    f1, f2 = (
        Poly(-(u**3) + 3 * u - y**2 - 2 * y - c * (y + 10) ** 2 * (10 - x**2), x, y)
        for u in (x - 1, -x - 1)
    )
    slope = 2 * c * x * (y + 10) ** 2
    printed = [Poly(cubic + slope, x, y) for cubic in (3 - 3 * (x - 1) ** 2, 3 * (x + 1) ** 2 - 3)]
    evidence.step("the derivatives in x are as printed", [f1.diff(x), f2.diff(x)] == printed)
    mirrored = Poly(f1.as_expr().subs(x, -x), x, y)
    sides = "the terms of the right piece, mirrored", "those of the left piece"
    evidence.conclude("f is symmetric in x", terms(mirrored), "==", terms(f2), sides=sides)
    right, left = ([coefficients(p.eval(x, 0)) for p in (f, f.diff(x))] for f in (f1, f2))
    description = "the two pieces, and their derivatives, agree on x = 0"
    sides = "the right piece's coefficients there", "the left piece's"
    evidence.conclude(description, right, "==", left, sides=sides)
    return f1


def stationary_points(f: Any, right: int, bottom: int, top: int) -> list[Root]:
    """The x of each in the right half. A resultant eliminates y from the two equations."""
    x, y = f.gens
    resultant = f.diff(x).reorder(y, x).resultant(f.diff(y).reorder(y, x))
    roots = real_roots(coefficients(resultant), 0, right)
    return [root for root in roots if y_above(f, root, bottom) >= 0 >= y_above(f, root, top)]


def y_above(f: Any, root: Root, number: Fraction | int) -> int:
    """The sign of a stationary point's y minus the number, since the derivative in y falls."""
    _, y = f.gens
    return root.sign_of(coefficients(f.diff(y).eval(y, number)))


def height(f: Any, x: Fraction, y: Fraction) -> Fraction:
    return Fraction(f(x, y))


def ascent(f: Any, bottom: int) -> Fraction:
    """The steepest slope along a feasible axis at (0, bottom)."""
    by_x, by_y = (Fraction(f.diff(variable)(0, bottom)) for variable in f.gens)
    return max(abs(by_x), by_y)


def constrained_points(f: Any, right: int, bottom: int, top: int) -> list[Root]:
    on_the_edge = real_roots([0, 1], 0, 0) if ascent(f, bottom) <= 0 else []
    return on_the_edge + stationary_points(f, right, bottom, top)


example_f.mutant("the last term is added", coupling=lambda coupling: -coupling)
example_f.mutant("the maximiser has x = 3.06", x=lambda: Fraction("3.06"))
example_f.mutant("the maximiser has y = -1.13", y=lambda: Fraction("-1.13"))
example_f.mutant("the box reaches down to y = -10", bottom=lambda: -10)
example_f.mutant("the argument works 13 below the maximum", height=lambda *at: height(*at) - 13)
example_f.mutant("stationary in the constrained sense", stationary_points=constrained_points)
