"""Weights in float16, read a few megabytes at a time."""

from typing import NamedTuple

import numpy as np

from netwright.codecs.spool import Spool
from netwright.graph import Tensor
from netwright.progress import Progress

LARGEST = float(np.finfo(np.float16).max)
_SMALLEST = float(np.finfo(np.float16).smallest_subnormal)
AS_GOOD_AS_INFINITE = 1e9
"""Masks and open bounds are written as numbers from this size up."""
_BLOCK = 1 << 20


class Halved(NamedTuple):
    tensor: Tensor
    clamped: bool


def halve(tensor: Tensor, spool: Spool, progress: Progress) -> Halved | None:
    """None if it has numbers that float16 cannot hold. What is not zero stays so, or an epsilon would not guard."""
    result = np.empty(tensor.size, np.float16)
    clamped = False
    for start in range(0, tensor.size, _BLOCK):
        progress(start / tensor.size)
        block = tensor.elements(start, start + _BLOCK)
        sizes = np.abs(block)
        outside = np.flatnonzero((sizes > LARGEST) | (sizes < _SMALLEST))
        outside = outside[(sizes[outside] > 0) & np.isfinite(sizes[outside])]
        if outside.size:
            beyond = sizes[outside][sizes[outside] > LARGEST]
            if (beyond < AS_GOOD_AS_INFINITE).any():
                return None
            clamped |= bool(beyond.size)
            block = block.copy()
            block[outside] = np.copysign(np.clip(sizes[outside], _SMALLEST, LARGEST), block[outside])
        result[start : start + _BLOCK] = block
    return Halved(spool.tensor("float16", tensor.shape, result.tobytes()), clamped)
