"""Graphs, nodes and values.

Elements have their own identity: names may be empty or repeated. Only a codec, while it reads, and the primitives in
`netwright.edits` change them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from netwright.graph.attribute import Attribute
from netwright.graph.lists import NodeList, ValueList
from netwright.graph.tensor import Tensor
from netwright.graph.types import Type

if TYPE_CHECKING:
    import networkx as nx

    from netwright.graph.listing import Attachment, TensorEntry
    from netwright.graph.quantization import Quantization


class Notes(NamedTuple):
    """What a model says in words about itself or one of its parts. Keys may repeat."""

    doc: str = ""
    metadata: tuple[tuple[str, str], ...] = ()


class Source:
    """What an element was read from. Only its codec looks inside; the element asks it for what is decoded late."""

    __slots__ = ()

    def notes(self) -> Notes:
        return Notes()

    def attributes(self) -> tuple[Attribute, ...]:
        return ()

    def declared_type(self) -> Type | None:
        return None

    def quantization(self) -> Quantization | None:
        return None

    def version(self) -> int:
        """Of the operator of a node, where the file states one for each; otherwise 0."""
        return 0

    def attachments(self) -> list[Attachment]:
        """Of a model."""
        return []

    def numbered(self, graph: Graph) -> list[Value]:
        """Of a model whose format has a table of tensors for each graph: that table, as a save would write it now."""
        return []

    def entry(self, value: Value) -> TensorEntry | None:
        """Of such a model: the value's row."""
        return None


NO_SOURCE = Source()
"""The source of an element that was made by an edit."""


class Element:
    """Anything that has a name and notes. Nodes and values fill these slots themselves, which saves a call on each."""

    __slots__ = ("edited_notes", "name", "source")

    def __init__(self, name: str, source: Source = NO_SOURCE) -> None:
        self.name = name
        self.source = source
        self.edited_notes: Notes | None = None
        """None while the notes are those of the source, which is asked only when they are looked at."""

    @property
    def notes(self) -> Notes:
        return self.source.notes() if self.edited_notes is None else self.edited_notes


class Value(Element):
    """What flows along an edge: a graph's input, an initializer, or a node's output.

    In an invalid model it can be none of these, and then it is `dangling`.
    """

    __slots__ = ("_declared", "_quantization", "borrowers", "graph", "producer", "tensor", "uses")

    def __init__(self, name: str, graph: Graph, producer: Node | None = None) -> None:
        self.name = name
        self.source = NO_SOURCE
        self.edited_notes = None
        self._declared: tuple[Type | None] | None = None
        self._quantization: tuple[Quantization | None] | None = None
        self.graph = graph
        self.producer = producer
        self.tensor: Tensor | None = None
        """The data of an initializer."""
        self.uses: list[Node] = []
        """The nodes that take this value, once for each input, nodes in subgraphs included."""
        self.borrowers: tuple[Graph, ...] = ()
        """The subgraphs that give this outer value as an output of their own, once for each output."""

    @property
    def declared_type(self) -> Type | None:
        """The type that the file states for this value, which may be stale."""
        if self._declared is None:
            decoded = (self.source.declared_type(),)
            if self._declared is None:  # a worker thread that decodes must not overwrite an edit made meanwhile
                self._declared = decoded
        return self._declared[0]

    @declared_type.setter
    def declared_type(self, declared: Type | None) -> None:
        self._declared = (declared,)

    @property
    def quantization(self) -> Quantization | None:
        """Only in a format that keeps it on the tensor, and not in operators."""
        return self._quantization[0] if self._quantization else self.source.quantization()

    @quantization.setter
    def quantization(self, quantization: Quantization | None) -> None:
        self._quantization = (quantization,)

    @property
    def requantized(self) -> bool:
        """Whether its quantization is other than it was read with. Asking decodes none that was left alone."""
        return self._quantization is not None and self._quantization[0] != self.source.quantization()

    @property
    def type(self) -> Type | None:
        """The declared type, or else that of the initializer. Inferred types are never stored here."""
        return self.declared_type or (self.tensor.type if self.tensor else None)

    @property
    def dangling(self) -> bool:
        return self.producer is None and self.tensor is None and self not in self.graph.inputs

    @property
    def returned_by(self) -> list[Graph]:
        """The graphs that have this value among their outputs, each once."""
        return [self.graph] * (self in self.graph.outputs) + list(dict.fromkeys(self.borrowers))

    @property
    def needed(self) -> bool:
        """Whether a node takes it or a graph gives it."""
        return bool(self.uses or self.borrowers) or self in self.graph.outputs

    def __repr__(self) -> str:
        return f"<Value {self.name!r}>"


