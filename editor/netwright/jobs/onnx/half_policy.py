"""Which inputs and outputs of a node can be float16."""

from collections.abc import Sequence
from typing import NamedTuple

from netwright import ops
from netwright.graph import Graph, Node, Value
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.half_weights import AS_GOOD_AS_INFINITE
from netwright.jobs.onnx.survey import Survey, operator_of, setting
from netwright.ops.functions import FunctionSpec
from netwright.ops.onnx.domains import canonical
from netwright.ops.specs import OperatorSpec, parameter_at

_NEEDS_FLOAT32 = {
    *("CumSum", "NonMaxSuppression", "Range", "RoiAlign", "TopK", "Upsample"),  # they count, rank or locate
    *("QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", "QLinearMatMul", "QLinearConv"),
    *("BitCast", "Optional", "OptionalGetElement", "SequenceMap"),
}
_CONTROL = {"If", "Loop", "Scan"}
_FLOAT32 = 1
_MOST_SIZES = 256  # elements


class Choice(NamedTuple):
    """The positions that become float16."""

    inputs: frozenset[int] = frozenset()
    outputs: frozenset[int] = frozenset()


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

    def halves_ports(self, graph: Graph) -> bool:
        """Whether the inputs and outputs of a subgraph become float16, together with those of its node."""
        node = graph.owner
        if node is None or operator_of(node) not in _CONTROL:
            return False
        ports = [value for each in node.subgraphs for value in (*each.inputs, *each.outputs)]
        return self._all_typed([*node.inputs, *node.outputs, *ports])

    def choose(self, node: Node) -> Choice:
        name, model = operator_of(node), self._draft.model
        if self._computes_sizes(node):
            return Choice()
        spec = ops.spec_of(model, node)
        if isinstance(spec, FunctionSpec) and (function := model.function_of(node)):
            return Choice(self._floats(function.inputs), self._floats(function.outputs))
        if node.subgraphs:
            halved = self.halves_ports(node.subgraphs[0])
            return Choice(self._floats(node.inputs), self._floats(node.outputs)) if halved else Choice()
        if name in ("Shape", "Size"):
            return Choice(self._floats(node.inputs))
        if spec is None or name in _NEEDS_FLOAT32 or not self._all_typed([*node.inputs, *node.outputs]):
            return Choice()
        if name == "ConstantOfShape":
            return Choice(outputs=self._floats(node.outputs))
        if name == "Cast":
            return Choice(
                self._floats(node.inputs), self._floats(node.outputs if setting(node, "to") == _FLOAT32 else ())
            )
        if canonical(node.domain) or any(
            not self._found.tensor_type(each) for each in (*node.inputs, *node.outputs) if each
        ):
            return Choice()
        return self._by_spec(node, spec)

    def _by_spec(self, node: Node, spec: OperatorSpec) -> Choice:
        """The type variables that the inputs decide and that allow float16. Other outputs follow attributes."""
        inputs = {at: parameter_at(spec.inputs, at) for at in self._floats(node.inputs)}
        outputs = {at: parameter_at(spec.outputs, at) for at in self._floats(node.outputs)}
        halved = {each.type_variable for each in inputs.values() if each and "float16" in each.types} - {""}
        if node.op_type == "Resize":  # its region is in coordinates
            halved &= {spec.inputs[0].type_variable}
        return Choice(
            *(
                frozenset(at for at, each in side.items() if each and each.type_variable in halved)
                for side in (inputs, outputs)
            )
        )

    def _computes_sizes(self, node: Node) -> bool:
        inputs = [value for value in node.inputs if value]
        name = operator_of(node)
        if name in ("Shape", "Size"):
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

    def _floats(self, values: Sequence[Value | None]) -> frozenset[int]:
        return frozenset(at for at, value in enumerate(values) if self.is_float(value))

    def _all_typed(self, values: list[Value | None]) -> bool:
        return all(value in self._found.types for value in values if value)
