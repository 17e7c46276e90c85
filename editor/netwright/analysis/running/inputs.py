"""The inputs of a run: those that are given, checked, and seeded ones for the rest that real models accept."""

import re
from collections.abc import Mapping

import numpy as np

from netwright.analysis.running.data import Data, plain
from netwright.analysis.summary import open_dims, sized_inputs
from netwright.errors import DataError, NotFoundError
from netwright.graph import (
    DTYPES,
    Array,
    MapType,
    Model,
    OptionalType,
    SequenceType,
    TensorType,
    Type,
    Value,
    dtype_of,
    numpy_dtype,
)
from netwright.text import printable, quoted

_TOKENS = 16
_LARGEST = 1 << 30  # elements in one generated input
_SIZES = {r"batch|^[nb]$|beam": 1, "total": _TOKENS, "past": 0, "channel": 3, r"height|width|^[hw]$": 224}
"""By the name of a dimension."""
_STATE = r"state|past|cache|^[hc]\d?$"


def _open_axes(model: Model) -> dict[str, list[tuple[Value, int]]]:
    """Where each open dimension occurs in the inputs."""
    axes: dict[str, list[tuple[Value, int]]] = {name: [] for name in open_dims(model)}
    for value in dict.fromkeys(model.graph.inputs):
        for axis, dim in enumerate(value.type.shape or () if isinstance(value.type, TensorType) else ()):
            name = dim if isinstance(dim, str) and dim in axes else f"{value.name}[{axis}]"
            if name in axes:
                axes[name].append((value, axis))
    return axes


def suggested_dims(model: Model) -> dict[str, int]:
    """A likely size for each dimension that the inputs leave open."""
    return {name: _suggest(name, *places[0]) for name, places in _open_axes(model).items()}


def _suggest(name: str, value: Value, axis: int) -> int:
    assert isinstance(value.type, TensorType)
    shape, family = value.type.shape or (), DTYPES.get(value.type.dtype, DTYPES["float32"]).family
    if name == shape[axis]:
        for pattern, size in _SIZES.items():
            if re.search(pattern, name.lower()):
                return size
        if re.search("seq|len|time|token", name.lower()) and family != "float":
            return _TOKENS
    if axis == 0 or re.search(_STATE, value.name.lower()):
        return 1
    if len(shape) >= 4:  # a picture, whose size strided layers must be able to halve five times
        return 3 if axis == 1 and not isinstance(shape[-1], int) else 64
    return 512 if family == "float" and len(shape) == 2 else _TOKENS  # a frame of audio, or a sentence


def dims_from(model: Model, shapes: Mapping[Value, tuple[object, ...]]) -> dict[str, int]:
    """The sizes that the open dimensions have in these shapes of the inputs."""
    return {
        name: size
        for name, places in _open_axes(model).items()
        for value, axis in places
        if axis < len(shapes.get(value, ())) and isinstance(size := shapes[value][axis], int) and size >= 0
    }


def make_inputs(model: Model, given: Mapping[str, object], dims: Mapping[str, int], seed: int) -> dict[Value, Data]:
    """A given input decides the sizes that it shares with generated ones."""
    by_name = {value.name: value for value in model.graph.inputs}
    sizes = suggested_dims(model)
    for names, known, noun in (given, by_name, "input"), (dims, sizes, "open dimension"):
        if unknown := [name for name in names if name not in known]:
            offer = f"it has {', '.join(map(quoted, list(known)[:8]))}" if known else "it has none"
            raise NotFoundError(f"The model has no {noun} named {quoted(unknown[0])}; {offer}.")
    if min((seed, *dims.values())) < 0:
        raise DataError("Sizes and the seed cannot be negative.")
    inputs = {by_name[name]: fitted(by_name[name], data) for name, data in given.items()}
    found = dims_from(model, {value: data.shape for value, data in inputs.items() if isinstance(data, np.ndarray)})
    shapes = {
        value: tuple(size if isinstance(size, int) else _TOKENS for size in shape)
        for value, shape in sized_inputs(model, {**sizes, **dims, **found}).items()
    }
    required = model.graph.required_inputs()
    length = next((shapes[value][1] for value in required if len(shapes.get(value, ())) > 1), 1)
    for position, value in enumerate(required):
        if value not in inputs:
            random = np.random.default_rng([seed, position])
            inputs[value] = _generate(value.name, value.type, shapes.get(value), length, random)
    return {value: inputs[value] for value in model.graph.inputs if value in inputs}


def fitted(value: Value, data: object) -> Data:
    """`data` in the type of the input. Floats may be rounded; nothing else may change."""
    wanted = value.type.element if isinstance(value.type, OptionalType) and data is not None else value.type
    if isinstance(wanted, SequenceType) and isinstance(wanted.element, TensorType):
        if not isinstance(data, list | tuple | np.ndarray):
            raise DataError(f"The input {quoted(value.name)} takes a list of arrays.")
        return [_fitted_array(value.name, wanted.element, item) for item in data]
    if isinstance(wanted, TensorType):
        return _fitted_array(value.name, wanted, data)
    return data if data is None or isinstance(data, list | dict) else np.asarray(data)


def _fitted_array(name: str, wanted: TensorType, data: object) -> Array:
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise DataError(f"What was given for the input {quoted(name)} is not an array.") from error
    given = TensorType(dtype_of(array), array.shape)
    refusal = DataError(f"The input {quoted(name)} takes {printable(str(wanted))}, and was given {given}.")
    if wanted.shape is not None and (
        len(wanted.shape) != array.ndim
        or any(isinstance(dim, int) and 0 <= dim != size for dim, size in zip(wanted.shape, array.shape, strict=True))
    ):
        raise refusal
    dtype = numpy_dtype(wanted.dtype)
    source, target = DTYPES[given.dtype].family, DTYPES[wanted.dtype].family
    if source != target and {source, target} & {"string", "complex"}:
        raise refusal
    if target == "string":
        return array.astype(str).astype(object)
    with np.errstate(all="ignore"):
        result = array.astype(dtype, order="C")
    if target in ("int", "bool") and not np.array_equal(plain(result), plain(array)):
        raise refusal
    return result


def _generate(
    name: str, type: Type | None, shape: tuple[int, ...] | None, length: int, random: np.random.Generator
) -> Data:
    if isinstance(type, OptionalType):
        return _generate(name, type.element, shape, length, random)
    if isinstance(type, SequenceType):
        return [_generate(name, type.element, shape, length, random) for _ in range(2)]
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
