"""The Edit menu."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QKeySequence

from netwright import api
from netwright.analysis.groups import Group
from netwright.graph import Node, Value
from netwright.text import counted
from netwright.ui.actions.action import Action, Keys, Menu, on_tab
from netwright.ui.diagram.contents import Edge
from netwright.ui.editing import clipboard
from netwright.ui.workspace import SEARCH

if TYPE_CHECKING:
    from netwright.edits.history import Step
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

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


def _later(module: str, name: str) -> Callable[..., object]:
    """A function of `netwright.ui.editing`, which the first picture does not need."""
    return lambda *arguments: getattr(importlib.import_module(f"netwright.ui.editing.{module}"), name)(*arguments)


def _edit(
    text: str,
    command: str,
    run: Callable[[ModelTab], object],
    *keys: Keys,
    when: Callable[[ModelTab], object] = lambda tab: True,
    icon: str = "",
) -> Action:
    """`command` is the method of `Document` that does the work, which a format may lack."""
    action = on_tab(text, run, *keys, icon=icon, when=lambda tab: tab.editable and when(tab), on_canvas=True)
    return replace(action, command=command)


def _with_window(
    text: str, run: Callable[..., object], when: Callable[[ModelTab], object] = lambda tab: True
) -> Action:
    return Action(
        text,
        lambda window: run(window, window.tab),
        enabled=lambda window: window.tab and window.tab.editable and when(window.tab),
    )


def _has_nodes(tab: ModelTab) -> bool:
    return tab.has_nodes_selected


def _one_flow(tab: ModelTab) -> bool:
    return len(tab.canvas.selection) == 1 and not isinstance(tab.canvas.selection[0], Group)


def _inner_values(tab: ModelTab) -> bool:
    """Whether something is selected that is neither an input nor an output of the graph."""
    graph = tab.browser.view.graph
    values = (item.value if isinstance(item, Edge) else item for item in tab.canvas.selection[:50])
    return any(
        isinstance(each, Node) or (isinstance(each, Value) and each not in graph.outputs and each not in graph.inputs)
        for each in values
    )


def _matched_chains(window: MainWindow) -> list[list[Node]]:
    matches = window.panels.search.matches if window.panels.side.current == SEARCH else []
    return [chain for match in matches if (chain := [each for each in match.elements if isinstance(each, Node)])]


def _replace_matches(window: MainWindow) -> None:
    chains = _matched_chains(window)
    _later("operators", "ask_to_replace")(window.tab, chains, counted(len(chains), "match", "matches"))


def _replace_selection(tab: ModelTab) -> None:
    chain = sorted(tab.selected_nodes(), key=lambda node: node.graph.nodes.position(node))
    _later("operators", "ask_to_replace")(tab, [chain], counted(len(chain), "node"))


def _inspected_name(tab: ModelTab) -> str:
    """A node that has none goes by its first output, as it does in the outline."""
    element = tab.inspected()
    if isinstance(element, Node) and not element.name:
        element = next(filter(None, element.outputs), None)
    return element.name if element else ""


def _has_edits(tab: ModelTab) -> object:
    return tab.document.history.latest


NEW_MODEL = (Action("&New", lambda window: window.files.open(api.new()), (_Standard.New,)),)
ADD_NODE = _edit("Add &Node…", "add_node", _later("operators", "ask_to_add"), "A", icon="add")
REPLACE_MATCHES = Action(
    "Replace All &Matches by an Operator…",
    _replace_matches,
    ("Ctrl+H",),
    enabled=lambda window: (
        window.tab and window.tab.editable and window.panels.side.current == SEARCH and window.panels.search.matches
    ),
    command="replace_chains",
)

TRANSFERS = (
    _with_window("Export All &Weights…", _later("transfers", "export_weights")),
    _with_window("&Import Weights…", _later("transfers", "import_weights")),
    None,
    _with_window("Save Edits as a Reci&pe…", _later("transfers", "save_recipe"), _has_edits),
    _with_window("Appl&y a Recipe…", _later("transfers", "apply_recipe")),
    _with_window("Copy Edits as Pyt&hon", _later("transfers", "copy_script"), _has_edits),
)

EDIT = Menu(
    "&Edit",
    (
        UNDO,
        REDO,
        None,
        _edit("Cu&t", "paste", lambda tab: _later("structure", "copy")(tab, True), _Standard.Cut, when=_has_nodes),
        _edit("&Copy", "paste", lambda tab: _later("structure", "copy")(tab, False), _Standard.Copy, when=_has_nodes),
        on_tab(
            "Copy Name",
            lambda tab: QGuiApplication.clipboard().setText(_inspected_name(tab)),
            "Ctrl+Shift+C",
            when=_inspected_name,
            on_canvas=True,
        ),
        _edit("&Paste", "paste", _later("structure", "paste"), _Standard.Paste, when=lambda tab: clipboard.held),
        _edit("Dup&licate", "duplicate", _later("structure", "duplicate"), "Ctrl+D", when=_has_nodes),
        _edit(
            "&Delete",
            "remove",
            _later("structure", "delete"),
            "Del",
            "Backspace",
            when=lambda tab: tab.canvas.selection,
        ),
        _edit(
            "Delete and &Bridge",
            "bridge",
            lambda tab: tab.document.bridge(tab.selected_nodes()),
            "Shift+Backspace",
            "Ctrl+Del",
            when=_has_nodes,
        ),
        on_tab("Select &All", _select_all, _Standard.SelectAll, on_canvas=True),
        None,
        ADD_NODE,
        _edit("Add a Branc&h…", "add_node", _later("operators", "ask_to_branch"), "B", when=_one_flow),
        _edit("Chan&ge Operator…", "change_operator", _later("operators", "ask_to_change"), "C", when=_has_nodes),
        _edit(
            "Replace &Selection by an Operator…",
            "replace_chains",
            _replace_selection,
            when=lambda tab: len(tab.canvas.selection) > 1 and _has_nodes(tab),
        ),
        REPLACE_MATCHES,
        _edit(
            "Replace Uses by Another &Value…",
            "replace_uses",
            _later("structure", "ask_to_replace_uses"),
            when=_one_flow,
        ),
        None,
        _edit("Add &Input…", "add_input", _later("interface", "ask_for_input"), "I"),
        _edit(
            "Mark as &Output", "add_output", _later("interface", "mark_selection_as_outputs"), "O", when=_inner_values
        ),
        _edit("Cut Here, as an Input", "cut", _later("interface", "make_inputs"), "Shift+I", when=_inner_values),
        _edit("Bind Dim&ensions…", "bind", _later("interface", "ask_to_bind")),
        replace(_with_window("E&xtract…", _later("structure", "extract")), command="extract"),
        None,
        _edit("Sort Nodes", "sort", lambda tab: tab.document.sort()),
        _edit("Remove Unused Nodes and &Weights", "remove_unused", _later("structure", "remove_unused")),
    ),
)
