"""One node as a model of its own."""

from collections.abc import Mapping

from onnx import GraphProto, ModelProto, NodeProto, TypeProto, helper

from netwright.codecs.onnx.types import encode_type
from netwright.graph import Kind, Node, Tensor, Type, Value
from netwright.jobs.onnx.protos import attribute_proto, tensor_proto
from netwright.ops.onnx.domains import canonical

SUBJECT = "subject"
"""The name of the node. Its inputs and outputs are named by position, as `i0` and `o0`."""


def stands_alone(node: Node) -> bool:
    """Whether it means the same outside its graph."""
    tied = (Kind.GRAPH, Kind.SPARSE_TENSOR)
    return not any(each.reference or each.kind.item in tied for each in node.attributes)


def lone_model(
    node: Node, opsets: Mapping[str, int], types: Mapping[Value | None, Type], data: Mapping[Value, Tensor]
) -> bytes:
    """Equal for nodes that do the same. The inputs that `data` has are its initializers."""
    graph = GraphProto(name="lone")
    proto = NodeProto(name=SUBJECT, op_type=node.op_type, domain=canonical(node.domain))
    for side, values, names in ("i", node.inputs, proto.input), ("o", node.outputs, proto.output):
        for position, value in enumerate(values):
            names.append(f"{side}{position}" if value else "")
            if side == "i" and value and value in data:
                graph.initializer.append(tensor_proto(data[value], names[-1]))
            elif value:
                port = (graph.input if side == "i" else graph.output).add(name=names[-1])
                if value in types:
                    port.type.CopyFrom(TypeProto.FromString(encode_type(types[value])))
    proto.attribute.extend(map(attribute_proto, node.attributes))
    graph.node.append(proto)
    imports = [helper.make_opsetid(domain, opsets[domain]) for domain in sorted({"", proto.domain} & opsets.keys())]
    ir_version = max(helper.find_min_ir_version_for(imports, ignore_unknown=True), 4)
    return ModelProto(graph=graph, opset_import=imports, ir_version=ir_version).SerializeToString()
