"""Making a draft what a library has made of its stand-in. What the answer still has stays the element that it was."""

import re
from collections import ChainMap
from dataclasses import replace
from pathlib import Path

from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto, numpy_helper

from netwright import ops
from netwright.codecs.onnx.bodies import Body
from netwright.codecs.onnx.sources import PlainAttributes
from netwright.codecs.onnx.types import dtype_name
from netwright.codecs.onnx.writer import source_of
from netwright.codecs.spool import Spool
from netwright.edits import constants, links, names
from netwright.edits import primitives as p
from netwright.graph import ArrayTensor, Attribute, Graph, Kind, Node, Tensor, Value
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.protos import port_names
from netwright.jobs.onnx.stand_in import StandIn
from netwright.ops.onnx.domains import versions
from netwright.ops.onnx.editing import constant_attribute

_NUMBERED = re.compile(r"v(\d+)(__\d+)?(.*)")
"""The value that a name derives from, what ONNX's inliner adds, and what any other library does."""
_Scope = ChainMap[str, Value]


class Adoption:
    """It leaves the weights that nothing takes any more. The answer's external tensors are files in `folder`."""

    def __init__(self, draft: Draft, stand_in: StandIn, answer: bytes, folder: Path = Path()) -> None:
        self._draft = draft
        self._sent = stand_in.elements
        self._folder = folder
        self._spool = Spool()
        self._plain = PlainAttributes(source_of(draft.model).data_files)
        self._kept: set[Node | Value] = set()
        self._names: dict[Node | Value, str] = {}
        self._weights: dict[Value, Tensor] = {}
        self.origins: dict[Node, list[Node]] = {}
        """For each node that is not new: the calls that it was inlined through, and the node that it is or copies."""
        model, proto = draft.model, ModelProto.FromString(answer)
        roots: list[tuple[Graph, Body]] = [(model.graph, proto.graph)]
        roots += zip(model.functions, proto.functions, strict=True)
        for root, body in roots:
            links.detach_graph(model, root)
            self._fill(root, body, ChainMap(), "")
            links.attach_graph(model, root)
        for element, name in draft.paced(self._names.items()):
            index = model.node_index if isinstance(element, Node) else model.value_index
            draft.step.do(p.Rename(element, "", name and names.unique(name, index.has)))
        for value, tensor in draft.paced(self._weights.items()):
            self._define(value, tensor)

    def _fill(self, graph: Graph, body: Body, scope: _Scope, prefix: str) -> None:
        formal = [self._value(name, graph, scope, prefix) for name in port_names(body.input)]
        for proto in self._draft.paced(body.initializer if isinstance(body, GraphProto) else ()):
            self._weights[self._value(proto.name, graph, scope, prefix)] = self._tensor(proto)
        nodes = [self._node(proto, graph, scope) for proto in self._draft.paced(body.node)]
        graph.nodes.splice(0, len(graph.nodes), nodes)
        if not graph.inputs:
            graph.inputs.splice(0, 0, formal)
        if graph is not self._draft.model.graph:
            graph.outputs.splice(0, len(graph.outputs), [scope[name] for name in port_names(body.output)])

    def _value(self, name: str, graph: Graph, scope: _Scope, prefix: str, fallback: str = "value") -> Value:
        match = _NUMBERED.fullmatch(name)
        origin: Value | None = self._sent[int(match[1])] if match else None
        is_same = bool(match and not match[3])
        if origin and is_same and origin.graph is graph and origin not in self._kept:
            self._kept.add(value := origin)
        else:
            value = Value("", graph)
            self._names[value] = prefix + (origin.name + match[3] if origin and match else fallback)
            if origin and is_same:
                value.source, value.edited_notes = origin.source, origin.edited_notes
                # In a function it was stated for all calls, and may not hold for this one.
                value.declared_type = None if prefix and not graph.owner else origin.declared_type
        scope[name] = value
        return value

    def _node(self, proto: NodeProto, graph: Graph, scope: _Scope) -> Node:
        origins: list[Node] = [self._sent[int(number)] for number in proto.doc_string.split()]
        origin = origins[-1] if origins else None
        prefix = "".join(f"{call.name or call.op_type}/" for call in origins[:-1])
        if origin and origin.graph is graph and origin not in self._kept:
            self._kept.add(node := origin)
        elif origin:
            node = Node("", origin.op_type, origin.domain, origin.overload, graph, origin.source)
            node.edited_notes = origin.edited_notes
            self._names[node] = origin.name and prefix + origin.name
        else:
            node = Node("", proto.op_type, proto.domain, "", graph)
        if origins:
            self.origins[node] = origins
        node.inputs = tuple([scope[name] if name else None for name in proto.input])
        attributes = (self._attribute(each, node, origin, scope, prefix) for each in proto.attribute)
        node.attributes = tuple(filter(None, attributes))
        fallback = f"{origin.name if origin else proto.op_type}_output"
        node.outputs = tuple(
            [self._value(each, graph, scope, prefix, fallback) if each else None for each in proto.output]
        )
        if origin is None and (first := next(filter(None, node.outputs), None)):
            self._names[node] = f"{self._names.get(first, first.name)}_{node.op_type}"
        return node

    def _attribute(
        self, proto: AttributeProto, node: Node, origin: Node | None, scope: _Scope, prefix: str
    ) -> Attribute | None:
        """None for a default that the library has only spelt out."""
        if proto.doc_string:
            new: Attribute = replace(self._sent[int(proto.doc_string)], name=proto.name)
        elif proto.HasField("t"):
            new = Attribute(proto.name, Kind.TENSOR, self._tensor(proto.t))
        elif proto.HasField("g"):
            new = Attribute(proto.name, Kind.GRAPH, self._graph(proto.g, node, scope, prefix))
        elif proto.graphs:
            new = Attribute(proto.name, Kind.GRAPHS, tuple(self._graph(g, node, scope, prefix) for g in proto.graphs))
        else:
            new = self._plain.decode(proto.SerializeToString())
        if old := origin and origin.attribute(proto.name):
            return old if old == new else replace(new, source=old.source)
        spec = origin and ops.spec_of(self._draft.model, node)
        return None if spec and new.name in spec.attributes and spec.attributes[new.name].default == new.value else new

    def _graph(self, proto: GraphProto, owner: Node, scope: _Scope, prefix: str) -> Graph:
        graph: Graph = self._sent[int(proto.name)]
        if graph.owner is not owner:
            origin, graph = graph, Graph(graph.name, owner.graph, owner)
            graph.source, graph.edited_notes = origin.source, origin.edited_notes
        self._fill(graph, proto, scope.new_child(), prefix)
        return graph

    def _tensor(self, proto: TensorProto) -> Tensor:
        dtype = dtype_name(proto.data_type)
        sent: Tensor | None = self._sent[int(proto.doc_string)] if proto.doc_string else None
        if sent and (sent.dtype == dtype or proto.external_data):
            return sent
        if proto.external_data:
            path = self._folder / proto.external_data[0].value
            return self._spool.tensor(dtype, tuple(proto.dims), path.read_bytes())
        return ArrayTensor(numpy_helper.to_array(proto))

    def _define(self, value: Value, tensor: Tensor) -> None:
        draft = self._draft
        if value.tensor is not None:
            if value.tensor is not tensor:
                constants.replace(draft.step, value, tensor, None)
        # Not every runtime takes an initializer for an output, but before opset 9 a Constant holds only floats.
        elif value.returned_by and versions(draft.model.opsets_of(value.graph)).get("", 0) >= 9:
            draft.new_node("Constant", [], value, 0, constant_attribute(None, tensor))
        else:
            constants.define(draft.step, value, tensor)
