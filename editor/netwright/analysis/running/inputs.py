"""The inputs of a run and their sizes: those that are given, and generated ones for the rest."""

import re
from collections.abc import Mapping

import numpy as np

from netwright.analysis.running.data import Data
from netwright.analysis.running.fitting import fitted
from netwright.analysis.running.generating import generate
from netwright.analysis.summary import open_dims, sized_inputs
from netwright.analysis.titles import first_few
from netwright.errors import DataError, NotFoundError
from netwright.graph import (
    DTYPES,
    Model,
    TensorType,
    Value,
)
from netwright.progress import Progress
from netwright.text import quoted

_TOKENS = 16
_WHISPER = {"input_features": (1, 80, 3000)}
"""Its exports leave open what its weights fix."""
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
    if len(fixed := _WHISPER.get(value.name, ())) == len(shape) and not isinstance(shape[-1], int):
        return fixed[axis]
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


def make_inputs(
    model: Model, given: Mapping[str, object], dims: Mapping[str, int], seed: int, progress: Progress
) -> dict[Value, Data]:
    """A given input decides the sizes that it shares with generated ones."""
    by_name = {value.name: value for value in model.graph.inputs}
    sizes = suggested_dims(model)
    for names, known, noun in (given, by_name, "input"), (dims, sizes, "open dimension"):
        if unknown := [name for name in names if name not in known]:
            offer = f"it has {first_few(map(quoted, known), 8)}" if known else "it has none"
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
        progress(position / len(required))
        if value not in inputs:
            random = np.random.default_rng([seed, position])
            inputs[value] = generate(value.name, value.type, shapes.get(value), length, random)
    return {value: inputs[value] for value in model.graph.inputs if value in inputs}


def generated_notes(model: Model, given: Mapping[str, object]) -> list[str]:
    """Someone who gives some inputs may believe that they have given all."""
    missing = [quoted(value.name) for value in model.graph.required_inputs() if value.name not in given]
    return [f"Generated the inputs that were not given: {first_few(missing, 8)}."] if given and missing else []
