"""Seeded inputs that real models accept."""

import re

import numpy as np

from netwright.analysis.running.data import Data
from netwright.errors import DataError
from netwright.graph import (
    DTYPES,
    Array,
    MapType,
    OptionalType,
    SequenceType,
    TensorType,
    Type,
    numpy_dtype,
)
from netwright.text import printable, quoted

_LARGEST = 1 << 30  # elements in one input


def generate(
    name: str, type: Type | None, shape: tuple[int, ...] | None, length: int, random: np.random.Generator
) -> Data:
    """`length` is that of the model's first sequence, for the inputs that state it."""
    if isinstance(type, OptionalType):
        return generate(name, type.element, shape, length, random)
    if isinstance(type, SequenceType):
        return [generate(name, type.element, shape, length, random) for _ in range(2)]
    if isinstance(type, MapType):
        return {"a" if type.key == "string" else 0: 1.0}
    if not isinstance(type, TensorType) or type.dtype not in DTYPES:
        raise DataError(f"Cannot generate the input {quoted(name)}, since its type is {printable(str(type or '?'))}.")
    if shape is None:
        dims = (1,) if type.shape is None else type.shape
        shape = tuple(dim if isinstance(dim, int) and dim >= 0 else 1 for dim in dims)
    if min(shape, default=0) < 0 or np.prod([max(size, 1) for size in shape], dtype=object) > _LARGEST:
        raise DataError(f"Cannot generate the input {quoted(name)} with the shape {list(shape)}.")
    values = _values(name.lower(), type.dtype, shape, length, random)
    return np.broadcast_to(values, shape).astype(numpy_dtype(type.dtype), order="C")


def _values(name: str, dtype: str, shape: tuple[int, ...], length: int, random: np.random.Generator) -> Array | int:
    """Models say what their inputs mean only through their names."""
    bits, family = DTYPES[dtype]
    if family == "string":
        return random.choice(list("abcdefgh"), shape)
    if "mask" in name:
        return 1
    if family == "bool":
        return 0 if "cache" in name else random.integers(0, 2, shape)
    if family != "int":
        if re.search("speed|scale|temperature", name) and len(shape) < 2:
            return 1
        return (random.random(shape, np.float32) * 2 - 1) * (0.2 if re.search("style|embed", name) else 1)
    if re.search(r"^sr$|sampl\w*rate", name):
        return 16000
    if re.search(r"type_id|segment|^sid$|speaker", name):
        return 0
    if "position" in name and shape:
        return np.arange(shape[-1])
    if re.search(r"len(gth)?s?$", name) and len(shape) < 2:
        return length
    if bits <= 8:  # pixels, or quantized numbers
        return random.integers(0, 1 << bits, shape) - (0 if dtype.startswith("u") else 1 << bits - 1)
    return random.integers(1, 10, shape) if shape else 1
