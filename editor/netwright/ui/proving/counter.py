"""Keeps the colourings that need no run up to date, off the window's thread."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, QTimer

from netwright.api import collector_paused
from netwright.errors import Error
from netwright.graph import Model
from netwright.progress import Progress
from netwright.ui.proving import amounts
from netwright.ui.proving.colours import Amounts, Colours
from netwright.ui.tasks import Task, run_task

COUNTED = "weights", "macs"
_SETTLING = 150  # ms


class Counter(QObject):
    def __init__(
        self, colours: Colours, model: Model, sizes: Callable[[], Mapping[str, int]], report: Callable[[Error], None]
    ) -> None:
        super().__init__(colours)
        self._colours, self._model, self._sizes, self._report = colours, model, sizes, report
        self._task: Task | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._count)

    def start(self, mode: str, after_edit: bool = False) -> None:
        """After an edit it waits for a moment, since more may follow."""
        self._colours.mode = mode
        if self._task:
            self._task.abandon()
        self._timer.start(_SETTLING if after_edit else 0)

    def restart(self) -> None:
        """If it is at work."""
        if self._task and self._task.running:
            self.start(self._colours.mode)

    def _count(self) -> None:
        mode = self._colours.mode

        @collector_paused()
        def work(progress: Progress) -> Amounts:
            if mode == "weights":
                return amounts.weight_sizes(self._model, progress)
            return amounts.multiply_accumulates(self._model, self._sizes(), progress)

        def done(found: Amounts) -> None:
            if self._colours.mode == mode:
                self._colours.show_amounts(mode, found)

        def failed(error: Error) -> None:
            if self._colours.mode == mode:
                self._colours.clear()
                self._report(error)

        if mode in COUNTED:
            self._task = run_task(self, work, done, failed)
