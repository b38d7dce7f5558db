"""Families of adversaries: some to learn on, some that mislead, and some that hide."""

import math
import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from superlevel.episodic.adversary import MAX_EPISODES, Adversary, Phase, episode_count
from superlevel.episodic.layout import MAX_HORIZON, MAX_WIDTH, Kernel, Layout, whole
from superlevel.episodic.values import ONE, ZERO
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, Table, rational, readable

Family = Callable[[int, Fraction | None], Adversary]

MAX_LOCKED = 2**20
_QUARTER, _HALF = Fraction(1, 4), Fraction(1, 2)
_FORK = Layout((1, 2, 1), 2)  # the start, and then one of two states


def ladder(episodes: int, *, swapped: int = 0, large: bool = False) -> Adversary:
    """Action 0 in a layer's first state tends to stay in first states, where losses are low.

    In the first `swapped` episodes actions 0 and 1 trade rows at the start, which is at distance 1.
    The layers are (1, 3, 3, 1) with 2 actions or, if `large`, (1, 5, 5, 5, 5, 1) with 4.
    """
    episodes, swapped = _lengths(episodes, swapped)
    layout = Layout((1, 5, 5, 5, 5, 1), 4) if large else Layout((1, 3, 3, 1), 2)
    losses = _ladder_losses(layout, ZERO, _QUARTER)
    schedule = [Phase(swapped, [(1, 0)]), Phase(episodes - swapped, [(0, 0)])]
    return Adversary(layout, _ladder_kernels(layout), [losses], schedule)


def tide(
    episodes: int, *, swapped: int | None = None, horizon: int = 3, width: int = 3, actions: int = 2
) -> Adversary:
    """A ladder of any shape, on which the good action loses 1 in every eighth episode.

    It also loses 1 in the first `swapped` episodes, by default sqrt(T) / 4.
    """
    if swapped is None:
        swapped = math.isqrt(episode_count(episodes)) // 4
    episodes, swapped = _lengths(episodes, swapped)
    inner = [whole(width, "the width", 2, MAX_WIDTH)] * (whole(horizon, "H", 2, MAX_HORIZON) - 1)
    layout = Layout((1, *inner, 1), whole(actions, "actions", 2, MAX_WIDTH))
    losses = [_ladder_losses(layout, good, _HALF) for good in (ZERO, ONE)]
    schedule = [Phase(swapped, [(1, 1)]), Phase(episodes - swapped, [(0, 0)] * 7 + [(0, 1)])]
    return Adversary(layout, _ladder_kernels(layout), losses, schedule)


def _lengths(episodes: int, swapped: int) -> tuple[int, int]:
    episodes = episode_count(episodes)
    return episodes, whole(swapped, "the number of swapped episodes", 0, episodes)


def _with_swap(kernel: Kernel) -> list[Kernel]:
    """The kernel, and one in which actions 0 and 1 have traded rows at the start."""
    return [kernel, ((kernel[0][1], kernel[0][0], *kernel[0][2:]), *kernel[1:])]


def _ladder_kernels(layout: Layout) -> list[Kernel]:
    good = {here.start for here in layout.ranges}

    def row(s: int, a: int) -> tuple[Fraction, ...]:
        others = len(layout.successors(s)) - 1
        stay = 3 * _QUARTER if s in good and a == 0 else _QUARTER
        return (stay, *[(1 - stay) / others] * others) if others else (ONE,)

    states, actions = range(layout.states - 1), range(layout.actions)
    return _with_swap(tuple(tuple(row(s, a) for a in actions) for s in states))


def _ladder_losses(layout: Layout, first_action: Fraction, others: Fraction) -> Table:
    """These two losses in the first state of each layer after the start, and 3/4 elsewhere."""
    good, row = {here.start for here in layout.ranges[1:]}, (3 * _QUARTER,) * layout.actions
    low = (first_action, *[others] * (layout.actions - 1))
    return tuple(low if s in good else row for s in range(layout.states - 1))


def fork(episodes: int, *, swapped: int = 64) -> Adversary:
    """Action 0 leads to the better of two states with chance 7/8, and action 1 with chance 1/8.

    Every fourth episode favours action 1. In the first `swapped` episodes the two actions trade
    rows, which is at distance 3/2.
    """
    episodes, swapped = _lengths(episodes, swapped)
    kernels = _with_swap(_FORK.kernel([[["7/8", "1/8"], ["1/8", "7/8"]]]))
    usual = _FORK.losses([[0, 1], [0, 1], [_HALF, 1]])
    fourth = _FORK.losses([[_HALF, 0], [_QUARTER, 0], [1, _HALF]])
    schedule = [
        Phase(length, [(k, 0), (k, 0), (k, 0), (k, 1)])
        for length, k in ((swapped, 1), (episodes - swapped, 0))
    ]
    return Adversary(_FORK, kernels, [usual, fourth], schedule)


