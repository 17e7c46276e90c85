"""The field that renames a node, a value or a graph."""

from PySide6.QtWidgets import QWidget

from netwright.graph import Graph, Node, Value
from netwright.ops.parsing import format_string
from netwright.ui.forms.boxes import column
from netwright.ui.forms.context import Context
from netwright.ui.forms.fields import LineField
from netwright.ui.forms.labels import Text
from netwright.ui.forms.typed import string_from


class NameField(QWidget):
    def __init__(self, parent: QWidget, context: Context, element: Node | Value | Graph) -> None:
        super().__init__(parent)
        self._document, self._element = context.document, element
        self._field = context.guard(LineField(self, "Name", self._rename), "rename", element)
        self.setHidden(self._field.isReadOnly() and not element.name)
        self._field.setPlaceholderText("No name")
        refusal = Text(self, role="error")
        self._field.draft.judged.connect(refusal.display)
        layout = column(self, 4)
        layout.addWidget(self._field)
        layout.addWidget(refusal)

    def refresh(self) -> None:
        self._field.draft.follow(format_string(self._element.name))

    def _rename(self, text: str) -> None:
        self._document.rename(self._element, string_from(text, "name"))
