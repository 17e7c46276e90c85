"""The fields for the declared type of an input or an output."""

from PySide6.QtWidgets import QWidget

from netwright.graph import DTYPES, TensorType, Value
from netwright.graph.types import format_dim
from netwright.ui.forms.completion import Completion
from netwright.ui.forms.context import Context
from netwright.ui.forms.field_table import FieldTable
from netwright.ui.forms.labels import tooltip

_ELEMENT, _SHAPE, _WHOLE = "Element type", "Shape", "Type"


class TypeForm(FieldTable):
    """A plain tensor has an element type and a shape. Any other type is one text."""

    def __init__(self, parent: QWidget, context: Context, value: Value) -> None:
        super().__init__(parent)
        self._document, self._value = context.document, value
        element = context.guard(self.add(_ELEMENT, self._set_type, "not set"), "set_type")
        Completion(element, lambda: list(DTYPES)).picked.connect(element.draft.commit)
        shape = self.add(_SHAPE, self._set_shape, "any")
        shape.setToolTip(tooltip("Such as 1x3x224x224 or [batch, 3, ?, ?]. A scalar is []."))
        context.guard(shape, "set_shape")
        context.guard(self.add(_WHOLE, self._set_type), "set_type")

    def refresh(self) -> None:
        declared = self._value.type or TensorType("")
        if isinstance(declared, TensorType) and not declared.sparse:
            shape = "" if declared.shape is None else f"[{', '.join(map(format_dim, declared.shape))}]"
            self.display({_ELEMENT: declared.dtype, _SHAPE: shape})
        else:
            self.display({_WHOLE: str(declared)})

    def _set_type(self, text: str) -> None:
        self._document.set_type(self._value, text)

    def _set_shape(self, text: str) -> None:
        self._document.set_shape(self._value, text.strip() or None)
