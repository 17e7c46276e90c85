"""What a job did, or what blocks it. It stays up beside the picture, in which a click shows a line's node."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QVBoxLayout

from netwright.jobs.reports import BlockedError, Remark, Report
from netwright.text import counted
from netwright.ui import proving, theme
from netwright.ui.editing.outcome import guarded
from netwright.ui.forms.labels import Text

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

_MOST_SHOWN = 200
_MARGIN = 20
_Role = QDialogButtonBox.ButtonRole


class ReportDialog(QDialog):
    """It goes at the next edit or undo, after which it would no longer be true."""

    def __init__(self, window: MainWindow, tab: ModelTab, outcome: Report | BlockedError) -> None:
        for earlier in tab.findChildren(ReportDialog):
            earlier.close()
        super().__init__(tab)
        self._window, self._tab = window, tab
        self._step = tab.document.history.latest
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(outcome.title)
        changes: tuple[str, ...]
        if isinstance(outcome, BlockedError):
            headline, changes, remarks = "Nothing was changed, because of this:", (), outcome.blockers
        else:
            changes, remarks = outcome.changes, outcome.remarks
            headline = "Done. One Undo takes it back." if changes else "There was nothing to change."
            headline += f" See {counted(len(remarks), 'note')} below." if remarks else ""
        self._text = "\n".join([outcome.title, headline, *(each.text for each in remarks), *changes])
        self._remarks = [*remarks[:_MOST_SHOWN], *map(Remark, changes[:_MOST_SHOWN])]
        self.lines = QListWidget(self)
        self.lines.setWordWrap(True)
        self.lines.setSpacing(3)
        self.lines.setAccessibleName("Report")
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.setTextElideMode(Qt.TextElideMode.ElideNone)
        for row, remark in enumerate(self._remarks):
            item = QListWidgetItem(remark.text, self.lines)
            if row < min(len(remarks), _MOST_SHOWN):
                item.setForeground(theme.current().color["error" if isinstance(outcome, BlockedError) else "warning"])
        if hidden := len(remarks) + len(changes) - len(self._remarks):
            self.lines.addItem(f"Copy gives {counted(hidden, 'more line')}.")
        self.lines.setVisible(bool(self._remarks))
        self.lines.currentRowChanged.connect(self._reveal)
        column = QVBoxLayout(self)
        column.addWidget(Text(self, headline))
        column.addWidget(self.lines, 1)
        if any(each.node for each in remarks):
            column.addWidget(Text(self, "Click a line to see its node.", "muted"))
        column.addWidget(self._buttons(bool(changes)))
        self.resize(560, min(130 + 40 * len(self._remarks), 320))
        # In the corner, since the picture puts a node that is clicked in its middle.
        corner = tab.mapToGlobal(tab.rect().bottomLeft())
        self.move(corner + QPoint(_MARGIN, -self.height() - 2 * _MARGIN))
        tab.state_changed.connect(self._check_current)

    def _buttons(self, changed: bool) -> QDialogButtonBox:
        buttons = QDialogButtonBox(self)
        buttons.addButton("Copy", _Role.ResetRole).clicked.connect(self._copy)
        default = buttons.addButton("Close", _Role.RejectRole)
        if changed:
            default = buttons.addButton("Compare with the Original", _Role.AcceptRole)
        default.setDefault(True)
        default.setFocus()
        buttons.rejected.connect(self.reject)
        buttons.accepted.connect(self._compare)
        return buttons

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._text)

    def _compare(self) -> None:
        self.accept()
        self._window.tabs.setCurrentWidget(self._tab)
        guarded(self._tab, proving.compare_with_original)(self._window)

    def _reveal(self, row: int) -> None:
        node = self._remarks[row].node if 0 <= row < len(self._remarks) else None
        if node and node in self._tab.document.model.node_index:
            self._window.tabs.setCurrentWidget(self._tab)
            self._tab.browser.jump_to(node)

    def _check_current(self) -> None:
        if self._tab.document.history.latest is not self._step:
            self.close()
