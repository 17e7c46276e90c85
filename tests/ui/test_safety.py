"""Saving, crashes and changed files, in the window."""

import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

import netwright
from netwright.codecs.onnx import saving
from netwright.ui.notice import Notice
from netwright.ui.safety import guard, watching
from tests.codecs.test_saving import EXPECTED, X, files
from tests.models import odd, run, save_external, weighty
from tests.ui.user import LEFT, wait


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "journal_folder", lambda: tmp_path / "state" / "netwright" / "recovery")
    monkeypatch.setattr(watching, "INTERVAL", 15)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    return guard.journal_folder()


def start(user):
    hook = sys.excepthook
    user.window.files.open_failed.disconnect()
    user.window.files.start()
    sys.excepthook = hook  # faults fail the test
    wait(lambda: user.window.findChild(guard.Guard))


@pytest.fixture
def model(user, tmp_path):
    onnx.save(weighty(), tmp_path / "m.onnx")
    start(user)
    return user.open(tmp_path / "m.onnx")


def notice(user):
    return next((each for each in user.tab.findChildren(Notice) if each.isVisible()), None)


def choose(user, text):
    wait(lambda: notice(user))
    QTest.mouseClick(next(each for each in notice(user).findChildren(QPushButton) if each.text() == text), LEFT)


def replaced(user, old):
    wait(lambda: user.document is not old)
    user.settle()
    return user.document


def longer(seed=1):
    """`weighty` with a node in front, which moves all the others."""
    model = weighty(seed)
    model.graph.node[0].input[0] = "same"
    model.graph.node.insert(0, helper.make_node("Identity", ["x"], ["same"], "front"))
    return model


def test_with_no_edits_a_new_export_is_shown_in_the_same_place(user, model, tmp_path):
    user.click(user.node("Sum"))
    user.press("Ctrl+=")
    before = user.where(user.node("Sum")), user.canvas.camera.scale
    onnx.save(longer(), model.path)
    assert replaced(user, model).tensor("w").tobytes() == longer().graph.initializer[0].raw_data
    assert (user.where(user.node("Sum")), user.canvas.camera.scale) == before
    assert user.selected is user.node("Sum")
    assert len(user.window.model_tabs()) == 1


def test_a_file_that_is_half_written_leaves_the_old_model_until_it_is_whole(user, model):
    data = longer().SerializeToString()
    model.path.write_bytes(data[:5000])
    wait(lambda: notice(user))
    assert "cut short" in notice(user).text
    assert user.document is model
    model.path.write_bytes(data)
    assert replaced(user, model).graph.nodes[0].name == "front"
    assert not notice(user)


@pytest.mark.parametrize("saved", [False, True])
def test_edits_are_replayed_on_a_new_export_when_the_user_says_so(user, model, saved):
    model.rename("x", "renamed")
    if saved:
        user.press("Ctrl+S")
    onnx.save(longer(), model.path)
    choose(user, "Replay My Edits")
    assert replaced(user, model).modified
    user.press("Ctrl+S")
    assert np.array_equal(run(model.path, renamed=X)[0], run(weighty(seed=1), x=X)[0])


def test_edits_that_do_not_fit_stay_and_save_asks_before_overwriting(user, model):
    model.rename(model.node("constant"), "renamed")
    shutil.copy(odd("functions"), model.path)
    choose(user, "Replay My Edits")
    wait(lambda: "does not fit" in notice(user).text)
    assert user.document is model
    user.will("Cancel")
    user.press("Ctrl+S")
    assert "changed by another program" in user.messages[-1]
    assert model.path.read_bytes() == odd("functions").read_bytes()
    choose(user, "Discard My Edits")
    assert replaced(user, model).model.functions


def test_a_missing_data_file_is_named_until_it_arrives(user, tmp_path):
    path = save_external(weighty(), tmp_path / "from" / "m.onnx")
    (path.parent / "weights.bin").rename(tmp_path / "away")
    start(user)
    old = user.open(path)
    assert "weights.bin" in notice(user).text
    (tmp_path / "away").rename(path.parent / "weights.bin")
    assert np.array_equal(run(replaced(user, old).dump(), x=X)[0], EXPECTED)
    assert not notice(user)


