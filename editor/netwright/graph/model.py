"""The whole document: its graphs, its header, and finding things by name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from netwright.errors import NotFoundError
from netwright.graph.elements import Element, Function, Graph, Node, Opsets, Value
from netwright.graph.listing import Signature
from netwright.text import quoted

Named = TypeVar("Named", Node, Value)


class NameIndex(Generic[Named]):
    """The nodes or the values of a model by name. The primitives of `netwright.edits` keep it current."""

    def __init__(self, elements: Iterable[Named]) -> None:
        self._by_name: dict[str, dict[Named, None]] = {}
        for element in elements:
            self.add(element)

    def add(self, element: Named) -> None:
        self._by_name.setdefault(element.name, {})[element] = None

    def discard(self, element: Named) -> None:
        namesakes = self._by_name.get(element.name, {})
        namesakes.pop(element, None)
        if not namesakes:
            self._by_name.pop(element.name, None)

    def rename(self, element: Named, name: str) -> None:
        self.discard(element)
        element.name = name
        self.add(element)

    def __contains__(self, element: Named) -> bool:
        return element in self._by_name.get(element.name, ())

    def has(self, name: str) -> bool:
        return name in self._by_name

    def named(self, name: str) -> list[Named]:
        return list(self._by_name.get(name, ()))


class Model(Element):
    """A model in any format."""

    def __init__(self, format: str, graph: Graph) -> None:
        super().__init__("")
        self.format = format
        """The name under which its codec and its operator specs are found."""
        self.graph = graph
        self.functions = []
        self.side_graphs: list[Graph] = []
        """Graphs that no node holds, such as those for training or for other signatures."""
        self.signatures: tuple[Signature, ...] = ()
        self.opsets: Opsets = ()
        self.format_version = 0
        self.producer_name = ""
        self.producer_version = ""
        self.domain = ""
        self.model_version = 0
        self._value_index: NameIndex[Value] | None = None
        self._node_index: NameIndex[Node] | None = None

    @property
    def functions(self) -> list[Function]:
        """Assign a new list, and rename through `rename_function`, so that calls are still found."""
        return self._functions

    @functions.setter
    def functions(self, functions: list[Function]) -> None:
        self._functions = functions
        self._places = {each.identity: (at, each) for at, each in reversed(list(enumerate(functions)))}

    def rename_function(self, function: Function, name: str) -> None:
        """Its calls keep the old name."""
        function.name = name
        self.functions = self.functions

    def graphs(self) -> Iterator[Graph]:
        """Every graph at any depth, the main graph first."""
        for root in (self.graph, *self.functions, *self.side_graphs):
            yield from root.walk()

    def opsets_of(self, graph: Graph) -> Opsets:
        """The operator sets in force in `graph`: a function has its own."""
        root = graph.root
        return root.opsets if isinstance(root, Function) else self.opsets

    def function_of(self, node: Node) -> Function | None:
        """The local function that `node` calls, if it calls one. Of several that an invalid model has, the first."""
        place = self._places.get((node.op_type, node.domain, node.overload))
        return place[1] if place else None

    def callers_of(self, function: Function) -> list[Node]:
        nodes = (node for graph in self.graphs() for node in graph.nodes if node.op_type == function.name)
        return [node for node in nodes if (node.op_type, node.domain, node.overload) == function.identity]

    def functions_called_by(self, nodes: Iterable[Node]) -> list[Function]:
        """From their subgraphs and from those functions too, in the model's order."""
        found: set[Function] = set()
        pending = list(nodes) if self.functions else []
        while pending:
            node = pending.pop()
            pending += (inner for graph in node.subgraphs for inner in graph.nodes)
            if (function := self.function_of(node)) and function not in found:
                found.add(function)
                pending += function.nodes
        return sorted(found, key=lambda function: self._places[function.identity][0])

    @property
    def value_index(self) -> NameIndex[Value]:
        if self._value_index is None:  # built on first use, since only looking up and editing need it
            built = NameIndex(value for graph in self.graphs() for value in graph.values())
            if self._value_index is None:  # an edit made while a worker thread built this one has built its own
                self._value_index = built
        return self._value_index

    @property
    def node_index(self) -> NameIndex[Node]:
        if self._node_index is None:
            built = NameIndex(node for graph in self.graphs() for node in graph.nodes)
            if self._node_index is None:
                self._node_index = built
        return self._node_index

    def value(self, name: str) -> Value:
        """The value of this name in the main graph, or else the only one in any other."""
        return self._only(self.value_index.named(name), "value", name)

    def node(self, name: str) -> Node:
        """The node of this name in the main graph, or else the only one in any other."""
        return self._only(self.node_index.named(name), "node", name)

    def visible(self, name: str, graph: Graph) -> Value | None:
        """The value that this name stands for in `graph`, if it stands for exactly one."""
        named = self.value_index.named(name)
        scope: Graph | None = graph
        while scope:
            if found := [value for value in named if value.graph is scope]:
                return found[0] if len(found) == 1 else None
            scope = scope.outer
        return None

    def function(self, name: str, domain: str | None = None, overload: str | None = None) -> Function:
        """The local function of this name. The domain and the overload are needed only to tell several apart."""
        named = (each for each in self.functions if each.name == name)
        found = [each for each in named if domain in (None, each.domain) and overload in (None, each.overload)]
        if len(found) != 1:
            raise NotFoundError(f"The model has {'more than one' if found else 'no'} function named {quoted(name)}.")
        return found[0]

    def has_graph(self, graph: Graph) -> bool:
        if graph.owner:
            return graph.owner in self.node_index and graph in graph.owner.subgraphs
        return graph is self.graph or graph in self.functions or graph in self.side_graphs

    def _only(self, found: list[Named], noun: str, name: str) -> Named:
        found = [each for each in found if each.graph is self.graph] or found
        if not found:
            raise NotFoundError(f"The model has no {noun} named {quoted(name)}.")
        if len(found) > 1:
            raise NotFoundError(f"{len(found)} {noun}s are named {quoted(name)}; give the {noun} itself, not its name.")
        return found[0]
