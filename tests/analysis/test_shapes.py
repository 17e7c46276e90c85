import random

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, parser

import netwright
from netwright.analysis.shapes import infer_types
from netwright.codecs.storage import Span
from netwright.errors import CancelledError
from tests.analysis.truth import actual_values, case_variants, falsehoods, parsed, types_by_name
from tests.models import corpus, floats, make_model, odd, operator_cases, save_external, weighty


def shown(model):
    return {name: str(type) for name, type in types_by_name(model).items()}


def assert_true(model, *feeds):
    """Each feed gives the inputs as arrays, or as the shapes of float arrays."""
    types = types_by_name(model)
    for feed in feeds:
        inputs = {name: np.ones(x, np.float32) if isinstance(x, tuple) else np.array(x) for name, x in feed.items()}
        assert not falsehoods(types, actual_values(model, inputs))


def test_sizes_are_followed_through_shape_arithmetic():
    model = parsed("""(float[batch, seq, 6] x, float[batch, past, 6] cache) => (y)
        <int64[1] one = {1}, int64[1] zero = {0}, int64[2] heads = {2, -1}, int64[1] any = {-1}, int64[1] two = {2}> {
        all = Concat<axis = 1>(cache, x)
        shape = Shape(all)
        front = Slice(shape, zero, two)
        target = Concat<axis = 0>(front, heads)
        split = Reshape(all, target)
        rows = Flatten<axis = 2>(x)
        y = Reshape(x, any)
    }""")
    types = shown(model)
    assert types["split"] == "float32[batch, seq+past, 2, 3]"
    assert types["rows"] == "float32[batch*seq, 6]"
    assert types["y"] == "float32[6*batch*seq]"
    assert_true(model, {"x": (1, 1, 6), "cache": (1, 0, 6)}, {"x": (3, 5, 6), "cache": (3, 2, 6)})


def test_symbols_that_broadcast_are_not_taken_to_be_equal():
    model = parsed("(float[a, 3] x, float[b, 3] z) => (y) { y = Add(x, z) }")
    assert shown(model)["y"] == "float32[?, 3]"


def test_a_slice_is_not_taken_to_be_in_range():
    model = parsed("(float[n] x) => (y) <int64[1] s = {0}, int64[1] e = {4}> { y = Slice(x, s, e) }")
    assert shown(model)["y"] == "float32[?]"


@given(st.integers(-6, 6), st.sampled_from([-(2**63), -3, -1, 0, 1, 4, 2**63 - 1]), st.sampled_from([-2, -1, 1, 2]))
def test_slices_are_true_at_every_size(start, end, step):
    model = parsed(f"""(float[n] x) => (y) <int64[1] s = {{{start}}}, int64[1] e = {{{end}}}, int64[1] a = {{0}},
        int64[1] step = {{{step}}}> {{ y = Slice(x, s, e, a, step) }}""")
    assert_true(model, *({"x": (n,)} for n in (1, 2, 9)))


@given(st.sampled_from(["Conv", "ConvTranspose"]), *[st.integers(1, 3)] * 3, st.integers(0, 2))
def test_windows_are_true_at_every_size(operator, kernel, stride, dilation, pad):
    node = helper.make_node(operator, ["x", "w"], ["y"], strides=[stride], dilations=[dilation], pads=[pad, 1])
    model = make_model([node], [floats("x", [1, 2, "n"])], [floats("y", None)], {"w": np.ones((2, 2, kernel), "f")})
    assert_true(model, *({"x": (1, 2, n)} for n in (8, 9, 13)))


@pytest.mark.parametrize("dim", ["?", -1, "unk__12", "p2o.DynamicDimension.0", None])
def test_meaningless_dims_are_unknown_and_not_equal(dim):
    nodes = [helper.make_node("Transpose", ["x"], ["y"])]
    assert shown(make_model(nodes, [floats("x", [dim, dim, 3])], [floats("y", None)]))["y"] == "float32[3, ?, ?]"


