"""Hearing of a document's edits for as long as a widget lives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

if TYPE_CHECKING:
    from netwright.api import Document


class Follower:
    def __init__(self, owner: QObject, on_change: Callable[[], None]) -> None:
        self.document: Document | None = None
        self._on_change = on_change
        owner.destroyed.connect(lambda: self.follow(None))

    def follow(self, document: Document | None) -> None:
        if self.document:
            self.document.history.unsubscribe(self._hear)
        self.document = document
        if document:
            document.history.subscribe(self._hear)

    def _hear(self, primitives: Sequence[object]) -> None:
        self._on_change()
