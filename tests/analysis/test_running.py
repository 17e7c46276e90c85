import os
import tempfile
import zipfile

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import netwright
from netwright.analysis.onnx import runner_engine, runner_trace
from netwright.analysis.running import questions
from netwright.errors import RunError
from netwright.progress import ignore_progress
from tests.layered import WIDTH, layered
from tests.models import floats, make_model, odd, run, save_external

node, info = helper.make_node, helper.make_tensor_value_info


def load(model):
    return netwright.load(model.SerializeToString())


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.glob("netwright-run-*"))


def test_the_edited_model_runs_and_the_document_stays_as_it_was(tmp_path):
    path = save_external(layered(), tmp_path / "m.onnx")
    document, before = netwright.open(path), sorted(tmp_path.iterdir())
    document.set_tensor("w1", document.tensor("w1").numpy() * 3)
    result = document.run(dims={"batch": 3})
    assert result.outputs["y"].shape == (3, WIDTH)
    np.testing.assert_allclose(result.outputs["y"], run(document.dump(), **result.inputs)[0], atol=1e-5)
    assert (document.path, document.modified, len(document.history.steps)) == (path, True, 1)
    assert (document.tensor("w0").location, sorted(tmp_path.iterdir())) == ("weights.bin", before)


def test_only_edited_weights_are_copied(tmp_path):
    document = netwright.open(save_external(layered(), tmp_path / "m.onnx"))
    document.set_tensor("w1", document.tensor("w1").numpy() * 3)
    with document.prepare_run().job(ignore_progress) as job:
        written = sum(each.stat().st_size for each in job.path.parent.iterdir())
    assert document.tensor("w1").nbytes < written < 1.2 * document.tensor("w1").nbytes


@pytest.mark.parametrize("width", [2, WIDTH])
def test_a_location_outside_the_folder_is_not_read(tmp_path, width):
    secret = tmp_path / "secret"
    secret.write_bytes(bytes(4 * width * width))
    model = make_model([node("Neg", ["w"], ["y"])], [], [floats("y", None)], {"w": np.ones((width, width), "f")})
    onnx.external_data_helper.set_external_data(
        model.graph.initializer[0], secret.relative_to(secret.anchor).as_posix()
    )
    model.graph.initializer[0].ClearField("raw_data")
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "m.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(netwright.DataError, match="Cannot read the data file"):
        netwright.open(tmp_path / "model" / "m.onnx").run()


def test_a_weights_file_written_during_the_run_voids_it(tmp_path):
    document = netwright.open(save_external(layered(), tmp_path / "m.onnx"))
    with pytest.raises(netwright.DataError, match="while the model ran"), document.prepare_run().job(ignore_progress):
        os.utime(tmp_path / "weights.bin", (1, 1))


def test_cancelling_leaves_nothing_behind():
    def cancel(done):
        if done >= 0.2:
            raise netwright.CancelledError("Cancelled.")

    with pytest.raises(netwright.CancelledError):
        load(layered()).run(progress=cancel)


def test_progress_is_reported_for_each_generated_input():
    names, reports = [f"x{index}" for index in range(4)], []
    model = make_model([node("Sum", names, ["y"])], [floats(name, [2]) for name in names], [floats("y", [2])])
    load(model).prepare_run(progress=reports.append)
    assert reports == [0, 0.25, 0.5, 0.75]


def test_inner_values_are_those_of_the_runtime_until_an_edit():
    model = layered(range(30))
    document = load(model)
    result = document.run()
    model.graph.output.extend(floats(name, None) for name in ("m0", "r25"))
    for name, expected in zip(("m0", "r25"), run(model, **result.inputs)[1:], strict=True):
        np.testing.assert_allclose(result.value(name), expected, atol=1e-4)
    document.set_attribute("leaky0", "alpha", 0.5)
    with pytest.raises(RunError, match="edited since"):
        result.value("m0")


