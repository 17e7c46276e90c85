"""The description and the metadata at the foot of a page."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QVBoxLayout, QWidget

from netwright.graph import Element, Notes
from netwright.ui.forms.boxes import column, show_if
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import one_line
from netwright.ui.forms.page import Page, Section
from netwright.ui.forms.prose import Passage

_SURE_TO_FIT = 36


class NotesView:
    """The notes of `elements`, one after the other. A click on an entry whose value is cut short shows it whole."""

    def __init__(self, page: Page, *elements: Element) -> None:
        self._page, self._elements = page, elements
        self._edits: list[Notes | None] = []
        self._place = page.add(QWidget(page))
        self._doc: Passage | None = None
        self._metadata = page.add_list("Metadata")

    def refresh(self) -> None:
        edits = [element.edited_notes for element in self._elements]
        if edits == self._edits:  # asking for the notes decodes them anew, and they can be megabytes
            return
        self._edits = edits
        notes = [element.notes for element in self._elements]
        doc = "\n\n".join(each.doc for each in notes if each.doc)
        metadata = [pair for each in notes for pair in each.metadata]
        if doc and self._doc is None:
            section = Section(self._page, "Description")
            self._doc = Passage(section.content)
            section.body.addWidget(self._doc)
            column(self._place, 0).addWidget(section)
        if self._doc:
            self._doc.display(doc)
        show_if(self._place, bool(doc))
        self._metadata.display(metadata, lambda position: self._entry(*metadata[position]))

    def _entry(self, key: str, text: str) -> Entry:
        whole = len(text) <= _SURE_TO_FIT and text.isprintable()
        return Entry(key, text, action=None if whole else lambda: self._open(key, text))

    def _open(self, key: str, text: str) -> None:
        dialog = QDialog(self._page)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(one_line(key, 80))
        area = QScrollArea(dialog)
        area.setWidgetResizable(True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        passage = Passage(area)
        passage.display(text)
        area.setWidget(passage)
        QVBoxLayout(dialog).addWidget(area)
        dialog.resize(640, 420)
        dialog.show()
