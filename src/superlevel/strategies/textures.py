"""From random bytes to a table's levels: its positions in a list of options, or on a scale."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superlevel.strategies.scales import Scale

Levels = NDArray[np.int64]

# A texture is the share of entries left at the first option, and how many options are in use.
# Uniform tables alone would almost never be sparse, tied or deterministic.
TEXTURES = ((0, 256), (0, 256), (64, 256), (128, 256), (192, 256), (0, 2), (0, 4), (128, 4))
RICH_TEXTURES = 5


def levels_from(raw: bytes, options: Sequence[Any], shape: tuple[int, ...]) -> Levels:
    """The first byte picks the texture. The highest ones range over a whole scale."""
    if isinstance(options, Scale) and raw[0] >= (208 if shape else 112):
        level_of_byte = _across(type(options), raw[0] % 4)
    else:
        level_of_byte = _among(*TEXTURES[raw[0] % len(TEXTURES) if shape else 0], len(options))
    return level_of_byte.take(np.frombuffer(raw, np.uint8, offset=1)).reshape(shape)


@cache
def _among(blank: int, used: int, options: int) -> Levels:
    count = min(used, options)
    return np.array([max(byte - blank, 0) * count // (256 - blank) for byte in range(256)])


@cache
def _across(scale: type[Scale], quarter: int) -> Levels:
    return np.array([scale.level_at((4 * byte + quarter) / 1023, 3) for byte in range(256)])
