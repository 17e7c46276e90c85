"""Has ONNX's version converter convert one node, in the child, and has onnxruntime judge what it gives."""

import math
import re
from typing import NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, checker, defs, helper, version_converter

from netwright.graph import Array
from netwright.jobs.onnx.libraries.runtime import evaluate
from netwright.progress import Progress

_MOST_ELEMENTS = 1 << 22
_FREE_SIZE = 6


class Verdict(NamedTuple):
    model: bytes = b""
    obstacle: str = ""
    """Why there is no model."""


def convert(data: bytes, domain: str, version: int, same_signature: bool, progress: Progress) -> Verdict:
    """`data` is a `lone_model`. The converter lacks many steps down, so the node as it is gets a try too."""
    model = ModelProto.FromString(data)
    inputs = _sample_inputs(model)
    expected = evaluate(data, inputs)
    obstacle = "ONNX has no converter for its domain"
    if not domain:
        try:
            converted = _completed(model, version_converter.convert_version(model, version), version)
        except Exception as error:  # its errors have no common base
            obstacle = _reason(error)
        else:
            if expected is None or _agrees(converted, inputs, expected):
                return Verdict(converted.SerializeToString())
            obstacle = "what ONNX's converter makes of it does not give the same results in onnxruntime"
    plain = _restated(model, domain, version)
    if plain and (same_signature if expected is None else _agrees(plain, inputs, expected)):
        return Verdict(plain.SerializeToString())
    return Verdict(obstacle=obstacle)


def _completed(before: ModelProto, after: ModelProto, version: int) -> ModelProto:
    """Resize got other defaults at opset 11, which the converter does not make up for."""
    after.ir_version = max(after.ir_version, helper.find_min_ir_version_for(after.opset_import, ignore_unknown=True))
    for node in after.graph.node:
        if node.op_type == "Resize" and before.opset_import[0].version < 11 <= version:
            old = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            present = {each.name for each in node.attribute}
            node.attribute.extend(helper.make_attribute(name, old[name]) for name in old if name not in present)
    return after


def _restated(model: ModelProto, domain: str, version: int) -> ModelProto | None:
    """The same node at the other version, less attributes that only spell out their default; None if invalid there."""
    result = ModelProto()
    result.CopyFrom(model)
    node: NodeProto = result.graph.node[0]
    opset = next(each for each in result.opset_import if each.domain == domain)
    old, new = (
        defs.get_schema(node.op_type, each, domain).attributes if defs.has(node.op_type, each, domain) else {}
        for each in (opset.version, version)
    )
    for attribute in list(node.attribute):
        default = old[attribute.name].default_value if attribute.name in old.keys() - new.keys() else None
        if default and default.type and helper.get_attribute_value(default) == helper.get_attribute_value(attribute):
            node.attribute.remove(attribute)
    opset.version = version
    context = checker.C.CheckerContext()
    context.ir_version, context.opset_imports = result.ir_version, {domain: version}
    try:
        checker.check_node(node, context)
    except checker.ValidationError:
        return None
    return result


def _sample_inputs(model: ModelProto) -> dict[str, Array]:
    """Those that can be made up. Later inputs are mostly scales and variances, so only the first has negatives."""
    random = np.random.default_rng(0)
    inputs = {}
    for each in model.graph.input:
        type = each.type.tensor_type
        shape = [dim.dim_value if dim.HasField("dim_value") else _FREE_SIZE for dim in type.shape.dim]
        if type.HasField("shape") and type.elem_type in helper.get_all_tensor_dtypes():
            dtype = helper.tensor_dtype_to_np_dtype(type.elem_type)
            if math.prod(shape) <= _MOST_ELEMENTS and dtype.kind in "fiub":
                low, high = (0, 2) if dtype.kind != "f" else (-2, 2) if each.name == "i0" else (1, 2)
                numbers = np.asarray(random.uniform(low, high, shape))
                inputs[each.name] = (numbers if dtype.kind == "f" else np.asarray(np.floor(numbers))).astype(dtype)
    return inputs


def _agrees(model: ModelProto, inputs: dict[str, Array], expected: list[Array]) -> bool:
    found = evaluate(model.SerializeToString(), inputs)
    if found is None or [(each.dtype, each.shape) for each in found] != [(each.dtype, each.shape) for each in expected]:
        return False
    if any(re.match("Random|Bernoulli|Multinomial|Dropout", node.op_type) for node in model.graph.node):
        return True
    return all(
        np.allclose(a, b, rtol=1e-3, atol=1e-4, equal_nan=True) if a.dtype.kind == "f" else np.array_equal(a, b)
        for a, b in zip(found, expected, strict=True)
    )


def _reason(error: Exception) -> str:
    reason = re.sub(r"(?s)^.*Assertion `.*?` failed:? ?", "", str(error)).strip().rstrip(".")
    if not reason or reason.startswith("No Adapter"):
        return "it differs there, and ONNX's converter has no rule for that"
    return f"ONNX's converter says “{reason}”"
