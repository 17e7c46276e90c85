"""Runs a snapshot with LiteRT, in the child process.

LiteRT reuses the memory of inner tensors and has no timer for operators, so both are had from parts of the model.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod

import numpy as np

from netwright.analysis.running.data import Data
from netwright.analysis.running.formats import Job, Port, Refusal
from netwright.analysis.tflite.runner import is_observable
from netwright.analysis.tflite.runner_parts import Parts, Snapshot, invoke
from netwright.codecs.tflite.composing import source_of
from netwright.graph import Node
from netwright.graph.types import shape_of
from netwright.progress import Progress, share_of

_PASS_BYTES = 128 << 20


def run(job: Job, progress: Progress) -> tuple[list[Data], float]:
    parts = Parts(Snapshot(job))
    return invoke(parts.write(parts.inputs, parts.nodes, parts.outputs), job.feeds)


def trace(job: Job, progress: Progress) -> Iterator[tuple[Port, Data]]:
    return _trace(job, Parts(Snapshot(job)), job.feeds, progress)


def _trace(job: Job, parts: Parts, feeds: Mapping[int, Data], progress: Progress) -> Iterator[tuple[Port, Data]]:
    """Each pass starts from the inputs again, since variables carry state that no edge shows."""
    nodes, numbers = parts.nodes, parts.snapshot.numbering.numbers
    start, end = 0, len(nodes)
    to_enter = {at for at, node in enumerate(nodes) if numbers[node] in job.within}
    failure: Refusal | None = None
    while start < end:
        inner_progress = share_of(progress, start, 1, len(nodes), 0, 1)
        if start in to_enter:
            to_enter.remove(start)
            yield from _enter(job, parts, start, feeds, inner_progress)
        stop, size = start + 1, _stored_size(nodes[start])
        while stop < end and size < _PASS_BYTES and stop not in to_enter and not job.one_by_one:
            size += _stored_size(nodes[stop])
            stop += 1
        wanted = {
            (numbers[node], position): value
            for node in nodes[start:stop]
            for position, value in enumerate(node.outputs)
            if value and is_observable(value)
        }
        try:
            results = parts.compute(stop, list(wanted.values()), feeds)
        except Refusal as refusal:
            if refusal.node is None or refusal.node >= end:
                raise Refusal(str(refusal)) from None
            failure, end = Refusal(str(refusal), numbers[nodes[refusal.node]]), refusal.node
            continue  # first give all that comes before it
        yield from zip(wanted, results, strict=True)
        start = stop
    if failure:
        raise failure


def _enter(
    job: Job, parts: Parts, position: int, feeds: Mapping[int, Data], progress: Progress
) -> Iterator[tuple[Port, Data]]:
    """The branch that the node takes, its first iteration, or the graph that it calls."""
    node, snapshot = parts.nodes[position], parts.snapshot
    operands = [value for value in node.inputs if value]
    known = {parts.inputs[at]: data for at, data in feeds.items()}
    known |= {value: value.tensor.numpy() for value in operands if value.tensor and value not in known}
    if missing := [value for value in dict.fromkeys(operands) if value not in known]:
        known |= zip(missing, parts.compute(position, missing, feeds), strict=True)
    arguments, graphs = [known[value] for value in operands], list(node.subgraphs)
    by_name = {each.name: each.value for each in node.attributes}
    if node.op_type == "IF":
        taken = by_name.get("then" if np.asarray(arguments.pop(0)).all() else "else")
        graphs = [graph for graph in graphs if graph is taken]
    elif node.op_type == "WHILE":
        # Of a subgraph that it shares with others, a node has only the index.
        condition = by_name.get("cond") or source_of(snapshot.model).graphs[by_name["cond_subgraph_index"]]
        test = Parts(snapshot, condition)
        (goes_on,) = test.compute(len(test.nodes), test.outputs, dict(enumerate(arguments)))
        graphs = [graph for graph in graphs if graph is condition or np.asarray(goes_on).all()]
    for graph in graphs:
        yield from zip(map(snapshot.numbering.port_of, graph.inputs), arguments, strict=False)
        yield from _trace(job, Parts(snapshot, graph), dict(enumerate(arguments)), progress)


def profile(job: Job, progress: Progress) -> dict[int, float]:
    """Each operator is run alone, on what it gets in the whole model. One that cannot be has no time."""
    parts, values = Parts(Snapshot(job)), trace(job, progress)
    live = {parts.inputs[position]: data for position, data in job.feeds.items()}
    last_use = {value: number for number, node in enumerate(parts.nodes) for value in node.inputs}
    seconds = {}
    for number, node in enumerate(parts.nodes):
        progress(number / len(parts.nodes))
        inputs = [value for value in dict.fromkeys(node.inputs) if value and value.tensor is None]
        outputs = [value for value in node.outputs if value and is_observable(value)]
        if outputs and live.keys() >= set(inputs):
            with suppress(Refusal):
                feeds = {position: live[value] for position, value in enumerate(inputs)}
                seconds[number] = invoke(parts.write(inputs, [node], outputs), feeds, warm=True)[1]
        live |= {value: next(values)[1] for value in outputs}
        live = {value: data for value, data in live.items() if last_use.get(value, -1) > number}
    return seconds


def _stored_size(node: Node) -> int:
    shapes = (shape_of(value.type) or () for value in node.outputs if value)
    return sum(4 * prod(size if isinstance(size, int) else 64 for size in shape) for shape in shapes)
