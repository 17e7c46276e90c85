"""Small helpers for building widgets: rows, columns, and what is drawn by hand."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget


def column(parent: QWidget, spacing: int) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def row(stretched: QWidget, *others: QWidget) -> QHBoxLayout:
    """The first widget takes the room that the others leave."""
    layout = QHBoxLayout()
    layout.setSpacing(4)
    layout.addWidget(stretched, 1)
    for widget in others:
        layout.addWidget(widget)
    return layout


def tab_stops(container: QWidget) -> list[QWidget]:
    """The widgets in `container`, itself included, that Tab stops at, in Qt's order."""
    stops, window = [], container.window()
    widget = window.nextInFocusChain()
    while widget and widget is not window:
        takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None
        if takes_focus and widget.isVisible() and widget.isEnabled() and container.isAncestorOf(widget):
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


def focus_first(container: QWidget) -> None:
    for stop in tab_stops(container)[:1]:
        stop.setFocus(Qt.FocusReason.ShortcutFocusReason)


def holds_focus(widget: QWidget) -> bool:
    focused = widget.window().focusWidget()
    return focused is not None and widget.isAncestorOf(focused)


def reveal(widget: QWidget, part: QRect | None = None) -> None:
    """Scroll the page to `widget`, or to that part of it."""
    part = part or widget.rect()
    ancestor: QWidget | None = widget
    while ancestor and not isinstance(ancestor, QScrollArea):
        ancestor = ancestor.parentWidget()
    if isinstance(ancestor, QScrollArea) and (page := ancestor.widget()):
        ancestor.ensureVisible(0, widget.mapTo(page, part.center()).y(), 0, part.height())


def draw_chevron(painter: QPainter, centre: QPointF, color: QColor, down: bool = True) -> None:
    corners = ((-4, -2), (0, 2), (4, -2)) if down else ((-2, -4), (2, 0), (-2, 4))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(color, 1.3))
    painter.drawPolyline([centre + QPointF(x, y) for x, y in corners])


def show_if(widget: QWidget, visible: bool) -> None:
    """`setVisible`, less the layout pass that Qt makes even for a widget that was going to be shown with its page."""
    if not visible or widget.isHidden():
        widget.setVisible(visible)


def dispose(widget: QWidget) -> None:
    """Take a widget off the screen now, and delete it once the event that it may be handling is over."""
    widget.hide()
    widget.deleteLater()


def dispose_all(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            dispose(widget)
