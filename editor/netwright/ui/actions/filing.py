"""The File menu."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QKeySequence

from netwright import codecs
from netwright.ui.actions import editing
from netwright.ui.actions.action import Action, Keys, Menu, on_tab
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


def _codec(tab: ModelTab) -> codecs.Codec:
    return codecs.codec(tab.document.model.format)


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
        Action("Reco&ver Unsaved Edits…", lambda window: window.files.recover()),
        None,
        SAVE,
        _on_file("Save &As…", lambda files, tab: files.saving(tab).elsewhere(), "Ctrl+Shift+S"),
        _on_file(
            "Save as One &File…",
            lambda files, tab: files.saving(tab, external_data=False).elsewhere(),
            when=lambda tab: tab.document.origin.data_files,
        ),
        _on_file(
            "Save with External &Data…",
            lambda files, tab: files.saving(tab, external_data=True).elsewhere(),
            when=lambda tab: _codec(tab).HAS_EXTERNAL_DATA,
        ),
        None,
        _on_file(
            "Export as &Text…", lambda files, tab: files.saving(tab).as_text(), when=lambda tab: _codec(tab).TEXT_FORMS
        ),
        _on_file("&Export Picture…", lambda files, tab: files.export_picture(tab, False), "Ctrl+E"),
        _on_file(
            "Export Picture of Se&lection…",
            lambda files, tab: files.export_picture(tab, True),
            when=lambda tab: tab.has_nodes_selected,
        ),
        None,
        *editing.TRANSFERS,
        None,
        on_tab(
            "Copy the File's Path",
            lambda tab: QGuiApplication.clipboard().setText(str(tab.path)),
            when=lambda tab: tab.path,
        ),
        Action(
            "&Close",
            lambda window: window.files.close(window.tab) if window.tab else None,
            ("Ctrl+W",),
            enabled=lambda window: window.tab,
        ),
        Action(
            "Close Other Ta&bs",
            lambda window: window.close_other_tabs(),
            enabled=lambda window: window.tabs.count() > 1,
        ),
        Action("&Quit", lambda window: window.close(), ("Ctrl+Q",)),
    ),
)
