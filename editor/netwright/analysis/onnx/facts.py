"""What is known of a value."""

from typing import Any, NamedTuple

from netwright.analysis.shapes.types import UNDEFINED, common_type
from netwright.graph import Shape, TensorType, Type

_MAX_ITEMS = 256


class Fact(NamedTuple):
    """What holds of a value on every run."""

    type: Type | None = None
    items: tuple[Any, ...] | None = None
    """The content of a small tensor of fixed shape, flat: numbers, symbolic sizes, and None where unknown."""


UNKNOWN = Fact()


def shape_of(fact: Fact | None) -> Shape | None:
    return fact.type.shape if fact and isinstance(fact.type, TensorType) else None


def dtype_of(fact: Fact | None) -> str:
    return fact.type.dtype if fact and isinstance(fact.type, TensorType) else UNDEFINED


def common(a: Fact, b: Fact) -> Fact:
    return a if a == b else Fact(common_type(a.type, b.type))


def is_followed(dtype: str, size: int) -> bool:
    """Whether the content of such a tensor can bear on a shape: as sizes, axes, conditions or scales."""
    if dtype in ("float32", "float64"):
        return 0 <= size <= 16
    return dtype in ("int64", "int32", "bool") and 0 <= size <= _MAX_ITEMS
