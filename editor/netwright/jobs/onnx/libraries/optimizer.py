"""onnxscript's optimizer, pass by pass, so that it can be kept from what it would get wrong."""

import math
from pathlib import Path

import onnx_ir as ir
from onnx import ModelProto
from onnx_ir.passes import common as passes
from onnxscript import optimizer

from netwright.analysis.onnx.runner import RANDOM
from netwright.jobs.onnx.libraries.rewrites import rule_set
from netwright.jobs.onnx.libraries.shelf import Shelf, is_withheld
from netwright.progress import Progress

_MOST_ROUNDS = 12
_KEPT = {
    *("QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", *RANDOM),
    *("SplitToSequence", "ConcatFromSequence"),  # it fails on some, and assumes a recent opset for others
}
_FOLDED = {
    *("Cast", "CastLike", "Concat", "ConstantOfShape", "Expand", "EyeLike", "Flatten", "Gather", "GatherElements"),
    *("GatherND", "Identity", "NonZero", "OneHot", "Pad", "Range", "Reshape", "Shape", "Size", "Slice", "Squeeze"),
    *("Tile", "Transpose", "Trilu", "Unsqueeze", "Where"),
    *("Abs", "Add", "Ceil", "Clip", "Cos", "CumSum", "Div", "Einsum", "Erf", "Exp", "Floor", "Gemm", "Log", "MatMul"),
    *("Max", "Min", "Mod", "Mul", "Neg", "Pow", "Reciprocal", "Relu", "Round", "Sigmoid", "Sign", "Sin", "Sqrt"),
    *("Sub", "Sum", "Tanh", "ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"),
    *("And", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Not", "Or", "Xor"),
}
"""It folds with ONNX's reference code, which gets others wrong, such as Softmax before opset 13."""


def optimize(
    data: bytes, folder: Path, pinned: list[str], most_growth: int, progress: Progress
) -> tuple[bytes, dict[str, str], dict[str, int]]:
    """Simplify a stand-in whose large tensors are in `folder`, leaving the values `pinned` as they are.

    Also returns, by the numbers of nodes, why they went, and the bytes that those would add that were left for that.
    """
    model, shelf = ir.from_proto(ModelProto.FromString(data)), Shelf(folder)
    _shelve(model, shelf)
    _pin(model.graph, set(pinned), shelf)
    _disguise(model)
    causes: dict[str, str] = {}
    folding, rules = _Folding(shelf, causes, most_growth), rule_set(shelf, causes)
    lift = passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)
    lift(model)  # the rules take only initializers for weights
    for done in range(_MOST_ROUNDS):
        progress(1 - 0.5**done)
        changed = folding.run(model)
        optimizer.remove_unused_nodes(model)
        progress(1 - 0.75 * 0.5**done)
        changed |= bool(rules.apply_to_model(model))
        lift(model)
        if not changed and not _merge_repeats(model, causes):
            break
    _restate_constants(model)
    return ir.to_proto(model).SerializeToString(), causes, folding.too_large


def _roots(model: ir.Model) -> list[ir.Graph | ir.Function]:
    return [model.graph, *model.functions.values()]


def _nodes(model: ir.Model) -> list[ir.Node]:
    return [node for root in _roots(model) for node in root.all_nodes()]


def _shelve(model: ir.Model, shelf: Shelf) -> None:
    for graph in model.graphs():
        for value in graph.initializers.values():
            if isinstance(tensor := value.const_value, ir.ExternalTensor):
                value.const_value = shelf.refer(tensor, str(tensor.location))
    for node in _nodes(model):
        attribute = node.attributes.get("value")
        if attribute and isinstance(tensor := attribute.value, ir.ExternalTensor):
            node.attributes["value"] = ir.AttrTensor("value", shelf.refer(tensor, str(tensor.location)))


def _pin(graph: ir.Graph, names: set[str], shelf: Shelf) -> None:
    """As outputs they keep their names and stay, and as weights that cannot be read they are not folded."""
    for value in (*graph.initializers.values(), *(value for node in graph for value in node.outputs)):
        if value.name in names and not value.is_graph_output():
            graph.outputs.append(value)
        if value.name in names and value.const_value:
            value.const_value = shelf.refer(value.const_value, "withheld")


def _disguise(model: ir.Model) -> None:
    """In a domain of its own, a node is neither folded, rewritten nor merged with its like."""
    for root in _roots(model):
        other_opset = root.opset_imports.get("") != model.opset_imports.get("")  # it goes by the model's
        for node in root.all_nodes():
            unknown = any(each.is_ref() or each.doc_string for each in node.attributes.values())
            if other_opset or unknown or node.domain or node.op_type in _KEPT:
                node.domain = f"kept{node.doc_string}"


def _restate_constants(model: ir.Model) -> None:
    """It writes `value_ints`, which opsets before 12 lack."""
    for node in _nodes(model):
        if not node.doc_string and not node.inputs and (tensor := ir.convenience.get_const_tensor(node.outputs[0])):
            node.attributes.clear()
            node.attributes.add(ir.AttrTensor("value", tensor))


def _merge_repeats(model: ir.Model, causes: dict[str, str]) -> bool:
    before = list(model.graph)
    passes.DeduplicateInitializersPass()(model)
    passes.CommonSubexpressionEliminationPass()(model)
    repeats = {node.doc_string or "": "repeated" for node in before if node.graph is None}
    causes |= repeats
    return bool(repeats)


class _Folding:
    """The library's, within limits in bytes that are checked before anything is computed."""

    def __init__(self, shelf: Shelf, causes: dict[str, str], most_growth: int) -> None:
        self._shelf = shelf
        self._causes = causes
        self._most_growth = most_growth
        self._has_folded = False
        self._latest: tuple[ir.Graph, str] | None = None
        self.too_large: dict[str, int] = {}

    def run(self, model: ir.Model) -> bool:
        """Inference takes most of the time, and can only add to the stand-in's shapes once something was folded."""
        self._has_folded = optimizer.fold_constants_ir(
            model, onnx_shape_inference=self._has_folded, output_size_limit=self._most_growth, should_fold=self._allows
        ).modified
        self._shelve_latest()
        return self._has_folded

    def _allows(self, node: ir.Node) -> bool:
        self._shelve_latest()
        inputs, result = {value for value in node.inputs if value}, node.outputs[0]
        if node.domain or node.op_type not in _FOLDED or any(map(is_withheld, inputs)):
            return False
        if result.dtype is None or result.dtype.is_string():  # it cannot write the strings that it makes
            return False
        freed = sum(each.const_value.nbytes for each in inputs if each.const_value and len(each.consumers()) == 1)
        numbers = [dim for dim in result.shape or () if isinstance(dim, int)]
        size = math.prod(numbers) * result.dtype.itemsize
        if size > freed + self._most_growth:
            self.too_large[node.doc_string or ""] = int(size)
            return False
        self._causes[node.doc_string or ""] = "folded"
        self._latest = (node.graph, result.name) if node.graph is not None and result.name else None
        return True

    def _shelve_latest(self) -> None:
        """There is no hook for the result of a fold, so it is put away before the next."""
        if self._latest:
            graph, name = self._latest
            if name in graph.initializers:
                self._shelf.put(graph.initializers[name])
