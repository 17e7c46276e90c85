"""Edits, with LiteRT as the judge."""

import os
from random import Random

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import flexbuffers

import netwright
from netwright.analysis.problems import examine
from netwright.analysis.shapes import infer_types
from netwright.analysis.summary import summarize
from netwright.edits.stale.inference import thorough
from tests.edits import samples
from tests.edits.random_edits import RandomEditor, check_random_session
from tests.tflite import models
from tests.tflite.models import RESOLVERS, facts, run, sample, unpacked


def opened(name):
    return netwright.load(sample(name))


def first(document, op_type):
    return next(node for node in document.graph.nodes if node.op_type == op_type)


def messages(document):
    return [problem.message for problem in examine(document.model).problems]


def signatures(document):
    return Interpreter(model_content=document.dump()).get_signature_list()


def test_a_tensor_has_the_fields_that_litert_reports():
    document, interpreter = opened("classifier"), Interpreter(model_content=sample("classifier"))
    for theirs in interpreter.get_tensor_details():
        ours, parameters = document.tensor(theirs["index"]), theirs["quantization_parameters"]
        assert (ours.name, ours.dtype, ours.shape) == (theirs["name"], theirs["dtype"].__name__, tuple(theirs["shape"]))
        assert document.tensor(ours.name).index == theirs["index"]
        assert (ours.shape_signature or ours.shape) == tuple(theirs["shape_signature"])
        quantization = ours.quantization or netwright.Quantization()
        assert quantization[:2] == (tuple(parameters["scales"]), tuple(parameters["zero_points"]))
    weights = document.tensor("net/stem/filter")
    assert weights.tobytes(5) == weights.numpy().tobytes()[:5] == interpreter.get_tensor(weights.index).tobytes()[:5]
    scales = np.float32(weights.quantization.scales).reshape(-1, 1, 1, 1)
    np.testing.assert_array_equal(weights.dequantized(), weights.numpy() * scales)
    with pytest.raises(netwright.DataError, match="not a constant"):
        document.tensor("image").numpy()
    with pytest.raises(netwright.NotFoundError, match="none has the index 99"):
        document.tensor(99)


def test_blocks_are_dequantized_and_their_scales_follow_their_tensor():
    document = opened("blockwise")
    np.testing.assert_array_equal(
        document.tensor("w").dequantized(), models.NIBBLES * models.BLOCK_SCALES.repeat(32, 1)
    )
    np.testing.assert_array_equal(document.tensor("scales").numpy(), models.BLOCK_SCALES)
    before = run(document.dump(), resolver=RESOLVERS[0])[0]
    assert [each.name for each in document.remove_unused().weights] == ["unused"]
    document.set_quantization("w", models.BLOCK_SCALES * 2)
    np.testing.assert_allclose(run(document.dump(), resolver=RESOLVERS[0])[0], 2 * before, rtol=1e-5)
    assert [each.name for each in unpacked(document.dump()).subgraphs[0].tensors] == [b"x", b"scales", b"w", b"y"]


def test_a_sparse_tensor_reads_as_dense_and_stays_sparse():
    document, zeros = opened("sparse"), [np.zeros((3, 4), np.float32)]
    np.testing.assert_array_equal(document.tensor("w").numpy(), run(document.dump(), zeros)[0])
    assert document.tensor("w").sparsity.formats == ("DENSE", "SPARSE_CSR", "DENSE")
    document.set_elements("w", {6: 9, 0: 0, 1: 0})
    assert run(document.dump(), zeros)[0].tolist() == [[0, 0, 0, 0], [0, 0, 9, 0], [0, 3, 4, 5]]
    assert netwright.load(document.dump()).tensor("w").nbytes == 6 * 4


def test_strings_are_stored_as_litert_reads_them():
    document = opened("dense")
    document.add_output(
        document.add_node("GATHER", [document.add_constant("words", ["a", "", "ünï"]), [2, 0]]).outputs[0]
    )
    assert run(document.dump())[1].tolist() == ["ünï".encode(), b"a"]
    assert netwright.load(document.dump()).tensor("words").numpy().tolist() == ["a", "", "ünï"]


@pytest.mark.parametrize("data", [np.zeros((16, 16)), np.zeros((16, 15), np.float32), bytes(1020), [1, 2]])
def test_data_of_a_wrong_type_or_size_is_refused(data):
    document = opened("dense")
    with pytest.raises(netwright.EditError, match=r"float32\[16, 16\]"):
        document.set_tensor("first", data)
    assert not document.modified


