import random
from fractions import Fraction

from superlevel.exact.linear_program import Infeasible
from superlevel.exact.numbers import dot
from superlevel.exact.quadratic_program import Projection, project


def test_a_projection_meets_the_optimality_conditions_or_proves_infeasibility():
    rng, seen = random.Random(0), set()
    numbers = [0, 0, 1, -1, 2, Fraction(1, 3), Fraction(1, 10**30)]
    for _ in range(400):
        point = rng.choices(numbers, k=rng.randint(1, 4))
        normals = [rng.choices(numbers, k=len(point)) for _ in range(rng.randint(0, 7))]
        limits = rng.choices(numbers, k=len(normals))
        found = project(point, normals, limits)
        seen.add(type(found))
        ys = found.multipliers
        combined = [dot(ys, [normal[j] for normal in normals]) for j in range(len(point))]
        if isinstance(found, Infeasible):
            assert max(ys) <= 0
            assert not any(combined)
            assert dot(ys, limits) < 0
            continue
        assert list(found.point) == [x + dx for x, dx in zip(point, combined, strict=True)]
        for y, normal, limit in zip(ys, normals, limits, strict=True):
            assert min(y, dot(normal, found.point) - limit) == 0
    assert seen == {Projection, Infeasible}
