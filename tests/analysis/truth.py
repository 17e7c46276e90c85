"""Holds inferred types against the values that onnxruntime actually computes."""

import re

import numpy as np
import onnx

import netwright
from netwright.analysis.shapes import infer_types
from netwright.graph import SequenceType, TensorType, dtype_of
from tests.models import run


def types_by_name(model):
    document = netwright.load(model.SerializeToString())
    return {value.name: type for value, type in infer_types(document.model).items()}


def actual_values(model, inputs):
    """Every value of the main graph. Stored shapes are dropped, since they can mislead onnxruntime."""
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    names = [name for node in model.graph.node for name in node.output if name]
    del exposed.graph.value_info[:], exposed.graph.output[:]
    exposed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return inputs | dict(zip(names, run(exposed, **inputs), strict=True))


def falsehoods(types, values):
    """Each value whose type says something untrue. A symbol must mean one size throughout."""
    bound = {}
    return [
        (name, str(types[name]), getattr(value, "shape", None))
        for name, value in values.items()
        if name in types and not _holds(types[name], value, bound)
    ]


def _holds(type, value, bound):
    if isinstance(type, SequenceType):
        return isinstance(value, list) and all(_holds(type.element, item, bound) for item in value)
    if not isinstance(type, TensorType):
        return True
    value = np.asarray(value)
    # onnxruntime hands over types that numpy lacks as bytes.
    if type.dtype not in ("undefined", dtype_of(value)) and not type.dtype.startswith("float8"):
        return False
    if type.shape is None:
        return True
    pairs = zip(type.shape, value.shape, strict=False)
    return len(type.shape) == value.ndim and all(_size(dim, size, bound) == size for dim, size in pairs)


def _size(dim, actual, bound):
    if not isinstance(dim, str):
        return actual if dim is None else dim
    return eval(dim, {}, bound) if re.search(r"[-+*]", dim) else bound.setdefault(dim, actual)


def case_inputs(case):
    inputs, _ = case.data_sets[0]
    return {
        info.name: np.asarray(value) if isinstance(value, np.generic) else value
        for info, value in zip(case.model.graph.input, inputs, strict=True)
    }


def case_variants(case):
    """An operator case without its stored results: as it is, and with symbolic sizes and constant arguments."""
    for symbolic in False, True:
        model, inputs = onnx.ModelProto(), case_inputs(case)
        model.CopyFrom(case.model)
        del model.graph.value_info[:]
        for info in model.graph.output:
            info.ClearField("type")
        for position, info in reversed(list(enumerate(model.graph.input))) if symbolic else ():
            value = inputs[info.name]
            if position and isinstance(value, np.ndarray) and value.ndim <= 1 and value.dtype in (np.int64, np.float32):
                model.graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop(info.name), info.name))
                del model.graph.input[position]
            else:
                for axis, dim in enumerate(info.type.tensor_type.shape.dim):
                    if dim.dim_value:
                        dim.dim_param = f"n{position}_{axis}"
        yield model, inputs


def parsed(graph, opset=18, ir_version=10):
    """A model from the text of its graph, from the inputs on."""
    imports = f'["": {opset}, "com.microsoft": 1]'
    return onnx.parser.parse_model(f"<ir_version: {ir_version}, opset_import: {imports}> g {graph}")
