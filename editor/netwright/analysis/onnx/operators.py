"""The outputs of one operator, from the libraries' inference and our rules together."""

import re
from contextlib import suppress
from typing import NamedTuple

from onnx import TypeProto, checker, helper, shape_inference

from netwright.analysis.onnx import contents
from netwright.analysis.onnx.call import Call, ConflictError, UnknownError
from netwright.analysis.onnx.facts import UNKNOWN, dtype_of, resized, shape_of, shapeless
from netwright.analysis.onnx.rules import RULES
from netwright.analysis.onnx.sizes import Sizes
from netwright.analysis.onnx.snapshot import Fact
from netwright.analysis.onnx.wording import describe_conflict
from netwright.codecs.onnx.types import encode_type, type_of
from netwright.graph import TensorType, Type
from netwright.ops.onnx import domains

_NOTHING_TO_SAY = (UnknownError, ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""A rule also fails on a malformed node, which is reported by the check against its spec."""


class Outcome(NamedTuple):
    outputs: tuple[Fact, ...]
    conflict: str = ""
    """Why the operator cannot take its inputs."""


def infer(call: Call, sizes: Sizes) -> Outcome:
    if call.schema is None or not call.schema.has_type_and_shape_inference_function:
        return Outcome(_second_opinion(call))
    try:
        return Outcome(_refined(call, sizes, _standard(call)))
    except ConflictError as error:
        conflict = describe_conflict(call, sizes, str(error)) if call.typed else ""
    # The element types may still be right, and they let the nodes that follow be checked.
    bare = tuple(fact and Fact(shapeless(fact.type)) for fact in call.inputs)
    try:
        outputs = _standard(Call(call.operation, call.imports, bare, call.outputs))
        return Outcome(tuple(Fact(shapeless(fact.type)) for fact in outputs), conflict)
    except ConflictError:
        return Outcome((UNKNOWN,) * len(call.outputs), conflict)


def _standard(call: Call) -> tuple[Fact, ...]:
    assert call.schema is not None
    given = {name: TypeProto.FromString(encode_type(fact.type)) for name, fact in call.given().items()}
    imports = [helper.make_opsetid(call.operation.domain, call.version)]
    try:
        found = shape_inference.infer_node_outputs(call.schema, call.node(), given, call.constants(), None, imports)
    except (shape_inference.InferenceError, checker.ValidationError, RuntimeError, ValueError, LookupError) as error:
        raise ConflictError(re.sub(r"\[\w+Error\] *", "", str(error))) from error
    types = (type_of(found[f"o{index}"]) if f"o{index}" in found else None for index in range(len(call.outputs)))
    return tuple(Fact(_sanitized(each)) for each in types)


def _sanitized(type: Type | None) -> Type | None:
    return resized(type, lambda size: None if isinstance(size, int) and size < 0 else size)


def _refined(call: Call, sizes: Sizes, outputs: tuple[Fact, ...]) -> tuple[Fact, ...]:
    if call.operation.domain or not outputs or not isinstance(outputs[0].type, TensorType | None):
        return outputs
    first = outputs[0]
    if rule := RULES.get(call.operation.name):
        with suppress(*_NOTHING_TO_SAY):
            ours = rule(call, sizes)
            theirs = shape_of(first) or (None,) * len(ours)
            pairs = zip(ours, theirs, strict=True)
            shape = tuple(b if a is None or isinstance(b, int) else a for a, b in pairs)
            first = Fact(_sanitized(TensorType(dtype_of(first), shape)))
    with suppress(*_NOTHING_TO_SAY):
        first = Fact(first.type, contents.items_of(call, sizes, first))
    return first, *outputs[1:]


def _second_opinion(call: Call) -> tuple[Fact, ...]:
    if call.operation.domain not in domains.KNOWN or not call.operation.name.isascii():
        return (UNKNOWN,) * len(call.outputs)
    from netwright.analysis.onnx import extensions  # slow to import, and few models need it

    return tuple(Fact(_sanitized(each)) for each in extensions.output_types(call))
