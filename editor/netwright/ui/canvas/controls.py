"""What the mouse, the trackpad and the keys do on the canvas."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from netwright.ui.canvas import walking
from netwright.ui.canvas.gestures import Gesture, Pan, RubberBand
from netwright.ui.canvas.tooltips import tooltip_for
from netwright.ui.diagram.diagram import Hit, Item

if TYPE_CHECKING:
    from netwright.ui.canvas.widget import Canvas

_Key, _Modifier, _Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
_ARROWS: dict[int, tuple[int, int]] = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
_ADDING = _Modifier.ShiftModifier | _Modifier.ControlModifier
_KEY_PAN = 80  # pixels
_ZOOM_PER_NOTCH = 1.2
_NOTCH = 120


class Tool:
    """Gives some drags a meaning other than panning."""

    def gesture_at(self, position: QPointF) -> Gesture | None:
        return None

    def hover(self, position: QPointF | None) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        pass


class Controls(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._pressed_at: QPointF | None = None
        self._gesture: Gesture | None = None
        self._came_from: int | None = None
        self._scroll_timer = QTimer(self, interval=16)
        self._scroll_timer.timeout.connect(self._scroll_with_drag)
        self.make_tool: Callable[[], Tool] = Tool
        """Called when the pointer first comes, so that the first picture does not wait for it."""
        self._tool: Tool | None = None
        self.menu_point: tuple[float, float] | None = None
        """Where on the diagram the context menu was opened, while it is."""

    @property
    def tool(self) -> Tool:
        self._tool = self._tool or self.make_tool()
        return self._tool

    def forget_menu_point(self) -> None:
        self.menu_point = None

    def begin(self, gesture: Gesture) -> None:
        self._gesture = gesture
        self._canvas.hover(None)
        self._canvas.setCursor(gesture.cursor)
        if gesture.scrolls:
            self._scroll_timer.start()

    def end(self) -> None:
        gesture = self._gesture
        self._drop_gesture()
        if gesture:
            gesture.finish()

    def reset(self) -> None:
        """Forget all that refers to the present diagram. Panning can go on."""
        self._came_from = None
        if self._tool:
            self._tool.hover(None)
        if self._gesture and not isinstance(self._gesture, Pan):
            self._drop_gesture()

    def paint(self, painter: QPainter) -> None:
        if painting := self._gesture or self._tool:
            painting.paint(painter)

    def handle(self, event: QEvent) -> bool:
        match event.type(), event:
            case QEvent.Type.MouseButtonPress, QMouseEvent() as mouse:
                if mouse.button() in (_Button.LeftButton, _Button.MiddleButton) and not self._gesture:
                    self._pressed_at = mouse.position()
                return False  # the side buttons are the window's
            case QEvent.Type.MouseMove, QMouseEvent() as mouse:
                self._move(mouse)
            case QEvent.Type.MouseButtonRelease, QMouseEvent() as mouse:
                self._release(mouse)
            case QEvent.Type.MouseButtonDblClick, QMouseEvent() as mouse if mouse.button() == _Button.LeftButton:
                if hit := self._canvas.hit(mouse.position()):
                    self._canvas.activated.emit(hit)
            case QEvent.Type.Wheel, QWheelEvent() as wheel:
                self._wheel(wheel)
            case QEvent.Type.NativeGesture, QNativeGestureEvent() as pinch:
                if pinch.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                    self._canvas.zoom(1 + pinch.value(), pinch.position())
            case QEvent.Type.KeyPress, QKeyEvent() as key:
                return self._key(key)
            case QEvent.Type.ContextMenu, QContextMenuEvent() as menu:
                self._context_menu(menu)
            case QEvent.Type.ToolTip, QHelpEvent() as tip:
                hit = self._canvas.hit(QPointF(tip.pos()))
                text = tooltip_for(hit, self._canvas.inferred) if hit and not hit.on_floor else ""
                QToolTip.showText(tip.globalPos(), text, self._canvas)
            case QEvent.Type.Leave, _:
                self._canvas.hover(None)
                self.tool.hover(None)
            case _:
                return False
        event.accept()
        return True

    def _move(self, event: QMouseEvent) -> None:
        canvas, start = self._canvas, self._pressed_at
        if start is None:
            canvas.hover(canvas.hit(event.position()))
            self.tool.hover(event.position())
            return
        if self._gesture is None:
            if (event.position() - start).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            if event.buttons() & _Button.MiddleButton:
                self.begin(Pan(canvas, start))
            elif event.modifiers() & _ADDING:
                self.begin(RubberBand(canvas, start))
            else:
                self.begin(self.tool.gesture_at(start) or Pan(canvas, start))
        assert self._gesture
        self._gesture.move(event.position())
        canvas.update()

    def _scroll_with_drag(self) -> None:
        if self._gesture:
            canvas, at = self._canvas, self._gesture.position
            inside = QPointF(min(max(at.x(), 8), canvas.width() - 8), min(max(at.y(), 8), canvas.height() - 8))
            if inside != at:
                canvas.look(canvas.camera.panned((inside - at) / 2))
                self._gesture.move(at)

    def _release(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.button() == _Button.RightButton:
            return
        clicked = self._gesture is None and event.button() == _Button.LeftButton
        self.end()
        if clicked:
            self._click(self._canvas.hit(event.position()), bool(event.modifiers() & _ADDING))

    def _drop_gesture(self) -> None:
        self._gesture = self._pressed_at = None
        self._scroll_timer.stop()
        self._canvas.unsetCursor()
        self._canvas.hover(None)
        self._canvas.update()

    def _click(self, hit: Hit | None, adding: bool) -> None:
        selection = self._canvas.selection
        clicked: list[Item] = [hit.item] if hit and not hit.on_floor else []
        if adding:
            clicked = [item for item in (*selection, *clicked) if (item in clicked) != (item in selection)]
        self._canvas.select(clicked)

    def _context_menu(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.menu_point = self._canvas.camera.point(QPointF(event.pos()))
            hit = self._canvas.hit(QPointF(event.pos()))
            if hit is None or hit.on_floor or hit.item not in self._canvas.selection:
                self._click(hit, adding=False)
        self._canvas.menu_requested.emit(event.globalPos())

    def _wheel(self, event: QWheelEvent) -> None:
        """A wheel and two fingers scroll, as on any page. With Ctrl they zoom, which is also how a pinch can arrive."""
        if event.modifiers() & _Modifier.ControlModifier:
            self._canvas.zoom(_ZOOM_PER_NOTCH ** (event.angleDelta().y() / _NOTCH), event.position())
            return
        by = QPointF(event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta())
        if event.modifiers() & _Modifier.ShiftModifier and not by.x():
            by = QPointF(by.y(), 0)
        self._canvas.hover(None)
        self._canvas.look(self._canvas.camera.panned(by))

    def _key(self, event: QKeyEvent) -> bool:
        canvas, key = self._canvas, event.key()
        assert canvas.diagram
        if key in _ARROWS and not event.modifiers() & _Modifier.AltModifier:
            dx, dy = _ARROWS[key]
            if canvas.selection and not event.modifiers() & _ADDING:
                self.walk(dx, dy)
            else:
                canvas.look(canvas.camera.panned(QPointF(-dx, -dy) * _KEY_PAN))
        elif key in (_Key.Key_PageUp, _Key.Key_PageDown):
            page = QPointF(canvas.width(), 0) if canvas.diagram.geometry.horizontal else QPointF(0, canvas.height())
            canvas.look(canvas.camera.panned(page * (0.85 if key == _Key.Key_PageUp else -0.85)))
        elif key in (_Key.Key_Home, _Key.Key_End):
            canvas.go_to_start(end=key == _Key.Key_End)
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Space):
            self._enter()
        elif key == _Key.Key_Escape:
            if self._gesture:
                self._drop_gesture()
            elif canvas.marks.emphasis:
                canvas.mark(emphasis=())
            else:
                canvas.select([])
        else:
            return False
        return True

    def _enter(self) -> None:
        """Open what is selected. With nothing selected, select what is in the middle."""
        canvas = self._canvas
        assert canvas.diagram
        if canvas.selection:
            canvas.activated.emit(Hit(canvas.selection[-1]))
        elif (box := canvas.diagram.nearest_box(*canvas.camera.area(canvas.size()).center)) is not None:
            canvas.select([canvas.diagram.item(box)])

    def walk(self, dx: int, dy: int) -> None:
        canvas = self._canvas
        assert canvas.diagram
        start = canvas.selection[-1]
        box = walking.step(canvas.diagram, start, dx, dy, self._came_from)
        if box is not None:
            self._came_from = canvas.diagram.anchor_of(start)
            canvas.select([canvas.diagram.item(box)])
            canvas.reveal(box, center=False)
