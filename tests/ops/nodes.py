"""Models of one node, for asking about its operator."""

from onnx import helper

import netwright


def lone(op_type, inputs=("x",), outputs=("y",), domain="", opset=18, **attributes):
    """The document and the node."""
    node = helper.make_node(op_type, inputs, outputs, "node", domain=domain, **attributes)
    declared = [helper.make_tensor_value_info(name, 1, [2, 3, 4]) for name in dict.fromkeys(inputs) if name]
    graph = helper.make_graph([node], "g", declared, [helper.make_empty_tensor_value_info(name) for name in outputs])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid(domain, opset)], ir_version=10)
    document = netwright.load(model.SerializeToString())
    return document, document.graph.nodes[0]


def every_version():
    """(name, domain, version) of every schema of onnx and of onnxruntime."""
    from onnx import defs

    from netwright.ops.onnx.runtime import onnxruntime

    runtime = onnxruntime.capi.onnxruntime_pybind11_state.get_all_operator_schema()
    schemas = [*defs.get_all_schemas_with_history(), *runtime]
    return sorted({(schema.name, schema.domain, schema.since_version) for schema in schemas})
