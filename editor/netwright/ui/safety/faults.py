"""Qt carries on after an exception in a slot. The user should know, and be able to tell us."""

import platform
import sys
import traceback

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton, QWidget

from netwright import __version__
from netwright.text import printable, shorten
from netwright.ui import dialogs

_NAME = "fault"


def report_fault(window: QWidget, error: BaseException) -> None:
    details = f"Netwright {__version__} on {platform.platform()}\n\n{''.join(traceback.format_exception(error))}"
    print("\n".join(map(printable, details.splitlines())), file=sys.stderr)
    if any(each.objectName() == _NAME and each.isVisible() for each in QApplication.topLevelWidgets()):
        return  # a fault in painting would otherwise open one box after another
    text = f"Netwright ran into a fault of its own. Your models are still open.\n\n{shorten(repr(error), 300)}"
    box = dialogs.tell(window, text, details)
    box.setObjectName(_NAME)
    copy = QPushButton("Copy Details", box)
    box.addButton(copy, QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
