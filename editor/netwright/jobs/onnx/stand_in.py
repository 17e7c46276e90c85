"""A draft as a library gets to see it: the wiring and the small tensors, with numbers in place of names.

What libraries drop or trip over never reaches them, and the numbers lead from their answer back to the draft. A value
is named `v12` and a graph `3`. A node, a tensor and an attribute that is withheld have their numbers as doc strings.
"""

from collections.abc import Mapping
from typing import Any

from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, TensorProto, ValueInfoProto, helper

from netwright.analysis.shapes.order import dependency_order
from netwright.analysis.shapes.types import resized
from netwright.codecs.onnx.bodies import Body
from netwright.codecs.onnx.types import dtype_code, encode_type
from netwright.edits import primitives as p
from netwright.graph import (
    DTYPES,
    Attribute,
    Function,
    Graph,
    Kind,
    Node,
    Opsets,
    SparseTensor,
    Tensor,
    TensorType,
    Type,
    Value,
)
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.protos import attribute_proto, tensor_proto
from netwright.jobs.onnx.reading import is_symbol, operator_of
from netwright.jobs.ports import is_fixed
from netwright.jobs.reports import Remark
from netwright.ops.onnx.domains import canonical, versions
from netwright.text import quoted

MOST_SHOWN = 1024
"""The elements of a tensor that comes with its data. A larger one is external, in a file that its number names."""

_IR_VERSION = 10  # functions have types and overloads


