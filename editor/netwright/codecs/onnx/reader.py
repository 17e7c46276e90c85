"""An ONNX file to a document, without reading its weights."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from google.protobuf.message import DecodeError
from onnx import AttributeProto, ModelProto, NodeProto, ValueInfoProto

from netwright.codecs.external import DataFiles
from netwright.codecs.onnx import tags, wire
from netwright.codecs.onnx.attributes import decode_attribute
from netwright.codecs.onnx.sources import (
    FUNCTION,
    GraphSource,
    Listing,
    ModelSource,
    NodeSource,
    PlainAttributes,
    TrainingSource,
    ValueSource,
)
from netwright.codecs.onnx.strings import decode, entries, read_notes, read_opsets, text, texts
from netwright.codecs.onnx.tensors import OnnxSparseTensor, OnnxTensor
from netwright.codecs.onnx.text import form_of_content, opening_words, read_text
from netwright.codecs.onnx.wire import Message
from netwright.codecs.origin import Origin
from netwright.codecs.storage import MemoryStore
from netwright.errors import OpenError
from netwright.graph import Attribute, Function, Graph, Model, Node, Value
from netwright.progress import Progress, portion
from netwright.text import quoted

MAX_NESTING = 32
"""Protobuf, and so every runtime, gives up at about this depth of subgraphs."""

MAX_NODES = 1_000_000

_MAY_HOLD_GRAPH = frozenset({AttributeProto.GRAPH, AttributeProto.GRAPHS, AttributeProto.UNDEFINED})
_EXTERNAL_KEY = b"location"


def read(origin: Origin, progress: Progress) -> Model:
    origin.text_form = form_of_content(origin)
    store = MemoryStore(read_text(origin, portion(progress, 0, 0))) if origin.text_form else origin.store
    try:
        with store.open() as file:

            def read_range(start: int, length: int) -> bytes:
                progress(0.2 * start / store.size)
                file.seek(start)
                return file.read(length)

            message = wire.Skimmer(store, read_range).scan(0, store.size, tags.MODEL_OUTLINE)
        return Reader(DataFiles(origin), portion(progress, 0.2, 1)).model(message)
    except DecodeError as error:
        if not origin.text_form and (words := opening_words(origin)[:30]) and "\ufffd" not in words:
            start = quoted(words.splitlines()[0])
            raise OpenError(f"is text that starts with {start}, not ONNX as JSON, textproto or onnxtxt") from error
        raise OpenError(f"is not an ONNX model, or is cut short or damaged: {str(error).rstrip('.')}") from error


class _Scope:
    """The values that the names in one graph stand for."""

    def __init__(self, graph: Graph, outer: _Scope | None) -> None:
        self.graph = graph
        self.outer = outer
        self.depth: int = outer.depth + 1 if outer else 0
        self.values: dict[str, Value] = {}

    def find(self, name: str) -> Value:
        """A name that nothing defines gets a dangling value, so that an invalid model opens."""
        scope: _Scope | None = self
        while scope:
            if name in scope.values:
                return scope.values[name]
            scope = scope.outer
        return self.define(name)

    def define(self, name: str) -> Value:
        value = self.values[name] = Value(name, self.graph)
        return value

    def mention(self, name: str) -> Value:
        value = self.find(name)
        self.graph.mentioned.append(value)
        return value


class Reader:
    def __init__(self, data_files: DataFiles, progress: Progress) -> None:
        self._data_files = data_files
        self._plain = PlainAttributes(self._data_files)
        self._progress = progress
        self._done = 0.0
        self._node_count = 0

    def model(self, message: Message) -> Model:
        body = wire.child(message, tags.Model.GRAPH)
        if body is None:
            raise OpenError("is not an ONNX model, or is cut short: it has no graph")
        header = ModelProto.FromString(wire.in_memory(message))
        scope = self._graph(body, None, None, main=True)
        model = Model("onnx", scope.graph)
        model.format_version, model.model_version = header.ir_version, header.model_version
        model.producer_name, model.producer_version = decode(header.producer_name), decode(header.producer_version)
        model.domain = decode(header.domain)
        model.opsets = read_opsets(message, tags.Model.OPSET)
        model.functions = [self._function(each) for each in wire.children(message, tags.Model.FUNCTION)]
        training = [self._training(each, scope) for each in wire.children(message, tags.Model.TRAINING)]
        model.side_graphs = [graph for each in training for graph in each.graphs.values()]
        model.source = ModelSource(self._data_files, message, training)
        return model

    def _graph(self, message: Message, outer: _Scope | None, owner: Node | None, main: bool = False) -> _Scope:
        parts = wire.fields(message)
        graph = Graph(text(parts, tags.Graph.NAME), outer.graph if outer else None, owner)
        source = graph.source = GraphSource(message)
        scope = _Scope(graph, outer)
        if scope.depth > MAX_NESTING:
            raise OpenError(f"nests its subgraphs more than {MAX_NESTING} deep, which no runtime reads")
        source.inputs = _listing(parts, tags.Graph.INPUT, scope, defines=True)
        graph.inputs += [value for value, _ in source.inputs]
        self._initializers(parts, scope, source)
        self._nodes(wire.children(parts, tags.Graph.NODE), scope, main)
        source.outputs = _listing(parts, tags.Graph.OUTPUT, scope)
        graph.outputs += [value for value, _ in source.outputs]
        for value in graph.outputs:
            if value.graph is not graph:
                value.borrowers += (graph,)
        _descriptions(parts, scope, source)
        for annotation in wire.children(parts, tags.Graph.ANNOTATION):
            parameters = [name for _, name in entries(annotation, tags.Annotation.PARAMETER)]
            for name in (text(annotation, tags.Annotation.TENSOR_NAME), *parameters):
                source.annotated[name] = scope.mention(name)
        return scope

    def _initializers(self, parts: Message, scope: _Scope, source: GraphSource) -> None:
        dense = (OnnxTensor(each, self._data_files) for each in wire.children(parts, tags.Graph.INITIALIZER))
        sparse = (
            OnnxSparseTensor(each, self._data_files) for each in wire.children(parts, tags.Graph.SPARSE_INITIALIZER)
        )
        tensors: Iterable[OnnxTensor | OnnxSparseTensor] = chain(dense, sparse)
        for tensor in tensors:
            self._progress(self._done)
            value = scope.values.get(tensor.name)
            if value is None or value.tensor is not None:  # otherwise it is the default of an input
                value = scope.define(tensor.name)
            value.tensor = tensor
            _source_of(value).initializer = (
                tensor.values.message if isinstance(tensor, OnnxSparseTensor) else tensor.message
            )
            scope.graph.initializers.append(value)
            source.initializers.append((value, tensor.message))

    def _function(self, message: Message) -> Function:
        parts = wire.fields(message)
        name, domain, overload = (
            text(parts, tag) for tag in (tags.Function.NAME, tags.Function.DOMAIN, tags.Function.OVERLOAD)
        )
        function = Function(name, domain, overload, read_opsets(parts, tags.Function.OPSET))
        source = function.source = GraphSource(message, FUNCTION)
        scope = _Scope(function, None)
        function.inputs += [scope.define(name) for name in texts(parts, tags.Function.INPUT)]
        self._nodes(wire.children(parts, tags.Function.NODE), scope, main=False)
        function.outputs += [scope.find(name) for name in texts(parts, tags.Function.OUTPUT)]
        function.parameters = tuple(texts(parts, tags.Function.PARAMETER))
        function.defaults = self._attributes(wire.children(parts, tags.Function.DEFAULT), scope, None)
        _descriptions(parts, scope, source)
        return function

    def _training(self, message: Message, main: _Scope) -> TrainingSource:
        training = TrainingSource(message)
        scopes = {}
        # The algorithm continues the main graph; the initialization stands alone.
        for tag, outer in (tags.Training.ALGORITHM, main), (tags.Training.INITIALIZATION, None):
            body = wire.child(message, tag)
            if body is not None:
                scopes[tag] = self._graph(body, outer, None)
                training.graphs[tag] = scopes[tag].graph
        algorithm = scopes.get(tags.Training.ALGORITHM, main)
        for tag, results in (
            (tags.Training.UPDATE_BINDING, algorithm),
            (tags.Training.INITIALIZATION_BINDING, scopes.get(tags.Training.INITIALIZATION, main)),
        ):
            pairs = entries(message, tag)
            training.bindings[tag] = [(algorithm.mention(weight), results.mention(result)) for weight, result in pairs]
        return training

    def _nodes(self, messages: list[Message], scope: _Scope, main: bool) -> None:
        """Outputs first and inputs second, since the nodes need not be in order. This is the hot loop of opening."""
        self._node_count += len(messages)
        if self._node_count > MAX_NODES:
            raise OpenError(f"has more than {MAX_NODES:,} nodes, which is too many to open")
        graph, values, plain = scope.graph, scope.values, self._plain
        pending = []
        for index, message in enumerate(messages):
            if not index & 255:
                self._done = 0.8 * index / len(messages) if main else self._done
                self._progress(self._done)
            small = isinstance(message, bytes)
            data = message if isinstance(message, bytes) else wire.in_memory(message)
            proto = NodeProto.FromString(data)
            source = NodeSource(message, plain)
            op_type = sys.intern(decode(proto.op_type))
            node = Node(decode(proto.name), op_type, decode(proto.domain), decode(proto.overload), graph, source)
            node.outputs = outputs = tuple(
                [Value(decode(name), graph, node) if name else None for name in proto.output[:]]
            )
            for value in outputs:
                if value:
                    values.setdefault(value.name, value)
            if proto.device_configurations:
                source.sharded = {}
            # Subgraphs hold uses, and data files must be seen as they are now. Other attributes can wait.
            eager = not small or _EXTERNAL_KEY in data
            for attribute in proto.attribute[:]:
                eager = eager or attribute.type in _MAY_HOLD_GRAPH
            pending.append((node, source, proto.input[:], eager))
            graph.nodes.append(node)
        for index, (node, source, names, eager) in enumerate(pending):
            if not index & 255:
                self._progress(self._done)
            node.inputs = inputs = tuple(
                [values.get(name) or scope.find(decode(name)) if name else None for name in names]
            )
            for value in inputs:
                if value:
                    value.uses.append(node)
            if eager:
                node.attributes = self._attributes(wire.children(source.message, tags.Node.ATTRIBUTE), scope, node)
            for value in node.outputs:
                if value:  # where an invalid model defines a name twice, a use means the latest so far
                    values[value.name] = value
            if source.sharded is not None:
                source.sharded = {value.name: value for value in (*inputs, *node.outputs) if value}

    def _attributes(self, messages: Sequence[Message], scope: _Scope, owner: Node | None) -> tuple[Attribute, ...]:
        def read_graph(message: Message) -> Graph:
            return self._graph(message, scope, owner).graph

        return tuple(decode_attribute(message, self._data_files, read_graph) for message in messages)


def _listing(parts: Message, tag: int, scope: _Scope, defines: bool = False) -> Listing:
    listing = []
    for message in wire.children(parts, tag):
        name = decode(ValueInfoProto.FromString(wire.in_memory(message)).name)
        value = scope.define(name) if defines else scope.find(name)
        source = _source_of(value)
        if not source.info or source.declared_type() is None:
            source.info = message
        listing.append((value, message))
    return listing


def _descriptions(parts: Message, scope: _Scope, source: GraphSource) -> None:
    """What graphs and functions say beside their wiring."""
    source.stated_notes = read_notes(parts, source.tags.doc, source.tags.metadata)
    known = len(scope.values)
    source.value_infos = _listing(parts, source.tags.value_info, scope)
    scope.graph.mentioned += islice(scope.values.values(), known, None)  # descriptions of values that do not exist


def _source_of(value: Value) -> ValueSource:
    if not isinstance(value.source, ValueSource):
        value.source = ValueSource()
    return value.source
