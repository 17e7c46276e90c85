"""Models for the tests: our own odd ones, ONNX's operator cases, and any folder named by NETWRIGHT_MODELS."""

import functools
import os
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

ODD = Path(__file__).parent / "data" / "odd"


def odd(name):
    return ODD / f"{name}.onnx"


def corpus():
    """Paths of whole models to sweep."""
    extra = os.environ.get("NETWRIGHT_MODELS")
    found = {path.name: path for path in Path(extra).rglob("*.onnx")} if extra else {}
    found |= {path.name: path for path in ODD.glob("*.onnx")}
    return [found[name] for name in sorted(found)]


@functools.cache
def operator_cases():
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(), np.errstate(all="ignore"):  # the cases overflow on purpose
        warnings.simplefilter("ignore")
        return collect_testcases(None)


def floats(name, shape):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def make_model(nodes, inputs, outputs, weights=None, opset=18, **graph_fields):
    initializers = [numpy_helper.from_array(np.asarray(array), name) for name, array in (weights or {}).items()]
    graph = helper.make_graph(nodes, "g", inputs, outputs, initializers, **graph_fields)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def weighty(seed=0):
    """y = x @ w + c + b, with a large initializer, a large Constant and a small initializer."""
    random = np.random.default_rng(seed)
    constant = numpy_helper.from_array(random.random(2048, np.float32))
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["t"], "matmul"),
        helper.make_node("Constant", [], ["c"], "constant", value=constant),
        helper.make_node("Sum", ["t", "c", "b"], ["y"], "sum"),
    ]
    weights = {"w": random.random((4, 2048), np.float32), "b": np.float32([1])}
    return make_model(nodes, [floats("x", [1, 4])], [floats("y", [1, 2048])], weights)


def save_external(model, path, location="weights.bin"):
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent / location).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path, save_as_external_data=True, location=location, convert_attribute=True)
    return path


def run(model, **inputs):
    """The outputs that onnxruntime gives for a path, bytes or a ModelProto."""
    if isinstance(model, onnx.ModelProto):
        model = model.SerializeToString()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options).run(None, inputs)
