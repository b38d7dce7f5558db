import random
from fractions import Fraction

import pytest

from superlevel.exact import effort, linear
from superlevel.exact.graphs import closed_components, components
from superlevel.exact.linear import solve_dense, solve_sparse
from superlevel.exact.linear.lifting import lift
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
    with pytest.raises(effort.OutOfReach, match="digits each"):
        solve_sparse(system(pattern, 200), list(range(200)))


def test_a_large_ill_conditioned_block_is_refused(monkeypatch):
    monkeypatch.setattr(linear, "_LARGEST_DENSE", 100)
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