class StandIn:
    """Refuses a draft that no library can follow, such as one with a cycle or a dangling input."""

    def __init__(self, draft: Draft, types: Mapping[Value | None, Type]) -> None:
        self._draft = draft
        self._types = types
        self._encoded: dict[Type, bytes] = {}
        self.numbers: dict[Any, int] = {}
        self.elements: list[Any] = []
        model = draft.model
        proto = ModelProto(ir_version=_IR_VERSION)
        if len({each.identity for each in model.functions}) < len(model.functions):
            draft.refuse_if([Remark("Two functions have the same name; rename or remove one.")])
        try:
            proto.opset_import.extend(_imports(model.opsets))
            self._graph(model.graph, proto.graph)
            for function in model.functions:
                self._function(function, proto.functions.add())
        except UnicodeEncodeError as error:
            draft.refuse_if([Remark(f"The name {quoted(error.object)} is not valid UTF-8.")])
        self.data = proto.SerializeToString()

    def name(self, value: Value | None) -> str:
        return f"v{self.numbers[value]}" if value else ""

    def _enter(self, element: object) -> str:
        if element not in self.numbers:
            self.numbers[element] = len(self.elements)
            self.elements.append(element)
        return str(self.numbers[element])

    def _graph(self, graph: Graph, proto: GraphProto) -> None:
        """The default of an input is no constant, but old files list every weight among the inputs."""
        proto.name = self._enter(graph)
        inputs = graph.required_inputs() if self._draft.model.format_version < 4 else dict.fromkeys(graph.inputs)
        for value in inputs:
            self._describe(value, proto.input.add())
        for value in graph.initializers:
            if value.tensor is not None and value not in self.numbers:
                self._enter(value)
                proto.initializer.append(self._tensor(value.tensor, self.name(value)))
        self._nodes(graph, proto)
        for value in graph.outputs:
            self._describe(value, proto.output.add())

    def _function(self, function: Function, proto: FunctionProto) -> None:
        proto.name, proto.domain, proto.overload = function.name, canonical(function.domain), function.overload
        proto.opset_import.extend(_imports(function.opsets))
        proto.attribute.extend((*function.parameters, *(each.name for each in function.defaults)))
        for value in function.inputs:
            self._describe(value, proto.value_info.add())
        proto.input.extend(map(self.name, function.inputs))
        self._nodes(function, proto)
        proto.output.extend(map(self.name, function.outputs))

    def _nodes(self, graph: Graph, body: Body) -> None:
        draft = self._draft
        for node in draft.paced(dependency_order(graph, draft.progress).nodes):
            if missing := [value for value in node.inputs if value and value not in self.numbers]:
                draft.refuse_if([draft.about(node, f"takes {quoted(missing[0].name)}, which nothing gives before it.")])
            number = self._enter(node)
            proto = body.node.add(name=number, doc_string=number, op_type=node.op_type, domain=canonical(node.domain))
            proto.overload = node.overload
            proto.input.extend(map(self.name, node.inputs))
            for attribute in node.attributes:
                self._attribute(node, attribute, proto.attribute.add())
            for value in filter(None, node.outputs):
                self._describe(value, body.value_info.add())
            proto.output.extend(map(self.name, node.outputs))
        lacking = (value for value in graph.outputs if value not in self.numbers)
        draft.refuse_if([Remark(f"Nothing gives the output {quoted(value.name)}.") for value in lacking])

    def _describe(self, value: Value, proto: ValueInfoProto) -> None:
        """Libraries fail on a map, take -1 for a size, and every `?` for the same one."""
        self._enter(value)
        proto.name = self.name(value)
        type = self._types.get(value)
        if isinstance(type, TensorType) and type.dtype in DTYPES and not type.sparse:
            if type not in self._encoded:
                sure = resized(type, lambda dim: dim if is_fixed(dim) or is_symbol(dim) else None)
                self._encoded[type] = encode_type(sure)
            proto.type.ParseFromString(self._encoded[type])

    def _attribute(self, node: Node, attribute: Attribute, proto: AttributeProto) -> None:
        if attribute.reference or _is_legible(attribute):
            proto.CopyFrom(attribute_proto(attribute))
            proto.ClearField("doc_string")
        elif attribute.graphs:
            proto.type = AttributeProto.GRAPHS if attribute.kind.is_list else AttributeProto.GRAPH
            for graph in attribute.graphs:
                self._graph(graph, proto.graphs.add() if attribute.kind.is_list else proto.g)
        elif attribute.kind is Kind.TENSOR and attribute.value and operator_of(node) in ("Constant", "ConstantOfShape"):
            proto.type = AttributeProto.TENSOR
            proto.t.CopyFrom(self._tensor(attribute.value, ""))
        else:
            proto.type, proto.doc_string = AttributeProto.STRING, self._enter(attribute)
        proto.name = attribute.name

    def _tensor(self, tensor: Tensor, name: str) -> TensorProto:
        self._draft.progress(0)
        number = self._enter(tensor)
        if tensor.size <= MOST_SHOWN and is_plain(tensor):
            proto = tensor_proto(tensor, name)
        else:
            dtype = tensor.dtype if tensor.dtype in DTYPES else "uint8"
            proto = TensorProto(name=name, data_type=dtype_code(dtype), dims=tensor.shape)
            proto.data_location = TensorProto.EXTERNAL
            proto.external_data.add(key="location", value=number)
        proto.doc_string = number
        return proto


def is_plain(tensor: Tensor) -> bool:
    return tensor.dtype in DTYPES and not isinstance(tensor, SparseTensor)


def _is_legible(attribute: Attribute) -> bool:
    item = attribute.kind.item
    return item in (Kind.INT, Kind.FLOAT) or (item is Kind.STRING and all(map(str.isprintable, attribute.items)))


def _imports(opsets: Opsets) -> list[Any]:
    return [helper.make_opsetid(*each) for each in versions(opsets).items()]


def relay_outputs(draft: Draft) -> None:
    """Give each output of a subgraph or function a node of its own, as libraries assume when they rename it."""
    relays = 0
    for graph in [each for root in (draft.model.graph, *draft.model.functions) for each in root.walk()][1:]:
        for at, value in enumerate(graph.outputs):
            own = value.graph is graph and (value.producer or (graph.owner and value in graph.inputs))
            if not own or graph.outputs.index(value) < at:
                relayed = draft.new_node("Identity", [value], draft.new_value(graph, value.name), len(graph.nodes))
                relayed.declared_type = value.declared_type
                draft.step.do(p.SpliceValues(graph, "outputs", at, (value,), (relayed,)))
                relays += 1
    draft.count(relays, "Identity node", "Added {} for outputs that a subgraph or a function only passed on.")
