"""Labelled text fields, each with its refusal below it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from netwright.ui.forms.boxes import show_if
from netwright.ui.forms.fields import LineField
from netwright.ui.forms.labels import Line, Text
from netwright.ui.forms.page import labelled_grid


class FieldTable(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._rows: dict[str, tuple[Line, LineField]] = {}
        self._grid = labelled_grid(self)

    def add(self, label: str, apply: Callable[[str], None], hint: str = "") -> LineField:
        at = 2 * len(self._rows)
        caption, field = self._rows[label] = Line(self, label, "muted"), LineField(self, label, apply)
        field.setPlaceholderText(hint)
        refusal = Text(self, role="error")
        field.draft.judged.connect(refusal.display)
        self._grid.addWidget(caption, at, 0)
        self._grid.addWidget(field, at, 1)
        self._grid.addWidget(refusal, at + 1, 0, 1, 2)
        return field

    def display(self, texts: dict[str, str]) -> None:
        """A field that is given no text is hidden."""
        for label, (caption, field) in self._rows.items():
            field.draft.follow(texts.get(label, ""))
            show_if(caption, label in texts)
            show_if(field, label in texts)