def test_a_size_that_depends_on_data_takes_the_outputs_name_unless_that_is_taken():
    body = "{ i = NonZero(x) y = Transpose(i) }"
    assert shown(parsed(f"(float[n] x) => (int64[hits, 1] y) {body}"))["i"] == "int64[1, hits]"
    assert shown(parsed(f"(float[n] x) => (int64[n, 1] y) {body}"))["y"] == "int64[?, 1]"


def test_stale_shapes_are_not_believed():
    model = onnx.load(odd("stale_shapes"))
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "n"
    assert_true(model, {"x": (5, 2)})
    assert shown(model)[model.graph.output[0].name].endswith(("[n, 2]", "[2]"))


def test_a_stored_type_carries_on_after_an_unknown_operator_unless_others_are_stale():
    text = "(float[{}, 4] x) => (y) <float[2, 4] r, float[2, 8] p> {{ r = Relu(x) p = Plugin(r) y = Transpose(p) }}"
    assert shown(parsed(text.format(2)))["y"] == "float32[8, 2]"
    assert shown(parsed(text.format(3)))["y"] == "float32"


def test_the_default_of_an_input_is_not_a_constant():
    model = parsed("(float[6] x, int64[2] to) => (y) <int64[2] to = {2, 3}> { y = Reshape(x, to) }")
    assert shown(model)["y"] == "float32[?, ?]"


def test_a_bad_node_costs_only_its_own_shapes():
    types = shown(parsed("(float[2, 3] x) => (y, z) { bad = MatMul(x, x) y = Relu(bad) z = Transpose(x) }"))
    assert (types["y"], types["z"]) == ("float32", "float32[3, 2]")


def test_unsorted_nodes_beside_a_cycle():
    types = shown(parsed("(float[2, 3] x) => (y) { y = Relu(t) a = Add(b, gone) b = Relu(a) t = Transpose(x) }"))
    assert types["y"] == "float32[3, 2]"


def test_values_of_one_name_keep_their_own_types():
    model = netwright.load(parsed("(float[2, 3] x) => (y) { y = Relu(x) y = Shape(x) }").SerializeToString()).model
    types = infer_types(model)
    assert [str(types[node.outputs[0]]) for node in model.graph.nodes] == ["float32[2, 3]", "int64[2]"]


def test_branches_give_what_both_agree_on():
    types = shown(
        parsed("""(bool c, float[n, 3] x) => (y) {
        y = If(c) <then_branch = t () => (a) { a = Concat<axis = 1>(x, x) }, else_branch = e () => (b) { b = Neg(x) }>
    }""")
    )
    assert (types["a"], types["b"], types["y"]) == ("float32[n, 6]", "float32[n, 3]", "float32[n, ?]")


def test_a_branch_whose_rank_cannot_go_on_is_ruled_out():
    model = parsed("""(bool c, float[n, 3, t] x) => (y) <int64[1] last = {2}> {
        s = If(c) <then_branch = t () => (a) { a = Squeeze(x, last) }, else_branch = e () => (b) { b = Identity(x) }>
        y = Gemm<transB = 1>(s, s)
    }""")
    assert shown(model)["y"] == "float32[n, n]"


def test_a_loop_gives_what_holds_on_every_iteration():
    model = parsed("""(int64 trips, float[1, n] x) => (y, z) {
        y, z = Loop(trips, , x) <body = b (int64 i, bool go, float[1, n] state) => (bool on, grown, row) {
            on = Identity(go)
            grown = Concat<axis = 0>(state, x)
            row = Neg(x)
        }>
    }""")
    types = shown(model)
    assert types["state"] == types["grown"] == types["y"] == "float32[?, n]"
    assert types["z"] == "float32[?, 1, n]"
    assert_true(model, {"trips": 1, "x": (1, 2)}, {"trips": 4, "x": (1, 3)})


def test_a_function_body_has_what_all_calls_agree_on():
    model = parser.parse_model("""<ir_version: 10, opset_import: ["": 18, "f": 1]>
        g (float[n, 3] x) => (y, z) { y = f.Twice<along = 1>(x) z = f.Twice<along = 1>(y) }
        <domain: "f", opset_import: ["": 18]> Twice <along> (a) => (b) { b = Concat<axis: int = @along>(a, a) }""")
    types = shown(model)
    assert (types["y"], types["z"], types["b"]) == ("float32[n, 6]", "float32[n, 12]", "float32[n, ?]")


