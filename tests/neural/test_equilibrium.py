from fractions import Fraction

import pytest

from superlevel import InputError, neural, robust
from support.networks import MODEL, drawn, float_gain


@pytest.mark.parametrize("like", [drawn(0, (6, 3, 2)), drawn(0, (6, 2, 2), slope=0)])
def test_minimax_closes_in_on_the_tabular_value(like):
    rewards = robust.Vertices([MODEL.rewards, [[0, 3], [1, 0], [2, 0]]])
    tabular = robust.minimax(MODEL, rewards).lower
    saddle = neural.minimax(MODEL, rewards, like, "1e-9")
    assert tabular - Fraction(1, 10**9) <= saddle.lower < saddle.limit == saddle.upper == tabular
    worst = min(float_gain(MODEL.with_rewards(r), saddle.network) for r in rewards.vertices)
    assert worst == pytest.approx(float(tabular), abs=2e-9)
    with pytest.raises(InputError, match="epsilon must be positive"):
        neural.minimax(MODEL, rewards, saddle.network, 0)