def test_a_shared_buffer_is_copied_and_an_unshared_one_keeps_its_index():
    document = opened("dense")
    document.set_tensor("first", bytes(1024))
    again = netwright.load(document.dump())
    assert (again.tensor("first").tobytes(), again.tensor("second").tobytes()) == (
        bytes(1024),
        document.tensor(2).tobytes(),
    )
    document, expected = opened("classifier"), facts(sample("classifier"))
    document.set_tensor(2, bytes(324))
    expected["buffers"][1]["data"] = bytes(324)
    assert facts(document.dump()) == expected


def test_unused_tensors_go_with_their_bytes_and_every_index_follows():
    document = opened("dense")
    document.remove_unused()
    assert np.float32(7.25).tobytes() not in document.dump()
    np.testing.assert_array_equal(run(document.dump()), run(sample("dense")))
    assert Interpreter(model_content=document.dump()).get_signature_runner()(
        in0=np.ones((2, 16), np.float32)
    ).keys() == {"out0"}

    document = opened("classifier")
    document.add_output("net/stem/features")
    document.remove_output("scores")
    document.remove_unused()
    model = unpacked(document.dump())
    assert bytes(model.buffers[model.metadataBuffer[0]].data) == bytes(range(40))
    assert (model.metadata[1].buffer, len(model.operatorCodes)) == (model.metadataBuffer[0], 3)
    assert signatures(document) == {"classify": {"inputs": ["in0"], "outputs": ["net/stem/features"]}}


def test_what_changes_a_variable_is_not_unused():
    document = opened("stateful")
    assert not document.remove_unused().nodes
    assert run(document.extract(outputs=["old"]).dump())[0].tolist() == [1, 2]


def test_a_stale_plan_of_memory_is_left_out_with_a_warning():
    document = opened("custom")
    document.remove_unused()
    assert any("OfflineMemoryAllocation" in each for each in messages(document))
    model = unpacked(document.dump())
    assert not model.metadata
    assert model.subgraphs[0].tensors[model.subgraphs[0].operators[0].intermediates[0]].name == b"inner"


def test_custom_options_are_decoded_and_keep_their_types():
    document = opened("custom")
    plugin, raw = document.graph.nodes
    expected = {"exact": 1, "level": 3, "nested": '{"mode": "fast"}', "sizes": (1, 2, 3)}
    assert {each.name: each.value for each in plugin.attributes} == expected
    assert raw.attribute("custom_options").value.tobytes() == b"\x01\x00\x00\x00\xff"
    for name, value in {"exact": 0, "sizes": [4, 5], "nested": '{"mode": "slow"}', "gain": 0.5}.items():
        document.set_attribute(plugin, name, value)
    saved = flexbuffers.GetRoot(bytes(unpacked(document.dump()).subgraphs[0].operators[0].customOptions)).AsMap
    assert saved.Value == {"exact": False, "level": 3, "nested": {"mode": "slow"}, "sizes": [4, 5], "gain": 0.5}
    assert saved["exact"].IsBool
    assert saved["sizes"].IsTypedVector


@pytest.mark.parametrize("resolver", RESOLVERS)
def test_stripping_the_boundary_gives_the_same_numbers_as_integers(resolver):
    document = opened("classifier")
    document.strip_boundary_quantization()
    assert [node.op_type for node in document.graph.nodes] == ["CONV_2D", "MEAN", "FULLY_CONNECTED"]
    assert signatures(document) == signatures(opened("classifier"))
    image = np.random.default_rng(0).integers(-100, 100, (1, 8, 8, 3), np.int8)
    (scale,), (zero,), *_ = document.tensor("image").quantization
    floats = run(sample("classifier"), [np.float32((image - zero) * scale)], resolver)[0]
    (scale,), (zero,), *_ = document.tensor("scores").quantization
    np.testing.assert_allclose((run(document.dump(), [image], resolver)[0] - zero) * scale, floats, rtol=1e-6)
    with pytest.raises(netwright.EditError, match="No float input"):
        document.strip_boundary_quantization()


def test_quantization_is_checked_against_the_tensor():
    document = opened("classifier")
    for arguments, cause in [([[1, 2]], "2 scales for the 12 channels"), ([0], "above 0"), ([1, 300], "range of int8")]:
        with pytest.raises(netwright.EditError, match=cause):
            document.set_quantization("net/stem/filter", *arguments)
    document.set_quantization("net/head/logits", 0.5, -4)
    assert Interpreter(model_content=document.dump()).get_tensor_details()[8]["quantization"] == (0.5, -4)


