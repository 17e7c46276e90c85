"""The parts that operators can play in computing shapes, and what ONNX has no room for."""

from netwright.graph import Node
from netwright.ops.onnx.domains import canonical
from netwright.ops.traits import Trait

UNSUPPORTED = {
    "set_quantization": "In ONNX, scales and zero points are inputs of operators such as QuantizeLinear.",
    "strip_boundary_quantization": "An ONNX input or output cannot carry a scale and a zero point.",
    **dict.fromkeys(("rename_signature", "rename_signature_entry"), "An ONNX model has no signatures."),
}

_ARITHMETIC = """
Abs Add And Cast CastLike Ceil Clip Concat Div Equal Flatten Floor Gather Greater GreaterOrEqual Less LessOrEqual Max
Min Mod Mul Neg Not Or Pow Reciprocal ReduceMax ReduceMin ReduceProd ReduceSum Reshape Round Slice Split Sqrt Squeeze
Sub Transpose Unsqueeze Where
"""
_TRAITS = {
    **dict.fromkeys(_ARITHMETIC.split(), Trait.ARITHMETIC),
    "Shape": Trait.READS_SHAPE,
    "Size": Trait.READS_SHAPE,
    "ConstantOfShape": Trait.FILLS_SHAPE,
    "Identity": Trait.COPIES,
}


def trait(node: Node) -> Trait | None:
    return None if node.domain and canonical(node.domain) else _TRAITS.get(node.op_type)


def fused(node: Node) -> str:
    activation = node.attribute("activation") if node.domain and node.op_type.startswith("Fused") else None
    return activation.value if activation and isinstance(activation.value, str) else ""
