"""How many multiply-accumulates each operator does."""

import math

from netwright.graph import Node
from netwright.ops.specs import Category
from netwright.ops.tflite import bodies
from netwright.ops.tflite.specs import category, option
from netwright.ops.work import Sizes, Work


def work(node: Node, sizes: Sizes) -> Work | None:
    family = category(node.domain, node.op_type)
    if family is not Category.LAYER:
        return Work(runs_one_subgraph=bodies.runs_one_subgraph(node)) if family else None
    try:
        return Work(_macs(node, sizes))
    except LookupError:
        return Work(None)


def _macs(node: Node, sizes: Sizes) -> int:
    def shape(position: int, of_output: bool = False) -> list[int]:
        found = sizes((node.outputs if of_output else node.inputs)[position])
        if found is None or None in found:
            raise LookupError("shape")
        return [size or 0 for size in found]

    match node.op_type:
        case "CONV_2D" | "FULLY_CONNECTED":
            return math.prod(shape(0, of_output=True) + shape(1)[1:])
        case "DEPTHWISE_CONV_2D" | "CONV_3D":
            return math.prod(shape(0, of_output=True) + shape(1)[:-1])
        case "TRANSPOSE_CONV" | "CONV_3D_TRANSPOSE":
            return math.prod(shape(2) + shape(1)[:-1])
        case "BATCH_MATMUL":
            return math.prod(shape(0, of_output=True)) * shape(0)[-2 if option(node, "adj_x") else -1]
        case "LSTM" | "UNIDIRECTIONAL_SEQUENCE_LSTM" | "RNN" | "UNIDIRECTIONAL_SEQUENCE_RNN":
            matrices = (*range(1, 9), 16) if "LSTM" in node.op_type else (1, 2)
            return math.prod(shape(0)[:-1]) * sum(math.prod(shape(at)) for at in matrices if node.inputs[at])
    raise LookupError(node.op_type)
