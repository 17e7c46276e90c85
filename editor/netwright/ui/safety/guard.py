"""Giving each tab a journal and a watcher."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QObject, QStandardPaths

from netwright.api import Document
from netwright.recovery import Journal
from netwright.ui.safety.offer import Offer
from netwright.ui.safety.watching import Watcher
from netwright.ui.tab import ModelTab

if TYPE_CHECKING:
    from netwright.ui.window import MainWindow


def journal_folder() -> Path:
    state = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericStateLocation)
    return Path(state, "netwright", "recovery")


class Guard(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._folder = journal_folder()
        application = QCoreApplication.instance()
        assert application
        application.aboutToQuit.connect(self._end)
        for tab in window.model_tabs():
            if tab.ready:
                self.protect(tab)
        self.offer_recovery(asked_for=False)

    def offer_recovery(self, asked_for: bool) -> None:
        Offer(self._window, self._folder, asked_for)

    def journal_for(self, document: Document, title: str) -> Journal:
        """On any thread."""
        return Journal(document, self._folder, title)

    def protect(self, tab: ModelTab) -> None:
        tab.journal = tab.journal or self.journal_for(tab.document, tab.name)
        tab.journal.start(tab.unprotected.emit)
        Watcher(self._window, tab)

    def _end(self) -> None:
        """The window closes only once each model is saved or discarded. Any other end is as good as a crash."""
        if not self._window.isVisible():
            for tab in self._window.model_tabs():
                if tab.journal:
                    tab.journal.close()
                    tab.journal = None
