"""The Edit menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from netwright.ui.actions.action import Action, Menu, on_tab

if TYPE_CHECKING:
    from netwright.edits.history import Step
    from netwright.ui.tab import ModelTab

_Standard = QKeySequence.StandardKey


def _label(step: Step | None) -> str:
    return step.label if step else ""


def _select_all(tab: ModelTab) -> None:
    diagram = tab.browser.diagram
    tab.canvas.select(diagram.item(box) for box, is_frame in enumerate(diagram.is_frame.tolist()) if not is_frame)


UNDO = on_tab(
    "&Undo",
    lambda tab: tab.document.undo(),
    _Standard.Undo,
    icon="undo",
    when=lambda tab: tab.editable and tab.document.history.latest,
    detail=lambda tab: _label(tab.document.history.latest),
)
REDO = on_tab(
    "&Redo",
    lambda tab: tab.document.redo(),
    "Ctrl+Shift+Z",
    "Ctrl+Y",
    icon="redo",
    when=lambda tab: tab.editable and tab.document.history.undone,
    detail=lambda tab: _label(tab.document.history.undone),
)

NEW_MODEL: tuple[Action, ...] = ()
TRANSFERS: tuple[Action, ...] = ()
EDIT = Menu("&Edit", (UNDO, REDO, None, on_tab("Select &All", _select_all, _Standard.SelectAll, on_canvas=True)))
