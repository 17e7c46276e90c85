"""The list of matches."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from netwright.analysis.groups.namespaces import module_name, namespace
from netwright.graph import Model, Node, Type, Value
from netwright.ui.forms.labels import one_line
from netwright.ui.panels.outline_rows import AnyIndex, Row, RowDelegate, graph_title, name_of, node_row, value_row

if TYPE_CHECKING:
    from netwright.analysis.search import Match

_ROOT = QModelIndex()


class _Matches(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.model: Model | None = None
        self.matches: list[Match] = []
        self.types: Mapping[Value, Type] = {}

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.matches)

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return one_line(", ".join(self.describe(index)[:2]))

    def describe(self, index: AnyIndex) -> Row:
        assert self.model
        graph, elements = self.matches[index.row()]
        if isinstance(first := elements[0], Node):
            title = " › ".join(each.op_type for each in elements if isinstance(each, Node))
            name = "/".join(filter(None, (module_name(namespace(first)), name_of(first))))
            row = node_row(self.model, first, name)._replace(title=title)
        else:
            row = value_row(first, self.types.get(first))
        return row if graph is self.model.graph else row._replace(title=f"{row.title}  in {graph_title(graph)}")


class ResultList(QTableView):
    """A table, since a list view asks its model about every row whenever it is reset."""

    chosen = Signal(int)
    """The position of the match that was clicked."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._matches = _Matches(self)
        delegate = RowDelegate(self, self._matches.describe, lines=2)
        self.setModel(self._matches)
        self.setItemDelegate(delegate)
        self.setAccessibleName("Matches")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(delegate.height)
        for header in self.horizontalHeader(), self.verticalHeader():
            header.hide()
        self.clicked.connect(lambda index: self.chosen.emit(index.row()))

    def show_matches(self, model: Model | None, matches: list[Match], types: Mapping[Value, Type]) -> None:
        """The current match stays current if it is among the new ones."""
        shown, position = self._matches, self.currentIndex().row()
        current = shown.matches[position] if position >= 0 else None
        shown.beginResetModel()
        shown.model, shown.matches, shown.types = model, matches, types
        shown.endResetModel()
        self.scrollToTop()
        if current:
            with suppress(ValueError):
                self.select(matches.index(current))

    def select(self, position: int) -> None:
        """-1 selects nothing."""
        self.setCurrentIndex(self._matches.index(position))
