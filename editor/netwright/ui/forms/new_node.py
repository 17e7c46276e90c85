"""Asks for the attributes without which a node cannot be made."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from netwright.graph import Attribute, Kind
from netwright.ops import AttributeSpec, OperatorSpec, Role
from netwright.ui.forms.attribute_row import AttributeRow
from netwright.ui.forms.boxes import holds_focus
from netwright.ui.forms.fields import Draft, attempt, drop_typing
from netwright.ui.forms.holders import Answers
from netwright.ui.forms.labels import Text, one_line

Apply = Callable[[dict[str, object]], None]

_WIDTH = 380


def ask_attributes(parent: QWidget, title: str, spec: OperatorSpec, apply: Apply) -> bool:
    """Ask until `apply` takes the answers without an `Error`, or the user cancels. Returns whether it took them.

    If there is nothing to ask, `apply` is called at once, and its `Error` goes to the caller.
    """
    questions = _questions(spec)
    if not questions:
        apply({})
        return True
    dialog = _Dialog(parent, spec.name, questions, apply)
    dialog.setWindowTitle(one_line(title))
    applied = dialog.exec() == QDialog.DialogCode.Accepted
    drop_typing(dialog)
    dialog.deleteLater()
    return applied


def _questions(spec: OperatorSpec) -> list[AttributeSpec]:
    formal = [each for each in spec.attributes.values() if each.kind.item not in (Kind.GRAPH, Kind.UNKNOWN)]
    required = [each for each in formal if each.required]
    if required or spec.inputs:
        return required
    # A constant takes one of several attributes, so its spec can require none.
    return [each._replace(required=True) for each in formal if each.kind is Kind.TENSOR][:1]


class _Dialog(QDialog):
    def __init__(self, parent: QWidget, op_type: str, questions: Sequence[AttributeSpec], apply: Apply) -> None:
        super().__init__(parent)
        self._layout = layout = QVBoxLayout(self)
        self._apply = apply
        self._drafts: set[Draft] = set()
        self._answers = Answers(op_type, self._refresh)
        for each in questions:
            if each.kind is Kind.INT and each.role is Role.BOOL:  # a box that is left unticked is an answer
                self._answers.given[each.name] = Attribute(each.name, Kind.INT, 0)
        self._rows = [AttributeRow(self, self._answers, each, listed=True) for each in questions]
        self._refusal = Text(self, role="error")
        self._refresh()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout.setContentsMargins(16, 16, 16, 12)
        layout.setSpacing(8)
        for widget in (*self._rows, self._refusal):
            layout.addWidget(widget)
        layout.addStretch()
        layout.addWidget(buttons)
        self.setMinimumWidth(_WIDTH)
        self._rows[0].setFocus()

    def _refresh(self) -> None:
        for row in self._rows:
            row.display("")
        for draft in set(self.findChildren(Draft)) - self._drafts:  # a row may have changed its editor
            draft.entered.connect(self.accept)
            self._drafts.add(draft)
        self._refusal.display("")

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self._layout.hasHeightForWidth():  # Qt would squeeze a refusal
            self.resize(self.width(), self._layout.totalHeightForWidth(self.width()))
        return super().event(event)

    def accept(self) -> None:
        """While another answer is missing, Enter moves on to it."""
        if refused := next((draft for draft in self.findChildren(Draft) if not draft.commit()), None):
            refused.field.setFocus()
        elif missing := next((row for row in self._rows if row.binding.attribute is None), None):
            answered = any(holds_focus(row) and row.binding.attribute for row in self._rows)
            self._refusal.display("" if answered else f"Give a value for {missing.binding.name}.")
            missing.setFocus()
        else:
            answers = {name: attribute.value for name, attribute in self._answers.given.items()}
            if attempt(lambda: self._apply(answers), self._refusal.display):
                super().accept()
