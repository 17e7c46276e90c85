"""onnx's type inference, on one node at a time. It is given no weights, and nothing that breaks the node's spec."""

from collections.abc import Callable, Sequence

import numpy as np
from onnx import TensorProto, TypeProto, checker, defs, helper, numpy_helper, shape_inference

from netwright.errors import DataError
from netwright.graph import (
    DTYPES,
    Attribute,
    Kind,
    Model,
    Node,
    OptionalType,
    SequenceType,
    Tensor,
    TensorType,
    Type,
    Value,
    numpy_dtype,
)
from netwright.graph.types import shape_of
from netwright.ops.checks import check_node
from netwright.ops.onnx import bodies, domains
from netwright.ops.onnx.effects import shape_inputs
from netwright.ops.onnx.lookup import find
from netwright.ops.onnx.schemas import dtype_name
from netwright.ops.rules import TypeOf
from netwright.ops.specs import OperatorSpec

_MOST_NUMBERS = 1024  # in an input that gives a shape
_PLAIN = frozenset({Kind.INT, Kind.INTS, Kind.FLOAT, Kind.FLOATS, Kind.STRING, Kind.STRINGS})
_REFUSALS = (shape_inference.InferenceError, checker.ValidationError, ValueError, TypeError, LookupError, RuntimeError)

_Input = tuple[Type, bytes | None] | None
"""A type, with the packed data if it decides a shape; None for an omitted input."""

_MOST_ANSWERS = 4096
_answers: dict[object, list[Type | None]] = {}
"""The blocks of a model repeat, so the same is asked again and again."""


def infer(
    model: Model, node: Node, type_of: TypeOf, data_of: Callable[[Value], Tensor | None]
) -> Sequence[Type | None]:
    if node.subgraphs:
        return [bodies.output_type(node, position, type_of) for position in range(len(node.outputs))]
    unknown: list[Type | None] = [None] * len(node.outputs)
    spec = find(node.domain, node.op_type, model.opsets_of(node.graph))
    if spec is None or spec.domain not in domains.STANDARD:
        return unknown
    inputs: list[_Input] = []
    deciding = shape_inputs(node)
    for position, value in enumerate(node.inputs):
        given = type_of(value) if value else None
        if value is None or given is None:
            if value:
                return unknown
            inputs.append(None)
        else:
            inputs.append(_shape_input(given, data_of(value)) if position in deciding else (given, None))
    attributes = tuple(each for each in node.attributes if each.kind in _PLAIN or each.reference)
    others = ((each.name, each.kind) for each in node.attributes if each.kind not in _PLAIN)  # without their weights
    question = spec, attributes, tuple(inputs), tuple(map(bool, node.outputs)), *others
    if (types := _answers.get(question)) is None:
        if len(_answers) >= _MOST_ANSWERS:
            _answers.clear()
        unfit = any(each.reference for each in attributes) or check_node(model, node)
        types = _answers[question] = unknown if unfit else _infer(spec, attributes, inputs, len(node.outputs))
    return [_with_rank(node, inputs, types[0]), *types[1:]] if types else types


def _shape_input(given: Type, tensor: Tensor | None) -> _Input:
    if not isinstance(given, TensorType):
        return given, None
    if tensor and tensor.size <= _MOST_NUMBERS and tensor.dtype in DTYPES and tensor.dtype != "string":
        try:
            return TensorType(tensor.dtype, tensor.shape), tensor.tobytes()
        except DataError:
            pass
    if given.shape and len(given.shape) == 1 and isinstance(given.shape[0], int) and given.shape[0] > _MOST_NUMBERS:
        given = TensorType(given.dtype, (None,))  # inference would make a dimension of each
    return given, None


def _with_rank(node: Node, inputs: list[_Input], inferred: Type | None) -> Type | None:
    """Ranks that onnx gives up on when it lacks the values of an input, although it knows how many there are."""
    if not isinstance(inferred, TensorType) or inferred.shape is not None:
        return inferred
    first, second = (shape_of(each[0]) if each else None for each in [*inputs, None, None][:2])
    length = second[0] if second and isinstance(second[0], int) else None
    if node.op_type == "Reshape":
        rank = length
    elif node.op_type in ("Conv", "ConvTranspose", "ConvInteger") and second is not None:
        rank = len(second)
    elif node.op_type == "STFT":
        rank = 4
    elif node.op_type in ("Slice", "Pad", "Tile", "Resize", "Upsample", "Split", "TopK") and first is not None:
        rank = len(first)
    elif node.op_type in ("Expand", "Unsqueeze", "Squeeze") and first is not None and length is not None:
        ranks = {"Expand": max(len(first), length), "Unsqueeze": len(first) + length, "Squeeze": len(first) - length}
        rank = ranks[node.op_type]
    else:
        rank = None
    return inferred if rank is None else TensorType(inferred.dtype, (None,) * rank)


def _infer(
    spec: OperatorSpec, attributes: tuple[Attribute, ...], inputs: list[_Input], count: int
) -> list[Type | None]:
    names = [f"input{position}" if each else "" for position, each in enumerate(inputs)]
    outputs = [f"output{position}" for position in range(count)]
    try:
        proto = helper.make_node(spec.name, names, outputs, domain=spec.domain)
        proto.attribute.extend(
            helper.make_attribute(each.name, each.value, attr_type=getattr(helper.AttributeProto, each.kind.name))  # type: ignore[attr-defined]
            for each in attributes
        )
        given = {name: each for name, each in zip(names, inputs, strict=True) if each}
        types = shape_inference.infer_node_outputs(
            defs.get_schema(spec.name, spec.since_version, spec.domain),
            proto,
            {name: _to_proto(each) for name, (each, _) in given.items()},
            {name: _data(each, data) for name, (each, data) in given.items() if data is not None},
            opset_imports=[helper.make_opsetid(spec.domain, spec.since_version)],
        )
        return [_from_proto(types[name]) if name in types else None for name in outputs]
    except (*_REFUSALS, defs.SchemaError, DataError):
        return [None] * count


def _data(given: Type, data: bytes) -> TensorProto:
    assert isinstance(given, TensorType)
    return numpy_helper.from_array(np.frombuffer(data, numpy_dtype(given.dtype)).reshape(given.shape))  # type: ignore[arg-type]


def _to_proto(given: Type | None) -> TypeProto:
    match given:
        case TensorType(dtype, shape):
            dims = shape and [None if isinstance(dim, int) and dim < 0 else dim for dim in shape]
            return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(numpy_dtype(dtype)), dims)
        case SequenceType(element):
            return helper.make_sequence_type_proto(_to_proto(element))
        case OptionalType(element):
            return helper.make_optional_type_proto(_to_proto(element))
    raise TypeError(given)


def _from_proto(proto: TypeProto) -> Type | None:
    if proto.HasField("sequence_type") and (element := _from_proto(proto.sequence_type.elem_type)):
        return SequenceType(element)
    if proto.HasField("optional_type") and (element := _from_proto(proto.optional_type.elem_type)):
        return OptionalType(element)
    tensor = proto.tensor_type
    if not tensor.elem_type:
        return None
    dtype = dtype_name(tensor.elem_type)
    dims = (
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or None
        for dim in tensor.shape.dim
    )
    return TensorType(dtype, tuple(dims) if tensor.HasField("shape") else None)
