import numpy as np
import onnx
import pytest
from onnx import helper

import netwright
from netwright.analysis.summary import summarize
from netwright.graph import TensorType
from tests.analysis.scoped_models import constant, decoder, document_of, step
from tests.models import corpus, floats, make_model, odd, run, save_external, weighty


def typed(document, shape):
    return {value: TensorType("float32", shape) for graph in document.model.graphs() for value in graph.values()}


@pytest.mark.parametrize(
    ("op_type", "shapes", "attributes"),
    [
        ("MatMul", [(2, 1, 3, 4), (5, 4, 6)], {}),
        ("MatMul", [(4,), (4, 6)], {}),
        ("Gemm", [(4, 3), (5, 4)], {"transA": 1, "transB": 1}),
        ("Conv", [(2, 4, 9, 9), (6, 2, 3, 3)], {"group": 2, "strides": [2, 2]}),
        ("ConvTranspose", [(2, 4, 5), (4, 3, 3)], {"group": 2, "strides": [2]}),
        ("Einsum", [(2, 3, 4), (2, 5, 4)], {"equation": "...ik,...jk->...ij"}),
    ],
)
def test_macs_are_the_sum_of_what_ones_give(op_type, shapes, attributes):
    """With inputs of ones, each multiply-accumulate adds 1 to the output."""
    node = helper.make_node(op_type, ["a", "b"], ["y"], **attributes)
    proto = make_model([node], list(map(floats, "ab", shapes)), [floats("y", None)])
    [result] = run(proto, a=np.ones(shapes[0], np.float32), b=np.ones(shapes[1], np.float32))
    document = netwright.load(proto.SerializeToString())
    total = summarize(document.model, {document.value("y"): TensorType("float32", result.shape)}).total
    assert (total.macs, total.uncounted) == (result.sum(), 0)


@pytest.mark.parametrize(
    ("op_type", "domain", "shapes", "attributes", "macs"),
    [
        ("LSTM", "", [(5, 2, 3), (2, 16, 3), (2, 16, 4), None], {}, 5 * 2 * 2 * 16 * 7),
        ("Attention", "", [(1, 2, 3, 4), (1, 2, 5, 4), (1, 2, 5, 6), (1, 2, 3, 6)], {}, 2 * 3 * 5 * (4 + 6)),
        ("Attention", "com.microsoft", [(1, 3, 8), (8, 24), (1, 3, 8)], {}, 3 * 8 * 24 + 2 * 3 * 3 * 8),
        ("MultiHeadAttention", "com.microsoft", [(1, 3, 8), (1, 5, 8), (1, 5, 8), (1, 3, 8)], {}, 2 * 3 * 5 * 8),
        ("MatMulNBits", "com.microsoft", [(3, 32), (4, 1, 16), (3, 4)], {"K": 32, "N": 4}, 3 * 32 * 4),
    ],
)
def test_macs_of_fused_operators(op_type, domain, shapes, attributes, macs):
    inputs = list("abc"[: len(shapes) - 1])
    node = helper.make_node(op_type, inputs, ["y"], domain=domain, **attributes)
    document = netwright.load(make_model([node], list(map(floats, inputs, shapes)), []).SerializeToString())
    assert summarize(document.model, {document.value("y"): TensorType("float32", shapes[-1])}).total.macs == macs


def test_packed_weights_count_as_what_they_hold():
    node = step("/n", "MatMulNBits", "x", "w", domain="com.microsoft", K=32, N=4)
    total = summarize(document_of([node], {"w": np.zeros((4, 1, 16), np.uint8)}).model).total
    assert (total.parameters, total.bytes) == (128, 64)


def test_groups_add_up_and_a_shared_weight_counts_once():
    document = decoder(3)
    summary = summarize(document.model, typed(document, ("batch", 8)), dims={"batch": 2})
    model, head = summary.groups
    assert summary.total == (31, 7 * 64, 7 * 64 * 4 + 3 * 16, 8 * 128, 0)
    assert (model.cost.parameters, head.cost.parameters) == (7 * 64, 64)
    assert [(each.group.title, each.cost.macs) for each in model.children] == [
        ("embed", 128),
        ("layers ×3", 768),
        ("norm", 0),
    ]
    assert next(iter(summary.operators.items())) == ("MatMul", 8)
    assert summary.caveats() == ["MACs are for batch = 2."]


@pytest.mark.parametrize(
    ("dim", "rows"), [("2*batch + 1", 7), ("floor(batch/2)", 1), ("other", 0), (None, 0), ("1if", 0)]
)
def test_only_sizes_that_follow_from_the_inputs_are_counted(dim, rows):
    document = document_of([step("/m", "MatMul", "x", "w")], {"w": np.ones((8, 8), np.float32)})
    summary = summarize(document.model, typed(document, (dim, 8)), dims={"batch": 3})
    assert (summary.total.macs, summary.uncounted) == (rows * 64, {} if rows else {"MatMul": 1})


def test_an_unknown_operator_is_named_as_left_out():
    summary = summarize(document_of([step("/a", "Mystery", "x", domain="custom")]).model)
    assert summary.total.macs_text() == "unknown"
    assert "1 Mystery" in summary.caveats()[0]


def body(name, products):
    nodes = [constant(f"/{name}/w", np.ones((8, 8)), np.float32)]
    nodes += [step(f"/{name}/{index}", "MatMul", "x", f"/{name}/w") for index in range(products)]
    return helper.make_graph(nodes, name, [], [floats(nodes[-1].output[0], None)])


def test_the_dearer_branch_counts_and_a_loop_is_left_out():
    branch = step("/if", "If", "mask", then_branch=body("a", 1), else_branch=body("b", 2))
    document = document_of([branch, step("/loop", "Loop", "", "", body=body("c", 1))])
    summary = summarize(document.model, typed(document, (1, 8)))
    assert (summary.total.parameters, summary.total.macs, summary.uncounted) == (3 * 64, 128, {"Loop": 1})


def test_a_function_has_its_weights_once_and_its_work_at_each_call():
    proto = make_model([step(name, "F", "x", domain="local") for name in ("/a", "/b")], [floats("x", [1, 8])], [])
    proto.functions.append(helper.make_function("local", "F", ["x"], ["/f/0:0"], body("f", 1).node, proto.opset_import))
    document = netwright.load(proto.SerializeToString())
    total = summarize(document.model, typed(document, (1, 8))).total
    assert (total.parameters, total.macs) == (64, 128)


def test_no_weights_are_read(tmp_path):
    document = netwright.open(save_external(weighty(), tmp_path / "m.onnx"))
    (tmp_path / "weights.bin").unlink()
    assert summarize(document.model).total.parameters == 5 * 2048 + 1


def test_an_unused_initializer_counts():
    stored = sum(onnx.numpy_helper.to_array(each).nbytes for each in onnx.load(odd("unused_init")).graph.initializer)
    assert summarize(netwright.open(odd("unused_init")).model).total.bytes == stored


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_any_model_has_a_summary(path):
    model = netwright.open(path).model
    assert summarize(model).total.nodes == sum(len(graph.nodes) for graph in model.graphs())
