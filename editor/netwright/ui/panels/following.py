"""The base of panels that keep up with a document, but only while they can be seen."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from netwright.api import Document, collector_paused
from netwright.errors import Error
from netwright.graph import Type, Value
from netwright.progress import Progress
from netwright.ui.tasks import Task, run_task

_SETTLING = 100  # ms; the canvas repaints first after an edit, and a burst of edits costs one refresh


class Subscription:
    """Calls `on_edit` after each edit of one document at a time, for as long as `owner` lives."""

    def __init__(self, owner: QObject, on_edit: Callable[[], None]) -> None:
        self.document: Document | None = None
        self._on_edit = on_edit
        owner.destroyed.connect(lambda: self.follow(None))

    def follow(self, document: Document | None) -> None:
        if self.document:
            self.document.history.unsubscribe(self._hear)
        self.document = document
        if document:
            document.history.subscribe(self._hear)

    def _hear(self, primitives: Sequence[object]) -> None:
        self._on_edit()


class FollowingPanel(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document: Document | None = None
        self._types: Mapping[Value, Type] = {}
        self._stale = True
        self._task: Task | None = None
        self._subscription = Subscription(self, self._edited)
        self._timer = QTimer(self, singleShot=True, interval=_SETTLING)
        self._timer.timeout.connect(self._catch_up)

    @property
    def busy(self) -> bool:
        """Whether what is shown is about to change."""
        return self._timer.isActive() or (self._task is not None and self._task.running)

    def show_document(self, document: Document | None) -> None:
        """Follow `document` and its edits. The inferred types of the one before are dropped."""
        if document is self._document:
            return
        self._subscription.follow(document)
        self._document, self._types = document, {}
        self._clear()
        self._outdate()
        self._catch_up()

    def set_inferred_types(self, types: Mapping[Value, Type]) -> None:
        self._types = types
        self._outdate()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _clear(self) -> None:
        """Let go of everything from the document that was shown."""
        raise NotImplementedError

    def _refresh(self) -> None:
        """Show the document as it is now."""
        raise NotImplementedError

    def _edited(self) -> None:
        self._outdate()

    def _outdate(self) -> None:
        self._abandon()
        self._stale = True
        if self.isVisible():
            self._timer.start()

    def _catch_up(self) -> None:
        self._timer.stop()
        if self._stale and self.isVisible():
            self._stale = False
            self._refresh()

    def _start(
        self, work: Callable[[Progress], Any], on_done: Callable[[Any], None], on_error: Callable[[Error], None]
    ) -> None:
        """Run `work` in place of any before it. An edit abandons it."""
        self._abandon()
        self._task = run_task(self, collector_paused()(work), on_done, on_error)

    def _abandon(self) -> None:
        if self._task:
            self._task.abandon()
            self._task = None