def vault(episodes: int) -> Adversary:
    """Nine right actions in a row lose nothing, and any slip loses 1. Giving up at once loses 1/2.

    Each layer has a live and a dead state, and the kernel never changes. A learner that does not
    explore on purpose settles for giving up.
    """
    layout, live, dead = Layout((1, *[2] * 8, 1), 4), [1, 0], [0, 1]
    kernel, losses = [[dead, live, dead, dead]], [[_HALF, ZERO, ONE, ONE]]
    for h in range(1, layout.horizon):
        right = [a == (3 * h - 2) % 4 for a in range(4)]
        kernel += [[live if is_right else dead for is_right in right], [dead] * 4]
        losses += [[ZERO if is_right else ONE for is_right in right], [ZERO] * 4]
    schedule = [Phase(episode_count(episodes), [(0, 0)])]
    return Adversary(layout, [layout.kernel(kernel[:-2])], [layout.losses(losses)], schedule)


def leak(episodes: int, *, probability: Number | None = None) -> Adversary:
    """A safe state loses 1/2, and a gamble less, once a first tenth of bad episodes is over.

    In every fourth episode the gamble's losses are reversed, and the safe action leaks into it
    with this probability, by default about 64 / sqrt(T). A learner that seldom chooses the gamble
    sees it mostly in those episodes, learns the wrong action there, and stays away.
    """
    episodes = episode_count(episodes)
    if probability is None:
        probability = min(ONE, Fraction(64, math.isqrt(episodes)))
    chance = rational(probability, "the probability of a leak")
    if not 0 <= chance <= 1:
        raise InputError(f"the probability of a leak is {readable(chance)}, outside [0, 1]")
    early, kernels = episodes // 10, [_leaking(ZERO), _leaking(chance)]
    losses = [_gamble(1, 1), _gamble(0, 1), _gamble(1, 0)]
    cycle = [(int(chance > 0), 2) if t % 4 == 3 else (0, 1) for t in range(early, early + 4)]
    schedule = [Phase(early, [(0, 0)]), Phase(episodes - early, cycle)]
    return Adversary(_FORK, kernels, losses, schedule)


