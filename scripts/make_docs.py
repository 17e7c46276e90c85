"""Write the manual's pictures and its table of shortcuts, by working the real window: python -m scripts.make_docs"""

import os
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import onnx
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from netwright.paths import SAMPLE_MODEL
from netwright.ui import theme
from netwright.ui.jobs.report import ReportDialog
from netwright.ui.tasks import running_tasks, stop_all_tasks
from tests.benchmarks.make_llm import Decoder
from tests.ui.shortcuts import DOC, with_current_tables
from tests.ui.user import CTRL, User, wait

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"


def picture(user, name):
    user.examined()
    wait(lambda: not user.tab.minimap.lagging)
    user.window.grab().toImage().save(str(PICTURES / f"{name}.png"))


def open_group(user, title):
    user.double_click(user.diagram.contents.subjects[user.titles().index(title)])


def decoder(user, folder):
    onnx.save(Decoder(64, None).build(80), folder / "decoder.onnx")
    user.open(folder / "decoder.onnx")
    open_group(user, "layers ×80")
    picture(user, "groups")
    user.press("Ctrl+Shift+H")
    user.tab.browser.reveal([user.node("Transpose", 3)])
    user.settle()
    picture(user, "window")
    user.press("Ctrl+W")


def edits(user, folder):
    (folder / "sample.onnx").write_bytes(SAMPLE_MODEL.read_bytes())
    document = user.open(folder / "sample.onnx")
    user.click(document.value("image"))
    user.add("Sub")
    user.fill("B", "127.5")
    user.add("Div")
    user.fill("B", "255")
    user.press("Ctrl+2")
    picture(user, "preprocessing")
    document.history.go_to(0)
    user.press("Ctrl+2", "F")
    user.click(user.node("MaxPool"))
    user.click(user.node("LeakyRelu"), CTRL)
    user.press("O", "F")
    user.click(document.value("scores"))
    user.press("Del")
    user.command("remove unused")
    user.press("Ctrl+L", "F")
    picture(user, "cut")
    user.command("dark")
    user.press("Ctrl+4", "Home")
    user.click(user.node("Conv"))
    wait(lambda: not running_tasks())
    picture(user, "weights")


def deployment(user, folder):
    user.command("light")
    user.will("Discard")
    user.press("Ctrl+W")
    user.open(folder / "sample.onnx")
    user.will_type()
    user.command("Convert to Float16")
    wait(lambda: user.tab.findChild(ReportDialog))
    user.tab.findChild(ReportDialog).close()
    user.settle()
    user.will_type()
    user.press("Ctrl+F5")
    user.forget_answers()
    wait(lambda: not running_tasks())
    user.press("F6", "Home")
    picture(user, "compare")


if __name__ == "__main__":
    application = QApplication([])
    theme.apply("light")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_DATA_HOME"] = scratch
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        user = User()
        user.window.resize(1360, 840)
        DOC.write_text(with_current_tables(user.window), "utf-8")
        decoder(user, Path(scratch))
        edits(user, Path(scratch))
        deployment(user, Path(scratch))
        user.leave()
        stop_all_tasks()
