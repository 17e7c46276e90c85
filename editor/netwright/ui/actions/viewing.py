"""The View and Go menus."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from netwright.analysis import topology
from netwright.analysis.groups import Group
from netwright.graph import Node, Value
from netwright.ui import workspace
from netwright.ui.actions.action import Action, Keys, Menu, on_tab
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Hit
from netwright.ui.diagram.faces import inner_graphs

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

_Standard = QKeySequence.StandardKey
_ZOOM_STEP = 1.25
_NEIGHBOURHOOD_STEPS = 3


def _preference(text: str, name: str, *keys: Keys) -> Action:
    def is_on(window: MainWindow) -> bool:
        return bool(getattr(window.settings.preferences, name))

    return Action(text, lambda window: window.prefer(**{name: not is_on(window)}), keys, checked=is_on)


def _theme(text: str, name: str) -> Action:
    return Action(
        text, lambda window: window.prefer(theme=name), checked=lambda window: window.settings.preferences.theme == name
    )


def _bottom_panel(name: str, key: str) -> Action:
    return Action(
        name,
        lambda window: window.panels.bottom.toggle(name),
        (key,),
        enabled=lambda window: window.ready_tab,
        checked=lambda window: window.panels.bottom.current == name,
    )


def _focusing(text: str, move: Callable[[workspace.Workspace], None], key: str) -> Action:
    return Action(text, lambda window: move(window.panels), (key,), enabled=lambda window: window.ready_tab)


def _stepping(text: str, by: int, *keys: Keys) -> Action:
    return Action(text, lambda window: window.step_tab(by), keys, enabled=lambda window: window.tabs.count() > 1)


def _side_panel(text: str, attribute: str, key: str, icon: str) -> Action:
    def is_hidden(window: MainWindow) -> bool:
        return bool(getattr(window.panels, attribute).isHidden())

    return Action(
        text,
        lambda window: getattr(window.panels, attribute).setVisible(is_hidden(window)),
        (key,),
        icon,
        lambda window: window.ready_tab,
        lambda window: not is_hidden(window),
    )


def _retracing(text: str, forward: bool, *keys: Keys, icon: str) -> Action:
    return on_tab(
        text,
        lambda tab: tab.browser.retrace(forward),
        *keys,
        icon=icon,
        when=lambda tab: tab.browser.ahead if forward else tab.browser.behind,
    )


def _is_grouped(tab: ModelTab) -> bool:
    return tab.browser.view.grouped


def _has_nodes_selected(tab: ModelTab) -> bool:
    return tab.has_nodes_selected


def _openable(tab: ModelTab) -> bool:
    if len(tab.canvas.selection) != 1:
        return False
    item = tab.canvas.selection[0]
    return isinstance(item, Node) and bool(inner_graphs(tab.document.model, item))


def _group_selected(tab: ModelTab) -> bool:
    return len(tab.canvas.selection) == 1 and isinstance(tab.canvas.selection[0], Group)


def _activate(tab: ModelTab) -> None:
    tab.browser.activate(Hit(tab.canvas.selection[0]))


def _enclosing_group(tab: ModelTab) -> Group | None:
    diagram = tab.browser.diagram
    box = diagram.anchor_of(tab.canvas.selection[-1]) if tab.canvas.selection and _is_grouped(tab) else None
    frame = -1 if box is None else diagram.contents.parents[box]
    subject = diagram.contents.subjects[frame] if frame >= 0 else None
    return subject if isinstance(subject, Group) else None


def _go_up(tab: ModelTab) -> None:
    """Close the group around the selection, or else leave the subgraph."""
    graph = tab.browser.view.graph
    if group := _enclosing_group(tab):
        tab.canvas.select([group])
        tab.browser.toggle(group)
    elif tab.browser.view.only is not None:
        tab.browser.enter(graph)
    elif graph.owner:
        tab.browser.reveal([graph.owner])
    else:
        tab.browser.enter(tab.document.graph)


def _can_go_up(tab: ModelTab) -> bool:
    view = tab.browser.view
    return bool(view.graph is not tab.document.graph or view.only is not None or _enclosing_group(tab))


def _edge_selected(tab: ModelTab) -> bool:
    return len(tab.canvas.selection) == 1 and isinstance(tab.canvas.selection[0], Edge | Value)


def _follow_edge(tab: ModelTab, forward: bool) -> None:
    item = tab.canvas.selection[0]
    assert isinstance(item, Edge | Value)
    value = item.value if isinstance(item, Edge) else item
    user = item.node if isinstance(item, Edge) else next(iter(value.uses), None)
    tab.browser.jump_to((user if forward else value.producer) or value)


def _emphasise(tab: ModelTab, reach: Callable[[list[Node]], set[Node]]) -> None:
    found = reach(tab.selected_nodes())
    graph = tab.browser.view.graph
    inputs = [value for value in graph.inputs if reach is topology.upstream and not found.isdisjoint(value.uses)]
    outputs = [value for value in graph.outputs if reach is topology.downstream and value.producer in found]
    tab.canvas.mark(emphasis=[*found, *inputs, *outputs])


def _isolate(tab: ModelTab) -> None:
    """Asked again, it widens what is shown."""
    view = tab.browser.view
    nodes = [node for node in tab.selected_nodes() if node.graph is view.graph]
    near = topology.neighbourhood(nodes, _NEIGHBOURHOOD_STEPS)
    if view.only is not None and near <= view.only:
        near = topology.neighbourhood(view.only, _NEIGHBOURHOOD_STEPS)
    tab.browser.isolate(frozenset(near))


FIT = on_tab("&Fit", lambda tab: tab.canvas.fit(), "Ctrl+9", "F", icon="fit")
ZOOM_IN = on_tab(
    "Zoom &In", lambda tab: tab.canvas.zoom(_ZOOM_STEP), _Standard.ZoomIn, "Ctrl+=", "+", "=", icon="zoom-in"
)
ZOOM_OUT = on_tab("Zoom &Out", lambda tab: tab.canvas.zoom(1 / _ZOOM_STEP), _Standard.ZoomOut, "-", icon="zoom-out")
GROUPS = on_tab(
    "&Groups",
    lambda tab: tab.browser.change(flat=not tab.browser.view.flat),
    "Ctrl+G",
    icon="groups",
    checked=lambda tab: not tab.browser.view.flat,
)
HIDE_SHAPES = on_tab(
    "&Hide Shape Arithmetic",
    lambda tab: tab.browser.change(hide_shape_arithmetic=not tab.browser.view.hide_shape_arithmetic),
    "Ctrl+Shift+H",
    icon="filter",
    checked=lambda tab: tab.browser.view.hide_shape_arithmetic,
)
RELAYOUT = on_tab("&Re-layout", lambda tab: tab.browser.relayout(), "Ctrl+L", icon="layout")
SHOW_SIDE = _side_panel("Outline and Search", "side", "Ctrl+B", "panel-left")
SHOW_INSPECTOR = _side_panel("Inspector", "inspector", "Ctrl+I", "panel-right")
BACK = _retracing("&Back", False, "Alt+Left", "Ctrl+[", icon="back")
FORWARD = _retracing("&Forward", True, "Alt+Right", "Ctrl+]", icon="forward")
FIND = Action(
    "F&ind…", lambda window: window.panels.start_search(), (_Standard.Find,), "search", lambda window: window.ready_tab
)

VIEW = Menu(
    "&View",
    (
        ZOOM_IN,
        ZOOM_OUT,
        on_tab("&Actual Size", lambda tab: tab.canvas.zoom(1 / tab.canvas.camera.scale), "Ctrl+0", "0"),
        FIT,
        on_tab(
            "Fit &Selection",
            lambda tab: tab.canvas.fit(tab.canvas.selection),
            "Shift+F",
            when=lambda tab: tab.canvas.selection,
        ),
        None,
        GROUPS,
        on_tab(
            "Open All Groups",
            lambda tab: tab.browser.open_all(True),
            "Ctrl+Shift+Down",
            when=_is_grouped,
            on_canvas=True,
        ),
        on_tab(
            "Close All Groups",
            lambda tab: tab.browser.open_all(False),
            "Ctrl+Shift+Up",
            when=_is_grouped,
            on_canvas=True,
        ),
        HIDE_SHAPES,
        _preference("&Left to Right", "horizontal", "Ctrl+Shift+L"),
        RELAYOUT,
        None,
        _preference("&Names in Boxes", "names", "Ctrl+Shift+N"),
        _preference("A&ttributes in Boxes", "attributes", "Ctrl+Shift+A"),
        _preference("&Minimap", "minimap", "Ctrl+Shift+M"),
        None,
        Menu(
            "&Panels",
            (
                SHOW_SIDE,
                SHOW_INSPECTOR,
                None,
                _bottom_panel(workspace.PROBLEMS, "Ctrl+1"),
                _bottom_panel(workspace.HISTORY, "Ctrl+2"),
                _bottom_panel(workspace.WEIGHTS, "Ctrl+3"),
                _bottom_panel(workspace.TENSOR, "Ctrl+4"),
                _bottom_panel(workspace.SUMMARY, "Ctrl+5"),
            ),
        ),
        Menu("Th&eme", (_theme("As the &System", "system"), _theme("&Light", "light"), _theme("&Dark", "dark"))),
    ),
)

_FOCUS = Menu(
    "F&ocus",
    (
        Action(
            "Focus the &Graph",
            lambda window: window.tab and window.tab.setFocus(),
            ("F6",),
            enabled=lambda window: window.tab,
        ),
        _focusing("Focus the &Outline", lambda panels: panels.focus_side(workspace.OUTLINE), "Ctrl+Shift+O"),
        _focusing("Focus the O&perators", lambda panels: panels.focus_side(workspace.OPERATORS), "Ctrl+Shift+E"),
        _focusing("Focus the &Inspector", workspace.Workspace.focus_inspector, "Ctrl+Shift+I"),
        _focusing("Focus the &Bottom Panel", workspace.Workspace.focus_bottom, "Ctrl+J"),
    ),
)

GO = Menu(
    "&Go",
    (
        BACK,
        FORWARD,
        on_tab("Open or Close &Group", _activate, when=_group_selected),
        on_tab("Go I&nside", _activate, when=_openable),
        on_tab("Go &Up a Level", _go_up, "Alt+Up", when=_can_go_up),
        on_tab("Go to &Producer", lambda tab: _follow_edge(tab, False), when=_edge_selected),
        on_tab("Go to &Consumer", lambda tab: _follow_edge(tab, True), when=_edge_selected),
        None,
        on_tab(
            "Highlight Up&stream",
            lambda tab: _emphasise(tab, topology.upstream),
            "[",
            when=_has_nodes_selected,
        ),
        on_tab(
            "Highlight &Downstream",
            lambda tab: _emphasise(tab, topology.downstream),
            "]",
            when=_has_nodes_selected,
        ),
        on_tab(
            "C&lear Highlight",
            lambda tab: tab.canvas.mark(emphasis=()),
            when=lambda tab: tab.canvas.marks.emphasis,
        ),
        on_tab("Show Only the Neighbour&hood", _isolate, "N", when=_has_nodes_selected, on_canvas=True),
        None,
        FIND,
        replace(FIND, text="Next &Match", run=lambda window: window.panels.search.step(1), keys=("F3",), icon=""),
        replace(
            FIND, text="P&revious Match", run=lambda window: window.panels.search.step(-1), keys=("Shift+F3",), icon=""
        ),
        None,
        _FOCUS,
        _stepping("Ne&xt Tab", 1, "Ctrl+Tab", "Ctrl+PgDown"),
        _stepping("Previous &Tab", -1, "Ctrl+Shift+Tab", "Ctrl+PgUp"),
    ),
)
