"""Copying, pasting and extracting."""

import numpy as np
import onnx
import pytest

import netwright
from netwright.cli import main
from tests.edits import samples
from tests.edits.samples import checked_run, numbers, ops_of, producer
from tests.models import run, save_external, weighty


def as_model(clip, opset=17):
    """The clip pasted into an empty model, with what it lacks as inputs and its last value as the output."""
    model = netwright.new(opset=opset)
    nodes = model.paste(clip)
    for value in model.graph.values():
        if value.dangling:
            model.cut(value)
    model.add_output(nodes[-1].outputs[0])
    return model


@pytest.mark.parametrize("external", [False, True])
def test_a_clip_outlives_its_model_and_its_files(external, tmp_path):
    path, x = tmp_path / "m.onnx", numbers(1, 4)
    save_external(weighty(), path) if external else onnx.save(weighty(), path)
    source = netwright.open(path)
    clip = source.copy(["matmul", "sum"])
    source.set_tensor("w", np.zeros((4, 2048)))
    source.save()
    for file in tmp_path.iterdir():
        file.write_bytes(b"overwritten")
    for name in ("first.onnx", "second.onnx"):
        as_model(clip, 18).save(tmp_path / name)
        np.testing.assert_array_equal(run(tmp_path / name, x=x), run(weighty(), x=x))
        (tmp_path / name).unlink()


def test_subgraphs_and_functions_come_along():
    inputs = {"x": numbers(2, 3), "p": np.array(True), "q": np.array(True)}
    nested, calling = samples.document(samples.NESTED), samples.document(samples.FUNCTION)
    pasted = as_model(netwright.Clip.load(nested.copy(nested.graph.nodes).dump()))
    np.testing.assert_array_equal(checked_run(pasted, **inputs), checked_run(nested, **inputs))
    pasted = as_model(calling.copy(calling.graph.nodes[:3]))
    np.testing.assert_array_equal(checked_run(pasted, x=inputs["x"])[0], checked_run(calling, x=inputs["x"])[0])


def test_a_different_function_of_the_same_name_is_kept_apart():
    model = samples.document(samples.FUNCTION)
    clip = model.copy(producer(model, "z"))
    model.paste(clip)
    model.change_operator(producer(model, "d"), "Add")
    model.paste(clip)
    assert [function.name for function in model.model.functions] == ["Total", "Total_1"]
    assert ops_of(model.graph)[-2:] == ["Total", "Total_1"]


def test_a_duplicate_shares_its_sources_and_not_its_weights():
    model, x = samples.document(samples.PLAIN, typed=True), numbers(2, 6)
    _, add = model.duplicate([producer(model, "a"), producer(model, "b")])
    model.set_tensor(add.inputs[1], np.zeros(6))
    model.add_output(add.outputs[0])
    np.testing.assert_array_equal(checked_run(model, x=x)[1], x / 2)
    assert model.tensor("w").numpy().all()


def test_paste_fills_the_gap_of_a_cut():
    model, x = samples.document(samples.PLAIN, typed=True), numbers(2, 6)
    expected, nodes = checked_run(model, x=x), [producer(model, "a"), producer(model, "b")]
    clip = model.copy(nodes)
    model.remove(nodes)
    model.paste(clip)
    np.testing.assert_array_equal(checked_run(model, x=x), expected)


def test_weights_pasted_into_a_function_become_constant_nodes():
    source, model = samples.document(samples.PLAIN), samples.document(samples.FUNCTION)
    model.paste(source.copy(producer(source, "b")), model.function("Total"))
    assert ops_of(netwright.load(model.dump()).function("Total")).count("Constant") == 1


def test_pasting_at_another_opset():
    old = samples.document("g (float[1, 2] x) => (float[2] y) { t = Softmax(x) y = Squeeze <axes = [0]> (t) }", 11)
    model = netwright.new(opset=17)
    assert model.paste(old.copy(producer(old, "t")))[0].attribute("axis").value == 1
    with pytest.raises(netwright.EditError, match="another opset"):
        model.paste(old.copy(producer(old, "y")))


def test_an_extracted_part_runs_and_keeps_the_metadata():
    model, x = samples.document(samples.PLAIN), numbers(2, 6)
    model.set_metadata("licence", "MIT")
    for part in model.extract(inputs=["a"], outputs=["b"]), model.extract(producer(model, "b")):
        np.testing.assert_allclose(checked_run(part, a=x)[0], x + np.arange(1, 7), rtol=1e-6)
        assert (part.model.notes.metadata, part.history.steps) == ((("licence", "MIT"),), [])
        assert [value.name for value in part.graph.initializers] == ["w"]
    with pytest.raises(netwright.EditError, match="None of the outputs depends on “c”"):
        model.extract(inputs=["c"], outputs=["a"])


def test_extracting_from_a_branch_and_at_one_output_of_two():
    x, nested = numbers(2, 3), samples.document(samples.NESTED)
    np.testing.assert_allclose(checked_run(nested.extract(outputs="b"), t=x)[0], np.maximum(x, 0) + np.arange(1, 4))
    split = samples.document("g (float[2] x) => (float[1] y) { a, b = Split(x) y = Sub(a, b) }")
    part = split.extract(inputs="a", outputs="y")
    assert checked_run(part, a=np.float32([10]), x=np.float32([1, 2]))[0].tolist() == [8]


def test_saving_a_part_leaves_the_original_and_its_files_alone(tmp_path):
    model, x = netwright.open(save_external(weighty(), tmp_path / "m.onnx")), numbers(1, 4)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    part = model.extract(outputs=["t"])
    with pytest.raises(netwright.SaveError, match="holds this model's weights"):
        part.save(tmp_path / "weights.bin")
    part.save(tmp_path / "part.onnx")
    np.testing.assert_allclose(run(tmp_path / "part.onnx", x=x)[0], x @ model.tensor("w").numpy(), rtol=1e-4, atol=1e-6)
    for path in tmp_path.glob("part*"):
        path.unlink()
    model.save()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_the_extract_command(tmp_path, capsys):
    source, out = str(tmp_path / "m.onnx"), tmp_path / "part.onnx"
    onnx.save(samples.proto(samples.PLAIN), source)
    assert main(["extract", source, "--outputs", "nowhere", "-o", str(out)]) == 2
    assert (capsys.readouterr().err, out.exists()) == ("netwright: The model has no value named “nowhere”.\n", False)
    assert main(["extract", source, "--inputs", "a", "--outputs", "b", "c", "-o", str(out)]) == 0
    assert "input   a: float32[2, 6]" in capsys.readouterr().out
    assert len(run(out, a=numbers(2, 6))) == 2


def test_a_duplicate_leaves_the_scales_of_annotations_alone():
    file = samples.proto(samples.PLAIN)
    file.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(0.5), "scale"))
    note = file.graph.quantization_annotation.add(tensor_name="b")
    note.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    model = netwright.load(file.SerializeToString())
    model.duplicate(model.value("b").producer)
    assert [value.name for value in model.graph.initializers] == ["w", "rows", "scale", "w_1"]


def test_copying_reports_on_the_weights_that_it_sets_aside(tmp_path):
    model = netwright.new()
    x = model.add_input("x", "float32", [1 << 18])
    for _ in range(8):
        model.add_node("Add", [x, np.ones(1 << 18, np.float32)])
    model.save(tmp_path / "model.onnx")
    opened, heard = netwright.open(model.path), []
    opened.copy(opened.graph.nodes, progress=heard.append)
    assert len({done for done in heard if 0.45 < done < 0.85}) >= 8
