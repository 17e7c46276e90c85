"""The main window: its tabs, its title and its status."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QMainWindow, QStackedWidget, QTabBar, QTabWidget, QToolButton

from netwright.errors import CancelledError, Error
from netwright.text import counted, printable
from netwright.ui import dialogs, theme
from netwright.ui.actions.menus import Menus
from netwright.ui.canvas.controls import Tool
from netwright.ui.files import Files
from netwright.ui.forms.labels import one_line, tooltip
from netwright.ui.settings import Settings
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import run_task
from netwright.ui.welcome import Welcome
from netwright.ui.workspace import Workspace

_DEFAULT_SIZE = QSize(1600, 1000)
_SETTLE = 200  # ms in which the first picture has the machine to itself
_MESSAGE_TIME = 8000  # ms


def _prepare_for_edits(tab: ModelTab) -> None:
    document = tab.document
    run_task(tab, lambda progress: document.prepare_for_edits(), lambda _: None, tab.failed.emit)


def _editing_tool(tab: ModelTab) -> Tool:
    from netwright.ui.editing.tool import EditingTool

    return EditingTool(tab)


class MainWindow(QMainWindow):
    def __init__(self, settings: Settings, flat: bool = False) -> None:
        """`flat` opens every model with all its nodes drawn."""
        super().__init__()
        self.settings = settings
        self.flat = flat
        self.setAcceptDrops(True)
        self.files: Files = Files(self)
        self._pages = QStackedWidget(self)
        self.setCentralWidget(self._pages)
        self.welcome = Welcome(self._pages)
        self.tabs: QTabWidget = QTabWidget(movable=True, documentMode=True, elideMode=Qt.TextElideMode.ElideNone)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setAccessibleName("Open models")
        self.tabs.tabBar().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tabs.tabBar().customContextMenuRequested.connect(self._show_tab_menu)
        self.panels: Workspace = Workspace(self._pages, self.tabs)
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.panels)
        self.menus: Menus = Menus(self)
        self._status = QLabel(self)
        self._status.setProperty("role", "muted")
        self.statusBar().addPermanentWidget(self._status)
        self.statusBar().setSizeGripEnabled(False)
        self._shown: ModelTab | None = None
        self.welcome.open_requested.connect(self.files.choose_and_open)
        self.welcome.sample_requested.connect(self.files.open_sample)
        self.welcome.file_chosen.connect(self.files.open)
        self.files.recent_changed.connect(self._refresh)
        self.tabs.currentChanged.connect(self._switch)
        self.panels.history_menu_requested.connect(partial(self.menus.show_context_menu, "history"))
        if not self.restoreGeometry(settings.layout("window")):
            self.resize(_DEFAULT_SIZE.boundedTo(self.screen().availableSize()))
            if self.height() == self.screen().availableSize().height():  # it would leave no room for the title bar
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.panels.restoreState(settings.layout("panels"))
        self.panels.arrange(settings.arrangement)
        self._refresh()

    @property
    def tab(self) -> ModelTab | None:
        return cast(ModelTab | None, self.tabs.currentWidget())

    @property
    def ready_tab(self) -> ModelTab | None:
        tab = self.tab
        return tab if tab and tab.ready else None

    def model_tabs(self) -> list[ModelTab]:
        return [cast(ModelTab, self.tabs.widget(index)) for index in range(self.tabs.count())]

    def add_tab(self, tab: ModelTab) -> None:
        tab.loaded.connect(self._switch)
        tab.loaded.connect(lambda: QTimer.singleShot(_SETTLE, tab, partial(_prepare_for_edits, tab)))
        tab.loaded.connect(lambda: QTimer.singleShot(_SETTLE, self.panels, self.panels.fill_bottom))
        tab.canvas.controls.make_tool = partial(_editing_tool, tab)
        tab.failed.connect(self.report)
        tab.state_changed.connect(self._refresh)
        tab.canvas.selection_changed.connect(self._refresh)
        tab.canvas.view_changed.connect(self._show_status)
        tab.canvas.menu_requested.connect(partial(self.menus.show_context_menu, "canvas"))
        close = QToolButton()
        close.setIcon(theme.icon("close"))
        close.setIconSize(QSize(10, 10))
        close.setAccessibleName("Close the tab")
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.clicked.connect(self._close_clicked)
        index = self.tabs.addTab(tab, "")
        self.tabs.tabBar().setTabButton(index, QTabBar.ButtonPosition.RightSide, close)
        self.tabs.setCurrentIndex(index)

    def remove_tab(self, tab: ModelTab) -> None:
        self.tabs.removeTab(self.tabs.indexOf(tab))
        tab.shut()
        self._refresh()

    def step_tab(self, by: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % self.tabs.count())

    def close_other_tabs(self) -> None:
        """It stops at the first that the user keeps."""
        kept = self.tab
        for tab in self.model_tabs():
            if tab is not kept:
                self.files.close(tab)
                if tab in self.model_tabs():
                    return

    def prefer(self, **changes: Any) -> None:
        preferences = self.settings.preferences = replace(self.settings.preferences, **changes)
        if "theme" in changes:
            theme.apply(preferences.theme)
        for tab in self.model_tabs():
            tab.apply(preferences)

    def say(self, text: str) -> None:
        self.statusBar().showMessage(printable(text), _MESSAGE_TIME)

    def report(self, error: Error) -> None:
        if isinstance(error, CancelledError):
            self.say(str(error))
        else:
            dialogs.tell(self, str(error))

    def _show_tab_menu(self, at: QPoint) -> None:
        bar = self.tabs.tabBar()
        bar.setCurrentIndex(bar.tabAt(at))  # which ignores -1
        self.menus.show_context_menu("tab", bar.mapToGlobal(at))

    def _close_clicked(self) -> None:
        for index, tab in enumerate(self.model_tabs()):
            if self.tabs.tabBar().tabButton(index, QTabBar.ButtonPosition.RightSide) is self.sender():
                self.files.close(tab)
                return

    def _switch(self) -> None:
        self.panels.follow(self.ready_tab)
        self._refresh()
        if self.tab and (self.ready_tab is not self._shown or not self.tab.ready):
            self.tab.setFocus()
        self._shown = self.ready_tab

    def _refresh(self) -> None:
        tab = self.tab
        self._pages.setCurrentWidget(self.panels if tab else self.welcome)
        if tab is None:
            self.welcome.show_recent(self.settings.recent_files())
        for index, each in enumerate(self.model_tabs()):
            self.tabs.setTabText(index, one_line(each.name, 40).replace("&", "&&") + (" •" if each.modified else ""))
            self.tabs.setTabToolTip(index, tooltip(str(each.path or "")))
        self.setWindowTitle(f"{tab.name.replace('[*]', '[*][*]')}[*] – Netwright" if tab else "Netwright")
        self.setWindowModified(bool(tab and tab.modified))
        self.menus.refresh()
        self._show_status()

    def _show_status(self) -> None:
        parts = []
        if tab := self.ready_tab:
            selected, zoom = len(tab.canvas.selection), tab.canvas.camera.scale * 100
            parts = [f"{selected:,} selected"] if selected > 1 else []
            parts += [
                counted(len(tab.browser.view.graph.nodes), "node"),
                f"{zoom:.0f}%" if zoom >= 1 else f"{zoom:.1g}%",
            ]
        self._status.setText("   ·   ".join(parts) + "  ")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.ready_tab and event.button() in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton):
            self.ready_tab.browser.retrace(forward=event.button() == Qt.MouseButton.ForwardButton)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.files.open(Path(url.toLocalFile()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        """No tab goes until all can, so that Cancel loses nothing."""
        if not all(self.files.may_discard(tab, self.close) for tab in self.model_tabs()):
            event.ignore()
            return
        self.settings.set_layout("window", self.saveGeometry())
        self.settings.set_layout("panels", self.panels.saveState())
        self.settings.arrangement = self.panels.arrangement
        self.panels.follow(None)
