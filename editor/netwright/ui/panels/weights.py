"""The list of all weights."""

from __future__ import annotations

from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from netwright.errors import Error
from netwright.graph import Value
from netwright.text import abbreviated, byte_size, counted
from netwright.ui.forms.labels import Line
from netwright.ui.forms.menus import Command, copying, on_row_menu, pop_up
from netwright.ui.panels.following import Subscription
from netwright.ui.tasks import Task, run_task
from netwright.ui.tensors.listing import (
    COLUMNS,
    FILE,
    NAME,
    Row,
    WeightsModel,
    WeightsTable,
    collect,
    searchable,
)

if TYPE_CHECKING:
    from netwright.api import Document


class WeightsPanel(QWidget):
    value_selected = Signal(object)
    value_activated = Signal(object)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._subscription = Subscription(self, self._invalidate)
        self._all: list[Row] = []
        self._stale = False
        self._task: Task | None = None
        self._chosen: Value | None = None
        self.model = WeightsModel(self)
        self.table = WeightsTable(self.model)
        self.filter = QLineEdit(placeholderText="Filter by name, type, shape or file", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the weights")
        self.filter.setFixedWidth(260)
        self.totals = Line(self, role="muted")
        top = QHBoxLayout()
        top.setContentsMargins(6, 4, 10, 4)
        top.addWidget(self.filter)
        top.addSpacing(10)
        top.addWidget(self.totals, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.table)
        self.filter.textChanged.connect(self._filter)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort_by)
        self.table.picked_row.connect(self._select)
        self.table.entered_row.connect(self._activate)
        on_row_menu(self.table, self._show_menu)
        self.show_document(None)

    def show_document(self, document: Document | None) -> None:
        self._subscription.follow(document)
        self._all, self._chosen = [], None
        self._filter()
        self.totals.setText("Listing the weights…" if document else "Open a model to list its weights.")
        self._invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._invalidate()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._task:
            self._task.abandon()
        self._task = None

    def _invalidate(self) -> None:
        self._stop()
        self._stale = True
        if self._subscription.document and self.isVisible():
            work = partial(collect, self._subscription.document.model, list(self._all))
            self._task = run_task(self, work, self._show, self._fail)

    def _fail(self, error: Error) -> None:
        self.totals.setText(str(error))

    def _show(self, rows: list[Row]) -> None:
        self._all, self._stale = rows, False
        place = self.table.verticalScrollBar().value()
        self._sort()
        self.table.doItemsLayout()
        self.table.verticalScrollBar().setValue(place)

    def _sort_by(self, column: int, order: Qt.SortOrder) -> None:
        self.model.sorted_by, self.model.descending = column, order == Qt.SortOrder.DescendingOrder
        self._sort()
        self.table.scrollToTop()

    def _sort(self) -> None:
        field = "order" if self.model.sorted_by == NAME else COLUMNS[self.model.sorted_by].field
        self._all.sort(key=attrgetter(field), reverse=self.model.descending)
        self.table.setColumnHidden(FILE, not any(map(attrgetter("file"), self._all)))
        self._filter()

    def _filter(self) -> None:
        rows = list(self._all)
        for word in searchable(self.filter.text()).split():
            rows = [row for row in rows if word in row.words]
        self.model.show_rows(rows)
        self.totals.setText(_totals(rows, len(self._all)))
        if self._chosen in (values := list(map(attrgetter("value"), rows))):
            self.table.selectRow(values.index(self._chosen))

    def _select(self, index: QModelIndex) -> None:
        self._chosen = self.model.rows[index.row()].value
        self.value_selected.emit(self._chosen)

    def _show_menu(self, index: QModelIndex, at: QPoint) -> None:
        value = self.model.rows[index.row()].value
        showing = (
            Command("Show the Values", partial(self.value_activated.emit, value)),
            Command("Show in the Graph", partial(self.value_selected.emit, value)),
        )
        pop_up(self, at, showing, copying("Copy Name", value.name))

    def _activate(self, index: QModelIndex) -> None:
        self.value_activated.emit(self.model.rows[index.row()].value)


def _totals(rows: list[Row], of: int) -> str:
    if not rows:
        return "No weight matches." if of else "There are no weights."
    count = counted(of, "weight") if len(rows) == of else f"{len(rows):,} of {counted(of, 'weight')}"
    elements, nbytes = (sum(map(attrgetter(field), rows)) for field in ("elements", "nbytes"))
    return f"{count} · {abbreviated(elements)} elements · {byte_size(nbytes)}"
