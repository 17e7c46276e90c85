"""The description and the metadata at the foot of a page."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QVBoxLayout, QWidget

from netwright.graph import Notes
from netwright.ui.forms.boxes import column, dispose, reveal, show_if
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import one_line
from netwright.ui.forms.menus import Command
from netwright.ui.forms.page import ListSection, Page, Section
from netwright.ui.forms.prose import Passage

if TYPE_CHECKING:
    from netwright.ui.forms.note_editors import DocField, Noted

_SURE_TO_FIT = 36


class NotesView:
    """Its sections are built only for notes that are there. The page's menu adds the first.

    `whose` tells them from the notes of another element on the same page.
    """

    def __init__(self, page: Page, element: Noted, whose: str = "") -> None:
        self._page, self._element, self._whose = page, element, whose
        self._read: tuple[Notes | None] | None = None
        self._place = page.add(QWidget(page))
        self._column = column(self._place, 8)
        self._sections: dict[type, _Description | _Metadata] = {}
        page.offers.append(self._commands)

    def refresh(self) -> None:
        if self._read == (self._element.edited_notes,):  # asking for the notes decodes them, and they can be megabytes
            return
        self._read = (self._element.edited_notes,)
        notes = self._element.notes
        for kind, present in (_Description, notes.doc), (_Metadata, notes.metadata):
            if present or kind in self._sections:
                self._section(kind).show_notes(notes)
        show_if(self._place, bool(self._sections))

    def _section(self, kind: type[_Description | _Metadata]) -> _Description | _Metadata:
        if kind not in self._sections:
            self._sections[kind] = kind(self._page, self._element, f"{self._whose} {kind.noun}".strip().capitalize())
            self._column.insertWidget(0 if kind is _Description else -1, self._sections[kind])
        return self._sections[kind]

    def _commands(self) -> list[Command]:
        hindrance, whose = self._page.context.hindrance, f"{self._whose} ".title().lstrip()
        return [
            Command(
                f"Edit {whose}Description", partial(self._start, _Description), hindrance("set_doc", self._element)
            ),
            Command(f"Add {whose}Metadata…", partial(self._start, _Metadata), hindrance("set_metadata", self._element)),
        ]

    def _start(self, kind: type[_Description | _Metadata]) -> None:
        self._place.show()
        self._section(kind).start()


class _Description(Section):
    noun = "description"

    def __init__(self, page: Page, element: Noted, title: str) -> None:
        super().__init__(page, title)
        self._element = element
        self._field: DocField | None = None
        self._passage = Passage(self.content)
        self.body.addWidget(self._passage)
        self.offer("Edit", f"Edit the {title.lower()}", self.start, "set_doc", self._element)

    def show_notes(self, notes: Notes) -> None:
        self._passage.display(notes.doc)
        if self._field:
            self._field.display(notes.doc)
        show_if(self._passage, self._field is None)
        show_if(self, bool(notes.doc or self._field))

    def start(self) -> None:
        from netwright.ui.forms.note_editors import DocField

        if self._field is None:
            self._field = DocField(self.content, self.heading.text(), self.context, self._element)
            self._field.draft.judged.connect(self.report)
            self._field.draft.entered.connect(self._finish)
            self._field.draft.reverted.connect(self._finish)
            self.body.insertWidget(0, self._field)
        self.unfold()
        self.show_notes(self._element.notes)
        self._field.show()
        self._field.setFocus()
        QTimer.singleShot(0, self, lambda: reveal(self))

    def _finish(self) -> None:
        if self._field:
            self.take_focus()
            dispose(self._field)
            self._field = None
            self.show_notes(self._element.notes)


class _Metadata(ListSection):
    """A click on an entry whose value is cut short shows it whole."""

    noun = "metadata"

    def __init__(self, page: Page, element: Noted, title: str) -> None:
        super().__init__(page, title)
        self._element = element
        self.section.offer("+", f"Add {title.lower()}", self.start, "set_metadata", self._element)
        self.section.prompt_closed.connect(lambda: self.show_notes(element.notes))

    def show_notes(self, notes: Notes) -> None:
        self.display(notes.metadata, lambda position: self._entry(*notes.metadata[position]))

    def start(self, old: tuple[str, str] | None = None) -> None:
        from netwright.ui.forms.note_editors import ask_entry

        self.show()
        ask_entry(self.section, self.section.context, self._element, old)

    def _entry(self, key: str, text: str) -> Entry:
        def commands() -> list[Command]:
            return [
                self.section.command("Edit…", partial(self.start, (key, text)), "set_metadata", self._element),
                self.section.command("Remove", partial(self._remove, key, text), "set_metadata", self._element),
            ]

        whole = len(text) <= _SURE_TO_FIT and text.isprintable()
        return Entry(key, text, action=None if whole else lambda: show_text(self, key, text), commands=commands)

    def _remove(self, key: str, text: str) -> None:
        """Where a key is repeated, its other entries stay."""
        document, others = self.section.context.document, list(self._element.notes.metadata)
        others.remove((key, text))
        if key in dict(others):
            document.replace_metadata(others, self._element)
        else:
            document.set_metadata(key, None, self._element)


def show_text(parent: QWidget, title: str, text: str) -> None:
    """Show a text of any length in a window of its own."""
    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(one_line(title, 80))
    area = QScrollArea(dialog)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    passage = Passage(area)
    passage.display(text)
    area.setWidget(passage)
    QVBoxLayout(dialog).addWidget(area)
    dialog.resize(640, 420)
    dialog.show()
