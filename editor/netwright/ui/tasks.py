"""Work on another thread, reported back on the window's."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from netwright.errors import CancelledError, Error
from netwright.progress import Progress

Result = TypeVar("Result")

_REPORT_EVERY = 0.025  # seconds
_HANDOVER = 0.0005
"""Python never interrupts a thread that lets go of the interpreter and retakes it at once, as many small calls into
Qt or numpy do. Only a sleep gives the window its turn."""
_window_idle = threading.Event()
_window_idle.set()
_running: set[Task] = set()
_postponed: list[Callable[[], None]] | None = None


@contextmanager
def foreground() -> Iterator[None]:
    """Hold the workers back. Qt calls let go of the interpreter, and each would wait its turn to get it back."""
    _window_idle.clear()
    try:
        yield
    finally:
        _window_idle.set()


@contextmanager
def results_postponed() -> Iterator[None]:
    """For an edit that lets events run. No task ends until it is over, and has abandoned those that it outdates."""
    global _postponed
    waiting = _postponed = []
    try:
        yield
    finally:
        _postponed = None
        for deliver in waiting:
            QTimer.singleShot(0, deliver)


class Task(QObject):
    """Made by `run_task`."""

    progressed = Signal(float)
    _ended = Signal(object, object)

    def __init__(
        self, work: Callable[[Progress], Any], on_done: Callable[[Any], None], on_error: Callable[[Error], None]
    ) -> None:
        super().__init__()
        self._callbacks: tuple[Callable[[Any], None], Callable[[Error], None]] | None = on_done, on_error
        self._cancelled = False
        self._next_report = 0.0
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        """Whether a callback is still to come."""
        return self._callbacks is not None

    def cancel(self) -> None:
        """Ask the work to stop. It still ends in one of its callbacks, since it may be too late."""
        self._cancelled = True

    def abandon(self) -> None:
        """Stop the work, and hear no more of it."""
        self._cancelled = True
        self._callbacks = None

    def hurry(self, seconds: float) -> None:
        """Wait that long for the work, and if it ends, call back at once."""
        self._thread.join(seconds)
        if not self._thread.is_alive():
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

    def _progress(self, done: float) -> None:
        if not _window_idle.is_set():
            _window_idle.wait(0.25)
        if self._cancelled:
            raise CancelledError("Cancelled.")
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_EVERY
            self.progressed.emit(done)
            time.sleep(_HANDOVER)

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            result = work(self._progress)
        except Exception as error:
            self._ended.emit(None, error)
        else:
            self._ended.emit(result, None)

    def _deliver(self, result: object, error: Exception | None) -> None:
        if _postponed is not None:
            _postponed.append(lambda: self._deliver(result, error))
            return
        self._thread.join()  # so that this object is not destroyed on that thread
        _running.discard(self)
        self.deleteLater()
        callbacks, self._callbacks = self._callbacks, None
        if callbacks is None:
            return
        on_done, on_error = callbacks
        if error is None:
            on_done(result)
        elif isinstance(error, Error):
            on_error(error)
        else:  # a fault of ours: end the wait, and report it like any other
            on_error(Error(f"An unexpected error stopped the work: {error!r}"))
            sys.excepthook(type(error), error, error.__traceback__)


def run_task(
    owner: QObject,
    work: Callable[[Progress], Result],
    on_done: Callable[[Result], None],
    on_error: Callable[[Error], None],
) -> Task:
    """Start `work`. One callback follows on the window's thread, unless `owner` is destroyed or the task abandoned.

    Connect `progressed` to a slot of a QObject: a lambda would run on the worker's thread.
    """
    task = Task(work, on_done, on_error)
    owner.destroyed.connect(task.abandon)
    _running.add(task)
    task._thread.start()
    return task


def running_tasks() -> int:
    return len(_running)


def stop_all_tasks() -> None:
    """Abandon every task and wait for it, so that none is cut off in the middle of writing a file."""
    for task in _running:
        task.abandon()
    for task in list(_running):
        task._thread.join()
