"""The File menu."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from netwright.ui.actions.action import Action, Keys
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
