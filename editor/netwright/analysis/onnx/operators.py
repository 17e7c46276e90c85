"""The outputs of one operator, from the libraries' inference and our rules together."""

import re
from contextlib import suppress

from onnx import checker, helper, shape_inference

from netwright.analysis.onnx import contents
from netwright.analysis.onnx.call import Call, ConflictError, Outcome, UnknownError
from netwright.analysis.onnx.facts import UNKNOWN, Fact, dtype_of, shape_of
from netwright.analysis.onnx.rules import RULES
from netwright.analysis.onnx.sizes import Sizes
from netwright.analysis.onnx.wording import describe_conflict
from netwright.analysis.shapes.types import is_typed, resized, shapeless
from netwright.codecs.onnx.types import type_of
from netwright.graph import TensorType, Type
from netwright.ops.onnx import domains

_NOTHING_TO_SAY = (UnknownError, ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""A rule also fails on a malformed node, which is reported by the check against its spec."""


def infer(call: Call, sizes: Sizes) -> Outcome:
    if any(setting.reference for _, setting in call.operation.settings):  # in a function, apart from any call
        return Outcome(())
    objection = ""
    try:
        known = call.schema is not None and call.schema.has_type_and_shape_inference_function
        outputs = _standard(call) if known else _second_opinion(call)
    except ConflictError as error:
        objection, outputs = str(error), _element_types(call)
    try:
        refined = _refined(call, sizes, outputs)
    except ConflictError as error:
        return Outcome(
            tuple(Fact(shapeless(fact.type)) for fact in outputs), describe_conflict(call, sizes, str(error))
        )
    if not objection or not call.typed:
        return Outcome(refined)
    from netwright.analysis.onnx import runtime  # which a model without conflicts need not wait for

    conflict = describe_conflict(call, sizes, objection)
    return Outcome(refined, conflict, tolerated=True) if runtime.loads(call) else Outcome(outputs, conflict)


def _element_types(call: Call) -> tuple[Fact, ...]:
    """They may be right where the shapes are not, and they let the nodes that follow be checked."""
    bare = tuple(fact and Fact(shapeless(fact.type)) for fact in call.inputs)
    try:
        outputs = _standard(Call(call.operation, call.imports, bare, call.outputs))
    except ConflictError:
        return (UNKNOWN,) * len(call.outputs)
    return tuple(Fact(shapeless(fact.type)) for fact in outputs)


def _standard(call: Call) -> tuple[Fact, ...]:
    schema = call.schema
    if schema is None:
        return (UNKNOWN,) * len(call.outputs)
    imports = [helper.make_opsetid(call.operation.domain, call.version)]
    try:
        if schema.has_type_and_shape_inference_function:
            found = shape_inference.infer_node_outputs(schema, call.node(), call.types(), call.constants(), {}, imports)
        else:  # only inference on a whole model expands an operator that is defined as a function
            alone = helper.make_model(call.graph(), opset_imports=imports)
            found = {each.name: each.type for each in shape_inference.infer_shapes(alone, data_prop=True).graph.output}
    except (shape_inference.InferenceError, checker.ValidationError, RuntimeError, ValueError, LookupError) as error:
        raise ConflictError(re.sub(r"\[\w+Error\] *", "", str(error))) from error
    types = (type_of(found[f"o{index}"]) if f"o{index}" in found else None for index in range(len(call.outputs)))
    return tuple(Fact(_sanitized(each)) for each in types)


def _sanitized(type: Type | None) -> Type | None:
    return resized(type, lambda size: None if isinstance(size, int) and size < 0 else size)


def _refined(call: Call, sizes: Sizes, outputs: tuple[Fact, ...]) -> tuple[Fact, ...]:
    if call.schema is None or not outputs or not isinstance(outputs[0].type, TensorType | None):
        return outputs
    first = outputs[0]
    if rule := RULES.get(call.operation.name):
        with suppress(*_NOTHING_TO_SAY):
            ours = rule(call, sizes)
            theirs = shape_of(first) or (None,) * len(ours)
            pairs = zip(ours, theirs, strict=True)
            shape = tuple(b if a is None or isinstance(b, int) else a for a, b in pairs)
            first = Fact(_sanitized(TensorType(_output_dtype(call, first), shape)))
    with suppress(*_NOTHING_TO_SAY):
        first = Fact(first.type, contents.items_of(call, sizes, first))
    return first, *outputs[1:]


def _output_dtype(call: Call, output: Fact) -> str:
    """Where no library knows it, the schema may tie it to the first input's."""
    assert call.schema is not None
    tied = call.schema.inputs[0].type_str == call.schema.outputs[0].type_str
    return dtype_of(call.input(0) if tied and not is_typed(output.type) else output)


def _second_opinion(call: Call) -> tuple[Fact, ...]:
    if call.operation.domain not in domains.KNOWN or not call.operation.name.isascii():
        return (UNKNOWN,) * len(call.outputs)
    from netwright.analysis.onnx import extensions  # slow to import, and few models need it

    return tuple(Fact(_sanitized(each)) for each in extensions.output_types(call))
