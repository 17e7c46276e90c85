"""The menu bar and the toolbar."""

from __future__ import annotations

from netwright import __version__
from netwright.ui import dialogs
from netwright.ui.actions import editing, filing, jobs, proving, viewing
from netwright.ui.actions.action import Action, Menu

_ABOUT = f"""Netwright {__version__}

Open, browse, edit and save neural network models.
Apache License 2.0. Built on Qt (LGPL 3)."""


PALETTE = Action("&Command Palette…", lambda window: window.menus.show_palette(), ("Ctrl+K", "Ctrl+Shift+P"), "command")

HELP = Menu(
    "&Help",
    (
        PALETTE,
        Action("&Mouse and Keys", lambda window: window.menus.show_shortcuts(), ("F1",)),
        Action("&About Netwright", lambda window: dialogs.tell(window, _ABOUT, problem=False)),
    ),
)

MENUS = (filing.FILE, editing.EDIT, viewing.VIEW, viewing.GO, jobs.JOBS, proving.RUN, HELP)

TOOLBAR_LEFT = (
    *(filing.OPEN, filing.SAVE, None),
    *(editing.UNDO, editing.REDO, editing.ADD_NODE, None),
    *(viewing.BACK, viewing.FORWARD, None),
    *(viewing.ZOOM_OUT, viewing.ZOOM_IN, viewing.FIT, None),
    *(viewing.GROUPS, viewing.HIDE_SHAPES, viewing.RELAYOUT),
)
TOOLBAR_RIGHT = (viewing.FIND, PALETTE, None, viewing.SHOW_SIDE, viewing.SHOW_INSPECTOR)
