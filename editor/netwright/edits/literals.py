"""Numbers from users, as tensors of the element type that they are meant for. What does not fit is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from netwright import ops
from netwright.edits.stale.inference import thorough
from netwright.errors import DataError, EditError
from netwright.graph import DTYPES, Array, ArrayTensor, Model, Node, Tensor, dtype_of, numpy_dtype
from netwright.ops.fitting import UnfitError, fit
from netwright.ops.specs import parameter_at
from netwright.text import quoted, shorten

_BLOCK = 1 << 20


@contextmanager
def refusing(subject: str) -> Iterator[None]:
    """Makes a sentence of the clause with which a parser or `fit` refuses."""
    try:
        yield
    except UnfitError as error:
        raise EditError(f"{subject}: {error}.") from None


def dtype_named(dtype: Any) -> str:
    """The name of an element type that was given by name or as numpy knows it."""
    if isinstance(dtype, str) and dtype in DTYPES:
        return dtype
    if isinstance(dtype, np.dtype) or (isinstance(dtype, type) and issubclass(dtype, np.generic | bool | str)):
        return dtype_of(np.empty(0, dtype))
    raise EditError(f"{quoted(str(dtype))} is not an element type such as float32 or int64.")


def tensor_from(data: Any, dtype: str) -> Tensor:
    """`data` is a tensor, an array, a number, nested lists, or for numbers their text. Raises `UnfitError`."""
    if isinstance(data, Tensor):
        return data if data.dtype == dtype else ArrayTensor(converted(data.numpy(), dtype))
    if isinstance(data, str):
        from netwright.ops.parsing import parse_tensor

        return parse_tensor(data, dtype)
    return ArrayTensor(converted(_as_array(data), dtype))


def _as_array(data: Any) -> Array:
    if isinstance(data, np.ndarray | np.generic):
        return np.asarray(data)
    try:
        return np.array(data, object)  # numpy's own choice would round large integers, and spell numbers as text
    except ValueError:
        raise UnfitError("its rows differ in length") from None


def converted(array: Array, dtype: str) -> Array:
    if dtype not in DTYPES:
        raise UnfitError(f"{quoted(dtype)} is not a known element type")
    if array.dtype == numpy_dtype(dtype) and dtype != "string":
        return array
    flat = array.ravel()
    result = np.empty(flat.size, numpy_dtype(dtype))
    for start in range(0, flat.size, _BLOCK):
        result[start : start + _BLOCK] = _fitted(flat[start : start + _BLOCK], dtype)
    return result.reshape(array.shape)


def _fitted(flat: Array, dtype: str) -> Array:
    family = DTYPES[dtype].family
    try:
        given = DTYPES[dtype_of(flat)].family
    except DataError:
        raise UnfitError(f"a model cannot hold values of type {flat.dtype}") from None
    if "string" in (given, family) or (given == "complex" and family != "complex"):
        items = [item.item() if isinstance(item, np.generic | np.ndarray) and not item.ndim else item for item in flat]
        allowed = {"string": str | bytes, "complex": int | float | complex}.get(family, int | float)
        for item in items:
            if isinstance(item, list | tuple | np.ndarray):
                raise UnfitError("its rows differ in length")
            if not isinstance(item, allowed):
                raise UnfitError(f"{shorten(ascii(item), 40)} is not a value of type {dtype}")
            if isinstance(item, str) and any(
                "\ud800" <= each <= "\udfff" and not "\udc80" <= each <= "\udcff" for each in item
            ):
                raise UnfitError(f"{quoted(item)} is not valid Unicode")
        return np.array(items, object) if family == "string" else fit(items, dtype)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return fit(flat.tolist() if family in ("int", "bool") else flat, dtype)  # type: ignore[arg-type]


def dtype_for_input(model: Model, node: Node, position: int, data: Any) -> str:
    """What the spec and the node's other inputs ask for; where they leave a choice, what suits `data`."""
    spec = ops.spec_of(model, node)
    formal = parameter_at(spec.inputs, position) if spec else None
    if spec and formal and formal.type_variable and not node.subgraphs:
        inference = thorough(model)
        for at, value in enumerate(node.inputs):
            other = parameter_at(spec.inputs, at)
            shares = at != position and other and other.type_variable == formal.type_variable
            if shares and value and (dtype := inference.dtype_of(value)) in DTYPES:
                return dtype
    allowed = [each for each in (formal.types if formal else ()) if each in DTYPES] or list(DTYPES)
    present = node.inputs[position] if position < len(node.inputs) else None
    replaced = ops.constant_of(model, present) if present else None
    choices = (*_own_dtype(data), replaced and replaced.dtype, *_natural_dtypes(data))
    return next((each for each in choices if each in allowed), allowed[0])


def natural_dtype(data: Any) -> str:
    """That of an array; for Python's numbers, the one that models most often hold them in."""
    return (_own_dtype(data) or _natural_dtypes(data))[0]


def _own_dtype(data: Any) -> tuple[str, ...]:
    if isinstance(data, Tensor):
        return (data.dtype,)
    return (dtype_of(np.asarray(data)),) if isinstance(data, np.ndarray | np.generic) else ()


def _kind_spelt_by(text: str) -> type:
    if '"' in text:
        return str
    if "true" in text or "false" in text:
        return bool
    return float if set(text) & set(".en") else int  # as in 0.5, 1e3, inf and nan


def _natural_dtypes(data: Any) -> tuple[str, ...]:
    if isinstance(data, str):
        kinds = {_kind_spelt_by(data.lower())}
    else:
        kinds = {type(item) for item in _as_array(data).flat} if isinstance(data, list | tuple) else {type(data)}
    if kinds & {str, bytes}:
        return ("string",)
    if kinds == {bool}:
        return ("bool", "int64")
    if any(issubclass(kind, float | np.floating) for kind in kinds):
        return ("float32", "float64")
    return ("complex64",) if complex in kinds else ("int64", "int32", "float32")
