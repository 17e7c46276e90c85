"""One attribute in a form: its label, the editor that suits it, a way to unset it, and what is wrong with it."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from netwright.graph import Attribute, Kind
from netwright.ops import AttributeSpec, Role
from netwright.ui.forms.binding import Binding
from netwright.ui.forms.boxes import dispose, holds_focus, show_if
from netwright.ui.forms.editors import (
    ChoiceEditor,
    Editor,
    GraphEditor,
    ItemsEditor,
    OpaqueEditor,
    SwitchEditor,
    TextEditor,
)
from netwright.ui.forms.fields import drop_typing
from netwright.ui.forms.holders import Holder
from netwright.ui.forms.labels import ICON_SIZE, Line, Link, Text, set_style, tooltip
from netwright.ui.forms.long_editor import LongEditor, is_long
from netwright.ui.forms.page import LABEL_WIDTH
from netwright.ui.forms.tensor_editor import TensorEditor, can_be_typed


def editor_for(spec: AttributeSpec, value: Any) -> type[Editor]:
    match spec.kind:
        case Kind.UNKNOWN:
            return OpaqueEditor
        case Kind.GRAPH:
            return GraphEditor
        case Kind.GRAPHS:
            return ItemsEditor if value else OpaqueEditor
        case Kind.TENSOR | Kind.SPARSE_TENSOR:
            return TensorEditor
        case Kind.TENSORS | Kind.SPARSE_TENSORS:
            return TextEditor if can_be_typed(value or ()) else ItemsEditor
        case Kind.INT if spec.role is Role.BOOL:
            return SwitchEditor
        case Kind.INT | Kind.STRING if spec.choices:
            return ChoiceEditor
    return LongEditor if is_long(spec.kind, value) else TextEditor


class AttributeRow(QWidget):
    """`listed` says that the operator's spec has the attribute, so that the row stays when it is unset."""

    def __init__(self, parent: QWidget, holder: Holder, spec: AttributeSpec, listed: bool) -> None:
        super().__init__(parent)
        self.binding = Binding(holder, spec, self._report)
        self._violation = self._refusal = ""
        self._shown: tuple[Attribute | None] | None = None
        self._editor: Editor | None = None
        self._typing_wanted = False
        self._label = Line(self, self.binding.name + (" *" if spec.required else ""))
        self._label.setToolTip(
            tooltip(f"{spec.name} ({'required ' if spec.required else ''}{spec.kind.value})\n{spec.doc}")
        )
        self._verb = "Unset" if listed else "Remove"
        self._unset: Link | None = None
        self._unset_row = 0
        self._message: Text | None = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(2)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnMinimumWidth(0, LABEL_WIDTH + 2)
        self._grid.setColumnMinimumWidth(2, ICON_SIZE)
        self._grid.setColumnStretch(1, 1)

    def display(self, violation: str) -> None:
        """Typing is left alone unless the attribute itself has changed."""
        attribute, spec = self.binding.attribute, self.binding.spec
        if self._shown is None or self._shown[0] is not attribute:
            self._shown, self._refusal = (attribute,), ""
            self._refresh_editor()
            removable = attribute is not None and not spec.required and spec.kind.item is not Kind.GRAPH
            self._offer_unset(removable)
        self._violation = violation
        self._show_message()

    def _offer_unset(self, removable: bool) -> None:
        """Most attributes are unset, and their rows do without the button."""
        if removable and self._unset is None:
            self._unset = Link(self, "×", self._clear, "muted").as_icon(f"{self._verb} {self.binding.name}")
        if self._unset:
            if self._editor and not removable and self._unset.hasFocus():
                self._editor.setFocus()
            self._grid.removeWidget(self._unset)
            self._grid.addWidget(self._unset, self._unset_row, 2, Qt.AlignmentFlag.AlignVCenter)
            show_if(self._unset, removable)

    def _refresh_editor(self) -> None:
        wanted = editor_for(self.binding.spec, self.binding.value)
        if wanted is ChoiceEditor and self._typing_wanted:
            wanted = TextEditor
        if self._editor and type(self._editor) in (wanted, LongEditor):  # a list that shrinks keeps its editor
            self._editor.refresh()
            return
        old, editor = self._editor, wanted(self, self.binding)
        self._editor = editor
        self.setFocusProxy(editor)
        if isinstance(editor, ChoiceEditor):
            editor.other_wanted.connect(self._type_instead)
        self._place(editor)
        editor.refresh()
        if old:
            editor.show()
            drop_typing(old)
            if holds_focus(old):
                editor.setFocus()
            dispose(old)

    def _place(self, editor: Editor) -> None:
        self._grid.removeWidget(self._label)
        choices = self.binding.spec.choices.values() if self.binding.spec.role is Role.PLAIN else ()
        widest = max(map(self.fontMetrics().horizontalAdvance, (self._label.text(), *choices)))
        beside = not editor.wide and widest <= LABEL_WIDTH
        self._grid.addWidget(self._label, 0, 0, 1, 1 if beside else 2)
        self._grid.addWidget(editor, *((0, 1, 1, 1) if beside else (1, 0, 1, 3 if editor.wide else 2)))
        self._unset_row = 0 if beside or editor.wide else 1

    def _type_instead(self) -> None:
        self._typing_wanted = True
        self._refresh_editor()

    def _clear(self) -> None:
        self.binding.attempt(self.binding.unset)

    def _report(self, refusal: str) -> None:
        self._refusal = refusal
        self._show_message()

    def _show_message(self) -> None:
        error = self._refusal or self._violation
        text = error or self._doubt()
        if text and self._message is None:
            self._message = Text(self)
            self._grid.addWidget(self._message, 2, 0, 1, 3)
        if self._message:
            set_style(self._message, "role", "error" if error else "muted")
            self._message.display(text)

    def _doubt(self) -> str:
        """A word about a value that is allowed, but is probably a slip."""
        spec, value = self.binding.spec, self.binding.value
        if spec.choices and not spec.kind.is_list and value not in (None, spec.default, *spec.choices, *spec.tolerated):
            return "This is not one of the known choices."
        return self._doubt_axes()

    def _doubt_axes(self) -> str:
        """An axis beyond the input's rank is not refused, since the rank may be stale or about to be edited."""
        binding = self.binding
        if binding.spec.role is not Role.AXIS or binding.attribute is None or binding.value is None:
            return ""
        axes, rank = binding.attribute.items, binding.holder.input_rank()
        if not axes or not rank or (-rank <= min(axes) and max(axes) < rank):
            return ""
        return f"The input seems to have rank {rank}, so its axes run from {-rank} to {rank - 1}."
