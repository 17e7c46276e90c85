"""The outputs of one operator, from the libraries' inference and our rules together."""

import re
from collections.abc import Callable
from contextlib import suppress

from onnx import checker, helper, shape_inference

from netwright.analysis.onnx import contents
from netwright.analysis.onnx.call import Call, ConflictError, Outcome, UnknownError, is_concrete
from netwright.analysis.onnx.facts import UNKNOWN, Fact, dtype_of, shape_of
from netwright.analysis.onnx.rules import rule_for
from netwright.analysis.onnx.sizes import Sizes
from netwright.analysis.onnx.wording import describe_conflict
from netwright.analysis.shapes.types import is_typed, reshaped, resized, shapeless
from netwright.codecs.onnx.types import type_of
from netwright.graph import Shape, TensorType, Type

_DIVISIBLE = 40320
"""A size that most operators can split as they like."""
_NOTHING_TO_SAY = (UnknownError, ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""A rule also fails on a malformed node, which is reported by the check against its spec."""


def infer(call: Call, sizes: Sizes) -> Outcome:
    if any(setting.reference for _, setting in call.operation.settings):  # in a function, apart from any call
        return Outcome(())
    try:
        objection, outputs = "", _cross_checked(call, _standard(call))
    except ConflictError as error:
        objection, outputs = str(error), _element_types(call)
    try:
        refined = _refined(call, sizes, outputs)
    except ConflictError as error:
        return Outcome(_element_types(call), describe_conflict(call, sizes, str(error)))
    if not objection or not call.typed:
        return Outcome(_with_second_opinion(call, refined))
    conflict = describe_conflict(call, sizes, objection)
    return Outcome(refined, conflict, tolerated=True) if _is_tolerated(call) else Outcome(outputs, conflict)


def _is_tolerated(call: Call) -> bool:
    """Whether onnxruntime is more lenient than ONNX. Its kernels take a vector of one for a scalar, for instance."""
    from netwright.analysis.onnx import runtime  # which a model without conflicts need not wait for

    return runtime.loads(call) or _variant(call, lambda shape: () if shape == (1,) else shape) is not None


def _variant(call: Call, change: Callable[[Shape], Shape | None], items: bool = True) -> tuple[Fact, ...] | None:
    """What ONNX infers if the inputs have other shapes, or None if it objects."""
    inputs = tuple(fact and Fact(reshaped(fact.type, change), fact.items if items else None) for fact in call.inputs)
    try:
        return _standard(Call(call.operation, call.imports, inputs, call.outputs))
    except ConflictError:
        return None


def _element_types(call: Call) -> tuple[Fact, ...]:
    """They may be right where the shapes are not, and they let the nodes that follow be checked."""
    outputs = _variant(call, lambda shape: None, items=False) or (UNKNOWN,) * len(call.outputs)
    return tuple(Fact(shapeless(fact.type)) for fact in outputs)


def _cross_checked(call: Call, outputs: tuple[Fact, ...]) -> tuple[Fact, ...]:
    """Some of ONNX's functions compute with a symbol as if it were 0. A true number stays when symbols get values."""
    given = {size for fact in call.inputs for size in shape_of(fact) or ()}
    numbers = {size for fact in outputs for size in shape_of(fact) or () if isinstance(size, int)}
    if is_concrete(given) or not numbers:
        return outputs
    trial = _variant(call, lambda shape: tuple(size if isinstance(size, int) else _DIVISIBLE for size in shape))
    checked = []
    for fact, other in zip(outputs, trial or (None,) * len(outputs), strict=True):
        shape = shape_of(fact)
        tried = shape_of(other) or [size or None for size in shape or ()]  # failing a trial, doubt only zeros
        if shape and len(shape) == len(tried):
            kept = (None if isinstance(a, int) and a != b else a for a, b in zip(shape, tried, strict=True))
            fact = Fact(TensorType(dtype_of(fact), tuple(kept)))
        checked.append(fact)
    return tuple(checked)


def _standard(call: Call) -> tuple[Fact, ...]:
    """What the owner of the operator infers: ONNX, or for its own operators onnxruntime."""
    schema = call.schema
    if schema is None:
        if call.spec is None:
            return (UNKNOWN,) * len(call.outputs)
        from netwright.analysis.onnx import runtime

        return tuple(Fact(_sanitized(each)) for each in runtime.output_types(call))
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
    refined = list(outputs)
    for index, output in enumerate(outputs):
        if rule := rule_for(call.operation.name, index):
            with suppress(*_NOTHING_TO_SAY):
                ours = rule(call, sizes)
                pairs = zip(ours, shape_of(output) or (None,) * len(ours), strict=True)
                shape = tuple(b if a is None or isinstance(b, int) else a for a, b in pairs)
                refined[index] = Fact(_sanitized(TensorType(_output_dtype(call, output), shape)))
    with suppress(*_NOTHING_TO_SAY):
        refined = contents.filled(call, sizes, refined)
    return tuple(refined)


def _output_dtype(call: Call, output: Fact) -> str:
    """Where ONNX's inference does not give it, the spec may fix it, or tie it to the first input's."""
    spec = call.spec
    if is_typed(output.type) or spec is None:
        return dtype_of(output)
    if len(spec.outputs[0].types) == 1:
        return spec.outputs[0].types[0]
    return dtype_of(call.input(0) if spec.inputs[0].type_variable == spec.outputs[0].type_variable else output)


def _with_second_opinion(call: Call, outputs: tuple[Fact, ...]) -> tuple[Fact, ...]:
    """For onnxruntime's operators, whose inference is patchy, and wherever ONNX has found nothing."""
    found = all(is_typed(fact.type) for wanted, fact in zip(call.outputs, outputs, strict=True) if wanted)
    if (call.schema is not None and found) or not (call.typed and call.spec):
        return outputs
    from netwright.analysis.onnx import extensions  # slow to import, and few models need it

    others = (Fact(_sanitized(each)) for each in extensions.output_types(call))
    return tuple(map(_reconciled, outputs, others))


def _reconciled(first: Fact, second: Fact) -> Fact:
    """All that either says, except where they disagree."""
    a, b = shape_of(first), shape_of(second)
    if not is_typed(first.type):
        return second if is_typed(second.type) else first
    if b is None or not isinstance(first.type, TensorType):
        return first
    if a is not None and len(a) != len(b):
        return Fact(shapeless(first.type))
    pairs = zip(b if a is None else a, b, strict=True)
    return Fact(TensorType(dtype_of(first), tuple(n if m is None else m if n in (m, None) else None for m, n in pairs)))
