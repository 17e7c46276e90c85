"""Edits are made long by holding them part of the way, until the test has had its turn."""

import threading

import pytest
from onnx import helper
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

import netwright
from netwright.errors import CancelledError, EditError
from netwright.ui.editing import long_edit
from tests.models import floats, make_model
from tests.ui.user import LEFT, wait

COUNT = 600


def chain():
    nodes = [helper.make_node("Elu", [f"v{at}"], [f"v{at + 1}"]) for at in range(COUNT)]
    return netwright.load(make_model(nodes, [floats("v0", [2])], [floats(f"v{COUNT}", [2])]).SerializeToString())


@pytest.fixture
def model(user):
    document = user.open(chain())
    user.canvas.select(document.graph.nodes[1:-1])
    return document


@pytest.fixture
def midway(user, monkeypatch):
    """Have a function called with the dialog, in the middle of the next edit."""

    def arrange(act):
        reached, released, report = threading.Event(), threading.Event(), long_edit._Wait.progress

        def progress(self, done):
            while done > 0 and not released.wait(0.001):
                reached.set()
                report(self, done)
            report(self, done)

        def look():
            if reached.is_set() and (dialog := QApplication.activeModalWidget()):
                timer.stop()
                try:
                    act(dialog)
                finally:
                    released.set()

        monkeypatch.setattr(long_edit, "MOMENT", 0)
        monkeypatch.setattr(long_edit, "PATIENCE", 0)
        monkeypatch.setattr(long_edit._Wait, "progress", progress)
        user._watch.stop()
        timer = QTimer(user, interval=1)
        timer.timeout.connect(look)
        timer.start()
        return released

    return arrange


def cancel(dialog):
    QTest.mouseClick(dialog.findChild(QPushButton), LEFT)


def set_alpha(user):
    user.fill("alpha", "0.5")


def paste(user):
    user.press("Ctrl+C", "Ctrl+V")


def change_operator(user):
    user.press("C")
    user.type("Relu")


@pytest.mark.parametrize(
    "gesture",
    [set_alpha, paste, change_operator, lambda user: user.press("Ctrl+D"), lambda user: user.press("Shift+Backspace")],
)
def test_cancel_takes_all_of_an_edit_back(user, model, midway, gesture):
    before, released = model.dump(), midway(cancel)
    user.canvas.setFocus()
    gesture(user)
    wait(released.is_set)
    user.settle()
    user.examined()
    assert (model.dump(), model.history.steps) == (before, [])
    assert user.window.panels.updatesEnabled()
    assert user.window.panels.inspector.commit_pending()
    assert not model.history.steps


def test_cancelled_undo_stays_where_it_was(user, model, midway):
    model.set_attribute(model.graph.nodes, "alpha", 0.5)
    edited, released = model.dump(), midway(lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Escape))
    user.press("Ctrl+Z")
    assert released.is_set()
    assert (model.dump(), model.history.position) == (edited, 1)
    model.undo()
    assert model.dump() == chain().dump()


def test_a_recipe_is_cancelled_in_the_middle_of_its_one_step(user, model, midway, tmp_path):
    edited, labels = chain(), []
    edited.set_attribute(edited.graph.nodes, "alpha", 0.5)
    edited.save_recipe(tmp_path / "edits.json")
    midway(lambda dialog: (labels.append(dialog.label.text()), cancel(dialog)))
    with pytest.raises(CancelledError):
        model.apply_recipe(tmp_path / "edits.json")
    assert labels == ["Apply “edits.json”…"]
    assert model.dump() == chain().dump()


def test_nothing_gets_at_a_half_edited_model(user, model, midway):
    timer, seen = QTimer(user.tab, singleShot=True), []
    timer.timeout.connect(lambda: seen.append(model.history.position))

    def meddle(dialog):
        timer.start(0)
        QApplication.processEvents()
        assert not user.window.close()
        with pytest.raises(EditError, match="under way"):
            model.rename("v0", "x")
        with pytest.raises(EditError, match="under way"):
            model.history.go_to(0)
        seen.append("meddled")

    midway(meddle)
    model.set_attribute(model.graph.nodes, "alpha", 0.5)
    wait(lambda: len(seen) == 2)
    assert seen == ["meddled", 1]
    assert all(node.attribute("alpha").value == 0.5 for node in model.graph.nodes)
    assert user.window.isVisible()
