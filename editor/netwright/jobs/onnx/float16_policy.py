"""Which nodes can work in float16. onnxruntime's converter only has a list of operators that cannot."""

from netwright import ops
from netwright.graph import Graph, Node, Value
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.float16_weights import AS_GOOD_AS_INFINITE
from netwright.jobs.onnx.reading import SIZE_READERS, operator_of, setting
from netwright.jobs.onnx.survey import Survey
from netwright.ops.functions import FunctionSpec
from netwright.ops.specs import OperatorSpec, parameter_at

_NEEDS_FLOAT32 = {
    *("CumSum", "NonMaxSuppression", "Range", "RoiAlign", "TopK", "Upsample"),  # they count, rank or locate
    *("QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", "QLinearMatMul", "QLinearConv"),
    *("BitCast", "Optional", "OptionalGetElement", "SequenceMap"),
}
_CONTROL = {"If", "Loop", "Scan"}
_MOST_SIZES = 256  # elements


class Policy:
    """Ask it about nodes in an order in which they can run."""

    def __init__(self, draft: Draft, found: Survey) -> None:
        self._draft = draft
        self._found = found
        self._sizes: set[Value | None] = set()
        """What is computed from shapes alone. float16 cannot count past 2,048."""

    def is_float(self, value: Value | None) -> bool:
        type = self._found.tensor_type(value)
        return type is not None and type.dtype == "float32" and not type.sparse

    def converts_ports(self, graph: Graph) -> bool:
        """Whether those of a subgraph or a function become float16, together with those of the node that runs it."""
        node = graph.owner
        if node is None:
            return self._all_typed([*graph.inputs, *graph.outputs])
        ports = [value for each in node.subgraphs for value in (*each.inputs, *each.outputs)]
        return operator_of(node) in _CONTROL and self._all_typed([*node.inputs, *node.outputs, *ports])

    def converts(self, node: Node) -> bool:
        name, model = operator_of(node), self._draft.model
        if self._computes_sizes(node):
            return False
        spec = ops.spec_of(model, node)
        if body := (model.function_of(node) if isinstance(spec, FunctionSpec) else next(iter(node.subgraphs), None)):
            return self.converts_ports(body)
        if name in SIZE_READERS:
            return True
        if spec is None or not name or name in _NEEDS_FLOAT32:
            return False
        if name.startswith("Scatter") and setting(node, "reduction", "none") != "none":  # onnxruntime lacks those
            return False
        if not all(self._found.tensor_type(each) for each in (*node.inputs, *node.outputs) if each):
            return False
        if name in ("Cast", "ConstantOfShape"):
            return not any(each.reference for each in node.attributes)
        return self._allows_float16(node, spec)

    def float_inputs(self, node: Node) -> dict[int, Value]:
        """By position, those that become float16 with the node."""
        scales = (2 if len(node.inputs) > 2 else 1) if operator_of(node) == "Resize" else None
        return {at: value for at, value in enumerate(node.inputs) if value and at != scales and self.is_float(value)}

    def _allows_float16(self, node: Node, spec: OperatorSpec) -> bool:
        """Its outputs must follow its inputs, and not an attribute."""
        inputs = [parameter_at(spec.inputs, at) for at in self.float_inputs(node)]
        outputs = [parameter_at(spec.outputs, at) for at, value in enumerate(node.outputs) if self.is_float(value)]
        following = {each.type_variable for each in inputs if each and "float16" in each.types} - {""}
        return all(each and each.type_variable in following for each in (*inputs, *outputs))

    def _computes_sizes(self, node: Node) -> bool:
        inputs = [value for value in node.inputs if value]
        name = operator_of(node)
        if name in SIZE_READERS:
            self._sizes.update(node.outputs)
            return False
        from_sizes = any(value in self._sizes for value in inputs) and name not in ("", "ConstantOfShape", *_CONTROL)
        if from_sizes and all(value in self._sizes or self._is_small_constant(value) for value in inputs):
            self._sizes.update(node.outputs)
            return True
        return False

    def _is_small_constant(self, value: Value) -> bool:
        """A mask's stand-in for infinity is none: cast late, it would become a true infinity."""
        tensor = self._draft.constant(value)
        if tensor is None or tensor.size > _MOST_SIZES:
            return False
        return tensor.dtype != "float32" or not (abs(tensor.numpy()) >= AS_GOOD_AS_INFINITE).any()

    def _all_typed(self, values: list[Value | None]) -> bool:
        return all(value in self._found.types for value in values if value)
