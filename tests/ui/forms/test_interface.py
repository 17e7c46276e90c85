import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

import netwright
from tests.models import floats, make_model, odd
from tests.tflite.models import sample

ENTER = Qt.Key.Key_Return


@pytest.fixture
def document():
    nodes = [helper.make_node("Add", ["x", "w"], ["t"], "add"), helper.make_node("Relu", ["t"], ["y"], "relu")]
    model = make_model(nodes, [floats("x", ["n", 2])], [floats("y", ["n", 2])])
    model.graph.initializer.append(numpy_helper.from_array(np.float32([1, 2]), "w"))
    return netwright.load(model.SerializeToString())


def saved(document):
    return onnx.load_from_string(document.dump())


def names(values):
    return [value.name for value in values]


def test_types_and_shapes_as_people_type_them(bench, document):
    value = bench.inspect(document, document.value("x"))
    assert (bench.field("Element type").text(), bench.field("Shape").text()) == ("float32", "[n, 2]")
    bench.type("Shape", "4x2")
    bench.type("Element type", "bfl")
    assert (str(value.type), len(document.history.steps)) == ("bfloat16[4, 2]", 2)
    bench.type("Shape", "1,,2")
    assert "a size is missing" in bench.texts("error")[0]
    bench.keys(Qt.Key.Key_Escape)
    bench.type("Element type", "sequence<int64>")
    assert bench.field("Type").text() == "sequence<int64>"


def test_a_value_is_marked_and_cut(bench, document):
    bench.inspector.element_activated.connect(lambda element: bench.inspect(document, element))
    bench.inspect(document, document.value("t"))
    bench.click("Mark as output")
    assert (names(document.graph.outputs), bench.field("Shape").text()) == (["y", "t"], "[n, 2]")
    bench.click("Unmark as output")
    bench.click("Cut here, to an input")
    assert (names(document.graph.inputs), len(document.history.steps)) == (["x", "t"], 3)
    bench.click("Remove this input")
    assert document.value("t").dangling


def test_a_cut_asks_for_a_type_that_nothing_tells(bench, document):
    value = bench.inspect(document, document.add_node("Mine", ["x"], domain="my").outputs[0])
    bench.click("Cut here, to an input")
    assert "is not known" in bench.texts("error")[0]
    bench.keys("int8[3]", ENTER)
    assert (str(document.graph.inputs[1].type), value in document.graph.inputs) == ("int8[3]", False)


def test_a_weight_becomes_an_input_and_back(bench, document):
    bench.inspect(document, document.value("w"))
    bench.click("Make it an input")
    assert (names(saved(document).graph.input), names(saved(document).graph.initializer)) == (["x", "w"], [])
    bench.click("Make it a constant")
    bench.keys("[3, 4]", ENTER)
    assert (names(document.graph.inputs), document.tensor("w").numpy().tolist()) == (["x"], [3, 4])


@pytest.mark.parametrize("where", ["main", "function", "subgraph"])
def test_inputs_and_outputs_are_added_moved_and_removed(bench, document, where):
    if where != "main":
        document = netwright.open(odd("functions" if where == "function" else "capture"))
    graph = document.graph if where == "main" else list(document.model.graphs())[1]
    before = names(graph.inputs), names(graph.outputs)
    bench.inspect(document, graph)
    bench.click("Add an input")
    bench.keys("extra", ENTER, "int64", ENTER, "1x3", ENTER)
    assert (graph.inputs[-1].name, str(graph.inputs[-1].type)) == ("extra", "int64[1, 3]")
    bench.click("Add an output")
    bench.keys("unheard of", ENTER)
    assert bench.texts("error") == ["No value is named “unheard of” here."]
    bench.type("Value to give", "extr")
    bench.command("Outputs", len(graph.outputs) - 1, "Move to Top")
    assert names(graph.outputs)[1:] == before[1]
    bench.command("Outputs", 0, "Remove")
    bench.command("Inputs", len(graph.inputs) - 1, "Remove")
    assert ((names(graph.inputs), names(graph.outputs)), len(document.history.steps)) == (before, 5)


def test_the_header_and_the_opsets(bench, document):
    bench.inspect(document)
    bench.click("Edit the header")
    for name, text in {
        "Graph": "net",
        "Producer": "me",
        "Domain": "org",
        "Model version": "3",
        "IR version": "9",
    }.items():
        bench.type(name, text)
    bench.click("Add an opset")
    bench.keys("my.ops", ENTER, "2", ENTER)
    bench.follow("Opsets", 0)
    bench.keys("17", ENTER)
    bench.command("Opsets", 0, "Remove")
    assert "must stay" in bench.texts("error")[0]
    bench.type("IR version", "new")
    assert bench.texts("error")[0].startswith("The IR version is a whole number")
    bench.keys(Qt.Key.Key_Escape)
    bench.click("Done")
    model = saved(document)
    assert (model.graph.name, model.producer_name, model.domain) == ("net", "me", "org")
    assert (model.model_version, model.ir_version) == (3, 9)
    assert "default 17\nmy.ops 2" in bench.texts()


def test_a_function_has_a_name_and_opsets_of_its_own(bench):
    document = netwright.open(odd("functions"))
    function = bench.inspect(document, document.model.functions[0])
    bench.type("Name", "Block")
    bench.click("Add an opset")
    bench.keys("my.ops", ENTER, "2", ENTER)
    assert (saved(document).functions[0].name, function.opsets[-1]) == ("Block", ("my.ops", 2))
    assert ("my.ops", 2) not in document.model.opsets


@pytest.mark.parametrize("level", ["model", "graph", "node", "value"])
def test_notes_at_every_level(bench, document, level):
    element = {"node": document.node("add"), "value": document.value("x")}.get(level)
    whose, title = ("Graph ", "Graph metadata") if level == "graph" else ("", "Metadata")

    def notes():
        model = saved(document)
        part = {"model": model, "graph": model.graph, "node": model.graph.node[0], "value": model.graph.input[0]}[level]
        return part.doc_string, [(each.key, each.value) for each in part.metadata_props]

    bench.inspect(document, element)
    bench.click("More")
    bench.choose(f"Edit {whose}Description")
    bench.keys("One")
    QTest.keyClick(bench.focusWidget(), ENTER, Qt.KeyboardModifier.ShiftModifier)
    bench.keys("two", ENTER)
    bench.click("More")
    bench.choose(f"Add {whose}Metadata…")
    bench.keys("author", ENTER, "me", ENTER)
    bench.command(title, 0, "Edit…")
    bench.keys("owner", ENTER)
    assert (notes(), len(document.history.steps)) == (("One\ntwo", [("owner", "me")]), 3)
    bench.command(title, 0, "Remove")
    assert notes() == ("One\ntwo", [])


def test_what_the_format_rules_out_is_disabled_with_the_reason(bench):
    document = netwright.load(sample("classifier"))
    bench.inspect(document)
    link = bench.field("Edit the header")
    assert (link.isEnabled(), link.toolTip()) == (False, document.unsupported("set_header"))
    bench.inspect(document, document.graph.nodes[0])
    bench.click("More")
    (menu,) = bench.visible(QMenu)
    described = menu.actions()[0]
    assert (described.text(), described.isEnabled()) == ("Edit Description", False)
    assert "only the model as a whole" in described.toolTip()
    menu.close()
