"""Write a runnable model of an awkward shape: PATH {wide,subgraphs,fan} SIZE."""

import sys
from pathlib import Path

from onnx import TensorProto, helper


def floats(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", 8])


def wide(size):
    """Branches side by side, each with an input of its own."""
    nodes = [helper.make_node("LeakyRelu", [f"x{i}"], [f"a{i}"], alpha=0.1) for i in range(size)]
    nodes += [helper.make_node("Sigmoid", [f"a{i}"], [f"b{i}"]) for i in range(size)]
    nodes.append(helper.make_node("Sum", [f"b{i}" for i in range(size)], ["y"]))
    return nodes, [floats(f"x{i}") for i in range(size)]


def subgraphs(size):
    """A chain of conditions, each with two branches that capture the result of the last."""
    nodes = [helper.make_node("LeakyRelu", ["x"], ["v0"], alpha=0.1)]
    for i in range(size // 2):
        branches = {
            name: helper.make_graph([helper.make_node(op, [f"v{i}"], [f"{op}{i}"])], name, [], [floats(f"{op}{i}")])
            for name, op in (("then_branch", "Relu"), ("else_branch", "Neg"))
        }
        nodes.append(helper.make_node("If", ["c"], [f"v{i + 1}"], **branches))
    nodes.append(helper.make_node("Identity", [f"v{size // 2}"], ["y"]))
    return nodes, [floats("x"), helper.make_tensor_value_info("c", TensorProto.BOOL, [])]


def fan(size):
    """One value that every node of a chain uses."""
    nodes = [helper.make_node("LeakyRelu", ["x"], ["v0"], alpha=0.1)]
    nodes += [helper.make_node("Add", [f"v{i}", "x"], ["y" if i == size - 1 else f"v{i + 1}"]) for i in range(size)]
    return nodes, [floats("x")]


if __name__ == "__main__":
    path, shape, size = sys.argv[1:]
    nodes, inputs = {"wide": wide, "subgraphs": subgraphs, "fan": fan}[shape](int(size))
    graph = helper.make_graph(nodes, shape, inputs, [floats("y")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    Path(path).write_bytes(model.SerializeToString())
