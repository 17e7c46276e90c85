"""The page of a value: an input, a weight, or what flows along an edge."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from netwright import ops
from netwright.analysis.titles import name_or_output
from netwright.errors import DataError
from netwright.graph import Node, Tensor, Value, format_shape
from netwright.text import byte_size
from netwright.ui.forms.boxes import show_if
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import Link, Text, one_line, set_style
from netwright.ui.forms.naming import NameField
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.page import Facts, Page, Section
from netwright.ui.forms.previews import first_values
from netwright.ui.forms.tensor_row import RowSections
from netwright.ui.forms.value_roles import Roles
from netwright.ui.forms.value_type import TypeForm

_FIRST_VALUES = 16
_SURE_TO_FIT = 36
_MOST_FORMAL_NAMES = 4


class ValuePage(Page):
    def __init__(self, parent: QWidget, context: Context, value: Value) -> None:
        super().__init__(parent, context)
        self._value = value
        self._title = self.add_title("")
        self._name = self.add(NameField(self, context, value))
        self._problem = self.add(Text(self, role="error"))
        self._type: TypeForm | None = None
        self._facts = self.add(Facts(self))
        self._row = RowSections(self, value) if context.model.source.entry(value) else None
        self._data = self.add(_DataSection(self, value))
        self._producer = self.add_list("Producer")
        self._consumers = self.add_list("Consumers")
        self._roles = self.add(Roles(self, value))
        self._notes = NotesView(self, value)

    def refresh(self) -> None:
        value = self._value
        tensor = ops.constant_of(self.context.model, value)
        self._title.setText(_title(value, tensor))
        self._name.refresh()
        self._problem.display("Nothing produces this value." if value.dangling else "")
        inner = value.graph is not self.context.model.graph
        self._facts.display(
            {
                "Type": one_line(self._show_type(tensor), 600),
                "Graph": one_line(value.graph.name) if inner else "",
                "Used by": "nothing" if not value.uses and value not in value.graph.outputs else "",
            }
        )
        if self._row:
            self._row.refresh()
        self._data.display(tensor)
        producers = [value.producer] if value.producer else []
        self._producer.display(producers, lambda position: self._entry(producers[position], produces=True))
        consumers = list(dict.fromkeys(value.uses))
        self._consumers.display(consumers, lambda position: self._entry(consumers[position], produces=False))
        self._roles.refresh()
        self._notes.refresh()

    def _show_type(self, tensor: Tensor | None) -> str:
        """The type of an input or an output is the user's to state. Returns what the fields leave to be said."""
        value = self._value
        editable = value in value.graph.inputs or (tensor is None and (value in value.graph.outputs or bool(self._row)))
        if editable and self._type is None:
            self._type = TypeForm(self, self.context, value)
            self.body.insertWidget(self.body.indexOf(self._facts), self._type)
        if self._type:
            self._type.refresh()
            show_if(self._type, editable)
        text = self.context.type_text(value)
        if editable:  # a field shows only the start of a long shape
            return text if len(text) > _SURE_TO_FIT or (value.type is None and value in self.context.inferred) else ""
        return "" if tensor and value.type in (None, tensor.type) else text

    def _entry(self, node: Node, produces: bool) -> Entry:
        spec = ops.spec_of(self.context.model, node)
        positions = [at for at, each in enumerate(node.outputs if produces else node.inputs) if each is self._value]
        name_at: Callable[[int], str]
        if spec:
            name_at = spec.output_name if produces else spec.input_name
        else:
            name_at = ("output {}" if produces else "input {}").format
        names = map(name_at, positions[:_MOST_FORMAL_NAMES])
        detail = f"as {', '.join(names)}{', …' if len(positions) > _MOST_FORMAL_NAMES else ''}"
        if node.graph is not self._value.graph:
            detail += f" · in {node.graph.name or 'a subgraph'}"
        return Entry(name_or_output(node) or "unnamed", detail, node.op_type, lambda: self.context.go_to(node))


def _title(value: Value, tensor: Tensor | None) -> str:
    if tensor and value not in value.graph.inputs:
        return "Constant" if value.producer else "Weight"
    if value in value.graph.inputs:
        return "Input"
    return "Output" if value in value.graph.outputs else "Value"


class _DataSection(Section):
    def __init__(self, page: Page, value: Value) -> None:
        super().__init__(page, "Data")
        self._tensor: Tensor | None = None
        self._facts = Facts(self.content)
        self._values = Text(self.content)
        self._open = Link(self.content, "View all values", lambda: self._view(page.context, value))
        for widget in (self._facts, self._values, self._open):
            self.body.addWidget(widget)
        self.hide()

    def display(self, tensor: Tensor | None) -> None:
        if tensor and tensor is not self._tensor:
            try:
                size, values, role = byte_size(tensor.nbytes), first_values(tensor, _FIRST_VALUES), ""
            except DataError as error:
                size, values, role = "", str(error), "error"
            self._facts.display(
                {
                    "Element type": one_line(tensor.dtype),
                    "Shape": one_line(format_shape(tensor.shape)),
                    "Elements": f"{tensor.size:,}",
                    "Size": size,
                    "Data file": one_line(tensor.location),
                }
            )
            self._values.display(values)
            set_style(self._values, "role", role)
            self._open.setHidden(bool(role))
        self._tensor = tensor
        show_if(self, tensor is not None)

    def _view(self, context: Context, value: Value) -> None:
        if self._tensor:
            context.open_tensor(self._tensor, value.name)
