import random
from fractions import Fraction

import pytest

from superlevel.exact import effort
from superlevel.exact.graphs import closed_components, components
from superlevel.exact.linear import routes
from superlevel.exact.linear.basis import BasisMatrix, transpose
from superlevel.exact.linear.dense import solve_dense
from superlevel.exact.linear.lifting import lift
from superlevel.exact.linear.system import solve_sparse
from superlevel.exact.routing import Recording, always
from superlevel.exact.vectors import RationalVector, fraction

PATTERNS = {
    "band": lambda draw, i, n: range(max(0, i - 2), min(n, i + 3)),
    "scattered": lambda draw, i, n: draw.sample(range(n), 4),
    "dense": lambda draw, i, n: range(n),
    "triangular": lambda draw, i, n: draw.sample(range(i), min(i, 3)),
    "blocks": lambda draw, i, n: draw.sample(range(min(n, i // 60 * 60 + 60)), 4),
    "grid": lambda draw, i, n: [j for j in (i - 12, i - 1, i + 1, i + 12) if 0 <= j < n],
}


def system(pattern, size, largest=9, leak=1, seed=0):
    draw, rows = random.Random(seed), []
    for i in range(size):
        row = {j: -draw.randint(1, largest) for j in PATTERNS[pattern](draw, i, size) if j != i}
        rows.append(row | {i: leak - sum(row.values())})
    return rows


def solves(rows, right, found):
    numerators, denominator = found
    left = [sum(a * numerators[j] for j, a in row.items()) for row in rows]
    return denominator > 0 and left == [b * denominator for b in right]


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("right_bits", [0, 5, 3000])
def test_every_pattern_is_solved(pattern, right_bits):
    rows, draw = system(pattern, 120), random.Random(1)
    right = [draw.getrandbits(right_bits) - draw.getrandbits(right_bits) for _ in rows]
    assert solves(rows, right, solve_sparse(rows, right))


# For each route, the arguments of a system that takes it unaided.
TAKEN_BY = {
    "small dense": ("scattered", 20),
    "blocks": ("triangular", 60),
    "short lifting": ("band", 2100),
    "dense": ("dense", 40),
    "recurrence": ("band", 60),
    "lifting": ("scattered", 100),
    "wide recurrence": ("grid", 120, 10**20),
    "large dense": ("scattered", 160, 10**20),
    "Krylov": ("scattered", 2100),
    "dense LU": ("scattered", 100),
    "banded LU": ("grid", 240),
    "sparse LU": ("scattered", 240),
}
METHODS = [
    r for r in (*routes.EXACT, *routes.FLOATS) if r.name not in ("zero", "blocks", "refusal")
]


def solved_with(name, rows):
    """Whether this route ran, and the known answer came out."""
    answer = [i % 7 - 3 for i in range(len(rows))]
    right = [sum(a * answer[j] for j, a in row.items()) for row in rows]
    with Recording() as taken:
        found = solve_sparse(rows, right)
    return name in taken and found == (answer, 1)


@pytest.mark.parametrize("name", TAKEN_BY)
def test_each_route_is_reached(name):
    assert solved_with(name, system(*TAKEN_BY[name]))


@pytest.mark.parametrize("route", METHODS, ids=lambda route: route.name)
def test_each_route_alone_gives_the_same_answer(route, monkeypatch):
    rows = system("grid", 48, leak=9)
    if route in routes.FLOATS:
        monkeypatch.setattr(routes, "FLOATS", [route._replace(suits=always)])
        monkeypatch.setattr(routes, "FEW_SEEDS", 0)
    else:
        forced = route._replace(suits=lambda a: a.recurrence(48))
        monkeypatch.setattr(routes, "EXACT", [forced])
    assert solved_with(route.name, rows)


@pytest.mark.parametrize(("name", "size"), [("dense basis", 60), ("matching", 410)])
@pytest.mark.parametrize("transposed", [False, True])
def test_a_basis_is_solved_in_any_order_of_its_rows(name, size, transposed):
    rows, right = system("band", size)[::-1], list(range(size))
    with Recording() as taken:
        found = BasisMatrix(rows).solve(right, transposed=transposed)
    assert next(iter(taken)) == name
    assert solves(transpose(rows, size) if transposed else rows, right, found)


def test_no_route_goes_untested():
    listed = {route.name for route in (*routes.BASIS, *routes.EXACT, *routes.FLOATS)}
    tested_apart = {
        "dense basis",
        "matching",
        "zero",
        "refusal",
        "block LU",
        "preconditioned Krylov",
    }
    assert listed == {*TAKEN_BY, *tested_apart}


def test_a_right_side_of_zeros_needs_no_solving():
    with Recording() as taken:
        assert solve_sparse(system("dense", 40), [0] * 40) == ([0] * 40, 1)
    assert list(taken) == ["zero"]


@pytest.mark.parametrize(
    ("name", "pattern"), [("block LU", "blocks"), ("preconditioned Krylov", "scattered")]
)
def test_lifting_reaches_the_rarer_routes_of_floats(name, pattern, monkeypatch):
    monkeypatch.setattr(routes, "WIDEST_FRONT", 10)
    rows, right = system(pattern, 240), list(range(240))
    with Recording() as taken:
        assert solves(rows, right, lift(rows, right, 2000))
    assert list(taken) == [name]


@pytest.mark.parametrize("pattern", ["scattered", "grid"])
@pytest.mark.parametrize("largest", [2**40, 2**53, 2**1100], ids=int.bit_length)
def test_refinement_handles_coefficients_of_any_size(pattern, largest):
    rows, right = system(pattern, 36, largest, leak=largest // 8), list(range(36))
    assert solves(rows, right, lift(rows, right, 40 * (largest.bit_length() + 4)))


@pytest.mark.parametrize(("pattern", "size"), [("scattered", 160), ("grid", 120)])
def test_an_exact_method_takes_over_where_floats_fail(pattern, size):
    rows, right = system(pattern, size, largest=10**20), list(range(size))
    assert lift(rows, right, 10**6) is None
    assert solves(rows, right, solve_sparse(rows, right))


@pytest.mark.parametrize("pattern", ["scattered", "band"])
def test_a_short_answer_is_found_however_large_the_determinant(pattern, monkeypatch):
    monkeypatch.setattr(effort, "MAX_ANSWER_BITS", 10**6)
    rows, answer = system(pattern, 3500), [i % 7 - 3 for i in range(3500)]
    right = [sum(a * answer[j] for j, a in row.items()) for row in rows]
    assert solve_sparse(rows, right) == (answer, 1)


@pytest.mark.parametrize("pattern", ["scattered", "triangular"])
def test_a_long_answer_is_refused(pattern, monkeypatch):
    monkeypatch.setattr(effort, "MAX_ANSWER_BITS", 10**4)
    with Recording() as taken, pytest.raises(effort.OutOfReach, match="digits each"):
        solve_sparse(system(pattern, 200), list(range(200)))
    assert ("refusal" in taken) == (pattern == "scattered")


def test_a_large_ill_conditioned_block_is_refused(monkeypatch):
    monkeypatch.setattr(routes, "LARGEST_DENSE", 100)
    with pytest.raises(effort.OutOfReach):
        solve_sparse(system("scattered", 300, largest=10**20), list(range(300)))


def test_a_singular_dense_system_raises():
    with pytest.raises(ZeroDivisionError):
        solve_dense([1, 2, 2, 4], [1, 1])


@pytest.mark.parametrize("seed", range(20))
def test_components_are_the_classes_of_mutual_reach(seed):
    draw = random.Random(seed)
    graph = [draw.sample(range(12), draw.randint(0, 2)) for _ in range(12)]
    reach = [{v} for v in range(12)]
    for _ in graph:
        reach = [reach[v].union(*(reach[w] for w in graph[v])) for v in range(12)]
    earlier = set()
    for members in components(graph):
        assert set(members) == {w for w in reach[members[0]] if members[0] in reach[w]}
        earlier.update(members)
        assert reach[members[0]] <= earlier
    assert len(earlier) == 12
    closed = {tuple(sorted(r)) for v, r in enumerate(reach) if all(v in reach[w] for w in r)}
    assert closed_components(graph) == sorted(map(list, closed))


def test_a_vector_behaves_as_a_sequence_of_fractions():
    vector, plain = RationalVector([3, 0, -4], 6), [Fraction(1, 2), 0, Fraction(-2, 3)]
    assert vector == plain == list(vector)
    assert tuple(plain) == vector == RationalVector([6, 0, -8], 12)
    assert vector != plain[:2]
    assert (vector[-1], vector[1:], max(vector)) == (plain[-1], plain[1:], plain[0])
    assert hash(vector) == hash(tuple(plain))
    assert repr(vector) == "[1/2, 0, -2/3]"
    assert repr(RationalVector([1] * 1000, 1)).endswith("1, and 988 more]")


def test_long_fractions_are_reduced():
    top, bottom = -(6**4000) * 5, 6**3999 * 7**3000
    assert fraction(top, bottom).as_integer_ratio() == (-30, 7**3000)
    assert type(fraction(top, bottom)) is Fraction
