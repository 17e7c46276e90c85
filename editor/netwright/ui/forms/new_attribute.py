"""Adds an attribute to a node whose operator does not say which it takes."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from netwright.errors import EditError, Error
from netwright.graph import Kind, TensorType
from netwright.ops import AttributeSpec
from netwright.text import quoted
from netwright.ui.forms.boxes import column, row
from netwright.ui.forms.fields import Picker, PlainField
from netwright.ui.forms.holders import NodeHolder
from netwright.ui.forms.labels import Link, Text, one_line

_FIRST_VALUES: dict[Kind, object] = {
    Kind.INT: 0,
    Kind.INTS: (),
    Kind.FLOAT: 0.0,
    Kind.FLOATS: (),
    Kind.STRING: "",
    Kind.STRINGS: (),
    Kind.TENSOR: [0.0],
    Kind.TENSORS: (),
    Kind.SPARSE_TENSOR: [0.0],
    Kind.SPARSE_TENSORS: (),
    Kind.TYPE: TensorType("float32"),
    Kind.TYPES: (),
}


class NewAttribute(QWidget):
    """A name and a kind. The attribute starts as zero or empty, and its own row takes it from there."""

    added = Signal(str)

    def __init__(self, parent: QWidget, holder: NodeHolder, suggestions: Sequence[str]) -> None:
        super().__init__(parent)
        self._holder = holder
        self._name = PlainField(self, "New attribute")
        self._name.setPlaceholderText(one_line(", ".join(suggestions), 60) or "New attribute")
        self._name.returnPressed.connect(self._add)
        self._kind = Picker(self, "Kind of the new attribute")
        self._kind.addItems([kind.value for kind in _FIRST_VALUES])
        self._kind.setFixedWidth(self.fontMetrics().horizontalAdvance("strings") + 48)
        self._refusal = Text(self, role="error")
        self._name.textEdited.connect(lambda: self._refusal.display(""))
        layout = column(self, 4)
        layout.addLayout(row(self._name, self._kind, Link(self, "Add", self._add)))
        layout.addWidget(self._refusal)

    def _add(self) -> None:
        name, kind = self._name.text().strip(), Kind(self._kind.currentText())
        try:
            if self._holder.attribute(name):
                raise EditError(f"The node already has an attribute named {quoted(name)}.")
            self._holder.set(AttributeSpec(name, kind), _FIRST_VALUES[kind])
        except Error as error:
            self._refusal.display(str(error))
            return
        self._name.setText("")
        self._refusal.display("")
        self.added.emit(name)