def test_new_values_get_a_type_and_the_quantization_of_their_source():
    document = opened("classifier")
    pool = document.insert_node("MAX_POOL_2D", "net/stem/conv", filter_width=2, filter_height=2, stride_w=2, stride_h=2)
    new = document.tensor(pool.outputs[0])
    assert (new.shape, new.shape_signature) == ((1, 4, 4, 12), (-1, 4, 4, 12))
    assert new.quantization == document.tensor("net/stem/conv").quantization
    assert document.cut("net/stem/features").quantization.zero_points == (3,)
    assert messages(document) == []


def test_shapes_downstream_follow_however_long_the_graph():
    b = models.Builder()
    x = b.input("x", [1, 4])
    for at in range(300):
        x = b.op("TRANSPOSE", [x, b.constant(f"p{at}", np.int32([0, 1]))], [b.tensor(f"t{at}", [1, 4])])
    document = netwright.load(models.packed(b.finish(x).model))
    document.set_shape("x", [3, 5])
    assert {document.tensor(node.outputs[0]).shape for node in document.graph.nodes} == {(3, 5)}
    document.set_shape("x", ["batch", 5])
    assert (document.tensor("t299").shape, document.tensor("t299").shape_signature) == ((1, 5), (-1, 5))


FILTER = np.ones((4, 3, 3, 4), np.float32)
NODES = [
    ("CONV_2D", ["x", FILTER, [0.0] * 4], {"stride_w": 2}),
    ("CONV_2D", ["x", FILTER, [0.0] * 4], {"padding": "VALID", "dilation_h_factor": 2}),
    ("DEPTHWISE_CONV_2D", ["x", FILTER[:1], [0.0] * 4], {"stride_h": 4}),
    ("TRANSPOSE_CONV", [[2, 6, 8, 4], FILTER, "x"], {}),
    ("AVERAGE_POOL_2D", ["x"], {"filter_width": 3, "padding": "VALID"}),
    ("FULLY_CONNECTED", ["x", FILTER[0, 0]], {}),
    ("FULLY_CONNECTED", ["x", FILTER[0, 0]], {"keep_num_dims": True}),
    ("BATCH_MATMUL", ["x", "x"], {"adj_y": True}),
    ("RESHAPE", ["x", [-1, 16]], {}),
    ("SQUEEZE", ["x"], {}),
    ("EXPAND_DIMS", ["x", -1], {}),
    ("TRANSPOSE", ["x", [3, 0, 2, 1]], {}),
    ("SUM", ["x", [1, -1]], {"keep_dims": True}),
    ("ARG_MAX", ["x", 2], {}),
    ("CONCATENATION", ["x", "x"], {"axis": -2}),
    ("PACK", ["x", "x"], {"axis": 1}),
    ("UNPACK", ["x"], {"num": 2}),
    ("SPLIT", [2, "x"], {"num_splits": 4}),
    ("SPLIT_V", ["x", [1, -1], 1], {"num_splits": 2}),
    ("PAD", ["x", [[0, 0], [1, 2], [0, 3], [0, 0]]], {}),
    ("SLICE", ["x", [0, 1, 2, 0], [1, -1, 3, -1]], {}),
    ("STRIDED_SLICE", ["x", [1, 0, -3, 0], [2, 5, 0, 4], [1, 2, 1, 1]], {"shrink_axis_mask": 1, "end_mask": 4}),
    ("GATHER", ["x", [[0, 1]]], {"axis": 2}),
    ("TILE", ["x", [1, 2, 1, 3]], {}),
    ("RESIZE_BILINEAR", ["x", [3, 5]], {}),
    ("SPACE_TO_DEPTH", ["x"], {"block_size": 2}),
    ("DEPTH_TO_SPACE", ["x"], {"block_size": 2}),
    ("TOPK_V2", ["x", 2], {}),
    ("SHAPE", ["x"], {}),
    ("LESS", ["x", 0], {}),
    ("CAST", ["x"], {"out_data_type": np.int32}),
    ("SOFTMAX", ["x"], {}),
]


@pytest.mark.parametrize(("op_type", "inputs", "options"), NODES)
def test_a_new_operator_runs_and_has_the_types_that_litert_gives_it(op_type, inputs, options):
    b = models.Builder()
    b.input("x", [2, 6, 8, 4])
    document = netwright.load(models.packed(b.model))
    node = document.add_node(op_type, inputs, attributes=options)
    for value in node.outputs:
        document.add_output(value)
    results = [netwright.TensorType(each.dtype.name, each.shape) for each in run(document.dump())]
    assert [value.type for value in node.outputs] == thorough(document.model).outputs_of(node) == results


