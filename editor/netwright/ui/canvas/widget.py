"""The canvas: a camera on a diagram, and the marks on it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from netwright.graph import Type, Value
from netwright.ui import theme
from netwright.ui.canvas.camera import LARGEST_SCALE, Camera
from netwright.ui.canvas.controls import Controls
from netwright.ui.canvas.culling import Window
from netwright.ui.canvas.marks import MarkPainter, Marks
from netwright.ui.canvas.painter import DiagramPainter, Tint
from netwright.ui.diagram.diagram import Area, Diagram, Hit, Item, Marked
from netwright.ui.tasks import foreground

_READABLE = 0.7
_MARGIN = 28
_EMPTY = "This graph is empty.\nPress I to add an input, or A to add a node."


class Canvas(QWidget):
    selection_changed = Signal()
    activated = Signal(object)
    """A `Hit` was double-clicked, or Enter was pressed on it."""
    menu_requested = Signal(object)
    """At this global position. What is under it has been selected."""
    view_changed = Signal()
    """The camera, the diagram or the marks."""
    drawn = Signal()
    """A new diagram has been painted for the first time."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Graph")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 120)
        self.diagram: Diagram | None = None
        self.camera = Camera()
        self.marks = Marks()
        self.inferred: Mapping[Value, Type] = {}
        self.tint: Tint | None = None
        self.drawing: tuple[DiagramPainter, MarkPainter] | None = None
        self._hovered = Marked()
        self._fresh = False
        self.at_start = False
        self.controls = Controls(self)

    @property
    def selection(self) -> tuple[Item, ...]:
        return self.marks.selection

    def show_diagram(self, diagram: Diagram, camera: Camera | None) -> None:
        """With no camera, the view is the start of the graph at a readable size."""
        self.diagram, self._hovered, self._fresh = diagram, Marked(), True
        self.controls.reset()
        self._make_painters()
        if camera:
            self.look(camera)
        else:
            self.go_to_start()

    def show_types(self, inferred: Mapping[Value, Type]) -> None:
        self.inferred = inferred
        if self.drawing:
            self.drawing[0].show_types(inferred)
        self.update()

    def show_tint(self, tint: Tint | None) -> None:
        self.tint = tint
        self._make_painters()
        self.update()
        self.view_changed.emit()

    def mark(self, **changes: Collection[Item]) -> None:
        """Replace some of the fields of `marks`."""
        self.marks = replace(self.marks, **changes)  # type: ignore[arg-type]
        if self.drawing:
            self.drawing[1].show(self.marks)
        self.update()
        self.view_changed.emit()

    def select(self, items: Iterable[Item]) -> None:
        selection = tuple(dict.fromkeys(items))
        if selection != self.selection:
            self.mark(selection=selection)
            self.selection_changed.emit()

    def hover(self, hit: Hit | None) -> None:
        hovered = Marked()
        if hit and self.diagram and not (hit.box >= 0 and self.diagram.is_frame[hit.box]):
            hovered = Marked(np.array([hit.box])) if hit.box >= 0 else self.diagram.locate([hit.item])
        if not all(map(np.array_equal, hovered, self._hovered)):
            self._hovered = hovered
            self.update()

    def hit(self, position: QPointF, reach: float = 6) -> Hit | None:
        """An edge is picked within `reach` pixels."""
        return self.diagram.pick(*self.camera.point(position), reach / self.camera.scale) if self.diagram else None

    def look(self, camera: Camera) -> None:
        self.camera = camera.within(self.diagram.bounds, self.size()) if self.diagram else camera
        self.at_start = False
        self.update()
        self.view_changed.emit()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        if self.diagram:
            around = QPointF(self.width() / 2, self.height() / 2) if around is None else around
            smallest = min(Camera.fitting(self.diagram.bounds, self.size()).scale, 0.25)
            scale = min(max(self.camera.scale * factor, smallest), LARGEST_SCALE)
            self.look(Camera.holding(self.camera.point(around), around, scale))

    def fit(self, items: Iterable[Item] = ()) -> None:
        """Show all of `items`, or of the diagram."""
        if self.diagram:
            marked = self.diagram.locate(items)
            corners = np.vstack(
                [self.diagram.geometry.boxes[marked.boxes], self.diagram.geometry.segments[marked.segments]]
            )
            self.look(Camera.fitting(Area.around(corners) if len(corners) else self.diagram.bounds, self.size()))

    def go_to_start(self, end: bool = False) -> None:
        """The first boxes at a readable size, or the last. A graph that is small enough is shown whole."""
        if not self.diagram:
            return
        camera = Camera.fitting(self.diagram.bounds, self.size())
        if camera.scale < _READABLE:
            camera = Camera.at_edge(self.diagram, self.size(), end)
        self.look(camera)
        self.at_start = not end

    def reveal(self, box: int, center: bool) -> None:
        """Move the view if the box cannot be read where it is: as little as will do, or to put it in the middle."""
        assert self.diagram
        area, camera = self.diagram.area(box), self.camera
        if center and camera.scale < _READABLE:
            camera = Camera.centered(area.center, self.size(), 1.0)
        seen = camera.area(self.size()).grown(-_MARGIN / camera.scale)
        area = area._replace(
            right=min(area.right, area.left + seen.width), bottom=min(area.bottom, area.top + seen.height)
        )
        dx = max(area.right - seen.right, 0) + min(area.left - seen.left, 0)
        dy = max(area.bottom - seen.bottom, 0) + min(area.top - seen.top, 0)
        far = abs(dx) > seen.width or abs(dy) > seen.height
        if (dx or dy) and (center or far):
            self.look(Camera.centered(area.center, self.size(), camera.scale))
        else:
            self.look(Camera(camera.x + dx, camera.y + dy, camera.scale))

    def _make_painters(self) -> None:
        if self.diagram:
            base = DiagramPainter(self.diagram, theme.current(), self.inferred, sprites=True, tint=self.tint)
            self.drawing = base, MarkPainter(base)
            self.drawing[1].show(self.marks)

    def event(self, event: QEvent) -> bool:
        controls: Controls | None = getattr(self, "controls", None)  # events arrive while the widget is being built
        return bool(controls and self.diagram and controls.handle(event)) or super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.at_start:  # until the user moves it, the first view suits whatever size the window settles on
            self.go_to_start()
        self.view_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current().color
        if self.drawing and self.drawing[0].theme is not theme.current():
            self._make_painters()
            self.view_changed.emit()
        with foreground(), QPainter(self) as painter:
            painter.fillRect(self.rect(), colors["canvas"])
            if self.drawing is None:
                return
            base, marks = self.drawing
            window = Window(self.camera.area(self.size()), self.camera.scale)
            base.paint(painter, window)
            marks.outline(painter, window, self._hovered.boxes, colors["disabled"], 2.5)
            marks.trace(painter, window, self._hovered.segments, colors["muted"])
            marks.paint(painter, window)
            self.controls.paint(painter)
            if not base.diagram.contents.subjects:
                painter.setPen(colors["muted"])
                painter.setFont(self.font())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, _EMPTY)
        if self._fresh:
            self._fresh = False
            self.drawn.emit()
