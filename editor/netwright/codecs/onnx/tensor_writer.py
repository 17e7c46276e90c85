"""Tensors to the wire, each with its data where the save wants it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from netwright.codecs.onnx import tags, wire
from netwright.codecs.onnx.sources import ModelSource
from netwright.codecs.onnx.strings import encode, encode_entries, entries
from netwright.codecs.onnx.tensors import OnnxSparseTensor, OnnxTensor
from netwright.codecs.onnx.types import dtype_code
from netwright.codecs.onnx.wire import Body, Message
from netwright.codecs.storage import Span
from netwright.codecs.stored import StoredTensor
from netwright.graph import SparseTensor, Tensor


class Place(NamedTuple):
    """Where in which data file a tensor's bytes are."""

    location: str
    offset: int
    length: int


Places = Mapping[Tensor, Place | None]
"""The tensors that a save moves; None is into the model file."""

_EXTERNAL = b"\x01"
_NO_DATA: dict[int, list[Body]] = {tag: [] for tag in tags.Tensor.PAYLOADS | tags.Tensor.ITEMS}
_NOT_EXTERNAL: dict[int, list[Body]] = {tags.Tensor.EXTERNAL_DATA: [], tags.Tensor.DATA_LOCATION: []}
_PLACE_KEYS = ("location", "offset", "length", "checksum")


def known_span(source: ModelSource, tensor: Tensor) -> Span | None:
    if isinstance(tensor, OnnxTensor) and tensor.span is not None:
        return tensor.span
    return source.spans.get(tensor)


def span_of(source: ModelSource, tensor: Tensor) -> Span:
    """The packed data of `tensor`. The span's store is where the tensor is now."""
    span = known_span(source, tensor)
    if span is None:
        held = tensor.span if isinstance(tensor, StoredTensor) else Span.of(tensor.tobytes())
        span = source.spans[tensor] = Span(held.store, held.offset, held.length)  # a save moves it
    return span


class TensorWriter:
    def __init__(self, source: ModelSource, places: Places) -> None:
        self._source = source
        self._places = places
        self.written: dict[Tensor, None] = {}
        """Every dense tensor in use, in the order of the file."""

    def encode(self, tensor: Tensor, template: Message) -> Message:
        """`template` is the message of the tensor that this one replaces, whose name and notes it takes over."""
        if isinstance(tensor, SparseTensor):
            return self._sparse(tensor, template)
        self.written[tensor] = None
        place = self._place_of(tensor)
        if isinstance(tensor, OnnxTensor):
            message = tensor.message
            if tensor.stated_place == (place and place[:2]):
                return message
        else:
            header = {tags.Tensor.PACKED_DIMS: [], tags.Tensor.DTYPE: [wire.varint(dtype_code(tensor.dtype))]}
            message = wire.patch(template, {tags.Tensor.DIMS: _dims(tensor), **header})
        return wire.patch(message, _NO_DATA | (self._inline(tensor) if place is None else _external(message, place)))

    def _place_of(self, tensor: Tensor) -> Place | None:
        if tensor in self._places:
            return self._places[tensor]
        span = known_span(self._source, tensor)
        if span is None or not span.store.is_data_file:
            return None
        return Place(span.store.location, span.offset, span.length)

    def _inline(self, tensor: Tensor) -> dict[int, list[Body]]:
        if tensor.dtype == "string":
            return _NOT_EXTERNAL | {tags.Tensor.STRING_DATA: [encode(each) for each in tensor.elements(0, tensor.size)]}
        return _NOT_EXTERNAL | {tags.Tensor.RAW_DATA: [span_of(self._source, tensor)]}

    def _sparse(self, tensor: SparseTensor, template: Message) -> Message:
        if isinstance(tensor, OnnxSparseTensor):
            message = tensor.message
        else:
            message = wire.patch(template, {tags.SparseTensor.DIMS: _dims(tensor), tags.SparseTensor.PACKED_DIMS: []})
        for tag, part in (tags.SparseTensor.VALUES, tensor.values), (tags.SparseTensor.INDICES, tensor.indices):
            message = wire.with_child(message, tag, self.encode(part, wire.child(message, tag) or b""))
        return message


def _dims(tensor: Tensor) -> list[Body]:
    return [wire.varint(dim) for dim in tensor.shape]


def _external(message: Message, place: Place) -> dict[int, list[Body]]:
    wanted = [("location", place.location), ("offset", str(place.offset)), ("length", str(place.length))]
    wanted += [entry for entry in entries(message, tags.Tensor.EXTERNAL_DATA) if entry[0] not in _PLACE_KEYS]
    return {
        tags.Tensor.EXTERNAL_DATA: encode_entries(message, tags.Tensor.EXTERNAL_DATA, wanted),
        tags.Tensor.DATA_LOCATION: [_EXTERNAL],
    }
