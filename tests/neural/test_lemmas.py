import pytest
from hypothesis import given

from superlevel import InputError, neural
from superlevel.neural import Matrix, Network, one_hot
from superlevel.strategies import full_rank_matrices
from support.networks import drawn


def test_lemmas_refuse_what_they_do_not_cover():
    flat = Network(one_hot(2), [[[0, 0]] * 2] * 2, [[0, 0]] * 2, "1/2")
    with pytest.raises(InputError, match="full row rank"):
        neural.replace_first_layer(flat, flat)
    with pytest.raises(InputError, match="Condition 1 fails: layer 2"):
        neural.solve_first_layer(flat, 2, [[0, 1]] * 2)
    with pytest.raises(InputError, match="with slope 0 the activation has no inverse"):
        neural.solve_first_layer(drawn(0, (3, 2), 0, one_hot(2)), 2, [[0, 1]] * 2)
    with pytest.raises(InputError, match="one vector more"):
        neural.connect_full_rank([[1]], [[-1]])
    with pytest.raises(InputError, match="independent columns"):
        neural.connect_full_rank([[1], [0]], [[0], [0]])


@given(full_rank_matrices(4, 3))
def test_inverses(table):
    matrix, identity = Matrix.of(table), Matrix.identity(3, 3)
    assert matrix.left_inverse() @ matrix == matrix.pseudoinverse() @ matrix == identity
    projection = matrix @ matrix.pseudoinverse()
    assert projection == projection.transposed
