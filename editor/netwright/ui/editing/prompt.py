"""A small dialog of text fields, which stays open while what is typed is refused."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from netwright.errors import Error
from netwright.ui.forms.labels import Line, Text, one_line


class Field(NamedTuple):
    text: str = ""
    hint: str = ""
    lines: bool = False


def prompt(
    parent: QWidget, title: str, note: str, fields: Mapping[str, Field], apply: Callable[[dict[str, str]], object]
) -> None:
    """`fields` are by label. `apply` gets their texts by label too."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(440)
    form = QFormLayout(dialog)
    form.addRow(Text(dialog, note, "muted"))
    readers: dict[str, Callable[[], str]] = {}
    for label, field in fields.items():
        editor: QLineEdit | QPlainTextEdit
        if field.lines:
            editor = QPlainTextEdit(field.text, dialog, tabChangesFocus=True)
            editor.setFixedHeight(80)
            readers[label] = editor.toPlainText
        else:
            editor = QLineEdit(field.text, dialog)
            readers[label] = editor.text
        editor.setPlaceholderText(field.hint)
        editor.setAccessibleName(label)
        form.addRow(Line(dialog, one_line(label, 30)), editor)
    refusal = Text(dialog, role="error")
    form.addRow(refusal)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, dialog)
    form.addRow(buttons)

    def accept() -> None:
        try:
            apply({label: read() for label, read in readers.items()})
        except Error as error:
            refusal.display(str(error))
        else:
            dialog.accept()

    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    dialog.exec()
    dialog.deleteLater()
