"""The commands of the Edit menu for the inputs and outputs of a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netwright.errors import EditError
from netwright.graph import Node, TensorType, Type, Value
from netwright.ops.parsing import parse_shape
from netwright.text import counted, quoted
from netwright.ui.diagram.contents import Edge
from netwright.ui.editing.outcome import edit
from netwright.ui.form_dialog import FormDialog

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab


def selected_values(tab: ModelTab) -> list[Value]:
    """A node stands for its outputs."""
    values: list[Value | None] = []
    for item in tab.canvas.selection:
        if isinstance(item, Node):
            values += item.outputs
        elif isinstance(item, Edge | Value):
            values.append(item.value if isinstance(item, Edge) else item)
    return list(dict.fromkeys(filter(None, values)))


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
    form = FormDialog(tab, "Add an input", "Leave the shape empty if it is not known. That of a scalar is [].")
    name, dtype = form.text("Name", ""), form.text("Type", "float32")
    shape = form.text("Shape", "", "1x3x224x224, or [batch, 3, ?, ?]")

    def add() -> None:
        with edit(tab) as made:
            graph = tab.browser.view.graph
            made.append(tab.document.add_input(name.text().strip(), dtype.text(), shape.text().strip() or None, graph))

    form.ask("Add", add)


def ask_to_bind(tab: ModelTab) -> None:
    types = (value.type for value in (*tab.document.graph.inputs, *tab.document.graph.outputs))
    dims = (dim for each in types if isinstance(each, TensorType) for dim in each.shape or ())
    symbols = list(dict.fromkeys(dim for dim in dims if isinstance(dim, str)))
    if not symbols:
        raise EditError("The inputs and outputs have no symbolic dimensions. Select one to edit its shape.")

    form = FormDialog(tab, "Bind dimensions", "Give a symbol a number or another name, wherever the model mentions it.")
    fields = {symbol: form.text(symbol, "", "unchanged") for symbol in form.first_of(symbols, "symbol", "stay")}

    def bind() -> None:
        texts = {symbol: field.text() for symbol, field in fields.items()}
        shapes = {symbol: parse_shape(f"[{text}]") for symbol, text in texts.items() if text.strip()}
        if wrong := next((symbol for symbol, shape in shapes.items() if len(shape) != 1), None):
            raise EditError(f"{quoted(wrong)} needs one number or one name.")
        tab.document.bind({symbol: shape[0] for symbol, shape in shapes.items()})

    form.ask("Bind", bind)


def mark_selection_as_outputs(tab: ModelTab) -> None:
    mark_as_outputs(tab, selected_values(tab))
