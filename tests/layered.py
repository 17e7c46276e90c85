"""A stack of like residual layers, in which only weights and places tell one node from another."""

import numpy as np
from onnx import helper

from tests.models import floats, make_model

WIDTH = 72  # so that each matrix is large enough to stay on disk


def layered(layers=range(4), seed=0):
    nodes, weights, last = [], {}, "x"
    for layer in layers:
        random = np.random.default_rng([seed, layer])
        weights[f"w{layer}"] = random.normal(0, 0.1, (WIDTH, WIDTH)).astype(np.float32)
        nodes += [
            helper.make_node("MatMul", [last, f"w{layer}"], [f"m{layer}"], f"matmul{layer}"),
            helper.make_node("LeakyRelu", [f"m{layer}"], [f"r{layer}"], f"leaky{layer}", alpha=0.25),
            helper.make_node("Add", [last, f"r{layer}"], [f"a{layer}"], f"add{layer}"),
        ]
        last = f"a{layer}"
    nodes.append(helper.make_node("Tanh", [last], ["y"], "tanh"))
    return make_model(nodes, [floats("x", ["batch", WIDTH])], [floats("y", ["batch", WIDTH])], weights)


def renumbered(model, start=0):
    """Every node and value named by a number, as some exporters do."""
    names = {"": ""}

    def number(name):
        return names.setdefault(name, str(start + len(names)))

    def rename(graph):
        for each in (*graph.input, *graph.initializer):
            each.name = number(each.name)
        for node in graph.node:
            node.input[:], node.output[:] = list(map(number, node.input)), list(map(number, node.output))
            node.name = f"node_{node.output[0]}"
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    rename(attribute.g)
        for each in (*graph.output, *graph.value_info):
            each.name = number(each.name)

    copy = type(model).FromString(model.SerializeToString())
    rename(copy.graph)
    return copy
