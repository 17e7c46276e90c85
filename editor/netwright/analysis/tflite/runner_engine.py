"""Runs a snapshot with LiteRT, in the child process.

LiteRT reuses the memory of inner tensors and has no timer for operators, so both are had from parts of the model. The
child reads a model of its own for that, and rewires it.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from netwright import codecs
from netwright.analysis.running.data import Data
from netwright.analysis.running.formats import Job, Port, Refusal
from netwright.analysis.tflite.examination import read_refusal
from netwright.analysis.tflite.runner import is_random, write_snapshot
from netwright.codecs.tflite.composing import source_of
from netwright.graph import DTYPES, Attribute, Kind, Node, TensorType, Value
from netwright.graph.lists import NodeList, ValueList
from netwright.progress import Progress, ignore_progress

_PASS_BYTES = 128 << 20


def run(job: Job, progress: Progress) -> tuple[list[Data], float]:
    parts = _Parts(job)
    return _invoke(parts.write(parts.inputs, parts.nodes, parts.outputs), job.feeds)


def trace(job: Job, progress: Progress) -> Iterator[tuple[Port, Data]]:
    """Each pass starts from the inputs again, since variables carry state that no edge shows."""
    parts, start = _Parts(job), 0
    nodes, end = parts.nodes, len(parts.nodes)
    failure: Refusal | None = None
    while start < end:
        progress(start / len(nodes))
        stop, size = start, 0
        while stop < end and size < _PASS_BYTES and not (job.one_by_one and stop > start):
            size += sum(_stored_size(value) for value in nodes[stop].outputs if value)
            stop += 1
        wanted = {
            (number, position): value
            for number in range(start, stop)
            for position, value in enumerate(nodes[number].outputs)
            if value and _is_observable(value)
        }
        try:
            results = _invoke(parts.write(parts.inputs, nodes[:stop], list(wanted.values())), job.feeds)[0]
        except Refusal as refusal:
            if refusal.node is None or refusal.node >= end:
                raise
            failure, end = refusal, refusal.node  # first give all that comes before it
            continue
        yield from zip(wanted, results, strict=True)
        start = stop
    if failure:
        raise failure


def profile(job: Job, progress: Progress) -> dict[int, float]:
    """Each operator is run alone, on what it gets in the whole model. One that cannot be has no time."""
    parts, values = _Parts(job), trace(job, progress)
    live = {parts.inputs[position]: data for position, data in job.feeds.items()}
    last_use = {value: number for number, node in enumerate(parts.nodes) for value in node.inputs}
    seconds = {}
    for number, node in enumerate(parts.nodes):
        progress(number / len(parts.nodes))
        inputs = [value for value in dict.fromkeys(node.inputs) if value and value.tensor is None]
        outputs = [value for value in node.outputs if value and _is_observable(value)]
        if outputs and live.keys() >= set(inputs):
            with suppress(Refusal):
                feeds = {position: live[value] for position, value in enumerate(inputs)}
                seconds[number] = _invoke(parts.write(inputs, [node], outputs), feeds, warm=True)[1]
        live |= {value: next(values)[1] for value in outputs}
        live = {value: data for value, data in live.items() if last_use.get(value, -1) > number}
    return seconds


def _is_observable(value: Value) -> bool:
    """Handles of variables and tables are not."""
    return isinstance(value.type, TensorType) and value.type.dtype in DTYPES and DTYPES[value.type.dtype].bits != 4


def _stored_size(value: Value) -> int:
    shape = value.type.shape if isinstance(value.type, TensorType) else None
    return 4 * prod(size if isinstance(size, int) else 64 for size in shape or ())


class _Parts:
    def __init__(self, job: Job) -> None:
        self._path = job.path.with_name(f"part-{id(self)}")
        self._model = model = codecs.read(job.path, ignore_progress)[0]
        model.signatures = ()
        source_of(model).file.pieces = None  # or each write would first check whether it is the whole file
        graph = model.graph
        self.inputs, self.nodes, self.outputs = list(graph.inputs), list(graph.nodes), list(graph.outputs)
        self._weights = set(graph.initializers)
        random = filter(is_random, (node for each in model.graphs() for node in each.nodes))
        for seed, node in enumerate(random, job.seed + 1):
            if not any(each.value for each in node.attributes if each.name in ("seed", "seed2")):
                node.attributes = (Attribute("seed", Kind.INT, seed),)

    def write(self, inputs: Sequence[Value], nodes: Sequence[Node], outputs: Sequence[Value]) -> Path:
        graph = self._model.graph
        used = dict.fromkeys([*(value for node in nodes for value in node.inputs), *inputs, *outputs])
        graph.inputs, graph.nodes, graph.outputs = ValueList(inputs), NodeList(nodes), ValueList(outputs)
        graph.initializers = ValueList(value for value in used if value in self._weights)
        write_snapshot(self._model, self._path, ignore_progress)
        return self._path


def _invoke(path: Path, feeds: Mapping[int, Data], warm: bool = False) -> tuple[list[Data], float]:
    """On the plain kernels, which fuse nothing. Some models run only on the default delegate."""
    refusals = []
    for resolver in OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES, OpResolverType.BUILTIN:
        try:
            return _compute(Interpreter(str(path), experimental_op_resolver_type=resolver), feeds, warm)
        except (ValueError, RuntimeError) as error:
            refusals.append(str(error))
    sentence, number = read_refusal(refusals[0])
    raise Refusal(sentence.rstrip("."), number)


def _compute(interpreter: Any, feeds: Mapping[int, Data], warm: bool) -> tuple[list[Data], float]:
    details = interpreter.get_input_details()
    arrays = {details[position]["index"]: np.asarray(data) for position, data in feeds.items()}
    for index, array in arrays.items():
        interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    for _ in range(1 + warm):
        for index, array in arrays.items():
            interpreter.set_tensor(index, array)
        start = time.perf_counter()
        interpreter.invoke()
        seconds = time.perf_counter() - start
    return [np.asarray(interpreter.get_tensor(each["index"])) for each in interpreter.get_output_details()], seconds
