"""The arguments of commands as plain data, taken before the command runs.

The result is JSON but for its tensors and clips, which cannot change and are turned into bytes only when saved.
Whatever JSON lacks is an object whose key says what it is.
"""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from netwright.edits import literals, references
from netwright.edits.pasteable import Pasteable
from netwright.errors import EditError, Error
from netwright.graph import ArrayTensor, Graph, Kind, Model, Node, Tensor, TensorType, Type, Value

UNRECORDABLE = "unrecordable"
"""The key of what stands for an argument that has no form as data. Commands refuse nearly all of those."""


def encode(model: Model, given: Any) -> Any:
    if given is None or type(given) in (bool, int, str) or isinstance(given, Tensor | Pasteable):
        return given
    try:
        return _encode(model, given)
    except (Error, RecursionError):
        return {UNRECORDABLE: type(given).__name__}


def _encode(model: Model, given: Any) -> Any:
    match given:
        case Node() | Value():
            return references.refer(model, given)
        case Graph() if model.has_graph(given):
            return references.refer(model, given)
        case np.ndarray() | np.generic():
            return {"array" if isinstance(given, np.ndarray) else "scalar": ArrayTensor(given)}
        case str() | int():
            return str(given) if isinstance(given, str) else int(given)
        case numbers.Real():
            return float(given) if math.isfinite(given) else {"float": str(float(given))}
        case complex():
            return {"complex": str(given)}
        case bytes() | bytearray():
            return {"bytes": ArrayTensor(np.frombuffer(given, np.uint8))}
        case Kind():
            return {"kind": given.value}
        case TensorType(dtype, shape, False):
            return {"type": dtype, "shape": encode(model, shape)}
        case Mapping() if all(type(key) is str for key in given):
            return {"map": {key: encode(model, item) for key, item in given.items()}}
        case Mapping():
            return {"pairs": encode(model, list(given.items()))}
        case Sequence() if _is_json(given):
            return list(given)
        case Sequence():
            return [encode(model, item) for item in given]
    return {"type": str(given)} if isinstance(given, Type) else literals.dtype_named(given)


def _is_json(items: Sequence[Any]) -> bool:
    """Whether they are all plain, finite numbers. An attribute can have millions."""
    kinds = set(map(type, items))
    return kinds == {int} or (kinds == {float} and all(map(math.isfinite, items)))


def decode(model: Model, data: Any) -> Any:
    match data:
        case list():
            return [decode(model, item) for item in data]
        case {"array": Tensor() as tensor}:
            return tensor.numpy()
        case {"scalar": Tensor() as tensor}:
            return tensor.numpy()[()]
        case {"bytes": Tensor() as tensor}:
            return tensor.tobytes()
        case {"float": str(text)}:
            return float(text)
        case {"complex": str(text)}:
            return complex(text)
        case {"kind": str(text)}:
            return Kind(text)
        case {"type": str(dtype), "shape": shape}:
            return TensorType(dtype, None if shape is None else tuple(shape))
        case {"type": str(text)}:
            from netwright.ops.parsing import parse_type

            return parse_type(text)
        case {"map": dict(items)}:
            return {key: decode(model, item) for key, item in items.items()}
        case {"pairs": list(pairs)}:
            return dict(decode(model, pairs))
        case dict() if data.keys() & references.KEYS:
            return references.find(model, data)
        case dict():
            raise EditError("One of its arguments is of no known kind.")
    return data
