"""A tree that makes its rows as they are opened, and never many at once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

_MOST_ROWS = 250
_STRETCH = 100


@dataclass(frozen=True, eq=False)
class Section:
    """A row that only holds others: a heading, or a stretch of a long list."""

    title: str
    entries: Sequence[Any]
    start: int = 0
    """How many entries of the list come before these."""


class Item(QTreeWidgetItem):
    entry: Any
    path: tuple[Hashable, ...]
    """What it is remembered by when the tree is filled again."""
    rows: list[Item] | None = None


class LazyTree(QTreeWidget):
    """Shows any entries. `dress` fills in the item of an entry, and says whether `children_of` has any for it."""

    chosen = Signal(object)
    """An entry was clicked, or Enter was pressed on it."""
    reached = Signal(object)
    """The keys moved to an entry."""

    def __init__(
        self,
        parent: QWidget,
        dress: Callable[[Item], bool],
        children_of: Callable[[Any], Sequence[Any]],
        key_of: Callable[[Any], Hashable],
    ) -> None:
        super().__init__(parent)
        self._dress, self._children_of, self._key_of = dress, children_of, key_of
        self._open: set[tuple[Hashable, ...]] = set()
        self.rows: list[Item] = []
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.itemExpanded.connect(self._expanded)
        self.itemCollapsed.connect(self._collapsed)
        self.itemClicked.connect(self._clicked)

    def fill(self, entries: Sequence[Any]) -> None:
        """Replace the rows. What was open is open again."""
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self.rows = self._add(self.invisibleRootItem(), (), entries, 0)
        if scrolled:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)

    def forget(self) -> None:
        """Remove the rows, and the memory of what was open."""
        self._open.clear()
        self.fill(())

    def item_at(self, entries: Sequence[Any]) -> Item | None:
        """The item at the end of a path of entries, which need not name the sections on the way."""
        item = None
        for entry in entries:
            rows = self.rows if item is None else self._rows_of(item)
            while not (item := next((row for row in rows if row.entry is entry), None)):
                sections = (row for row in rows if isinstance(row.entry, Section))
                section = next((row for row in sections if entry in row.entry.entries), None)
                if section is None:
                    return None
                rows = self._rows_of(section)
        return item

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentItem()
        super().keyPressEvent(event)
        if isinstance(item := self.currentItem(), Item):
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.chosen.emit(item.entry)
            elif item is not before:
                self.reached.emit(item.entry)

    def _clicked(self, item: QTreeWidgetItem) -> None:
        if isinstance(item, Item):
            self.chosen.emit(item.entry)

    def _expanded(self, item: Item) -> None:
        self._open.add(item.path)
        self._rows_of(item)

    def _collapsed(self, item: Item) -> None:
        self._open.discard(item.path)

    def _rows_of(self, item: Item) -> list[Item]:
        if item.rows is None:
            entry = item.entry
            entries, start = (
                (entry.entries, entry.start) if isinstance(entry, Section) else (self._children_of(entry), 0)
            )
            item.rows = self._add(item, item.path, entries, start)
        return item.rows

    def _add(
        self, parent: QTreeWidgetItem, path: tuple[Hashable, ...], entries: Sequence[Any], start: int
    ) -> list[Item]:
        items = []
        for entry in in_stretches(entries, start):
            item = Item()
            item.entry = entry
            if is_section := isinstance(entry, Section):
                item.setText(0, entry.title)
            item.path = (*path, entry.title if is_section else self._key_of(entry))
            if is_section or self._dress(item):
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            items.append(item)
        parent.addChildren(items)
        for item in items:
            if item.path in self._open:
                item.setExpanded(True)
        return items


def in_stretches(entries: Sequence[Any], start: int = 0) -> Sequence[Any]:
    """A short list as it is, and a long one as sections."""
    if len(entries) <= _MOST_ROWS:
        return entries
    size = _STRETCH
    while len(entries) > size * _STRETCH:
        size *= _STRETCH
    return [
        Section(f"{start + at + 1:,} – {start + min(at + size, len(entries)):,}", entries[at : at + size], start + at)
        for at in range(0, len(entries), size)
    ]
