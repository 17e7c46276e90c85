"""Rows and columns without margins."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget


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


def dispose(widget: QWidget) -> None:
    """Take a widget off the screen now, and delete it once the event that it may be handling is over."""
    widget.hide()
    widget.deleteLater()
