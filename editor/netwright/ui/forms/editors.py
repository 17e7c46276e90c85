"""The editors of attributes that fit on one line."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from netwright.graph import Graph, Kind, Tensor
from netwright.ops.constraints import expectation
from netwright.ops.parsing import format_value, parse_value
from netwright.text import counted
from netwright.ui.forms.binding import Binding, summary
from netwright.ui.forms.boxes import column, row, show_if
from netwright.ui.forms.entries import Entry, EntryList
from netwright.ui.forms.fields import LineField, Picker
from netwright.ui.forms.labels import Line, Link, set_style, tooltip


class Editor(QWidget):
    """Shows the bound attribute in `refresh`, and edits it through the binding."""

    wide = False
    """Whether it needs the whole width, with its label above it."""

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent)
        self.binding = binding
        self.body = column(self, 4)

    def refresh(self) -> None:
        raise NotImplementedError

    def hold(self, control: QWidget) -> None:
        """Make `control` the whole of the editor."""
        self.body.addWidget(control)
        self.setFocusProxy(control)


class TextEditor(Editor):
    """Any value that has a text. Clearing the text unsets it, but a string can be empty."""

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._field = LineField(self, binding.name, self._apply)
        self._field.setToolTip(tooltip(f"Expects {expectation(binding.spec)}."))
        self._field.draft.judged.connect(binding.report)
        self.hold(self._field)

    def refresh(self) -> None:
        value = self.binding.value
        self._field.setPlaceholderText(self.binding.absence if value is None else "empty" if value == "" else "")
        self._field.draft.display("" if value is None else format_value(self.binding.spec.kind, value))

    def _apply(self, text: str) -> None:
        kind = self.binding.spec.kind
        if kind is not Kind.STRING and not text.strip():
            self.binding.unset()
            return
        with self.binding.parsing():
            self.binding.set(parse_value(kind, text))


class ChoiceEditor(Editor):
    other_wanted = Signal()
    """The user wants to type a value, where the choices are only suggestions."""

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._values: list[object] = []
        self._picker = Picker(self, binding.name)
        self._picker.activated.connect(self._pick)
        self.hold(self._picker)

    def refresh(self) -> None:
        spec, value = self.binding.spec, self.binding.value
        labels: dict[object, str] = {}
        if value is None:
            labels[None] = self.binding.absence
        elif value not in spec.choices:
            labels[value] = summary(spec.kind, value)
        labels.update(spec.choices.items())
        self._values = list(labels)
        self._picker.clear()
        self._picker.addItems([*labels.values(), *([] if spec.exhaustive else ["Other…"])])
        self._picker.setCurrentIndex(self._values.index(value))
        set_style(self._picker, "role", "muted" if value is None else "")

    def _pick(self, position: int) -> None:
        if position == len(self._values):
            self.other_wanted.emit()
            return
        if (value := self._values[position]) != self.binding.value:
            self.binding.attempt(lambda: self.binding.set(value))
        self.refresh()


class SwitchEditor(Editor):
    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._box = QCheckBox(self)
        self._box.setAccessibleName(binding.name)
        self._box.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._box.setMinimumWidth(20)
        self._box.clicked.connect(self._switch)
        self.hold(self._box)

    def refresh(self) -> None:
        value, default = self.binding.value, self.binding.spec.default
        by_default = self.binding.attribute is None and default is not None
        self._box.setChecked(bool(default if by_default else value))
        word = "true" if self._box.isChecked() else "false"
        if by_default:
            word += " (default)"
        elif value is None:
            word = self.binding.absence.replace("&", "&&")
        elif value not in (0, 1):
            word += f" ({value})"
        self._box.setText(word)
        set_style(self._box, "role", "muted" if value is None else "")

    def _switch(self, checked: bool) -> None:
        self.binding.attempt(lambda: self.binding.set(checked))
        self.refresh()


class GraphEditor(Editor):
    """A graph is edited in the picture, so this only leads there."""

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._summary = Line(self, role="muted")
        self._open = Link(self, "Open", binding.open)
        self._open.setAccessibleName(binding.name)
        self.body.addLayout(row(self._summary, self._open))

    def refresh(self) -> None:
        graph = self.binding.value
        self._summary.setText(counted(len(graph.nodes), "node") if graph else self.binding.absence)
        show_if(self._open, graph is not None)


class ItemsEditor(Editor):
    """Links to each of several graphs, or of tensors that are too large to type."""

    wide = True

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._list = EntryList(self, binding.name)
        self.hold(self._list)

    def refresh(self) -> None:
        items = self.binding.value or ()
        self._list.display(len(items), lambda position: self._entry(items[position], position))

    def _entry(self, item: Graph | Tensor, position: int) -> Entry:
        title = f"{self.binding.spec.name}[{position}]"
        action = self.binding.holder.opener(item, title)
        if isinstance(item, Graph):
            return Entry(item.name or title, counted(len(item.nodes), "node"), action=action)
        return Entry(title, str(item.type), action=action)


class OpaqueEditor(Editor):
    """For an attribute of a kind that this program does not know. It is kept as it is."""

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._note = Line(self, role="muted")
        self._note.setAccessibleName(binding.name)
        self.hold(self._note)

    def refresh(self) -> None:
        self._note.setText(self.binding.absence)
