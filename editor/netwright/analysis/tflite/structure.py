"""Where a graph breaks the rules that only TFLite has."""

import math
from collections.abc import Iterator

from netwright.analysis.shapes.results import Problem, Severity
from netwright.codecs.tflite import faults
from netwright.graph import Graph, Model, Node, Value
from netwright.graph.types import shape_of
from netwright.ops.tflite import bodies
from netwright.progress import Progress, paced
from netwright.text import counted, quoted

NAMES_IDENTIFY = False
RUNS_IN_LISTED_ORDER = True


def format_problems(model: Model, graph: Graph, progress: Progress) -> Iterator[Problem]:
    for value in paced(graph.values(), progress):
        for fault in filter(None, (faults.of_data(value), _quantization_fault(value))):
            yield Problem(Severity.ERROR, fault, graph, value.producer or next(iter(value.uses), None), value)
    for node in paced(graph.nodes, progress):
        for fault in filter(None, (faults.of_options(model, node), _wiring_fault(node))):
            yield Problem(Severity.ERROR, fault, graph, node)
    if graph is model.graph:
        yield from (Problem(Severity.WARNING, caveat, graph) for caveat in faults.of_file(model, progress))


def _quantization_fault(value: Value) -> str:
    quantization = value.quantization
    if quantization is None:
        return ""
    if misfit := quantization.misfit(shape_of(value.type)):
        return f"The quantization of {quoted(value.name)} does not fit, since {misfit}."
    if not all(map(math.isfinite, quantization.scales)) or min(quantization.scales, default=0) < 0:
        return f"{quoted(value.name)} has a scale that is negative or not finite."
    return ""


def _wiring_fault(node: Node) -> str:
    """LiteRT does not check all of this before it relies on it."""
    for graph in node.subgraphs:
        if (counts := bodies.port_counts(node, graph)) and counts != (len(graph.inputs), len(graph.outputs)):
            wanted = f"{counted(counts[0], 'input')} and {counted(counts[1], 'output')}"
            present = f"{len(graph.inputs)} and {len(graph.outputs)}"
            return f"The subgraph {quoted(graph.name)} needs {wanted}, and has {present}."
    return ""
