"""Offering back what a crash left unsaved."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from netwright.errors import CancelledError, Error
from netwright.recovery import Leftover, find_leftovers
from netwright.text import printable, quoted, shorten
from netwright.ui import dialogs
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import run_task

if TYPE_CHECKING:
    from netwright.ui.window import MainWindow

_MOST_LISTED = 12


class Offer(QObject):
    """A journal goes only when the user discards it, or when the restored model has one of its own."""

    def __init__(self, window: MainWindow, folder: Path, asked_for: bool) -> None:
        super().__init__(window)
        self._window = window
        self._asked_for = asked_for
        run_task(self, lambda progress: find_leftovers(folder), self._ask, window.report)

    def _ask(self, leftovers: list[Leftover]) -> None:
        if not leftovers:
            if self._asked_for:
                self._window.say("There are no unsaved edits to recover.")
            return
        lines = [
            f"{shorten(printable(str(each.path or each.title)), 70)}, edited {each.time:%Y-%m-%d %H:%M}"
            for each in leftovers[-_MOST_LISTED:]
        ]
        lines += [f"and {len(leftovers) - _MOST_LISTED} more"] * (len(leftovers) > _MOST_LISTED)
        text = "\n".join(["Netwright ended before the edits to these models were saved:", "", *lines])
        answer = dialogs.ask(self._window, text, "Restore", "Discard", escape="Later")
        for each in leftovers:
            if answer == "Restore":
                self._restore(each)
            elif answer == "Discard":
                each.discard()
            else:
                each.postpone()

    def _restore(self, leftover: Leftover) -> None:
        tab = self._window.files.open(leftover.restore, leftover.title, partial(self._salvage, leftover))
        tab.loaded.connect(lambda: self._hand_over(leftover, tab))
        tab.closing.connect(lambda: leftover.postpone() if tab.loading.running else None)

    def _hand_over(self, leftover: Leftover, tab: ModelTab) -> None:
        for twin in self._window.model_tabs():  # the same file, named at the start
            if tab.path and twin.path == tab.path and not (twin.ready and (twin.saving or twin.document.history.steps)):
                self._window.remove_tab(twin)
        self._window.say(f"Restored the unsaved edits to {tab.name}.")
        journal = tab.journal
        assert journal

        def settle(progress: object) -> None:
            (leftover.discard if journal.flush() else leftover.postpone)()

        run_task(self, settle, lambda _: None, self._window.report)

    def _salvage(self, leftover: Leftover, error: Error) -> None:
        if isinstance(error, CancelledError):
            leftover.postpone()
            return
        text = f"The edits to {quoted(leftover.title)} were not restored. {error}"
        text += "\n\nAs a recipe, they may fit another file."
        answer = dialogs.ask(self._window, text, "Save as Recipe…", "Discard", escape="Later")
        if answer == "Discard":
            leftover.discard()
            return
        suggestion = self._window.files.folder() / f"{Path(leftover.title).stem} edits.json"
        path = answer and dialogs.choose_destination(self._window, "Save the edits", suggestion, {".json": "Recipe"})
        if not path:
            leftover.postpone()
            return

        def saved(_: None) -> None:
            leftover.discard()
            self._window.say(f"Saved the edits as {path.name}.")

        run_task(self, lambda progress: leftover.save_recipe(path), saved, partial(self._salvage, leftover))
