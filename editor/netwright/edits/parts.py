"""A part of a model, seen as a model of its own. It shares the elements, so it is only good for a codec to clone."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy

from netwright import ops
from netwright.edits import names, order, signatures, wiring
from netwright.edits.history import Step
from netwright.edits.stale.erasing import store
from netwright.edits.stale.inference import thorough
from netwright.errors import EditError
from netwright.graph import NO_SOURCE, Function, Graph, Model, Node, Type, Value
from netwright.graph.types import element_type, shape_of
from netwright.ops.catalog import editing_rules
from netwright.text import quoted


class _Part(Graph):
    __slots__ = ()

    def values(self) -> list[Value]:
        """Their own graph is another."""
        made = (value for node in self.nodes for value in node.outputs if value)
        return list(dict.fromkeys((*self.inputs, *self.initializers, *made, *self.mentioned)))


def selection(model: Model, nodes: Iterable[Node]) -> Model:
    """The nodes with their constants. What else they take is an input, and what leaves them is an output."""
    chosen = wiring.outermost(nodes)
    graph = _common_graph({node.graph for node in chosen}, "node")
    members = set(chosen)
    outputs = [
        value
        for node in sorted(chosen, key=graph.nodes.position)
        for value in node.outputs
        if value and _leaves(value, node, members) and ops.constant_of(model, value) is None
    ]
    return _part(model, graph, members, [], outputs)


def for_pasting(model: Model, nodes: Iterable[Node]) -> Model:
    """As `selection`, less what the file says of their graph, and the weights that only its annotations name."""
    part = selection(model, nodes)
    graph = part.graph
    graph.source, graph.edited_notes = NO_SOURCE, None
    read = {value for node in graph.nodes for value in node.values_read()}
    graph.initializers[:] = filter(read.__contains__, list(graph.initializers))
    return part


def _leaves(value: Value, node: Node, members: set[Node]) -> bool:
    if value.returned_by or any(user.seen_from(node.graph) not in members for user in value.uses):
        return True
    return not any(each and each.needed for each in node.outputs)


def between(model: Model, inputs: Sequence[Value], outputs: Sequence[Value]) -> Model:
    """What computes `outputs` from `inputs`, and from any inputs of the graph that it needs besides."""
    graph = _common_graph({value.graph for value in outputs}, "output")
    given = set(inputs)
    members: set[Node] = set()
    pending: list[Value | None] = list(outputs)
    reached = set()
    while pending:
        value = pending.pop()
        reached.add(value)
        if value and value not in given and value.graph is graph and value.producer and value.producer not in members:
            members.add(value.producer)
            pending += value.producer.values_read()
    if any(element_type(value.declared_type) == "resource" for value in reached if value and value.producer):
        has_effects = editing_rules(model.format).has_effects  # what fills the variables and tables that it reads
        members.update(node for node in graph.nodes if has_effects(node) and not node.inputs)
    if idle := next((value for value in inputs if value not in reached and value not in graph.inputs), None):
        raise EditError(f"None of the outputs depends on {quoted(idle.name)}, so it cannot be an input.")
    return _part(model, graph, members, list(dict.fromkeys(inputs)), list(dict.fromkeys(outputs)))


def _common_graph(graphs: set[Graph], noun: str) -> Graph:
    if len(graphs) != 1:
        raise EditError(f"The {noun}s must all be in one graph." if graphs else f"At least one {noun} is needed.")
    return graphs.pop()


def _part(model: Model, graph: Graph, members: set[Node], inputs: list[Value], outputs: list[Value]) -> Model:
    part = _Part(graph.name)
    if not isinstance(graph, Function):
        part.source, part.edited_notes = graph.source, graph.edited_notes
    nodes = sorted(members, key=graph.nodes.ranks.__getitem__)
    taken = dict.fromkeys([*(value for node in nodes for value in node.values_read()), *outputs])
    given = set(inputs)
    outer = [value for value in taken if value and value.producer not in members and value not in given]
    constant = dict.fromkeys(value for value in outer if ops.constant_of(model, value))
    ports = dict.fromkeys(value for value in outer if value not in constant or value in value.graph.inputs)
    part.inputs += [*inputs, *(value for value in graph.inputs if value in ports)]
    part.inputs += [value for value in ports if value not in graph.inputs]
    if not graph.outer:  # the scales that annotations name
        constant |= {value: None for value in graph.mentioned if value.tensor and value not in given}
    part.initializers += [value for value in graph.initializers if value in constant]
    part.initializers += [value for value in constant if value.tensor and value.graph is not graph]
    part.nodes += [*(value.producer for value in constant if value.producer), *nodes]
    part.outputs += outputs
    whole = copy(model)
    whole.graph, whole.functions, whole.side_graphs = part, model.functions_called_by(nodes), []
    own = (each._replace(graph=part) for each in model.signatures if each.graph is graph)
    whole.signatures = tuple(signatures.for_part(each, part.inputs, part.outputs) for each in own)
    whole.opsets = (
        tuple((dict(model.opsets) | dict(model.opsets_of(graph))).items())
        if graph.root is not model.graph
        else model.opsets
    )
    return whole


def port_types(model: Model, part: Model, known: Mapping[Value, Type]) -> list[Type | None]:
    """The types of the inputs and then the outputs of `part`, which must be known for it to run."""
    for node in (node for graph in part.graph.walk() for node in graph.nodes):
        if reference := next((each.reference for each in node.attributes if each.reference), ""):
            raise EditError(
                f"{names.describe(node)} takes {quoted(reference)} from its function's caller, so it cannot run alone."
            )
    inference = thorough(model)
    found = [
        known.get(value)
        or (value.declared_type if shape_of(value.declared_type) is not None else inference.type_of(value))
        for value in (*part.graph.inputs, *part.graph.outputs)
    ]
    for value, given in zip(part.graph.inputs, found, strict=False):
        if given is None:
            raise EditError(f"The type of {quoted(value.name)} is not known, so it cannot be an input; set it first.")
    return found


def finish(step: Step, types: Sequence[Type | None]) -> None:
    """Make the clone of a part a valid model."""
    graph = step.model.graph
    for value in list(graph.inputs):
        for twin in step.model.value_index.named(value.name):
            if twin.producer and twin.graph is graph:  # its node is needed for another output
                wiring.redirect(step, twin.uses, twin, value)
                names.rename(step, twin, names.unique_value_name(step.model, twin.name))
    for value, given in zip((*graph.inputs, *graph.outputs), types, strict=True):
        store(step, value, given)
    order.survey(step, graph)
    order.mend(step)
