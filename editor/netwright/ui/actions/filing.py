"""The File menu."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from netwright.ui.actions import editing
from netwright.ui.actions.action import Action, Keys, Menu
from netwright.ui.files import Files

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

_Standard = QKeySequence.StandardKey


def _on_file(
    text: str,
    run: Callable[[Files, ModelTab], object],
    *keys: Keys,
    icon: str = "",
    when: Callable[[ModelTab], object] = lambda tab: True,
) -> Action:
    def enabled(window: MainWindow) -> object:
        return window.tab and window.tab.editable and when(window.tab)

    return Action(text, lambda window: window.tab and run(window.files, window.tab), keys, icon, enabled)


OPEN = Action("&Open…", lambda window: window.files.choose_and_open(), (_Standard.Open,), "open")
SAVE = _on_file("&Save", Files.save, _Standard.Save, icon="save")
RECENT = Menu("Open &Recent", ())

FILE = Menu(
    "&File",
    (
        *editing.NEW_MODEL,
        OPEN,
        RECENT,
        Action("Open the Sa&mple", lambda window: window.files.open_sample()),
        None,
        SAVE,
        _on_file("Save &As…", Files.save_as, "Ctrl+Shift+S"),
        None,
        _on_file("&Export Picture…", lambda files, tab: files.export_picture(tab, False), "Ctrl+E"),
        _on_file(
            "Export Picture of Se&lection…",
            lambda files, tab: files.export_picture(tab, True),
            when=lambda tab: tab.has_nodes_selected,
        ),
        None,
        *editing.TRANSFERS,
        None,
        Action(
            "&Close",
            lambda window: window.tab and window.files.close(window.tab),
            ("Ctrl+W",),
            enabled=lambda window: window.tab,
        ),
        Action("&Quit", lambda window: window.close(), ("Ctrl+Q",)),
    ),
)