def test_few_values_are_held_at_once(monkeypatch):
    size, pieces, original = WIDTH * 4, [], runner_engine.Session.run
    monkeypatch.setattr(runner_trace, "_PIECE_BYTES", 5 * size)
    monkeypatch.setattr(runner_engine.Session, "run", lambda *given: pieces.append(original(*given)) or {**pieces[-1]})
    with load(layered(range(20))).prepare_run().job(ignore_progress) as job:
        kept = [port for batch in questions.fetch(job, (30, 0), 8 * size, ignore_progress) for port, _ in batch]
    assert (30, 0) in kept
    assert len(kept) == 8
    assert max(map(len, pieces)) == 5
    assert sum(map(len, pieces)) < 45


@pytest.mark.parametrize("name", ["loop_capture", "functions"])
def test_a_loop_and_a_call_have_a_time(name):
    document = netwright.open(odd(name))
    assert {node for node in document.graph.nodes if node.inputs} <= set(document.run().times())


@pytest.mark.parametrize("name", ["unsorted", "nonutf8_name", "capture", "sparse_init", "ir3_init_input", "map_seq"])
def test_odd_models_give_the_same_in_pieces(name):
    result = netwright.open(odd(name)).run()
    with result.job(ignore_progress) as job:
        traced = {result.numbering.value_at(port): data for port, data in runner_engine.trace(job, ignore_progress)}
    for value, data in result.results.items():
        np.testing.assert_equal(traced[value], data)


def test_sequences_maps_strings_and_bfloat16(monkeypatch):
    nodes = [
        node("Cast", ["x"], ["wide"], to=TensorProto.FLOAT),
        node("SplitToSequence", ["wide"], ["parts"]),
        node("ConcatFromSequence", ["parts"], ["joined"], axis=0),
        node("Cast", ["joined"], ["narrow"], to=TensorProto.BFLOAT16),
        node("Identity", ["narrow"], ["y"]),
        node("ZipMap", ["joined"], ["maps"], domain="ai.onnx.ml", classlabels_strings=["a", "b"]),
        node("Identity", ["text"], ["same"]),
    ]
    inputs = [info("x", TensorProto.BFLOAT16, [2, 2]), info("text", TensorProto.STRING, [1])]
    model = make_model(nodes, inputs, [onnx.ValueInfoProto(name=name) for name in ("y", "parts", "maps", "same")])
    model.opset_import.append(helper.make_opsetid("ai.onnx.ml", 1))
    result = load(model).run({"x": [[1, 2], [3, 4.5]], "text": ["é"]})
    assert (result.outputs["y"].dtype, result.outputs["y"].tolist()) == (ml_dtypes.bfloat16, [[1, 2], [3, 4.5]])
    assert [part.tolist() for part in result.outputs["parts"]] == [[[1, 2]], [[3, 4.5]]]
    assert result.outputs["maps"] == [{"a": 1, "b": 2}, {"a": 3, "b": 4.5}]
    assert result.outputs["same"].tolist() == ["é"]
    monkeypatch.setattr(runner_trace, "_PIECE_NODES", 1)
    with result.job(ignore_progress) as job:
        assert dict(runner_engine.trace(job, ignore_progress))[4, 0].tolist() == [[1, 2], [3, 4.5]]


def test_a_scan_that_needs_the_shapes_of_its_inputs_runs_in_pieces():
    ports = [[onnx.ValueInfoProto(name=name) for name in names] for names in (["sum", "row"], ["next"])]
    body = helper.make_graph([node("Add", ["sum", "row"], ["next"])], "body", *ports)
    nodes = [node("Neg", ["x"], ["n"]), node("Scan", ["start", "n"], ["t"], body=body, num_scan_inputs=1)]
    model = make_model(
        [*nodes, node("Abs", ["t"], ["y"])], [floats("x", [2, 1]), floats("start", [1])], [floats("y", [1])]
    )
    result = load(model).prepare_run({"x": [[1], [2]], "start": [0]})
    assert result.value("t").tolist() == [-3]


