"""Attributes, to and from the wire."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from onnx import AttributeProto

from netwright.codecs.external import DataFiles
from netwright.codecs.onnx import tags, wire
from netwright.codecs.onnx.strings import decode, encode, text_changes
from netwright.codecs.onnx.tensors import OnnxSparseTensor, OnnxTensor
from netwright.codecs.onnx.types import decode_type, encode_type
from netwright.codecs.onnx.wire import Body, Message
from netwright.graph import Attribute, Graph, Kind


class _Form(NamedTuple):
    code: int
    field: str
    tag: int


_FORMS = {
    Kind.FLOAT: _Form(AttributeProto.FLOAT, "f", tags.Attribute.FLOAT),
    Kind.INT: _Form(AttributeProto.INT, "i", tags.Attribute.INT),
    Kind.STRING: _Form(AttributeProto.STRING, "s", tags.Attribute.STRING),
    Kind.TENSOR: _Form(AttributeProto.TENSOR, "t", tags.Attribute.TENSOR),
    Kind.GRAPH: _Form(AttributeProto.GRAPH, "g", tags.Attribute.GRAPH),
    Kind.SPARSE_TENSOR: _Form(AttributeProto.SPARSE_TENSOR, "sparse_tensor", tags.Attribute.SPARSE_TENSOR),
    Kind.TYPE: _Form(AttributeProto.TYPE_PROTO, "tp", tags.Attribute.TYPE),
    Kind.FLOATS: _Form(AttributeProto.FLOATS, "floats", tags.Attribute.FLOATS),
    Kind.INTS: _Form(AttributeProto.INTS, "ints", tags.Attribute.INTS),
    Kind.STRINGS: _Form(AttributeProto.STRINGS, "strings", tags.Attribute.STRINGS),
    Kind.TENSORS: _Form(AttributeProto.TENSORS, "tensors", tags.Attribute.TENSORS),
    Kind.GRAPHS: _Form(AttributeProto.GRAPHS, "graphs", tags.Attribute.GRAPHS),
    Kind.SPARSE_TENSORS: _Form(AttributeProto.SPARSE_TENSORS, "sparse_tensors", tags.Attribute.SPARSE_TENSORS),
    Kind.TYPES: _Form(AttributeProto.TYPE_PROTOS, "type_protos", tags.Attribute.TYPES),
}
_KINDS = {form.code: kind for kind, form in _FORMS.items()}
_VALUE_TAGS = (*(form.tag for form in _FORMS.values()), tags.Attribute.PACKED_FLOATS, tags.Attribute.PACKED_INTS)
_SCALARS = (Kind.FLOAT, Kind.INT, Kind.STRING)
_PARTS = (Kind.TENSOR, Kind.SPARSE_TENSOR, Kind.GRAPH)


class AttributeSource(NamedTuple):
    message: Message
    read: Attribute


def decode_attribute(message: Message, data_files: DataFiles, read_graph: Callable[[Message], Graph]) -> Attribute:
    proto = AttributeProto.FromString(wire.in_memory(message))
    kind = _KINDS.get(proto.type) or _kind_by_content(message)
    reference = decode(proto.ref_attr_name)
    value: Any = None
    if not reference and kind is not Kind.UNKNOWN:
        item = kind.item
        if item in _SCALARS:
            stored = getattr(proto, _FORMS[kind].field)
            items = stored if kind.is_list else [stored]
            items = map(decode, items) if item is Kind.STRING else items
        elif item is Kind.TYPE:
            items = (decode_type(wire.in_memory(part)) for part in _parts(message, kind))
        elif item is Kind.GRAPH:
            items = map(read_graph, _parts(message, kind))
        else:
            tensor = OnnxTensor if item is Kind.TENSOR else OnnxSparseTensor
            items = (tensor(part, data_files) for part in _parts(message, kind))
        value = tuple(items) if kind.is_list else next(iter(items), None)
    name = decode(proto.name)
    return Attribute(name, kind, value, reference, AttributeSource(message, Attribute(name, kind, value, reference)))


def _kind_by_content(message: Message) -> Kind:
    """The first version of ONNX did not state the kind."""
    present = {tag for tag, _, _ in wire.fields(message)}
    return next((kind for kind, form in _FORMS.items() if form.tag in present), Kind.UNKNOWN)


def _parts(message: Message, kind: Kind) -> list[Message]:
    if kind.is_list:
        return wire.children(message, _FORMS[kind].tag)
    part = wire.child(message, _FORMS[kind].tag)
    return [] if part is None else [part]


def encode_attribute(attribute: Attribute, encode_part: Callable[[Any, Message], Message]) -> Message:
    """`encode_part` is given each tensor or graph, with the message that stood in its place."""
    message, read = attribute.source if isinstance(attribute.source, AttributeSource) else (b"", None)
    kind, item = attribute.kind, attribute.kind.item
    same_form = read is not None and (read.name, read.kind, read.reference) == (
        attribute.name,
        kind,
        attribute.reference,
    )
    if same_form and read is not None and read.value is attribute.value and (item not in _PARTS or read.reference):
        return message
    values: list[Body]
    if kind is Kind.UNKNOWN:
        return wire.patch(message, text_changes(message, {tags.Attribute.NAME: attribute.name}))
    if item in _SCALARS:
        values = _encode_scalars(attribute)
    else:
        stored = _parts(message, kind)
        templates = stored + [b""] * (len(attribute.items) - len(stored))
        encode_item = encode_part if item in _PARTS else lambda new, old: encode_type(new, wire.in_memory(old))
        values = [encode_item(new, old) for new, old in zip(attribute.items, templates, strict=False)]
        if same_form:  # stray fields are none of this edit's business
            return message if values == stored else wire.patch(message, {_FORMS[kind].tag: values})
    changes: dict[int, list[Body]] = {tag: [] for tag in _VALUE_TAGS}
    changes[_FORMS[kind].tag] = values
    changes[tags.Attribute.KIND] = [wire.varint(_FORMS[kind].code)]
    changes |= text_changes(
        message, {tags.Attribute.NAME: attribute.name, tags.Attribute.REFERENCE: attribute.reference}
    )
    return wire.patch(message, changes)


def _encode_scalars(attribute: Attribute) -> list[Body]:
    if attribute.kind.item is Kind.FLOAT:
        return [struct.pack("<f", number) for number in attribute.items]
    if attribute.kind.item is Kind.INT:
        return [wire.varint(number) for number in attribute.items]
    return [encode(text) for text in attribute.items]
