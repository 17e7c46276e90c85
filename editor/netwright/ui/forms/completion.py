"""Suggestions under a text field."""

from collections.abc import Callable, Sequence
from itertools import islice

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget

from netwright.graph import Graph, Node
from netwright.ops.parsing import format_string
from netwright.ui.forms.boxes import dispose
from netwright.ui.forms.labels import one_line

_MOST_MATCHES = 40
_MOST_RANKED = 1000
_ROWS = 8
_WIDEST = 560
_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


def names_in_scope(graph: Graph, user: Node | None = None) -> list[str]:
    """Of the values that `user`, or any node of `graph`, can take. Those of the innermost graph come first."""
    names = [value.name for value in graph.inputs]
    names += [value.name for node in graph.nodes if node is not user for value in node.outputs if value]
    names += [value.name for value in graph.initializers]
    return names + names_in_scope(graph.outer, graph.owner) if graph.outer else names


def matches(names: Sequence[str], text: str) -> list[str]:
    """A few names that hold `text` in any case: itself, then those that start with it."""
    wanted = text.casefold()
    found = list(islice((name for name in names if wanted in name.casefold()), _MOST_RANKED))
    found.sort(key=lambda name: not name.casefold().startswith(wanted))
    return list(dict.fromkeys([text] * (text in names) + found))[:_MOST_MATCHES]


class Completion(QObject):
    """Enter takes the marked suggestion. Text that `stands_alone` marks none, and so stays as it is typed.

    The list lies over the window and is not one of its own, so the field never loses the keyboard.
    """

    picked = Signal()
    """A suggestion has taken the place of the text."""

    def __init__(
        self,
        field: QLineEdit,
        gather: Callable[[], Sequence[str]],
        stands_alone: Callable[[str], bool] = lambda text: False,
    ) -> None:
        super().__init__(field)
        self._field, self._gather, self._stands_alone = field, gather, stands_alone
        self._names: Sequence[str] | None = None
        self._shown: list[str] = []
        self._list: QListWidget | None = None
        field.textEdited.connect(self._suggest)

    def _suggest(self, text: str) -> None:
        if self._names is None:
            self._names = self._gather()
            self._field.installEventFilter(self)
        text = text.strip()
        alone = self._stands_alone(text)
        self._shown = [] if not text else [text] * (text in self._names) if alone else matches(self._names, text)
        if not self._shown or (self._shown == [text] and not alone):
            self._close()
            return
        if self._list is None:
            self._list = self._make_list()
        self._list.clear()
        self._list.addItems([one_line(name) for name in self._shown])
        self._list.setCurrentRow(-1 if alone else 0)
        self._place(self._list)

    def _make_list(self) -> QListWidget:
        view = QListWidget(self._field.window())
        view.setAccessibleName("Suggestions")
        view.setProperty("role", "popup")
        view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        view.setFocusProxy(self._field)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.itemClicked.connect(self._pick)
        return view

    def _place(self, view: QListWidget) -> None:
        """Below the field, or above it at the foot of the window. Long names reach out to the left."""
        field, window = self._field, self._field.window()
        view.ensurePolished()
        corner = field.mapTo(window, QPoint())
        right = corner.x() + field.width()
        width = max(field.width(), min(view.sizeHintForColumn(0) + 32, _WIDEST, right))
        height = view.sizeHintForRow(0) * min(view.count(), _ROWS) + 2 * view.frameWidth()
        below = corner.y() + field.height()
        top = below if below + height <= window.height() else corner.y() - height
        view.setGeometry(right - width, top, width, height)
        view.show()

    def _close(self) -> None:
        if self._list is not None:
            self._list.setFocusProxy(None)  # type: ignore[arg-type]
            dispose(self._list)
            self._list = None

    def _pick(self) -> None:
        row = -1 if self._list is None else self._list.currentRow()
        self._close()
        if row >= 0:
            self._field.setText(format_string(self._shown[row]))
            self.picked.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._close()
            self._names = None  # the model may be another by the time that the field is typed in again
            self._field.removeEventFilter(self)
        if self._list is None or not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if step := _STEPS.get(event.key()):
            self._list.setCurrentRow(max(self._list.currentRow() + step, -1) % self._list.count())
            return True
        if event.key() == Qt.Key.Key_Escape:
            self._close()
            return True
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            self._pick()
        return False
