"""Write resources/sample.onnx: a small image classifier with a residual block and seeded random weights."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

DESTINATION = Path(__file__).parents[1] / "resources" / "sample.onnx"


class Network:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.random = np.random.default_rng(0)

    def op(self, scope: str, op_type: str, *inputs: str, output: str = "", **attributes: object) -> str:
        output = output or f"{scope.replace('/', '.')}.{op_type.lower()}"
        self.nodes.append(helper.make_node(op_type, inputs, [output], f"/{scope}/{op_type}", **attributes))
        return output

    def constant(self, name: str, values: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(values, name.replace("/", ".")))
        return self.weights[-1].name

    def weight(self, name: str, *shape: int) -> str:
        spread = np.sqrt(2 / np.prod(shape[1:])) if len(shape) > 1 else 0.1
        return self.constant(name, self.random.normal(0, spread, shape).astype(np.float32))

    def conv(self, scope: str, x: str, channels_in: int, channels_out: int) -> str:
        weight = self.weight(f"{scope}.weight", channels_out, channels_in, 3, 3)
        bias = self.weight(f"{scope}.bias", channels_out)
        return self.op(scope, "Conv", x, weight, bias, kernel_shape=[3, 3], pads=[1, 1, 1, 1])


def build() -> onnx.ModelProto:
    net = Network()
    x = net.op("stem", "Relu", net.conv("stem", "image", 3, 16))
    x = net.op("stem", "MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    inner = net.op("block/first", "LeakyRelu", net.conv("block/first", x, 16, 16), alpha=0.1)
    x = net.op("block", "Add", x, net.conv("block/second", inner, 16, 16))
    x = net.op("head", "GlobalAveragePool", x)
    x = net.op("head", "Reshape", x, net.constant("head.shape", np.array([0, -1], np.int64)))
    x = net.op("head", "Gemm", x, net.weight("head.weight", 10, 16), net.weight("head.bias", 10), transB=1)
    net.op("head", "Softmax", x, output="scores", axis=1)
    graph = helper.make_graph(
        net.nodes,
        "sample",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, 32, 32])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["batch", 10])],
        net.weights,
    )
    return helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", 18)],
        ir_version=9,
        producer_name="netwright",
        doc_string="A small image classifier to try things on. It runs, but its weights are random.",
    )


if __name__ == "__main__":
    onnx.save(build(), DESTINATION)
