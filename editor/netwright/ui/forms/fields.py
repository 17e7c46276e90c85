"""Text fields whose typing becomes one edit, and a picker that the wheel leaves alone."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from netwright.errors import CancelledError, Error
from netwright.ui.forms.boxes import draw_chevron
from netwright.ui.forms.labels import one_line, set_style

_LONGEST = 2**31 - 1  # by default a long paste is cut short without a word
_TEXT_INSET = 7  # where a field's frame and padding put its text
_DRAFT_EVENTS = {QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress, QEvent.Type.FocusOut}


def is_undo_key(event: QEvent) -> bool:
    """Whether `event` is a key for undo or for redo, which Qt's text fields keep to themselves."""
    if not isinstance(event, QKeyEvent):
        return False
    control_z = event.key() == Qt.Key.Key_Z and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
    return control_z or any(map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)))


def attempt(edit: Callable[[], object], report: Callable[[str], None]) -> bool:
    """Make an edit, and report its refusal or else "". Returns False if it was refused."""
    try:
        with suppress(CancelledError):  # the field goes back to what the document holds
            edit()
    except Error as error:
        report(str(error))
        return False
    report("")
    return True


class Draft(QObject):
    """The text in a field, on its way to the document. Text that is as it was shown is never applied."""

    judged = Signal(str)
    """Why the text was refused, or "" once that no longer holds."""
    reverted = Signal()
    entered = Signal()
    """Enter was pressed, and nothing was refused."""

    def __init__(
        self, field: QWidget, read: Callable[[], str], write: Callable[[str], None], apply: Callable[[str], None]
    ) -> None:
        super().__init__(field)
        self.field = field
        self.refusal = ""
        self._read, self._write, self._apply = read, write, apply
        self.by_enter = False
        """Whether the commit under way came from Enter, and so may put a question to the user."""
        self._shown = ""
        self._touched = False
        self._applying = False
        self._abandoned = False

    @property
    def pending(self) -> bool:
        return not (self._applying or self._abandoned) and (self._touched or self._read() != self._shown)

    def display(self, text: str) -> None:
        """Show what the document holds, in place of any typing."""
        self._write(text)
        self._shown, self._touched = self._read(), False
        self._judge("")

    def follow(self, text: str) -> None:
        """As `display`, but typing is left alone unless what the document holds has changed."""
        if text != self._shown:
            self.display(text)

    def touch(self, touched: bool) -> None:
        """Say whether the text counts as typed even if it is unchanged, because its meaning has changed."""
        self._touched = touched

    def abandon(self) -> None:
        self._abandoned = True

    def revert(self) -> None:
        self.display(self._shown)
        self.reverted.emit()

    def commit(self) -> bool:
        """Apply the typing, if there is any. If it is refused it stays in the field, to be corrected."""
        if not self.pending:
            self._judge("")
            return True
        self._applying = True
        try:
            if not attempt(lambda: self._apply(self._read()), self._judge):
                return False
        finally:
            self._applying = False
        self.display(self._shown)  # by now the document's own spelling of the value
        return True

    def enter(self) -> None:
        self.by_enter = True
        committed = self.commit()
        self.by_enter = False
        if committed:
            self.entered.emit()

    def handle(self, event: QEvent) -> bool:
        """Take one of the `_DRAFT_EVENTS` before the field does. True keeps it from the field."""
        if isinstance(event, QFocusEvent) and event.reason() != Qt.FocusReason.PopupFocusReason:  # not its own menu
            self.commit()
        if not isinstance(event, QKeyEvent):
            return False
        escapes = event.key() == Qt.Key.Key_Escape and self.pending
        if event.type() == QEvent.Type.ShortcutOverride:
            # With typing, Escape is the field's. Without, undo and redo are the window's.
            event.setAccepted(escapes)
            return escapes or (is_undo_key(event) and not self.pending)
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        enters = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not shifted
        if enters:
            self.enter()
        elif escapes:
            self.revert()
        return enters or escapes

    def _judge(self, refusal: str) -> None:
        if refusal != self.refusal:
            self.refusal = refusal
            set_style(self.field, "invalid", bool(refusal))
            self.judged.emit(refusal)


class LineField(QLineEdit):
    """`apply` gets the text on Enter and when the focus leaves, and raises `Error` to refuse it."""

    def __init__(self, parent: QWidget, name: str, apply: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setMaxLength(_LONGEST)
        self.draft = Draft(self, self.text, self._write, apply)

    def _write(self, text: str) -> None:
        position = self.cursorPosition() if self.hasFocus() else 0
        self.setText(text)
        self.setCursorPosition(position)

    def event(self, event: QEvent) -> bool:
        return (event.type() in _DRAFT_EVENTS and self.draft.handle(event)) or super().event(event)


class QuietField(LineField):
    """A `LineField` that looks like plain text until it is pointed at or has the focus."""

    focus_changed = Signal()
    _resting = ""

    def rest_as(self, text: str) -> None:
        """What to show in grey while it is empty. Without that, an empty one keeps its frame, to invite typing."""
        self._resting = text
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.text() or self._resting
        if self.hasFocus() or self.underMouse() or self.draft.refusal or not text:
            super().paintEvent(event)
            return
        area = self.rect().adjusted(_TEXT_INSET, 0, 0, 0)
        text = self.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, area.width())
        with QPainter(self) as painter:
            painter.setPen((self.palette().text() if self.text() else self.palette().placeholderText()).color())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class PlainField(QLineEdit):
    """Unlike a `LineField` it commits nothing, since it is one of several that make an edit together."""

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, maxLength=_LONGEST)
        self.setAccessibleName(name)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and not self.text() and is_undo_key(event):
            event.ignore()
            return True
        return super().event(event)


class AreaField(QPlainTextEdit):
    """A `LineField` of many lines. Shift+Enter starts a new one."""

    def __init__(self, parent: QWidget, name: str, apply: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * 10)
        self.draft = Draft(self, self.toPlainText, self._write, apply)

    def _write(self, text: str) -> None:
        cursor, scrolled = self.textCursor().position(), self.verticalScrollBar().value()
        self.setPlainText(text)
        restored = self.textCursor()
        restored.setPosition(min(cursor, self.document().characterCount() - 1))
        self.setTextCursor(restored)
        self.verticalScrollBar().setValue(scrolled)

    def event(self, event: QEvent) -> bool:
        return (event.type() in _DRAFT_EVENTS and self.draft.handle(event)) or super().event(event)


class Picker(QComboBox):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(20)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            centre = QPointF(self.width() - 12, self.height() / 2)
            draw_chevron(painter, centre, QGuiApplication.palette().placeholderText().color())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # even with the focus, which it keeps after a choice: the wheel scrolls the page


def drop_typing(widget: QWidget) -> None:
    """Before `widget` goes: losing the focus would otherwise commit what was typed in it."""
    for draft in widget.findChildren(Draft):
        draft.abandon()
