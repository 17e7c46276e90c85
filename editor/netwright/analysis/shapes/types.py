"""Small operations on types."""

from collections.abc import Callable
from dataclasses import replace

from netwright.graph import Dim, MapType, OptionalType, SequenceType, Shape, TensorType, Type

UNDEFINED = "undefined"
"""The dtype of a tensor of which only the shape is known."""

_HOLDERS = (SequenceType, OptionalType, MapType)


def reshaped(type: Type | None, change: Callable[[Shape], Shape | None]) -> Type | None:
    """`type` with the shape of its tensors changed, where they have one."""
    if isinstance(type, _HOLDERS):
        return replace(type, element=reshaped(type.element, change))
    if isinstance(type, TensorType) and type.shape is not None:
        return TensorType(type.dtype, change(type.shape), type.sparse)
    return type


def resized(type: Type | None, change: Callable[[Dim], Dim]) -> Type | None:
    return reshaped(type, lambda shape: tuple(map(change, shape)))


def shapeless(type: Type | None) -> Type | None:
    return reshaped(type, lambda shape: None)


def is_typed(type: Type | None) -> bool:
    """Whether all but the shape is known."""
    if isinstance(type, _HOLDERS):
        return is_typed(type.element)
    return type is not None and not (isinstance(type, TensorType) and type.dtype == UNDEFINED)


def has_rank(type: Type | None) -> bool:
    """Whether it is typed and, if it is a tensor, of known rank."""
    return is_typed(type) and not (isinstance(type, TensorType) and type.shape is None)


def common_type(a: Type | None, b: Type | None) -> Type | None:
    """What is true of a value that has either type."""
    if a == b:
        return a
    if isinstance(a, TensorType) and isinstance(b, TensorType):
        shape = None
        if a.shape is not None and b.shape is not None and len(a.shape) == len(b.shape):
            shape = tuple(m if m == n else None for m, n in zip(a.shape, b.shape, strict=True))
        return TensorType(a.dtype if a.dtype == b.dtype else UNDEFINED, shape)
    if isinstance(a, _HOLDERS) and isinstance(b, _HOLDERS) and type(a) is type(b):
        return replace(a, element=common_type(a.element, b.element))
    return None
