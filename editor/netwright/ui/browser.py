"""Getting around one model: which graph is on the canvas, with which groups open, and the way back."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from netwright.analysis.groups import Group
from netwright.api import Document, collector_paused
from netwright.errors import CancelledError, Error
from netwright.graph import Graph, Node, Value
from netwright.layout import LayoutCache
from netwright.progress import Progress
from netwright.ui.canvas.aiming import holding_box, holding_still
from netwright.ui.canvas.camera import Camera
from netwright.ui.canvas.widget import Canvas
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Diagram, Hit, Item
from netwright.ui.diagram.faces import NodeFaces, inner_graphs
from netwright.ui.diagram.view import View, draw
from netwright.ui.tasks import Task, run_task

Result = TypeVar("Result")

Aim = Callable[[Diagram], Camera | None]
"""Where to look at a diagram that has yet to be laid out."""


class Stop(NamedTuple):
    """A place to come back to."""

    view: View
    camera: Camera
    selection: tuple[Item, ...]


class Browser(QObject):
    view_changed = Signal()
    started = Signal(object)
    """A `Task` is laying out a new diagram."""
    failed = Signal(object)
    value_opened = Signal(object, object)
    """A weight's row was double-clicked: the `Value`, and the `Node` that it is a row of."""
    node_opened = Signal()
    """The selected node, which has nothing to go into, was double-clicked."""

    def __init__(self, document: Document, canvas: Canvas, view: View, faces: NodeFaces, cache: LayoutCache) -> None:
        super().__init__(canvas)
        self.document = document
        self.canvas = canvas
        self.view = view
        self.faces = faces
        self._cache = cache
        self._pending: tuple[Task, Callable[[], None]] | None = None
        self._awaited: Node | Value | None = None
        self.layouts = 0
        """How often the picture has been laid out afresh."""
        self.behind: list[Stop] = []
        self.ahead: list[Stop] = []
        canvas.activated.connect(self.activate)

    @property
    def diagram(self) -> Diagram:
        assert self.canvas.diagram
        return self.canvas.diagram

    @property
    def busy(self) -> bool:
        return self._pending is not None

    def work(
        self, work: Callable[[Progress], Result], done: Callable[[Result], None], again: Callable[[], None]
    ) -> Task:
        """Prepare a diagram in the background, instead of any other. `again` starts over after an edit."""
        if self._pending:
            self._pending[0].abandon()

        def finished(result: Result) -> None:
            self._pending = None
            done(result)

        def stopped(error: Error) -> None:
            self._pending = None
            if not isinstance(error, CancelledError):
                self.failed.emit(error)
            self.view_changed.emit()

        self._pending = (task := run_task(self, work, finished, stopped)), again
        self.started.emit(task)
        return task

    def redraw(self, view: View, aim: Aim | None = None, then: Callable[[], None] = lambda: None) -> None:
        """Lay `view` out afresh, and show it. By default what is in the middle of the canvas stays there."""
        model, faces, cache = self.document.model, self.faces, self._cache

        def work(progress: Progress) -> tuple[View, Diagram]:
            with collector_paused():
                return draw(model, view, faces, cache, progress)

        def done(result: tuple[View, Diagram]) -> None:
            self.layouts += 1
            self.show(*result, aim(result[1]) if aim else holding_still(self.canvas, result[1]))
            then()

        self.work(work, done, lambda: self.redraw(view, aim, then))

    def restart(self) -> bool:
        """Begin any layout under way again, because the model has changed under it."""
        if self._pending:
            self._pending[1]()
        return self.busy

    def show(self, view: View, diagram: Diagram, camera: Camera | None) -> None:
        self.view = view
        self.canvas.show_diagram(diagram, camera)
        self.drop_stale_selection()
        awaited, self._awaited = self._awaited, None
        if awaited and awaited in self.canvas.selection:
            self.bring_into_view(awaited)
        self.view_changed.emit()

    def bring_into_view(self, element: Node | Value) -> None:
        """Scroll as little as it takes: now, or when the picture that is under way has arrived."""
        if self.busy:
            self._awaited = element
        elif (box := self.diagram.anchor_of(element)) is not None:
            self.canvas.reveal(box, center=False)

    def drop_stale_selection(self) -> None:
        self.canvas.select(filter(self.is_current, self.canvas.selection))

    def change(self, **options: Any) -> None:
        """Redraw with some fields of the view replaced."""
        self.redraw(replace(self.view, **options))

    def relayout(self) -> None:
        """Draw afresh, with the groups worked out again."""
        self.redraw(self.view.regrouped())

    def configure(self, horizontal: bool, names: bool, attributes: bool) -> None:
        if self.busy or (horizontal, names, attributes) != (
            self.view.horizontal,
            self.faces.names,
            self.faces.attributes,
        ):
            self.faces = NodeFaces(self.document.model, names, attributes)
            self.change(horizontal=horizontal)

    def activate(self, hit: Hit) -> None:
        item, row = hit.item, hit.row
        if isinstance(item, Group):
            self.toggle(item)
        elif isinstance(item, Node):
            inner = inner_graphs(self.document.model, item)
            value = item.inputs[row.port] if row and 0 <= row.port < len(item.inputs) else None
            if value and self.faces.constant(value):
                self.value_opened.emit(value, item)
            elif inner:
                self.enter(inner[max(row.inner, 0) if row else 0][1])
            else:
                self.node_opened.emit()
        elif isinstance(item, Value) and item.graph is not self.view.graph:
            self.reveal([item])
        else:
            self._jump(item)

    def _jump(self, item: Edge | Value) -> None:
        """Go to whichever end of an edge is farther away."""
        diagram, center = self.diagram, self.canvas.camera.area(self.canvas.size()).center
        wires = diagram.wire_at_end[diagram.segments_of(item)]
        if len(wires := wires[wires >= 0]):
            ends = diagram.wire_ends[wires.min()].tolist()
            box = max(ends, key=lambda end: math.dist(diagram.area(end).center, center))
            self._remember()
            self.canvas.select([diagram.item(box)])
            self.canvas.reveal(box, center=True)
            self.view_changed.emit()

    def jump_to(self, element: Node | Value) -> None:
        """Like `reveal`, but Back returns."""
        if element.graph is self.view.graph:
            self._remember()
        self.reveal([element])
        self.view_changed.emit()

    def toggle(self, group: Group) -> None:
        """Open or close a group where it stands. A fold opens together with its first block."""
        opened = set(self.view.open_groups or ())
        if group.key in opened:
            opened.remove(group.key)
        else:
            opened.add(group.key)
            if group.repeat > 1 and isinstance(first := group.children[0], Group):
                opened.add(first.key)
        self.redraw(replace(self.view, open_groups=frozenset(opened)), lambda new: holding_box(self.canvas, group, new))

    def open_all(self, is_open: bool) -> None:
        groups = self.view.hierarchy.groups() if self.view.hierarchy and is_open else ()
        self.change(open_groups=frozenset(group.key for group in groups))

    def enter(self, graph: Graph, then: Callable[[], None] = lambda: None) -> None:
        if graph is not self.view.graph or self.view.only is not None:
            earlier = (stop.view for stop in reversed(self.behind) if stop.view.only is None)
            view = next((each for each in earlier if each.graph is graph), View(graph))
            self._go(self._with_options(view), then)
        else:
            then()

    def isolate(self, nodes: frozenset[Node]) -> None:
        """Show `nodes` alone, until the user goes back."""
        selection = self.canvas.selection
        self._go(replace(self.view, only=nodes), lambda: self.canvas.select(selection))

    def _go(self, view: View, then: Callable[[], None]) -> None:
        here = self._here()

        def arrived() -> None:
            self._remember(here)
            self.canvas.select([])
            self.canvas.mark(emphasis=())
            then()
            self.view_changed.emit()

        self.redraw(view, lambda new: None, arrived)

    def _with_options(self, view: View) -> View:
        return replace(view, horizontal=self.view.horizontal, hide_shape_arithmetic=self.view.hide_shape_arithmetic)

    def _here(self) -> Stop:
        return Stop(self.view, self.canvas.camera, self.canvas.selection)

    def _remember(self, stop: Stop | None = None) -> None:
        self.behind.append(stop or self._here())
        self.ahead.clear()

    def retrace(self, forward: bool) -> None:
        leaving, arriving = (self.behind, self.ahead) if forward else (self.ahead, self.behind)
        if not arriving or self.busy:
            return
        here, stop = self._here(), arriving[-1]

        def arrived() -> None:
            arriving.pop()
            leaving.append(here)
            self.canvas.select(item for item in stop.selection if self.is_current(item))
            self.view_changed.emit()

        if stop.view is self.view:
            self.canvas.look(stop.camera)
            arrived()
        else:
            view = self._with_options(stop.view)
            self.redraw(view, lambda new: stop.camera if view == stop.view else None, arrived)

    def is_current(self, item: Item) -> bool:
        """Whether `item` is still in the model."""
        model = self.document.model
        if isinstance(item, Edge):
            return self.diagram.wire_of(item) is not None
        if isinstance(item, Group):
            return item in self.diagram.contents.box_of
        return item in model.node_index if isinstance(item, Node) else item in model.value_index

    def reveal_group(self, group: Group, then: Callable[[], None] = lambda: None) -> None:
        """`group` may be from a newer hierarchy than the picture's. Where it has no box, its nodes are selected."""
        drawn = self.view.hierarchy.groups() if self.view.hierarchy and self.view.grouped else ()
        boxes = [each for each in drawn if each.key == group.key]
        self.reveal(boxes or list(filter(self.is_current, group.nodes())), then)

    def reveal(self, items: Sequence[Node | Value | Group], then: Callable[[], None] = lambda: None) -> None:
        """Select `items` and bring the first into view, going to its graph and opening its groups."""
        if not items:
            return
        first = items[0]
        shown_by = self._shown_by(first)
        graph = shown_by.graph if isinstance(shown_by, Node | Value) else self.view.graph
        outside = isinstance(shown_by, Node) and self.view.only is not None and shown_by not in self.view.only
        if graph is not self.view.graph or outside:
            self.enter(graph, lambda: self.reveal(items, then))
            return

        def arrived() -> None:
            self.canvas.select(items)
            box = self.diagram.anchor_of(shown_by)
            if box is not None:
                self.canvas.reveal(box, center=True)
            then()

        view = self._showing(map(self._shown_by, items[:50]))
        if view == self.view:
            arrived()
        else:
            self.redraw(view, then=arrived)

    def _showing(self, items: Iterable[Node | Value | Group]) -> View:
        """The present view, changed as far as it takes to give each of `items` a box."""
        view, opened = self.view, set(self.view.open_groups or ())
        for item in items:
            if isinstance(item, Value) or (isinstance(item, Node) and item.graph is not view.graph):
                continue
            if isinstance(item, Node) and item not in self.diagram.contents.box_of:
                view = replace(view, hide_shape_arithmetic=False)
            if view.grouped:
                group = item.parent if isinstance(item, Group) else view.group_of(item)
                while group and group.parent:
                    opened.add(group.key)
                    group = group.parent
        return replace(view, open_groups=frozenset(opened)) if view.grouped else view

    def _shown_by(self, item: Node | Value | Group) -> Node | Value | Group:
        """The node in or below which `item` is drawn, if it has no box of its own."""
        value = item.outputs[0] if isinstance(item, Node) and not item.inputs and item.outputs else item
        if not isinstance(value, Value) or value.returned_by:
            return item
        if value.uses and self.faces.constant(value):
            selected = set(self.canvas.selection)
            return min(value.uses, key=lambda user: (user not in selected, user.graph is not self.view.graph))
        return value.producer or item
