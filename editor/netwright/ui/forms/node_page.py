"""The page of a node."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from netwright import ops
from netwright.graph import Node
from netwright.text import counted
from netwright.ui import theme
from netwright.ui.forms.attribute_form import AttributeForm
from netwright.ui.forms.boxes import row
from netwright.ui.forms.context import Context
from netwright.ui.forms.documentation import Documentation
from netwright.ui.forms.labels import Link, Text, one_line, tooltip
from netwright.ui.forms.naming import NameField
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.page import Page
from netwright.ui.forms.port_rows import Side, value_entry
from netwright.ui.forms.ports import PortSection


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
        self._inputs = self.add(PortSection(self, Side(context, node, self._spec, inputs=True)))
        self._outputs = self.add(PortSection(self, Side(context, node, self._spec, inputs=False)))
        self._captures = self.add_list("Captured values")
        self._notes = NotesView(self, node)
        if self._spec and (self._spec.doc or self._spec.since_version):
            self.add(Documentation(self, self._spec))

    def _add_header(self) -> None:
        node, model = self._node, self.context.model
        title = self.add_title(one_line(node.op_type) or "No operator", sign=_Chip(self, ops.category_of(model, node)))
        title.setToolTip(tooltip(node.op_type))
        function = model.function_of(node) if self._spec and not self._spec.since_version else None
        if function:
            kind = f"function of {counted(len(function.nodes), 'node')}"
        elif self._spec and not self._spec.since_version:
            kind = f"built in · version {node.source.version()}" if node.source.version() else "built in"
        elif self._spec:
            kind = f"version {self._spec.since_version}{', deprecated' if self._spec.deprecated else ''}"
        else:
            kind = "unknown operator"
        domain = node.domain or ("default domain" if model.opsets_of(node.graph) else "")  # some formats have none
        origin = " · ".join(one_line(part) for part in (domain, node.overload, kind) if part)
        links = [Link(self, "Open", lambda: self.context.open_graph(function))] if function else []
        self.body.addLayout(row(Text(self, origin, "muted"), *links))

    def _identity(self) -> tuple[object, ...]:
        node, spec = self._node, ops.spec_of(self.context.model, self._node)
        formal = spec and (spec.since_version, spec.inputs, spec.outputs)  # a function's can be edited
        return node.op_type, node.domain, node.overload, formal

    def outdated(self) -> bool:
        return self._identity() != self._operator

    def refresh(self) -> None:
        node, spec = self._node, ops.spec_of(self.context.model, self._node)
        violations = ops.check_node(self.context.model, node)
        self._name.refresh()
        self._violations.display("\n".join(each.message for each in violations if not each.attribute))
        self._attributes.display(spec.attributes if spec else None, violations)
        self._inputs.refresh()
        self._outputs.refresh()
        captures = node.captures()
        self._captures.display(captures, cache(lambda position: value_entry(self.context, node, captures[position])))
        self._notes.refresh()

    def focus_open_input(self) -> bool:
        if row := self._inputs.first_open():
            self._inputs.unfold()
            row.start_typing()
        return row is not None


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
