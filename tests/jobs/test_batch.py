import numpy as np
import pytest

import netwright
from tests.jobs.judging import done, noise, op_types, outputs, parsed
from tests.models import odd

WEIGHTS = {"w": noise(4, 3, 3, 3), "fc": noise(4 * 8 * 8, 5), "token": noise(1, 1, 6), "square": noise(6, 6)}
RECURRENT = {"W": noise(1, 12, 6), "R": noise(1, 12, 3), "h": noise(1, 1, 3)}

BAKED = {
    "cnn": """g (float[1,3,4,4] x) => (float[1,5] y)
        <int64[4] sizes = {1,4,8,8}, int64[2] flat = {1,-1}, float[1,4,8,8] big> {
        c = Conv <pads = [1,1,1,1]> (x, w)
        big = Resize (c, , , sizes)
        f = Reshape (big, flat)
        y = MatMul (f, fc) }""",
    "class token": """g (float[1,2,6] x) => (float[1,3,6] y) <int64[3] to = {1,1,6}> {
        t = Expand (token, to)
        y = Concat <axis = 1> (t, x) }""",
    "rows merged and split": """g (float[1,4,6] x) => (float[1,4,6] y) <int64[2] a = {4,6}, int64[3] b = {1,-1,6}> {
        rows = Reshape (x, a)
        m = MatMul (rows, square)
        y = Reshape (m, b) }""",
    "sequence first": """g (float[1,4,6] x) => (float[1,4,6] y)
        <int64[3] heads = {4,2,3}, int64[2] rows = {4,6}, int64[3] back = {4,1,6}> {
        t = Transpose <perm = [1,0,2]> (x)
        split = Reshape (t, heads)
        s = Softmax (split)
        r = Reshape (s, rows)
        m = MatMul (r, square)
        b = Reshape (m, back)
        y = Transpose <perm = [1,0,2]> (b) }""",
    "computed target": """g (float[1,n,6] x) => (float[1,n,2,3] y) <int64[1] one = {1}, int64[2] rest = {2,3}> {
        n = Shape <start = 1, end = 2> (x)
        target = Concat <axis = 0> (one, n, rest)
        y = Reshape (x, target) }""",
    "first state": """g (float[1,4,6] x) => (float[1,1,3] y) {
        t = Transpose <perm = [1,0,2]> (x)
        all, last = LSTM <hidden_size = 3> (t, W, R, , , h, h)
        y = Transpose <perm = [1,0,2]> (last) }""",
    "in a branch": """g (float[1,4,6] x) => (float[1,24] y) <int64[2] s = {1,24}, bool c = {1}> {
        y = If (c) <then_branch = a () => (float[1,24] p) { p = Reshape (x, s) },
                    else_branch = b () => (float[1,24] q) { q = Flatten (x) }> }""",
    "batch of two": """g (float[2,4,6] x) => (float[2,5,6] y) <int64[3] to = {2,1,6}, int64[3] s = {2,5,6}> {
        t = Expand (token, to)
        c = Concat <axis = 1> (t, x)
        y = Reshape (c, s) }""",
}


@pytest.mark.parametrize("case", BAKED)
def test_gives_the_same_rows_at_a_larger_batch(case):
    document = parsed(BAKED[case], weights=WEIGHTS | RECURRENT)
    size, *rest = (5 if dim == "n" else dim for dim in document.value("x").type.shape)
    x = noise(3 * size, *rest)
    rows = np.concatenate([outputs(document, x=part)[0] for part in np.split(x, 3)])
    report = done(document, "make_batch_dynamic")
    assert not report.remarks
    assert document.value("y").type.shape[0] == "batch"
    np.testing.assert_allclose(outputs(document, x=x)[0], rows, atol=1e-4)


def test_a_shared_target_stays_for_the_node_without_a_batch():
    document = netwright.open(odd("baked_batch"))
    done(document, "make_batch_dynamic", "n")
    x = noise(3, 2, 3)
    np.testing.assert_array_equal(outputs(document, x=x)[0], np.maximum(x, 0).reshape(3, 6) + np.arange(6, dtype="f4"))
    assert document.tensor(document.node("shares_the_target").inputs[1]).numpy().tolist() == [1, 6]
    assert op_types(document) == ["Relu", "Reshape", "Reshape", "Add"]


def test_stale_shapes_do_not_survive():
    document = netwright.open(odd("stale_shapes"))
    done(document, "make_batch_dynamic")
    assert outputs(document, x=noise(5, 2))[0].tolist() == [5, 2]


def test_names_the_nodes_that_it_cannot_fix():
    document = parsed("""g (float[1,6] x) => (float[6] y, float[6] z) <int64[1] zero = {0}, int64 first = {0}> {
        y = Squeeze (x, zero)
        z = Gather (x, first) }""")
    remarks = {each.node: each.text for each in done(document, "make_batch_dynamic").remarks}
    assert "fails at a batch of 7" in remarks[document.node("y")]
    assert "does not pass the batch on" in remarks[document.node("z")]


def test_the_axes_can_be_chosen():
    document = parsed("g (float[1,3] x, float[2,1,3] state) => (float[2,1,3] y) { y = Add (x, state) }")
    done(document, "make_batch_dynamic", axes={"x": 0, "state": 1})
    assert document.value("y").type.shape == (2, "batch", 3)


def test_inputs_that_were_edited_by_hand():
    document = parsed("""g (float[n,2,3] x) => (float[1,6] y, float[1,?] z) <int64[2] a = {1,6}, int64[2] b = {1,-1}> {
        y = Reshape (x, a)
        z = Reshape (x, b) }""")
    report = done(document, "make_batch_dynamic")
    assert [each.shape for each in outputs(document, x=noise(3, 2, 3))] == [(3, 6), (1, 18)]
    assert [each.node.name for each in report.remarks] == ["z"]


def test_a_dynamic_model_is_left_alone():
    document = parsed("g (float[n,3] x) => (float[n,3] y) { y = Relu (x) }")
    assert not document.make_batch_dynamic().changes
    assert not document.modified
