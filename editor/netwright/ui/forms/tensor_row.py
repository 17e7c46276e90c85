"""What a format with a table of tensors says of a value: its row there, and its quantization."""

import numpy as np

from netwright.errors import DataError
from netwright.graph import DTYPES, ArrayTensor, DequantizedTensor, Quantization, TensorEntry, Value
from netwright.ops.parsing import format_elements
from netwright.ui.forms.boxes import show_if
from netwright.ui.forms.field_table import FieldTable
from netwright.ui.forms.labels import Link, Text, one_line
from netwright.ui.forms.page import Facts, Page, Section
from netwright.ui.forms.previews import first_values
from netwright.ui.forms.typed import number_from

_SCALES, _ZERO_POINTS, _AXIS = "Scales", "Zero points", "Axis"
_MOST_TYPED = 4096  # scales; a longer line would stall its field
_FIRST_VALUES = 8


def row_facts(entry: TensorEntry) -> dict[str, str]:
    varies = entry.shape_signature not in (None, entry.shape)
    return {
        "Index": str(entry.index),
        "Stored shape": one_line(str(list(entry.shape))) if varies else "",
        "Shape signature": "" if entry.shape_signature is None else one_line(str(list(entry.shape_signature))),
        "Sparsity": one_line(str(entry.sparsity or "")),
    }


class RowSections:
    def __init__(self, page: Page, value: Value) -> None:
        self._model, self._history, self._value = page.context.model, page.context.document.history, value
        self._shown: tuple[object] | None = None
        self._facts = page.add(Facts(page))
        self._quantization = page.add(_QuantizationSection(page, value))

    def refresh(self) -> None:
        if self._shown == (self._history.latest,):  # finding the index takes a walk over the graph
            return
        self._shown = (self._history.latest,)
        is_present = self._value in self._model.value_index
        if entry := self._model.source.entry(self._value) if is_present else None:
            self._facts.display(row_facts(entry))
            self._quantization.refresh(entry)


class _QuantizationSection(Section):
    def __init__(self, page: Page, value: Value) -> None:
        super().__init__(page, "Quantization")
        self._value = value
        self._summary, self._values = Text(self.content, role="muted"), Text(self.content)
        self._fields = FieldTable(self.content)
        self._fields.add(_SCALES, self._set_scales, "not quantized")
        self._fields.add(_ZERO_POINTS, lambda text: self._set(zero_points=text))
        self._fields.add(_AXIS, lambda text: self._set(axis=number_from(text, "axis")))
        self._scales = Link(self.content, "View the scales", self._view_scales)
        for widget in (self._summary, self._fields, self._values, self._scales):
            self.body.addWidget(widget)

    def refresh(self, entry: TensorEntry) -> None:
        given, stored = entry.quantization, self._value.tensor
        show_if(self, bool(given) or (entry.dtype in DTYPES and DTYPES[entry.dtype].family == "int"))
        self._summary.display(str(given or ""))
        self._fields.display(_texts(given))
        show_if(self._scales, bool(given and len(given.scales) != 1))
        try:
            values = first_values(DequantizedTensor(stored, given), _FIRST_VALUES) if given and stored else ""
        except DataError as error:
            self._values.display(str(error))
        else:
            self._values.display(values and f"Dequantized: {values}")

    def _set_scales(self, text: str) -> None:
        """The count of scales says which axis is meant. Channels are the first or the last, so those go first."""
        document, value = self.context.document, self._value
        count, shape = len(text.replace(",", " ").split()), document.tensor(value).shape
        kept = value.quantization and len(value.quantization.scales) == count
        fitting = [axis for axis, size in enumerate(shape) if size == count and not kept]
        axis = min(fitting, key=lambda each: each not in (0, len(shape) - 1), default=None)
        document.set_quantization(value, text.strip() or None, axis=axis)

    def _set(self, zero_points: str | None = None, axis: int | None = None) -> None:
        if given := self._value.quantization:
            self.context.document.set_quantization(self._value, list(given.scales), zero_points, axis)

    def _view_scales(self) -> None:
        if given := self._value.quantization:
            scales = given.blocks.scales if given.blocks else ArrayTensor(np.array(given.scales, np.float32))
            self.context.open_tensor(scales, f"Scales of {self._value.name}")


def _texts(given: Quantization | None) -> dict[str, str]:
    if given is None:
        return {_SCALES: ""}
    if given.blocks or len(given.scales) > _MOST_TYPED:
        return {}
    points = given.zero_points[:1] if len(set(given.zero_points)) == 1 else given.zero_points
    texts = {
        _SCALES: ", ".join(format_elements(np.array(given.scales, np.float32))),
        _ZERO_POINTS: ", ".join(map(str, points)),
    }
    return texts | {_AXIS: str(given.axis)} if len(given.scales) > 1 else texts
