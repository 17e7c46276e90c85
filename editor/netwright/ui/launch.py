"""Starting the application."""

from __future__ import annotations

import builtins
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from netwright.errors import Error
from netwright.paths import RESOURCES
from netwright.ui import system
from netwright.ui.slim_networkx import import_slim_networkx

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from netwright.ui.window import MainWindow


def run_window(paths: Sequence[Path], flat: bool, screenshot: Path | None) -> int:
    if obstacle := system.obstacle(window=True):
        raise Error(obstacle)
    application, window = start_application(paths, flat, remember=screenshot is None)

    from netwright.ui.tasks import stop_all_tasks

    try:
        if screenshot:
            _take_screenshot(window, screenshot)
            stop_all_tasks()
            os._exit(0)  # nothing is left to write, and taking Qt and a large model apart would only cost time
        window.files.start()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        return application.exec()
    finally:
        stop_all_tasks()


def start_application(paths: Sequence[Path], flat: bool, remember: bool) -> tuple[QApplication, MainWindow]:
    """Show the window, with the models on their way."""
    gc.disable()  # for good; see `sweeping`
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a pool that the window never uses
    sys.setswitchinterval(0.0002)  # the window waits this long for a worker, at each call into Qt
    import_slim_networkx()
    _import_qt()

    from PySide6.QtGui import QIcon

    from netwright.ui import theme
    from netwright.ui.desktop import Application
    from netwright.ui.settings import Settings
    from netwright.ui.window import MainWindow

    application = Application(["netwright"])
    application.setDesktopFileName("netwright")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "netwright.svg")))
    settings = Settings(remember)
    theme.apply(settings.preferences.theme)
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(settings.preferences.theme))
    window = MainWindow(settings, flat)
    gc.freeze()
    for path in paths:
        window.files.open(path)
    application.open_files_with(window.files.open)
    window.show()
    return application, window


def _import_qt() -> None:
    """Without PySide's import hook, which reads the source of every later module for a feature that we do not use."""
    plain_import = builtins.__import__
    importlib.import_module("PySide6.QtCore")
    builtins.__import__ = plain_import


def _take_screenshot(window: MainWindow, path: Path) -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    from netwright.codecs.atomic import replacing
    from netwright.ui.png_encoding import encode_png

    loop, failures = QEventLoop(), list[Error]()
    window.files.open_failed.connect(failures.append)
    window.files.open_failed.connect(loop.quit)
    if window.tab:
        window.tab.canvas.drawn.connect(loop.quit)
    else:
        QTimer.singleShot(0, loop.quit)
    loop.exec()
    if failures:
        raise failures[0]
    with replacing(path) as file:
        file.write(encode_png(window.grab().toImage()))
