import numpy as np
import pytest

import netwright
from tests.jobs.judging import done, noise, op_types, outputs, parsed, same_results
from tests.models import odd, run, weighty


def halved(document, **inputs):
    return same_results(document, inputs, "convert_to_float16", keep_io_types=True, tolerance=2e-2)


def test_halves_initializers_and_constant_nodes_and_the_ports():
    document, x = netwright.load(weighty().SerializeToString()), noise(1, 4)
    (expected,), size = outputs(document, x=x), len(document.dump())
    done(document, "convert_to_float16")
    assert op_types(document) == ["MatMul", "Constant", "Sum"]
    assert len(document.dump()) < 0.51 * size
    (found,) = outputs(document, x=x.astype(np.float16))
    np.testing.assert_allclose(found, expected.astype(np.float16), atol=1e-2, strict=True)


def test_kept_ports_are_the_same_values():
    document = netwright.load(weighty().SerializeToString())
    ports = [*document.graph.inputs, *document.graph.outputs]
    halved(document, x=noise(1, 4))
    assert [*document.graph.inputs, *document.graph.outputs] == ports
    assert op_types(document).count("Cast") == 2


def test_reaches_into_loops_and_functions():
    document = parsed(
        """g (float[2] x) => (float[2] y, float[2] z) <int64 n = {3}, float k = {0.5}> {
        y = Loop (n, , x) <body = b (int64 i, bool go, float[2] v) => (bool on, float[2] next) {
            on = Identity (go)
            next = l.F (v, k) }>
        z = Neg (y) }
        <domain: "l", opset_import: ["" : 18]> F (a, b) => (o) {
            c = Constant <value_float = 0.25> ()
            m = Mul (a, b)
            o = Add (m, c) }""",
        imports=', "l" : 1',
    )
    halved(document, x=noise(2))
    assert document.value("v").type.dtype == document.tensor("c").dtype == "float16"


def test_sizes_and_scales_stay_exact():
    document = parsed("""g (float[1,n] x) => (float[1,?] y, int64[2] size) <float[2] scales = {1,2}> {
        s = Shape (x)
        f = Cast <to = 1> (s)
        m = Mul (f, scales)
        size = Cast <to = 7> (m)
        a = Abs (x)
        y = Resize (a, , scales) }""")
    halved(document, x=noise(1, 4099))
    assert outputs(document, x=noise(1, 4099))[1].tolist() == [1, 8198]


def test_numbers_beyond_its_range():
    document = parsed("""g (float[2] x) => (float[2] y, float[2] z)
        <float large = {100000}, float[2] mask = {0,-3e38}, float tiny = {1e-12}> {
        y = Div (x, large)
        m = Add (x, mask)
        s = Softmax (m)
        z = Add (s, tiny) }""")
    report = halved(document, x=noise(2))
    assert document.tensor("large").dtype == "float32"
    assert document.tensor("mask").numpy().tolist() == [0, -65504]
    assert document.tensor("tiny").numpy() > 0
    assert [each.node.name for each in report.remarks if each.node] == ["y", "m"]


def test_a_mask_that_is_built_from_shapes_does_not_become_infinite():
    document = parsed("""g (float[n] x) => (float[n] y) <float lowest = {-3e38}> {
        s = Shape (x)
        a = ConstantOfShape <value = float[1] {-3e38}> (s)
        b = Expand (lowest, s)
        p = Mul (a, x)
        q = Mul (b, x)
        y = Add (p, q) }""")
    halved(document, x=np.zeros(3, np.float32))


def test_training_information_is_not_dropped():
    with pytest.raises(netwright.EditError, match="training"):
        netwright.open(odd("training_info")).convert_to_float16()


@pytest.mark.parametrize("keep", [True, False])
def test_what_stays_in_float32_does_not_pass_through_float16(keep):
    document = parsed(
        """g (float[3] x, int64[3] i) => (float[3] y, float[3] z, int64[3] exact)
        <int64 axis = {0}, float[3] w = {2049,4099,3}> {
        a = Mul (x, w)
        b = CumSum (w, axis)
        c = CumSum (b, axis)
        k, exact = TopK (c, three)
        y = Add (a, k)
        z = CumSum (x, axis) }""",
        weights={"three": np.array([3])},
    )
    inner = document.node("c")
    done(document, "convert_to_float16", keep)
    assert (inner.inputs[0].producer.op_type, document.node("b").inputs[0].tensor.dtype) == ("CumSum", "float32")
    assert document.node("k").inputs[0].producer is inner
    x = np.array([0, 0, 2], np.float32 if keep else np.float16)
    y, z, _ = outputs(document, x=x, i=np.arange(3))
    np.testing.assert_allclose(y, np.array([14348, 8197, 2055], x.dtype), rtol=1e-3, strict=True)
    np.testing.assert_array_equal(z, x, strict=True)


def test_casts_go_into_the_branch_or_function_that_needs_them():
    document = parsed(
        """g (float[2] x, bool c) => (float[2] y, float[2] x) <int64 axis = {0}> {
        n = Neg (x)
        y = If (c) <then_branch = a () => (float[2] p) { t = Abs (n)  p = CumSum (t, axis) },
                    else_branch = b () => (float[2] q) { q = l.F <k = 3.0> (n) }> }
        <domain: "l", opset_import: ["" : 18]> F <k> (i) => (o) {
            c = Constant <value_float: float = @k> ()
            o = Mul (i, c) }""",
        imports=', "l" : 1',
    )
    original = document.dump()
    done(document, "convert_to_float16", keep_io_types=True)
    for c in np.array(True), np.array(False):
        found, expected = (run(each, x=noise(2), c=c) for each in (document.dump(), original))
        np.testing.assert_allclose(found, expected, rtol=1e-2, strict=True)


def test_quantization_sequences_and_reducing_scatters_go_on_running():
    document = parsed("""g (float[2] x) => (float[2] y) <float s = {0.1}, int64 zero = {0}, int64[2] at = {0,0}> {
        a = Abs (x)
        q = QuantizeLinear (a, s)
        d = DequantizeLinear (q, s)
        m = Mul (d, s)
        list = SequenceConstruct (m, a)
        item = SequenceAt (list, zero)
        y = ScatterElements <reduction = "add"> (item, at, m) }""")
    halved(document, x=noise(2))
    assert document.node("m").inputs[1].tensor.dtype == "float16"


def test_kept_ports_that_are_used_all_along_a_long_graph():
    chain = " ".join(f"c{i} = CumSum (x, axis)  t{i + 1} = Max (t{i}, c{i}, x, early)" for i in range(300))
    document = parsed(f"""g (float[2] x) => (float[2] early, float[2] t300) <int64 axis = {{0}}> {{
        early = Neg (x)  t0 = Abs (x)  {chain} }}""")
    halved(document, x=noise(2))
    assert op_types(document).count("Cast") == 303
