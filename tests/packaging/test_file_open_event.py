import subprocess
import sys

# In a process of its own, since the tests' one application is Qt's plain one.
SCRIPT = """
import sys
from PySide6.QtCore import QUrl
from PySide6.QtGui import QFileOpenEvent
from netwright.ui.desktop import Application

application = Application(["netwright"])

def ask(url):
    application.sendEvent(application, QFileOpenEvent(url))

ask(QUrl.fromLocalFile("/models/early #1.onnx"))
ask(QUrl.fromLocalFile("/models/second.onnx"))
print("window")
application.open_files_with(lambda path: print(path.as_posix()))
ask(QUrl("other:thing"))
ask(QUrl.fromLocalFile("/models/late.tflite"))
"""


def test_files_asked_for_before_and_after_the_window_is_up_open_in_order():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed.splitlines() == ["window", "/models/early #1.onnx", "/models/second.onnx", "/models/late.tflite"]
