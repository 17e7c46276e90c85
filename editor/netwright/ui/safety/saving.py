"""Saving and exporting a model, with the questions that go with it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from netwright import codecs
from netwright.errors import CancelledError, Error, FileChangedError, LossError
from netwright.progress import Progress
from netwright.text import counted, quoted
from netwright.ui import dialogs
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import run_task

if TYPE_CHECKING:
    from netwright.ui.window import MainWindow


class Saving:
    """One save. `then` follows only if it succeeds. `external_data` is as in `Document.save`."""

    def __init__(
        self, window: MainWindow, tab: ModelTab, then: Callable[[], object], external_data: bool | None = None
    ) -> None:
        self._window = window
        self._tab = tab
        self._then = then
        self._external_data = external_data

    def in_place(self) -> None:
        path = self._tab.path
        if path is None or self._tab.document.origin.is_protected:
            self.elsewhere()
        else:
            self._once_checked(lambda: self.to(path))

    def elsewhere(self) -> None:
        self._once_checked(self._choose_and_save)

    def as_text(self) -> None:
        self._once_checked(self._choose_and_export)

    def _choose_and_export(self) -> None:
        tab = self._tab
        forms = codecs.codec(tab.document.model.format).TEXT_FORMS
        suggestion = self._suggestion(next(iter(forms)))
        if path := dialogs.choose_destination(self._window, "Export as text", suggestion, dict(forms)):
            self._export(path, strict=True)

    def _once_checked(self, proceed: Callable[[], None]) -> None:
        """The problems on show may be those from before the last edit."""
        tab = self._tab

        def checked() -> None:
            tab.saving = False
            tab.state_changed.emit()
            if self._errors_are_accepted():
                proceed()

        if not tab.editable or not self._window.files.commit_typing(tab):
            return
        if tab.modified:
            tab.saving = True
            tab.state_changed.emit()
            tab.examiner.when_current(checked)
        else:
            proceed()

    def _errors_are_accepted(self) -> bool:
        tab = self._tab
        errors = [problem for problem in tab.examiner.problems or () if problem.severity == "error"]
        if errors:
            question = f"The model has {counted(len(errors), 'error')}, and may not run.\n\n{errors[0].message}"
            return dialogs.ask(self._window, question, "Save Anyway") is not None
        return True

    def _suggestion(self, suffix: str) -> Path:
        tab = self._tab
        name = Path(tab.path.name if tab.path else tab.name.lower()).stem + suffix
        if tab.document.origin.is_protected:
            return Path.home() / name
        return (tab.path.parent if tab.path else self._window.files.folder()) / name

    def _choose_and_save(self) -> None:
        origin, codec = self._tab.document.origin, codecs.codec(self._tab.document.model.format)
        title = "Save as (the original is read-only or in a download cache)" if origin.is_protected else "Save as"
        suggestion = self._suggestion(codec.SUFFIX)
        if path := dialogs.choose_destination(self._window, title, suggestion, {codec.SUFFIX: codec.TITLE}):
            self.to(path)

    def to(self, path: Path, overwrite: bool = False) -> None:
        tab = self._tab
        document, journal = tab.document, tab.journal

        def work(progress: Progress) -> None:
            document.save(path, external_data=self._external_data, overwrite=overwrite, progress=progress)
            if journal:
                with document.history.frozen("The model cannot be changed while it is being saved."):
                    journal.follow_save()

        def saved() -> None:
            tab.saved.emit()
            beside = document.origin.data_files
            weights = f", with its weights in {counted(len(beside), 'data file')}" if beside else ""
            self._window.say(f"Saved {tab.name}{weights}.")
            if document.origin.notice:
                dialogs.ask(self._window, document.origin.notice, "OK", escape="")
            self._then()

        def failed(error: Error) -> None:
            others = ["Overwrite"] if isinstance(error, FileChangedError) else []
            answer = dialogs.ask(self._window, f"Nothing was saved. {error}", "Save As…", *others)
            if answer == "Overwrite":
                self.to(path, overwrite=True)
            elif answer:
                self._choose_and_save()

        self._run(f"Saving {quoted(path.name)}…", work, saved, failed)

    def _export(self, path: Path, strict: bool) -> None:
        document, remarks = self._tab.document, list[str]()

        def work(progress: Progress) -> None:
            remarks.extend(document.export(path, strict=strict, progress=progress))

        def exported() -> None:
            self._window.say(f"Exported {quoted(path.name)}.")
            if remarks and strict:
                dialogs.tell(self._window, " ".join(remarks), problem=False)

        def failed(error: Error) -> None:
            if not isinstance(error, LossError):
                dialogs.tell(self._window, f"Nothing was exported. {error}")
            elif dialogs.ask(self._window, str(error), "Export Anyway"):
                self._export(path, strict=False)

        self._run(f"Exporting {quoted(path.name)}…", work, exported, failed)

    def _run(
        self, label: str, work: Callable[[Progress], None], done: Callable[[], None], failed: Callable[[Error], None]
    ) -> None:
        tab = self._tab

        def end(error: Error | None) -> None:
            tab.saving = False
            tab.state_changed.emit()
            if error is None:
                done()
            elif isinstance(error, CancelledError):
                self._window.say("Nothing was saved.")
            else:
                failed(error)

        tab.busy_card.watch(run_task(tab, work, end, end), label)
        tab.saving = True
        tab.state_changed.emit()