class Node(Element):
    """One use of an operator. None among the inputs or outputs holds the position of an omitted one."""

    __slots__ = ("_attributes", "domain", "graph", "inputs", "op_type", "outputs", "overload", "subgraphs")

    def __init__(
        self, name: str, op_type: str, domain: str, overload: str, graph: Graph, source: Source = NO_SOURCE
    ) -> None:
        self.name = name
        self.source = source
        self.edited_notes = None
        self._attributes: tuple[Attribute, ...] | None = None
        self.op_type = op_type
        self.domain = domain
        self.overload = overload
        self.graph = graph
        self.inputs: tuple[Value | None, ...] = ()
        self.outputs: tuple[Value | None, ...] = ()
        self.subgraphs: tuple[Graph, ...] = ()
        """The graphs among the attributes, to be had without decoding the others."""

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """In the file's order. An invalid node may repeat a name."""
        if self._attributes is None:
            decoded = self.source.attributes()
            if self._attributes is None:  # as for `Value.declared_type`
                self._attributes = decoded
        return self._attributes

    @attributes.setter
    def attributes(self, attributes: tuple[Attribute, ...]) -> None:
        self._attributes = attributes
        self.subgraphs = tuple(graph for each in attributes for graph in each.graphs)

    def attribute(self, name: str) -> Attribute | None:
        """The attribute of this name, or None if it is unset. Of repeated ones the last counts, as in runtimes."""
        for each in reversed(self.attributes):
            if each.name == name:
                return each
        return None

    def captures(self) -> list[Value]:
        """The outer values that this node's subgraphs use, at any depth, each once."""
        return list(dict.fromkeys(value for graph in self.subgraphs for value in graph.captures()))

    def values_read(self) -> tuple[Value | None, ...]:
        """Its inputs, and then what its subgraphs capture."""
        return (*self.inputs, *self.captures()) if self.subgraphs else self.inputs

    def predecessors(self) -> list[Node]:
        """The nodes of the same graph that must run first, each as often as it is waited for."""
        taken = self.values_read()
        return [value.producer for value in taken if value and value.producer and value.graph is self.graph]

    def seen_from(self, graph: Graph) -> Node | None:
        """This node if it is in `graph`, or else the node of `graph` in whose subgraphs it is."""
        node: Node | None = self
        while node and node.graph is not graph:
            node = node.graph.owner
        return node

    def __repr__(self) -> str:
        return f"<Node {self.op_type} {self.name!r}>"


class Graph(Element):
    """The main graph, a subgraph, a training graph, or the body of a function."""

    __slots__ = ("initializers", "inputs", "mentioned", "nodes", "outer", "outputs", "owner")

    def __init__(self, name: str, outer: Graph | None = None, owner: Node | None = None) -> None:
        super().__init__(name)
        self.outer = outer
        """The graph whose values this one can use by name. In some formats even a subgraph has none."""
        self.owner = owner
        """The node that has this graph as an attribute."""
        self.nodes = NodeList()
        self.inputs = ValueList()
        self.outputs = ValueList()
        self.initializers = ValueList()
        self.mentioned = ValueList()
        """Values that the file names here outside the wiring, as in quantization annotations and training bindings."""

    @property
    def root(self) -> Graph:
        """The outermost graph around this one."""
        return self.outer.root if self.outer else self

    def required_inputs(self) -> list[Value]:
        """Those that every run must be given, each once. Old files list every weight among the inputs too."""
        return [value for value in dict.fromkeys(self.inputs) if value.tensor is None]

    def is_within(self, graph: Graph) -> bool:
        """Whether this is `graph`, or nested in it."""
        return self is graph or (self.outer is not None and self.outer.is_within(graph))

    def walk(self) -> Iterator[Graph]:
        """This graph and its subgraphs, outer ones first."""
        yield self
        for node in self.nodes:
            for graph in node.subgraphs:
                yield from graph.walk()

    def values(self) -> list[Value]:
        """Every value that belongs to this graph, each once, dangling ones included."""
        found: list[Value | None] = [*self.inputs, *self.initializers]
        for node in self.nodes:
            found += node.inputs
            found += node.outputs
            if node.subgraphs:
                found += node.captures()
        found += self.outputs
        found += self.mentioned
        return [value for value in dict.fromkeys(found) if value is not None and value.graph is self]

    def captures(self) -> list[Value]:
        """The values of outer graphs that this one uses, at any depth, each once."""
        used: list[Value | None] = []
        for node in self.nodes:
            used += node.values_read()
        used += self.outputs
        return [value for value in dict.fromkeys(used) if value is not None and value.graph is not self]

    def to_networkx(self) -> nx.MultiDiGraph[Node]:
        """The nodes, with `op_type` and `name`, and an edge for each wire between two of them.

        An edge has its `value`, and the `position` of the input, which is None for a value that a subgraph captures.
        """
        import networkx as nx

        result: nx.MultiDiGraph[Node] = nx.MultiDiGraph(name=self.name)
        result.add_nodes_from((node, {"op_type": node.op_type, "name": node.name}) for node in self.nodes)
        for node in self.nodes:
            for position, value in (*enumerate(node.inputs), *((None, each) for each in node.captures())):
                if value and value.producer and value.graph is self:
                    result.add_edge(value.producer, node, value=value, position=position)
        return result

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}, {len(self.nodes)} nodes>"


Opsets = tuple[tuple[str, int], ...]
"""The imported operator sets as (domain, version), with each domain spelt as in the file."""


class Function(Graph):
    """A local function. Nodes call it by domain, name and overload."""

    __slots__ = ("defaults", "domain", "opsets", "overload", "parameters")

    def __init__(self, name: str, domain: str, overload: str, opsets: Opsets) -> None:
        super().__init__(name)
        self.domain = domain
        self.overload = overload
        self.opsets = opsets
        self.parameters: tuple[str, ...] = ()
        """The names of its attributes that have no default."""
        self.defaults: tuple[Attribute, ...] = ()

    @property
    def identity(self) -> tuple[str, str, str]:
        """The operator, the domain and the overload of the nodes that call it."""
        return self.name, self.domain, self.overload
