"""The range, moments and histogram of a tensor of any size, read a block at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netwright.codecs.npy import blocks
from netwright.graph import Array, Tensor
from netwright.progress import Progress, ignore_progress

Number = int | float

BLOCK = 1 << 18  # elements: few enough to stay in the processor's cache
BINS = 128
_SAFE_EXPONENT = 400  # within it, a block's squares neither overflow nor vanish


@dataclass(frozen=True, slots=True)
class Statistics:
    """The range and the moments are those of the finite elements, and None if there are none."""

    count: int
    zeros: int
    nans: int
    infinities: int
    minimum: Number | None = None
    maximum: Number | None = None
    mean: float | None = None
    deviation: float | None = None
    """Of the population, as in numpy."""


class Bin(NamedTuple):
    """For integers `high` is the last that belongs to the bin. For floats it is where the next one starts."""

    low: Number
    high: Number
    elements: int


def as_numbers(block: Array) -> Array:
    """What is measured: a complex number's magnitude, a string's length, or else the value in 32 bits or more."""
    if block.dtype.kind == "O":
        return np.fromiter(map(len, block), np.int64, len(block))
    with np.errstate(all="ignore"):
        if block.dtype.kind == "c":
            return np.abs(block.astype(np.complex128))
        if block.itemsize < 4:  # numpy is slow on these
            return block.astype(np.int32 if block.dtype.kind in "iub" else np.float32)
    return block


def number_blocks(tensor: Tensor, progress: Progress) -> Iterator[Array]:
    return map(as_numbers, blocks(tensor, BLOCK, progress))


def statistics(tensor: Tensor, progress: Progress = ignore_progress) -> Statistics:
    zeros = nans = infinities = count = 0
    extremes: list[Number] = []
    # Blocks are joined in exact fractions, so that their number adds no error and no sum overflows.
    total = squares = Fraction()
    for block in number_blocks(tensor, progress):
        finite = block
        if not (is_finite := np.isfinite(block)).all():
            finite = block[is_finite]
            nans += int(np.count_nonzero(np.isnan(block)))
            infinities += int(np.count_nonzero(np.isinf(block)))
        if finite.size:
            low, high = finite.min().item(), finite.max().item()
            mean, spread = _moments(finite, low, high)
            extremes = [min([low, *extremes]), max([high, *extremes])]
            zeros += int(np.count_nonzero(finite == 0))
            count += finite.size
            total += mean * finite.size
            squares += spread + mean * mean * finite.size
    if not count:
        return Statistics(tensor.size, zeros, nans, infinities)
    variance = squares / count - (total / count) ** 2
    deviation = float((Decimal(variance.numerator) / variance.denominator).sqrt())
    return Statistics(tensor.size, zeros, nans, infinities, extremes[0], extremes[1], float(total / count), deviation)


def _moments(block: Array, low: Number, high: Number) -> tuple[Fraction, Fraction]:
    """The mean of finite numbers, and the sum of their squared distances from it."""
    if isinstance(low, int):
        return _integer_moments(block, low)
    # Numbers within a factor of two subtract exactly, which saves the digits in which they differ.
    pivot = low if high <= 2 * low or low >= 2 * high else 0.0
    exponent = math.frexp(max(high - pivot, pivot - low))[1]
    exponent = exponent if abs(exponent) > _SAFE_EXPONENT else 0
    offsets = np.subtract(block, pivot, dtype=np.float64)
    if exponent:
        offsets = np.ldexp(offsets, -exponent)
    mean, spread = _plain_moments(offsets)
    unit = Fraction(2) ** exponent
    return Fraction(pivot) + mean * unit, spread * unit * unit


def _integer_moments(block: Array, low: int) -> tuple[Fraction, Fraction]:
    if block.itemsize < 8:
        return Fraction(int(block.sum(dtype=np.int64)), block.size), _plain_moments(block.astype(np.float64))[1]
    total = (int((block >> 32).sum()) << 32) + int((block & 0xFFFFFFFF).sum())
    return Fraction(total, block.size), _plain_moments((block - low).view(np.uint64).astype(np.float64))[1]


def _plain_moments(scratch: Array) -> tuple[Fraction, Fraction]:
    mean = float(scratch.mean())
    scratch -= mean
    return Fraction(mean), Fraction(float(np.square(scratch, out=scratch).sum()))


def histogram(tensor: Tensor, known: Statistics, progress: Progress = ignore_progress) -> list[Bin]:
    """Up to `BINS` equal bins over the finite elements. Those of integers each cover a whole number of values."""
    if known.minimum is None or known.maximum is None:
        return []
    lows, highs = _bin_limits(known.minimum, known.maximum)
    counts = np.zeros(len(lows), np.int64)
    for block in number_blocks(tensor, progress):
        # Sorting is quicker than arithmetic here, and compares exactly.
        dtype = np.float64 if block.dtype.kind == "f" else block.dtype
        with np.errstate(invalid="ignore"):
            ordered = np.sort(block).astype(dtype, copy=False)
        end = ordered.searchsorted(np.array(known.maximum, dtype), "right")
        counts += np.diff(ordered.searchsorted(np.array(lows, dtype)), append=end)
    return list(map(Bin, lows, highs, counts.tolist()))


def _bin_limits(low: Number, high: Number) -> tuple[list[Number], list[Number]]:
    if isinstance(low, int) and isinstance(high, int):
        width = (high - low) // BINS + 1
        starts = range(low, high + 1, width)
        return list(starts), [min(start + width - 1, high) for start in starts]
    step = (Fraction(high) - Fraction(low)) / BINS
    lows: list[Number] = sorted({float(Fraction(low) + step * index) for index in range(BINS)})
    return lows, [*lows[1:], high]
