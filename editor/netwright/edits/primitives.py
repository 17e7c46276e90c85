"""The few reversible changes from which every edit is built. They check nothing; commands do.

Each is a record of what it changes, then `old`, then `new`, and its inverse is the same record with the two swapped.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from netwright.edits import links
from netwright.graph import Attribute, Element, Function, Graph, Model, Node, Notes, Quantization, Tensor, Type, Value

Role = Literal["inputs", "outputs", "initializers", "mentioned"]
HeaderField = Literal[
    "opsets", "format_version", "producer_name", "producer_version", "domain", "model_version", "signatures"
]


class Operator(NamedTuple):
    op_type: str
    domain: str = ""
    overload: str = ""

    @classmethod
    def of(cls, node: Node) -> Operator:
        return cls(node.op_type, node.domain, node.overload)


class Primitive(ABC):
    old: Any
    new: Any

    @abstractmethod
    def apply(self, model: Model) -> None: ...

    def inverse(self) -> Self:
        *subject, old, new = vars(self).values()
        return type(self)(*subject, new, old)  # type: ignore[call-arg]


# Neither compared nor printed: making those methods would triple the time that importing this module takes.
@dataclass(eq=False, repr=False)
class Rename(Primitive):
    element: Node | Value | Graph
    old: str
    new: str

    def apply(self, model: Model) -> None:
        if isinstance(self.element, Node):
            model.node_index.rename(self.element, self.new)
        elif isinstance(self.element, Value):
            model.value_index.rename(self.element, self.new)
        elif isinstance(self.element, Function):
            model.rename_function(self.element, self.new)
        else:
            self.element.name = self.new


@dataclass(eq=False, repr=False)
class SetNotes(Primitive):
    """None stands for the notes that the element was read with."""

    element: Element
    old: Notes | None
    new: Notes | None

    def apply(self, model: Model) -> None:
        self.element.edited_notes = self.new


@dataclass(eq=False, repr=False)
class SetHeader(Primitive):
    owner: Model | Function
    field: HeaderField
    old: Any
    new: Any

    def apply(self, model: Model) -> None:
        setattr(self.owner, self.field, self.new)


@dataclass(eq=False, repr=False)
class SetType(Primitive):
    value: Value
    old: Type | None
    new: Type | None

    def apply(self, model: Model) -> None:
        self.value.declared_type = self.new


@dataclass(eq=False, repr=False)
class SetQuantization(Primitive):
    value: Value
    old: Quantization | None
    new: Quantization | None

    def apply(self, model: Model) -> None:
        self.value.quantization = self.new


@dataclass(eq=False, repr=False)
class SetTensor(Primitive):
    """A value has a tensor exactly while it is among its graph's initializers, which `SpliceValues` sees to."""

    value: Value
    old: Tensor | None
    new: Tensor | None

    def apply(self, model: Model) -> None:
        self.value.tensor = self.new
        links.refresh(model, (self.value,))


@dataclass(eq=False, repr=False)
class SetOperator(Primitive):
    node: Node
    old: Operator
    new: Operator

    def apply(self, model: Model) -> None:
        self.node.op_type, self.node.domain, self.node.overload = self.new


@dataclass(eq=False, repr=False)
class SetAttributes(Primitive):
    """Subgraphs enter and leave the model with their attributes."""

    node: Node
    old: tuple[Attribute, ...]
    new: tuple[Attribute, ...]

    def apply(self, model: Model) -> None:
        before = self.node.subgraphs
        self.node.attributes = self.new
        for graph in before:
            if graph not in self.node.subgraphs:
                links.detach_graph(model, graph)
        for graph in self.node.subgraphs:
            if graph not in before:
                links.attach_graph(model, graph)


@dataclass(eq=False, repr=False)
class SetInputs(Primitive):
    node: Node
    old: tuple[Value | None, ...]
    new: tuple[Value | None, ...]

    def apply(self, model: Model) -> None:
        gone, come = self.old, self.new
        if len(gone) == len(come):  # the inputs that stay may have thousands of other uses to search through
            differing = [at for at, value in enumerate(gone) if value is not come[at]]
            gone, come = tuple(gone[at] for at in differing), tuple(come[at] for at in differing)
        self.node.inputs = self.new
        links.stop_using(self.node, gone)
        links.use(self.node, come)
        links.refresh(model, gone + come)


@dataclass(eq=False, repr=False)
class SetOutputs(Primitive):
    node: Node
    old: tuple[Value | None, ...]
    new: tuple[Value | None, ...]

    def apply(self, model: Model) -> None:
        self.node.outputs = self.new
        links.produce(None, self.old)
        links.produce(self.node, self.new)
        links.refresh(model, self.old + self.new)


@dataclass(eq=False, repr=False)
class SpliceNodes(Primitive):
    """The nodes from `start` on are `old`, and become `new`."""

    graph: Graph
    start: int
    old: tuple[Node, ...]
    new: tuple[Node, ...]

    def apply(self, model: Model) -> None:
        self.graph.nodes.splice(self.start, len(self.old), self.new)
        for node in reversed(self.old):
            links.detach(model, node)
        for node in self.new:
            links.attach(model, node)


@dataclass(eq=False, repr=False)
class MoveNodes(Primitive):
    """The nodes at the positions `old` go to the positions `new`."""

    graph: Graph
    old: tuple[int, ...]
    new: tuple[int, ...]

    def apply(self, model: Model) -> None:
        self.graph.nodes.move(self.old, self.new)


@dataclass(eq=False, repr=False)
class SpliceValues(Primitive):
    """As `SpliceNodes`, in one of a graph's lists of values."""

    graph: Graph
    role: Role
    start: int
    old: tuple[Value, ...]
    new: tuple[Value, ...]

    def apply(self, model: Model) -> None:
        getattr(self.graph, self.role).splice(self.start, len(self.old), self.new)
        if self.role == "outputs":
            links.stop_borrowing(self.graph, self.old)
            links.borrow(self.graph, self.new)
        links.refresh(model, self.old + self.new)


@dataclass(eq=False, repr=False)
class SpliceFunctions(Primitive):
    """As `SpliceNodes`, among the model's functions."""

    start: int
    old: tuple[Function, ...]
    new: tuple[Function, ...]

    def apply(self, model: Model) -> None:
        model.functions = [*model.functions[: self.start], *self.new, *model.functions[self.start + len(self.old) :]]
        links.exchange_graphs(model, self.old, self.new)


@dataclass(eq=False, repr=False)
class SpliceSideGraphs(Primitive):
    """As `SpliceNodes`, among the graphs that no node holds."""

    start: int
    old: tuple[Graph, ...]
    new: tuple[Graph, ...]

    def apply(self, model: Model) -> None:
        model.side_graphs[self.start : self.start + len(self.old)] = self.new
        links.exchange_graphs(model, self.old, self.new)
