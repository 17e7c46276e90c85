"""Making and changing ONNX's messages, which are what libraries take."""

from collections.abc import Iterable

from onnx import AttributeProto, NodeProto, TensorProto, ValueInfoProto

from netwright.codecs.onnx import wire
from netwright.codecs.onnx.attributes import encode_attribute
from netwright.codecs.onnx.bodies import Body
from netwright.codecs.onnx.strings import encode
from netwright.codecs.onnx.types import dtype_code
from netwright.codecs.storage import join
from netwright.graph import Attribute, Graph, Tensor


def attribute_proto(attribute: Attribute) -> AttributeProto:
    """Of one that holds no graph."""
    return AttributeProto.FromString(join(wire.chunks(encode_attribute(attribute, _encode_part))))


def _encode_part(part: Tensor | Graph, template: object) -> bytes:
    assert isinstance(part, Tensor)
    return tensor_proto(part, "").SerializeToString()


def tensor_proto(tensor: Tensor, name: str) -> TensorProto:
    proto = TensorProto(name=name, data_type=dtype_code(tensor.dtype), dims=tensor.shape)
    if tensor.dtype == "string":
        proto.string_data.extend(map(encode, tensor.elements(0, tensor.size)))
    else:
        proto.raw_data = tensor.tobytes()
    return proto


def port_names(ports: Iterable[ValueInfoProto | str]) -> list[str]:
    """Of the inputs or outputs of a body."""
    return [each if isinstance(each, str) else each.name for each in ports]


def replace_nodes(body: Body, nodes: Iterable[NodeProto]) -> None:
    count = len(body.node)
    body.node.extend(list(nodes))
    del body.node[:count]
