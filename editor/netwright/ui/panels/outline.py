"""The graph on the canvas as a tree."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from netwright.analysis.groups import Group, Hierarchy
from netwright.analysis.groups.building import is_constant
from netwright.analysis.topology import consumers
from netwright.graph import Graph, Node, Value
from netwright.text import counted
from netwright.ui.forms.boxes import column
from netwright.ui.forms.labels import Text, one_line
from netwright.ui.forms.menus import Command, on_row_menu, pop_up
from netwright.ui.panels.following import FollowingPanel
from netwright.ui.panels.outline_rows import AnyIndex, Row, RowDelegate, graph_title, name_of, node_row, value_row
from netwright.ui.panels.outline_tree import Item, LazyTree, Section, in_stretches

if TYPE_CHECKING:
    from netwright.api import Document

Entry = Group | Node | Value | Graph | Section

_MOST_LOOSE_VALUES = 4


class OutlinePanel(FollowingPanel):
    element_activated = Signal(object)
    """A `Node`, a `Value` or a `Group` was clicked or reached with the keys. A node may be in another graph."""
    graph_activated = Signal(object)
    """A subgraph or a function is to be opened."""
    menu_requested = Signal(object, QPoint)
    """For a `Node`, a `Value` or a `Group`, at a place on the screen."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._hierarchy: Hierarchy | None = None
        self._revealed: Node | Value | Group | None = None
        self._announcing = False
        self._empty = Text(self, role="muted")
        self._empty.setContentsMargins(14, 12, 14, 12)
        self.tree = LazyTree(self, self._dress, self._children_of, _key_of)
        self.tree.setHeaderHidden(True)
        self.tree.setStyleSheet("QTreeView { selection-background-color: transparent; }")  # the rows paint their own
        self.tree.setAccessibleName("Outline")
        self.tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tree.setItemDelegate(RowDelegate(self.tree, self._row_at))
        self.tree.chosen.connect(self._choose)
        self.tree.reached.connect(self._reach)
        on_row_menu(self.tree, self._show_menu)
        layout = column(self, 0)
        layout.addWidget(self._empty)
        layout.addWidget(self.tree, 1)

    def show_hierarchy(self, document: Document, hierarchy: Hierarchy) -> None:
        """Show the graph of `hierarchy`. Rows that were open stay open."""
        self.show_document(document)
        if hierarchy is self._hierarchy:
            return
        self._hierarchy = hierarchy
        self._outdate()
        if not self._announcing:  # or the rows would be deleted under the event that is being handled
            self._catch_up()

    def reveal(self, element: Node | Value | Group | None) -> None:
        """Select the row of `element`, or of the node that yields or takes it, and emit nothing."""
        self._revealed = element
        if self._announcing or self._stale or not self.isVisible():
            self._stale |= not self.isVisible()
            return
        item = self.tree.item_at(self._path_to(element))
        if item is None:
            self.tree.selectionModel().clear()
        else:
            self.tree.setCurrentItem(item)
            self.tree.scrollToItem(item)

    def _clear(self) -> None:
        self._hierarchy = self._revealed = None
        self.tree.forget()

    def _edited(self) -> None:
        # The canvas repaints first. What changes the rows themselves brings a new hierarchy.
        QTimer.singleShot(60, self.tree.viewport(), self.tree.viewport().update)

    def _refresh(self) -> None:
        self._empty.display("" if self._document else "The model’s outline will appear here.")
        if self._document is None or self._hierarchy is None:
            return
        graph, functions = self._hierarchy.graph, self._document.model.functions
        boxes = self._hierarchy.boxes(self._hierarchy.root)
        self.tree.fill(
            [
                *_listed("Inputs", graph.required_inputs()),
                *in_stretches(boxes),
                *_listed("Outputs", graph.outputs),
                *([Section("Functions", list(functions))] if functions else []),
            ]
        )
        groups = self._hierarchy.root.subgroups()
        largest = max(groups, key=lambda group: group.node_count, default=None)
        if largest and largest.repeat == 1 and largest.node_count > 0.9 * self._hierarchy.root.node_count:
            cast(Item, self.tree.item_at([largest])).setExpanded(True)
        self.reveal(self._revealed)

    def _path_to(self, element: Node | Value | Group | None) -> list[Entry]:
        if element is None or self._hierarchy is None or self._document is None:
            return []
        if isinstance(element, Node) and is_constant(self._document.model, element):
            element = next(filter(None, element.outputs))
        if isinstance(element, Value):
            if self.tree.item_at([element]):
                return [element]
            producer = element.producer
            has_row = producer and not is_constant(self._document.model, producer)
            element = producer if has_row else next(iter(consumers(element)), None)
            if element is None:
                return []
        path: list[Entry] = [element]
        group = self._hierarchy.group_of(element) if isinstance(element, Node) else element.parent
        while group and group.parent:
            path.insert(0, group)
            group = group.parent
        if isinstance(element, Group):  # it may be of the hierarchy before an edit
            current = {each.key: each for each in self._hierarchy.groups()} if group is not self._hierarchy.root else {}
            path = [current.get(each.key, each) for each in cast(list[Group], path)]
        return path

    def _children_of(self, entry: Entry) -> Sequence[Entry]:
        assert self._hierarchy
        assert self._document
        if isinstance(entry, Group):
            return self._hierarchy.boxes(entry)
        if isinstance(entry, Graph):
            return [node for node in entry.nodes if not is_constant(self._document.model, node)]
        return entry.subgraphs if isinstance(entry, Node) else ()

    def _dress(self, item: Item) -> bool:
        entry = item.entry
        if isinstance(entry, Node):
            item.setText(0, one_line(entry.op_type))
            return bool(entry.subgraphs)
        item.setText(0, one_line(self._row(entry).title))
        return isinstance(entry, Group) or (isinstance(entry, Graph) and bool(entry.nodes))

    def _row_at(self, index: AnyIndex) -> Row:
        return self._row(cast(Item, self.tree.itemFromIndex(index)).entry)

    def _row(self, entry: Entry) -> Row:
        assert self._hierarchy
        assert self._document
        match entry:
            case Node():
                name = self._hierarchy.module_of(entry) or name_of(entry).rpartition("/")[2]
                return node_row(self._document.model, entry, "" if name == entry.op_type else name)
            case Value():
                return value_row(entry)
            case Group():
                return Row(entry.title, entry.kind or counted(entry.node_count, "node"), outline="box")
            case Graph():
                return Row(graph_title(entry), counted(len(entry.nodes), "node"), outline="box")
            case Section():
                return Row(entry.title, "" if entry.title[0].isdigit() else f"{len(entry.entries):,}")

    def _show_menu(self, index: QModelIndex, at: QPoint) -> None:
        item = cast(Item, self.tree.itemFromIndex(index))
        entry = item.entry
        if isinstance(entry, Node | Value | Group):
            self.menu_requested.emit(entry, at)
        else:
            opening = [Command("Go Inside", lambda: self._choose(entry))] if isinstance(entry, Graph) else []
            pop_up(self, at, opening, [Command("Collapse All", self.tree.collapseAll)])

    def _choose(self, entry: Entry) -> None:
        self._announce(entry, opens_graph=True)

    def _reach(self, entry: Entry) -> None:
        self._announce(entry, opens_graph=False)

    def _announce(self, entry: Entry, opens_graph: bool) -> None:
        self._announcing = True
        if isinstance(entry, Node | Value | Group):
            self._revealed = entry
            self.element_activated.emit(entry)
        elif opens_graph and isinstance(entry, Graph):
            self.graph_activated.emit(entry)
        self._announcing = False


def _key_of(entry: Entry) -> Hashable:
    return entry.key if isinstance(entry, Group) else entry


def _listed(title: str, values: list[Value]) -> Sequence[Entry]:
    return values if len(values) <= _MOST_LOOSE_VALUES else [Section(title, list(values))]
