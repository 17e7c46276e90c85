"""Bringing copied nodes into a model, with their constants, subgraphs and functions."""

from collections.abc import Callable, Sequence

from netwright import ops
from netwright.edits import constants, links, names, parts, wires, wiring
from netwright.edits import primitives as p
from netwright.edits.fingerprints import fingerprint
from netwright.edits.history import Step
from netwright.edits.pasteable import Pasteable
from netwright.errors import EditError
from netwright.graph import Attribute, Function, Graph, Model, Node, Tensor, Value
from netwright.text import printable, quoted


def paste(step: Step, clip: Pasteable, graph: Graph, reconnect: bool) -> list[Node]:
    nodes = _Paste(step, clip.contents(), graph).run(reconnect, refill=reconnect)
    step.label = f"Paste {names.describe_all(nodes)}"
    return nodes


def duplicate(step: Step, nodes: Sequence[Node], *, clone: Callable[[Model], Model]) -> list[Node]:
    part = clone(parts.for_pasting(step.model, nodes))
    copies = _Paste(step, part, wiring.outermost(nodes)[0].graph).run(reconnect=True, refill=False)
    step.label = f"Duplicate {names.describe_all(list(nodes))}"
    return copies


class _Paste:
    def __init__(self, step: Step, part: Model, graph: Graph) -> None:
        if part.format != step.model.format:
            raise EditError("The nodes were copied from a model of another format, so they cannot be pasted here.")
        self._step = step
        self._model = step.model
        self._part = part
        self._graph = graph
        self._all_nodes = [node for each in part.graph.walk() for node in each.nodes]

    def run(self, reconnect: bool, refill: bool) -> list[Node]:
        step, top = self._step, self._part.graph
        specs = {
            node: (ops.spec_of(self._part, node), ops.check_node(self._part, node))
            for node in step.through(self._all_nodes, 0.4)
        }
        self._bring_functions()
        for shared in self._part.side_graphs:  # which several of the nodes call
            links.detach_graph(self._part, shared)
            step.do(p.SpliceSideGraphs(len(self._model.side_graphs), (), (shared,)))
        self._import_domains(self._graph, self._all_nodes)
        values = top.values()
        former_names = {value: value.name for value in values}
        self._move_in(values)
        for node, (spec, violations) in step.through(specs.items(), 0.3):
            self._adapt(node, spec, violations)
        for value in step.through(top.initializers, 0.1):
            constants.define_copied(step, value)
        wiring.add_nodes(step, self._graph, top.nodes)
        for value, name in step.through(former_names.items() if reconnect else (), 0.4):
            self._reconnect(value, self._model.visible(name, self._graph), refill)
        self._check_no_recursion()
        return [node for node in top.nodes if not self._is_folded(node)]

    def _is_folded(self, node: Node) -> bool:
        return any(value and value.uses and ops.constant_of(self._model, value) for value in node.outputs)

    def _move_in(self, values: list[Value]) -> None:
        top, model = self._part.graph, self._model
        every_value = [value for graph in top.walk() for value in graph.values()]
        links.detach_graph(self._part, top)
        for value in values:
            value.graph = self._graph
        for node in top.nodes:
            node.graph = self._graph
            for inner in node.subgraphs:
                inner.outer = inner.outer and self._graph
        for elements, index in (every_value, model.value_index), (self._all_nodes, model.node_index):
            reserved = {each.name for each in elements}
            for each in elements:
                if each.name and index.has(each.name):
                    each.name = names.unique(each.name, lambda name: name in reserved or index.has(name))  # noqa: B023
                    reserved.add(each.name)

    def _reconnect(self, value: Value, namesake: Value | None, refill: bool) -> None:
        """Inputs go back to their sources. After a cut, outputs go back to the users that were left waiting."""
        if namesake is None or namesake is value:
            return
        if value.dangling:
            wires.replace_uses(self._step, value, namesake)
        elif refill and (node := value.producer) and namesake.dangling and namesake.graph is self._graph:
            wires.replace_uses(self._step, value, namesake)
            wiring.set_outputs(self._step, node, (namesake if each is value else each for each in node.outputs))

    def _adapt(self, node: Node, was: ops.OperatorSpec | None, violations: list[ops.Violation]) -> None:
        """Refuse a node that means nothing here, and spell out the defaults that differ at this opset."""
        root = self._graph.root
        offered = {*root.parameters, *(each.name for each in root.defaults)} if isinstance(root, Function) else set()
        for attribute in node.attributes:
            if attribute.reference and attribute.reference not in offered:
                raise EditError(
                    f"{names.describe(node)} takes {quoted(attribute.reference)} from its function, which is not here."
                )
        now = ops.spec_of(self._model, node)
        if was is None or (now and now.since_version == was.since_version):
            return
        if now is None:
            raise EditError(f"{printable(node.op_type)} does not exist at this model's opset.")
        if not violations and (found := ops.check_node(self._model, node)):
            raise EditError(f"The nodes were copied at another opset, and here {found[0].message}")
        for name, formal in was.attributes.items():
            other = now.attributes.get(name)
            if other and formal.default not in (None, other.default) and node.attribute(name) is None:
                node.attributes = (*node.attributes, Attribute(name, formal.kind, formal.default))

    def _import_domains(self, graph: Graph, nodes: Sequence[Node]) -> None:
        versions = dict(self._part.opsets)
        for domain in dict.fromkeys(node.domain for node in nodes):
            wiring.import_domain(self._step, graph, domain, versions.get(domain))

    def _bring_functions(self) -> None:
        """One that the model has already is not brought twice; a different one of the same name gets another."""
        part, model = self._part, self._model
        for function in part.functions:
            call = Node("", *function.identity, self._graph)
            present = model.function_of(call)
            if present and _outline(model, present) != _outline(part, function):
                self._rename(function)
        for function in part.functions:
            if model.function_of(Node("", *function.identity, self._graph)) is None:
                links.detach_graph(part, function)
                self._step.do(p.SpliceFunctions(len(model.functions), (), (function,)))
                self._import_domains(model.graph, [node for graph in function.walk() for node in graph.nodes])

    def _rename(self, function: Function) -> None:
        taken = {each.name for each in (*self._model.functions, *self._part.functions)}
        name = names.unique(function.name, taken.__contains__)
        for call in self._part.callers_of(function):
            call.op_type = name
        self._part.rename_function(function, name)

    def _check_no_recursion(self) -> None:
        if self._graph.root in self._model.functions_called_by(self._part.graph.nodes):
            raise EditError(f"The function {quoted(self._graph.root.name)} would call itself.")


def _outline(model: Model, function: Function) -> list[object]:
    """Equal for two functions that compute the same under the same names, the functions that they call included."""

    def content(item: object) -> object:
        return fingerprint(item) if isinstance(item, Tensor) else "graph" if isinstance(item, Graph) else repr(item)

    def attributes(given: Sequence[Attribute]) -> list[object]:
        return [(each.name, each.reference, *map(content, each.items)) for each in given]

    def named(values: Sequence[Value | None]) -> list[str]:
        return [value.name if value else "" for value in values]

    found: list[object] = []
    for root in sorted({function, *model.functions_called_by(function.nodes)}, key=lambda each: each.identity):
        found += [root.opsets, root.parameters, attributes(root.defaults)]
        for graph in root.walk():
            found += [named(graph.inputs), named(graph.outputs), [content(each.tensor) for each in graph.initializers]]
            found += [
                (p.Operator.of(node), named(node.inputs), named(node.outputs), attributes(node.attributes))
                for node in graph.nodes
            ]
    return found
