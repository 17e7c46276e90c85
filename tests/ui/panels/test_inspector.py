import subprocess
import sys

import numpy as np
import pytest
from onnx import helper, numpy_helper
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea, QWidget

import netwright
from netwright.graph import TensorType
from netwright.ui.forms.labels import tooltip
from netwright.ui.forms.prose import Prose
from tests.models import ODD, floats, make_model, odd, save_external, weighty
from tests.ops.nodes import lone
from tests.ui.forms.driving import Bench


@pytest.fixture
def bench(qtbot):
    return Bench(qtbot)


@pytest.fixture
def document():
    nodes = [
        helper.make_node("Constant", [], ["s"], "constant", value=numpy_helper.from_array(np.int64([0, -1]))),
        helper.make_node("Reshape", ["x", "s"], ["t"], "reshape"),
        helper.make_node("Softmax", ["t"], ["u"], "first", axis=0),
        helper.make_node("Softmax", ["u"], ["y"], "second", axis=0),
    ]
    return netwright.load(make_model(nodes, [floats("x", ["n", 2])], [floats("y", ["n", 2])]).SerializeToString())


def axes(document):
    return [document.node(name).attribute("axis").value for name in ("first", "second")]


def test_the_model_page(bench, document):
    bench.inspect(document)
    assert {"ONNX, version 10", "default 18"} <= set(bench.texts())
    assert bench.entries("Inputs") == [("x", "float32[n, 2]", "")]
    document.rename("x", "pixels")
    assert bench.entries("Inputs")[0][0] == "pixels"
    bench.inspect(None)
    document.undo()
    assert bench.texts() == ["Open a model to see its details here."]


def test_inputs_have_formal_names_and_a_constant_leads_to_its_node(bench, document):
    followed = []
    bench.inspector.element_activated.connect(followed.append)
    bench.inspect(document, document.node("reshape"))
    assert (bench.field("data").text(), bench.field("shape").text()) == ("x", "[0, -1]")
    assert {"float32[n, 2]", "int64[2] · constant"} <= set(bench.texts())
    bench.click("Go to data")
    bench.click("Go to shape")
    assert followed == [document.value("x"), document.node("constant")]


def test_links_lead_from_page_to_page(bench, document):
    bench.inspector.element_activated.connect(lambda element: bench.inspect(document, element))
    bench.inspect(document, document.value("t"))
    assert bench.entries("Producer") == [("reshape", "as reshaped", "Reshape")]
    bench.field("Consumers").setFocus()
    QTest.keyClick(bench.field("Consumers"), Qt.Key.Key_Return)
    assert bench.field("Name").text() == "first"


def test_subgraphs_and_functions_are_opened(bench):
    opened = []
    bench.inspector.graph_activated.connect(opened.append)
    branching = netwright.open(odd("capture"))
    node = bench.inspect(branching, next(node for node in branching.graph.nodes if node.subgraphs))
    assert "w" in [entry[0] for entry in bench.entries("Captured values")]
    bench.click("then_branch")
    calling = netwright.open(odd("functions"))
    call = bench.inspect(calling, next(filter(calling.model.function_of, calling.graph.nodes)))
    bench.click("Open")
    assert opened == [node.attribute("then_branch").value, calling.model.function_of(call)]


def test_inferred_types_are_marked_and_leave_typing_alone(bench, document):
    bench.inspect(document, document.node("second"))
    field = bench.type("axis", "1", enter=False)
    inferred = TensorType("float32", (7, 2))
    bench.inspector.set_inferred_types({document.value("u"): inferred, document.value("y"): inferred})
    assert [text for text in bench.texts() if "float32" in text] == ["float32[7, 2] · inferred", "float32[n, 2]"]
    assert (field.text(), field.hasFocus(), document.modified) == ("1", True, False)


@pytest.mark.parametrize("way", ["focus", "selection", "other document", "commit_pending"])
def test_typing_reaches_its_own_node(bench, document, way):
    bench.inspect(document, document.node("first"))
    bench.type("axis", "1", enter=False)
    {
        "focus": bench.elsewhere.setFocus,
        "selection": lambda: bench.inspect(document, document.node("second")),
        "other document": lambda: bench.inspect(*lone("Softmax")),
        "commit_pending": bench.inspector.commit_pending,
    }[way]()
    assert (axes(document), len(document.history.steps)) == ([1, 0], 1)


