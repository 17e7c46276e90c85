"""How far two results are apart."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from netwright.analysis.running.data import Data, arrays_in, describe, plain
from netwright.graph import DTYPES, Array, dtype_of

_BLOCK = 1 << 18  # elements


class Deviation(NamedTuple):
    """NaN against NaN and an infinity against itself are equal; against anything else they are infinitely far."""

    absolute: float = 0.0
    """The largest."""
    relative: float = 0.0
    """`absolute` over the largest magnitude in the reference. Element by element, it would measure nearness to 0."""
    cosine: float = 1.0
    close: bool = True
    """Whether rounding explains it: `relative` is within the `tolerance`."""
    mismatch: str = ""
    """Why there are no figures."""

    @property
    def identical(self) -> bool:
        return not (self.absolute or self.mismatch)

    def __str__(self) -> str:
        if self.mismatch or self.identical:
            return self.mismatch or "identical"
        return f"absolute error {self.absolute:.3g}, relative error {self.relative:.3g}, cosine {self.cosine:.6f}"


def incomparable(reason: str) -> Deviation:
    return Deviation(math.nan, math.nan, math.nan, False, reason)


def tolerance(dtype: str) -> float:
    bits, family = DTYPES[dtype]
    if family not in ("float", "complex"):
        return 0
    return 1e-4 if bits >= 32 else 1e-2 if dtype == "float16" else 5e-2


def deviation(reference: Data, other: Data, least_tolerance: float = 0) -> Deviation:
    if _layout(reference) != _layout(other):
        return incomparable(f"{describe(reference)} became {describe(other)}")
    pairs = list(zip(arrays_in(reference), arrays_in(other), strict=True))
    dtypes = {dtype_of(array) for pair in pairs for array in pair}
    if "string" in dtypes:
        count = sum(int(np.sum(one.astype(object) != two.astype(object))) for one, two in pairs)
        return incomparable(f"{count:,} of {sum(one.size for one, _ in pairs):,} differ") if count else Deviation()
    allowed = max(map(tolerance, dtypes), default=0)
    return measure(_blocks(pairs), allowed and max(allowed, least_tolerance))


def _layout(data: Data) -> object:
    if isinstance(data, list):
        return list(map(_layout, data))
    return set(data) if isinstance(data, dict) else None if data is None else data.shape


def _blocks(pairs: list[tuple[Array, Array]]) -> Iterator[tuple[Array, Array]]:
    for one, two in pairs:
        one, two = one.ravel(), two.ravel()
        for start in range(0, one.size, _BLOCK):
            yield one[start : start + _BLOCK], two[start : start + _BLOCK]


def measure(blocks: Iterable[tuple[Array, Array]], allowed: float) -> Deviation:
    """The deviation of numbers that come a flat block at a time, the reference first."""
    absolute = scale = 0.0
    products = np.zeros(3)
    with np.errstate(all="ignore"):
        for one, two in blocks:
            one, two = plain(one), plain(two)
            wide = np.result_type(one, two, np.float64)
            equal = (one == two) | (np.isnan(one) & np.isnan(two))
            least = 1 if one.dtype.kind in "iu" and two.dtype.kind in "iu" else 0  # floats round large integers
            finite = np.isfinite(one) & np.isfinite(two) & ~(equal & _is_extreme(one))
            a, b = np.where(finite, one, 0).astype(wide), np.where(finite, two, 0).astype(wide)
            errors = np.where(equal, 0, np.where(finite, np.maximum(np.abs(a - b), least), np.inf))
            absolute = max(absolute, float(errors.max(initial=0)))
            scale = max(scale, float(np.abs(a).max(initial=0)))
            products += np.vdot(a, b).real, np.vdot(a, a).real, np.vdot(b, b).real
        lengths = np.sqrt(products[1]) * np.sqrt(products[2])
        cosine = float(np.clip(products[0] / lengths, -1, 1)) if lengths else 0.0
    if not absolute:
        return Deviation()
    relative = absolute / scale if scale else math.inf
    return Deviation(absolute, relative, cosine if math.isfinite(absolute) else math.nan, relative <= allowed)


def _is_extreme(array: Array) -> Array:
    """Masks use the ends of a type's range for infinity. Beside those, any error would look like nothing."""
    return np.abs(array) == np.finfo(array.dtype).max if array.dtype.kind == "f" else np.zeros(array.shape, bool)
