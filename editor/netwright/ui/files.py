"""Opening, saving, exporting and closing, with the questions that go with them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from netwright import api, codecs
from netwright.errors import CancelledError, Error, FileChangedError
from netwright.paths import SAMPLE_MODEL
from netwright.progress import Progress, portion
from netwright.text import counted, quoted
from netwright.ui import dialogs, theme
from netwright.ui.diagram.view import draw
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import run_task

if TYPE_CHECKING:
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

    def start(self) -> None:
        """What follows the start of the application, once its window is up."""
        self.open_failed.connect(self._window.report)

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

    def open(self, source: Path | api.Document, title: str = "Untitled") -> ModelTab:
        window = self._window
        for tab in window.model_tabs():
            is_open = isinstance(source, Path) and tab.path == source.absolute()
            if is_open and not (tab.ready and tab.document.origin.changed_on_disk):
                window.tabs.setCurrentWidget(tab)
                return tab
        tab = ModelTab(source, window.settings.preferences, window.flat, title)
        tab.loaded.connect(lambda: self._note_recent(tab))
        tab.load_failed.connect(lambda error: self._give_up(tab, error))
        window.add_tab(tab)
        return tab

    def _note_recent(self, tab: ModelTab) -> None:
        if tab.path:
            self._window.settings.add_recent_file(tab.path)
            self.recent_changed.emit()

    def clear_recent(self) -> None:
        self._window.settings.clear_recent_files()
        self.recent_changed.emit()

    def _give_up(self, tab: ModelTab, error: Error) -> None:
        self._window.remove_tab(tab)
        if not isinstance(error, CancelledError):
            self.open_failed.emit(error)

    def save(self, tab: ModelTab, then: Callable[[], object] = _nothing) -> None:
        """`then` follows only a save that succeeded."""
        if tab.path is None:
            self.save_as(tab, then)
        elif self._may_save(tab):
            self._write(tab, tab.path, then)

    def save_as(self, tab: ModelTab, then: Callable[[], object] = _nothing) -> None:
        if self._may_save(tab):
            self._choose_and_write(tab, then)

    def _choose_and_write(self, tab: ModelTab, then: Callable[[], object]) -> None:
        codec = codecs.codec(tab.document.model.format)
        suggestion = tab.path or self.folder() / f"{tab.name.lower()}{codec.SUFFIX}"
        if path := dialogs.choose_destination(self._window, "Save as", suggestion, {codec.SUFFIX: codec.TITLE}):
            self._write(tab, path, then)

    def _may_save(self, tab: ModelTab) -> bool:
        if not tab.editable or not self._window.panels.inspector.commit_pending():
            return False
        errors = [problem for problem in tab.examiner.problems or () if problem.severity == "error"]
        if errors and tab.modified:
            question = f"The model has {counted(len(errors), 'error')}, and may not run.\n\n{errors[0].message}"
            return dialogs.ask(self._window, question, "Save Anyway") is not None
        return True

    def _write(self, tab: ModelTab, path: Path, then: Callable[[], object], overwrite: bool = False) -> None:
        document, was_single_file = tab.document, not tab.document.origin.data_files

        def set_saving(saving: bool) -> None:
            tab.saving = saving
            tab.state_changed.emit()

        def saved(_: None) -> None:
            set_saving(False)
            self._note_recent(tab)
            beside = document.origin.data_files
            self._window.say(
                f"Saved {tab.name}" + (f", with its weights in {counted(len(beside), 'data file')}." if beside else ".")
            )
            if beside and was_single_file:
                text = f"The model is too large for one file. Keep it with its weights, in {quoted(beside[0])}."
                dialogs.tell(self._window, text, problem=False)
            then()

        def failed(error: Error) -> None:
            set_saving(False)
            if isinstance(error, CancelledError):
                self._window.say("Nothing was saved.")
            elif not isinstance(error, FileChangedError):
                dialogs.tell(self._window, f"Nothing was saved. {error}")
            elif (answer := dialogs.ask(self._window, str(error), "Save As…", "Overwrite")) == "Overwrite":
                self._write(tab, path, then, overwrite=True)
            elif answer:
                self._choose_and_write(tab, then)

        task = run_task(
            tab, lambda progress: document.save(path, overwrite=overwrite, progress=progress), saved, failed
        )
        tab.busy_card.watch(task, f"Saving {quoted(path.name)}…")
        set_saving(True)

    def close(self, tab: ModelTab) -> None:
        if self.may_discard(tab, lambda: self.close(tab)):
            self._window.remove_tab(tab)

    def may_discard(self, tab: ModelTab, retry: Callable[[], object]) -> bool:
        """Whether `tab` can go now. If the user has it saved first, `retry` follows the save."""
        window = self._window
        if tab is window.tab and tab.editable:
            window.panels.inspector.commit_pending()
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
