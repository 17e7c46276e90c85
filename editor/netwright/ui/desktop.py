"""Files that the desktop asks us to open. macOS sends them as events, where other systems pass arguments."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """A subclass, since an event filter on the application would take every widget's events through Python."""

    def __init__(self, arguments: list[str]) -> None:
        self._early: list[Path] = []
        self._open: Callable[[Path], object] = self._early.append
        super().__init__(arguments)

    def open_files_with(self, open_file: Callable[[Path], object]) -> None:
        """`open_file` gets the files that were asked for before now, and each later one."""
        self._open = open_file
        while self._early:
            open_file(self._early.pop(0))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.url().isLocalFile():
            self._open(Path(event.url().toLocalFile()))
            return True
        return super().event(event)