def test_refused_typing_is_never_dropped_in_silence(bench, document):
    bench.inspect(document, document.node("first"))
    field = bench.type("axis", "1.5", enter=False)
    bench.elsewhere.setFocus()
    assert not bench.inspector.commit_pending()
    assert field.hasFocus()
    bench.inspect(document, document.node("second"))
    (notice,) = bench.texts("error")
    assert notice.startswith("What you typed was not applied. Softmax.axis expects an integer")
    assert bench.inspector.commit_pending()
    assert axes(document) == [0, 0]


def test_renaming(bench, document):
    value = bench.inspect(document, document.value("t"))
    bench.type("Name", "u")
    assert bench.texts("error") == ["Another value is already named “u”."]
    bench.type("Name", "flat")
    assert (value.name, bench.texts("error")) == ("flat", [])
    document.undo()
    assert bench.field("Name").text() == "t"


def test_an_edit_keeps_the_scroll_position(bench):
    document, node = lone("Resize", cubic_coeff_a=0.5)
    bench.inspect(document, node)
    bar = bench.inspector.findChild(QScrollArea).verticalScrollBar()
    bar.setValue(80)
    document.set_attribute(node, "cubic_coeff_a", 1)
    assert (bench.field("cubic_coeff_a").text(), bar.value()) == ("1.0", 80)


def test_a_weight_shows_its_data_or_why_it_cannot(bench, tmp_path):
    first = numpy_helper.to_array(weighty().graph.initializer[0])[0, 0]
    document = netwright.open(save_external(weighty(), tmp_path / "m.onnx"))
    bench.inspect(document, document.value("w"))
    assert {"4×2048", "8,192", "32.8 kB", "weights.bin"} <= set(bench.texts())
    assert any(text.startswith(f"[{first!s}, ") for text in bench.texts())
    (tmp_path / "weights.bin").unlink()
    for element in (document.value("c"), document.node("constant")):
        bench.inspect(document, element)
        assert "weights.bin" in bench.texts("error")[0]


def test_documentation_folds_and_stays_folded(bench, document):
    bench.inspect(document, document.node("first"))
    assert "normalized exponential" in bench.visible(Prose)[0].toPlainText()
    bench.click("Documentation")
    bench.inspect(document, document.node("reshape"))
    assert bench.visible(Prose) == []
    bench.click("Documentation")
    assert "Reshape the input" in bench.visible(Prose)[0].toPlainText()


def test_markup_stays_text(bench):
    prose = Prose(bench)
    prose.show_markdown('!![a](a.png) <img src="b.png"> [c](c.html)\n\n![d][e]\n\n[e]: e.png')
    assert not any(each.isImageFormat() for each in prose.document().allFormats())
    assert '<img src="b.png">' in prose.toPlainText()
    rendered = QTextDocument()
    rendered.setHtml(tooltip("<b>a</b> & b"))
    assert rendered.toPlainText() == "<b>a</b> & b"


def test_thousands_of_entries_make_no_more_widgets(bench):
    names = [f"x{index}" for index in range(4000)]
    document, node = lone("Concat", names, axis=0)
    bench.inspect(document, node)
    assert len(bench.entries("Inputs")) == 10
    bench.click("Show all 4,000")
    assert bench.field("Inputs").rows.entry(3999)[:3:2] == ("x3999", "inputs[3999]")
    assert len(bench.visible(QWidget)) < 100


def test_long_notes_are_shown_bit_by_bit(bench):
    model = make_model([], [], [], doc_string="word " * 1000)
    helper.set_model_props(model, {"key": "v" * 1_000_000})
    bench.inspect(netwright.load(model.SerializeToString()))
    bench.click("Show all")
    assert bench.visible(Prose)[0].toPlainText() == "word " * 1000
    bench.follow("Metadata", 0)
    assert 1000 < len(bench.visible(Prose)[1].toPlainText()) < 10_000


def test_long_names_do_not_widen_the_page(bench):
    name = "W" * 500
    document, node = lone(name, (name,), domain=name, opset=1, **{name: name[:100]})
    for element in (None, node, node.inputs[0]):
        bench.inspect(document, element)
        assert bench.overflowing() == []


@pytest.mark.parametrize("path", sorted(ODD.glob("*.onnx")), ids=lambda path: path.stem)
def test_every_page_of_an_odd_model_is_painted_within_the_width(bench, path):
    document = netwright.open(path)
    graphs = list(document.model.graphs())
    for element in [*graphs, *(each for graph in graphs for each in (*graph.nodes, *graph.values()))]:
        bench.inspect(document, element)
        assert bench.overflowing() == []
    assert not document.modified


def test_the_model_page_imports_no_form():
    script = "import sys, netwright.ui.panels.inspector; print([name for name in sys.modules if 'attribute_' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
