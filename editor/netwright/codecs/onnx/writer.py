"""A document to the wire.

Each element is compared with the message that it was read from, and only the fields that differ are patched. So the
writer needs no record of the edits, and a model that has been edited and restored comes out as it went in.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from onnx import ModelProto, NodeProto

from netwright.codecs.onnx import tags, wire
from netwright.codecs.onnx.attributes import encode_attribute
from netwright.codecs.onnx.sources import (
    FUNCTION,
    GraphSource,
    Listing,
    ModelSource,
    NodeSource,
    TrainingSource,
    ValueSource,
)
from netwright.codecs.onnx.strings import (
    decode,
    encode,
    entries,
    notes_changes,
    opset_changes,
    text,
    text_changes,
    with_texts,
)
from netwright.codecs.onnx.tensor_writer import Places, TensorWriter
from netwright.codecs.onnx.types import encode_type
from netwright.codecs.onnx.wire import Body, Message
from netwright.graph import Function, Graph, Model, Node, SparseTensor, Tensor, Value
from netwright.progress import Progress

_Changes = dict[int, Sequence[Body]]
_NO_VALUE_SOURCE = ValueSource()


def source_of(model: Model) -> ModelSource:
    assert isinstance(model.source, ModelSource)
    return model.source


class Writer:
    """Encodes one model, once."""

    def __init__(self, model: Model, places: Places, progress: Progress) -> None:
        self._model = model
        self._progress = progress
        self._done = 0.0
        self._alive = {value for graph in model.graphs() for value in graph.values()}
        sources = (graph.source for graph in model.graphs() if isinstance(graph.source, GraphSource))
        self._described = {value for source in sources for value, _ in source.value_infos}
        self.tensors = TensorWriter(source_of(model), places)

    def encode(self) -> Message:
        model, source = self._model, source_of(self._model)
        message = wire.with_child(source.message, tags.Model.GRAPH, self._graph(model.graph))
        header = ModelProto.FromString(wire.in_memory(source.message))
        changes: _Changes = {
            tags.Model.FUNCTION: [self._function(function) for function in model.functions],
            tags.Model.TRAINING: [self._training(training) for training in source.training if self._trains(training)],
            **opset_changes(message, tags.Model.OPSET, model.opsets),
            **notes_changes(message, tags.Model.DOC, tags.Model.METADATA, model.edited_notes),
            **text_changes(
                message,
                {
                    tags.Model.PRODUCER_NAME: model.producer_name,
                    tags.Model.PRODUCER_VERSION: model.producer_version,
                    tags.Model.DOMAIN: model.domain,
                },
            ),
        }
        if model.format_version != header.ir_version:
            changes[tags.Model.IR_VERSION] = [wire.varint(model.format_version)]
        if model.model_version != header.model_version:
            changes[tags.Model.MODEL_VERSION] = [wire.varint(model.model_version)]
        return wire.patch(message, changes)

    def _graph(self, graph: Graph) -> Message:
        source = graph.source if isinstance(graph.source, GraphSource) else GraphSource()
        changes = self._body(graph, source)
        changes |= text_changes(source.message, {tags.Graph.NAME: graph.name})
        changes[tags.Graph.INPUT] = list(_ports(graph.inputs, source.inputs))
        changes[tags.Graph.OUTPUT] = list(_ports(graph.outputs, source.outputs))
        dense: list[Body] = []
        sparse: list[Body] = []
        for value, old in _matched(graph.initializers, source.initializers):
            self._progress(self._done)
            (sparse if isinstance(value.tensor, SparseTensor) else dense).append(self._initializer(value, old))
        changes |= {tags.Graph.INITIALIZER: dense, tags.Graph.SPARSE_INITIALIZER: sparse}
        changes[tags.Graph.ANNOTATION] = list(self._annotations(source))
        return wire.patch(source.message, changes)

    def _function(self, function: Function) -> Message:
        source = function.source if isinstance(function.source, GraphSource) else GraphSource(tags=FUNCTION)
        identity = {
            tags.Function.NAME: function.name,
            tags.Function.DOMAIN: function.domain,
            tags.Function.OVERLOAD: function.overload,
        }
        changes = self._body(function, source) | text_changes(source.message, identity)
        changes |= opset_changes(source.message, tags.Function.OPSET, function.opsets)
        changes[tags.Function.INPUT] = _names(function.inputs)
        changes[tags.Function.OUTPUT] = _names(function.outputs)
        changes[tags.Function.PARAMETER] = [encode(name) for name in function.parameters]
        changes[tags.Function.DEFAULT] = [encode_attribute(each, self._part) for each in function.defaults]
        return wire.patch(source.message, changes)

    def _body(self, graph: Graph, source: GraphSource) -> _Changes:
        """What graphs and functions have in common."""
        nodes = []
        for index, node in enumerate(graph.nodes):
            if not index & 255:
                self._done = index / len(graph.nodes) if graph is self._model.graph else self._done
                self._progress(self._done)
            nodes.append(self._node(node))
        return {
            source.tags.node: nodes,
            source.tags.value_info: list(self._value_infos(graph, source)),
            **notes_changes(source.message, source.tags.doc, source.tags.metadata, graph.edited_notes),
        }

    def _value_infos(self, graph: Graph, source: GraphSource) -> Iterator[Message]:
        ports = set() if isinstance(graph, Function) else {*graph.inputs, *graph.outputs}
        former_ports = {value for value, _ in source.inputs + source.outputs}
        for value, old in source.value_infos:
            emptied = value.declared_type is None and _type_edited(value) and not any(value.notes)
            if value in self._alive and not emptied and (value not in ports or value in former_ports):
                yield _info(value, old)
        for value in graph.values():
            if value in ports or value in self._described or value.borrowers:
                continue
            if value.declared_type is not None or (not _notes_in_initializer(value) and any(value.notes)):
                yield _info(value, None)

    def _initializer(self, value: Value, old: Message | None) -> Message:
        assert value.tensor is not None
        named = _value_source(value).initializer
        if isinstance(value.tensor, SparseTensor):
            template = b"" if old is None or old is named else old
            message = self.tensors.encode(value.tensor, template)
            values = _labelled(wire.child(message, tags.SparseTensor.VALUES) or b"", value)
            return wire.with_child(message, tags.SparseTensor.VALUES, values)
        return _labelled(self.tensors.encode(value.tensor, named), value)

    def _annotations(self, source: GraphSource) -> Iterator[Message]:
        for old in wire.children(source.message, tags.Graph.ANNOTATION):
            subject = source.annotated[text(old, tags.Annotation.TENSOR_NAME)]
            parameters = [source.annotated[name] for _, name in entries(old, tags.Annotation.PARAMETER)]
            if self._alive.issuperset((subject, *parameters)):
                pairs = zip(wire.children(old, tags.Annotation.PARAMETER), parameters, strict=True)
                renamed = [with_texts(entry, {tags.Entry.VALUE: value.name}) for entry, value in pairs]
                message = wire.patch(old, {tags.Annotation.PARAMETER: renamed})
                yield with_texts(message, {tags.Annotation.TENSOR_NAME: subject.name})

    def _trains(self, training: TrainingSource) -> bool:
        return all(graph in self._model.side_graphs for graph in training.graphs.values())

    def _training(self, training: TrainingSource) -> Message:
        message = training.message
        for tag, graph in training.graphs.items():
            message = wire.with_child(message, tag, self._graph(graph))
        for tag, bindings in training.bindings.items():
            renamed = [
                with_texts(entry, {tags.Entry.KEY: weight.name, tags.Entry.VALUE: result.name})
                for entry, (weight, result) in zip(wire.children(message, tag), bindings, strict=True)
                if weight in self._alive and result in self._alive
            ]
            message = wire.patch(message, {tag: renamed})
        return message

    def _node(self, node: Node) -> Message:
        source = node.source if isinstance(node.source, NodeSource) else None
        message = source.message if source else b""
        proto = NodeProto.FromString(wire.in_memory(message))
        changes: _Changes = {}
        for tag, values, names in (
            (tags.Node.INPUT, node.inputs, proto.input),
            (tags.Node.OUTPUT, node.outputs, proto.output),
        ):
            if [value.name if value else "" for value in values] != names[:]:
                changes[tag] = _names(values)
        for tag, new, old in (
            (tags.Node.NAME, node.name, proto.name),
            (tags.Node.OP_TYPE, node.op_type, proto.op_type),
            (tags.Node.DOMAIN, node.domain, proto.domain),
            (tags.Node.OVERLOAD, node.overload, proto.overload),
        ):
            if new != old and new != decode(old):
                changes[tag] = [encode(new)] if new else []
        if proto.attribute or isinstance(message, list) or node.attributes:
            changes[tags.Node.ATTRIBUTE] = [encode_attribute(each, self._part) for each in node.attributes]
        if source and source.sharded:
            configurations = wire.children(message, tags.Node.DEVICE_CONFIGURATION)
            changes[tags.Node.DEVICE_CONFIGURATION] = [_sharded(each, source.sharded) for each in configurations]
        changes |= notes_changes(message, tags.Node.DOC, tags.Node.METADATA, node.edited_notes)
        return wire.patch(message, changes)

    def _part(self, part: Tensor | Graph, template: Message) -> Message:
        return self._graph(part) if isinstance(part, Graph) else self.tensors.encode(part, template)


def _names(values: Sequence[Value | None]) -> list[Body]:
    return [encode(value.name) if value else b"" for value in values]


def _matched(values: list[Value], listing: Listing) -> Iterator[tuple[Value, Message | None]]:
    """Each value with the message that listed it, if one did. A value can be listed twice."""
    old: defaultdict[Value, deque[Message]] = defaultdict(deque)
    for value, message in listing:
        old[value].append(message)
    for value in values:
        yield value, old[value].popleft() if old[value] else None


def _ports(values: list[Value], listing: Listing) -> Iterator[Message]:
    """A value that has taken over the name of an input or output takes over its denotations and unknown fields."""
    listed = set(values)
    vacated = {text(message, tags.ValueInfo.NAME): message for value, message in listing if value not in listed}
    for value, old in _matched(values, listing):
        yield _info(value, old, vacated.get(value.name))


def _value_source(value: Value) -> ValueSource:
    return value.source if isinstance(value.source, ValueSource) else _NO_VALUE_SOURCE


def _type_edited(value: Value) -> bool:
    return value.declared_type != value.source.declared_type()


def _notes_in_initializer(value: Value) -> bool:
    source = _value_source(value)
    return value.tensor is not None and (source.notes_in_initializer or not source.info)


def _info(value: Value, old: Message | None, inherited: Message | None = None) -> Message:
    source = _value_source(value)
    message = (inherited or source.info) if old is None else old
    changes: _Changes = {**text_changes(message, {tags.ValueInfo.NAME: value.name})}
    if old is None or _type_edited(value):
        template = wire.in_memory(wire.child(message, tags.ValueInfo.TYPE) or b"")
        wanted = value.declared_type
        changes[tags.ValueInfo.TYPE] = [] if wanted is None else [encode_type(wanted, template)]
    moved = value.edited_notes is not None or (value.tensor is None and source.initializer)
    if moved and (old is None or old is source.info) and not _notes_in_initializer(value):
        changes |= notes_changes(message, tags.ValueInfo.DOC, tags.ValueInfo.METADATA, value.notes)
    return wire.patch(message, changes)


def _labelled(tensor: Message, value: Value) -> Message:
    """A tensor with the name and the notes of its initializer."""
    notes = value.edited_notes if value.edited_notes is not None and _notes_in_initializer(value) else None
    named = with_texts(tensor, {tags.Tensor.NAME: value.name})
    return wire.patch(named, notes_changes(named, tags.Tensor.DOC, tags.Tensor.METADATA, notes))


def _sharded(configuration: Message, values: dict[str, Value]) -> Message:
    specs = []
    for spec in wire.children(configuration, tags.DeviceConfiguration.SHARDING):
        value = values.get(text(spec, tags.Sharding.TENSOR_NAME))
        specs.append(with_texts(spec, {tags.Sharding.TENSOR_NAME: value.name}) if value else spec)
    return wire.patch(configuration, {tags.DeviceConfiguration.SHARDING: specs})
