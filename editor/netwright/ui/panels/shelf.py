"""Tabs whose pages are built when they are first shown."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout, QWidget

from netwright.ui.forms.labels import set_style

_UNLIMITED = (1 << 24) - 1


class Shelf(QWidget):
    """If `folding`, a click on the open tab leaves only the row of tabs."""

    folding_changed = Signal()

    def __init__(self, parent: QWidget, title: str, makers: dict[str, Callable[[], QWidget]], folding: bool) -> None:
        super().__init__(parent)
        self._makers = makers
        self._folding = folding
        self.pages: dict[str, QWidget] = {}
        self.bar = QTabBar(self, drawBase=False, expanding=False)
        self.bar.setAccessibleName(title)
        for name in makers:
            self.bar.addTab(name)
        self._stack = QStackedWidget(self)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.bar, alignment=Qt.AlignmentFlag.AlignLeft)
        column.addWidget(self._stack, 1)
        self.bar.tabBarClicked.connect(self._clicked)
        self.bar.currentChanged.connect(self._switched)
        self.current = ""
        """The name of the page on show, or "" when folded."""
        if folding:
            self.fold()

    def add(self, name: str, maker: Callable[[], QWidget]) -> None:
        if name not in self._makers:
            self._makers[name] = maker
            self.bar.addTab(name)

    def page(self, name: str) -> QWidget:
        if name not in self.pages:
            self.pages[name] = self._makers[name]()
            self._stack.addWidget(self.pages[name])
        return self.pages[name]

    def open(self, name: str) -> QWidget:
        self.make_room_for(name)
        self._stack.setCurrentWidget(self.page(name))
        return self.pages[name]

    def make_room_for(self, name: str) -> None:
        """Unfold at its tab, and leave building the page to `open`. A name that has no tab changes nothing."""
        if name not in self._makers:
            return
        was_folded, self.current = not self.current, name
        self.bar.setCurrentIndex(list(self._makers).index(name))
        if was_folded and self._folding:
            self._set_folded(False)
            self.folding_changed.emit()

    def fold(self) -> None:
        self.current = ""
        self._set_folded(True)
        self.folding_changed.emit()

    def toggle(self, name: str) -> None:
        if self.current == name and self._folding:
            self.fold()
        else:
            self.open(name)

    def set_count(self, name: str, count: int) -> None:
        self.bar.setTabText(list(self._makers).index(name), f"{name} ({count:,})" if count else name)

    def _set_folded(self, folded: bool) -> None:
        self._stack.setVisible(not folded)
        set_style(self.bar, "folded", folded)
        self.setMaximumHeight(self.bar.sizeHint().height() if folded else _UNLIMITED)

    def _clicked(self, index: int) -> None:
        if index >= 0:
            self.toggle(list(self._makers)[index])

    def _switched(self, index: int) -> None:
        name = list(self._makers)[index]
        if name != self.current:
            self.open(name)
