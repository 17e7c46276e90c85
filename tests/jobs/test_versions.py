import numpy as np
import pytest

import netwright
from netwright.jobs.reports import BlockedError
from tests.jobs.judging import done, noise, parsed, same_results
from tests.models import odd

OLD = """g (float[2,3,4] x, bool c) => (float[2,1,3,1] y) {
    s = Softmax (x)
    u = Unsqueeze <axes = [1]> (s)
    f = l.F (u)
    y = If (c) <then_branch = a () => (float[2,1,3,1] p) { p = ReduceMean <axes = [3]> (f) },
                else_branch = b () => (float[2,1,3,1] q) { q = ReduceMax <axes = [3]> (f) }> }
<domain: "l", opset_import: ["" : 11]> F (i) => (o) { w = Unsqueeze <axes = [0]> (i)  o = Squeeze <axes = [0]> (w) }"""


def test_goes_up_and_down_in_subgraphs_and_functions():
    document = parsed(OLD, opset=11, ir=8, imports=', "l" : 1')
    nodes, inputs = list(document.graph.nodes), {"x": noise(2, 3, 4), "c": np.array(True)}
    same_results(document, inputs, "convert_opset", 21)
    assert document.model.opsets == (("", 21), ("l", 1))
    assert document.model.functions[0].opsets == (("", 21),)
    assert document.model.format_version == 10
    assert [node for node in document.graph.nodes if node in nodes] == nodes
    assert all(node.notes.doc == "A node." for node in nodes)
    same_results(document, inputs, "convert_opset", 13)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize(("operator", "opset"), [("Upsample", 9), ("Resize", 10)])
def test_an_old_resize_keeps_its_meaning(operator, opset, mode):
    text = f'g (float[1,1,3,3] x) => (float[1,1,7,7] y) <float[4] s = {{1,1,2.5,2.5}}> {{ y = {operator} <mode = "{mode}"> (x, s) }}'  # noqa: E501
    same_results(parsed(text, opset=opset, ir=5), {"x": noise(1, 1, 3, 3)}, "convert_opset", 17)


def test_names_every_node_that_blocks_an_opset():
    document = parsed("""g (float[2,3,4] x, float[4] s, int64[1] axes) => (float[?,?,?] y) {
        n = LayerNormalization (x, s)
        r = Relu (n)
        y = ReduceSum (r, axes) }""")
    with pytest.raises(
        BlockedError, match=r"LayerNormalization “n” does not exist at opset 11 \(and 1 more"
    ) as refusal:
        document.convert_opset(11)
    assert [each.node.name for each in refusal.value.blockers] == ["n", "y"]
    assert not document.modified


def test_a_softmax_that_would_mean_something_else_is_never_let_through():
    document = parsed("g (float[2,3,4] x) => (float[2,3,4] y) { y = Softmax <axis = 1> (x) }", opset=13)
    try:
        same_results(document, {"x": noise(2, 3, 4)}, "convert_opset", 12)
    except BlockedError:
        assert not document.modified


def test_ir_version_is_blocked_by_what_it_lacks():
    document = parsed("g (float[2] x) => (float[2] y) { h = Cast <to = 17> (x)  y = Cast <to = 1> (h) }", opset=19)
    with pytest.raises(BlockedError, match="Cast “h” has the element type float8_e4m3fn, which needs IR version 9"):
        document.convert_ir_version(8)
    done(document, "convert_ir_version", 9)
    with pytest.raises(BlockedError, match="overload"):
        netwright.open(odd("functions")).convert_ir_version(9)


def test_weights_stay_weights_across_ir_version_4():
    document = parsed("g (float[2] x) => (float[2] y) <float[2] w = {1,2}> { y = Add (x, w) }", opset=8, ir=4)
    same_results(document, {"x": noise(2)}, "convert_ir_version", 3)
    assert [value.name for value in document.graph.inputs] == ["x", "w"]
    same_results(document, {"x": noise(2)}, "convert_ir_version", 7)
    assert [value.name for value in document.graph.inputs] == ["x"]