def test_subgraphs_are_renumbered_and_a_shared_one_goes_where_it_is_called():
    document = opened("loops")
    assert [graph.name for graph in document.model.side_graphs] == ["below", "other"]
    part = document.extract(document.graph.nodes[1])
    document.bridge(document.graph.nodes[0])
    for each, names in (document, [b"main", b"below", b"square", b"other"]), (part, [b"main", b"below", b"square"]):
        assert [graph.name for graph in unpacked(each.dump()).subgraphs] == names
        assert run(each.dump(), [np.float32([1])])[0] == 100
    assert Interpreter(model_content=document.dump()).get_signature_runner("twice")(in0=np.float32([1]))["out0"] == 10


def test_pasted_nodes_bring_the_subgraph_that_they_share():
    document = opened("dense")
    donor = opened("loops")
    loops = document.paste(donor.copy(donor.graph.nodes))
    assert [graph.name for graph in document.model.side_graphs] == ["below"]
    document.set_literal(loops[0], 0, [1.0])
    document.add_output(loops[1].outputs[0])
    document.set_tensor("limit", [20])
    assert run(document.dump())[1] == 28


def test_a_loop_can_be_made_from_nothing():
    document = opened("loops")
    loop = document.insert_node("WHILE", "doubled")
    condition, body = loop.subgraphs
    assert any("needs 1 input and 1 output" in each for each in messages(document))
    document.add_output(document.add_node("LESS", [condition.inputs[0], 1000]).outputs[0])
    document.add_output(document.add_node("MUL", [body.inputs[0], 3]).outputs[0])
    assert run(document.dump(), [np.float32([1])])[0] == 2700


def test_signatures_are_renamed_and_keep_their_entries_across_edits():
    document = opened("dense")
    document.rename_signature("run", "predict")
    document.rename_signature_entry("predict", "out0", "negated")
    document.insert_node("NEG", "y")
    result = Interpreter(model_content=document.dump()).get_signature_runner("predict")(
        in0=np.ones((2, 16), np.float32)
    )
    assert result["negated"].sum() == pytest.approx(-2)
    with pytest.raises(netwright.NotFoundError, match="no entry named"):
        document.rename_signature_entry("predict", "out0", "other")


def test_text_metadata_is_edited_and_binary_metadata_stays():
    document = opened("classifier")
    assert document.model.notes == ("made by a test", (("min_runtime_version", "1.14.0"),))
    document.replace_metadata({"min_runtime_version": "2.5.0", "owner": "lab"})
    model = unpacked(document.dump())
    saved = {each.name: bytes(model.buffers[each.buffer].data) for each in model.metadata}
    assert saved == {b"min_runtime_version": b"2.5.0".ljust(16, b"\0"), b"binary": bytes(range(40)), b"owner": b"lab"}


def test_what_a_format_cannot_do_is_refused_with_the_reason():
    document, onnx = opened("dense"), samples.document(samples.PLAIN)
    node = document.graph.nodes[0]
    assert document.unsupported("rename") == document.unsupported("set_doc", document.model) == ""
    for reason, edit in [
        (document.unsupported("rename", node), lambda: document.rename(node, "name")),
        (document.unsupported("set_opset"), lambda: document.set_opset("", 3)),
        (document.unsupported("set_doc", document.graph), lambda: document.set_doc("text", document.graph)),
        (onnx.unsupported("strip_boundary_quantization"), onnx.strip_boundary_quantization),
        ("no element type uint2", lambda: document.set_type("x", "uint2")),
        ("only plain tensors", lambda: document.add_input("s", "sequence<float32>")),
        ("not built in", lambda: document.add_node("Mine", ["x"], domain="")),
    ]:
        with pytest.raises(netwright.EditError) as refusal:
            edit()
        assert reason
        assert reason in str(refusal.value)
    assert not document.modified


@pytest.mark.parametrize("name", [*models.RUNNABLE, "blockwise"])
def test_a_sound_model_has_no_problems(name):
    assert messages(opened(name)) == []


def test_litert_is_given_all_of_a_model_whose_tables_are_large():
    model = unpacked(sample("dense"))
    model.subgraphs[0].name = "long" * 300_000
    assert messages(netwright.load(models.packed(model))) == []