def test_random_nodes_are_seeded_and_named():
    nodes = [node("RandomNormalLike", ["x"], [name], name) for name in "ab"] + [node("Sub", ["a", "b"], ["y"])]
    document = load(make_model(nodes, [floats("x", [5])], [floats("y", [5])]))
    first = document.run()
    assert first.outputs["y"].all()
    np.testing.assert_equal(first.value("a") - first.value("b"), document.run().outputs["y"])
    assert (first.outputs["y"] != document.run(seed=1).outputs["y"]).all()
    assert first.notes == ["Seeded 2 random nodes: RandomNormalLike a, RandomNormalLike b."]


def test_the_first_non_finite_value():
    nodes = [node("Neg", ["x"], ["n"]), node("Sqrt", ["n"], ["s"], "root"), node("Relu", ["s"], ["y"])]
    document = load(make_model(nodes, [floats("x", [1])], [floats("y", [1])]))
    assert document.run({"x": [4]}).first_non_finite().producer.name == "root"
    assert document.run({"x": [-4]}).first_non_finite() is None


@pytest.mark.parametrize(
    ("culprit", "reason"),
    [
        (node("Reshape", ["n", "shape"], ["t"]), "cannot be reshaped"),
        (node("Pad", ["n", "pads"], ["t"], mode="sideways"), "mode"),
        (node("Missing", ["n"], ["t"]), "Missing"),
    ],
)
def test_an_error_points_at_its_node_and_what_came_before_can_be_seen(culprit, reason):
    nodes = [node("Neg", ["x"], ["n"]), culprit, node("Relu", ["t"], ["y"])]
    document = load(make_model(nodes, [floats("x", ["n"])], [floats("y", None)], {"shape": [7, 7], "pads": [1, 1]}))
    result = document.prepare_run({"x": [1, 2]})
    with pytest.raises(RunError, match=reason) as caught:
        result.execute()
    assert caught.value.node is document.graph.nodes[1]
    assert ".cc" not in str(caught.value)
    assert result.value("n").tolist() == [-1, -2]


def test_a_fault_of_the_whole_model_is_blamed_on_no_node():
    model = layered()
    model.opset_import[0].version = 999
    with pytest.raises(RunError, match=r"^The model cannot run: .*999") as caught:
        load(model).run()
    assert caught.value.node is None


def test_an_error_in_a_function_points_at_the_call():
    body = [node("Reshape", ["a", "s"], ["b"])]
    nodes = [node("F", ["x", "good"], ["t"], domain="local"), node("F", ["t", "bad"], ["y"], "second", domain="local")]
    inputs = [floats("x", ["n"]), *(info(name, TensorProto.INT64, [1]) for name in ("good", "bad"))]
    model = make_model(nodes, inputs, [floats("y", None)])
    model.functions.append(helper.make_function("local", "F", ["a", "s"], ["b"], body, model.opset_import))
    model.opset_import.append(helper.make_opsetid("local", 1))
    with pytest.raises(RunError, match="stopped at F second"):
        load(model).run({"x": [1, 2], "good": [2], "bad": [3]})


