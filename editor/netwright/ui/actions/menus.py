"""The tables of actions, made into Qt's menus, toolbar and shortcuts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QWidget

from netwright.errors import Error
from netwright.ui import theme
from netwright.ui.actions import filing, table
from netwright.ui.actions.action import Action, Keys, Menu
from netwright.ui.forms.labels import one_line, tooltip

if TYPE_CHECKING:
    from netwright.ui.actions.context import Place
    from netwright.ui.window import MainWindow


def plain(text: str) -> str:
    """A menu's text without its mnemonic and its ellipsis."""
    return text.replace("&", "").rstrip("…")


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._actions: dict[Action, QAction] = {}
        self._places: dict[Action, str] = {}
        for menu in table.MENUS:
            self._fill(window.menuBar().addMenu(menu.text), menu)
        toolbar = QToolBar("Toolbar", window, movable=False, iconSize=QSize(18, 18))
        toolbar.toggleViewAction().setVisible(False)
        self._add_tools(toolbar, table.TOOLBAR_LEFT)
        space = QWidget(toolbar)
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(space)
        self._add_tools(toolbar, table.TOOLBAR_RIGHT)
        window.addToolBar(toolbar)

    def action(self, text: str) -> QAction:
        return next(qt for action, qt in self._actions.items() if plain(action.text) == text)

    def refresh(self) -> None:
        window = self._window
        for action, qt in self._actions.items():
            reason = self._why_not(action)
            qt.setEnabled(not reason and bool(action.enabled(window)))
            if action.command:
                qt.setToolTip(tooltip(reason) or (_tip(plain(action.text), qt) if action.icon else ""))
            if action.checked:
                qt.setChecked(bool(action.checked(window)))
            if action.detail:
                detail = one_line(action.detail(window), 70)
                qt.setText(f"{action.text} {detail.replace('&', '&&')}".strip())
                qt.setToolTip(_tip(f"{plain(action.text)} {detail}".strip(), qt))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In an open menu a letter is a mnemonic, and not the canvas's shortcut."""
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False

    def _why_not(self, action: Action) -> str:
        tab = self._window.ready_tab
        return tab.document.unsupported(action.command) if tab and action.command else ""

    def show_context_menu(self, place: Place, position: QPoint) -> None:
        from netwright.ui.actions.context import offer_for

        tab = self._window.ready_tab
        self.refresh()
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in offer_for(place, tab.canvas.selection if tab else ()):
            menu.addActions([action for action in map(self.action, group) if action.isEnabled()])
            menu.addSeparator()  # Qt merges those that end up next to each other
        menu.aboutToHide.connect(self._forget_menu_point)
        menu.popup(position)

    def _forget_menu_point(self) -> None:
        if tab := self._window.tab:
            QTimer.singleShot(0, tab, tab.canvas.controls.forget_menu_point)  # after the chosen action has run

    def shortcuts(self, spelling: QKeySequence.SequenceFormat) -> dict[str, list[tuple[str, list[str]]]]:
        """For each menu, the actions that have keys. Of a platform's own keys for an action, only the first."""

        def spelt(keys: Keys) -> str:
            return QKeySequence(keys).toString(spelling)

        return {
            plain(menu.text): [
                (plain(action.text), list(dict.fromkeys(map(spelt, action.keys))))
                for action in flattened(menu)
                if action and action.keys
            ]
            for menu in table.MENUS
        }

    def show_shortcuts(self) -> None:
        from netwright.ui.shortcuts import show_shortcuts

        show_shortcuts(self._window, self.shortcuts(QKeySequence.SequenceFormat.NativeText))

    def show_palette(self) -> None:
        from netwright.ui.chooser import Choice, Chooser

        self.refresh()
        choices = [
            Choice(
                plain(action.text), self._why_not(action) or self._places[action], _keys_text(qt), qt, qt.isEnabled()
            )
            for action, qt in self._actions.items()
            if action is not table.PALETTE
        ]
        Chooser(self._window, "Type a command", choices, lambda qt: qt.trigger()).popup()

    def _fill(self, menu: QMenu, source: Menu) -> None:
        menu.aboutToShow.connect(self.refresh)
        menu.setToolTipsVisible(True)
        menu.installEventFilter(self)
        if source is filing.RECENT:
            menu.aboutToShow.connect(partial(self._fill_recent, menu))
        for entry in source.entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Menu):
                self._fill(menu.addMenu(entry.text), entry)
            else:
                menu.addAction(self._make(entry))
                self._places[entry] = plain(source.text)

    def _make(self, action: Action) -> QAction:
        qt = self._actions[action] = QAction(action.text, self, checkable=action.checked is not None)
        bindings = (
            [QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys) for keys in action.keys
        )
        qt.setShortcuts([sequence for sequences in bindings for sequence in sequences])
        if action.on_canvas:
            qt.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self._window.tabs.addAction(qt)
        if action.icon:
            qt.setIcon(theme.icon(action.icon))
            qt.setIconVisibleInMenu(False)
            qt.setToolTip(_tip(plain(action.text), qt))
        qt.triggered.connect(partial(self._run, action))
        return qt

    def _run(self, action: Action, checked: bool = False) -> None:
        try:
            action.run(self._window)
        except Error as error:
            self._window.report(error)
        self.refresh()

    def _add_tools(self, toolbar: QToolBar, actions: Iterable[Action | None]) -> None:
        for action in actions:
            if action:
                toolbar.addAction(self._actions[action])
            else:
                toolbar.addSeparator()

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        paths = self._window.settings.recent_files()
        for path in paths:
            menu.addAction(one_line(str(path), 80).replace("&", "&&"), partial(self._window.files.open, path))
        menu.addSeparator()
        menu.addAction("Clear the List", self._window.files.clear_recent).setEnabled(bool(paths))


def flattened(menu: Menu) -> Iterator[Action | None]:
    for entry in menu.entries:
        if isinstance(entry, Menu):
            yield from flattened(entry)
        else:
            yield entry


def _keys_text(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _tip(text: str, action: QAction) -> str:
    return tooltip(f"{text} ({keys})" if (keys := _keys_text(action)) else text)
