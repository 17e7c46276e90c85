"""The rules of structure that are ONNX's own."""

from collections.abc import Iterator

from netwright.analysis.shapes.results import Problem, Severity
from netwright.graph import Graph, Model, Node, Opsets
from netwright.ops.onnx import domains, find
from netwright.progress import Progress, paced
from netwright.text import quoted


def format_problems(model: Model, graph: Graph, progress: Progress) -> Iterator[Problem]:
    if graph is model.graph:
        yield from _interface(model)
    opsets = model.opsets_of(graph)
    # onnxruntime lets a function lean on the model's imports.
    imported = {domains.canonical(domain) for domain, _ in opsets + model.opsets}
    first_uses: dict[tuple[str, str], Node] = {}
    for node in paced(graph.nodes, progress, 0, 0):
        first_uses.setdefault((domains.canonical(node.domain), node.op_type), node)
    for (domain, _), node in first_uses.items():
        if domain not in imported:
            imported.add(domain)
            message = f"The domain {quoted(domain or 'ai.onnx')} is used, but no opset is imported for it."
            forgiven = domain and domain in domains.KNOWN  # onnxruntime takes its latest version
            yield Problem(Severity.WARNING if forgiven else Severity.ERROR, message, graph, node)
    too_new = {key: since for key, node in first_uses.items() if (since := _arrival(model, node, opsets))}
    for node in graph.nodes if too_new else ():
        if since := too_new.get((domains.canonical(node.domain), node.op_type), 0):
            message = f"{node.op_type} is not in the imported opset; it came in opset {since}."
            yield Problem(Severity.ERROR, message, graph, node)


def _arrival(model: Model, node: Node, opsets: Opsets) -> int:
    """The opset that brought the node's operator, if that is later than the imported one."""
    if find(node.domain, node.op_type, opsets) or model.function_of(node):
        return 0
    latest = find(node.domain, node.op_type, ())
    versions = range(1, latest.since_version + 1) if latest else ()
    return next((each for each in versions if find(node.domain, node.op_type, ((node.domain, each),))), 0)


def _interface(model: Model) -> Iterator[Problem]:
    graph = model.graph
    if model.format_version < 1:
        yield Problem(Severity.ERROR, "The model states no IR version.", graph)
    for value in graph.inputs:
        if value.type is None:
            yield Problem(Severity.ERROR, f"The input {quoted(value.name)} has no type.", graph, value=value)
    for value in graph.outputs:
        if value.type is None and not value.dangling:
            message = f"The output {quoted(value.name)} has no stored type, which ONNX requires."
            yield Problem(Severity.WARNING, message, graph, value.producer, value)
    inputs = set(graph.inputs)
    unlisted = [value for value in graph.initializers if value not in inputs]
    if unlisted and 1 <= model.format_version < 4:
        message = f"Below IR version 4 every initializer must also be an input, and {quoted(unlisted[0].name)} is not."
        yield Problem(Severity.WARNING, message, graph, value=unlisted[0])
