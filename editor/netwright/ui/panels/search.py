"""Search as you type. The index is built, and each query run, on another thread."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from netwright.errors import Error
from netwright.text import counted
from netwright.ui.forms.boxes import column, row
from netwright.ui.forms.labels import Line, Link, Text, set_style
from netwright.ui.forms.menus import on_row_menu
from netwright.ui.panels.following import FollowingPanel
from netwright.ui.panels.search_results import ResultList

if TYPE_CHECKING:
    from netwright.analysis.search import Index, Match

_EXAMPLES = {
    "attn softmax": "words in a name or operator",
    "op:Conv attr:group=1": "operator and attribute",
    "is:weight dtype:int8": "kind and element type",
    "shape:1x3x*x*": "shape, with * for any size",
    r"layers\.[0-3]/": "regular expression",
    "MatMul &gt; Add &gt; Softmax": "chain of operators",
}
_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Return: 1, Qt.Key.Key_Enter: 1}


class SearchPanel(FollowingPanel):
    matches_changed = Signal(object)
    """The new `list[Match]`."""
    match_activated = Signal(object)
    select_all_requested = Signal(object)
    """The `list[Match]` that is to be selected."""
    menu_requested = Signal(object, QPoint)
    """For a `Match`, at a place on the screen."""
    dismissed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.matches: list[Match] = []
        self._index: Index | None = None
        self._early_step = 0
        self.field = QLineEdit(self, placeholderText="Search the model")
        self.field.setAccessibleName("Search")
        self.field.textChanged.connect(self._typed)
        self.count = Line(self, role="muted")
        self.select_all = Link(self, "Select all", lambda: self.select_all_requested.emit(self.matches))
        self.message = Text(self, role="error")
        self._hint = QLabel("".join(f"<p><b>{query}</b><br>{what}</p>" for query, what in _EXAMPLES.items()), self)
        self._hint.setProperty("role", "muted")
        self._hint.setMinimumSize(1, 1)
        self._hint.setContentsMargins(12, 4, 8, 0)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.results = ResultList(self)
        self.results.chosen.connect(self._activate)
        on_row_menu(self.results, lambda index, at: self.menu_requested.emit(self.matches[index.row()], at))
        for widget in self.field, self.results:
            widget.installEventFilter(self)

        head = QWidget(self)
        above = column(head, 4)
        above.setContentsMargins(8, 8, 8, 4)
        above.addWidget(self.field)
        above.addLayout(row(self.count, self.select_all))
        above.addWidget(self.message)
        layout = column(self, 0)
        layout.addWidget(head)
        layout.addWidget(self._hint, 1)
        layout.addWidget(self.results, 1)
        self._show([])

    def focus_field(self) -> None:
        self.field.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.field.selectAll()

    def step(self, delta: int) -> None:
        """Activate the next or the previous match, round and round. During a search, do so when it ends."""
        if self.busy:
            self._early_step = delta
        elif self.matches:
            current = self.results.currentIndex().row()
            self._activate((current + delta if current >= 0 else min(delta, 0)) % len(self.matches))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in (*_STEPS, Qt.Key.Key_Escape):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # here these keys are ours, whatever they do in the window
        if event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            backwards = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.step(-1 if backwards else _STEPS[Qt.Key(event.key())])
        return True

    def _activate(self, position: int) -> None:
        self.results.select(position)
        self._show_count()
        self.match_activated.emit(self.matches[position])

    def _clear(self) -> None:
        self._early_step = 0
        self._show([])

    def _outdate(self) -> None:
        super()._outdate()
        self._index = None
        if not self.isVisible():  # nothing will search again, and the matches may have left the model
            self._show([])

    def _refresh(self) -> None:
        if self._document:
            from netwright.analysis.search import Index

            self._start(partial(Index, self._document.model, self._types), self._indexed, self._fail)

    def _indexed(self, index: Index) -> None:
        self._index = index
        self._search()

    def _typed(self) -> None:
        self._early_step = 0
        self.results.select(-1)
        if self._index or not self.field.text().strip():
            self._search()
        elif self.busy:
            self.count.setText("Searching…")
            self.count.show()

    def _search(self) -> None:
        from netwright.analysis.search import search

        if self._index and self.field.text().strip():
            self._start(partial(search, self._index, self.field.text()), self._found, self._fail)
            return
        if self._index:
            self._abandon()
        self._show([])

    def _found(self, matches: list[Match]) -> None:
        self._show(matches)
        delta, self._early_step = self._early_step, 0
        if delta:
            self.step(delta)

    def _fail(self, error: Error) -> None:
        self._early_step = 0
        self._show([], str(error))

    def _show(self, matches: list[Match], problem: str = "") -> None:
        changed = bool(matches or self.matches)
        self.matches = matches
        self.results.show_matches(self._document.model if self._document else None, matches, self._types)
        self.message.display(problem)
        set_style(self.field, "invalid", bool(problem))
        self.results.setVisible(bool(matches))
        self.select_all.setVisible(bool(matches))
        self._hint.setVisible(not matches)
        self._show_count()
        if changed:
            self.matches_changed.emit(matches)

    def _show_count(self) -> None:
        text = counted(len(self.matches), "match", "matches") if self.matches else "No matches"
        current = self.results.currentIndex().row()
        self.count.setText(f"{current + 1:,} of {text}" if current >= 0 else text)
        self.count.setVisible(bool(self.field.text().strip() and self._document and not self.message.plain))
