"""What flows through a model while it runs."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from netwright.analysis.titles import first_few
from netwright.codecs.npy import plain_dtype
from netwright.errors import DataError
from netwright.graph import DTYPES, Array, TensorType, dtype_of
from netwright.text import counted

Data: TypeAlias = "Array | list[Data] | dict[Any, Any] | None"
"""A tensor, a sequence, a map, or an optional that is empty."""


def arrays_in(data: Data) -> Iterator[Array]:
    if isinstance(data, list):
        for item in data:
            yield from arrays_in(item)
    elif isinstance(data, dict):
        yield map_values(data)
    elif data is not None:
        yield data


def map_values(data: dict[Any, Any]) -> Array:
    """In the order of the keys. Runtimes give a map's float32 values as Python's floats."""
    values = np.array([data[key] for key in sorted(data)])
    return values.astype(np.float32) if values.dtype == np.float64 else values


def size_of(data: Data) -> int:
    """In bytes."""
    return sum(array.nbytes for array in arrays_in(data))


def plain(array: Array) -> Array:
    """The same values in a type of numpy's own."""
    return array if dtype_of(array) == "string" else array.astype(plain_dtype(dtype_of(array)), copy=False)


def has_non_finite(data: Data) -> bool:
    inexact = (array for array in arrays_in(data) if DTYPES[dtype_of(array)].family in ("float", "complex"))
    return not all(np.isfinite(plain(array)).all() for array in inexact)


def as_array(data: Data) -> Array:
    """One array for a table: a sequence is stacked, or laid end to end if its shapes differ."""
    arrays = list(arrays_in(data))
    if not arrays:
        raise DataError(f"There are no values in {describe(data)}.")
    if not isinstance(data, list):
        return arrays[0]
    if len({array.shape for array in arrays}) == 1:
        return np.stack(arrays)
    return np.concatenate([array.ravel() for array in arrays])


def describe(data: Data) -> str:
    """`float32[1, 10]`, `a sequence of 3: float32[2], …`."""
    if isinstance(data, list):
        shown = first_few(dict.fromkeys(map(describe, data)), 3)
        return f"a sequence of {len(data):,}: {shown}" if data else "an empty sequence"
    if isinstance(data, dict):
        keys = first_few(map(str, sorted(data)), 8)
        return f"a map of {counted(len(data), 'key')} ({keys})"
    return "an empty optional" if data is None else str(TensorType(dtype_of(data), data.shape))


def outline(data: Data) -> str:
    """The range of the values, or the first strings."""
    arrays = [plain(array).ravel() for array in arrays_in(data) if array.size]
    if not arrays:
        return ""
    values = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    if dtype_of(values) == "string":
        return first_few((repr(str(text)) for text in values), 4)
    values = np.abs(values) if np.iscomplexobj(values) else values
    finite = values[np.isfinite(values)]
    parts = []
    if finite.size:
        low, high, mean = (f"{float(each):.6g}" for each in (finite.min(), finite.max(), finite.mean(dtype=np.float64)))
        parts.append(low if low == high else f"{low} to {high}, mean {mean}")
    for count, word in (np.isnan(values).sum(), "NaN"), (np.isinf(values).sum(), "infinite"):
        if count:
            parts.append(f"{count:,} {word}")
    return "; ".join(parts)
