"""Context menus, the keyboard, names for screen readers, and the layout that is remembered."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QHeaderView,
    QScrollArea,
    QScrollBar,
    QTreeWidget,
    QWidget,
)

from netwright.paths import SAMPLE_MODEL
from netwright.ui.actions import context
from netwright.ui.actions.menus import plain
from netwright.ui.tasks import running_tasks
from tests.ui.user import LEFT, NO_KEYS, User, wait


def right_click(widget, at):
    """The entries of the menu that opens, by their texts."""
    QTest.mouseClick(widget, Qt.MouseButton.RightButton, NO_KEYS, at)
    if QApplication.activePopupWidget() is None:
        QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at)))
    wait(QApplication.activePopupWidget, 10)
    return {plain(each.text()): each for each in QApplication.activePopupWidget().actions() if each.text()}


def menu_of_row(view, row):
    wait(lambda: view.isVisible() and view.model().rowCount() > row and not running_tasks())
    return right_click(view.viewport(), view.visualRect(view.model().index(row, 0)).center())


def choose(user, action):
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, NO_KEYS, menu.actionGeometry(action).center())
    user.settle()


def copied():
    return QGuiApplication.clipboard().text()


def test_context_menus_name_only_actions_that_exist(user):
    offers = context.BACKGROUND, context.NODE, context.VALUE, context.SEVERAL, context.HISTORY, context.TAB
    assert all(user.window.menus.action(name) for offer in offers for group in offer for name in group)


def test_a_node_has_a_short_menu_of_its_own(user, sample):
    menu = right_click(user.canvas, user.where(user.node("Relu")))
    assert len(menu) <= 12
    assert "Add Input" not in menu
    choose(user, menu["Copy Name"])
    assert copied() == user.node("Relu").name


def test_a_row_of_the_outline_has_the_menu_of_its_box(user, sample):
    choose(user, menu_of_row(user.window.panels.outline.tree, 1)["Delete"])
    assert "MaxPool" not in user.titles()


def test_a_match_has_the_menu_of_its_box(user, sample):
    user.press("Ctrl+F")
    user.type("op:LeakyRelu", enter=False)
    choose(user, menu_of_row(user.window.panels.search.results, 0)["Delete and Bridge"])
    assert "LeakyRelu" not in user.titles()


def test_the_menu_of_the_history_undoes_nothing_by_opening(user, sample):
    sample.rename(sample.value("image"), "pixels")
    user.press("Ctrl+2")
    menu = menu_of_row(user.window.panels.bottom.pages["History"], 0)
    assert sample.history.position == 1
    choose(user, menu["Copy Edits as Python"])
    assert "pixels" in copied()


def test_the_weights_and_the_summary_can_be_copied_from(user, sample):
    pages = user.window.panels.bottom.pages
    user.press("Ctrl+3")
    choose(user, menu_of_row(pages["Weights"].table, 2)["Copy Name"])
    assert copied() == "stem.weight"
    user.press("Ctrl+5")
    choose(user, menu_of_row(pages["Summary"].operators, 0)["Copy the Table"])
    assert copied().startswith("Operator\tCount\nConv\t3\n")
    choose(user, menu_of_row(pages["Summary"].groups, 0)["Show in the Graph"])
    assert user.node("MaxPool") in user.tab.selected_nodes()


def test_the_menu_of_a_tab_is_about_that_tab(user, sample):
    user.press("Ctrl+N", "Ctrl+N")
    bar = user.window.tabs.tabBar()
    choose(user, right_click(bar, bar.tabRect(0).center())["Close Other Tabs"])
    assert [tab.document for tab in user.window.model_tabs()] == [sample]


def test_help_lists_the_shortcuts(user):
    QTest.keyClick(user.window, Qt.Key.Key_F1)
    tree = user.window.findChild(QDialog).findChild(QTreeWidget)
    (row,) = tree.findItems("Delete and Bridge", Qt.MatchFlag.MatchRecursive)
    assert row.text(1).count(" or ") == 1


def test_each_panel_has_a_key_that_gives_it_the_focus(user, sample):
    panels = user.window.panels
    user.press("Ctrl+B", "Ctrl+I", "Ctrl+3")
    parts = {"Ctrl+Shift+O": panels.outline, "Ctrl+Shift+E": panels.side, "Ctrl+Shift+I": panels.inspector}
    for keys, part in (parts | {"Ctrl+J": panels.bottom, "F6": user.tab}).items():
        user.press(keys)
        assert part.isAncestorOf(QApplication.focusWidget()), keys


@pytest.mark.parametrize("panel", ["Ctrl+2", "Ctrl+4", "Ctrl+5"])
def test_tab_goes_round_the_window_from_left_to_right(user, sample, panel):
    panels = user.window.panels
    user.click(user.node("Conv"))
    user.press(panel, "Ctrl+Shift+O")
    parts, visited = [panels.side, user.window.tabs, panels.bottom, panels.inspector], []
    while len(visited) < 100 and (not visited or QApplication.focusWidget() is not panels.outline.tree):
        focused = QApplication.focusWidget()
        visited += [at for at, part in enumerate(parts) if part.isAncestorOf(focused)]
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    assert [at for at, before in zip(visited, [None, *visited], strict=False) if at != before] == [0, 1, 2, 3, 0]


def unnamed(window):
    def is_control(widget):
        takes_input = widget.focusPolicy() != Qt.FocusPolicy.NoFocus or isinstance(
            widget, QAbstractButton | QAbstractItemView
        )
        is_part = isinstance(widget, QScrollArea | QScrollBar | QHeaderView) or widget.objectName().startswith("qt_")
        return widget.isVisible() and takes_input and not is_part and widget.focusProxy() is None

    def is_named(widget):
        return any(map(str.isalpha, QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)))

    return {
        f"{type(each).__name__} in {type(each.parent()).__name__}"
        for each in window.findChildren(QWidget)
        if is_control(each) and not is_named(each)
    }


def test_every_control_has_a_name(user):
    found = unnamed(user.window)
    document = user.open(SAMPLE_MODEL)
    for selection in [], [document.value("image")], document.graph.nodes, [user.node("Conv")]:
        user.canvas.select(selection)
        user.settle()
        found |= unnamed(user.window)
    for keys in "Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+5", "Ctrl+F", "Ctrl+Shift+E", "Ctrl+4":
        user.press(keys)
        wait(lambda: not running_tasks())
        found |= unnamed(user.window)
    user.window.panels.open_value(document.value("stem.weight"))
    wait(lambda: not running_tasks())
    found |= unnamed(user.window)
    for command in "Add Input", "Run with Inputs", "Make the Batch Dynamic", "Freeze Dimensions", "Bind Dimensions":
        user.will(lambda dialog: found.update(unnamed(dialog)))
        user.command(command)
        user.settle()
    assert not found


def test_a_folded_bottom_panel_gives_its_room_back(user, sample):
    height = user.canvas.height()
    user.press("Ctrl+5")
    assert user.canvas.height() < height
    user.press("Ctrl+5")
    assert user.canvas.height() == height


def test_the_panels_come_back_as_they_were_left(user, sample):
    user.press("Ctrl+B", "Ctrl+3")
    user.window.panels.middle.moveSplitter(500, 1)
    height = user.window.panels.bottom.height()
    user.window.close()
    again = User()
    panels = again.window.panels
    assert not panels.bottom.pages
    again.open(SAMPLE_MODEL)
    wait(lambda: "Weights" in panels.bottom.pages)
    assert (panels.side.isVisible(), panels.inspector.isVisible()) == (False, True)
    assert panels.bottom.height() == height
    again.leave()


def test_the_summary_shows_its_names_in_a_small_window(user, sample):
    user.window.resize(1280, 720)
    user.press("Ctrl+5")
    summary = user.window.panels.bottom.pages["Summary"]
    wait(lambda: summary.summary)
    for tree in summary.operators, summary.groups:
        assert tree.columnWidth(0) > tree.fontMetrics().horizontalAdvance("LeakyRelu")
