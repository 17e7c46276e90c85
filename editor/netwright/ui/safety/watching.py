"""Following a model's files when another program writes them."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from netwright.api import Document
from netwright.codecs.atomic import reporting_failure
from netwright.errors import CancelledError, Error, OpenError
from netwright.progress import Progress
from netwright.text import quoted
from netwright.ui.safety.outlook import Outlook
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import run_task

if TYPE_CHECKING:
    from netwright.ui.window import MainWindow

INTERVAL = 600
"""Milliseconds between looks. Files count as written once two looks in a row find them alike."""

_TOPIC = "changed"


class Watcher(QObject):
    """It polls: notifications miss network folders and files that are replaced, and come before the writer is done."""

    def __init__(self, window: MainWindow, tab: ModelTab) -> None:
        super().__init__(tab)
        self._window = window
        self._tab = tab
        self._seen: tuple[object, ...] = ()
        self._answered: tuple[object, ...] = ()
        self._successor: ModelTab | None = None
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        tab.closing.connect(self._stop)

    def _stop(self) -> None:
        self._timer.stop()
        if self._successor:
            self._successor.shut()

    def _look(self) -> None:
        origin = self._tab.document.origin  # on a worker, since a network folder can take its time
        run_task(self, lambda progress: origin.disk_state(), self._consider, self._window.report)

    def _consider(self, state: tuple[object, ...]) -> None:
        settled, self._seen = state == self._seen, state
        self._timer.start()
        if not settled or state == self._answered or self._successor or self._is_occupied():
            return
        self._answered = state
        if not state:
            self._tab.show_notice(_TOPIC, "")
        elif self._has_edits():
            self._offer()
        else:
            self._reload(replay=False)

    def _is_occupied(self) -> bool:
        """A dialog, a menu or some work may be about to act on the tab."""
        working = self._tab.saving or self._tab.busy_card.busy
        return bool(working or QApplication.activeModalWidget() or QApplication.activePopupWidget())

    def _has_edits(self) -> bool:
        """Saved ones count too: the new file has just taken their place."""
        self._window.files.commit_typing(self._tab)
        return bool(self._tab.modified or self._tab.document.history.position)

    def _offer(self, trouble: str = "") -> None:
        tab, files = self._tab, self._window.files
        choices: dict[str, Callable[[], object]] = {
            "Replay My Edits": partial(self._reload, replay=True),
            "Open Beside": lambda: tab.path and files.open(tab.path),
            "Discard My Edits": partial(self._reload, replay=False),
        }
        news = f"{quoted(tab.name)} has changed on disk. You are looking at the old model with your edits."
        tab.show_notice(_TOPIC, f"{news} {trouble}".strip(), choices)

    def _reload(self, replay: bool) -> None:
        """The new model is opened out of sight, so that the old one stays if it cannot be."""
        tab = self._tab
        if self._successor or tab.saving or tab.path is None:
            return
        edits, latest = partial(_replay, tab.document) if replay else None, tab.document.history.latest
        self._successor = new = self._window.files.make_tab(tab.path, tab.name, Outlook(tab).view_of, edits)
        new.loaded.connect(lambda: self._swap(new, latest, replay))
        new.load_failed.connect(self._give_up)
        tab.busy_card.watch(new.loading, f"Reloading {tab.name}…")

    def _swap(self, new: ModelTab, latest: object, replayed: bool) -> None:
        tab, self._successor = self._tab, None
        self._window.files.commit_typing(tab)
        if tab.document.history.latest is not latest or self._is_occupied():
            new.shut()
            self._answered = ()
            return
        outlook = Outlook(tab)
        self._window.files.replace(tab, new)
        outlook.show_in(new)
        self._window.say(f"Reloaded {new.name}{', and replayed your edits on it' if replayed else ''}.")

    def _give_up(self, error: Error) -> None:
        self._stop()
        self._successor = None
        self._timer.start()
        trouble = "" if isinstance(error, CancelledError) else str(error)
        if self._has_edits():
            self._offer(trouble)
        else:
            news = "" if isinstance(error, OpenError) else f"{quoted(self._tab.name)} has changed on disk. "
            text = f"You are looking at the model as it was. {news}{trouble}"
            self._tab.show_notice(_TOPIC, text.strip(), {"Reload": self._ask_again})

    def _ask_again(self) -> None:
        if self._has_edits():
            self._offer()
        else:
            self._reload(replay=False)


def _replay(old: Document, new: Document, progress: Progress) -> None:
    with reporting_failure(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="netwright-") as folder:
        recipe = Path(folder, "your edits")  # the name by which the history and any refusal will speak of them
        old.save_recipe(recipe)
        new.apply_recipe(recipe, progress=progress)
