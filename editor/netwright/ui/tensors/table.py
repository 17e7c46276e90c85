"""The mouse and the keys over a grid: moving, selecting, and typing into a cell."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QMouseEvent

from netwright.ui.tensors.cell_editor import CellEditor
from netwright.ui.tensors.grid import Grid
from netwright.ui.tensors.sheet import Sheet

_Key = Qt.Key
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
_ENTER = (_Key.Key_Return, _Key.Key_Enter)


class Table(Grid):
    moved = Signal()
    typed = Signal(str)
    """The new text of the cell at the cursor. The editor stays open unless a slot calls `close_editor`."""

    def __init__(self) -> None:
        super().__init__()
        self.editable = False
        self._pressed_at: QPoint | None = None
        self.editor = CellEditor(self.viewport())
        self.editor.ended.connect(self._end_typing)
        self.editor.left.connect(self._commit)
        self.setAccessibleName("Values")
        for bar in (self.down, self.across):
            bar.scrolled.connect(self._place_editor)

    def show_sheet(self, sheet: Sheet | None, keep_place: bool = False) -> None:
        self.close_editor()
        super().show_sheet(sheet, keep_place)

    def go_to(self, index: int, extend: bool = False) -> None:
        """Put the cursor on this element, and show it."""
        if self.sheet:
            self.close_editor()
            self.sheet.cursor = index
            if not extend:
                self.sheet.anchor = index
            self.reveal(index)
            self.moved.emit()

    def select_all(self) -> None:
        """All of the page. The view stays where it is."""
        if sheet := self.sheet:
            self._select(sheet, (0, 0), (sheet.rows, sheet.columns))

    def open_editor(self, text: str | None = None) -> None:
        """On the cell at the cursor, with `text` in place of its own."""
        if not (self.sheet and self.editable):
            return
        self.go_to(self.sheet.cursor)
        if (lines := self.visible_texts()) and self.sheet:
            row, column = self.sheet.cell_of(self.sheet.cursor)
            self.editor.setText(lines[row - self.down.first][column - self.across.first] if text is None else text)
            self.editor.setModified(text is not None)
            if text is None:
                self.editor.selectAll()
            self.editor.show()
            self._place_editor()
            self.editor.setFocus()

    def close_editor(self) -> None:
        self.editor.setModified(False)
        if self.window().focusWidget() is self.editor:  # even if a question has just made the window inactive
            self.setFocus()
        self.editor.hide()

    def _commit(self) -> bool:
        """Whether the editor is closed afterwards."""
        if self.editor.isModified():
            self.editor.setModified(False)  # a question may take the focus, which must not commit again
            self.typed.emit(self.editor.text())
            self.editor.setModified(not self.editor.isHidden())
        else:
            self.close_editor()
        return self.editor.isHidden()

    def _place_editor(self) -> None:
        if self.sheet and not self.editor.isHidden():
            row, column = self.sheet.cell_of(self.sheet.cursor)
            if 0 <= row - self.down.first <= self.down.page and 0 <= column - self.across.first <= self.across.page:
                cell = self.cell_rect(row, column)
                cell.setWidth(max(cell.width(), 110))
                cell.moveRight(min(cell.right(), self.viewport().rect().right()))
                self.editor.setGeometry(cell)
            else:  # out of sight, with its text kept
                self.editor.move(0, -self.editor.height())

    def _select(self, sheet: Sheet, first: tuple[int, int], last: tuple[int, int]) -> None:
        sheet.cursor, sheet.anchor = sheet.index_at(*first), sheet.index_at(*last)
        self.viewport().update()
        self.moved.emit()

    def _target(self, sheet: Sheet, key: int, far: bool) -> int | None:
        """Where a key moves the cursor."""
        row, column = sheet.cell_of(sheet.cursor)
        if sheet.is_list and not far and key in (_Key.Key_Left, _Key.Key_Right):
            return max(0, min(sheet.cursor + (1 if key == _Key.Key_Right else -1), sheet.page_size - 1))
        step = sheet.page_size if far else 1
        moves: dict[int, tuple[int, int]] = {
            _Key.Key_Up: (-step, 0),
            _Key.Key_Down: (step, 0),
            _Key.Key_Left: (0, -step),
            _Key.Key_Right: (0, step),
            _Key.Key_PageUp: (-self.down.page, 0),
            _Key.Key_PageDown: (self.down.page, 0),
            _Key.Key_Home: (-step * far, -sheet.columns),
            _Key.Key_End: (step * far, sheet.columns),
        }
        return sheet.index_at(row + moves[key][0], column + moves[key][1]) if key in moves else None

    def _starts_typing(self, event: QKeyEvent) -> bool:
        commands = _CONTROL | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
        return self.editable and event.text().isprintable() and bool(event.text()) and not event.modifiers() & commands

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.sheet is None:
            event.ignore()
        elif (target := self._target(self.sheet, event.key(), bool(event.modifiers() & _CONTROL))) is not None:
            self.go_to(target, extend=bool(event.modifiers() & _SHIFT))
        elif event.key() in (*_ENTER, _Key.Key_F2):
            self.open_editor()
        elif self._starts_typing(event):
            self.open_editor(event.text())
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        # The window's shortcuts, such as Delete and Copy, would act on the graph while the user means these values.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self.sheet:
            own = (*_ENTER, _Key.Key_F2, _Key.Key_Delete, _Key.Key_Backspace)
            moves = self._target(self.sheet, event.key(), far=False) is not None
            if moves or event.key() in own or self._starts_typing(event) or self._action_for(event):
                event.accept()
                return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and (found := self._action_for(event)):
            found.trigger()
            return True
        return super().event(event)

    def _action_for(self, event: QKeyEvent) -> QAction | None:
        pressed = QKeySequence(event.keyCombination())
        return next((action for action in self.actions() if pressed in action.shortcuts()), None)

    def _end_typing(self, key: int) -> None:
        if (sheet := self.sheet) is None:
            return
        onward: dict[int, int] = {
            **dict.fromkeys(_ENTER, _Key.Key_Right if sheet.is_list else _Key.Key_Down),
            _Key.Key_Tab: _Key.Key_Right,
            _Key.Key_Backtab: _Key.Key_Left,
        }
        target = self._target(sheet, onward.get(key, key), far=False)
        if target is None:  # Escape
            self.go_to(sheet.cursor)
        elif self._commit():
            self.go_to(target)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = None
        if (sheet := self.sheet) is None:
            return
        if not self.editor.isHidden():  # its text was refused just now, and moving on would hide the reason
            self.editor.setFocus()
            return
        row, column = self.cell_at(event.position().toPoint())
        whole_column, whole_row = row < self.down.first, column < self.across.first
        index = sheet.index_at(row, column)
        if event.button() != Qt.MouseButton.LeftButton:
            if index not in sheet.selected_span() or column not in sheet.selected_area()[1]:
                self.go_to(index)
        elif whole_column and (whole_row or sheet.is_list):
            self.select_all()
        elif whole_column:
            self._select(sheet, (0, column), (sheet.rows, column))
        elif whole_row:
            self._select(sheet, (row, 0), (row, sheet.columns))
        else:
            self._pressed_at = event.position().toPoint()
            self.go_to(index, extend=bool(event.modifiers() & _SHIFT))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        # A click on a cell at the edge scrolls it in, and a slip of the hand must not then select its neighbour.
        point = event.position().toPoint()
        if self.sheet and self._pressed_at and (point - self._pressed_at).manhattanLength() > 4:
            self.go_to(self.sheet.index_at(*self.cell_at(point)), extend=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row, column = self.cell_at(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and row >= self.down.first and column >= self.across.first:
            self.open_editor()
