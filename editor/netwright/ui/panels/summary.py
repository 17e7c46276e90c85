"""The model's totals, its operator counts, and the cost of each group."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QSplitter, QTreeWidget, QTreeWidgetItem, QWidget

from netwright.errors import Error
from netwright.ui.forms.boxes import column
from netwright.ui.forms.labels import Line, Text, one_line, tooltip
from netwright.ui.forms.menus import Command, copying, on_row_menu, pop_up
from netwright.ui.panels.following import FollowingPanel
from netwright.ui.panels.outline_tree import Item, LazyTree, Section

if TYPE_CHECKING:
    from netwright.analysis.summary import GroupCost, Summary

_FIGURES = ("Nodes", "Parameters", "Weights", "MACs")
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_OPERATOR = Qt.ItemDataRole.UserRole


class SummaryPanel(FollowingPanel):
    group_activated = Signal(str)
    """The key of a group in the hierarchy of the main graph."""
    node_activated = Signal(object)
    """The `Node` that is all of a module, such as `lm_head`."""
    operator_activated = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.summary: Summary | None = None
        totals = QWidget(self)
        figures = QHBoxLayout(totals)
        figures.setContentsMargins(9, 4, 9, 2)
        self.figures = [Line(totals, role="title") for _ in _FIGURES]
        for name, figure in zip(_FIGURES, self.figures, strict=True):
            figures.addWidget(Line(totals, name, "muted"))
            figures.addWidget(figure)
            figures.addSpacing(16)
        figures.addStretch()
        self.note = Text(self, role="muted")
        self.note.setContentsMargins(9, 0, 9, 4)

        self.operators = QTreeWidget(self)
        _set_columns(self.operators, ("Operator", "Count"))
        self.operators.headerItem().setTextAlignment(1, Qt.AlignmentFlag.AlignVCenter)  # clear of the sorting arrow
        self.operators.setRootIsDecorated(False)
        self.operators.setSortingEnabled(True)
        self.operators.sortByColumn(1, Qt.SortOrder.DescendingOrder)
        self.operators.itemClicked.connect(self._choose_operator)
        self.operators.itemActivated.connect(self._choose_operator)
        self.groups = LazyTree(self, _dress, lambda entry: entry.children, lambda entry: entry.group.key)
        _set_columns(self.groups, ("Group", *_FIGURES))
        self.groups.chosen.connect(self._choose_group)
        on_row_menu(self.operators, self._show_operator_menu)
        on_row_menu(self.groups, self._show_group_menu)

        tables = QSplitter(self, childrenCollapsible=False, handleWidth=1)
        tables.addWidget(self.operators)
        tables.addWidget(self.groups)
        tables.setSizes([1000, 2000])
        layout = column(self, 0)
        layout.addWidget(totals)
        layout.addWidget(self.note)
        layout.addWidget(tables, 1)

    def _clear(self) -> None:
        self.summary = None
        self.operators.clear()
        self.groups.forget()
        for figure in self.figures:
            figure.setText("–")

    def _refresh(self) -> None:
        if self._document is None:
            self._clear()
            self.note.display("Open a model to see what it is made of.")
            return
        from netwright.analysis.summary import summarize

        if self.summary is None:
            self.note.display("Counting…")
        self._start(partial(summarize, self._document.model, self._types), self._show, self._fail)

    def _fail(self, error: Error) -> None:
        self._clear()
        self.note.display(str(error))

    def _show(self, summary: Summary) -> None:
        total, is_first = summary.total, self.summary is None
        self.summary = summary
        exact = total.nodes, total.parameters, total.bytes, total.macs
        for figure, text, number in zip(self.figures, total.texts(), exact, strict=True):
            figure.setText(text)
            figure.setToolTip(f"{number:,}")
        self.note.display(" ".join(summary.caveats()))
        self.note.setToolTip(tooltip(self.note.plain))
        self.operators.clear()
        self.operators.addTopLevelItems([_operator_item(*entry) for entry in summary.operators.items()])
        self.groups.fill(summary.groups)
        if not summary.groups:
            QTreeWidgetItem(self.groups, ["The names in this model show no modules."]).setDisabled(True)
            self.groups.setFirstColumnSpanned(0, QModelIndex(), True)
        for item in self.groups.rows if is_first else ():
            if not isinstance(item.entry, Section) and item.entry.group.repeat == 1:
                item.setExpanded(item.entry.cost.nodes > total.nodes / 2)

    def _show_operator_menu(self, index: QModelIndex, at: QPoint) -> None:
        find = partial(self.operator_activated.emit, index.siblingAtColumn(0).data(_OPERATOR))
        pop_up(self, at, [Command("Find These Nodes", find)], copying("Copy the Table", _as_text(self.operators)))

    def _show_group_menu(self, index: QModelIndex, at: QPoint) -> None:
        if isinstance(item := self.groups.itemFromIndex(index), Item):
            show = Command("Show in the Graph", partial(self._choose_group, item.entry))
            pop_up(self, at, [show], copying("Copy the Table", _as_text(self.groups)))

    def _choose_operator(self, item: QTreeWidgetItem) -> None:
        self.operator_activated.emit(item.data(0, _OPERATOR))

    def _choose_group(self, entry: GroupCost | Section) -> None:
        if isinstance(entry, Section):
            return
        if entry.group.parent:
            self.group_activated.emit(entry.group.key)
        else:
            self.node_activated.emit(entry.group.children[0])


def _set_columns(tree: QTreeWidget, titles: Sequence[str]) -> None:
    """A name, and then numbers."""
    tree.setHeaderLabels(list(titles))
    tree.setAccessibleName(f"{titles[0]}s")
    tree.setUniformRowHeights(True)
    tree.setAlternatingRowColors(True)
    header = tree.header()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for position in range(1, len(titles)):
        tree.headerItem().setTextAlignment(position, _RIGHT)
        header.resizeSection(
            position, max(map(tree.fontMetrics().horizontalAdvance, (titles[position], "unknown"))) + 16
        )


def _as_text(tree: QTreeWidget) -> str:
    """The titles and the rows that are open, as a spreadsheet takes them."""
    items, pending = [], [tree.invisibleRootItem()]
    while pending:
        items.append(item := pending.pop())
        if item.isExpanded() or len(items) == 1:
            pending += filter(None, map(item.child, reversed(range(item.childCount()))))
    return "\n".join("\t".join(map(item.text, range(tree.columnCount()))) for item in (tree.headerItem(), *items[1:]))


def _operator_item(name: str, count: int) -> QTreeWidgetItem:
    item = QTreeWidgetItem([one_line(name)])
    item.setData(0, _OPERATOR, name)
    item.setData(1, Qt.ItemDataRole.DisplayRole, count)  # as a number, so that it sorts as one
    item.setTextAlignment(1, _RIGHT)
    return item


def _dress(item: Item) -> bool:
    group, cost, children = item.entry
    item.setText(0, one_line(f"{group.title}  ({group.kind})" if group.kind else group.title))
    for position, text in enumerate(cost.texts(), 1):
        item.setText(position, text)
        item.setTextAlignment(position, _RIGHT)
    return bool(children)
