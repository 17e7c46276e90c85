"""Replacing nodes that give the same on every run by what they give."""

import math

import numpy as np

from netwright import child
from netwright.analysis.onnx.runner import RANDOM
from netwright.codecs.spool import Spool
from netwright.edits import constants, wiring
from netwright.graph import DTYPES, ArrayTensor, Node, SparseTensor, Tensor, Value
from netwright.graph.dtypes import dtype_of, pack, packed_size
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.lone import lone_model, stands_alone
from netwright.jobs.onnx.survey import Survey, operator_of
from netwright.ops.onnx.domains import versions
from netwright.ops.onnx.editing import constant_attribute
from netwright.text import byte_size

MOST_FOLDED = 256 << 20
"""The bytes that one node may take. It is run on a copy of them."""
MOST_GROWTH = 256 << 10
"""The bytes that folding one node may add to the model."""

_SMALL = 4096  # bytes
_KEPT = {"", "Constant", "Dropout", "QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", *RANDOM}


class Folder:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._spool = Spool()
        self._known: dict[bytes, list[Tensor] | None] = {}
        self.too_large: dict[Node, str] = {}

    def fold(self, node: Node, found: Survey) -> bool:
        draft, outputs = self._draft, [value for value in node.outputs if value]
        if operator_of(node) in _KEPT or not outputs or not stands_alone(node):
            return False
        tensors = _from_shapes(outputs, found) or self._computed(node, outputs, found)
        if tensors is None:
            return False
        position = node.graph.nodes.position(node)
        wiring.remove_nodes(draft.step, [node])
        for value, tensor in zip(outputs, tensors, strict=True):
            # Not every runtime takes an initializer for an output, but before opset 9 a Constant holds only floats.
            if value.returned_by and versions(draft.model.opsets_of(node.graph)).get("", 0) >= 9:
                attribute = constant_attribute(None, tensor)
                draft.new_node("Constant", [], value, position, attribute)
            else:
                constants.define(draft.step, value, tensor)
        return True

    def _computed(self, node: Node, outputs: list[Value], found: Survey) -> list[Tensor] | None:
        data: dict[Value, Tensor] = {}
        for value in filter(None, node.inputs):
            tensor = self._draft.constant(value)
            if tensor is None or isinstance(tensor, SparseTensor) or tensor.dtype not in DTYPES:
                return None
            data[value] = tensor
        types = [type for value in outputs if (type := found.tensor_type(value)) and type.dtype in DTYPES]
        if len(types) < len(outputs):
            return None
        taken = sum(tensor.nbytes for tensor in data.values())
        freed = (each for value, each in data.items() if len(value.uses) == node.inputs.count(value))
        room = MOST_GROWTH + sum(each.nbytes for each in freed)
        expected = sum(packed_size(each.dtype, math.prod(_numbers(each.shape or ()))) for each in types)
        if taken > MOST_FOLDED:
            self.too_large[node] = f"was not folded, since it takes over {byte_size(MOST_FOLDED)} of weights."
            return None
        if expected > room:
            self.too_large[node] = f"was not folded, since that would add {byte_size(expected)} to the model."
            return None
        model = lone_model(node, versions(self._draft.model.opsets_of(node.graph)), {}, data)
        tensors = self._known[model] if model in self._known else self._run(model)
        if taken <= _SMALL:
            self._known[model] = tensors
        # Arrays come back from onnxruntime in a stand-in for the types that numpy lacks.
        if tensors is None or [each.dtype for each in tensors] != [each.dtype for each in types]:
            return None
        return tensors if sum(each.nbytes for each in tensors) <= room else None

    def _run(self, model: bytes) -> list[Tensor] | None:
        job = f"{__package__}.evaluating:evaluate"
        arrays = child.call(job, model, {}, progress=self._draft.progress)
        if arrays is None:
            return None
        return [
            ArrayTensor(each)
            if each.nbytes <= _SMALL or dtype_of(each) == "string"
            else self._spool.tensor(dtype_of(each), each.shape, pack(each))
            for each in arrays
        ]


def _numbers(shape: tuple[object, ...]) -> list[int]:
    return [dim for dim in shape if isinstance(dim, int)]


def _from_shapes(outputs: list[Value], found: Survey) -> list[Tensor] | None:
    """What inference has worked out already, even from a shape of which only a part is fixed."""
    tensors: list[Tensor] = []
    for value in outputs:
        type = found.tensor_type(value)
        if value not in found.numbers or type is None or type.shape is None:
            return None
        tensors.append(ArrayTensor(np.array(found.numbers[value], type.dtype).reshape(_numbers(type.shape))))
    return tensors
