"""The panel of operators, from which one is dragged onto the canvas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from netwright.ui.chooser import Choice, ChoiceList
from netwright.ui.editing import operators
from netwright.ui.editing.gestures import Drop
from netwright.ui.editing.outcome import guarded
from netwright.ui.forms.labels import Text

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab

_HINT = "Drag one onto an edge or into a free place. Enter adds it after the selection. Type domain.Name for your own."


class OperatorPalette(QWidget):
    """The drag is our own, since the system's would offer operators to other applications."""

    def __init__(self) -> None:
        super().__init__()
        self._tab: ModelTab | None = None
        self._listed_for: object = None
        self._pressed_at: QPointF | None = None
        self._drop: Drop | None = None
        self.choices = ChoiceList(self, "Find an operator", self._add, self._typed, compact=True)
        self.choices.list.itemDoubleClicked.connect(self.choices.accept)
        self.choices.list.viewport().installEventFilter(self)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.choices, 1)
        column.addWidget(Text(self, _HINT, "muted"))

    def show_tab(self, tab: ModelTab | None) -> None:
        """Call it again after an edit, which may have changed the opsets."""
        self._tab = tab
        model = tab.document.model if tab else None
        state = model and (model.format, model.opsets, len(model.functions), id(model))
        if state != self._listed_for:
            self._listed_for = state
            self.choices.offer(operators.choices(model) if model else [])

    def _typed(self, text: str) -> Choice | None:
        return operators.typed_choice(self._tab.document.model, text) if self._tab else None

    def _add(self, operator: operators.Operator) -> None:
        if tab := self._tab:
            target = tab.canvas.selection[0] if len(tab.canvas.selection) == 1 else None
            guarded(tab, operators.add)(tab, operator, target)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or self._tab is None:
            return False
        canvas = self._tab.canvas
        position = canvas.mapFromGlobal(event.globalPosition())
        if event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = position if self.choices.list.itemAt(event.position().toPoint()) else None
        elif event.type() == QEvent.Type.MouseMove and self._pressed_at is not None:
            far = (position - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
            if self._drop is None and far and (choice := self.choices.current()):
                self._drop = Drop(self._tab, position, choice.value)
                canvas.controls.begin(self._drop)
            if self._drop:
                self._drop.move(position)
            return True
        elif event.type() == QEvent.Type.MouseButtonRelease:
            drop, self._drop, self._pressed_at = self._drop, None, None
            if drop:
                canvas.controls.end()
        return False
