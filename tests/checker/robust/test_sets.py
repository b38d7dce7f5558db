"""Membership of the sets of rewards, with each equality broken from both sides."""

import pytest

from superlevel.checker.mdp.vectors import Vector
from superlevel.checker.robust.attack import Attack
from superlevel.checker.robust.preimage import Preimage
from superlevel.checker.robust.reward_sets import Ball, Hull
from superlevel.tabular import MDP
from support.forging import refusal, vector


@pytest.mark.parametrize("off", [-1, 1])
def test_a_reward_beside_its_mixture(off):
    hull = Hull({"vertices": [vector(0, 0)]}, 2)
    assert "not that mixture" in refusal(hull.check_member, Vector([off, 0]), vector(1))


def preimage(target, bounds=(), gain=0, poisoned=(0, 0)):
    """In one state. If both actions tie, reward may move from the target's to the other."""
    problem = {"model": MDP([[[1], [1]]]).model_document(), "rewards": vector(*poisoned)}
    problem |= {"target": [target], "margin": 0} | ({"bounds": bounds} if bounds else {})
    attack = Attack(problem, optional=("bounds",))
    return Preimage(attack, attack.reward, {"bias": vector(0), "gain": gain, "hitting": []})


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_preimage(sign):
    target = int(sign > 0)
    preimage(target).check_member(Vector([sign, -sign]), [])
    assert "outside" in refusal(preimage(target).check_member, Vector([-sign, sign]), [])
    assert "sum to 0" in refusal(preimage(target).check_member, Vector([sign, 0]), [])
    assert "not the target's" in refusal(preimage, 0, gain=sign)
    for bounds in ([-1, 3], [-3, 1]):
        boxed = preimage(target, bounds)
        assert "outside" in refusal(boxed.check_member, Vector([2 * sign, -2 * sign]), [])


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_box_does_not_free_a_slack_choice(sign):
    boxed = preimage(0, [-9, 9], gain=1, poisoned=(1, 0))
    assert "outside" in refusal(boxed.check_member, Vector([1 + sign, -sign]), [])


@pytest.mark.parametrize(("norm", "radius"), [("1", 7), ("2", 5), ("inf", 4)])
def test_a_ball_holds_its_boundary_and_no_more(norm, radius):
    ball = Ball({"center": vector(0, 0), "radius": radius, "norm": norm}, 2)
    ball.check_member(Vector([3, -4]), [])
    assert "outside" in refusal(ball.check_member, Vector([300, -401], 100), [])
