"""One piece of background work, with a progress bar and Cancel that appear only if it takes a while."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from netwright.errors import Error
from netwright.progress import Progress
from netwright.ui.busy import ProgressBar
from netwright.ui.forms.labels import Line, Link
from netwright.ui.tasks import Result, Task, run_task

_PATIENCE = 200  # milliseconds


class Activity(QWidget):
    failed = Signal(object)
    """The `Error` that ended the work, which is a `CancelledError` after Cancel."""
    appeared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._task: Task | None = None
        self._label = Line(self, role="muted")
        self._bar = ProgressBar(self)
        self.cancel_button = Link(self, "Cancel", self._cancel)
        self._delay = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._delay.timeout.connect(self.show)
        self._delay.timeout.connect(self.appeared)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 2, 10, 2)
        row.addWidget(self._label)
        row.addWidget(self._bar, 1)
        row.addWidget(self.cancel_button)
        self.hide()

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self, label: str, work: Callable[[Progress], Result], on_done: Callable[[Result], None]) -> None:
        """In place of any work that is under way."""

        def finish(result: Any) -> None:
            self.stop()
            on_done(result)

        self.stop()
        self._label.setText(label)
        self._label.setVisible(bool(label))
        self._bar.show_done(0)
        self._task = run_task(self, work, finish, self._fail)
        self._task.progressed.connect(self._bar.show_done)
        self._delay.start()

    def stop(self) -> None:
        if self._task:
            self._task.abandon()
        self._task = None
        self._delay.stop()
        self.hide()

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def _fail(self, error: Error) -> None:
        self.stop()
        self.failed.emit(error)
