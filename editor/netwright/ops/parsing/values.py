"""The text of an attribute's value, by its kind. Graphs have none."""

from collections.abc import Callable
from typing import Any

from netwright.graph import Kind, Tensor
from netwright.ops.fitting import UnfitError
from netwright.ops.parsing.numeric import format_float, parse_float, parse_floats, parse_int, parse_ints
from netwright.ops.parsing.strings import format_list_item, format_string, parse_string, parse_strings
from netwright.ops.parsing.tensors import format_tensor, parse_tensor
from netwright.ops.parsing.types import parse_type, split_outside_brackets
from netwright.text import printable


def format_item(kind: Kind, item: Any) -> str:
    """One item of a list whose items are of `kind`. A tensor has its element type in front: `int64 [1, 2]`."""
    match kind:
        case Kind.FLOAT:
            return format_float(item)
        case Kind.STRING:
            return format_list_item(item)
        case Kind.TENSOR | Kind.SPARSE_TENSOR:
            return f"{item.dtype} {format_tensor(item)}"
        case _:
            return printable(str(item))


def format_value(kind: Kind, value: Any) -> str:
    if kind is Kind.STRING:
        return format_string(value)
    if not kind.is_list:
        return format_item(kind, value)
    item_kind = kind.item
    separator = ", " if kind in (Kind.INTS, Kind.FLOATS, Kind.STRINGS) else "; "
    return separator.join([format_item(item_kind, item) for item in value]) or "[]"


def parse_value(kind: Kind, text: str) -> Any:
    """What `make_attribute` takes for `kind`. A sparse tensor is typed, and returned, with its zeros."""
    if kind in _PARSERS:
        return _PARSERS[kind](text)
    parts = () if text.strip() == "[]" else split_outside_brackets(text, ";")
    return tuple(_PARSERS[kind.item](part) for part in parts if part)


def _typed_tensor(text: str) -> Tensor:
    words = text.split(None, 1)
    if len(words) < 2 or not words[0].isidentifier():
        raise UnfitError("each needs an element type and then values, as in int64 [1, 2]")
    return parse_tensor(words[1], words[0])


_PARSERS: dict[Kind, Callable[[str], Any]] = {
    Kind.INT: parse_int,
    Kind.INTS: parse_ints,
    Kind.FLOAT: parse_float,
    Kind.FLOATS: parse_floats,
    Kind.STRING: parse_string,
    Kind.STRINGS: parse_strings,
    Kind.TYPE: parse_type,
    Kind.TENSOR: _typed_tensor,
    Kind.SPARSE_TENSOR: _typed_tensor,
}
