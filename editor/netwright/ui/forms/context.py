"""What the pages of the inspector share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QLineEdit, QWidget

from netwright.graph import Element, Graph, Model, Node, Tensor, Type, Value

if TYPE_CHECKING:
    from netwright.api import Document

Control = TypeVar("Control", bound=QWidget)


@dataclass
class Context:
    """The document that the pages show, and where their links lead."""

    document: Document
    go_to: Callable[[Node | Value], None]
    open_graph: Callable[[Graph], None]
    open_tensor: Callable[[Tensor, str], None]
    inferred: Mapping[Value, Type] = field(default_factory=dict)
    folded: set[str] = field(default_factory=set)
    """The titles of the folded sections, which stay folded from page to page."""

    @property
    def model(self) -> Model:
        return self.document.model

    def hindrance(self, command: str, subject: Element | None = None) -> str:
        """Why the model's format rules out the `Document` method of this name, as a tooltip, or else ""."""
        return self.document.unsupported(command, subject)

    def guard(self, control: Control, command: str, subject: Element | None = None) -> Control:
        """Disable `control` if its command is ruled out. A field can still be read and copied from."""
        if reason := self.hindrance(command, subject):
            control.setToolTip(reason)
            if isinstance(control, QLineEdit):
                control.setReadOnly(True)
            else:
                control.setEnabled(False)
        return control

    def type_text(self, value: Value) -> str:
        """An inner value's declared type may be stale, so an inferred one comes first. An interface is as declared."""
        inner = value.producer is not None and value not in value.graph.outputs
        inferred = self.inferred.get(value)
        if inferred and inferred is not value.type and (inner or value.type is None):
            return f"{inferred} · inferred"
        return str(value.type or "type unknown")
