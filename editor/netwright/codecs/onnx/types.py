"""Element types and value types, to and from ONNX's."""

from functools import lru_cache

from onnx import TensorProto, TensorShapeProto, TypeProto, helper

from netwright.codecs.onnx.strings import decode
from netwright.errors import SaveError
from netwright.graph import Dim, MapType, OpaqueType, OptionalType, SequenceType, Shape, TensorType, Type

_CODES = {
    "string" if code == TensorProto.STRING else helper.tensor_dtype_to_np_dtype(code).name: code
    for code in helper.get_all_tensor_dtypes()
}
_NAMES = {code: name for name, code in _CODES.items()}


def dtype_name(code: int) -> str:
    return _NAMES.get(code) or (f"dtype({code})" if code else "undefined")


def dtype_code(name: str) -> int:
    if name.startswith("dtype("):
        return int(name[6:-1])
    if name not in _CODES and name != "undefined":
        raise SaveError(f"ONNX has no element type {name}.")
    return _CODES.get(name, 0)


@lru_cache(maxsize=4096)  # a model has few distinct types
def decode_type(data: bytes) -> Type | None:
    return type_of(TypeProto.FromString(data))


def type_of(proto: TypeProto) -> Type | None:
    match proto.WhichOneof("value"):
        case "tensor_type" | "sparse_tensor_type" as which:
            tensor = getattr(proto, which)
            shape = tuple(map(_dim_of, tensor.shape.dim)) if tensor.HasField("shape") else None
            return TensorType(dtype_name(tensor.elem_type), shape, sparse=which != "tensor_type")
        case "sequence_type":
            return SequenceType(type_of(proto.sequence_type.elem_type))
        case "optional_type":
            return OptionalType(type_of(proto.optional_type.elem_type))
        case "map_type":
            return MapType(dtype_name(proto.map_type.key_type), type_of(proto.map_type.value_type))
        case "opaque_type":
            return OpaqueType(decode(proto.opaque_type.domain), decode(proto.opaque_type.name))
    return None


def _dim_of(dim: TensorShapeProto.Dimension) -> Dim:
    which = dim.WhichOneof("value")
    return None if which is None else dim.dim_value if which == "dim_value" else decode(dim.dim_param)


def encode_type(wanted: Type | None, template: bytes = b"") -> bytes:
    """`template` changed to say `wanted`, keeping its denotations and unknown fields."""
    proto = TypeProto.FromString(template)
    if type_of(proto) == wanted:
        return template
    _set_type(proto, wanted)
    return proto.SerializeToString()


def _set_type(proto: TypeProto, wanted: Type | None) -> None:
    match wanted:
        case TensorType(dtype, shape, sparse):
            tensor = proto.sparse_tensor_type if sparse else proto.tensor_type
            tensor.elem_type = dtype_code(dtype)
            if shape is None:
                tensor.ClearField("shape")
            else:
                _set_shape(tensor.shape, shape)
        case SequenceType(element):
            _set_type(proto.sequence_type.elem_type, element)
        case OptionalType(element):
            _set_type(proto.optional_type.elem_type, element)
        case MapType(key, element):
            proto.map_type.key_type = dtype_code(key)
            _set_type(proto.map_type.value_type, element)
        case OpaqueType(domain, name):
            proto.opaque_type.domain, proto.opaque_type.name = domain, name
        case None:
            proto.ClearField("value")


def _set_shape(proto: TensorShapeProto, shape: Shape) -> None:
    proto.SetInParent()
    if len(proto.dim) != len(shape):  # the denotations no longer line up
        del proto.dim[:]
        proto.dim.extend(TensorShapeProto.Dimension() for _ in shape)
    for dim, wanted in zip(proto.dim, shape, strict=True):
        if wanted == _dim_of(dim):
            continue
        if wanted is None:
            dim.ClearField("value")
        elif isinstance(wanted, str):
            dim.dim_param = wanted
        else:
            dim.dim_value = wanted
