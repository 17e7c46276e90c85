"""Checks what a user gives for an input, and brings it to the input's type."""

import re

import numpy as np

from netwright.analysis.running.data import Data, plain
from netwright.errors import DataError
from netwright.graph import (
    DTYPES,
    Array,
    ArrayTensor,
    OptionalType,
    SequenceType,
    Shape,
    TensorType,
    Value,
    dtype_of,
    numpy_dtype,
)
from netwright.text import printable, quoted

_NOT_UTF8 = re.compile("[\ud800-\udfff]")


def fitted(value: Value, data: object) -> Data:
    """`data` in the type of the input. Floats may be rounded; nothing else may change."""
    wanted = value.type.element if isinstance(value.type, OptionalType) and data is not None else value.type
    if isinstance(wanted, SequenceType) and isinstance(wanted.element, TensorType):
        if not (isinstance(data, list | tuple) or (isinstance(data, np.ndarray) and data.ndim)):
            raise DataError(f"The input {quoted(value.name)} takes a list of arrays.")
        return [_fitted_array(value.name, wanted.element, item) for item in data]
    if isinstance(wanted, TensorType):
        return _fitted_array(value.name, wanted, data)
    return data if data is None or isinstance(data, list | dict) else np.asarray(data)


def _fitted_array(name: str, wanted: TensorType, data: object) -> Array:
    def refusal(given: object) -> DataError:
        return DataError(f"The input {quoted(name)} takes {printable(str(wanted))}, and was given {given}.")

    try:
        array = np.asarray(data)
    except ValueError as error:
        raise refusal("something that is not an array") from error
    try:
        given = TensorType(dtype_of(array), array.shape)
        if given.dtype == "string":
            array = ArrayTensor(array).numpy()  # which decodes bytes, and refuses other objects
    except DataError as error:
        raise refusal(f"values of numpy's type {printable(str(array.dtype))}") from error
    dtype = numpy_dtype(wanted.dtype)
    source, target = DTYPES[given.dtype].family, DTYPES[wanted.dtype].family
    if not _has_shape(array, wanted.shape) or (source != target and {source, target} & {"string", "complex"}):
        raise refusal(given)
    with np.errstate(all="ignore"):
        result = array.astype(dtype, order="C")
    if target == "string":
        if any(_NOT_UTF8.search(text) for text in result.flat):
            raise refusal("bytes that are not UTF-8")
    elif _loses_values(plain(array), plain(result), rounding=target in ("float", "complex")):
        raise refusal(f"{given}, with values that {wanted.dtype} cannot hold")
    return result


def _has_shape(array: Array, shape: Shape | None) -> bool:
    return shape is None or (
        len(shape) == array.ndim
        and not any(isinstance(dim, int) and 0 <= dim != size for dim, size in zip(shape, array.shape, strict=True))
    )


def _loses_values(before: Array, after: Array, rounding: bool) -> bool:
    return bool((np.isfinite(before) & ~np.isfinite(after) if rounding else before != after).any())
