"""The types of values. `str()` gives each as it is shown to users."""

from __future__ import annotations

from dataclasses import dataclass, replace

Dim = int | str | None
"""A size, a symbol, or unknown. The number 1 and the symbol "1" are different things."""

Shape = tuple[Dim, ...]


def is_known(dim: Dim) -> bool:
    """Some exporters write -1, or the one symbol `?`, for every size that they do not know."""
    return dim >= 0 if isinstance(dim, int) else dim not in (None, "", "?")


def format_dim(dim: Dim) -> str:
    if dim is None:
        return "?"
    if isinstance(dim, str) and (dim.lstrip("-").isdigit() or dim in ("?", "")):
        return f'"{dim}"'  # a symbol must not pass for a number or for an unknown size
    return str(dim)


def format_shape(shape: Shape) -> str:
    """The compact form, for the picture: `batch×3×224`."""
    return "×".join(map(format_dim, shape)) or "scalar"


@dataclass(frozen=True, slots=True)
class TensorType:
    dtype: str
    shape: Shape | None = None
    """None when not even the rank is known."""
    sparse: bool = False

    def __str__(self) -> str:
        dims = "" if self.shape is None else f"[{', '.join(map(format_dim, self.shape))}]"
        return f"sparse<{self.dtype}{dims}>" if self.sparse else self.dtype + dims


@dataclass(frozen=True, slots=True)
class SequenceType:
    element: Type | None

    def __str__(self) -> str:
        return f"sequence<{self.element or '?'}>"


@dataclass(frozen=True, slots=True)
class OptionalType:
    element: Type | None

    def __str__(self) -> str:
        return f"optional<{self.element or '?'}>"


@dataclass(frozen=True, slots=True)
class MapType:
    key: str
    element: Type | None

    def __str__(self) -> str:
        return f"map<{self.key}, {self.element or '?'}>"


@dataclass(frozen=True, slots=True)
class OpaqueType:
    domain: str
    name: str

    def __str__(self) -> str:
        return f"opaque<{self.domain}, {self.name}>"


Type = TensorType | SequenceType | OptionalType | MapType | OpaqueType


def _innermost(given: Type | None) -> Type | None:
    while isinstance(given, SequenceType | OptionalType | MapType):
        given = given.element
    return given


def shape_of(given: Type | None) -> Shape | None:
    """The shape of a tensor type, or of the tensors inside any other."""
    inner = given if isinstance(given, TensorType) else _innermost(given)
    return inner.shape if isinstance(inner, TensorType) else None


def element_type(given: Type | None) -> str | None:
    """As `shape_of`, for the dtype."""
    inner = _innermost(given)
    return inner.dtype if isinstance(inner, TensorType) else None


def with_shape(given: Type, shape: Shape | None) -> Type:
    if isinstance(given, TensorType):
        return TensorType(given.dtype, shape, given.sparse)
    if isinstance(given, OpaqueType) or given.element is None:
        return given
    return replace(given, element=with_shape(given.element, shape))


def with_dtype(given: Type, dtype: str) -> Type:
    if isinstance(given, TensorType):
        return TensorType(dtype, given.shape, given.sparse)
    if isinstance(given, OpaqueType) or given.element is None:
        return given
    return replace(given, element=with_dtype(given.element, dtype))


def either_type(choices: list[Type | None]) -> Type | None:
    """What is known of a value that has one of these types."""
    first = next((each for each in choices if each), None)
    shapes = [shape for each in choices if (shape := shape_of(each)) is not None]
    if first is None or len(shapes) < len(choices) or len(set(map(len, shapes))) > 1:
        return first and with_shape(first, None)
    return with_shape(first, tuple(each[0] if len(set(each)) == 1 else None for each in zip(*shapes, strict=True)))
