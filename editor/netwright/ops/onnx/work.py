"""How many multiply-accumulates each operator does. Biases, activations and other work on single elements are free."""

import math
from collections.abc import Callable
from functools import partial

from netwright.graph import Node
from netwright.ops.onnx.lookup import category
from netwright.ops.specs import Category
from netwright.ops.work import Sizes, Work


class _Operands:
    """Raises `LookupError` for anything that is unknown, or that an invalid node lacks."""

    def __init__(self, node: Node, sizes: Sizes) -> None:
        self.node = node
        self._sizes = sizes

    def has(self, position: int) -> bool:
        return position < len(self.node.inputs) and self.node.inputs[position] is not None

    def input(self, position: int) -> tuple[int | None, ...]:
        return _known(self._sizes(self.node.inputs[position]))

    def output(self) -> tuple[int | None, ...]:
        return _known(self._sizes(self.node.outputs[0]))

    def number(self, name: str, default: int | None = None) -> int:
        attribute = self.node.attribute(name)
        value = default if attribute is None else attribute.value
        if not isinstance(value, int):
            raise LookupError(name)
        return value


def _known(shape: tuple[int | None, ...] | None) -> tuple[int | None, ...]:
    if shape is None:
        raise LookupError("shape")
    return shape


def _product(*dims: int | None) -> int:
    if None in dims:
        raise LookupError("dimension")
    return math.prod(dim or 0 for dim in dims)


def _matmul(of: _Operands, right: int = 1) -> int:
    if of.number("transBatchA", 0):
        raise LookupError("transBatchA")
    depth = of.input(0)[-2 if of.number("transA", 0) else -1]
    if depth is None:
        depth = of.input(right)[-1 if of.number("transB", 0) else -2]
    return _product(*of.output(), depth)


def _packed_matmul(of: _Operands) -> int:
    return _product(*of.output(), of.number("K"))


def _convolution(of: _Operands, weights: int = 1) -> int:
    return _product(*of.output(), *of.input(weights)[1:])


def _transposed_convolution(of: _Operands, weights: int = 1) -> int:
    return _product(*of.input(0), *of.input(weights)[1:])


def _recurrent(of: _Operands) -> int:
    return _product(*of.input(0)[:2]) * (_product(*of.input(1)) + _product(*of.input(2)))


def _einsum(of: _Operands) -> int:
    if len(of.node.inputs) == 1:
        return 0
    attribute = of.node.attribute("equation")
    terms = str(attribute and attribute.value).replace(" ", "").partition("->")[0].split(",")
    if len(terms) != 2:
        raise LookupError("the order of the products")
    extents: dict[str | int, int] = {}
    for position, term in enumerate(terms):
        shape = of.input(position)
        before, _, after = term.partition("...")
        axes: list[str | int] = [*before, *range(len(before) + len(after) - len(shape), 0), *after]
        if len(axes) != len(shape):
            raise LookupError("rank")
        for axis, dim in zip(axes, shape, strict=True):
            extents[axis] = max(extents.get(axis, 0), _product(dim))
    return math.prod(extents.values())


def _attention(of: _Operands) -> int:
    """Queries times keys, and scores times values, with no saving for a causal mask."""
    if of.node.domain == "com.microsoft":
        return _projecting_attention(of, past=4)
    keys = _product(of.input(1)[-2]) + (_product(of.input(4)[-2]) if of.has(4) else 0)
    return keys * (_product(*of.input(0)) + _product(*of.output()))


def _projecting_attention(of: _Operands, past: int) -> int:
    tokens, width = _product(*of.input(0)[:2]), _product(of.input(1)[1])
    keys = _product(of.input(0)[1]) + (_product(of.input(past)[3]) if of.has(past) else 0)
    value_width = _product(of.output()[2])
    return tokens * (_product(*of.input(1)) + keys * ((width - value_width) // 2 + value_width))


def _multi_head_attention(of: _Operands, past: int) -> int:
    own = of.input(1 if of.has(1) else 0)
    keys = _product(own[2 if len(own) == 4 else 1]) + (_product(of.input(past)[2]) if of.has(past) else 0)
    queries = of.input(0) if of.has(1) else of.output()  # without keys, the first input packs all three
    return keys * (_product(*queries) + _product(*of.output()))


_PACKED = ("MatMulNBits", "MatMulBnb4")
_RULES_BY_NAMES: dict[str, Callable[[_Operands], int]] = {
    "MatMul MatMulInteger MatMulInteger16 MatMulIntegerToFloat DynamicQuantizeMatMul": _matmul,
    "FusedMatMul FusedMatMulActivation TransposeMatMul Gemm FusedGemm GemmFastGelu GemmFloat8": _matmul,
    "QLinearMatMul QGemm": partial(_matmul, right=3),
    " ".join(_PACKED): _packed_matmul,
    "Conv ConvInteger DeformConv FusedConv NhwcConv NhwcFusedConv": _convolution,
    "QLinearConv": partial(_convolution, weights=3),
    "ConvTranspose ConvTransposeWithDynamicPads": _transposed_convolution,
    "QLinearConvTranspose": partial(_transposed_convolution, weights=3),
    "LSTM GRU RNN DynamicQuantizeLSTM": _recurrent,
    "Einsum": _einsum,
    "Attention": _attention,
    "QAttention": partial(_projecting_attention, past=8),
    "MultiHeadAttention": partial(_multi_head_attention, past=6),
    "GroupQueryAttention": partial(_multi_head_attention, past=3),
    "RotaryEmbedding GemmaRotaryEmbedding MRotaryEmbedding TorchEmbedding": lambda of: 0,
}
_RULES = {name: rule for names, rule in _RULES_BY_NAMES.items() for name in names.split()}


def work(node: Node, sizes: Sizes) -> Work | None:
    """None for an operator that is not ONNX's or onnxruntime's."""
    family = category(node.domain, node.op_type)
    if family is None:
        return None
    if node.op_type not in _RULES:
        multiplies = family in (Category.LAYER, Category.ATTENTION)
        return Work(None if multiplies else 0, runs_one_subgraph=node.op_type == "If")
    operands = _Operands(node, sizes)
    packed = None
    try:
        if node.op_type in _PACKED and (weights := node.inputs[1]):
            packed = weights, operands.number("K") * operands.number("N")
        return Work(_RULES[node.op_type](operands), packed)
    except LookupError:
        return Work(None, packed)
