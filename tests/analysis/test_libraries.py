import json

import onnx
import pytest
from onnx import helper

import netwright
from netwright.cli import main
from tests.analysis.libraries import build_library, scaling


@pytest.fixture
def document():
    return netwright.load(scaling().SerializeToString())


def test_a_library_serves_only_the_runs_that_name_it_and_may_be_rebuilt(document, tmp_path):
    run = document.run({"x": [1, 2]}, library=build_library(tmp_path, 3))
    assert (run.outputs["y"].tolist(), run.value("s").tolist()) == ([-2, -5], [-3, -6])
    assert document.run({"x": [1, 2]}, library=build_library(tmp_path, 5)).outputs["y"].tolist() == [-4, -9]
    with pytest.raises(netwright.RunError, match=r"at Scale scale: test\.Scale .* needs a custom-operator library"):
        document.run()


def test_the_commands_take_a_library(document, tmp_path, capsys):
    onnx.save(scaling(), tmp_path / "a.onnx")
    document.set_tensor("w", [1, 2])
    document.save(tmp_path / "b.onnx")
    paths = [str(each) for each in (tmp_path / "a.onnx", tmp_path / "b.onnx", build_library(tmp_path, 3))]
    assert main(["diff", *paths[:2], "--run", "--json", "--library", paths[2]]) == 1
    assert json.loads(capsys.readouterr().out)["run"]["parting"]["node"] == "add"


def test_a_crash_points_at_its_node(document, tmp_path):
    run = document.prepare_run(library=build_library(tmp_path, "(__builtin_trap(), 1)"))
    with pytest.raises(netwright.RunError, match=r"stopped at Scale scale\. .* crashed"):
        run.execute()


def test_the_first_of_several_unknown_operators_is_blamed():
    model = scaling()
    model.graph.node.append(helper.make_node("Other", ["x"], ["z"], domain="test"))
    with pytest.raises(netwright.RunError, match=r"at Scale scale: test\.Scale"):
        netwright.load(model.SerializeToString()).run()


def test_a_file_that_is_no_library_is_not_blamed_on_a_model(document):
    for ask in document.run, document.compare:
        with pytest.raises(netwright.Error, match=r"^Cannot load custom operators from “test_libraries\.py”: \w"):
            ask(library=__file__)
