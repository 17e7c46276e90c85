"""The rows and the table of the list of weights."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from netwright.analysis.weights import weights
from netwright.graph import Model, Value, format_shape
from netwright.progress import Progress
from netwright.text import byte_size, counted
from netwright.ui import theme
from netwright.ui.forms.labels import one_line, tooltip
from netwright.ui.tasks import foreground

_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_Index = QModelIndex | QPersistentModelIndex
_STYLE = """
QTableView { border-top: 1px solid palette(mid); outline: none; }
QTableView::item { padding: 0 4px; }
"""
_DIGITS = re.compile(r"\d+")


class Row(NamedTuple):
    value: Value
    name: str
    dtype: str
    shape: tuple[int, ...]
    elements: int
    nbytes: int
    uses: int
    file: str
    order: str
    """The name with its numbers padded, so that layer 2 sorts before layer 10."""
    words: str
    """What the filter looks through."""


class Column(NamedTuple):
    title: str
    field: str
    show: Callable[[Any], str]
    widest: str
    numeric: bool = False


COLUMNS = (
    Column("Name", "name", one_line, ""),
    Column("Type", "dtype", str, "complex128"),
    Column("Shape", "shape", lambda shape: one_line(format_shape(shape)), "1024×1024×3×3"),
    Column("Elements", "elements", "{:,}".format, "1,000,000,000", numeric=True),
    Column("Bytes", "nbytes", byte_size, "000.0 MB", numeric=True),
    Column("Uses", "uses", "{:,}".format, "00,000", numeric=True),
    Column("Data file", "file", one_line, "model_fp16.onnx.data"),
)
NAME, BYTES, FILE = 0, 4, 6


def collect(model: Model, former: list[Row], progress: Progress) -> list[Row]:
    """Rows that are still right are kept: making them all anew would set off a full garbage collection."""
    known, rows = {row.value: row for row in former}, []
    for value, tensor, nbytes in weights(model, progress):
        name, dtype, shape, file = value.name, tensor.dtype, tensor.shape, tensor.location
        facts = value, name, dtype, shape, tensor.size, nbytes, len(value.uses), file
        row = known.get(value)
        if row is None or row[: len(facts)] != facts:
            order = _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())
            row = Row(*facts, order, searchable(f"{name} {dtype} {format_shape(shape)} {file}"))
        rows.append(row)
    return rows


def searchable(text: str) -> str:
    return text.casefold().replace("×", "x")


class WeightsModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self.sorted_by, self.descending = BYTES, True

    def show_rows(self, rows: list[Row]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _Role.InitialSortOrderRole:  # the largest are the ones that people look for
            return (Qt.SortOrder.DescendingOrder if COLUMNS[section].numeric else Qt.SortOrder.AscendingOrder).value
        if role != _Role.DisplayRole:
            return _look(section, role)
        # The style's own arrow would be drawn over a title that is aligned to the right.
        return COLUMNS[section].title + ("" if section != self.sorted_by else " ↓" if self.descending else " ↑")

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return _look(index.column(), role)
        row, column = self.rows[index.row()], COLUMNS[index.column()]
        text = column.show(getattr(row, column.field))
        if role == _Role.DisplayRole:
            return text
        if index.column() == NAME and row.value.graph.owner:
            text += f"\nInside {one_line(row.value.graph.owner.name or row.value.graph.owner.op_type)}"
        return tooltip(counted(row.nbytes, "byte") if index.column() == BYTES else text)


def _look(column: int, role: int) -> Any:
    if role == _Role.TextAlignmentRole:
        return _Align.AlignVCenter | (_Align.AlignRight if COLUMNS[column].numeric else _Align.AlignLeft)
    return theme.current().color["muted"] if role == _Role.ForegroundRole and column != NAME else None


class _Header(QHeaderView):
    def paintEvent(self, event: QPaintEvent) -> None:
        with foreground():
            super().paintEvent(event)


class WeightsTable(QTableView):
    picked_row = Signal(QModelIndex)
    """By a click or the arrow keys."""
    entered_row = Signal(QModelIndex)
    """By double-click or Enter, whatever the platform counts as activating."""

    def __init__(self, rows: WeightsModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setModel(rows)
        self.setAccessibleName("Weights")
        self.setStyleSheet(_STYLE)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = _Header(Qt.Orientation.Horizontal)
        self.setHorizontalHeader(header)
        for index, column in enumerate(COLUMNS):
            header.resizeSection(index, self.fontMetrics().horizontalAdvance(column.widest) + 20)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.setSectionsClickable(True)
        header.setSortIndicator(BYTES, Qt.SortOrder.DescendingOrder)
        self.clicked.connect(self.picked_row)
        self.doubleClicked.connect(self.entered_row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.entered_row.emit(self.currentIndex())
            return
        former = self.selectedIndexes()
        super().keyPressEvent(event)
        if self.selectedIndexes() != former and self.currentIndex().isValid():
            self.picked_row.emit(self.currentIndex())

    def paintEvent(self, event: QPaintEvent) -> None:
        with foreground():
            super().paintEvent(event)

    def updateGeometries(self) -> None:
        with foreground():
            super().updateGeometries()

    def keyboardSearch(self, search: str) -> None:
        """Qt would ask Python for every row in turn. The filter does this job."""
