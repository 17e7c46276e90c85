"""The page of a node."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from netwright import ops
from netwright.errors import DataError
from netwright.graph import Node, Value
from netwright.text import counted
from netwright.ui import theme
from netwright.ui.forms.attribute_form import AttributeForm
from netwright.ui.forms.boxes import row
from netwright.ui.forms.context import Context
from netwright.ui.forms.documentation import Documentation
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import Line, Link, Text, one_line, tooltip
from netwright.ui.forms.naming import NameField
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.page import ListSection, Page
from netwright.ui.forms.previews import first_values

_SMALL_CONSTANT = 16


class NodePage(Page):
    def __init__(self, parent: QWidget, context: Context, node: Node) -> None:
        super().__init__(parent, context)
        self._node = node
        self._spec = ops.spec_of(context.model, node)
        self._operator = self._identity()
        self._add_header()
        self._name = self.add(NameField(self, context, node))
        self._violations = self.add(Text(self, role="error"))
        self._attributes = self.add(AttributeForm(self, [node]))
        self._inputs = self.add_list("Inputs")
        self._outputs = self.add_list("Outputs")
        self._captures = self.add_list("Captured values")
        self._notes = NotesView(self, node)
        if self._spec and (self._spec.doc or self._spec.since_version):
            self.add(Documentation(self, self._spec))

    def _add_header(self) -> None:
        node, model = self._node, self.context.model
        title = Line(self, one_line(node.op_type) or "No operator", "title")
        title.setToolTip(tooltip(node.op_type))
        heading = QHBoxLayout()
        heading.addWidget(_Chip(self, ops.category_of(model, node)))
        heading.addWidget(title, 1)
        self.body.addLayout(heading)
        function = model.function_of(node) if self._spec and not self._spec.since_version else None
        if function:
            kind = f"function of {counted(len(function.nodes), 'node')}"
        elif self._spec:
            kind = f"version {self._spec.since_version}{', deprecated' if self._spec.deprecated else ''}"
        else:
            kind = "unknown operator"
        origin = " · ".join(one_line(part) for part in (node.domain or "default domain", node.overload, kind) if part)
        links = [Link(self, "Open", lambda: self.context.open_graph(function))] if function else []
        self.body.addLayout(row(Text(self, origin, "muted"), *links))

    def _identity(self) -> tuple[object, ...]:
        node, spec = self._node, ops.spec_of(self.context.model, self._node)
        return node.op_type, node.domain, node.overload, spec and spec.since_version

    def outdated(self) -> bool:
        return self._identity() != self._operator

    def refresh(self) -> None:
        node, spec = self._node, ops.spec_of(self.context.model, self._node)
        violations = ops.check_node(self.context.model, node)
        self._name.refresh()
        self._violations.display("\n".join(each.message for each in violations if not each.attribute))
        self._attributes.display(spec.attributes if spec else None, violations)
        self._list(self._inputs, node.inputs, spec.input_name if spec else str)
        self._list(self._outputs, node.outputs, spec.output_name if spec else str)
        self._list(self._captures, node.captures(), lambda position: "")
        self._notes.refresh()

    def _list(self, section: ListSection, values: Sequence[Value | None], name_at: Callable[[int], str]) -> None:
        worded: dict[int, Entry] = {}  # or every repaint would read the constants again

        def entry(position: int) -> Entry:
            if position not in worded:
                worded[position] = self._entry(values[position], name_at(position))
            return worded[position]

        section.display(values, entry)

    def _entry(self, value: Value | None, formal_name: str) -> Entry:
        if value is None:
            return Entry("", "omitted", formal_name)
        tensor = ops.constant_of(self.context.model, value)
        if tensor is None:
            detail = "nothing produces this value" if value.dangling else self.context.type_text(value)
            return Entry(value.name, detail, formal_name, lambda: self.context.go_to(value))
        try:
            values = f" = {first_values(tensor, _SMALL_CONSTANT)}" if tensor.size <= _SMALL_CONSTANT else " · weight"
        except DataError:
            values = " · cannot be read"
        # A constant's node is drawn as a row and has no box to click, so this is the way to its form.
        target = value.producer if value.producer not in (None, self._node) else None
        return Entry(value.name, f"{tensor.type}{values}", formal_name, lambda: self.context.go_to(target or value))


class _Chip(QWidget):
    """The colour that the node has in the picture."""

    def __init__(self, parent: QWidget, category: ops.Category) -> None:
        super().__init__(parent)
        self._category = category
        self.setFixedSize(12, 12)
        self.setToolTip(category.capitalize())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.current().category[self._category])
            painter.drawRoundedRect(QRectF(self.rect()), 3, 3)