def late_leak(episodes: int) -> Adversary:
    """A leak that begins only once the learner has left the gamble, and that keeps thinning.

    For half of the episodes the gamble is as good as the safe state, and then briefly worse. Next
    its first action is best, except in each eighth episode, when the safe action leaks into it.
    At the end only that first action avoids a loss. With r = sqrt(T), the corruption is about r.
    """
    episodes = whole(episodes, "the number of episodes of the late leak", 2**18, MAX_EPISODES)
    root = math.isqrt(episodes)
    chances = [Fraction(top, root) for top in (512, 128, 32, 8)]
    kernels = [_leaking(chance) for chance in (ZERO, *chances)]
    losses = [_gamble(_HALF, _HALF), _gamble(1, 3 * _QUARTER), _gamble(0, 1), _gamble(1, 0)]
    losses.append(_FORK.losses([[1, 1], [1, 1], [_HALF, 1]]))
    schedule = [Phase(episodes // 2, [(0, 0)]), Phase(16 * root, [(0, 1)])]
    for k, chance in enumerate(chances, 1):
        schedule.append(Phase(int(root / chance), [(0, 2)] * 7 + [(k, 3)]))
    schedule.append(Phase(episodes - sum(phase.episodes for phase in schedule), [(0, 4)]))
    return Adversary(_FORK, kernels, losses, schedule)


def _leaking(chance: Fraction) -> Kernel:
    return _FORK.kernel([[[1 - chance, chance], [0, 1]]])


def _gamble(*losses: Number) -> Table:
    return _FORK.losses([[0, 0], [_HALF, _HALF], losses])


def lock_episode(code: Sequence[int], coins: Sequence[int], actions: int) -> tuple[Kernel, Table]:
    """Coin h names the live state of layer h + 1. Only the code's action stays on live states."""
    kernel = []
    for h, (key, coin) in enumerate(zip(code, coins, strict=True)):
        live, dead = (ONE - coin, ZERO + coin), (ZERO + coin, ONE - coin)
        for place in range(2 if h else 1):
            alive = h == 0 or place == coins[h - 1]
            kernel.append(tuple(live if alive and a == key else dead for a in range(actions)))
    last = tuple((Fraction(place != coins[-1]),) * actions for place in range(2))
    return (*kernel, *[((ONE,),) * actions] * 2), ((ZERO,) * actions,) * len(kernel) + last


def lock(
    episodes: int, *, locked: int | None = None, length: int = 8, actions: int = 4, seed: int = 0
) -> Adversary:
    """A secret code of actions avoids a loss of 1, and fair coins hide whether it is followed.

    After the first `locked` episodes (by default all) every coin is 0 and nothing is lost.
    """
    episodes = episode_count(episodes)
    locked = episodes if locked is None else locked
    locked = whole(locked, "the number of locked episodes", 0, min(episodes, MAX_LOCKED))
    length = whole(length, "the length of the code", 1, min(12, MAX_HORIZON - 1))
    layout, source = Layout((1, *[2] * length, 1), actions), random.Random(seed)
    code = [source.randrange(actions) for _ in range(length)]
    tosses = [source.getrandbits(length) for _ in range(locked)]
    place = {toss: k for k, toss in enumerate(sorted({0, *tosses}))}
    kernels = [
        lock_episode(code, [toss >> h & 1 for h in range(length)], actions)[0] for toss in place
    ]
    losses = [lock_episode(code, [coin] * length, actions)[1] for coin in (0, 1)]
    schedule = [
        Phase(locked, [(place[toss], toss >> (length - 1)) for toss in tosses]),
        Phase(episodes - locked, [(0, 2)]),
    ]
    return Adversary(layout, kernels, [*losses, layout.zeros], schedule)


def _allowed(corruption: Fraction, most: Fraction, family: str, episodes: int) -> Fraction:
    if not 0 <= corruption <= most:
        raise InputError(
            f"the corruption is {readable(corruption)}, but in {episodes} episodes the {family} "
            f"allows from 0 to {readable(most)}"
        )
    return corruption


def _corrupted(corruption: Fraction, cost: Fraction, family: str, episodes: int) -> int:
    """How many episodes to corrupt, at this cost each: at most half of them."""
    return _allowed(corruption, episodes // 2 * cost, family, episodes) // cost


def _ladder_family(episodes: int, corruption: Fraction | None, *, large: bool = False) -> Adversary:
    swapped = _corrupted(corruption or ZERO, ONE, "ladder", episodes)
    return ladder(episodes, swapped=swapped, large=large)


def _tide_family(episodes: int, corruption: Fraction | None) -> Adversary:
    if corruption is None:
        return tide(episodes)
    return tide(episodes, swapped=_corrupted(corruption, ONE, "tide", episodes))


def _fork_family(episodes: int, corruption: Fraction | None) -> Adversary:
    if corruption is None:
        return fork(episodes, swapped=min(64, episodes // 2))
    return fork(episodes, swapped=_corrupted(corruption, Fraction(3, 2), "fork", episodes))


def _leak_family(episodes: int, corruption: Fraction | None) -> Adversary:
    if corruption is None:
        return leak(episodes)
    most = Fraction(2 * (episodes // 4 - episodes // 10 // 4))
    return leak(episodes, probability=_allowed(corruption, most, "leak", episodes) / (most or 1))


def _lock_family(episodes: int, corruption: Fraction | None) -> Adversary:
    if corruption is None:
        return lock(episodes, locked=episodes // 8)
    cost = Fraction(23, 2)  # on average: a layer is at distance 2 unless the coins around it are 0
    return lock(episodes, locked=_corrupted(corruption, cost, "lock", episodes))


def _fixed_family(
    make: Callable[[int], Adversary], name: str, episodes: int, corruption: Fraction | None
) -> Adversary:
    if corruption is not None:
        raise InputError(f"the {name} fixes its own corruption; leave that option out")
    return make(episodes)


# From the number of episodes, and the C^P to aim at (None for the family's default).
FAMILIES: dict[str, Family] = {
    "ladder": _ladder_family,
    "large-ladder": partial(_ladder_family, large=True),
    "tide": _tide_family,
    "fork": _fork_family,
    "leak": _leak_family,
    "late-leak": partial(_fixed_family, late_leak, "late leak"),
    "lock": _lock_family,
    "vault": partial(_fixed_family, vault, "vault"),
}
