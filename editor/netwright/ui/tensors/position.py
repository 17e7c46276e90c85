"""The index of the current element, one field to an axis. It picks the page and goes to any element."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QHBoxLayout, QSizePolicy, QWidget

from netwright.errors import Error
from netwright.ops.parsing import UnfitError, parse_ints
from netwright.ui.forms.boxes import dispose
from netwright.ui.forms.labels import Line
from netwright.ui.tensors.sheet import Sheet, coordinates, flat_index


class AxisField(QAbstractSpinBox):
    """A QSpinBox stops at 32 bits."""

    entered = Signal(object, str)

    def __init__(self, axis: int, length: int, role: str) -> None:
        super().__init__()
        self.axis, self._length, self._position = axis, length, 0
        self.setAccessibleName(f"Index on axis {axis}")
        self.setToolTip(f"Axis {axis}{role}: 0 to {length - 1:,}")
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        if role:
            self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.editingFinished.connect(self._enter)

    def show_position(self, position: int) -> None:
        self._position = position
        self.lineEdit().setText(str(position))
        self.update()

    def stepBy(self, steps: int) -> None:
        self.entered.emit(self.axis, str(max(0, min(self._position + steps, self._length - 1))))

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return QAbstractSpinBox.StepEnabledFlag.StepUpEnabled | QAbstractSpinBox.StepEnabledFlag.StepDownEnabled

    def sizeHint(self) -> QSize:
        arrows = 0 if self.buttonSymbols() == QAbstractSpinBox.ButtonSymbols.NoButtons else 16
        digits = self.fontMetrics().horizontalAdvance("0" * max(2, len(str(self._length - 1))))
        return QSize(digits + arrows + 16, self.fontMetrics().height() + 8)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _enter(self) -> None:
        if self.text() != str(self._position):
            self.entered.emit(self.axis, self.text())


class PositionBar(QWidget):
    chosen = Signal(object)
    """A flat index."""
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.fields: list[AxisField] = []
        self._shape: tuple[int, ...] = ()
        self._index = 0
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._row.setSpacing(3)
        self._row.addWidget(Line(self, "Index ", "muted"))

    def show_sheet(self, sheet: Sheet | None) -> None:
        shape = sheet.tensor.shape if sheet else ()
        if shape != self._shape:
            for field in self.fields:
                field.blockSignals(True)  # losing the focus would enter its text
                dispose(field)
            roles = ("", "") if sheet is None else (", the list",) if sheet.is_list else (", the rows", ", the columns")
            role_of = dict(zip(sheet.axes if sheet else (), roles, strict=False))
            self._shape = shape
            self.fields = [AxisField(axis, n, role_of.get(axis, "")) for axis, n in enumerate(shape) if n > 1]
            for field in self.fields:
                field.entered.connect(self._enter)
                self._row.addWidget(field)
        self.setVisible(bool(self.fields))
        self.show_index(sheet.cursor if sheet else 0)

    def show_index(self, index: int) -> None:
        self._index = index
        positions = coordinates(index, self._shape)
        for field in self.fields:
            field.show_position(positions[field.axis])

    def start_typing(self) -> None:
        if self.fields:
            self.fields[0].setFocus()
            self.fields[0].selectAll()

    def _enter(self, axis: int, text: str) -> None:
        try:
            index = self._parse(axis, text)
        except UnfitError as error:
            self.show_index(self._index)
            self.refused.emit(Error(f"Cannot go there: {error}."))
        else:
            self.chosen.emit(index)

    def _parse(self, axis: int, text: str) -> int:
        """A position on `axis`, or a whole index such as `[3, 0, -1]`."""
        typed = parse_ints(text)
        choices = ([axis], range(len(self._shape)), [field.axis for field in self.fields])
        axes = next((each for each in choices if len(each) == len(typed)), None)
        if axes is None:
            raise UnfitError(f"give one position, or all {len(self._shape)}")
        positions = coordinates(self._index, self._shape)
        for each, position in zip(axes, typed, strict=True):
            length = self._shape[each]
            if not -length <= position < length:
                raise UnfitError(f"axis {each} runs from 0 to {length - 1:,}")
            positions[each] = position % length
        return flat_index(positions, self._shape)
