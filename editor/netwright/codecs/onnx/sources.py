"""What each element keeps of the message that it was read from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from onnx import NodeProto

from netwright.codecs.external import DataFiles
from netwright.codecs.onnx import tags, wire
from netwright.codecs.onnx.attributes import decode_attribute
from netwright.codecs.onnx.strings import decode, read_notes
from netwright.codecs.onnx.types import decode_type
from netwright.codecs.onnx.wire import Message
from netwright.codecs.storage import Span
from netwright.graph import Attribute, Graph, Notes, Source, Tensor, Type, Value

_SHARED_SIZE = 256


class PlainAttributes:
    """Decodes attributes that hold no graph. Exporters repeat the same few thousands of times, so those are shared."""

    def __init__(self, data_files: DataFiles) -> None:
        self._data_files = data_files
        self._known: dict[bytes, Attribute] = {}

    def decode(self, message: Message) -> Attribute:
        if not isinstance(message, bytes) or len(message) > _SHARED_SIZE:
            return decode_attribute(message, self._data_files, _no_graph)
        if message not in self._known:
            self._known[message] = decode_attribute(message, self._data_files, _no_graph)
        return self._known[message]


def _no_graph(message: Message) -> Graph:
    raise AssertionError("attributes with graphs are decoded when the model is read")


class NodeSource(Source):
    __slots__ = ("_plain", "message", "sharded")

    def __init__(self, message: Message, plain: PlainAttributes) -> None:
        self.message = message
        self._plain = plain
        self.sharded: dict[str, Value] | None = None
        """For a node with device configurations: the values that they can name, by their names as read."""

    def notes(self) -> Notes:
        """Through protobuf, which is far quicker than `read_notes`: groups are made from the notes of every node."""
        proto = NodeProto.FromString(wire.in_memory(self.message))
        metadata = tuple([(decode(entry.key), decode(entry.value)) for entry in proto.metadata_props])
        return Notes(decode(proto.doc_string), metadata)

    def attributes(self) -> tuple[Attribute, ...]:
        message, tag = self.message, tags.Node.ATTRIBUTE
        if isinstance(message, bytes) and tag not in message and tag | 0x80 not in message:  # one byte, or padded
            return ()
        return tuple(map(self._plain.decode, wire.children(message, tag)))


class ValueSource(Source):
    """A value can be described in several places. The first `ValueInfoProto` that has a type speaks for all."""

    __slots__ = ("info", "initializer")

    def __init__(self) -> None:
        self.info: Message = b""
        self.initializer: Message = b""

    def declared_type(self) -> Type | None:
        stated = wire.child(self.info, tags.ValueInfo.TYPE)
        return None if stated is None else decode_type(wire.in_memory(stated))

    @property
    def notes_in_initializer(self) -> bool:
        return bool(self.initializer) and not any(self._info_notes())

    def notes(self) -> Notes:
        if self.notes_in_initializer:
            return read_notes(self.initializer, tags.Tensor.DOC, tags.Tensor.METADATA)
        return self._info_notes()

    def _info_notes(self) -> Notes:
        return read_notes(self.info, tags.ValueInfo.DOC, tags.ValueInfo.METADATA)


class GraphTags(NamedTuple):
    """A function's body is a graph under other field numbers."""

    node: int
    value_info: int
    doc: int
    metadata: int


GRAPH = GraphTags(tags.Graph.NODE, tags.Graph.VALUE_INFO, tags.Graph.DOC, tags.Graph.METADATA)
FUNCTION = GraphTags(tags.Function.NODE, tags.Function.VALUE_INFO, tags.Function.DOC, tags.Function.METADATA)

Listing = list[tuple[Value, Message]]


@dataclass
class GraphSource(Source):
    message: Message = b""
    tags: GraphTags = GRAPH
    inputs: Listing = field(default_factory=list)
    outputs: Listing = field(default_factory=list)
    value_infos: Listing = field(default_factory=list)
    initializers: Listing = field(default_factory=list)
    stated_notes: Notes = field(default_factory=Notes)
    """Read at once, since finding them means going past every node."""
    annotated: dict[str, Value] = field(default_factory=dict)
    """The values that quantization annotations name, by their names as read."""

    def notes(self) -> Notes:
        return self.stated_notes


@dataclass
class TrainingSource:
    message: Message
    graphs: dict[int, Graph] = field(default_factory=dict)
    bindings: dict[int, list[tuple[Value, Value]]] = field(default_factory=dict)


@dataclass
class ModelSource(Source):
    data_files: DataFiles
    message: Message = b""
    training: list[TrainingSource] = field(default_factory=list)
    spans: WeakKeyDictionary[Tensor, Span] = field(default_factory=WeakKeyDictionary)
    """The packed data of tensors that were not read from a span, once a save has needed it."""

    def notes(self) -> Notes:
        return read_notes(self.message, tags.Model.DOC, tags.Model.METADATA)
