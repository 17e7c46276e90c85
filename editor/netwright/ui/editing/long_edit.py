"""Keeping the window alive through an edit, an undo or a redo that turns out to be long.

The work runs on a thread of its own while the window's thread waits for it, so a short edit looks like a plain call.
Past a moment the window handles events while it waits, shielded from all that would read or change the model.
"""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, cast

import shiboken6
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QPushButton, QWidget

from netwright.edits.history import Attendant, Result
from netwright.errors import CancelledError, EditError
from netwright.progress import Progress
from netwright.ui.busy import PATIENCE, ProgressBar, lay_out_progress
from netwright.ui.forms.labels import Line
from netwright.ui.tasks import foreground, results_postponed

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

MOMENT = 0.05
"""Seconds for which an edit may hold the window."""
_FRAME = 0.02  # seconds between turns of the event loop after that

_worker = ThreadPoolExecutor(1, "edit")


def _on_window_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class WindowAttendant(Attendant):
    def __init__(self, tab: ModelTab) -> None:
        self._tab = tab
        self._wait: _Wait | None = None

    @contextmanager
    def attending(self, label: str) -> Iterator[Progress]:
        if under_way := self._wait:
            if under_way.in_events and _on_window_thread():
                raise EditError("Another edit is still under way.")
            under_way.label = under_way.label or label
            yield under_way.progress
            return
        history = self._tab.document.history
        latest, self._wait = history.latest, (new := _Wait(self._tab, label))
        try:
            with new.shields:
                yield new.progress
        finally:
            self._wait = None
            if new.is_long and history.latest is latest:
                history.announce_no_change()
                self._tab.rewired.emit()

    def run(self, work: Callable[[], Result]) -> Result:
        if self._wait is None or not _on_window_thread():
            return work()
        with foreground():
            outcome = _worker.submit(work)
            while not wait([outcome], max(self._wait.due - time.monotonic(), 0)).done:
                self._wait.handle_events()
        return outcome.result()


class _Wait:
    """For one change, from the start of its outermost transaction."""

    def __init__(self, tab: ModelTab, label: str) -> None:
        self._tab = tab
        self._start = time.monotonic()
        self._done = 0.0
        self._dialog: LongEditDialog | None = None
        self.label = label
        self.due = self._start + MOMENT
        """When the window is next to handle its events."""
        self.is_long = False
        self.in_events = False
        self.shields = ExitStack()

    def progress(self, done: float) -> None:
        self._done = max(self._done, done)
        if time.monotonic() >= self.due and _on_window_thread():
            self.handle_events()
        if self._dialog and self._dialog.cancelled:
            raise CancelledError("Cancelled. Nothing was changed.")

    def handle_events(self) -> None:
        """Input is left in the queue until the dialog is there to shut it out."""
        self.in_events = True
        if not self.is_long:
            self.is_long = True
            self.shields.enter_context(_shielded(self._tab))
        if self._dialog is None and time.monotonic() >= self._start + PATIENCE / 1000:
            self._dialog = LongEditDialog(QApplication.activeModalWidget() or self._tab.window(), self.label)
            self.shields.callback(self._dialog.dismiss)
        if self._dialog:
            self._dialog.bar.show_done(self._done)
            QApplication.processEvents()
        else:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.in_events = False
        self.due = time.monotonic() + _FRAME


@contextmanager
def _shielded(tab: ModelTab) -> Iterator[None]:
    """The panels keep the picture that they have, since they word their rows as they paint or are resized."""
    window = cast("MainWindow", tab.window())
    layout, holder = window.layout(), _EventHolder()
    assert layout
    for each in (window, *window.findChildren(QTimer), *window.panels.findChildren(QWidget)):
        each.installEventFilter(holder)
    tab.examiner.stop()
    window.panels.setUpdatesEnabled(False)
    layout.setEnabled(False)
    try:
        with results_postponed():
            yield
    finally:
        shiboken6.delete(holder)
        layout.setEnabled(True)
        layout.invalidate()
        window.panels.setUpdatesEnabled(True)
        gc.freeze()  # as after loading: the collector would stall on all that the edit has made


class _EventHolder(QObject):
    """Keeps the window open, and the rest from timers, which try again, and from paints that were already due."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(watched, QMainWindow):
            return event.type() in (QEvent.Type.Timer, QEvent.Type.Paint)
        if event.type() == QEvent.Type.Close:
            event.ignore()
        return event.type() == QEvent.Type.Close


class LongEditDialog(QDialog):
    """It stays after Cancel, until all has been taken back."""

    def __init__(self, parent: QWidget, label: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Netwright")
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self.cancelled = False
        self.label = Line(self, f"{label or 'Edit'}…")
        self.bar = ProgressBar(self)
        self.bar.setMinimumWidth(300)
        self._button = QPushButton("Cancel", self, autoDefault=False)
        self._button.clicked.connect(self.reject)
        lay_out_progress(self, self.label, self.bar, self._button)
        self.show()

    def reject(self) -> None:
        self.cancelled = True
        self.label.setText("Cancelling…")
        self._button.setEnabled(False)

    def dismiss(self) -> None:
        self.hide()
        self.deleteLater()
