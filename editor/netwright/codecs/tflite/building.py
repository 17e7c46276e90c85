"""Records to a document.

A subgraph that exactly one operator calls becomes an attribute of that node, and the others are side graphs. None of
them can see the values of another.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from netwright.codecs.tflite import metadata, options, tables
from netwright.codecs.tflite.flatbuffer import Record
from netwright.codecs.tflite.sources import File, GraphSource, OperatorSource, TensorSource, data_in, operator_of
from netwright.codecs.tflite.tensors import BlankTensor, BufferTensor, CompressedTensor
from netwright.graph import Attachment, Graph, Model, Node, Notes, Signature, Source, Tensor, TensorEntry, Value
from netwright.graph.listing import Aliases
from netwright.ops.tflite.specs import CUSTOM, option_specs, options_table, subgraph_options
from netwright.progress import Progress

_DEEPEST = 32  # subgraphs that are nested further are side graphs, since walks over owners recurse


@dataclass(eq=False)
class ModelSource(Source):
    file: File
    graphs: list[Graph]

    def notes(self) -> Notes:
        texts = ((entry.get("name", ""), metadata.text_in(data)) for entry, data in metadata.entries(self.file))
        return Notes(
            self.file.root.get("description", ""), tuple((key, text) for key, text in texts if text is not None)
        )

    def attachments(self) -> list[Attachment]:
        return metadata.attachments(self.file)

    def numbered(self, graph: Graph) -> list[Value]:
        return tables.numbered(graph)

    def entry(self, value: Value) -> TensorEntry:
        return tables.entry(value, self)


def build(file: File, progress: Progress) -> Model:
    records = file.root["subgraphs"]
    graphs = [Graph(record.get("name", "")) for record in records]
    codes = file.root.get("operator_codes", [])
    for index, (graph, record) in enumerate(zip(graphs, records, strict=True)):
        _GraphBuilder(graph, GraphSource(file, record, index), progress).build(codes, graphs)
    model = Model("tflite", graphs[0])
    model.source = ModelSource(file, graphs)
    model.format_version = file.root.get("version", 0)
    model.signatures = tuple(
        _signature(record, graphs[record.get("subgraph_index", 0)], number)
        for number, record in enumerate(file.root.get("signature_defs", ()))
        if record.get("subgraph_index", 0) < len(graphs)
    )
    _nest(model, graphs)
    progress(1)
    return model


class _GraphBuilder:
    def __init__(self, graph: Graph, source: GraphSource, progress: Progress) -> None:
        self._graph, self._source, self._progress = graph, source, progress
        graph.source = source
        for index, record in enumerate(source.record.get("tensors", ())):
            value = Value(record.get("name", ""), graph)
            value.source = own = TensorSource(source, record, index)
            value.tensor = own.tensor = _stored_tensor(own)
            source.values.append(value)
        self._latest = dict(enumerate(source.values))

    def build(self, codes: list[Record], graphs: list[Graph]) -> None:
        graph, source = self._graph, self._source
        graph.inputs += map(self._value, source.record.get("inputs", ()))
        inputs = set(graph.inputs)
        carried: set[Value | None] = set()
        for count, record in enumerate(source.record.get("operators", ())):
            if not count & 1023:
                self._progress(0.5)
            index = record.get("opcode_index", 0)
            code = codes[index] if index < len(codes) else tables.code_for(f"operator code {index}", CUSTOM)
            own = OperatorSource(source, record, code, graphs)
            node = Node("", *operator_of(code), "", graph, own)
            node.inputs = tuple(None if at == -1 else self._value(at) for at in record.get("inputs", ()))
            node.outputs = tuple(None if at == -1 else self._made(at, node, inputs) for at in record.get("outputs", ()))
            for value in filter(None, node.inputs):
                value.uses.append(node)
            carried.update(own.intermediates)
            graph.nodes.append(node)
        graph.outputs += map(self._value, source.record.get("outputs", ()))
        self._list_the_rest(inputs, carried)

    def _value(self, index: int) -> Value:
        """An index beyond the table gets a dangling value, so that the model can be repaired."""
        if index not in self._latest:
            self._latest[index] = Value(f"tensor {index}", self._graph)
        return self._latest[index]

    def _made(self, index: int, node: Node, inputs: set[Value]) -> Value:
        value = self._value(index)
        if value.producer or value.tensor or value in inputs:
            first, value = value, Value(value.name, self._graph)
            if isinstance(first.source, TensorSource):
                value.source = replace(first.source, tensor=None, twin=first.source.twin or first)
            self._latest[index] = value
        value.producer = node
        return value

    def _list_the_rest(self, inputs: set[Value], carried: set[Value | None]) -> None:
        """Tensors that only belong to an operator or to another tensor are no values of the graph: they go with it."""
        sources = [(value, value.source) for value in self._source.values if isinstance(value.source, TensorSource)]
        carried.update(each for _, source in sources for each in source.block_values())
        outputs = set(self._graph.outputs)
        for value, source in sources:
            if value in carried and not (value.uses or value in outputs or value in inputs):
                continue
            if not (value.tensor or value.producer or value in inputs):
                is_scratch = value not in outputs and all(node.domain for node in value.uses)
                if source.record.get("is_variable") or is_scratch or 0 in source.record.get("shape", ()):
                    value.tensor = source.tensor = BlankTensor(source.dtype, _shape(source.record))
            if value.tensor:
                self._graph.initializers.append(value)


def _shape(record: Record) -> tuple[int, ...]:
    return tuple(max(size, 0) for size in record.get("shape", ()))


def _stored_tensor(source: TensorSource) -> Tensor | None:
    record, file = source.record, source.home.file
    external = file.external.get(record["external_buffer"]) if record.get("external_buffer") else None
    data = data_in(file.buffer(record.get("buffer", 0))) if external is None else external
    if "sparsity" in record:
        return CompressedTensor(source.dtype, _shape(record), data, record["sparsity"])
    return BufferTensor(source.dtype, _shape(record), data) if len(data) else None


def _signature(record: Record, graph: Graph, number: int) -> Signature:
    source = graph.source
    assert isinstance(source, GraphSource)
    # Of the values that one tensor has, an output is the last.
    outputs = {each.source.index: each for each in graph.outputs if isinstance(each.source, TensorSource)}

    def aliases(side: str, preferred: dict[int, Value]) -> Aliases:
        entries = ((each.get("name", ""), each.get("tensor_index", 0)) for each in record.get(side, ()))
        return tuple((name, value) for name, at in entries if (value := preferred.get(at) or source.value(at)))

    return Signature(record.get("signature_key", ""), graph, aliases("inputs", {}), aliases("outputs", outputs), number)


def _nest(model: Model, graphs: list[Graph]) -> None:
    calls = {graph: _calls(graph) for graph in graphs}
    callers = Counter(index for found in calls.values() for _, _, indices in found for index in indices)
    entry_points = {model.graph, *(signature.graph for signature in model.signatures)}
    free = {index for index, graph in enumerate(graphs) if callers[index] == 1 and graph not in entry_points}
    for index, root in sorted(enumerate(graphs), key=lambda each: each[0] in free):
        if root.owner:
            continue
        free.discard(index)
        if root is not model.graph:
            model.side_graphs.append(root)
        pending = [(root, 0)]
        while pending:
            graph, depth = pending.pop()
            for node, field, indices in calls[graph]:
                if depth < _DEEPEST and indices and free.issuperset(indices):
                    free.difference_update(indices)
                    _adopt(node, field, tuple(graphs[each] for each in indices))
                    pending += ((graphs[each], depth + 1) for each in indices)
            for node, _, _ in calls[graph]:
                node.attributes = node.source.attributes()


def _calls(graph: Graph) -> list[tuple[Node, str, tuple[int, ...]]]:
    kinds = {node.op_type for node in graph.nodes if not node.domain}
    calling = {kind for kind in kinds if option_specs(options_table(kind)).keys() & subgraph_options().keys()}
    return [
        (node, field, indices)
        for node in graph.nodes
        if node.op_type in calling and not node.domain and isinstance(node.source, OperatorSource)
        for field, indices in options.subgraph_indices(
            *options.options_in_force(node.source.record, node.op_type)
        ).items()
    ]


def _adopt(node: Node, field: str, graphs: tuple[Graph, ...]) -> None:
    assert isinstance(node.source, OperatorSource)
    node.source.owned = {**node.source.owned, field: graphs}
    for graph in graphs:
        graph.owner = node