def test_generated_inputs_mean_what_their_names_say():
    names = "input_ids", "attention_mask", "token_type_ids", "position_ids"
    inputs = [info(name, TensorProto.INT64, ["batch", "tokens"]) for name in names]
    inputs += [info("input_lengths", TensorProto.INT64, ["batch"]), info("sr", TensorProto.INT64, [])]
    inputs += [floats("image", [None, 3, "?", -1]), floats("speed", [1]), floats("twice", ["2*tokens"])]
    document = load(make_model([], inputs, inputs[:1]))
    made = document.prepare_run(dims={"tokens": 5}).inputs
    assert 0 < made["input_ids"].min() <= made["input_ids"].max() < 10
    assert [made[name].tolist() for name in names[1:]] == [[[1] * 5], [[0] * 5], [[0, 1, 2, 3, 4]]]
    assert [made[name].tolist() for name in ("input_lengths", "sr", "speed")] == [[5], 16000, [1]]
    assert (made["image"].shape, made["twice"].shape) == ((1, 3, 64, 64), (10,))
    np.testing.assert_equal(document.prepare_run(dims={"tokens": 5}).inputs, made)
    assert document.prepare_run({"input_ids": np.ones((2, 7), int)}).inputs["attention_mask"].shape == (2, 7)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"inputs": {"z": [1]}}, "no input named “z”; it has “x”"),
        ({"inputs": {"x": np.ones((1, 3))}}, r"takes float32\[batch, 72\], and was given float64\[1, 3\]"),
        ({"inputs": {"x": [["a"] * WIDTH]}}, "was given string"),
        ({"inputs": {"x": [[1], [1, 2]]}}, "not an array"),
        ({"inputs": {"x": np.full((1, WIDTH), 1e300)}}, "values that float32 cannot hold"),
        ({"inputs": {"x": np.zeros((1, WIDTH), "M8[s]")}}, "“x” takes .* numpy's type datetime64"),
        ({"inputs": {"x": None}}, "numpy's type object"),
        ({"dims": {"bach": 1}}, "no open dimension named “bach”"),
        ({"dims": {"batch": 2**40}}, "Cannot generate"),
        ({"library": "absent.so"}, "no custom-operator library"),
    ],
)
def test_bad_options_are_named(options, reason):
    with pytest.raises(netwright.Error, match=reason):
        load(layered()).run(**options)


def test_files_are_read_and_never_unpickled(tmp_path):
    document, x = load(layered()), np.arange(2 * WIDTH, dtype=">f8").reshape(WIDTH, 2).T
    np.save(tmp_path / "x.npy", x)
    np.savez(tmp_path / "all.npz", x=x)
    np.savez(tmp_path / "unnamed.npz", x)
    for inputs in {"x": tmp_path / "x.npy"}, *(tmp_path / name for name in ("all.npz", "x.npy", "unnamed.npz")):
        np.testing.assert_equal(document.prepare_run(inputs).inputs["x"], x)
    np.save(tmp_path / "x.npy", np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(tmp_path / "all.npz", "w") as archive:
        archive.write(tmp_path / "x.npy", "x.npy")
    for inputs in {"x": tmp_path / "x.npy"}, tmp_path / "all.npz":
        with pytest.raises(netwright.DataError, match="Python objects"):
            document.run(inputs)


def test_a_file_gives_sequences_and_encoded_strings_and_what_it_lacks_is_named(tmp_path):
    inputs = [helper.make_tensor_sequence_value_info("parts", TensorProto.FLOAT, [None])]
    inputs += [info("text", TensorProto.STRING, [1]), info("count", TensorProto.INT32, [1])]
    document = load(make_model([], inputs, inputs))
    np.savez(tmp_path / "in.npz", text=["é".encode()], **{"parts.1": [3], "parts.0": [1, 2]})
    result = document.run(tmp_path / "in.npz")
    assert ([each.tolist() for each in result.outputs["parts"]], result.outputs["text"]) == ([[1, 2], [3]], "é")
    assert result.notes == ["Generated the inputs that were not given: “count”."]
    for given, reason in [
        ({"parts": np.float32(1)[...]}, "a list of arrays"),
        ({"text": [b"\xff"]}, "not UTF-8"),
        ({"count": [0.5]}, "int32 cannot hold"),
        (tmp_path / "any.npy", "which input"),
    ]:
        with pytest.raises(netwright.Error, match=reason):
            document.run(given)


def test_a_model_cannot_configure_the_runtime(monkeypatch, tmp_path):
    monkeypatch.setenv("ORT_LOAD_CONFIG_FROM_MODEL", "1")
    model = layered()
    helper.set_model_props(model, {"ort_config": '{"session_options": {"execution_mode": 7}}'})
    with load(model).prepare_run().job(ignore_progress) as job:
        assert runner_engine.run(job, ignore_progress)[0][0].shape == (1, WIDTH)
