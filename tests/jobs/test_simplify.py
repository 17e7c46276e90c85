import numpy as np
import pytest

import netwright
from netwright.jobs.reports import BlockedError
from tests.jobs.judging import done, noise, op_types, outputs, parsed, same_results
from tests.models import odd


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


def test_a_weight_in_training_is_not_a_constant():
    document = netwright.open(odd("training_info"))
    assert not document.simplify().changes


def normalized(text, opset=18, **weights):
    statistics = {name: abs(noise(64, seed=seed)) + 0.5 for seed, name in enumerate(("k", "b", "m", "v"))}
    return parsed(text, opset, weights=statistics | weights)


def test_fuses_a_normalization_and_a_pad_into_the_conv_which_stays_itself():
    document = normalized(
        """g (float[1,3,5,5] x) => (float[1,64,5,5] y) {
        pads = Constant <value_ints = [0,0,1,1,0,0,1,1]> ()
        p = Pad (x, pads)
        c = Conv (p, w)
        y = BatchNormalization (c, k, b, m, v) }""",
        w=noise(64, 3, 3, 3),
    )
    conv = document.node("c")
    report = same_results(document, {"x": noise(1, 3, 5, 5)}, "simplify", tolerance=1e-4)
    assert document.graph.nodes == [conv]
    assert (conv.name, conv.notes.doc) == ("c", "A node.")
    assert [value.name for value in conv.inputs] == ["x", "w", "w_bias"]
    assert "Fused 2 nodes into a Conv or a Gemm: 1 Pad, 1 BatchNormalization." in report.changes


@pytest.mark.parametrize(
    "rest",
    [
        "y, mean, variance = BatchNormalization <training_mode = 1> (c, k, b, m, v)",
        "n = BatchNormalization (c, k, b, m, v)  y = Add (n, c)",
        "n = BatchNormalization (c, k, b, m, v)  a = Abs (x)  d = Conv (a, w)  y = Add (n, d)",
    ],
    ids=["training", "result shared", "weight shared"],
)
def test_a_normalization_that_cannot_be_fused(rest):
    text = f"g (float[2,3,3,3] x) => (float[2,64,1,1] y) {{ c = Conv (x, w)  {rest} }}"
    assert not normalized(text, w=noise(64, 3, 3, 3)).simplify().changes


def test_a_normalization_that_stays_is_not_touched():
    document = normalized(
        "g (float[2,64] x) => (float[2,64] y) { i = Identity (x)  y = BatchNormalization (i, k, b, m, v) }"
    )
    done(document, "simplify")
    assert document.node("y").attributes == ()


@pytest.mark.parametrize("opset", [11, 18])
def test_joins_chains_and_repeats(opset):
    document = parsed(
        """g (float[n,3,4] x) => (float[n,12] y)
        <int64[3] first = {-1,6,2}, int64[1] rest = {12}, int64[1] zero = {0}> {
        a = Transpose <perm = [1,2,0]> (x)
        b = Transpose <perm = [2,0,1]> (a)
        d = Dropout (b)
        c = Sin (d)
        again = Sin (x)
        sum = Add (c, again)
        r = Reshape (sum, first)
        s = Shape (x)
        n = Gather (s, zero)
        target = Concat <axis = 0> (n, rest)
        y = Reshape (r, target) }""",
        opset,
    )
    same_results(document, {"x": noise(2, 3, 4)}, "simplify")
    assert op_types(document) == ["Sin", "Add", "Reshape"]


def test_an_epsilon_is_not_zero():
    document = parsed("""g (float[2] x) => (float[2] y) <float epsilon = {1e-12}, float nearly = {1.000001}> {
        a = Add (x, epsilon)
        y = Mul (a, nearly) }""")
    assert not document.simplify().changes


@pytest.mark.parametrize("size", ["?", "-1", '"?"'])
def test_unknown_sizes_are_not_taken_for_equal(size):
    document = parsed(f"""g (float[{size},{size}] x, float[{size},{size}] like) => (float[?,?] y) {{
        i = Identity (x)
        s = Shape (like)
        y = Reshape (i, s) }}""")
    same_results(document, {"x": noise(2, 3), "like": noise(3, 2)}, "simplify")


