"""What edits need to know about a format and its operators, beyond their specs."""

from collections.abc import Callable, Sequence
from typing import Protocol

from netwright.graph import Attribute, Graph, Model, Node, Tensor, Type, Value
from netwright.ops.specs import OperatorSpec

TypeOf = Callable[[Value], Type | None]


class EditingRules(Protocol):
    """What the module `editing` of each format's operator table offers."""

    IDENTITY: str
    """The operator that passes its input on."""
    CONSTANT: str
    LISTS_TENSORS: bool
    """Whether a graph has a table of all its tensors, each with its type, and is wired by index and not by name."""

    def type_misfit(self, given: Type) -> str:
        """In such a format: why a file cannot hold this type, as a clause, or "" if it can."""

    def node_misfit(self, node: Node) -> str: ...

    def has_effects(self, node: Node) -> bool:
        """Whether the node must run even if nothing takes its outputs."""

    def converts(self, node: Node) -> bool:
        """Whether it only takes its input to the element type and the quantization of its output."""

    def same_domain(self, one: str, other: str) -> bool: ...

    def version_to_import(self, domain: str) -> int:
        """0 if the format imports nothing."""

    def constant_attribute(self, node: Node | None, tensor: Tensor) -> Attribute:
        """What makes a constant node, which is `node` if it exists already, yield `tensor`."""

    def initializers_are_inputs(self, model: Model) -> bool:
        """Whether the model must list each initializer among the inputs."""

    def empty_body(self, node: Node, attribute: str, type_of: TypeOf, name: Callable[[str], str]) -> Graph:
        """A subgraph with the inputs that `node` gives it. `name` makes the name of a value unique."""

    def usual_outputs(self, node: Node, spec: OperatorSpec | None) -> int:
        """How many outputs a new node gets, given its inputs and attributes."""

    def fed_inputs(self, node: Node, position: int) -> list[Value]:
        """The inputs of its subgraphs to which `node` hands its input at `position`."""

    def fed_by_output(self, graph: Graph, position: int) -> list[Value]:
        """Where an output of a subgraph goes: to an output of its node, and perhaps into the next iteration."""

    def shape_sources(self, node: Node) -> Sequence[Value | None] | None:
        """The inputs whose shapes, broadcast together, are that of the first output, if the operator is so simple."""

    def shape_inputs(self, node: Node) -> Sequence[int]:
        """The positions of the inputs whose values decide shapes."""

    def shapes_depend_on(self, node: Node, attribute: str) -> bool: ...

    def carries_numbers(self, node: Node) -> bool:
        """Whether sizes are computed with this operator."""

    def reads_shape(self, node: Node) -> bool: ...

    def dtype_source(self, model: Model, node: Node, position: int) -> str | list[Value] | None:
        """The element type of an output, or the inputs that it has it from, or None if it takes inference."""

    def infer(
        self, model: Model, node: Node, type_of: TypeOf, data_of: Callable[[Value], Tensor | None]
    ) -> Sequence[Type | None]:
        """The types of the outputs, as far as they can be told, from those of the inputs. It never raises."""
