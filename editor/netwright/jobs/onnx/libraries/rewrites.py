"""Those of onnxscript's rewrite rules that keep a model's results, each with the check that it lacks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import onnx_ir as ir
from onnxscript.rewriter import RewriteRule, RewriteRuleSet
from onnxscript.rewriter.rules import common

from netwright.jobs.onnx.libraries.shelf import Shelf

_Check = Callable[[ir.Node], bool]


class _Kind(NamedTuple):
    last: str
    """The operator that its patterns end in."""
    cause: str
    rules: Sequence[RewriteRule]
    allows: _Check = lambda node: True


def _is_exactly_neutral(node: ir.Node) -> bool:
    """The rules take 1e-8 for 0, which removes the epsilon of every normalization."""
    scalars = [
        value.const_value for value in node.inputs if value and value.const_value and value.const_value.size == 1
    ]
    return all(each.numpy().item() == (node.op_type in ("Mul", "Div")) for each in scalars)


def _is_plain_inference(node: ir.Node) -> bool:
    """The rules also fuse one that trains, or whose parameters are not one to a channel or of another type."""
    attributes, types = node.attributes, {value.dtype for value in node.inputs if value}
    return len(node.outputs) == len(types) == attributes.get_int("spatial", 1) and not attributes.get_int(
        "training_mode"
    )


def _has_no_empty_axis(node: ir.Node) -> bool:
    return 0 not in (node.outputs[0].shape or ())


def _old_dropout(op: Any, x: Any) -> Any:
    return op.Dropout(x, _allow_other_attributes=True)


_KINDS = (
    _Kind("Add", "idle", common.add_0_rule.commute(), _is_exactly_neutral),
    _Kind("Sub", "idle", [common.sub_0_rule], _is_exactly_neutral),
    _Kind("Mul", "idle", common.mul_by_1_rule.commute(), _is_exactly_neutral),
    _Kind("Div", "idle", [common.div_by_1_rule], _is_exactly_neutral),
    _Kind("Expand", "idle", [common.no_op_expand_rule]),
    _Kind("Slice", "idle", [common.collapse_slice_rule, common.collapse_slice2_rule]),
    _Kind("Transpose", "idle", [common.no_op_transpose_rule]),
    _Kind(
        "Dropout",
        "idle",
        [RewriteRule(_old_dropout, lambda op, x: op.Identity(x))],
        lambda node: bool(node.attributes.get_int("is_test", 1)),
    ),
    _Kind("Transpose", "chained", [common.transpose_transpose_rule]),
    _Kind("Unsqueeze", "chained", [common.unsqueeze_unsqueeze_rule]),
    _Kind("Relu", "chained", [common.successive_relu_rule]),
    _Kind(
        "Cast",
        "chained",
        [common.cast_cast_rule, common.cast_constant_of_shape_rule, common.cast_constant_of_shape_without_value_rule],
    ),
    _Kind(
        "Reshape",
        "chained",
        [common.reshape_reshape_rule, common.squeeze_reshape_1d_rule, common.materialize_reshape_shape_rule],
        _has_no_empty_axis,
    ),
    _Kind("Conv", "fused", [common.fuse_pad_into_conv_rule]),
    _Kind(
        "BatchNormalization",
        "fused",
        [
            common.fuse_batchnorm_into_conv_rule,
            common.fuse_batchnorm_into_conv_transpose_rule,
            common.fuse_batchnorm_into_gemm_rule,
        ],
        _is_plain_inference,
    ),
)


def rule_set(shelf: Shelf, causes: dict[str, str]) -> RewriteRuleSet:
    """`causes` gets the reason why each node went, by its doc string."""
    rules: list[Any] = [_Checked(rule, kind, shelf, causes) for kind in _KINDS for rule in kind.rules]
    return RewriteRuleSet(rules)


class _Checked:
    """A rule that keeps the identity of the node that it rewrites, and is only tried where it can match."""

    def __init__(self, rule: RewriteRule, kind: _Kind, shelf: Shelf, causes: dict[str, str]) -> None:
        self._rule, self._kind, self._shelf, self._causes = rule, kind, shelf, causes

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rule, name)

    def try_rewrite(self, model: ir.Model, body: ir.Graph | ir.Function, node: ir.Node, **options: Any) -> Any:
        if node.op_type != self._kind.last:
            return None
        try:
            change = self._rule.try_rewrite(model, body, node, **options) if self._kind.allows(node) else None
        except Exception:  # at a weight that was withheld, or at the form that an operator had in an older opset
            return None
        if change is None:
            return None
        if change.new_initializers and isinstance(body, ir.Function):  # which can have none
            for new in change.new_nodes:
                new.resize_inputs(0)
            return None
        for old in change.match.nodes:
            self._causes[old.doc_string or ""] = self._kind.cause
        for new in change.new_nodes:
            new.doc_string = next((old.doc_string for old in change.match.nodes if old.op_type == new.op_type), None)
            new.attributes.pop("allowzero", None)  # no axis is empty, and opsets before 14 lack it
        for value in change.new_initializers:
            self._shelf.put(value)
        return change
