"""Element types, by their numpy or ml_dtypes names, and how their values are packed into bytes."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netwright.errors import DataError

Array = NDArray[Any]


class DType(NamedTuple):
    bits: int
    family: Literal["float", "int", "bool", "complex", "string"]


DTYPES: dict[str, DType] = {
    "float32": DType(32, "float"),
    "float16": DType(16, "float"),
    "bfloat16": DType(16, "float"),
    "float64": DType(64, "float"),
    **{f"{sign}int{bits}": DType(bits, "int") for bits in (64, 32, 16, 8, 4, 2) for sign in ("", "u")},
    "bool": DType(8, "bool"),
    "string": DType(0, "string"),
    "complex64": DType(64, "complex"),
    "complex128": DType(128, "complex"),
    **{f"float8_{form}": DType(8, "float") for form in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")},
    "float6_e2m3fn": DType(6, "float"),
    "float6_e3m2fn": DType(6, "float"),
    "float4_e2m1fn": DType(4, "float"),
}
"""The known element types. A file may hold others, whose data can be carried and shown only as bytes."""


def numpy_dtype(dtype: str) -> np.dtype[Any]:
    """The numpy type that holds `dtype`, one element an item. Strings are Python objects."""
    if dtype not in DTYPES:
        raise DataError(f"The element type {dtype} is unknown, so its values can only be read as bytes.")
    if dtype == "string":
        return np.dtype(object)
    import ml_dtypes

    return np.dtype(getattr(ml_dtypes, dtype, dtype))


def dtype_of(array: Array) -> str:
    """The name of the element type of `array`."""
    name = "string" if array.dtype.kind in "OUST" else array.dtype.name
    if name not in DTYPES:
        raise DataError(f"A model cannot hold values of type {array.dtype}.")
    return name


def packed_size(dtype: str, count: int) -> int:
    """The bytes that `count` elements take."""
    return (count * DTYPES[dtype].bits + 7) // 8


def unpack(data: bytes, dtype: str, count: int) -> Array:
    """The first `count` elements of little-endian `data`, where narrow types are a stream of bits, lowest first."""
    bits = DTYPES[dtype].bits
    if bits >= 8:
        return np.frombuffer(data, numpy_dtype(dtype), count)
    stream = np.unpackbits(np.frombuffer(data, np.uint8), count=count * bits, bitorder="little")
    return np.packbits(stream.reshape(count, bits), axis=1, bitorder="little").ravel().view(numpy_dtype(dtype))


def pack(array: Array) -> bytes:
    """The inverse of `unpack`."""
    bits = DTYPES[dtype_of(array)].bits
    if bits >= 8:
        return array.tobytes()
    stream = np.unpackbits(array.reshape(-1, 1).view(np.uint8), axis=1, count=bits, bitorder="little")
    return np.packbits(stream, bitorder="little").tobytes()
