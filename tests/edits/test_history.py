"""Undo, redo, steps made of several commands, and what listeners hear."""

import subprocess
import sys

import pytest

import netwright
from netwright.edits.changes import Change
from tests.edits import samples
from tests.edits.samples import producer


@pytest.fixture
def model():
    return samples.document(samples.PLAIN, typed=True)


def changes_of(model):
    heard = []
    model.history.subscribe(lambda primitives: heard.append(Change.of(primitives)))
    return heard


def test_undo_and_redo_give_the_same_bytes(model):
    original = model.dump()
    model.rename("x", "pixels")
    edited = model.dump()
    assert (model.modified, model.history.latest.label) == (True, "Rename “x” to “pixels”")
    model.undo()
    assert (model.dump(), model.modified) == (original, False)
    with pytest.raises(netwright.EditError, match="nothing to undo"):
        model.undo()
    model.redo()
    assert model.dump() == edited


def test_an_edit_drops_what_was_undone_and_one_that_changes_nothing_is_no_step(model):
    model.rename("x", "first")
    model.undo()
    model.rename("x", "x")
    model.set_attribute(producer(model, "c"), "axis", 1)
    assert model.history.undone is not None
    model.rename("x", "second")
    with pytest.raises(netwright.EditError, match="nothing to redo"):
        model.redo()


def test_a_step_is_one_undo_and_one_announcement(model):
    heard, original = changes_of(model), model.dump()
    with model.step("Add a head"):
        model.add_output(model.add_node("Sigmoid", ["y"]).outputs[0])
        with pytest.raises(netwright.EditError):
            model.rename("x", "y")
        with pytest.raises(netwright.EditError, match="still under way"):
            model.save("never.onnx")
        assert not heard
    assert ([step.label for step in model.history.steps], len(heard)) == (["Add a head"], 1)
    model.undo()
    assert model.dump() == original


def test_a_step_that_raises_leaves_nothing(model):
    heard, original = changes_of(model), model.dump()

    def fail_halfway():
        with model.step():
            model.remove(producer(model, "c"))
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail_halfway()
    assert (model.dump(), model.history.steps, heard) == (original, [], [])


def test_a_change_names_what_views_must_redraw(model):
    heard, softmax = changes_of(model), producer(model, "c")
    model.rename("x", "pixels")
    model.set_attribute(softmax, "axis", 0)
    model.set_tensor("half", 2)
    model.disconnect(softmax)
    assert [(each.cosmetic, each.nodes, each.values, each.rewired) for each in heard] == [
        (True, set(), {model.value("pixels")}, set()),
        (False, {softmax}, set(), set()),
        (False, {producer(model, "half")}, {model.value("half")}, set()),
        (False, {softmax}, set(), {model.graph}),
    ]


def test_a_new_capture_rewires_the_graphs_on_its_way():
    model = samples.document(samples.NESTED)
    heard, relu = changes_of(model), producer(model, "r")
    model.connect("x", relu)
    assert heard[0].rewired == {relu.graph, relu.graph.outer, model.graph}


def test_opening_imports_no_commands(tmp_path, model):
    model.save(tmp_path / "m.onnx")
    code = (
        "import netwright, sys; netwright.open(sys.argv[1]); print(*sorted(m for m in sys.modules if '.edits.' in m))"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "m.onnx"], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["netwright.edits.history", "netwright.edits.pasteable"]
