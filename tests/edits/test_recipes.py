"""Recipes on other exports, bad recipes, and the examples in the docs."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

import netwright
from netwright.cli import main
from netwright.errors import CancelledError
from tests.edits import samples
from tests.models import run, weighty

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def recipe(tmp_path):
    """It zeroes w, and puts a Relu before the output."""
    model = netwright.load(weighty().SerializeToString())
    model.insert_node("Relu", "y")
    model.save(tmp_path / "saved.onnx")
    model.set_attribute("constant", "value", np.ones(2048, np.float32))
    model.set_tensor("w", np.zeros((4, 2048)))
    model.rename("x", "undone")
    model.undo()
    model.save_recipe(tmp_path / "edits.json")
    return tmp_path / "edits.json"


def apply(recipe, file, capsys):
    onnx.save(file, source := recipe.with_name("export.onnx"))
    code = main(["apply", str(recipe), str(source), "-o", str(out := recipe.with_name("out.onnx"))])
    assert out.exists() == (code == 0)
    return code, capsys.readouterr().err


def test_a_recipe_replays_on_an_export_with_other_node_names(recipe, capsys):
    file = weighty()
    for node in file.graph.node:
        node.name = ""
    assert apply(recipe, file, capsys) == (0, "")
    assert (run(recipe.with_name("out.onnx"), x=samples.numbers(1, 4))[0] == 2).all()
    assert recipe.stat().st_size < 2000


def test_it_stops_at_a_weight_that_is_not_the_one_it_saw(recipe, capsys):
    code, message = apply(recipe, weighty(seed=1), capsys)
    assert code == 2
    assert re.match(
        r"netwright: Step 2 of “edits.json” \(Set value on .*\) does not fit: “c” is not the weight", message
    )


def test_it_stops_at_an_ambiguous_node_and_changes_nothing(recipe):
    file = weighty()
    file.graph.node.append(file.graph.node[1])
    model = netwright.load(file.SerializeToString())
    with pytest.raises(netwright.RecipeError, match=r"Step 2 .* more than one node that gives “c”"):
        model.apply_recipe(recipe)
    assert model.dump() == file.SerializeToString()


def test_cancelling_between_steps_takes_all_of_them_back(recipe):
    model, heard = netwright.load(weighty().SerializeToString()), []

    def progress(done):
        heard.append(done)
        if done > 0.5:
            raise CancelledError("Cancelled.")

    with pytest.raises(CancelledError):
        model.apply_recipe(recipe, progress=progress)
    assert heard == sorted(heard)
    assert heard[0] == 0 < heard[-2] <= 0.5 < heard[-1] < 1
    assert (model.dump(), model.history.steps) == (weighty().SerializeToString(), [])


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data.update(version=2), "of version 2"),
        (lambda data: data.pop("format"), "is not a recipe"),
        (lambda data: data.update(data="../edits.json.data"), "a file beside it"),
        (lambda data: data.update(data="saved.onnx"), "does not hold the data"),
        (lambda data: data["steps"][0].update(command="save", arguments={"path": "x"}), "no command “save”"),
        (lambda data: data["steps"][0].update(command="__init__"), "no command"),
        (lambda data: data["steps"][0]["arguments"].pop("value"), "malformed: .*'value'"),
        (lambda data: data["steps"][0]["arguments"].update(op_type=[]), "is text, not list"),
        (lambda data: data["steps"][2]["arguments"]["data"].update(shape=[10**12]), "malformed"),
        (lambda data: data["steps"].append(7), "Step 4 .* malformed"),
    ],
)
def test_a_bad_recipe_gets_one_line(recipe, damage, reason, capsys):
    data = json.loads(recipe.read_bytes())
    damage(data)
    recipe.write_text(json.dumps(data))
    code, message = apply(recipe, weighty(), capsys)
    assert (code, message.count("\n")) == (2, 1)
    assert re.search(reason, message)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_as_windows_saves_it(recipe, encoding, capsys):
    recipe.write_text(recipe.read_text("utf-8"), encoding, newline="\r\n")
    assert apply(recipe, weighty(), capsys) == (0, "")


def test_a_script_with_its_tensors_in_a_file_and_hostile_names(tmp_path):
    onnx.save(weighty(), tmp_path / "m.onnx")
    model = netwright.open(tmp_path / "m.onnx")
    model.rename("w", "')\nraise SystemExit('")
    model.set_tensor(model.graph.initializers[0], np.ones((4, 2048)), dtype="bfloat16")
    script = model.to_script(tmp_path / "tensors.npz")
    assert len(script) < 1000
    exec(script, scope := {})
    scope["tensors"].close()
    assert (tmp_path / "m_edited.onnx").read_bytes() == model.dump()


@pytest.mark.parametrize("page", ["python.md", "recipes.md"])
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(python|json)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    scope = {}
    for language, text in blocks:
        if language == "python":
            exec(text, scope)
        else:
            assert text == Path("edits.json").read_text("utf-8")
    onnx.checker.check_model(scope["model"].dump(), full_check=True)


def cancel_late(done):
    if done > 0.5:
        raise CancelledError("Cancelled.")


def test_a_cancelled_save_of_a_recipe_leaves_no_file(tmp_path):
    model = netwright.new()
    for name in "abc":
        model.add_constant(name, np.ones(5000, np.float32))
    with pytest.raises(CancelledError):
        model.save_recipe(tmp_path / "edits.json", progress=cancel_late)
    assert not list(tmp_path.iterdir())
