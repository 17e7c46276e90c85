"""The commands for nodes and wires."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from netwright import codecs, edits
from netwright.api.base import Editor, listed
from netwright.api.clips import Clip
from netwright.errors import EditError
from netwright.graph import Graph, Kind, Model, Node, Value

if TYPE_CHECKING:
    from netwright.edits.cleanup import Removed
    from netwright.edits.nodes import Outputs

Nodes = Node | str | Iterable[Node | str]


class NodeCommands(Editor):
    """A position among a node's inputs is a number, or the name that the operator's spec gives it."""

    def set_attribute(self, node: Nodes, name: str, value: object, kind: Kind | None = None) -> None:
        """On one node or many. The spec checks the value and decides its kind; `kind` is for operators without one."""
        self._run(edits.attributes.set_attribute, self._one_or_many(node), name, value, kind)

    def unset_attribute(self, node: Nodes, name: str) -> None:
        self._run(edits.attributes.unset_attribute, self._one_or_many(node), name)

    def add_node(
        self,
        op_type: str,
        inputs: Iterable[Any] = (),
        *,
        graph: Graph | None = None,
        outputs: Outputs = None,
        name: str = "",
        domain: str | None = None,
        overload: str = "",
        attributes: Mapping[str, Any] | None = None,
        **more_attributes: Any,
    ) -> Node:
        """Add a node, by default to the innermost graph of its inputs.

        An input is a value, its name, None for one left open, or numbers, which become a constant. `outputs` is how
        many, or their names. With a `domain`, the operator may be a custom one. Required subgraphs start empty.
        """
        sources = self._sources(inputs, graph and self._graph(graph))
        home = self._graph(graph)
        for source in sources if graph is None else ():
            if isinstance(source, Value) and (home is self.graph or source.graph.is_within(home)):
                home = source.graph
        given = _joined(attributes, more_attributes)
        outputs = outputs if outputs is None or isinstance(outputs, int) else listed(outputs)
        return self._run(edits.nodes.add_node, op_type, sources, home, outputs, name, domain, overload, given)

    def insert_node(
        self,
        op_type: str,
        value: Value | str,
        inputs: Iterable[Any] = (),
        *,
        before: Node | Graph | str | None = None,
        position: int | None = None,
        name: str = "",
        domain: str | None = None,
        attributes: Mapping[str, Any] | None = None,
        **more_attributes: Any,
    ) -> Node:
        """Add a node that takes `value` and then `inputs`, and put its output in the value's place.

        By default that is every use. `before` a node, it is the edges into that node, or the one at `position`.
        `before` a graph, it is that graph's output. An output of the model keeps its name.
        """
        target = None if before is None else self._graph(before) if isinstance(before, Graph) else self.node(before)
        scope = target.graph if isinstance(target, Node) else target
        value = self.value(value, scope)
        sources = self._sources(inputs, scope or value.graph) or ()
        given = _joined(attributes, more_attributes)
        return self._run(edits.nodes.insert_node, op_type, value, sources, target, position, name, domain, given)

    def remove(self, elements: Node | Value | str | Iterable[Node | Value | str]) -> None:
        """Remove nodes, inputs and weights. A string names a node, or else a value.

        Their users are left with dangling values. A constant node that only removed nodes used goes with them.
        """
        found = [
            self.node(each)
            if isinstance(each, Node) or (isinstance(each, str) and each and self.model.node_index.has(each))
            else self.value(each)
            for each in listed(elements)
        ]
        self._run(edits.nodes.remove, found)

    def bridge(self, nodes: Nodes, through: int | None = None) -> None:
        """Remove nodes, and give their users the input at `through`: by default the first that is not a constant."""
        self._run(edits.nodes.bridge, self._nodes(nodes), through)

    def change_operator(
        self,
        node: Node | str,
        op_type: str,
        *,
        domain: str | None = None,
        attributes: Mapping[str, Any] | None = None,
        **more_attributes: Any,
    ) -> None:
        """The node keeps the inputs, outputs and attributes that the new operator has room for."""
        given = _joined(attributes, more_attributes)
        self._run(edits.replacing.change_operator, self.node(node), op_type, domain, given)

    def replace_chains(
        self,
        chains: Iterable[Iterable[Node | str]],
        op_type: str,
        inputs: Sequence[tuple[int, int]] | None = None,
        *,
        domain: str | None = None,
        attributes: Mapping[str, Any] | None = None,
        **more_attributes: Any,
    ) -> list[Node]:
        """Replace each chain by one node, which takes over the outputs of the chain's last.

        It gets what the chain took from outside, in order, without scalar constants if it has no room for them. Or
        `inputs` picks them, each as the index of a node in the chain and the position of an input of that node.
        """
        given = _joined(attributes, more_attributes)
        found = [self._nodes(chain) for chain in listed(chains)]
        return self._run(edits.replacing.replace_chains, found, op_type, inputs, domain, given)

    def connect(self, source: Value | str, node: Node | str, position: int | str = 0) -> None:
        node = self.node(node)
        self._run(edits.wires.connect, self.value(source, node.graph), node, position)

    def disconnect(self, node: Node | str, position: int | str = 0) -> None:
        """The input stays, open."""
        self._run(edits.wires.disconnect, self.node(node), position)

    def set_literal(self, node: Node | str, position: int | str, data: Any, dtype: Any = None) -> Value:
        """Give one input a constant: numbers, or their text. The spec and the other inputs decide the element type."""
        return self._run(
            edits.wires.set_literal, self.node(node), position, data, dtype and edits.literals.dtype_named(dtype)
        )

    def replace_uses(self, old: Value | str, new: Value | str) -> None:
        """Every use but those that `new` is computed from. An output of the model keeps its name, which `new` takes."""
        old = self.value(old)
        self._run(edits.wires.replace_uses, old, self.value(new, old.graph))

    def add_node_input(self, node: Node | str, source: Value | str | None = None) -> int:
        """One more optional or variadic input. Returns its position."""
        node = self.node(node)
        return self._run(edits.wires.add_node_input, node, None if source is None else self.value(source, node.graph))

    def remove_node_input(self, node: Node | str, position: int | str) -> None:
        self._run(edits.wires.remove_node_input, self.node(node), position)

    def add_node_output(self, node: Node | str, name: str | None = None) -> Value:
        """The first omitted output, or else one more."""
        return self._run(edits.wires.add_node_output, self.node(node), name)

    def remove_node_output(self, node: Node | str, position: int) -> None:
        self._run(edits.wires.remove_node_output, self.node(node), position)

    def paste(self, clip: Clip, graph: Graph | None = None, reconnect: bool | None = None) -> list[Node]:
        """The new nodes, without the constants among them.

        With `reconnect`, which is the default in the model that they were copied from, they take the values of the
        same names, and fill the gap that a cut left. Otherwise what they took is left dangling.
        """
        if not isinstance(clip, Clip):
            raise EditError(f"Only what `copy` returned can be pasted, not {type(clip).__name__}.")
        return self._run(
            edits.pasting.paste, clip, self._graph(graph), clip.is_from(self.model) if reconnect is None else reconnect
        )

    def duplicate(self, nodes: Nodes) -> list[Node]:
        """Copies beside the originals, with the same sources and with constants of their own."""

        def clone(part: Model) -> Model:
            return codecs.codec(part.format).clone(part, independent=False)[0]

        return self._run(edits.pasting.duplicate, self._nodes(nodes), clone=clone)

    def sort(self, graph: Graph | None = None) -> None:
        """Put the nodes of `graph` and its subgraphs, or of all graphs, in an order in which they can run."""
        self._run(edits.order.sort, graph and self._graph(graph))

    def remove_unused(self, graph: Graph | None = None) -> Removed:
        """Remove the nodes and weights that no output depends on, in `graph` and its subgraphs or everywhere."""
        return self._run(edits.cleanup.remove_unused, graph and self._graph(graph))

    def _one_or_many(self, given: Nodes) -> Node | list[Node]:
        found = self._nodes(given)
        return found[0] if len(found) == 1 else found

    def _sources(self, inputs: Iterable[Any], graph: Graph | None) -> list[Any]:
        return [self.value(each, graph) if isinstance(each, Value | str) else each for each in listed(inputs)]


def _joined(attributes: Mapping[str, Any] | None, more: Mapping[str, Any]) -> dict[str, Any] | None:
    """None if there are none, which keeps them out of a recipe."""
    return {**(attributes or {}), **more} or None
