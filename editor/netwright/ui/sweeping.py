"""Giving back the memory of closed models, at a moment when the user will not feel it."""

import gc

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

_PAUSE = 600  # ms; also lets the panels' old pages and the abandoned workers drop the model
_INPUT = frozenset({QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Wheel})


class Sweeper(QObject):
    """A model is full of cycles, so only a whole collection frees it, and that holds the window until it is done."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._sweeps_left = 0
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._sweep)

    def sweep_at_next_pause(self) -> None:
        self._sweeps_left = 2  # Qt lets go of some of it only while the first frees its own objects
        self._window.windowHandle().installEventFilter(self)
        self._timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            self._timer.start()
        return False

    def _sweep(self) -> None:
        gc.unfreeze()  # each model is frozen out of the collector's sight once it is loaded
        gc.collect()
        gc.freeze()
        self._sweeps_left -= 1
        if self._sweeps_left:
            self._timer.start()
        else:
            self._window.windowHandle().removeEventFilter(self)
