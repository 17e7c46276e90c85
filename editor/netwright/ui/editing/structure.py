"""The commands of the Edit menu that act on the selection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netwright.api import Clip, Document
from netwright.errors import EditError
from netwright.graph import Node, TensorType, Type, Value
from netwright.ops.parsing import parse_shape
from netwright.progress import Progress
from netwright.text import counted, printable, quoted
from netwright.ui import dialogs
from netwright.ui.chooser import Choice, Chooser
from netwright.ui.diagram.contents import Edge
from netwright.ui.editing import clipboard
from netwright.ui.editing.outcome import edit, guarded, in_background
from netwright.ui.form_dialog import FormDialog

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

_MOST_LISTED = 500


def selected_values(tab: ModelTab) -> list[Value]:
    """A node stands for its outputs."""
    values: list[Value | None] = []
    for item in tab.canvas.selection:
        if isinstance(item, Node):
            values += item.outputs
        elif isinstance(item, Edge | Value):
            values.append(item.value if isinstance(item, Edge) else item)
    return list(dict.fromkeys(filter(None, values)))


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


def _known_type(tab: ModelTab, value: Value) -> Type | None:
    """The type on show, which saves inferring it again while the user waits."""
    inferred = tab.examiner.types.get(value)
    return None if isinstance(inferred, TensorType) and inferred.shape is None else inferred


def mark_as_outputs(tab: ModelTab, values: list[Value]) -> None:
    graph = tab.browser.view.graph
    values = [value for value in values if value not in graph.outputs]
    with edit(tab, label=f"Mark {counted(len(values), 'output')}" if len(values) > 1 else "") as made:
        for value in tab.document.history.through(values):
            made.append(tab.document.add_output(value, graph, type=_known_type(tab, value)))


def make_inputs(tab: ModelTab) -> None:
    values = selected_values(tab)
    with edit(tab, label=f"Make {counted(len(values), 'input')}" if len(values) > 1 else "") as made:
        for value in tab.document.history.through(values):
            known = _known_type(tab, value)
            made.append(tab.document.initializer_to_input(value) if value.tensor else tab.document.cut(value, known))


def ask_for_input(tab: ModelTab) -> None:
    form = FormDialog(tab, "Add an input", "A scalar has the shape [].")
    name, dtype = form.text("Name", ""), form.text("Type", "float32")
    shape = form.text("Shape", "", "1x3x224x224, or [batch, 3, ?, ?]")

    def add() -> None:
        with edit(tab) as made:
            graph = tab.browser.view.graph
            made.append(tab.document.add_input(name.text().strip(), dtype.text(), shape.text().strip() or None, graph))

    form.ask("Add", add)


def ask_to_replace_uses(tab: ModelTab) -> None:
    old, types = selected_values(tab)[0], tab.examiner.types
    graph, offered = tab.browser.view.graph, []
    for scope in filter(graph.is_within, tab.document.model.graphs()):
        offered += [value for value in scope.values() if value is not old]
    choices = [
        Choice(
            printable(value.name),
            str(types.get(value) or value.type or ""),
            printable(value.producer.op_type) if value.producer else "",
            value,
        )
        for value in offered
    ]
    replace = guarded(tab, lambda new: tab.document.replace_uses(old, new))
    Chooser(tab, f"Use which value instead of {quoted(old.name)}?", choices, replace).popup()


def ask_to_bind(tab: ModelTab) -> None:
    types = (value.type for value in (*tab.document.graph.inputs, *tab.document.graph.outputs))
    dims = (dim for each in types if isinstance(each, TensorType) for dim in each.shape or ())
    symbols = list(dict.fromkeys(dim for dim in dims if isinstance(dim, str)))
    if not symbols:
        raise EditError("The inputs and outputs have no symbolic dimensions. Select one to edit its shape.")

    form = FormDialog(tab, "Bind dimensions", "Give a symbol a number or another name, wherever the model mentions it.")
    fields = {symbol: form.text(symbol, "", "unchanged") for symbol in symbols}

    def bind() -> None:
        texts = {symbol: field.text() for symbol, field in fields.items()}
        shapes = {symbol: parse_shape(f"[{text}]") for symbol, text in texts.items() if text.strip()}
        if wrong := next((symbol for symbol, shape in shapes.items() if len(shape) != 1), None):
            raise EditError(f"{quoted(wrong)} needs one number or one name.")
        tab.document.bind({symbol: shape[0] for symbol, shape in shapes.items()})

    form.ask("Bind", bind)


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
