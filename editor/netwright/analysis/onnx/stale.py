"""Compares the types that a file states with those that inference finds."""

from dataclasses import dataclass

from netwright.analysis.onnx.sizes import Sizes
from netwright.analysis.shapes.types import is_typed, shapeless
from netwright.graph import OptionalType, SequenceType, TensorType, Type


@dataclass
class Stale:
    """A stored type that is out of date, standing also for those downstream of it."""

    value: int
    inferred: Type | None
    contradicts: bool
    """Whether one of them is never right, as against right for only some inputs."""
    followers: int = 0


def contradiction(stored: Type | None, inferred: Type | None, sizes: Sizes) -> bool | None:
    """True if `stored` is never right, False if it fixes a size that varies, and None if nothing speaks against it."""
    if isinstance(stored, SequenceType | OptionalType) and isinstance(inferred, type(stored)):
        return contradiction(stored.element, inferred.element, sizes)
    if not (isinstance(stored, TensorType) and isinstance(inferred, TensorType)):
        return (is_typed(stored) and is_typed(inferred) and shapeless(stored) != shapeless(inferred)) or None
    if is_typed(stored) and is_typed(inferred) and stored.dtype != inferred.dtype:
        return True
    if stored.shape is None or inferred.shape is None:
        return None
    if len(stored.shape) != len(inferred.shape):
        return True
    fixed = [b for a, b in zip(stored.shape, inferred.shape, strict=True) if isinstance(a, int) and 0 <= a != b]
    if any(isinstance(size, int) for size in fixed):
        return True
    return False if any(sizes.shown(size) or sizes.at_most(1, size) for size in fixed) else None
