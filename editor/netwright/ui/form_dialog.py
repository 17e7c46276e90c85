"""A dialog of labelled rows, which stays open while what is given is refused."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from netwright.errors import Error
from netwright.text import counted
from netwright.ui.forms.labels import Line, Text, one_line

Answer = TypeVar("Answer")
Item = TypeVar("Item")
Editor = TypeVar("Editor", bound=QWidget)

_TALLEST = 420
_MOST_ROWS = 100  # of one kind; each takes about a millisecond to make


class FormDialog(QDialog):
    """Each method adds a row, and returns its editor."""

    def __init__(self, parent: QWidget, title: str, note: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)
        self._page = QWidget()
        self._editors: list[QWidget] = []
        self._offered: tuple[Mapping[Any, str], QComboBox] | None = None
        """The latest choices, which rows share since there can be thousands."""
        self._rows = QFormLayout(self._page)
        self._rows.setContentsMargins(0, 4, 0, 4)
        self._scroller = QScrollArea(self, widgetResizable=True)  # a model can have hundreds of inputs
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setWidget(self._page)
        self._refusal = Text(self, role="error")
        self._buttons = QDialogButtonBox(self)
        self._buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self._buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in Text(self, note, "muted"), self._scroller, self._refusal, self._buttons:
            column.addWidget(widget)

    def first_of(self, items: Sequence[Item], noun: str, fate: str) -> Sequence[Item]:
        """Those that get rows. If there are more, a note says so, and what becomes of them."""
        if len(items) > _MOST_ROWS:
            note = f"Only the first {_MOST_ROWS} of {counted(len(items), noun)} are listed. The others {fate}."
            self._rows.addRow(Text(self._page, note, "muted"))
        return items[:_MOST_ROWS]

    def text(self, label: str, text: str, hint: str = "") -> QLineEdit:
        return self._add(label, QLineEdit(text, placeholderText=hint))

    def lines(self, label: str, text: str, hint: str = "") -> QPlainTextEdit:
        editor = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=hint)
        editor.setFixedHeight(80)
        return self._add(label, editor)

    def choice(self, label: str, choices: Mapping[Any, str], current: object) -> QComboBox:
        box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if self._offered and self._offered[0] is choices:
            box.setModel(self._offered[1].model())
        else:
            for key, text in choices.items():
                box.addItem(one_line(text, 80), key)
            self._offered = choices, box
        box.setCurrentIndex(list(choices).index(current))
        return self._add(label, box)

    def switch(self, label: str, checked: bool) -> QCheckBox:
        box = QCheckBox(label)
        box.setChecked(checked)
        self._rows.addRow(box)
        self._editors.append(box)
        return box

    def ask(self, verb: str, read: Callable[[], Answer]) -> Answer | None:
        """What `read` makes of the rows, or None for Cancel. The dialog stays open for as long as that raises."""
        answers = []

        def accept() -> None:
            try:
                answers.append(read())
            except Error as error:
                self._refusal.display(str(error))
            else:
                self.accept()

        self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        self._buttons.accepted.connect(accept)
        self._scroller.setFixedHeight(min(self._page.sizeHint().height(), _TALLEST))
        for first in self._editors[:1]:
            first.setFocus(Qt.FocusReason.TabFocusReason)  # which selects the text of a field
        self.exec()
        self.deleteLater()
        return answers[0] if answers else None

    def _add(self, label: str, editor: Editor) -> Editor:
        editor.setAccessibleName(label)
        self._editors.append(editor)
        self._rows.addRow(Line(self._page, one_line(label, 36)), editor)
        return editor
