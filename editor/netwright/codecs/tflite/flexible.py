"""Options that are flexbuffers, as attributes. Each keeps the exact types that it had, which kernels rely on."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from flatbuffers import flexbuffers

from netwright.errors import SaveError
from netwright.graph import Attribute, Kind
from netwright.text import quoted

_FAULTS = (ValueError, TypeError, LookupError, OverflowError, AssertionError, RecursionError, struct.error)
_KINDS = {"Bool": Kind.INT, "Int": Kind.INT, "UInt": Kind.INT, "Float": Kind.FLOAT, "String": Kind.STRING}
_UNSIGNED = (flexbuffers.Type.UINT, flexbuffers.Type.INDIRECT_UINT)


class Item(NamedTuple):
    form: str
    """The method of `flexbuffers.Builder` that writes it."""
    value: Any
    """For a map a dict of items, and for a vector a list of them."""


class _Bytes(str):
    """Text that need not be UTF-8, which the builder would refuse."""

    def encode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> bytes:
        return super().encode(encoding, errors)


def decode(blob: bytes) -> Item | None:
    """The map or the vector in `blob`, or None if it is anything else: any bytes may be custom options."""
    try:
        root = _item(flexbuffers.GetRoot(blob), iter(range(4 * len(blob))))
    except (*_FAULTS, StopIteration):
        return None
    return root if root.form in ("Map", "Vector") and root.value else None


def _item(ref: Any, allowance: Iterator[int]) -> Item:
    next(allowance)  # bytes that only look like a flexbuffer can point at themselves
    if ref.IsMap:
        pairs = zip(_each(ref.AsMap.Keys), _each(ref.AsMap.Values), strict=True)
        return Item("Map", {key.AsKey: _item(each, allowance) for key, each in pairs})
    for form in ("Vector", "TypedVector", "FixedTypedVector"):
        if getattr(ref, f"Is{form}"):
            return Item(form, [_item(each, allowance) for each in _each(getattr(ref, f"As{form}"))])
    if ref.IsString or ref.IsKey:
        return Item("String", ref.AsStringBytes.decode(errors="surrogateescape"))
    form = next(each for each in ("Null", "Bool", "Int", "Float", "Blob", "") if getattr(ref, f"Is{each}"))
    return Item("UInt" if ref._type in _UNSIGNED else form, ref.Value)


def _each(vector: Any) -> Iterator[Any]:
    return (vector[index] for index in range(len(vector)))


def attributes_of(root: Item, prefix: str = "") -> tuple[Attribute, ...]:
    """The items of a vector are named by their positions. What is nested is shown as JSON."""
    entries = root.value.items() if root.form == "Map" else enumerate(root.value)
    return tuple(Attribute(f"{prefix}{key}", *_shown(item), source=item) for key, item in entries)


def _shown(item: Item) -> tuple[Kind, Any]:
    if item.form in _KINDS:
        return _KINDS[item.form], int(item.value) if item.form == "Bool" else item.value
    if _is_flat(item):
        return Kind(f"{_KINDS[item.value[0].form].value}s"), tuple(_shown(each)[1] for each in item.value)
    return Kind.STRING, json.dumps(_plain(item))


def _is_flat(item: Item) -> bool:
    forms = {each.form for each in item.value} if isinstance(item.value, list) else set()
    return len(forms) == 1 and forms <= _KINDS.keys()


def _plain(item: Item) -> Any:
    if item.form == "Map":
        return {key: _plain(each) for key, each in item.value.items()}
    if item.form == "Blob":
        return item.value.hex()
    return list(map(_plain, item.value)) if isinstance(item.value, list) else item.value


def encode(attributes: Iterable[Attribute], as_vector: bool, prefix: str, wide: bool) -> bytes:
    """`wide` leaves room to change any number afterwards."""
    builder = flexbuffers.Builder(force_min_bit_width=flexbuffers.BitWidth.W64 if wide else flexbuffers.BitWidth.W8)
    name = ""
    try:
        with builder.Vector() if as_vector else builder.Map():
            for attribute in attributes:
                name = attribute.name
                if not as_vector:
                    builder.Key(name.removeprefix(prefix))
                _write(builder, _item_of(attribute))
    except _FAULTS as error:
        raise SaveError(f"The option {quoted(name)} has a name or a value that a flexbuffer cannot hold.") from error
    return bytes(builder.Finish())


def _item_of(attribute: Attribute) -> Item:
    old = attribute.source if isinstance(attribute.source, Item) else None
    if old and _shown(old) == (attribute.kind, attribute.value):
        return old
    if old and old.form not in _KINDS and not _is_flat(old) and attribute.kind is Kind.STRING:
        return _from_plain(json.loads(attribute.value), old)
    return _from_plain(list(attribute.value) if attribute.kind.is_list else attribute.value, old)


def _from_plain(value: Any, like: Item | None) -> Item:
    """`like` is what was in its place, whose forms it takes where they can hold it."""
    form = like.form if like else ""
    if isinstance(value, dict):
        known = like.value if like and form == "Map" else {}
        return Item("Map", {key: _from_plain(each, known.get(key)) for key, each in value.items()})
    if isinstance(value, list):
        olds = like.value if like and form.endswith("Vector") and like.value else [None]
        items = [_from_plain(each, olds[min(at, len(olds) - 1)]) for at, each in enumerate(value)]
        typed = form.endswith("TypedVector") and _is_flat(Item("Vector", items))
        return Item((form if len(items) == len(olds) else "TypedVector") if typed else "Vector", items)
    if isinstance(value, str):
        return Item("Blob", bytes.fromhex(value)) if form == "Blob" else Item("String", value)
    if isinstance(value, bool) or (form == "Bool" and value in (0, 1)):
        return Item("Bool", bool(value))
    if isinstance(value, int) and form != "Float":
        return Item("UInt" if form == "UInt" and value >= 0 else "Int", value)
    return Item("Null", None) if value is None else Item("Float", float(value))


def _write(builder: Any, item: Item) -> None:
    if item.form == "Map":
        with builder.Map():
            for key, each in item.value.items():
                builder.Key(key)
                _write(builder, each)
    elif item.form == "FixedTypedVector":
        builder.FixedTypedVectorFromElements(_plain(item))
    elif item.form.endswith("Vector"):
        with getattr(builder, item.form)():
            for each in item.value:
                _write(builder, each)
    elif item.form == "Null":
        builder.Null()
    else:
        getattr(builder, item.form)(_Bytes(item.value) if item.form == "String" else item.value)


def bytecode_place(blob: bytes) -> tuple[int, int] | None:
    """The offset in the file and the size of the compiled code that the options of a DISPATCH_OP point to."""
    root = decode(blob)
    entries = root.value if root and root.form == "Map" else {}
    offset, size = (entries.get(f"bytecode_{part}", Item("Null", None)).value for part in ("offset", "size"))
    return (offset, size) if isinstance(offset, int) and isinstance(size, int) and offset > 1 and size > 0 else None


def with_bytecode_offset(blob: bytes, offset: int) -> bytes:
    changed = bytearray(blob)
    if not flexbuffers.GetRoot(changed).AsMap["bytecode_offset"].MutateInt(offset):
        raise SaveError("The options of a DISPATCH_OP have no room for the new offset of its compiled code.")
    return bytes(changed)
