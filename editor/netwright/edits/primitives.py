"""The few reversible changes from which every edit is built. They check nothing; commands do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from netwright.graph import Attribute, Model, Node, Type, Value


class Primitive(Protocol):
    def apply(self, model: Model) -> None: ...

    def inverse(self) -> Primitive: ...


@dataclass(frozen=True, slots=True)
class Rename:
    element: Node | Value
    old: str
    new: str

    def apply(self, model: Model) -> None:
        if isinstance(self.element, Node):
            model.node_index.rename(self.element, self.new)
        else:
            model.value_index.rename(self.element, self.new)

    def inverse(self) -> Rename:
        return Rename(self.element, self.new, self.old)


@dataclass(frozen=True, slots=True)
class SetAttributes:
    node: Node
    old: tuple[Attribute, ...]
    new: tuple[Attribute, ...]

    def apply(self, model: Model) -> None:
        self.node.attributes = self.new

    def inverse(self) -> SetAttributes:
        return SetAttributes(self.node, self.new, self.old)


@dataclass(frozen=True, slots=True)
class SetType:
    value: Value
    old: Type | None
    new: Type | None

    def apply(self, model: Model) -> None:
        self.value.declared_type = self.new

    def inverse(self) -> SetType:
        return SetType(self.value, self.new, self.old)
