"""The document. It knows no file format and no Qt."""

from netwright.graph.attribute import Attribute, Kind
from netwright.graph.dtypes import DTYPES, Array, dtype_of, numpy_dtype
from netwright.graph.elements import NO_SOURCE, Element, Function, Graph, Node, Notes, Opsets, Source, Value
from netwright.graph.listing import Attachment, Signature, Sparsity, TensorEntry
from netwright.graph.model import Model
from netwright.graph.quantization import Blocks, DequantizedTensor, Quantization
from netwright.graph.tensor import ArrayTensor, PackedTensor, SparseTensor, Tensor
from netwright.graph.types import (
    Dim,
    MapType,
    OpaqueType,
    OptionalType,
    SequenceType,
    Shape,
    TensorType,
    Type,
    format_shape,
)

__all__ = [
    "DTYPES",
    "NO_SOURCE",
    "Array",
    "ArrayTensor",
    "Attachment",
    "Attribute",
    "Blocks",
    "DequantizedTensor",
    "Dim",
    "Element",
    "Function",
    "Graph",
    "Kind",
    "MapType",
    "Model",
    "Node",
    "Notes",
    "OpaqueType",
    "Opsets",
    "OptionalType",
    "PackedTensor",
    "Quantization",
    "SequenceType",
    "Shape",
    "Signature",
    "Source",
    "SparseTensor",
    "Sparsity",
    "Tensor",
    "TensorEntry",
    "TensorType",
    "Type",
    "Value",
    "dtype_of",
    "format_shape",
    "numpy_dtype",
]
