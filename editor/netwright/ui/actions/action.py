"""One row of the tables of actions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

Keys = str | QKeySequence.StandardKey


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[[MainWindow], object]
    keys: tuple[Keys, ...] = ()
    icon: str = ""
    enabled: Callable[[MainWindow], object] = lambda window: True
    checked: Callable[[MainWindow], object] | None = None
    detail: Callable[[MainWindow], str] | None = None
    """Follows the text, as what Undo would undo."""
    on_canvas: bool = False
    """Its keys work only while the canvas has the focus, since lists and fields use them too."""
    command: str = ""
    """The method of `Document` behind it. A format that lacks it disables the action, with the reason."""


@dataclass(frozen=True)
class Menu:
    text: str
    entries: tuple[Action | Menu | None, ...]
    """None is a separator."""


def on_tab(
    text: str,
    run: Callable[[ModelTab], object],
    *keys: Keys,
    icon: str = "",
    when: Callable[[ModelTab], object] = lambda tab: True,
    checked: Callable[[ModelTab], object] | None = None,
    detail: Callable[[ModelTab], str] | None = None,
    on_canvas: bool = False,
) -> Action:
    """An action on the current model, which is disabled while there is none."""
    return Action(
        text,
        lambda window: window.ready_tab and run(window.ready_tab),
        keys,
        icon,
        lambda window: window.ready_tab and when(window.ready_tab),
        None if checked is None else lambda window: window.ready_tab and checked(window.ready_tab),
        None if detail is None else lambda window: detail(window.ready_tab) if window.ready_tab else "",
        on_canvas,
    )
