"""The weight or constant that a view shows, as edits come and go."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from netwright import ops
from netwright.graph import Node, Tensor, Value
from netwright.ui.tensors.sharing import ask_which_uses

if TYPE_CHECKING:
    from netwright.api import Document


class Subject:
    def __init__(self, document: Document, value: Value, user: Node | None) -> None:
        self.document = document
        self.value = value
        self._user = user if user in value.uses else None
        self._input = self._user.inputs.index(value) if self._user else 0
        self._agreed: tuple[Value, set[Node]] | None = None
        """The value and its users when the answer was "all uses", so that the next cell does not ask again."""

    def tensor(self) -> Tensor | None:
        return ops.constant_of(self.document.model, self.value)

    def catch_up(self) -> Tensor | None:
        """The tensor after an edit, or None while the value is gone. A user that got its own copy is followed to it."""
        model = self.document.model
        if self._user and self._user in model.node_index and self.value not in self._user.inputs:
            taken = self._user.inputs[self._input] if self._input < len(self._user.inputs) else None
            if taken and ops.constant_of(model, taken):
                self.value = taken
        return self.tensor() if self.value in model.value_index else None

    def only_for(self, parent: QWidget) -> Node | None:
        """Whom an edit is for, asking if need be. Raises `CancelledError`."""
        sharing = self.value, set(self.value.uses)
        if sharing == self._agreed:
            return None
        chosen = ask_which_uses(parent, self.value, self._user)
        self._agreed = sharing if chosen is None else None
        return chosen
