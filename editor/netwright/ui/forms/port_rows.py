"""One input or output of a node: its formal name, a field, its type, and the way to it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeGuard

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QWidget

from netwright import ops
from netwright.errors import CancelledError, DataError, EditError
from netwright.graph import Node, Tensor, Value
from netwright.ops.parsing import format_string, format_tensor
from netwright.ops.specs import UNBOUNDED, parameter_at
from netwright.text import quoted
from netwright.ui.forms import sources
from netwright.ui.forms.boxes import column, holds_focus, reveal, row, show_if
from netwright.ui.forms.completion import Completion, names_in_scope
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.fields import QuietField, attempt
from netwright.ui.forms.labels import Line, Link, Text, one_line, set_style, tooltip
from netwright.ui.forms.page import LABEL_WIDTH
from netwright.ui.forms.previews import first_values
from netwright.ui.forms.tensor_editor import can_be_typed
from netwright.ui.forms.typed import string_from

_SMALL_CONSTANT = 16


def value_entry(context: Context, node: Node, value: Value | None, formal_name: str = "") -> Entry:
    """A value as `node` sees it, for a list."""
    if value is None:
        return Entry("", "omitted", formal_name)
    tensor = ops.constant_of(context.model, value)
    if tensor is None:
        detail = "nothing produces this value" if value.dangling else context.type_text(value)
        return Entry(value.name, detail, formal_name, lambda: context.go_to(value), wraps=True)
    try:
        values = f" = {first_values(tensor, _SMALL_CONSTANT)}" if tensor.size <= _SMALL_CONSTANT else " · weight"
    except DataError:
        values = " · cannot be read"
    # A constant's node is drawn as a row and has no box to click, so this is the way to its form.
    target = value.producer if value.producer not in (None, node) else None
    return Entry(value.name, f"{tensor.type}{values}", formal_name, lambda: context.go_to(target or value))


class Side:
    """The inputs or the outputs of a node, with what its spec says of them."""

    def __init__(self, context: Context, node: Node, spec: ops.OperatorSpec | None, inputs: bool) -> None:
        self.context, self.node, self.inputs = context, node, inputs
        self.noun = "input" if inputs else "output"
        self._spec = spec
        self.formal = (spec.inputs if inputs else spec.outputs) if spec else ()
        self.counts = (spec.input_counts if inputs else spec.output_counts) if spec else range(UNBOUNDED)

    @property
    def values(self) -> Sequence[Value | None]:
        return self.node.inputs if self.inputs else self.node.outputs

    def at(self, position: int) -> Value | None:
        return self.values[position] if position < len(self.values) else None

    def name(self, position: int) -> str:
        if self._spec is None:
            return f"{self.noun} {position}"
        return one_line((self._spec.input_name if self.inputs else self._spec.output_name)(position))

    def is_optional(self, position: int) -> bool:
        parameter = parameter_at(self.formal, position)
        return parameter is not None and parameter.arity is ops.Arity.OPTIONAL

    def is_removable(self, position: int) -> bool:
        parameter = parameter_at(self.formal, position)
        if parameter is None or parameter.arity is ops.Arity.VARIADIC:
            return position < len(self.values) > self.counts.start
        return self.is_optional(position) and self.at(position) is not None

    def remove(self, position: int) -> None:
        document = self.context.document
        (document.remove_node_input if self.inputs else document.remove_node_output)(self.node, position)


class PortRow(QWidget):
    """It reads as text. The field's frame, and the button that removes it, come with the pointer or the focus."""

    hint: str
    """What an empty field asks for."""

    def __init__(self, parent: QWidget, side: Side, position: int) -> None:
        super().__init__(parent)
        self.side, self.position = side, position
        self._entry = Entry("")
        self._refusal: Text | None = None
        self._remove: Link | None = None
        name = side.name(position)
        caption = Line(self, name, "muted")
        caption.setMaximumWidth(LABEL_WIDTH)
        self.field = QuietField(self, name, self.apply)
        self.field.draft.judged.connect(self._report)
        self.field.focus_changed.connect(self._offer_removal)
        self._go = Link(self, "›", lambda: self._entry.action and self._entry.action()).as_icon(f"Go to {name}")
        self._detail = Text(self, role="muted")
        self._line = row(self.field, self._go)
        self._line.setSpacing(1)
        self._line.insertWidget(0, caption)
        self._column = column(self, 0)
        self._column.addLayout(self._line)
        self._column.addWidget(self._detail)
        self.setFocusProxy(self.field)

    def apply(self, text: str) -> None:
        raise NotImplementedError

    def wording(self, value: Value) -> tuple[str, str]:
        """The field's text, and the line below it."""
        return format_string(value.name), self._entry.detail

    def refresh(self) -> None:
        side, value = self.side, self.side.at(self.position)
        self._entry = value_entry(side.context, side.node, value)
        text, detail = self.wording(value) if value else ("", "")
        self.field.draft.follow(text)
        self.field.rest_as("omitted" if value is None and side.is_optional(self.position) else "")
        self.field.setPlaceholderText("" if value else self.hint)
        self.field.setToolTip(tooltip(self._entry.title))
        side.context.guard(self.field, "connect" if side.inputs else "rename", value)
        self._detail.display(one_line(detail, 600))
        set_style(self._detail, "role", "error" if value and value.dangling else "muted")
        show_if(self._go, value is not None)
        self._offer_removal()

    def start_typing(self) -> None:
        self.show()
        self.field.setFocus(Qt.FocusReason.TabFocusReason)
        QTimer.singleShot(0, self, lambda: reveal(self))

    def enterEvent(self, event: QEvent) -> None:
        self._offer_removal()

    def leaveEvent(self, event: QEvent) -> None:
        self._offer_removal()

    def _offer_removal(self) -> None:
        side = self.side
        wanted = (self.underMouse() or holds_focus(self)) and side.is_removable(self.position)
        if wanted and self._remove is None:
            self._remove = Link(self, "×", lambda: attempt(lambda: side.remove(self.position), self._report), "muted")
            self._remove.as_icon(f"Remove {side.name(self.position)}")
            self._line.insertWidget(2, side.context.guard(self._remove, f"remove_node_{side.noun}"))
        if self._remove:
            if not wanted and self._remove.hasFocus():
                self.field.setFocus()
            self._remove.setVisible(wanted)

    def _report(self, refusal: str) -> None:
        if self._refusal is None:
            self._refusal = Text(self, role="error")
            self._column.addWidget(self._refusal)
        self._refusal.display(refusal)


