"""The window that lists every shortcut."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

_ON_THE_CANVAS = (
    ("Pan", "Drag the background; scroll; Shift and arrows"),
    ("Zoom around the pointer", "Ctrl and scroll; pinch"),
    ("Go to the start or the end", "Home, End"),
    ("Select", "Click; Enter, and then the arrows"),
    ("Select many", "Ctrl-click; Shift-drag"),
    ("Open a group, a subgraph or a weight", "Double-click; Enter"),
    ("Connect", "Drag from a port to a port or a box"),
    ("Disconnect", "Drag an input's port to a free place"),
    ("Drop a drag, a highlight or the selection", "Esc"),
)


def show_shortcuts(parent: QWidget, by_menu: Mapping[str, Sequence[tuple[str, Sequence[str]]]]) -> None:
    listed = {menu: [(name, "  or  ".join(keys)) for name, keys in rows] for menu, rows in by_menu.items()}
    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Mouse and keys")
    tree = QTreeWidget(dialog, columnCount=2)
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    tree.setItemsExpandable(False)
    tree.setAccessibleName("Shortcuts")
    tree.setProperty("role", "choices")
    bold = tree.font()
    bold.setBold(True)
    for title, rows in {"On the canvas": _ON_THE_CANVAS, **listed}.items():
        if rows:
            heading = QTreeWidgetItem(tree, [title])
            heading.setFont(0, bold)
            heading.addChildren([QTreeWidgetItem(list(row)) for row in rows])
    tree.expandAll()
    tree.setColumnWidth(0, tree.sizeHintForColumn(0) + 24)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(tree)
    column.addWidget(buttons)
    dialog.resize(680, 560)
    dialog.show()
