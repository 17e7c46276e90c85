"""How stored integers stand for real numbers: real = scale × (stored − zero point)."""

import math
from typing import NamedTuple

import numpy as np

from netwright.errors import DataError
from netwright.graph.dtypes import DTYPES, Array
from netwright.graph.tensor import Tensor
from netwright.text import counted


class Blocks(NamedTuple):
    """A scale for each block of a tensor, in row-major order. There are too many to hold in memory."""

    shape: tuple[int, ...]
    """Of one block."""
    scales: Tensor
    zero_points: Tensor | None = None


class Quantization(NamedTuple):
    """One scale for all of a tensor, one for each index along `axis`, or else `blocks`."""

    scales: tuple[float, ...] = ()
    zero_points: tuple[int, ...] = ()
    axis: int = 0
    blocks: Blocks | None = None

    def __str__(self) -> str:
        if self.blocks:
            return f"in blocks of {math.prod(self.blocks.shape):,}"
        if len(self.scales) != 1:
            return f"{counted(len(self.scales), 'scale')} along axis {self.axis}"
        zero = self.zero_points[0] if self.zero_points else 0
        return f"{self.scales[0]:.5g} × " + (f"(q {'−' if zero > 0 else '+'} {abs(zero)})" if zero else "q")

    def misfit(self, shape: tuple[int | str | None, ...] | None) -> str:
        """Why it cannot apply to a tensor of this shape, as a clause, or "" if it can."""
        if self.blocks:
            return _blocks_misfit(self.blocks, shape)
        count = len(self.scales)
        if len(self.zero_points) not in (1, count):
            return f"it has {counted(count, 'scale')} but {counted(len(self.zero_points), 'zero point')}"
        if count == 1 or shape is None:
            return ""
        if not 0 <= self.axis < len(shape):
            return f"its scales are along axis {self.axis}, and it has {counted(len(shape), 'axis', 'axes')}"
        size = shape[self.axis]
        fits = size == count or not isinstance(size, int)
        return "" if fits else f"it has {counted(count, 'scale')} for the {size:,} channels of axis {self.axis}"


def _grid(blocks: Blocks, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(-(-size // extent) for size, extent in zip(shape, blocks.shape, strict=True))


def _blocks_misfit(blocks: Blocks, shape: tuple[int | str | None, ...] | None) -> str:
    sizes = tuple(size for size in shape or () if isinstance(size, int))
    if shape is None or len(sizes) < len(shape):
        return ""
    if len(blocks.shape) != len(sizes) or min(blocks.shape, default=0) < 1:
        return "its blocks do not divide its shape"
    count = math.prod(_grid(blocks, sizes))
    if blocks.scales.size != count or (blocks.zero_points and blocks.zero_points.size != count):
        return f"its scales and zero points are not one for each of its {counted(count, 'block')}"
    return ""


class DequantizedTensor(Tensor):
    """The real numbers that another tensor stands for, worked out as they are looked at."""

    def __init__(self, stored: Tensor, quantization: Quantization) -> None:
        super().__init__("float32", stored.shape)
        self._stored = stored
        # Old converters gave a bias the axis of its filter.
        self._quantization = quantization._replace(axis=0) if len(stored.shape) == 1 else quantization

    @property
    def nbytes(self) -> int:
        return 4 * self.size

    def elements(self, start: int, stop: int) -> Array:
        if self._stored.dtype not in DTYPES or DTYPES[self._stored.dtype].family not in ("int", "float"):
            raise DataError(f"Values of type {self._stored.dtype} cannot be dequantized.")
        if misfit := self._quantization.misfit(self.shape):
            raise DataError(f"The tensor cannot be dequantized, since {misfit}.")
        stored = self._stored.elements(start, stop).astype(np.float64)
        if not stored.size:
            return stored.astype(np.float32)
        scales, zero_points = self._parameters(np.arange(start, start + stored.size))
        with np.errstate(all="ignore"):
            return np.asarray((stored - zero_points) * scales, np.float32)

    def _parameters(self, positions: Array) -> tuple[Array, Array]:
        scales, zero_points, axis, blocks = self._quantization
        if blocks is None:
            channels = positions // math.prod(self.shape[axis + 1 :]) % len(scales)
            return np.array(scales)[channels], np.broadcast_to(zero_points, len(scales))[channels]
        places = zip(np.unravel_index(positions, self.shape), blocks.shape, strict=True)
        which = np.ravel_multi_index([index // extent for index, extent in places], _grid(blocks, self.shape))
        first, last = int(which.min()), int(which.max())

        def pick(tensor: Tensor | None) -> Array:
            return tensor.elements(first, last + 1).astype(np.float64)[which - first] if tensor else np.zeros(1)

        return pick(blocks.scales), pick(blocks.zero_points)