def test_save_in_a_download_cache_leads_to_save_as(user, tmp_path):
    cache = tmp_path / "models--someone--model"
    (cache / "snapshots").mkdir(parents=True)
    onnx.save(weighty(), cache / "blob")
    (cache / "snapshots" / "m.onnx").symlink_to(cache / "blob")
    before = files(cache)
    user.open(cache / "snapshots" / "m.onnx").rename("x", "renamed")
    user.will(tmp_path / "mine.onnx")
    user.press("Ctrl+S")
    assert files(cache) == before
    assert np.array_equal(run(tmp_path / "mine.onnx", renamed=X)[0], EXPECTED)


def test_converting_from_the_menu(user, model, tmp_path):
    user.will(tmp_path / "out.onnx")
    user.command("Save with External Data")
    assert model.origin.data_files == ["out.onnx.data"]
    user.will(tmp_path / "in.onnx")
    user.command("Save as One File")
    assert (tmp_path / "in.onnx").read_bytes() == (tmp_path / "m.onnx").read_bytes()
    assert not user.messages


def test_the_user_is_told_when_a_model_outgrows_one_file(user, model, monkeypatch):
    monkeypatch.setattr(saving, "MAX_FILE_SIZE", 10_000)
    user.press("Ctrl+S")
    assert "m.onnx.data" in user.messages[-1]


def test_an_export_that_loses_something_asks_first(user, tmp_path):
    user.open(odd("unknown_fields"))
    user.will(tmp_path / "m.json")
    user.will("Export Anyway")
    user.window.menus.action("Export as Text").trigger()
    wait(lambda: (tmp_path / "m.json").exists() and not user.tab.saving)
    assert "would lose fields" in user.messages[-1]
    assert user.document.path == odd("unknown_fields")


@pytest.mark.parametrize(("keys", "answer"), [("Ctrl+W", "Discard"), ("Ctrl+S", None)])
def test_a_journal_goes_with_the_unsaved_edits(user, model, journals, keys, answer):
    model.rename("x", "renamed")
    assert user.tab.journal.flush()
    assert files(journals)
    if answer:
        user.will(answer)
    user.press(keys)
    wait(lambda: not list(journals.iterdir()))


_EDIT_AND_DIE = """
import os, sys
from pathlib import Path
from netwright.ui.launch import start_application
application, window = start_application([Path(sys.argv[1])], False, False)
from tests.ui.user import wait
first = window.tab
first.canvas.drawn.connect(lambda: print([name for name in sys.modules if "recovery" in name or "safety" in name]))
window.files.start()
second = window.files.open(__import__("netwright").new())
window.tabs.setCurrentWidget(first)
wait(lambda: first.journal and second.journal)
first.document.rename("x", "renamed")
second.document.add_input("fresh", "float32", [1])
assert first.journal.flush() and second.journal.flush()
sys.stdout.flush()
os.kill(os.getpid(), 9)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the folder is set as on Linux")
def test_after_a_kill_every_tab_is_offered_back_now_or_later(user, tmp_path, journals):
    onnx.save(weighty(), path := tmp_path / "m.onnx")
    homes = dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(tmp_path / "state"))
    killed = subprocess.run([sys.executable, "-c", _EDIT_AND_DIE, path], env=os.environ | homes, capture_output=True)
    assert (killed.returncode, killed.stdout.split()[0]) == (-9, b"[]"), killed.stderr
    left = files(journals)
    user.open(path)
    user.will("Later")
    start(user)
    wait(lambda: user.messages)
    user.settle()
    assert "m.onnx" in user.messages[0]
    assert files(journals) == left

    user.will("Restore")
    user.window.menus.action("Recover Unsaved Edits").trigger()
    wait(lambda: not left.keys() & {each.name for each in journals.iterdir()})
    tabs = {tab.name: tab.document for tab in user.window.model_tabs()}
    assert len(user.window.model_tabs()) == len(files(journals)) == 2
    assert tabs["Untitled"].graph.inputs[0].name == "fresh"
    assert np.array_equal(run(tabs["m.onnx"].dump(), renamed=X)[0], EXPECTED)
    tabs["m.onnx"].undo()
    assert not tabs["m.onnx"].modified


@pytest.mark.qt_no_exception_capture
def test_a_fault_can_be_copied_and_the_model_still_saved(user, sample):
    user.window.files.start()

    def copy(box):
        QTest.mouseClick(next(each for each in box.buttons() if each.text() == "Copy Details"), LEFT)

    user.will(copy)
    QTimer.singleShot(0, lambda: {}["<b>absent</b>"])
    wait(lambda: user.messages)
    assert "Traceback" in QApplication.clipboard().text()
    sample.rename("image", "pixels")
    user.settle()
    user.press("Ctrl+S")
    assert netwright.open(sample.path).graph.inputs[0].name == "pixels"
