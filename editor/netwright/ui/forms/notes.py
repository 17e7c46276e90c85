"""The description and the metadata at the foot of a page."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QVBoxLayout, QWidget

from netwright.ui.forms.boxes import column
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import one_line
from netwright.ui.forms.page import Page, Section
from netwright.ui.forms.prose import Passage

_SURE_TO_FIT = 36


class NotesView:
    """A click on an entry whose value is cut short shows it whole."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._place = page.add(QWidget(page))
        self._doc: Passage | None = None
        self._metadata = page.add_list("Metadata")

    def display(self, doc: str, metadata: tuple[tuple[str, str], ...]) -> None:
        if doc and self._doc is None:
            section = Section(self._page, "Description")
            self._doc = Passage(section.content)
            section.body.addWidget(self._doc)
            column(self._place, 0).addWidget(section)
        if self._doc:
            self._doc.display(doc)
        self._place.setVisible(bool(doc))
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
