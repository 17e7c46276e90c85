"""The tags of the fields of onnx.proto that are read or patched on the wire, and where weights can be."""

from netwright.codecs.onnx.wire import FIXED32, FIXED64, VARINT, Outline, tag


class Model:
    IR_VERSION = tag(1, VARINT)
    PRODUCER_NAME = tag(2)
    PRODUCER_VERSION = tag(3)
    DOMAIN = tag(4)
    MODEL_VERSION = tag(5, VARINT)
    DOC = tag(6)
    GRAPH = tag(7)
    OPSET = tag(8)
    METADATA = tag(14)
    TRAINING = tag(20)
    FUNCTION = tag(25)


class Opset:
    DOMAIN = tag(1)
    VERSION = tag(2, VARINT)


class Entry:
    KEY = tag(1)
    VALUE = tag(2)


class Training:
    INITIALIZATION = tag(1)
    ALGORITHM = tag(2)
    INITIALIZATION_BINDING = tag(3)
    UPDATE_BINDING = tag(4)


class Function:
    NAME = tag(1)
    INPUT = tag(4)
    OUTPUT = tag(5)
    PARAMETER = tag(6)
    NODE = tag(7)
    DOC = tag(8)
    OPSET = tag(9)
    DOMAIN = tag(10)
    DEFAULT = tag(11)
    VALUE_INFO = tag(12)
    OVERLOAD = tag(13)
    METADATA = tag(14)


class Graph:
    NODE = tag(1)
    NAME = tag(2)
    INITIALIZER = tag(5)
    DOC = tag(10)
    INPUT = tag(11)
    OUTPUT = tag(12)
    VALUE_INFO = tag(13)
    ANNOTATION = tag(14)
    SPARSE_INITIALIZER = tag(15)
    METADATA = tag(16)


class Annotation:
    TENSOR_NAME = tag(1)
    PARAMETER = tag(2)


class ValueInfo:
    NAME = tag(1)
    TYPE = tag(2)
    DOC = tag(3)
    METADATA = tag(4)


class Node:
    INPUT = tag(1)
    OUTPUT = tag(2)
    NAME = tag(3)
    OP_TYPE = tag(4)
    ATTRIBUTE = tag(5)
    DOC = tag(6)
    DOMAIN = tag(7)
    OVERLOAD = tag(8)
    METADATA = tag(9)
    DEVICE_CONFIGURATION = tag(10)


class DeviceConfiguration:
    SHARDING = tag(2)


class Sharding:
    TENSOR_NAME = tag(1)


class Attribute:
    NAME = tag(1)
    FLOAT = tag(2, FIXED32)
    INT = tag(3, VARINT)
    STRING = tag(4)
    TENSOR = tag(5)
    GRAPH = tag(6)
    FLOATS = tag(7, FIXED32)
    PACKED_FLOATS = tag(7)
    INTS = tag(8, VARINT)
    PACKED_INTS = tag(8)
    STRINGS = tag(9)
    TENSORS = tag(10)
    GRAPHS = tag(11)
    TYPE = tag(14)
    TYPES = tag(15)
    KIND = tag(20, VARINT)
    REFERENCE = tag(21)
    SPARSE_TENSOR = tag(22)
    SPARSE_TENSORS = tag(23)


class Tensor:
    DIMS = tag(1, VARINT)
    PACKED_DIMS = tag(1)
    DTYPE = tag(2, VARINT)
    FLOAT_DATA = tag(4)
    INT32_DATA = tag(5)
    STRING_DATA = tag(6)
    INT64_DATA = tag(7)
    NAME = tag(8)
    RAW_DATA = tag(9)
    DOUBLE_DATA = tag(10)
    UINT64_DATA = tag(11)
    DOC = tag(12)
    EXTERNAL_DATA = tag(13)
    DATA_LOCATION = tag(14, VARINT)
    METADATA = tag(16)
    PAYLOADS = frozenset({FLOAT_DATA, INT32_DATA, INT64_DATA, RAW_DATA, DOUBLE_DATA, UINT64_DATA})
    ITEMS = frozenset({STRING_DATA, tag(4, FIXED32), tag(5, VARINT), tag(7, VARINT), tag(10, FIXED64), tag(11, VARINT)})


class SparseTensor:
    VALUES = tag(1)
    INDICES = tag(2)
    DIMS = tag(3, VARINT)
    PACKED_DIMS = tag(3)


def _model_outline() -> Outline:
    tensor = Outline(payloads=Tensor.PAYLOADS, items=Tensor.ITEMS)
    sparse = Outline({SparseTensor.VALUES: tensor, SparseTensor.INDICES: tensor})
    graph = Outline({Graph.INITIALIZER: tensor, Graph.SPARSE_INITIALIZER: sparse})
    attribute = Outline(
        {
            Attribute.TENSOR: tensor,
            Attribute.TENSORS: tensor,
            Attribute.SPARSE_TENSOR: sparse,
            Attribute.SPARSE_TENSORS: sparse,
            Attribute.GRAPH: graph,
            Attribute.GRAPHS: graph,
        },
        items=frozenset({Attribute.FLOATS, Attribute.INTS, Attribute.STRINGS}),
    )
    node = graph.children[Graph.NODE] = Outline({Node.ATTRIBUTE: attribute})
    return Outline(
        {
            Model.GRAPH: graph,
            Model.TRAINING: Outline({Training.INITIALIZATION: graph, Training.ALGORITHM: graph}),
            Model.FUNCTION: Outline({Function.NODE: node, Function.DEFAULT: attribute}),
        }
    )


MODEL_OUTLINE = _model_outline()
