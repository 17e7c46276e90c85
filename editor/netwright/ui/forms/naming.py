"""The field that renames a node, a value or a graph."""

from PySide6.QtWidgets import QWidget

from netwright.errors import EditError
from netwright.graph import Graph, Node, Value
from netwright.ops.parsing import UnfitError, format_string, parse_string
from netwright.ui.forms.boxes import column
from netwright.ui.forms.context import Context
from netwright.ui.forms.fields import LineField
from netwright.ui.forms.labels import Text


class NameField(QWidget):
    def __init__(self, parent: QWidget, context: Context, element: Node | Value | Graph) -> None:
        super().__init__(parent)
        self._document, self._element = context.document, element
        self._shown: str | None = None
        self._field = LineField(self, "Name", self._rename)
        self._field.setPlaceholderText("No name")
        refusal = Text(self, role="error")
        self._field.draft.judged.connect(refusal.display)
        layout = column(self, 4)
        layout.addWidget(self._field)
        layout.addWidget(refusal)

    def refresh(self) -> None:
        if self._element.name != self._shown:
            self._shown = self._element.name
            self._field.draft.display(format_string(self._shown))

    def _rename(self, text: str) -> None:
        try:
            name = parse_string(text)
        except UnfitError as error:
            raise EditError(f"The name {error}.") from None
        self._document.rename(self._element, name)
