"""The editor of a tensor attribute: an element type and nested lists, or for a large one a way to look at it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from netwright.errors import DataError
from netwright.graph import DTYPES, Tensor
from netwright.ops.parsing import format_tensor, parse_tensor
from netwright.ui.forms.binding import Binding
from netwright.ui.forms.boxes import row, show_if
from netwright.ui.forms.editors import Editor
from netwright.ui.forms.fields import LineField, Picker
from netwright.ui.forms.labels import Line, Link, Text, one_line, set_style
from netwright.ui.forms.previews import first_values

_MOST_TYPED = 256
_MOST_TYPED_BYTES = 16_384
_FIRST_VALUES = 12


def can_be_typed(tensors: Sequence[Tensor]) -> bool:
    """Whether their text is short enough for a field. Reads them if it is, to see that they can be read."""
    if len(tensors) > _MOST_TYPED or sum(abs(each.size) for each in tensors) > _MOST_TYPED:
        return False
    try:
        return sum(each.nbytes for each in tensors) <= _MOST_TYPED_BYTES and all(map(format_tensor, tensors))
    except DataError:
        return False


class TensorEditor(Editor):
    wide = True

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._dtype = Picker(self, f"{binding.name} element type")
        self._dtype.addItems(list(DTYPES))
        self._dtype.setFixedWidth(self.fontMetrics().horizontalAdvance("complex128") + 40)
        self._dtype.activated.connect(self._retype)
        self._field = LineField(self, binding.name, self._apply)
        self._field.draft.judged.connect(binding.report)
        self._field.draft.reverted.connect(self.refresh)
        self._type = Line(self, role="muted")
        self._view = Link(self, "View", binding.open)
        self._values = Text(self)
        self.body.addLayout(row(self._field, self._dtype))
        self.body.addWidget(self._values)
        self.body.addLayout(row(self._type, self._view))
        self.setFocusProxy(self._field)

    def refresh(self) -> None:
        tensor: Tensor | None = self.binding.value
        typed = tensor is None or can_be_typed([tensor])
        self._field.setPlaceholderText("" if tensor else self.binding.absence)
        self._field.draft.display(format_tensor(tensor) if tensor and typed else "")
        show_if(self._field, typed)
        show_if(self._dtype, typed)
        show_if(self._view, bool(tensor and self.binding.holder.opener(tensor, "")))
        show_if(self._type, tensor is not None)
        values, role = "", ""
        if tensor:
            self._dtype.setCurrentText(tensor.dtype)
            self._type.setText(one_line(str(tensor.type)))
            try:
                values = "" if typed else first_values(tensor, _FIRST_VALUES)
            except DataError as error:
                values, role = str(error), "error"
        self._values.display(values)
        set_style(self._values, "role", role)

    def _retype(self) -> None:
        """The values in the field, as the new type. If they do not fit it, the type waits for values that do."""
        tensor = self.binding.value
        self._field.draft.touch(tensor is not None and tensor.dtype != self._dtype.currentText())
        self._field.draft.commit()

    def _apply(self, text: str) -> None:
        if not text.strip():
            self.binding.unset()
            return
        with self.binding.parsing():
            self.binding.set(parse_tensor(text, self._dtype.currentText()))
