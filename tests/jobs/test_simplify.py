import numpy as np
import pytest

import netwright
from netwright.jobs.reports import BlockedError
from tests.jobs.judging import done, noise, op_types, parsed, same_results
from tests.models import odd

FLATTENS = """g (float[n,2,3] x) => (float[n,6] y) <int64[1] zero = {0}, int64[1] rest = {-1}, float[n,2,3] r> {
    r = Relu (x)
    s = Shape (r)
    n = Gather (s, zero)
    target = Concat <axis = 0> (n, rest)
    y = Reshape (r, target) }"""


def test_folds_constants_and_removes_what_does_nothing():
    document = parsed(
        """g (float[n,40] x) => (float[n,50] y) <float one = {1}> {
        t = Transpose (w)
        c = Cast <to = 1> (x)
        d = Dropout (c)
        m = MatMul (d, t)
        same = Mul (one, m)
        unused = Neg (x)
        y = Identity (same) }""",
        weights={"w": noise(50, 40)},
    )
    matmul, y = document.node("m"), document.value("y")
    same_results(document, {"x": noise(2, 40)}, "simplify")
    assert document.graph.nodes == [matmul]
    assert matmul.outputs == (y,)
    assert matmul.notes.doc == "A node."
    assert [value.name for value in document.graph.initializers] == ["t"]


def test_keeps_what_only_looks_idle_or_constant():
    document = parsed("""g (float[3] x, float[3] default) => (float[2,3] y, float[3] z, float[2] r)
        <float[3] default = {1,2,3}, float[2,3] zeros = {0,0,0,0,0,0}, int64[1] last = {-1}, int64[1] far = {-9},
         int64[1] axis = {0}> {
        n = Neg (default)
        a = Add (x, n)
        y = Add (a, zeros)
        z = Slice (x, last, far, axis, last)
        r = RandomUniform <shape = [2]> () }""")
    assert not document.simplify().changes


def test_keeps_quantize_pairs():
    document = parsed("""g (float[2] x) => (float[2] y) <float[2] w = {1,2}, float s = {0.1}, uint8 z = {0}> {
        q = QuantizeLinear (w, s, z)
        d = DequantizeLinear (q, s, z)
        i = Identity (d)
        y = Add (x, i) }""")
    same_results(document, {"x": noise(2)}, "simplify")
    assert op_types(document) == ["QuantizeLinear", "DequantizeLinear", "Add"]


def test_does_not_make_the_model_larger():
    document = parsed("""g (float[1] x) => (float[9000,9000] y) <int64[2] s = {9000,9000}> {
        big = ConstantOfShape (s)
        y = Sub (big, x) }""")
    report = document.simplify()
    assert not report.changes
    assert report.remarks[0].node is document.node("big")


def test_takes_the_branch_that_is_always_taken():
    document = parsed("""g (float[2] x) => (float[2] y) <int64[1] two = {2}> {
        s = Shape (x)
        c = Equal (s, two)
        i = If (c) <then_branch = a () => (float[2] p) <float k = {3}> { t = Mul (x, k)  p = Abs (t) },
                    else_branch = b () => (float[2] q) { q = Neg (x) }>
        t = Exp (i)
        y = Sin (t) }""")
    same_results(document, {"x": noise(2)}, "simplify")
    assert op_types(document) == ["Mul", "Abs", "Exp", "Sin"]


@pytest.mark.parametrize("sizes", [{"dims": {"n": 4}}, {"shapes": {"x": "4x2x3"}}])
def test_freezing_reaches_every_stored_shape(sizes):
    document = parsed(FLATTENS)
    same_results(document, {"x": noise(4, 2, 3)}, "freeze_dimensions", simplify=True, **sizes)
    assert op_types(document) == ["Relu", "Reshape"]
    assert [document.value(name).type.shape for name in "ry"] == [(4, 2, 3), (4, 6)]


def test_freezing_a_symbol_that_only_the_input_has():
    document = parsed("g (float[n,m] x) => (float[?,?] y) { y = Relu (x) }")
    done(document, "freeze_dimensions", {"m": np.int64(3)}, {"x": [2, None]})
    assert document.value("x").type.shape == document.value("y").type.shape == (2, 3)


def test_freezing_at_a_size_that_cannot_run_is_refused():
    document = parsed("g (float[n,k] x) => (float[n,2] y) { y = MatMul (x, w) }", weights={"w": noise(3, 2)})
    with pytest.raises(BlockedError, match="MatMul") as refusal:
        document.freeze_dimensions({"k": 5})
    assert refusal.value.blockers[0].node is document.node("y")
    assert not document.modified


def test_freezing_is_refused_if_the_runtime_objects_to_a_branch():
    document = parsed(
        """g (float[n,k] x, bool c) => (float[n,?] y) {
        y = If (c) <then_branch = a () => (float[n,2] p) { p = MatMul (x, w) },
                    else_branch = b () => (float[n,k] q) { q = Neg (x) }> }""",
        weights={"w": noise(3, 2000)[:, :2]},
    )
    with pytest.raises(BlockedError, match="every branch"):
        document.freeze_dimensions({"k": 5})
    document.input_to_initializer("c", np.array(False))
    done(document, "freeze_dimensions", {"k": 5}, simplify=True)
    assert op_types(document) == ["Neg"]


def test_writes_inferred_shapes_and_corrects_stale_ones():
    document = parsed(FLATTENS.replace("float[n,2,3] r", "float[1,2,3] r"))
    done(document, "store_shapes")
    stored = {name: str(document.value(name).declared_type) for name in ("r", "target", "y")}
    assert stored == {"r": "float32[n, 2, 3]", "target": "int64[2]", "y": "float32[n, 6]"}
    assert not document.store_shapes().changes


def test_a_weight_in_training_is_not_a_constant():
    document = netwright.open(odd("training_info"))
    assert not document.simplify().changes
