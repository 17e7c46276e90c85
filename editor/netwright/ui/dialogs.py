"""Messages and questions. All are plain text, since they quote names from files."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

_Role = QMessageBox.ButtonRole


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Netwright", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box


def tell(parent: QWidget | None, text: str, details: str = "", problem: bool = True) -> QMessageBox:
    """Returns at once."""
    box = _box(parent, QMessageBox.Icon.Warning if problem else QMessageBox.Icon.Information, text)
    box.setDetailedText(details)
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Ok))
    box.open()
    return box


def ask(parent: QWidget, text: str, default: str, *others: str, escape: str = "Cancel") -> str | None:
    """The chosen answer, or None for `escape`."""
    box = _box(parent, QMessageBox.Icon.Question, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
    buttons = {answer: box.addButton(answer, _Role.DestructiveRole) for answer in others}
    buttons[default] = box.addButton(default, _Role.AcceptRole)
    box.setEscapeButton(box.addButton(escape, _Role.RejectRole) if escape else buttons[default])
    box.setDefaultButton(buttons[default])
    box.exec()
    box.deleteLater()
    return next((answer for answer, button in buttons.items() if button is box.clickedButton()), None)


def choose_files(parent: QWidget, title: str, folder: Path, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(folder), f"{kinds};;All files (*)")
    return [Path(name) for name in names]


def choose_file(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def choose_destination(parent: QWidget, title: str, suggestion: Path, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives the name of each suffix. One is added, before any question of overwriting, if none is typed."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(suggestion.parent))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.selectFile(suggestion.name)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    accepted = dialog.exec()
    dialog.deleteLater()
    return Path(dialog.selectedFiles()[0]) if accepted else None
