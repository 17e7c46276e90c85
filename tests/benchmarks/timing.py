"""Clocks for what runs inside the window's process."""

import time

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication


def wait(done):
    """In a real event loop. QTest's own waiting holds the interpreter, and would starve the workers."""
    loop, poll = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    poll.timeout.connect(lambda: done() and loop.quit())
    poll.start()
    if not done():
        loop.exec()
    poll.stop()


def pause(seconds):
    end = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > end)


def timed(act, done=lambda: True):
    """Milliseconds from `act` to the end of the repaint that shows it."""
    start = time.perf_counter()
    act()
    wait(done)
    QApplication.processEvents()
    return (time.perf_counter() - start) * 1000


class StallWatch(QTimer):
    """The longest time for which the window did not answer."""

    def __init__(self):
        super().__init__(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.longest, self._last = 0, time.perf_counter()
        self.timeout.connect(self._tick)
        self.start()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, (now - self._last) * 1000), now

    def take(self):
        """Milliseconds, since it was last asked."""
        self._tick()
        longest, self.longest = self.longest, 0
        return longest
