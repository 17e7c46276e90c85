"""TFLite in the window, with mouse and keys, and judged by LiteRT with and without its default delegate."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as fb
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog

from netwright.ui.forms.prose import Prose
from netwright.ui.tensors import TensorView
from tests.tflite import models
from tests.tflite.models import RESOLVERS, packed, run, unpacked
from tests.ui.forms.driving import Bench
from tests.ui.user import LEFT, wait

ORIGINAL = models.sample("classifier")


@pytest.fixture
def classifier(user, tmp_path):
    (path := tmp_path / "model.tflite").write_bytes(ORIGINAL)
    user.window.flat = True
    document = user.open(path)
    user.press("F")
    return document


def assert_saves_as(user, reference):
    """`reference` is the same edit, made with LiteRT's classes."""
    user.examined()
    user.settle()
    assert user.tab.examiner.problems == []
    user.press("Ctrl+S")
    assert not user.document.modified
    for resolver in RESOLVERS:
        (ours,), (before,) = run(user.tab.path.read_bytes(), resolver=resolver), run(ORIGINAL, resolver=resolver)
        np.testing.assert_array_equal(ours, run(packed(reference), resolver=resolver)[0])
        assert ours.tolist() != before.tolist()


def press_button(parent, text):
    (button,) = [each for each in parent.findChildren(QAbstractButton) if each.isVisible() and each.text() == text]
    QTest.mouseClick(button, LEFT)


def test_change_an_activation_replace_the_weights_and_cut_before_the_classifier(user, classifier, tmp_path):
    reference = unpacked(ORIGINAL)
    graph, convolution = reference.subgraphs[0], user.node("CONV_2D")

    user.click(convolution)
    picker = user.field("fused_activation_function")
    assert picker.currentText() == "RELU"
    picker.showPopup()
    QTest.keyClick(picker.view(), Qt.Key.Key_Up)
    QTest.keyClick(picker.view(), Qt.Key.Key_Return)
    user.settle()
    graph.operators[1].builtinOptions.fusedActivationFunction = fb.ActivationFunctionType.NONE
    assert_saves_as(user, reference)

    weights = classifier.tensor("net/stem/filter").numpy() // -2
    np.save(tmp_path / "filter.npy", weights)
    user.double_click(user.where(convolution, row=0))
    view = user.window.findChild(TensorView)
    user.will(tmp_path / "filter.npy")
    press_button(view, "Replace…")
    wait(lambda: classifier.modified)
    reference.buffers[1].data = weights.ravel().view(np.uint8)
    assert_saves_as(user, reference)

    user.canvas.setFocus()
    user.press("F")
    user.click(user.node("MEAN"))
    user.press("O", "F")
    user.click(classifier.value("scores"))
    user.press("Del")
    user.command("remove unused")
    graph.outputs, graph.operators, reference.signatureDefs = [6], graph.operators[:3], None
    assert_saves_as(user, reference)
    assert len(unpacked(user.tab.path.read_bytes()).subgraphs[0].operators) == 3


def test_one_command_gives_an_integer_interface(user, classifier):
    user.command("strip quantize")
    assert run(classifier.dump())[0].dtype == np.int8
    assert "QUANTIZE" not in user.titles()


def test_weights_are_shown_as_stored_or_dequantized(user, classifier):
    user.double_click(user.where(user.node("CONV_2D"), row=0))
    view, row = user.window.findChild(TensorView), classifier.tensor("net/stem/filter")
    for expected, editable in (row.dequantized(), False), (row.numpy(), True):
        press_button(view, "Dequantized")
        np.testing.assert_array_equal(view.table.sheet.tensor.numpy(), expected)
        assert view.table.editable == editable


def test_the_inspector_edits_quantization_and_signatures_and_shows_what_is_attached(qtbot, classifier):
    bench = Bench(qtbot)
    logits = bench.inspect(classifier, classifier.value("net/head/logits"))
    assert {"8", "[-1, 3]", "0.005 × (q − 3)"} <= set(bench.texts())
    bench.type("Scales", "0.25")
    bench.type("Zero points", "300")
    assert "beyond the range of int8" in bench.texts("error")[0]
    bench.type("Zero points", "-1")
    assert logits.quantization[:2] == ((0.25,), (-1,))
    assert bench.overflowing() == []

    bench.inspect(classifier)
    bench.command("Signatures", 2, "Rename…")
    bench.keys("probabilities", Qt.Key.Key_Return)
    assert bench.entries("Signatures")[2] == ("probabilities", "scores", "output")
    bench.follow("Attached", 1)
    assert "bird" in bench.findChild(QDialog).findChild(Prose).toPlainText()
