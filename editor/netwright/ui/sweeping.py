"""Collecting garbage at moments when the user will not feel it.

A collection holds the window until it is done, on whichever thread it runs. So start-up turns Python's own schedule
off, and each model is frozen out of the collector's sight once it is loaded.
"""

import gc

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from netwright.ui.tasks import running_tasks

_PAUSE = 600  # ms; also lets the panels' old pages and the abandoned workers drop a closed model
_WORTH_COLLECTING = 10_000  # new objects
_OLD_EVERY = 10  # collections
_INPUT = frozenset({QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Wheel})


class Sweeper(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._whole_sweeps_due = 0
        self._timer = QTimer(self, interval=_PAUSE)
        self._timer.timeout.connect(self._sweep)
        self._timer.start()

    def free_closed_model(self) -> None:
        """A model is full of cycles, so only a collection of everything frees it."""
        self._whole_sweeps_due = 2  # Qt lets go of some of it only while the first frees its own objects
        self._timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            self._timer.start()
        return False

    def _sweep(self) -> None:
        if handle := self._window.windowHandle():  # it has none before it is shown; installing twice does no harm
            handle.installEventFilter(self)
        new, _, collections = gc.get_count()
        if self._whole_sweeps_due:
            self._whole_sweeps_due -= 1
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        elif new >= _WORTH_COLLECTING and not _is_engaged():
            gc.collect(2 if collections >= _OLD_EVERY else 1)


def _is_engaged() -> bool:
    return bool(running_tasks() or QApplication.activeModalWidget() or QApplication.activePopupWidget())
