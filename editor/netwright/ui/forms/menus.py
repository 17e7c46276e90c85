"""The small menus of the inspector and the panels."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget

MORE = "⋯"


class Command(NamedTuple):
    title: str
    run: Callable[[], object]
    hindrance: str = ""
    """Why it is disabled, as a tooltip."""


def copying(title: str, text: str) -> list[Command]:
    return [Command(title, partial(_copy, text))] if text else []


def _copy(text: str) -> None:
    QGuiApplication.clipboard().setText(text)


def pop_up(parent: QWidget, at: QPoint, *groups: Iterable[Command]) -> None:
    """`at` is on the screen. A line parts the groups."""
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for group in groups:
        for command in group:
            action = menu.addAction(command.title, command.run)
            action.setEnabled(not command.hindrance)
            action.setToolTip(command.hindrance)
        menu.addSeparator()
    menu.popup(at)


def on_row_menu(view: QAbstractItemView, show: Callable[[QModelIndex, QPoint], object]) -> None:
    """`show` gets the current row, which a right click has just chosen, and the place on the screen."""

    def requested(at: QPoint) -> None:
        if view.currentIndex().isValid():
            show(view.currentIndex(), view.viewport().mapToGlobal(at))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(requested)
