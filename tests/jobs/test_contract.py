"""What holds of every job."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import netwright
from netwright.api.jobs import finish, prepare
from netwright.recovery import Journal, find_leftovers
from tests.jobs.judging import links, noise, parsed, same_results
from tests.jobs.test_versions import OLD
from tests.models import odd, run, save_external, weighty

JOBS = {
    "make_batch_dynamic": (),
    "simplify": (),
    "convert_opset": (21,),
    "convert_ir_version": (9,),
    "convert_to_float16": (True,),
    "inline_functions": (),
    "store_shapes": (),
}
AWKWARD = (
    "cycle dangling_input denotation device_configuration duplicate_initializer inner_meta loop_capture nonutf8_name"
    " output_defined_twice quantization_annotation sparse_init training_info unknown_fields unsorted"
)


@pytest.mark.parametrize("name", AWKWARD.split())
def test_odd_models_are_refused_or_keep_their_parts(name):
    document = netwright.open(odd(name))
    original, linked = document.dump(), links(document.model)
    before = onnx.load_from_string(original)
    for job, arguments in JOBS.items():
        try:
            changed = getattr(document, job)(*arguments).changes
        except netwright.EditError:
            changed = False
        if changed:
            after = onnx.load_from_string(document.dump())
            assert len(after.training_info) == len(before.training_info)
            assert after.graph.quantization_annotation == before.graph.quantization_annotation
            assert after.graph.metadata_props == before.graph.metadata_props
            document.undo()
        assert (document.dump(), links(document.model)) == (original, linked)


def test_recipes_and_scripts_repeat_the_jobs(tmp_path):
    source = tmp_path / "m.onnx"
    source.write_bytes(odd("baked_batch").read_bytes())
    document = netwright.open(source)
    document.make_batch_dynamic("n", {"x": 0})
    document.merge(parsed("g (float[?,6] p) => (float[?,6] q) { i = Identity (p)  q = Sin (i) }"))
    document.freeze_dimensions({"n": 2}, simplify=True)
    for job in "convert_opset", "convert_to_float16", "store_shapes":
        getattr(document, job)(*JOBS[job])
    assert document.history.position == 6
    document.save_recipe(tmp_path / "recipe.json")
    again = netwright.open(source)
    again.apply_recipe(tmp_path / "recipe.json")
    exec(document.to_script(), {})
    assert again.dump() == (tmp_path / "m_edited.onnx").read_bytes() == document.dump()


def test_unchanged_weights_are_not_read_or_copied(tmp_path, monkeypatch):
    source = save_external(weighty(), tmp_path / "m.onnx")
    document, x = netwright.open(source), noise(1, 4)
    (expected,), weight = run(source, x=x), document.tensor("w")
    with monkeypatch.context() as patch:
        patch.setattr(weight, "read", lambda offset, length: pytest.fail("It was read.") if length else b"")
        for job in "make_batch_dynamic", "convert_ir_version", "store_shapes":
            getattr(document, job)(*JOBS[job])
    document.save()
    assert document.tensor("w") is weight
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.onnx", "weights.bin"]
    np.testing.assert_array_equal(run(source, x=x)[0], expected)


def test_the_crash_journal_brings_the_jobs_back(tmp_path):
    document = parsed(OLD, opset=11, ir=8, imports=', "l" : 1')
    journal, failures = Journal(document, tmp_path / "journals", "Untitled"), []
    journal.start(failures.append)
    document.merge(parsed("g (float[?,1,3,1] p) => (float[?,1,3,1] q) <float w = {2}> { q = Mul (p, w) }"))
    for job in "inline_functions", "make_batch_dynamic", "convert_to_float16", "simplify", "store_shapes":
        getattr(document, job)()
    journal.flush()
    shutil.copytree(tmp_path / "journals", tmp_path / "left")
    journal.close()
    (leftover,) = find_leftovers(tmp_path / "left")
    restored = leftover.restore()
    leftover.discard()
    assert not failures
    assert restored.dump() == document.dump()


def test_cancelling_at_any_point_changes_nothing():
    document = netwright.open(odd("baked_batch"))
    for stop in 0, 0.3, 0.75, 0.98:

        def progress(done, stop=stop):
            if done >= stop:
                raise netwright.CancelledError("Cancelled.")

        with pytest.raises(netwright.CancelledError):
            prepare(document, "make_batch_dynamic", {}, progress)
    assert document.dump() == odd("baked_batch").read_bytes()


def test_a_plan_does_not_fit_a_model_that_has_changed():
    document = netwright.open(odd("baked_batch"))
    prepared = prepare(document, "make_batch_dynamic", {})
    document.remove("flatten")
    with pytest.raises(netwright.EditError, match="was changed"):
        finish(document, prepared)


@pytest.mark.parametrize(
    ("job", "arguments", "cause"),
    [
        ("convert_opset", ("17",), "whole number"),
        ("convert_ir_version", (99,), "whole number"),
        ("convert_to_float16", ("no",), "True or False"),
        ("make_batch_dynamic", ("1",), "a word"),
        ("make_batch_dynamic", ("n", {"x": 3}), "no axis 3"),
        ("freeze_dimensions", ({"n": 1},), "no dimension named"),
        ("freeze_dimensions", ([1],), "mapping"),
        ("freeze_dimensions", (None, {"x": [2, 2, 3]}), "cannot be frozen at 2"),
    ],
)
def test_bad_arguments(job, arguments, cause):
    with pytest.raises(netwright.EditError, match=cause):
        getattr(netwright.open(odd("baked_batch")), job)(*arguments)


def test_another_format_is_refused():
    document = netwright.open(odd("plain"))
    document.model.format = "tflite"
    with pytest.raises(netwright.EditError, match="only for ONNX"):
        document.simplify()


def test_opening_a_model_imports_no_job():
    script = f"import sys, netwright; netwright.open({str(odd('plain'))!r}); sys.exit('netwright.jobs' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("job", ["convert_opset", "convert_to_float16", "inline_functions", "store_shapes"])
def test_an_exported_model_with_functions(job):
    path = next(Path(folder).rglob("resnet_fn.onnx"), None) if (folder := os.environ.get("NETWRIGHT_MODELS")) else None
    if path is None:
        pytest.skip("NETWRIGHT_MODELS names no folder with resnet_fn.onnx")
    same_results(netwright.open(path), {"image": noise(1, 3, 64, 64)}, job, *JOBS[job], tolerance=1e-3)


@pytest.mark.parametrize("job", ["simplify", "convert_to_float16"])
def test_what_no_library_can_take_is_named(job):
    data = parsed("g (float[2] x) => (float[2] y) { y = l.Strange (x) }", imports=', "l" : 1').dump()
    with pytest.raises(netwright.EditError, match="not valid UTF-8"):
        getattr(netwright.load(data.replace(b"Strange", b"Str\xffnge")), job)()
