"""A few fields that open inside a section, for an edit that needs all their answers at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from netwright.ui.forms.boxes import column, dispose, holds_focus, reveal, row
from netwright.ui.forms.completion import Completion
from netwright.ui.forms.fields import PlainField, attempt
from netwright.ui.forms.labels import Link, Text
from netwright.ui.forms.page import Section


class Question(NamedTuple):
    name: str
    hint: str = ""
    text: str = ""
    suggestions: Callable[[], Sequence[str]] | None = None


class Prompt(QWidget):
    """`apply` gets the texts. Enter moves on while a later field is empty, and then applies. Escape closes."""

    def __init__(self, section: Section, verb: str, apply: Callable[..., object], *questions: Question) -> None:
        for earlier in section.findChildren(Prompt):
            dispose(earlier)
        super().__init__(section.content)
        self._section, self._apply = section, apply
        self._fields = [self._field(each) for each in questions]
        self._refusal = Text(self, role="error")
        layout = column(self, 4)
        for widget in (*self._fields, self._refusal):
            layout.addWidget(widget)
        links = row(QWidget(self), Link(self, verb, self._submit), Link(self, "Cancel", self._close))
        links.setSpacing(14)
        layout.addLayout(links)
        section.unfold()
        section.body.addWidget(self)
        self.show()
        self._fields[0].setFocus(Qt.FocusReason.TabFocusReason)
        QTimer.singleShot(0, self, lambda: reveal(self))

    def _field(self, question: Question) -> PlainField:
        field = PlainField(self, question.name)
        field.setPlaceholderText(question.hint or question.name)
        field.setText(question.text)
        if question.suggestions:
            Completion(field, question.suggestions)
        return field

    def _submit(self) -> None:
        if attempt(lambda: self._apply(*(field.text() for field in self._fields)), self._refusal.display):
            self._close()

    def _close(self) -> None:
        if holds_focus(self):
            self._section.take_focus()
        dispose(self)
        self._section.prompt_closed.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # or the window's shortcut would have it
            if event.type() == QEvent.Type.KeyPress:
                self._close()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
            return
        at = next((at for at, field in enumerate(self._fields) if field is self.focusWidget()), len(self._fields))
        later = self._fields[at + 1 :]
        if all(field.text() for field in later):
            self._submit()
        else:
            later[0].setFocus(Qt.FocusReason.TabFocusReason)
