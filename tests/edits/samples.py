"""Small models for the tests of edits, written in ONNX's text syntax."""

import numpy as np
import onnx
from onnx import parser, shape_inference

import netwright
from tests.models import run

NESTED = """
g (bool p, bool q, float[2, 3] x) => (float[2, 3] y) <float[3] w = {1, 2, 3}> {
    t = Mul(x, w)
    y = If(p) <
        then_branch = outer_then () => (float[2, 3] a) {
            a = If(q) <
                then_branch = inner_then () => (float[2, 3] b) { r = Relu(t) b = Add(r, w) },
                else_branch = inner_else () => (float[2, 3] c) { c = Neg(t) }>
        },
        else_branch = outer_else () => (float[2, 3] d) { d = Abs(x) }>
}"""

LOOP = """
g (float[2] x) => (float[2] y, float[3, 2] all) <int64 n = {3}, bool go = {1}, float step = {1}> {
    start = Relu(x)
    y, all = Loop(n, go, start) <body = body (int64 i, bool c, float[2] s) => (bool c2, float[2] s2, float[2] each) {
        c2 = Identity(c)
        s2 = Add(s, step)
        each = Neg(s2)
    }>
}"""

FUNCTION = """
g (float[2, 3] x) => (float[2, 1] y, float[2, 1] z) {
    t = Relu(x)
    u = local.Total <keep = 1, slope = 0.5> (t, x)
    y = Neg(u)
    z = local.Total <keep = 1, slope = 0.1> (x, x)
}
<domain: "local", opset_import: ["" : 17]>
Total <keep, slope> (a, b) => (out) {
    d = Sub(a, b)
    l = LeakyRelu <alpha: float = @slope> (d)
    out = ReduceMean <axes = [1], keepdims: int = @keep> (l)
}"""

PLAIN = """
g (float[2, 6] x) => (float[2, 3, 2] y) <float[6] w = {1, 2, 3, 4, 5, 6}, int64[1] rows = {2}> {
    half = Constant <value = float {0.5}> ()
    a = Mul(x, half)
    b = Add(a, w)
    c = Softmax <axis = 1> (b)
    tail = Constant <value = int64[2] {3, 2}> ()
    target = Concat <axis = 0> (rows, tail)
    d = Reshape(c, target)
    y = LeakyRelu <alpha = 0.1> (d)
}"""


def proto(text, opset=17, typed=False):
    """With `typed`, every value has a stored type."""
    imports = f'"" : {opset}' + (', "local" : 1' if "local." in text else "")
    model = parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]>\n{text}")
    return shape_inference.infer_shapes(model, data_prop=True) if typed else model


def document(text, opset=17, typed=False):
    return netwright.load(proto(text, opset, typed).SerializeToString())


def producer(model, name):
    return model.value(name).producer


def ops_of(graph):
    return [node.op_type for node in graph.nodes]


def numbers(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype(np.float32)


def checked_run(model, **inputs):
    """The outputs, once onnx's strictest check has passed and the stored types have been held to what came out."""
    data = model.dump()
    onnx.checker.check_model(data, full_check=True)
    outputs = run(data, **inputs)
    for value, output in zip(model.graph.outputs, outputs, strict=True):
        assert value.type.dtype == output.dtype.name
        assert len(value.type.shape) == output.ndim
        assert all(
            dim == size for dim, size in zip(value.type.shape, output.shape, strict=True) if isinstance(dim, int)
        )
    return outputs