class InputRow(PortRow):
    hint = "A value’s name, or numbers"

    def __init__(self, parent: QWidget, side: Side, position: int) -> None:
        super().__init__(parent, side, position)
        self._picked = False
        completion = Completion(self.field, lambda: names_in_scope(side.node.graph, side.node), sources.is_number)
        completion.picked.connect(self._take_pick)

    def wording(self, value: Value) -> tuple[str, str]:
        tensor = ops.constant_of(self.side.context.model, value)
        if not _is_small(tensor):
            return super().wording(value)
        sharing = f" with {len(value.uses):,} uses" if len(value.uses) > 1 else ""
        return format_tensor(tensor), f"{tensor.type} · constant{sharing}"

    def _take_pick(self) -> None:
        self._picked = True
        self.field.draft.touch(True)
        self.field.draft.commit()
        self._picked = False

    def apply(self, text: str) -> None:
        document, node, position = self.side.context.document, self.side.node, self.position
        if not text.strip():
            (document.remove_node_input if self.side.is_optional(position) else document.disconnect)(node, position)
        elif not self._picked and sources.is_literal(document.model, node.graph, text.strip()):
            self._set_literal(text.strip())
        else:
            document.connect(sources.value_named(document.model, node.graph, text), node, position)

    def _set_literal(self, text: str) -> None:
        document, node, present = self.side.context.document, self.side.node, self.side.at(self.position)
        if present is None or not sources.is_shared_constant(document.model, present, node):
            document.set_literal(node, self.position, text)
            return
        if not self.field.draft.by_enter:
            raise EditError(f"{quoted(present.name)} is shared; press Enter to choose which uses are to change.")
        from netwright.ui.tensors.sharing import ask_which_uses

        with suppress(CancelledError):
            if ask_which_uses(self.window(), present, node):
                document.set_literal(node, self.position, text)
            else:
                document.set_tensor(present, text)


def _is_small(tensor: Tensor | None) -> TypeGuard[Tensor]:
    return tensor is not None and tensor.size <= _SMALL_CONSTANT and can_be_typed([tensor])


class OutputRow(PortRow):
    hint = "A name"

    def apply(self, text: str) -> None:
        side, document = self.side, self.side.context.document
        name, value = string_from(text, "name"), side.at(self.position)
        if value is None:
            self._fill(name)
        elif not name and side.is_optional(self.position):
            side.remove(self.position)
        else:
            document.rename(value, name)

    def _fill(self, name: str) -> None:
        """The command fills the first gap, so those before this one are filled and then opened again."""
        side, document = self.side, self.side.context.document
        gaps = [at for at in range(self.position) if side.at(at) is None]
        with document.step():
            for _ in gaps:
                document.add_node_output(side.node)
            document.add_node_output(side.node, name)
            for at in filter(side.is_optional, gaps):
                side.remove(at)
