"""Small models with scoped names."""

import numpy as np
from onnx import helper, numpy_helper

import netwright
from tests.models import floats, make_model


def step(name, op_type, *inputs, **attributes):
    """A node whose output is its name and `:0`. An input that starts with a slash names a node."""
    values = [f"{each}:0" if each.startswith("/") else each for each in inputs]
    return helper.make_node(op_type, values, [f"{name}:0"], name, **attributes)


def constant(name, value, dtype=np.int64):
    return step(name, "Constant", value=numpy_helper.from_array(np.array(value, dtype)))


def document_of(nodes, weights=None, shape=("batch", 8)):
    inputs = [floats("x", shape), floats("mask", shape)]
    return netwright.load(make_model(nodes, inputs, [floats(nodes[-1].output[0], None)], weights).SerializeToString())


def block(scope, x, weights, *, axis=-1, width=8, target=(0, 8), activation="Relu", mask="mask", skip=None):
    weights[f"{scope[1:]}.up"] = np.ones((8, width), np.float32)
    weights[f"{scope[1:]}.down"] = np.ones((width, 8), np.float32)
    return [
        step(f"{scope}/attn/Mul", "Mul", x, x),
        step(f"{scope}/attn/Add", "Add", f"{scope}/attn/Mul", mask),
        step(f"{scope}/attn/Softmax", "Softmax", f"{scope}/attn/Add", axis=axis),
        constant(f"{scope}/attn/Constant", target),
        step(f"{scope}/attn/Reshape", "Reshape", f"{scope}/attn/Softmax", f"{scope}/attn/Constant"),
        step(f"{scope}/mlp/up/MatMul", "MatMul", f"{scope}/attn/Reshape", f"{scope[1:]}.up"),
        step(f"{scope}/mlp/{activation}", activation, f"{scope}/mlp/up/MatMul"),
        step(f"{scope}/mlp/down/MatMul", "MatMul", f"{scope}/mlp/{activation}", f"{scope[1:]}.down"),
        step(f"{scope}/Add", "Add", f"{scope}{skip}" if skip else x, f"{scope}/mlp/down/MatMul"),
    ]


def decoder_parts(layers, odd_layer=None, **oddity):
    """The nodes and weights of embed, layers, norm and head, where one layer may differ."""
    weights = {"table": np.ones((8, 8), np.float32)}
    nodes = [step("/model/embed/MatMul", "MatMul", "x", "table")]
    for index in range(layers):
        nodes += block(f"/model/layers.{index}", nodes[-1].name, weights, **(oddity if index == odd_layer else {}))
    nodes += [
        step("/model/norm/Abs", "Abs", nodes[-1].name),
        step("/model/norm/Sqrt", "Sqrt", "/model/norm/Abs"),
        step("/head/MatMul", "MatMul", "/model/norm/Sqrt", "table"),
    ]
    return nodes, weights


def decoder(layers=3):
    return document_of(*decoder_parts(layers))