def test_functions_that_multiply_their_calls_do_not_take_for_ever():
    header = '<domain: "f", opset_import: ["": 18, "f": 1]>'
    functions = [f"{header} F{n} (a) => (c) {{ b = f.F{n + 1}(a) c = f.F{n + 1}(b) }}" for n in range(40)]
    main = '<ir_version: 10, opset_import: ["": 18, "f": 1]> g (float[2] x) => (y, z) { y = f.F0(x) z = Neg(x) }'
    model = parser.parse_model("\n".join([main, *functions, f"{header} F40 (a) => (c) {{ c = Neg(a) }}"]))
    assert shown(model)["z"] == "float32[2]"


def test_operators_of_onnxruntime():
    model = parsed("""(float[1, seq, 32] q, float[1, seq, 16] k, float[1, 1, past, 16] old, int32[1] used, int32 total)
        => (y) {
        a, keys, values = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>
            (q, k, k, old, old, used, total)
        y = com.microsoft.FusedMatMul<transB = 1>(a, a)
    }""")
    assert shown(model)["y"] == "float32[1, seq, seq]"
    lengths = {"used": np.int32([3]), "total": np.int32(4)}
    for past in 3, 9:  # a cache that grows, and one that has room
        assert_true(model, {"q": (1, 1, 32), "k": (1, 1, 16), "old": (1, 1, past, 16), **lengths})


def test_large_weights_are_never_read(tmp_path, monkeypatch):
    document = netwright.open(save_external(weighty(), tmp_path / "m.onnx"))
    for method in "read", "blocks":
        monkeypatch.delattr(Span, method)
    assert str(infer_types(document.model)[document.value("y")]) == "float32[1, 2048]"


def test_a_missing_data_file_costs_no_shapes(tmp_path):
    path = save_external(weighty(), tmp_path / "m.onnx")
    (tmp_path / "weights.bin").unlink()
    document = netwright.open(path)
    assert str(infer_types(document.model)[document.value("t")]) == "float32[1, 2048]"


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_any_model_gets_types_and_stays_as_it_was(path):
    document = netwright.open(path)
    before = document.dump()
    assert infer_types(document.model).keys() >= set(document.graph.inputs)
    assert document.dump() == before


def test_it_can_be_stopped_at_any_report():
    model = netwright.load(weighty().SerializeToString()).model
    reports = []
    expected = infer_types(model, reports.append)
    for last in 0, 3, 6:
        left = iter(range(last))

        def progress(done, left=left):
            if next(left, None) is None:
                raise CancelledError("Cancelled.")

        with pytest.raises(CancelledError):
            infer_types(model, progress)
    assert infer_types(model) == expected


def test_operator_cases_get_true_types():
    # With dilations and automatic padding, onnxruntime's AveragePool departs from the standard.
    cases = [case for case in operator_cases() if "averagepool_1d_dilations_same" not in case.name]
    checked = 0
    for case in random.Random(0).sample(cases, 150):
        for model, inputs in case_variants(case):
            try:
                values = actual_values(model, inputs)
            except Exception:  # onnxruntime does not run them all
                continue
            checked += 1
            assert not falsehoods(types_by_name(model), values), case.name
    assert checked > 180


def test_types_follow_edits_and_undo():
    document = netwright.load(parsed("(float[2, 3] x) => (y) { y = Concat<axis = 0>(x, x) }").SerializeToString())
    document.set_attribute(document.graph.nodes[0], "axis", 1)
    assert str(infer_types(document.model)[document.value("y")]) == "float32[2, 6]"
    document.undo()
    assert str(infer_types(document.model)[document.value("y")]) == "float32[4, 3]"


@pytest.mark.parametrize(("stored", "shown"), [("found", "found"), ("n + 1", None)])
def test_an_output_names_a_size_but_vouches_for_no_formula(stored, shown):
    model = parsed("(float[n] x) => (int64[1, m] y) { y = NonZero(x) }")
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_param = stored
    assert types_by_name(model)["y"].shape == (1, shown)
