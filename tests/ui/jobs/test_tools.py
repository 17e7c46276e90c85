import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton

import netwright
from netwright import jobs
from netwright.ui import proving
from netwright.ui.jobs.report import ReportDialog
from tests.jobs.judging import noise, op_types, outputs, parsed
from tests.models import odd
from tests.ui.user import LEFT, wait


def accept(dialog):
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)


def choose(user, text):
    """From the menu, without waiting for what follows."""
    next(each for each in user.window.findChildren(QAction) if each.text() == text).trigger()


def report_of(user):
    wait(lambda: any(each.isVisible() for each in user.tab.findChildren(ReportDialog)))
    (dialog,) = [each for each in user.tab.findChildren(ReportDialog) if each.isVisible()]
    return dialog


def lines(dialog):
    return [dialog.lines.item(row).text() for row in range(dialog.lines.count())]


def buttons(dialog):
    return {each.text(): each for each in dialog.findChildren(QPushButton)}


def test_a_job_is_reported_compared_and_undone(user, monkeypatch):
    compared = []
    monkeypatch.setattr(proving, "compare_with_original", compared.append)
    document = user.open(odd("baked_batch"))
    user.will_type("rows")
    user.command("Make the Batch Dynamic")
    dialog = report_of(user)
    assert lines(dialog)[:2] == ["Dimension 0 of “x” is now rows, not 1.", "Reshape “flatten” now reshapes to [0, 6]."]
    assert outputs(document, x=noise(3, 2, 3))[0].shape == (3, 6)
    QTest.mouseClick(buttons(dialog)["Compare with the Original"], LEFT)
    assert compared == [user.window]
    user.settle()
    user.press("Ctrl+Z")
    assert document.dump() == odd("baked_batch").read_bytes()


def test_a_refusal_leads_to_the_node(user):
    document = user.open(parsed("g (float[2] x) => (float[2] y) { r = Relu (x)  y = Mish (r) }"))
    user.will_type("13")
    user.command("Convert the Opset")
    dialog = report_of(user)
    assert lines(dialog) == ["Mish “y” does not exist at opset 13."]
    assert "Compare with the Original" not in buttons(dialog)
    QTest.mouseClick(dialog.lines.viewport(), LEFT, pos=dialog.lines.visualItemRect(dialog.lines.item(0)).center())
    assert user.selected is document.node("y")
    assert not document.modified


def test_a_bad_size_keeps_the_dialog_open(user):
    document = user.open(parsed("g (float[n,2] x) => (float[n,2] y) { i = Identity (x)  y = Relu (i) }"))

    def fill(dialog):
        field = dialog.findChild(QLineEdit)
        QTest.keyClicks(field, "<b>")
        accept(dialog)
        assert any("whole number" in each.text() for each in dialog.findChildren(QLabel))
        field.selectAll()
        QTest.keyClicks(field, "5")
        accept(dialog)

    user.will(fill)
    user.command("Freeze Dimensions")
    report_of(user)
    assert (document.value("y").type.shape, op_types(document)) == ((5, 2), ["Relu"])
    assert "Identity" not in user.titles()


def test_merges_with_a_file(user, tmp_path):
    parsed("g (float[2] a) => (float[2] b) { b = Exp (a) }").save(tmp_path / "other.onnx")
    document = user.open(parsed("g (float[2] x) => (float[2] y) { y = Neg (x) }"))
    user.will(tmp_path / "other.onnx")
    user.will(accept)
    choose(user, "&Merge with Another Model…")
    report_of(user)
    np.testing.assert_allclose(outputs(document, x=noise(2))[0], np.exp(-noise(2)), rtol=1e-6)


def test_the_model_holds_still_until_cancel(user, monkeypatch):
    document, started = user.open(odd("baked_batch")), threading.Event()

    def endless(model, job, arguments, progress):
        started.set()
        while True:
            progress(0.5)

    monkeypatch.setattr(jobs, "plan", endless)
    choose(user, "&Simplify")
    wait(lambda: started.is_set() and user.tab.busy_card.isVisible())
    with pytest.raises(netwright.EditError, match="Simplifying"):
        document.rename("x", "other")
    QTest.mouseClick(user.tab.busy_card.cancel_button, LEFT)
    user.settle()
    assert not document.modified
    document.rename("x", "other")


def test_inputs_beyond_the_listed_ones_get_the_suggested_answer(user):
    names = [f"x{number}" for number in range(150)]
    ports = ", ".join(f"float[1, 2] {name}" for name in names)
    document = user.open(parsed(f"g ({ports}) => (float[1, 2] y) {{ y = Sum ({', '.join(names)}) }}"))
    notes = []
    user.will(lambda dialog: (notes.extend(each.text() for each in dialog.findChildren(QLabel)), accept(dialog)))
    user.command("Make the Batch Dynamic")
    report_of(user)
    assert any("first 100 of 150 inputs" in note for note in notes)
    assert {value.type.shape for value in document.graph.inputs} == {("batch", 2)}
