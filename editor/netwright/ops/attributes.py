"""Turns a Python value into an attribute of the kind that the operator's spec asks for."""

import numbers
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from netwright.errors import DataError, EditError
from netwright.graph import (
    Array,
    ArrayTensor,
    Attribute,
    Graph,
    Kind,
    Model,
    Node,
    SparseTensor,
    Tensor,
    Type,
    dtype_of,
)
from netwright.ops.catalog import spec_of
from netwright.ops.checks import unknown_attribute
from netwright.ops.constraints import describe_kind, objection, qualified, refusal
from netwright.ops.fitting import UnfitError, fit
from netwright.ops.specs import AttributeSpec, Role
from netwright.text import printable, quoted, shorten


def attribute_spec(model: Model, node: Node, name: str, kind: Kind | None = None) -> AttributeSpec:
    """The spec of one attribute. Where the operator's does not say, the kind is `kind`, or else the present one.

    Raises `EditError` if the operator takes no such attribute.
    """
    operator = spec_of(model, node)
    formal = operator.attributes.get(name) if operator else None
    if formal is None and operator and not operator.takes_unlisted(name):
        raise EditError(unknown_attribute(operator, name))
    if formal and formal.kind is not Kind.UNKNOWN:
        return formal
    present = node.attribute(name)
    return AttributeSpec(name, kind or (present.kind if present else Kind.UNKNOWN))


def make_attribute(model: Model, node: Node, name: str, value: object, kind: Kind | None = None) -> Attribute:
    """`value` as the attribute `name` of `node`, which is left as it is. Raises `EditError` if it does not fit.

    The spec decides the kind. For an unknown operator it is `kind`, else that of the present attribute, else that of
    the Python type.
    """
    if not isinstance(name, str) or not name:
        raise EditError(f"An attribute of {quoted(node.op_type)} needs a name.")
    if kind is not None and not isinstance(kind, Kind):
        raise EditError(f"The kind of {qualified(node.op_type, name)} must be a Kind, such as Kind.INTS.")
    spec = attribute_spec(model, node, name, kind)
    if spec.kind is Kind.UNKNOWN:
        spec = spec._replace(kind=_plain_kind(value))
    if spec.kind is Kind.UNKNOWN:
        raise EditError(f"The kind of {qualified(node.op_type, name)} cannot be told from {_shown(value)}; give one.")
    try:
        if kind not in (None, spec.kind):
            raise UnfitError(f"was given as {describe_kind(kind)}")
        items = _coerce(spec, _as_items(value) if spec.kind.is_list else [value])
        if cause := objection(spec, items):
            raise UnfitError(cause)
    except UnfitError as error:
        raise EditError(refusal(node.op_type, spec, str(error))) from None
    present = node.attribute(name)
    source = present.source if present else None
    return Attribute(name, spec.kind, items if spec.kind.is_list else items[0], source=source)


_PLAIN_KINDS: tuple[tuple[Any, Kind], ...] = (
    (numbers.Integral | np.bool_, Kind.INT),
    (numbers.Real, Kind.FLOAT),
    (str | bytes, Kind.STRING),
    (SparseTensor, Kind.SPARSE_TENSOR),
    (Tensor | np.ndarray, Kind.TENSOR),
    (Graph, Kind.GRAPH),
    (Type, Kind.TYPE),
)


def _plain_kind(value: object) -> Kind:
    listed = isinstance(value, list | tuple | range)
    classes = set(map(type, _as_items(value))) if listed else {type(value)}
    for accepted, kind in _PLAIN_KINDS:
        if classes and all(issubclass(each, accepted) for each in classes):
            return Kind(f"{kind.value}s") if listed else kind
    return Kind.UNKNOWN


def _shown(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 256:  # Python refuses to spell the longest ones
        return "a huge number"
    return quoted(value) if isinstance(value, str) else shorten(printable(reprlib.repr(value)), 60)


def _wrong(value: object) -> UnfitError:
    return UnfitError(f"got {_shown(value)}")


def _as_items(value: object) -> Sequence[Any]:
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return list(value.tolist())
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray):
        return value
    raise _wrong(value)


def _coerce(spec: AttributeSpec, items: Sequence[Any]) -> tuple[Any, ...]:
    kind = spec.kind.item
    if spec.role is Role.DTYPE or (spec.choices and kind is Kind.INT):
        by_label = {label: value for value, label in spec.choices.items()}
        items = [by_label.get(item, item) if isinstance(item, str) else item for item in map(_dtype_name, items)]
    if kind in (Kind.INT, Kind.FLOAT):
        if not set(map(type, items)) <= {int, float, bool}:
            items = [_number(item) for item in items]
        return tuple(fit(items, "int64" if kind is Kind.INT else "float32").tolist())
    return tuple(map(_CONVERTERS[kind], items))


def _dtype_name(item: Any) -> Any:
    """The name of a numpy type; anything else as it is."""
    if isinstance(item, np.dtype) or (isinstance(item, type) and issubclass(item, np.generic | bool | str)):
        try:
            return dtype_of(np.empty(0, item))
        except (DataError, TypeError):
            raise _wrong(item) from None
    return item


def _number(item: object) -> int | float:
    plain = item.item() if isinstance(item, np.generic | np.ndarray) and item.ndim == 0 else item
    if isinstance(plain, int | float):
        return plain
    if isinstance(plain, numbers.Real):
        return float(plain)
    raise _wrong(item)


def _string(item: object) -> str:
    if isinstance(item, str):
        try:
            item = item.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            raise UnfitError(f"{_shown(item)} is not valid Unicode") from None
    if not isinstance(item, bytes | bytearray):
        raise _wrong(item)
    return item.decode(errors="surrogateescape")


def _tensor(item: Any) -> Tensor:
    if isinstance(item, SparseTensor):
        raise UnfitError("got a sparse one")
    if isinstance(item, Tensor):
        return item
    try:
        array: Array = np.asarray(item)
        if array.dtype == np.float64 and not hasattr(item, "dtype"):  # Python's floats, which models hold as float32
            array = fit(array.ravel().tolist(), "float32").reshape(array.shape)
        elif array.dtype.kind in "US" and not hasattr(item, "dtype"):  # numpy would spell numbers and drop final NULs
            array = np.array(item, object)
        return ArrayTensor(array)
    except UnfitError:
        raise
    except (DataError, TypeError, ValueError):
        raise _wrong(item) from None


def _sparse_tensor(item: object) -> SparseTensor:
    if isinstance(item, SparseTensor):
        return item
    dense = _tensor(item)
    flat = dense.elements(0, dense.size)
    positions = np.flatnonzero(flat).astype(np.int64)
    return SparseTensor(ArrayTensor(flat[positions]), ArrayTensor(positions), dense.shape)


def _graph(item: object) -> Graph:
    if not isinstance(item, Graph):
        raise _wrong(item)
    return item


def _type(item: object) -> Type:
    if isinstance(item, Type):
        return item
    from netwright.ops.parsing import parse_type  # which the first picture does without

    text = _dtype_name(item)
    if not isinstance(text, str):
        raise _wrong(item)
    return parse_type(text)


_CONVERTERS: dict[Kind, Callable[[Any], Any]] = {
    Kind.STRING: _string,
    Kind.TENSOR: _tensor,
    Kind.SPARSE_TENSOR: _sparse_tensor,
    Kind.GRAPH: _graph,
    Kind.TYPE: _type,
}
