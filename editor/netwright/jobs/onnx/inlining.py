"""Putting the nodes of a function, or of a branch, in the place of the node that runs them."""

from collections.abc import Mapping, Sequence

from netwright import ops
from netwright.edits import constants, names, wiring
from netwright.edits import primitives as p
from netwright.errors import EditError
from netwright.graph import Attribute, Function, Graph, Kind, Model, Node, Value
from netwright.jobs.copying import Copier
from netwright.jobs.draft import Draft, place_of
from netwright.jobs.reports import Remark
from netwright.ops.functions import FunctionSpec, with_references_resolved
from netwright.ops.onnx import find
from netwright.ops.onnx.domains import canonical
from netwright.text import quoted

MOST_NODES = 1_000_000


def inline_functions(draft: Draft) -> None:
    draft.title = "Inline the functions"
    model = draft.model
    functions = tuple(model.functions)
    pending = [node for node in draft.nodes() if not isinstance(node.graph.root, Function) and _called(model, node)]
    used = model.functions_called_by(pending)
    _check_size(model, pending)
    for function in used:
        for domain, version in function.opsets:
            if any(canonical(node.domain) == canonical(domain) for node in _nodes_in(function)):
                wiring.import_domain(draft.step, model.graph, domain, version)
    draft.refuse_if([each for function in used for each in _obstacles(draft, function)])
    calls = 0
    while pending:
        call = pending.pop()
        body = _called(model, call)
        assert body is not None
        passed = {each.name: each for each in (*body.defaults, *call.attributes)}
        pending += (node for node in splice_in(draft, call, body, call.inputs, passed) if _called(model, node))
        calls += 1
    if functions:
        draft.step.do(p.SpliceFunctions(0, functions, ()))
        idle = {each.domain for each in functions} - {node.domain for node in draft.nodes()} - {"", "ai.onnx"}
        draft.set_header("opsets", tuple(each for each in model.opsets if each[0] not in idle))
    draft.count(calls, "call", "Replaced {} by the nodes of the function.")
    draft.count(len(functions), "function", "Removed {}.")


def splice_in(
    draft: Draft,
    call: Node,
    body: Graph,
    arguments: Sequence[Value | None],
    passed: Mapping[str, Attribute] | None = None,
) -> list[Node]:
    """Returns the new nodes, at any depth. `passed` has the attributes for the references of a function."""
    step, graph, position = draft.step, call.graph, place_of(call)
    copier = Copier(draft.progress)
    copier.copies |= {value: value for value in body.captures()} | {body: graph}
    omitted = Value("", graph)
    for at, formal in enumerate(body.inputs):
        copier.copies[formal] = (arguments[at] if at < len(arguments) else None) or omitted
    relayed = []
    for inner, outer in zip(body.outputs, call.outputs, strict=False):
        if outer and inner.producer and inner not in copier.copies:
            copier.copies[inner] = outer
        elif outer:
            relayed.append((inner, outer))
    given = set(copier.copies.values())
    nodes = [copier.node(node) for node in draft.paced(body.nodes)]
    weights = [copier.value(value) for value in body.initializers]
    copies = [each for each in copier.copies.values() if each not in given]
    for each in copies:
        if isinstance(each, Node) and passed is not None:
            each.inputs = tuple(None if value is omitted else value for value in each.inputs)
            each.attributes = with_references_resolved(each.attributes, passed)
        elif isinstance(each, Value) and each.graph is graph and passed is not None:
            each.declared_type = None  # it was stated for all calls, and may not hold for this one
    wiring.remove_nodes(step, [call])
    draft.name_apart(copies, f"{call.name or call.op_type}/" if passed is not None else "")
    wiring.add_nodes(step, graph, nodes, position)
    for inner, outer in relayed:
        draft.new_node("Identity", [copier.value(inner)], outer, position + len(nodes))
    for value in weights:
        constants.define_copied(step, value)
    return [each for each in copies if isinstance(each, Node)]


def _called(model: Model, node: Node) -> Function | None:
    return model.function_of(node) if isinstance(ops.spec_of(model, node), FunctionSpec) else None


def _nodes_in(function: Function) -> list[Node]:
    return [node for graph in function.walk() for node in graph.nodes]


def _check_size(model: Model, calls: list[Node]) -> None:
    import networkx as nx

    inner = {each: [_called(model, node) for node in _nodes_in(each)] for each in model.functions_called_by(calls)}
    calling: nx.DiGraph[Function] = nx.DiGraph()
    calling.add_nodes_from(inner)
    calling.add_edges_from((callee, caller) for caller, callees in inner.items() for callee in callees if callee)
    if not nx.is_directed_acyclic_graph(calling):
        name = nx.find_cycle(calling)[0][0].name
        raise EditError(f"The function {quoted(name)} calls itself, so it cannot be inlined.")
    sizes: dict[Function | None, int] = {None: 1}
    for function in nx.topological_sort(calling):
        sizes[function] = sum(sizes[callee] for callee in inner[function])
    if (total := sum(sizes[_called(model, call)] for call in calls)) > MOST_NODES:
        raise EditError(f"Inlining would make {total:,} nodes, and the limit is {MOST_NODES:,}.")


def _obstacles(draft: Draft, function: Function) -> list[Remark]:
    found = []
    for node in _nodes_in(function):
        here, there = (find(node.domain, node.op_type, each.opsets) for each in (function, draft.model))
        if here and here.since_version != (there and there.since_version):
            found.append(
                draft.about(node, f"in {quoted(function.name)} differs at the model's opset; convert it first.")
            )
        if taken := [each for each in node.attributes if each.reference and each.kind.item is Kind.GRAPH]:
            found.append(Remark(f"{names.describe(node)} takes the graph {quoted(taken[0].name)} from its caller."))
    return found
