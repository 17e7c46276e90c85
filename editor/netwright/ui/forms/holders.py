"""What a form of attributes reads from and writes to: some nodes, or the answers for one that is yet to be made."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import Any

from netwright.errors import EditError
from netwright.graph import Attribute, Graph, Kind, Node, Tensor, TensorType
from netwright.ops import AttributeSpec
from netwright.ops.constraints import objection, refusal
from netwright.ui.forms.context import Context

MIXED = Attribute("", Kind.UNKNOWN, None)
"""Stands for an attribute on which several nodes differ."""


class Holder(ABC):
    @property
    @abstractmethod
    def op_type(self) -> str: ...

    @abstractmethod
    def attribute(self, name: str) -> Attribute | None: ...

    @abstractmethod
    def set(self, spec: AttributeSpec, value: Any) -> None: ...

    @abstractmethod
    def unset(self, name: str) -> None: ...

    def opener(self, item: Graph | Tensor, label: str) -> Callable[[], None] | None:
        """What shows a graph or a tensor of an attribute whole, if anything can."""
        return None

    def input_rank(self) -> int:
        """Of the input that axes count in, or 0 if that is not known."""
        return 0


class NodeHolder(Holder):
    """An edit goes to all the nodes, as one step."""

    def __init__(self, context: Context, nodes: Sequence[Node]) -> None:
        self.context, self.nodes = context, nodes
        self._common: dict[str, Attribute | None] = {}
        self._read_at: object = None

    @property
    def op_type(self) -> str:
        return self.nodes[0].op_type

    def attribute(self, name: str) -> Attribute | None:
        """Thousands of nodes are compared only once after each edit."""
        latest = self.context.document.history.latest
        if latest is not self._read_at:
            self._common, self._read_at = {}, latest
        if name not in self._common:
            first = self.nodes[0].attribute(name)
            self._common[name] = first if all(node.attribute(name) == first for node in self.nodes[1:]) else MIXED
        return self._common[name]

    def shared_kinds(self, besides: Container[str]) -> dict[str, Kind]:
        """The attributes that every node has, and has of one kind. Graphs are never shared."""
        kinds = {each.name: each.kind for each in self.nodes[0].attributes if each.name not in besides}
        for node in self.nodes[1:]:
            if not kinds:
                break
            own = {each.name: each.kind for each in node.attributes if each.kind.item is not Kind.GRAPH}
            kinds = {name: kind for name, kind in kinds.items() if own.get(name) is kind}
        return kinds

    def set(self, spec: AttributeSpec, value: Any) -> None:
        self.context.document.set_attribute(self.nodes, spec.name, value, spec.kind)

    def unset(self, name: str) -> None:
        self.context.document.unset_attribute(self.nodes, name)

    def opener(self, item: Graph | Tensor, label: str) -> Callable[[], None]:
        if isinstance(item, Graph):
            return partial(self.context.open_graph, item)
        node = self.nodes[0]
        name = next((each.name for each in node.outputs if each), node.name)
        return partial(self.context.open_tensor, item, f"{name} · {label}")

    def input_rank(self) -> int:
        first = next(iter(self.nodes[0].inputs), None) if len(self.nodes) == 1 else None
        known = first and (self.context.inferred.get(first) or first.type)
        return len(known.shape or ()) if isinstance(known, TensorType) else 0


class Answers(Holder):
    """Attributes that belong to no node yet."""

    def __init__(self, op_type: str, changed: Callable[[], None]) -> None:
        self._op_type, self._changed = op_type, changed
        self.given: dict[str, Attribute] = {}

    @property
    def op_type(self) -> str:
        return self._op_type

    def attribute(self, name: str) -> Attribute | None:
        return self.given.get(name)

    def set(self, spec: AttributeSpec, value: Any) -> None:
        attribute = Attribute(spec.name, spec.kind, int(value) if isinstance(value, bool) else value)
        if cause := objection(spec, attribute.items):
            raise EditError(refusal(self._op_type, spec, cause))
        self.given[spec.name] = attribute
        self._changed()

    def unset(self, name: str) -> None:
        self.given.pop(name, None)
        self._changed()
