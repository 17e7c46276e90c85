"""The commands of the Edit menu that act on the selection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netwright.api import Clip, Document
from netwright.errors import EditError
from netwright.graph import Value
from netwright.progress import Progress, paced
from netwright.text import counted, printable, quoted
from netwright.ui import dialogs
from netwright.ui.chooser import Choice, Chooser
from netwright.ui.diagram.contents import Edge
from netwright.ui.editing import clipboard
from netwright.ui.editing.interface import selected_values
from netwright.ui.editing.outcome import edit, guarded, in_background, waited_for
from netwright.ui.form_dialog import FormDialog

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

_MOST_LISTED = 500


def delete(tab: ModelTab) -> None:
    """Nodes and inputs are removed, edges are disconnected, and outputs are unmarked."""
    document, graph, nodes = tab.document, tab.browser.view.graph, tab.selected_nodes()
    others = [item for item in tab.canvas.selection if isinstance(item, Edge | Value)]
    with document.step(
        f"Delete {counted(len(nodes) + len(others), 'item')}" if others and len(others) + len(nodes) > 1 else ""
    ):
        sources = []
        for item in document.history.through(others):
            value = item.value if isinstance(item, Edge) else item
            if isinstance(item, Edge) and item.node:
                if item.port >= len(item.node.inputs):
                    raise EditError(f"{quoted(value.name)} is used inside the node; go inside to disconnect it.")
                document.disconnect(item.node, item.port)
            elif value in graph.outputs:
                document.remove_output(value, graph)
            elif (
                value.graph is graph
                and not value.dangling
                and (value.producer is None or tab.browser.faces.constant(value))
            ):
                sources.append(value)
            else:
                for user in [each for each in dict.fromkeys(value.uses) if each.graph is graph]:
                    for port in [port for port, each in enumerate(user.inputs) if each is value]:
                        document.disconnect(user, port)
        if nodes or sources:
            document.remove([*nodes, *sources])


def copy(tab: ModelTab, cut: bool) -> None:
    nodes = tab.selected_nodes()

    def keep(clip: Clip) -> None:
        clipboard.held = clip
        if cut:
            tab.document.remove(nodes)
        tab.state_changed.emit()

    in_background(tab, "Copying…", lambda progress: tab.document.copy(nodes, progress=progress), keep)


def paste(tab: ModelTab) -> None:
    assert clipboard.held
    with edit(tab) as made:
        made += tab.document.paste(clipboard.held, tab.browser.view.graph)


def duplicate(tab: ModelTab) -> None:
    with edit(tab) as made:
        made += tab.document.duplicate(tab.selected_nodes())


def ask_to_replace_uses(tab: ModelTab) -> None:
    old, types, graph = selected_values(tab)[0], tab.examiner.types, tab.browser.view.graph

    def choice(value: Value) -> Choice:
        source = printable(value.producer.op_type) if value.producer else ""
        return Choice(printable(value.name), str(types.get(value) or value.type or ""), source, value)

    def gather(progress: Progress) -> list[Choice]:
        scopes = filter(graph.is_within, tab.document.model.graphs())
        values = [value for scope in scopes for value in scope.values() if value is not old]
        return list(map(choice, paced(values, progress)))

    choices = waited_for(tab, "List the values", gather)
    replace = guarded(tab, lambda new: tab.document.replace_uses(old, new))
    Chooser(tab, f"Use which value instead of {quoted(old.name)}?", choices, replace).popup()


def remove_unused(tab: ModelTab) -> None:
    removed = tab.document.remove_unused()
    lines = [f"{node.op_type}  {node.name}" for node in removed.nodes[:_MOST_LISTED]]
    lines += [f"weight  {value.name}" for value in removed.weights[:_MOST_LISTED]]
    text = f"Removed {removed}." if lines else "Everything is in use."
    dialogs.tell(tab, text, "\n".join(map(printable, lines)), problem=False)


def extract(window: MainWindow, tab: ModelTab) -> None:
    """The selected nodes, or else the part between values that the user names, in a new tab."""
    document, types = tab.document, tab.examiner.types

    def open_part(**part: object) -> None:
        def work(progress: Progress) -> Document:
            return document.extract(**part, types=types, progress=progress)  # type: ignore[arg-type]

        in_background(tab, "Extracting…", work, lambda extracted: window.files.open(extracted, "Extract"))

    if tab.has_nodes_selected:
        open_part(nodes=tab.selected_nodes())
        return
    form = FormDialog(tab, "Extract a part", "The names of values, one a line. The part opens in a new tab.")
    inputs = form.lines("Inputs", "", "The model's own, unless you name others")
    outputs = form.lines("Outputs", "\n".join(value.name for value in selected_values(tab)))

    def named(text: str) -> list[Value]:
        return [document.value(line.strip()) for line in text.splitlines() if line.strip()]

    def between() -> None:
        if not outputs.toPlainText().strip():
            raise EditError("Name at least one output.")
        open_part(inputs=named(inputs.toPlainText()), outputs=named(outputs.toPlainText()))

    form.ask("Extract", between)
