"""Putting the nodes of each function in the place of its calls."""

from netwright import ops
from netwright.edits import names, wiring
from netwright.edits import primitives as p
from netwright.errors import EditError
from netwright.graph import Attribute, Function, Kind, Model, Node
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.adopting import Adoption
from netwright.jobs.onnx.stand_in import StandIn, relay_outputs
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
    if not functions:
        return
    calls = [node for node in draft.nodes() if not isinstance(node.graph.root, Function) and _called(model, node)]
    training = (node for node in calls if any(node.graph.is_within(graph) for graph in model.side_graphs))
    draft.refuse_if([draft.about(node, "is a call in the training information.") for node in training])
    used = model.functions_called_by(calls)
    _check_size(model, calls)
    for function in used:
        for domain, version in function.opsets:
            if any(canonical(node.domain) == canonical(domain) for node in _nodes_in(function)):
                wiring.import_domain(draft.step, model.graph, domain, version)
    draft.refuse_if([each for function in used for each in _obstacles(draft, function)])
    draft.step.do(p.SpliceFunctions(0, functions, tuple(used)))
    if used:
        draft.count(_replace_calls(draft), "call", "Replaced {} by the nodes of the function.")
    idle = {each.domain for each in functions} - {node.domain for node in draft.nodes()} - {"", "ai.onnx"}
    draft.set_header("opsets", tuple(each for each in model.opsets if each[0] not in idle))
    draft.count(len(functions), "function", "Removed {}.")


def _replace_calls(draft: Draft) -> int:
    """Returns how many there were."""
    model = draft.model
    relay_outputs(draft)
    called = {node: function for node in draft.nodes() if (function := model.function_of(node))}
    stand_in = StandIn(draft, {})
    answer = draft.ask(f"{__package__}.libraries.inliner:inline", stand_in.data, start=0.2, end=0.6)
    draft.step.do(p.SpliceFunctions(0, tuple(model.functions), ()))
    paths: set[tuple[Node, ...]] = set()
    for node, (*calls, origin) in draft.paced(Adoption(draft, stand_in, answer).origins.items()):
        paths.update(tuple(calls[: depth + 1]) for depth in range(len(calls)))
        if calls:
            _add_defaults(draft, node, origin, [(call, called[call]) for call in calls])
            _add_metadata(node, calls)
    return len(paths)


def _add_defaults(draft: Draft, node: Node, origin: Node, calls: list[tuple[Node, Function]]) -> None:
    """ONNX's inliner drops an attribute that the call leaves to the function's default."""
    passed: dict[str, Attribute] = {}
    for call, function in calls:
        passed = {each.name: each for each in (*function.defaults, *with_references_resolved(call.attributes, passed))}
    references = tuple(each for each in origin.attributes if each.reference and not node.attribute(each.name))
    if dropped := with_references_resolved(references, passed):
        draft.set_attributes(node, (*node.attributes, *dropped))


def _add_metadata(node: Node, calls: list[Node]) -> None:
    """What the calls said of themselves, where the node does not say otherwise."""
    if inherited := {key: text for call in calls for key, text in call.notes.metadata}:
        notes = node.notes
        own = dict(notes.metadata)
        added = tuple(entry for entry in inherited.items() if entry[0] not in own)
        node.edited_notes = notes._replace(metadata=notes.metadata + added)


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
