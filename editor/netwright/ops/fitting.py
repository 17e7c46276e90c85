"""Puts numbers into an element type, refusing those that numpy would silently wrap or turn into infinity."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from netwright.errors import EditError
from netwright.graph import DTYPES, Array, numpy_dtype


class UnfitError(EditError):
    """A value or a text that cannot be what was asked for. The message is a clause, for the caller's sentence."""


def fit(numbers: Sequence[Any], dtype: str) -> Array:
    """Python numbers as a flat array of `dtype`. Floats are rounded to the nearest that it has."""
    if DTYPES[dtype].family in ("int", "bool"):
        return _fit_integers(numbers, dtype)
    try:
        exact = np.array(numbers, complex if DTYPES[dtype].family == "complex" else float)
    except OverflowError:
        raise UnfitError(f"a number is beyond the range of {dtype}") from None
    with np.errstate(all="ignore"):
        rounded = exact.astype(numpy_dtype(dtype))
        back = rounded.astype(exact.dtype)
        lost = np.where(np.isfinite(exact), ~np.isfinite(back), (back != exact) & ~(np.isnan(back) & np.isnan(exact)))
        if DTYPES[dtype].bits < 8:  # these have no infinity or NaN, and saturate instead
            lost |= np.abs(exact) > _largest(dtype)
    if lost.any():
        raise UnfitError(f"{exact[lost][0]:g} is beyond the range of {dtype}")
    return rounded


def _largest(dtype: str) -> float:
    return float(np.array(np.inf).astype(numpy_dtype(dtype)))


def _fit_integers(numbers: Sequence[Any], dtype: str) -> Array:
    if not set(map(type, numbers)) <= {int}:
        for number in numbers:
            if isinstance(number, float) and not (math.isfinite(number) and number.is_integer()):
                raise UnfitError(f"{number} is not a whole number")
        numbers = list(map(int, numbers))
    bits = 1 if dtype == "bool" else DTYPES[dtype].bits
    low = -(2 ** (bits - 1)) if dtype.startswith("int") else 0
    high = low + 2**bits - 1
    for extreme in (min(numbers, default=0), max(numbers, default=0)):
        if not low <= extreme <= high:
            shown = extreme if extreme.bit_length() < 128 else "a number"
            raise UnfitError(f"{shown} is beyond the range of {dtype}, {low} to {high}")
    return np.array(numbers, np.int64 if low else np.uint64).astype(numpy_dtype(dtype), copy=False)
