"""A document to records. What was not edited keeps the record that it was read from, but for indices that moved."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable
from functools import partial

from netwright.codecs.storage import Chunk
from netwright.codecs.tflite import metadata, options, tables
from netwright.codecs.tflite.building import ModelSource
from netwright.codecs.tflite.flatbuffer import NEWER, Record
from netwright.codecs.tflite.packing import Outside
from netwright.codecs.tflite.pools import Pool
from netwright.codecs.tflite.sources import GraphSource, OperatorSource, data_in, operator_of
from netwright.codecs.tflite.tensors import BlankTensor, buffer_of, compressed
from netwright.errors import SaveError
from netwright.graph import Graph, Model, Node, Signature, Value
from netwright.progress import Progress
from netwright.text import quoted

_Indices = dict[Value, int]


def source_of(model: Model) -> ModelSource:
    assert isinstance(model.source, ModelSource)
    return model.source


def compose(model: Model, progress: Progress, outside: bool = False) -> Record:
    """With `outside`, all buffers follow the flatbuffer. Otherwise they are stored in the style of the file."""
    return _Composer(model, progress, outside).compose()


class _Composer:
    def __init__(self, model: Model, progress: Progress, outside: bool) -> None:
        self._model, self._progress, self._all_outside = model, progress, outside
        self._source = source_of(model)
        self._file = file = self._source.file
        subgraphs = file.root["subgraphs"]
        holders = [each for graph in subgraphs for each in graph.get("tensors", ())] + file.root.get("metadata", [])
        self._buffers = Pool(file.buffers or [{}], {each.get("buffer", 0) for each in holders} - {0}, "buffer")
        used = {each.get("opcode_index", 0) for graph in subgraphs for each in graph.get("operators", ())}
        self._codes = Pool(file.root.get("operator_codes", []), used, "opcode_index")
        by_version = sorted(self._codes.originals, key=lambda code: code.get("version", 1))
        self._usual_codes = {operator_of(code): code for code in by_version}
        self._outside = outside or any(isinstance(each.get("offset"), Outside) for each in file.buffers)
        self._graphs = {graph: index for index, graph in enumerate(self._ordered_graphs())}
        self._indices: dict[Graph, _Indices] = {}

    def compose(self) -> Record:
        old = self._file.root
        root = old | {"subgraphs": [self._graph(graph) for graph in self._graphs]}
        _put(root, "description", self._model.notes.doc if self._model.edited_notes else old.get("description", ""))
        _put(root, "metadata", self._metadata(restructured=_outline(root) != _outline(old)))
        _put(root, "signature_defs", self._signatures())
        _put(root, "operator_codes", self._codes.finish())
        _put(root, "buffers", [self._placed(each) for each in self._buffers.finish()])
        if "metadata_buffer" in old:
            root["metadata_buffer"] = array("i", self._buffers.moved(old["metadata_buffer"]))
        return root

    def _ordered_graphs(self) -> list[Graph]:
        """With those that a node calls by index, which a part of a model does not list."""
        found = dict.fromkeys(self._model.graphs())
        pending = list(found)
        while pending:
            for node in pending.pop().nodes:
                numbers = (each for name in options.index_options(node) for each in _items(node, name))
                for called in filter(None, map(partial(self._called, node), numbers)):
                    fresh = [each for each in called.walk() if each not in found]
                    found.update(dict.fromkeys(fresh))
                    pending += fresh

        def place(graph: Graph) -> float:
            source = graph.source
            return source.index if isinstance(source, GraphSource) and source.file is self._file else math.inf

        main, *others = found
        return [main, *sorted(others, key=place)]

    def _called(self, node: Node, index: int) -> Graph | None:
        graphs = node.source.graphs if isinstance(node.source, OperatorSource) else self._source.graphs
        return graphs[index] if isinstance(index, int) and 0 <= index < len(graphs) else None

    def _graph_index(self, node: Node, graph: Graph | int) -> int:
        if isinstance(graph, Graph):
            return self._graphs[graph]
        return self._graphs[called] if (called := self._called(node, graph)) else graph

    def _graph(self, graph: Graph) -> Record:
        values = tables.numbered(graph)
        indices = self._indices[graph] = {value: index for index, value in enumerate(values)}
        wired = graph.values()
        indices |= {value: indices[tables.first_twin(value, indices)] for value in wired if value not in indices}
        computed = set(wired).difference(graph.initializers)
        record = dict(graph.source.record) if isinstance(graph.source, GraphSource) else {}
        _put(record, "name", graph.name)
        record["tensors"] = [self._tensor(value, indices, value not in computed) for value in values]
        record["inputs"], record["outputs"] = _numbers(graph.inputs, indices), _numbers(graph.outputs, indices)
        record["operators"] = [self._operator(node, indices) for node in graph.nodes]
        return record

    def _tensor(self, value: Value, indices: _Indices, holds_data: bool) -> Record:
        self._progress(0)
        record, source = tables.tensor_record(value), tables.source_of(value)
        scales, zero_points = tables.block_values(value)
        if scales:
            places = {
                "scales": indices.get(scales, -1),
                "zero_points": indices.get(zero_points, -1) if zero_points else -1,
            }
            details = record["quantization"]["details"]
            details = details | {name: at for name, at in places.items() if at != details.get(name, 0)}
            record["quantization"] = record["quantization"] | {"details": details}
        tensor = value.tensor if holds_data else None
        old = source.home.file.buffer(record.get("buffer", 0)) if source else None
        is_own = source is not None and source.home.file is self._file
        if source and tensor is source.tensor and (is_own or not record.get("external_buffer")):
            self._buffers.point(record, old if is_own or old is None else self._buffer(data_in(old)))
            return record
        record.pop("external_buffer", None)
        record.pop("sparsity", None)
        if tensor is None or isinstance(tensor, BlankTensor):
            self._buffers.point(record, None)
        elif like := tables.stays_sparse(value):
            try:
                data, record["sparsity"] = compressed(tensor, like)
            except (LookupError, ValueError, ArithmeticError) as error:
                raise SaveError(f"The sparse form of {quoted(value.name)} does not fit its shape.") from error
            self._buffers.point(record, self._buffer(data), instead_of=old)
        else:
            self._buffers.point(record, self._buffer(buffer_of(tensor)), instead_of=old)
        return record

    def _buffer(self, data: Chunk) -> Record:
        return {"offset": Outside(data), "size": len(data)} if self._outside and len(data) else {"data": data}

    def _placed(self, buffer: Record) -> Record:
        if not (self._all_outside and buffer.get("data")):
            return buffer
        return {name: each for name, each in buffer.items() if name != "data"} | self._buffer(buffer["data"])

    def _operator(self, node: Node, indices: _Indices) -> Record:
        self._progress(0)
        source = node.source if isinstance(node.source, OperatorSource) else None
        operator = node.op_type, node.domain
        same = source if source and operator_of(source.code) == operator else None
        record = dict(same.record) if same else {}
        self._codes.point(record, self._code(operator, same))
        record["inputs"], record["outputs"] = _numbers(node.inputs, indices), _numbers(node.outputs, indices)
        if same and same.intermediates:
            record["intermediates"] = _numbers(same.intermediates, indices)
        if flags := record.get("mutating_variable_inputs"):
            record["mutating_variable_inputs"] = array("B", [*flags, *bytes(len(node.inputs))][: len(node.inputs)])
        if same and same.home.file is not self._file:
            record.pop("debug_metadata_index", None)
        index_of = partial(self._graph_index, node)
        if same is None or node.attributes is not same.attributes():
            options.rewrite(record, node, index_of)
        else:
            options.renumber(record, node, index_of)
        return record

    def _code(self, operator: tuple[str, str], source: OperatorSource | None) -> Record:
        """A new node shares the file's newest code for its operator, and a pasted one does if that is not older."""
        if source and source.home.file is self._file:
            return source.code
        wanted = source.code if source else tables.code_for(*operator)
        usual = self._usual_codes.setdefault(operator, wanted)
        if usual.get("version", 1) < wanted.get("version", 1):
            self._usual_codes[operator] = wanted
        return self._usual_codes[operator]

    def _metadata(self, restructured: bool) -> list[Record]:
        wanted = list(self._model.edited_notes.metadata) if self._model.edited_notes else None
        entries = []
        for old, data in metadata.entries(self._file):
            name, buffer = old.get("name", ""), self._file.buffer(old.get("buffer", 0))
            if restructured and name in metadata.PLANS:
                continue
            entry = dict(old)
            if wanted is None or (text := metadata.text_in(data)) is None:
                self._buffers.point(entry, buffer)
            elif new := next((each for each in wanted if each[0] == name), None):
                wanted.remove(new)
                self._buffers.point(entry, buffer if new[1] == text else self._text_buffer(new[1], data), buffer)
            else:
                continue
            entries.append(entry)
        for name, text in wanted or ():
            entries.append({"name": name})
            self._buffers.point(entries[-1], self._text_buffer(text, b""))
        return entries

    def _text_buffer(self, text: str, old: Chunk) -> Record:
        """Padded to the old length if that was padded, as the runtime's version is."""
        is_padded = len(old) > len((metadata.text_in(old) or "").encode())
        return {"data": text.encode(errors="surrogateescape").ljust(len(old) * is_padded, b"\0")}

    def _signatures(self) -> list[Record]:
        present = {signature.number: signature for signature in self._model.signatures}
        return [
            self._signature(present[number], old) if number in present else old
            for number, old in enumerate(self._file.root.get("signature_defs", ()))
            if number in present or old.get("subgraph_index", 0) >= len(self._source.graphs)
        ]

    def _signature(self, signature: Signature, old: Record) -> Record:
        record, indices = dict(old), self._indices[signature.graph]
        _put(record, "signature_key", signature.key)
        _put(record, "subgraph_index", self._graphs[signature.graph])
        for side, aliases in ("inputs", signature.inputs), ("outputs", signature.outputs):
            newer = next(({NEWER: each[NEWER]} for each in old.get(side, ()) if NEWER in each), {})
            record[side] = [
                {"name": name, "tensor_index": indices[at]} | newer for name, at in aliases if at in indices
            ]
        return record


def _put(record: Record, name: str, value: object) -> None:
    """A field that was absent stays so while it is empty."""
    if value or name in record:
        record[name] = value


def _items(node: Node, name: str) -> tuple[int, ...]:
    attribute = node.attribute(name)
    return attribute.items if attribute else ()


def _numbers(values: Iterable[Value | None], indices: _Indices) -> array[int]:
    return array("i", (-1 if value is None else indices[value] for value in values))


def _outline(root: Record) -> list[object]:
    """What a plan of memory or of order depends on."""
    return [
        (
            [(each.get("type", 0), list(each.get("shape", ()))) for each in graph.get("tensors", ())],
            [
                (list(each.get("inputs", ())), list(each.get("outputs", ())))
                for each in (graph, *graph.get("operators", ()))
            ],
        )
        for graph in root["subgraphs"]
    ]