def test_repeats_that_must_stay_apart():
    document = parsed("""g (float[2] x, uint8[2] q) => (float[2] y) <float s = {0.1}> {
        a = Bernoulli (x)
        b = Bernoulli (x)
        c = DequantizeLinear (q, s)
        d = DequantizeLinear (q, s)
        y = Sum (a, b, c, d) }""")
    assert not document.simplify().changes


def test_folds_as_the_runtime_computes_at_an_old_opset():
    document = parsed(
        """g (float[2,3,4] x) => (float[2,3,4] y, int64[3] size, int64[2] q)
        <int64[2] a = {-7,7}, int64[2] b = {2,-2}> {
        s = Softmax (w)
        y = Add (x, s)
        size = Shape (x)
        q = Div (a, b) }""",
        opset=11,
        weights={"w": noise(2, 3, 4)},
    )
    same_results(document, {"x": noise(2, 3, 4)}, "simplify")
    assert sorted(op_types(document)) == ["Add", "Constant", "Constant", "Softmax"]


def test_reaches_into_functions_but_not_past_their_attributes():
    document = parsed(
        """g (float[2,3] x) => (float[2,3] y, int64[1] z) { y, z = l.F <slope = 0.5, from = 1> (x) }
        <domain: "l", opset_import: ["" : 18]> F <slope, from> (i) => (o, s) {
            c = Constant <value_float = -2.0> ()
            n = Abs (c)
            k = LeakyRelu <alpha: float = @slope> (c)
            m = Mul (i, n)
            o = Add (m, k)
            s = Shape <start: int = @from> (i) }""",
        imports=', "l" : 1',
    )
    same_results(document, {"x": noise(2, 3)}, "simplify")
    assert "Abs" not in op_types(document)


def test_a_branch_that_gives_a_weight_or_one_value_twice():
    document = parsed("""g (float[2] x) => (float[2] y, float[2] z, float[2] w) <bool c = {1}> {
        y, z, w = If (c) <then_branch = a () => (float[2] p, float[2] p, float[2] k)
                              <float[2] k = {1,2}> { p = Abs (x) },
                          else_branch = b () => (float[2] q, float[2] q, float[2] q) { q = Neg (x) }> }""")
    done(document, "simplify")
    assert "If" not in op_types(document)
    assert [each.tolist() for each in outputs(document, x=np.float32([-3, 4]))] == [[3, 4], [3, 4], [1, 2]]


def test_an_old_file_goes_on_listing_its_weights_as_inputs():
    document = parsed(
        """g (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1,2}> { n = Neg (w)  y = Add (x, n) }""", 8, ir=3
    )
    same_results(document, {"x": noise(2)}, "simplify")
    assert [value.name for value in document.graph.inputs] == ["x", "n"]


def test_a_weight_that_is_not_folded_is_not_read(monkeypatch):
    document = parsed(
        "g (float[1,50] x) => (float[1,50] y) { i = Identity (x)  y = MatMul (i, w) }", weights={"w": noise(50, 50)}
    )
    weight = document.tensor("w")
    monkeypatch.setattr(weight, "read", lambda offset, length: pytest.fail("It was read.") if length else b"")
    assert document.simplify().changes
    assert document.tensor("w") is weight


def test_a_dangling_input_is_named():
    with pytest.raises(BlockedError, match="which nothing gives"):
        parsed("g (float[2] x) => (float[2] y) { y = Add (x, lost) }").simplify()


@pytest.mark.parametrize("name", ["future_dtype", "nonutf8_strs"])
def test_what_the_optimizer_cannot_read_is_kept_from_it(name):
    assert not netwright.open(odd(name)).simplify().changes


def test_a_model_that_gives_maps():
    document = parsed(
        """g (float[1,2] x) => (seq(map(int64,float)) y) {
        i = Identity (x)
        y = ai.onnx.ml.ZipMap <classlabels_int64s = [3,4]> (i) }""",
        imports=', "ai.onnx.ml" : 1',
    )
    done(document, "simplify")
    assert outputs(document, x=np.float32([[1, 2]])) == [[{3: 1, 4: 2}]]


def test_a_pad_in_its_old_form_is_left():
    document = parsed(
        "g (float[1,1,3] x) => (float[1,1,3] y) { p = Pad <pads = [0,0,1,0,0,1]> (x)  y = Conv (p, w) }",
        opset=10,
        weights={"w": noise(1, 1, 3)},
    )
    assert not document.simplify().changes
