"""The table, the statistics and the plots of one tensor, and what can be done to it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from netwright.codecs.npy import plain_dtype, save_npy
from netwright.errors import DataError, Error
from netwright.graph import DTYPES, DequantizedTensor, Node, Quantization, Tensor, Value
from netwright.text import counted, quoted
from netwright.ui import dialogs
from netwright.ui.forms.labels import one_line, tooltip
from netwright.ui.panels.following import Subscription
from netwright.ui.tensors import editing
from netwright.ui.tensors.frame import Frame
from netwright.ui.tensors.sheet import Sheet
from netwright.ui.tensors.subject import Subject

if TYPE_CHECKING:
    from netwright.api import Document

_NPY = "NumPy arrays"
_Keys = QKeySequence.StandardKey


class TensorView(Frame):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._tensor: Tensor | None = None
        self._quantization: Quantization | None = None
        self._subject: Subject | None = None
        self._subscription = Subscription(self, self._catch_up)
        self._action("Copy", self._copy, QKeySequence(_Keys.Copy))
        self.paste_action = self._action("Paste", self._paste, QKeySequence(_Keys.Paste))
        self._action("Select All", self.table.select_all, QKeySequence(_Keys.SelectAll))
        self._action("Go to Index", self.position.start_typing, QKeySequence("Ctrl+G"))
        self.export_action = self._action("Export to .npy…", self._choose_export, QKeySequence())
        self.replace_action = self._action("Replace from .npy…", self._choose_replacement, QKeySequence())
        self.dequantize_action = self._action("Show Dequantized", self._redisplay, QKeySequence())
        self.dequantize_action.setCheckable(True)
        self._dequantize_button = self.add_button(self.dequantize_action, "Dequantized")
        self.statistics_action = self._action("Show the Statistics", self._share_width, QKeySequence())
        self.statistics_action.setCheckable(True)
        self.statistics_action.setChecked(True)
        self.add_button(self.statistics_action, "Statistics")
        self.add_button(self.export_action, "Export…")
        self._replace_button = self.add_button(self.replace_action, "Replace…")
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.failed.connect(self._show_unreadable)
        self.table.typed.connect(self._enter)
        self.clear()

    def show_tensor(self, tensor: Tensor | None, title: str) -> None:
        """A tensor that cannot be edited."""
        self._follow(None)
        self._display(tensor, title, keep_place=False)

    def show_value(self, document: Document, value: Value, user: Node | None = None) -> None:
        """A weight or a constant, to edit. `user` is the node through which it was reached."""
        self._follow(subject := Subject(document, value, user))
        self._display(subject.tensor(), value.name, keep_place=False)

    def clear(self) -> None:
        self.show_tensor(None, "")

    def export_to(self, path: Path) -> None:
        """Write the tensor as .npy, in the background. Data of an unknown type is written as uint8."""
        if sheet := self.table.sheet:
            dtype = sheet.tensor.dtype
            widened = "" if dtype in ("string", plain_dtype(dtype).name) else f", as {plain_dtype(dtype)}"
            done = f"Exported to {quoted(path.name)}{widened}."
            self.run("Exporting…", partial(save_npy, sheet.tensor, path), lambda _: self.say(done))

    def replace_from(self, path: Path) -> None:
        """Give the weight the values in a .npy file."""
        if self._subject and self._tensor:
            editing.replace(self, self._subject, self._tensor, path)

    def _action(self, text: str, slot: Callable[[], None], keys: QKeySequence) -> QAction:
        action = QAction(text, self)
        action.setShortcut(keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(slot)
        self.table.addAction(action)
        return action

    def _share_width(self) -> None:
        self.summary.setVisible(self.statistics_action.isChecked())

    def _follow(self, subject: Subject | None) -> None:
        self._subject = subject
        self._subscription.follow(subject.document if subject else None)

    def _catch_up(self) -> None:
        if self._subject:
            tensor, former = self._subject.catch_up(), self._tensor
            if tensor is former and self._subject.value.quantization is self._quantization:
                self._show_title(self._subject.value.name)
            else:
                same_type = bool(tensor and former and tensor.type == former.type)
                self._display(tensor, self._subject.value.name, keep_place=same_type)

    def _redisplay(self) -> None:
        if self._subject:
            self._display(self._tensor, self._subject.value.name, keep_place=True)

    def _display(self, tensor: Tensor | None, title: str, keep_place: bool) -> None:
        self._tensor = tensor
        self._quantization = self._subject.value.quantization if self._subject and tensor else None
        for switch in (self.dequantize_action, self._dequantize_button):
            switch.setVisible(self._quantization is not None)
        self.say("")
        self._show_title(title)
        if tensor is None:
            missing = "This is not a weight or a constant of the model." if self._subject else "There are no values."
            self._show_nothing(missing if title else "Select a weight or a constant to see its values.")
            return
        if self._quantization and self.dequantize_action.isChecked():
            tensor = DequantizedTensor(tensor, self._quantization)
        try:
            sheet = Sheet(tensor)
            sheet.tensor.elements(0, min(1, sheet.tensor.size))
        except DataError as error:
            self._show_unreadable(error)
            return
        if not sheet.tensor.size:
            self._show_nothing("This tensor is empty.")
            return
        self.show_table()
        self.summary.show_tensor(sheet.tensor, keep_meanwhile=keep_place)
        self._offer_actions(sheet)
        self.table.show_sheet(sheet, keep_place)
        self.position.show_sheet(self.table.sheet)
        self.summary.heat_map.mark(sheet.cursor)

    def _show_title(self, title: str) -> None:
        self.title.setText(one_line(title))
        self.title.setToolTip(tooltip(title))
        facts = [str(self._tensor.type)] if self._tensor else []
        if self._tensor and self._tensor.dtype not in DTYPES:
            facts.append("as bytes")
        if self._quantization:
            facts.append(str(self._quantization))
        if self._subject and (users := len(set(self._subject.value.uses))) > 1:
            facts.append(f"used by {counted(users, 'node')}")
        self.subtitle.setText(one_line(" · ".join(facts)))
        shape_width = self.subtitle.fontMetrics().horizontalAdvance("".join(facts[:1]))
        self.subtitle.setMinimumWidth(min(shape_width + 4, 200))  # a long name gives way to the shape
        self.subtitle.setToolTip(tooltip(self.subtitle.text()))

    def _show_unreadable(self, error: Error) -> None:
        self._show_nothing(str(error), "error")

    def _show_nothing(self, reason: str, role: str = "muted") -> None:
        self.table.show_sheet(None)
        self.position.show_sheet(None)
        self.summary.show_tensor(None)
        self._offer_actions(None)
        self.show_placeholder(reason, role)

    def _offer_actions(self, sheet: Sheet | None) -> None:
        self.table.editable = bool(self._subject and sheet and sheet.tensor is self._tensor and not sheet.is_raw)
        self.paste_action.setEnabled(self.table.editable)
        self.export_action.setEnabled(sheet is not None)
        self.replace_action.setEnabled(bool(self._subject and self._tensor))  # also to mend what cannot be read
        self._replace_button.setVisible(self.replace_action.isEnabled())

    def _folder(self) -> Path:
        path = self._subject.document.path if self._subject else None
        return path.parent if path else Path()

    def _choose_export(self) -> None:
        name = re.sub(r"[^\w.-]+", "_", self.title.text()).strip("._")[-50:] or "tensor"
        if path := dialogs.choose_destination(self, "Export to .npy", self._folder() / f"{name}.npy", {".npy": _NPY}):
            self.export_to(path)

    def _choose_replacement(self) -> None:
        if path := dialogs.choose_file(self, "Replace from .npy", self._folder(), f"{_NPY} (*.npy)"):
            self.replace_from(path)

    def _copy(self) -> None:
        if sheet := self.table.sheet:
            try:
                self.run("Copying…", partial(sheet.as_text, sheet.selected_runs()), QGuiApplication.clipboard().setText)
            except Error as error:
                self.report(error)

    def _paste(self) -> None:
        if self._subject and self.table.sheet:
            editing.paste(self, self._subject, self.table.sheet, QGuiApplication.clipboard().text())

    def _enter(self, text: str) -> None:
        if self._subject and self.table.sheet:
            editing.enter(self, self._subject, self.table.sheet, text)