def test_problems_are_found_on_their_nodes():
    def broken(change):
        change((model := unpacked(sample("classifier"))).subgraphs[0])
        return " ".join(map(str, examine(netwright.load(models.packed(model)).model).problems))

    assert "error: DEQUANTIZE → scores: This node and 3 others are listed" in broken(lambda g: g.operators.reverse())
    assert "CONV_2D.stride_w expects" in broken(lambda g: setattr(g.operators[1].builtinOptions, "strideW", 0))
    assert "tagged AddOptions" in broken(lambda g: setattr(g.operators[2], "builtinOptionsType", 11))
    assert "12 scales for the 3 channels" in broken(
        lambda g: setattr(g.tensors[2].quantization, "quantizedDimension", 1)
    )
    assert "has 8 bytes" in broken(lambda g: setattr(g.tensors[5], "shape", [3]))
    assert "but LiteRT makes it 1×12" in broken(lambda g: vars(g.tensors[6]).update(shape=[1, 7], shapeSignature=None))
    assert "FULLY_CONNECTED → net/head/logits: LiteRT refuses" in broken(
        lambda g: setattr(g.tensors[7], "shape", [3, 4, 3])
    )
    assert "Nothing defines the input “tensor 77”" in broken(lambda g: setattr(g.operators[2], "inputs", [77, 5]))


def test_groups_are_named_after_modules_and_not_their_classes():
    b = models.Builder()
    x = b.input("x", [1])
    for at, module in enumerate(["nets.blocks.Encoder_first"] * 3 + ["nets.blocks._Head_last"] * 3):
        x = b.op("ABS" if at < 3 else "NEG", [x], [b.tensor(f"{module}/t{at};fused/other", [1])])
    model = netwright.load(models.packed(b.finish(x).model)).model
    groups = [each.group for each in summarize(model).groups]
    assert [(group.title, group.kind) for group in groups] == [("first", "Encoder"), ("last", "Head")]


def test_the_summary_counts_the_products():
    model = opened("classifier").model
    assert summarize(model, infer_types(model)).total.macs == 8 * 8 * 12 * 27 + 3 * 12


class TfliteEditor(RandomEditor):
    OPERATORS = (
        "RELU",
        "ADD",
        "MUL",
        "CONCATENATION",
        "TRANSPOSE",
        "CAST",
        "SHAPE",
        "IF",
        "WHILE",
        "RESHAPE",
        "QUANTIZE",
    )
    SETTINGS = (("fused_activation_function", "RELU6"), ("stride_w", 2), ("axis", -1), ("beta", 0.25), ("level", 4))

    def edit(self):
        d, pick = self.document, self.pick
        own = [
            lambda: d.set_quantization(self.value(), pick([None, 0.5, [1, 2, 3]]), pick([None, 1]), pick([None, -1])),
            lambda: d.rename_signature(pick(["run", "classify", "loop"]), pick(["run", "other"])),
            lambda: d.rename_signature_entry(pick(["run", "classify", "loop"]), "in0", "first"),
            d.strip_boundary_quantization,
        ]
        pick(own)() if self.random.random() < 0.1 else super().edit()


def structure(document):
    """All that a file says. A new operator is saved with the options that it cannot do without."""

    def of_value(value):
        row = value and document.tensor(value)
        quantization = row and row.quantization and row.quantization[:3]
        return row and (row.index, row.name, row.type, row.shape_signature, quantization, row.nbytes and row.tobytes())

    def of_graph(graph):
        yield graph.name, [*map(of_value, graph.inputs)], [*map(of_value, graph.outputs)]
        yield from ((node.op_type, node.domain, *map(of_value, node.inputs + node.outputs)) for node in graph.nodes)

    aliases = [
        (each.key, [(name, value.name) for name, value in each.inputs + each.outputs])
        for each in document.model.signatures
    ]
    for each in document.model.signatures:
        assert {value for _, value in each.inputs} == set(each.graph.inputs)
        assert {value for _, value in each.outputs} == set(each.graph.outputs)
    return [document.model.notes, aliases, sorted(repr([*of_graph(graph)]) for graph in document.model.graphs())]


@pytest.mark.parametrize("seed", range(int(os.environ.get("NETWRIGHT_SEEDS", "4"))))
@pytest.mark.parametrize("name", models.ALL)
def test_undo_redo_recipes_and_scripts_agree(name, seed, tmp_path):
    donor = opened("classifier")
    clips, random = [donor.copy(donor.graph.nodes[:2])], Random(f"{name}{seed}")
    check_random_session(
        sample(name), tmp_path / "model.tflite", lambda each: TfliteEditor(each, random, clips), structure
    )
