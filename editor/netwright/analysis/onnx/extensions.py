"""Asks onnx-shape-inference about operators that ONNX finds little for, above all those of onnxruntime.

It is not asked about the others, since it takes two symbols that broadcast to be equal, and a slice to be in range.
"""

import onnx_ir as ir
from onnx import TypeProto
from onnx_shape_inference import ShapeInferenceContext, registry

from netwright.analysis.onnx.call import Call
from netwright.analysis.onnx.facts import shape_of
from netwright.analysis.shapes.types import resized
from netwright.codecs.onnx.types import encode_type, type_of
from netwright.graph import Type


def output_types(call: Call) -> list[Type | None]:
    registry.collect()
    rule = registry.get(call.operation.domain, call.operation.name, version=call.version)
    if rule is None:
        return [None] * len(call.outputs)
    # It parses symbols as expressions, so they need plain names.
    tokens = {size for fact in call.inputs for size in shape_of(fact) or () if isinstance(size, str)}
    names: dict[object, str] = {token: f"size{index}" for index, token in enumerate(sorted(tokens))}
    back: dict[object, str] = {name: str(token) for token, name in names.items()}
    context = ShapeInferenceContext(dict(call.imports) | {call.operation.domain: call.version})
    try:
        constants, values = call.constants(), {}
        for name, fact in call.given().items():
            proto = TypeProto.FromString(encode_type(resized(fact.type, lambda size: names.get(size, size))))
            values[name] = ir.Value(
                name=name,
                type=ir.serde.deserialize_type_proto_for_type(proto),
                shape=ir.serde.deserialize_type_proto_for_shape(proto),
                const_value=ir.serde.deserialize_tensor(constants[name]) if name in constants else None,
            )
            context.name_anonymous_dims(values[name])
        node = ir.Node(
            call.operation.domain,
            call.operation.name,
            [values.get(name) for name in call.node().input],
            [ir.serde.deserialize_attribute(each) for each in call.attributes.values()],
            num_outputs=len(call.outputs),
        )
        rule(context, node)
        found = [type_of(ir.serde.serialize_value(value).type) for value in node.outputs]
    except Exception:  # whatever it trips on costs only this node its shapes
        return [None] * len(call.outputs)
    return [resized(each, lambda size: size if isinstance(size, int) else back.get(size)) for each in found]
