"""Opening, saving, exporting and closing, with the questions that go with them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from netwright import api, codecs
from netwright.errors import CancelledError, Error
from netwright.graph import Model
from netwright.paths import SAMPLE_MODEL
from netwright.progress import Progress, portion
from netwright.text import quoted
from netwright.ui import dialogs, theme
from netwright.ui.diagram.view import View, draw
from netwright.ui.sweeping import Sweeper
from netwright.ui.tab import ModelSource, ModelTab, Opening
from netwright.ui.tasks import run_task

if TYPE_CHECKING:
    from netwright.recovery import Journal
    from netwright.ui.safety.guard import Guard
    from netwright.ui.safety.saving import Saving
    from netwright.ui.window import MainWindow

_PICTURES = {".svg": "SVG", ".png": "PNG", ".pdf": "PDF"}


def _nothing() -> None:
    pass


class Files(QObject):
    open_failed = Signal(object)
    recent_changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._guard: Guard | None = None
        self._sweeper = Sweeper(window)
        self._pictured = QTimer(self, singleShot=True, interval=0)

    def start(self) -> None:
        """What follows the start of the application. The rest waits for the first picture, if one is on its way."""
        self.open_failed.connect(self._window.report)
        sys.excepthook = lambda kind, error, trace: self._report_fault(error)
        self._pictured.timeout.connect(self._start_guard)
        if all(tab.ready for tab in self._window.model_tabs()):
            self._pictured.start()

    def _report_fault(self, error: BaseException) -> None:
        from netwright.ui.safety.faults import report_fault

        report_fault(self._window, error)

    def _start_guard(self) -> None:
        if self._guard is None:
            from netwright.ui.safety.guard import Guard

            self._guard = Guard(self._window)

    def recover(self) -> None:
        """Offer what was left for later."""
        if self._guard:
            self._guard.offer_recovery(asked_for=True)

    def folder(self) -> Path:
        """Where a file dialog starts."""
        tab = self._window.tab
        known = [tab.path] if tab and tab.path else self._window.settings.recent_files()
        return known[0].parent if known else Path.cwd()

    def choose_and_open(self) -> None:
        for path in dialogs.choose_files(self._window, "Open a model", self.folder(), codecs.file_filter()):
            self.open(path)

    def open_sample(self) -> None:
        """From bytes, so that Save cannot overwrite the bundled file."""
        self.open(api.load(SAMPLE_MODEL.read_bytes()), title="Sample")

    def open(
        self, source: ModelSource, title: str = "Untitled", on_failure: Callable[[Error], None] | None = None
    ) -> ModelTab:
        """`on_failure` hears of an error or of Cancel, in place of the user."""
        window = self._window
        for tab in window.model_tabs():
            is_open = isinstance(source, Path) and tab.path == source.absolute()
            if is_open and not (tab.ready and tab.document.origin.changed_on_disk):
                window.tabs.setCurrentWidget(tab)
                return tab
        flat, horizontal = window.flat or None, window.settings.preferences.horizontal
        tab = self.make_tab(source, title, lambda model: View(model.graph, flat, horizontal))
        tab.loaded.connect(lambda: self._welcome(tab))
        tab.load_failed.connect(lambda error: window.remove_tab(tab))
        tab.load_failed.connect(on_failure or self._report_failure)
        tab.canvas.drawn.connect(self._pictured.start)
        tab.closing.connect(self._pictured.start)
        window.add_tab(tab)
        return tab

    def make_tab(
        self,
        source: ModelSource,
        title: str,
        view_of: Callable[[Model], View],
        edit: Callable[[api.Document, Progress], None] | None = None,
    ) -> ModelTab:
        """One that is not in the window yet. `edit` changes the model before it is drawn."""
        guard = self._guard

        def prepare(document: api.Document, progress: Progress) -> Journal | None:
            if edit:
                edit(document, progress)
            return guard.journal_for(document, title) if guard else None

        tab = ModelTab(Opening(source, title, prepare, view_of), self._window.settings.preferences)
        tab.closing.connect(self._sweeper.free_closed_model)
        tab.saved.connect(lambda: self._note_recent(tab))
        return tab

    def replace(self, old: ModelTab, new: ModelTab) -> None:
        """Put `new`, which is ready, in the place of `old`. The keyboard stays with whatever else has it."""
        window, focused = self._window, self._window.focusWidget()
        current = new if window.tab is old else window.tab
        window.add_tab(new)
        window.tabs.tabBar().moveTab(window.tabs.indexOf(new), window.tabs.indexOf(old))
        self._welcome(new)
        window.remove_tab(old)
        assert current
        window.tabs.setCurrentWidget(current)
        if focused and focused.isVisible():
            focused.setFocus()

    def _welcome(self, tab: ModelTab) -> None:
        self._note_recent(tab)
        if self._guard:
            self._guard.protect(tab)

    def _note_recent(self, tab: ModelTab) -> None:
        if tab.path:
            self._window.settings.add_recent_file(tab.path)
            self.recent_changed.emit()

    def clear_recent(self) -> None:
        self._window.settings.clear_recent_files()
        self.recent_changed.emit()

    def _report_failure(self, error: Error) -> None:
        if not isinstance(error, CancelledError):
            self.open_failed.emit(error)

    def save(self, tab: ModelTab, then: Callable[[], object] = _nothing) -> None:
        """`then` follows only a save that succeeded."""
        self.saving(tab, then).in_place()

    def saving(self, tab: ModelTab, then: Callable[[], object] = _nothing, external_data: bool | None = None) -> Saving:
        from netwright.ui.safety.saving import Saving

        return Saving(self._window, tab, then, external_data)

    def commit_typing(self, tab: ModelTab) -> bool:
        """Make an edit of what is typed in the inspector. False if it is refused."""
        return tab is not self._window.tab or not tab.editable or self._window.panels.inspector.commit_pending()

    def close(self, tab: ModelTab) -> None:
        if self.may_discard(tab, lambda: self.close(tab)):
            self._window.remove_tab(tab)

    def may_discard(self, tab: ModelTab, retry: Callable[[], object]) -> bool:
        """Whether `tab` can go now. If the user has it saved first, `retry` follows the save."""
        window = self._window
        self.commit_typing(tab)
        if not (tab.modified or tab.saving):
            return True
        window.tabs.setCurrentWidget(tab)
        if tab.saving:
            window.say("The model is being saved. Wait for that, or cancel it.")
            return False
        answer = dialogs.ask(window, f"Save the changes to {quoted(tab.name)}?", "Save", "Discard")
        if answer == "Save":
            self.save(tab, retry)
        return answer == "Discard"

    def export_picture(self, tab: ModelTab, selection_only: bool) -> None:
        from netwright.ui.canvas.export import export

        suggestion = self.folder() / Path(tab.name).stem
        path = dialogs.choose_destination(self._window, "Export a picture", suggestion, _PICTURES)
        if path is None:
            return
        model, browser, types, colors = tab.document.model, tab.browser, tab.examiner.types, theme.current()
        part = replace(browser.view, only=frozenset(tab.selected_nodes())) if selection_only else None
        whole, faces = browser.diagram, browser.faces

        def work(progress: Progress) -> None:
            diagram = draw(model, part, faces, None, portion(progress, 0, 0.3))[1] if part else whole
            export(diagram, path, colors, types, portion(progress, 0.3, 1))

        task = run_task(tab, work, lambda _: self._window.say(f"Exported {quoted(path.name)}."), self._window.report)
        tab.busy_card.watch(task, f"Exporting {quoted(path.name)}…")
