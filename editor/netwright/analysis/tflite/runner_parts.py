"""Rewires a snapshot in the child process, so that LiteRT runs only a part of it."""

from __future__ import annotations

import copy
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from netwright import codecs
from netwright.analysis.running.data import Data
from netwright.analysis.running.formats import Job, Refusal
from netwright.analysis.running.numbering import Numbering
from netwright.analysis.tflite.examination import read_refusal
from netwright.analysis.tflite.runner import is_random, write_snapshot
from netwright.codecs.tflite.composing import source_of
from netwright.graph import Attribute, Graph, Kind, Node, Value
from netwright.graph.lists import NodeList, ValueList
from netwright.progress import ignore_progress


class Snapshot:
    """With its random nodes seeded."""

    def __init__(self, job: Job) -> None:
        self.part_path = job.path.with_name(f"part-{id(self)}")
        self.model = model = codecs.read(job.path, ignore_progress)[0]
        model.signatures = ()
        source_of(model).file.pieces = None  # or each write would first check whether it is the whole file
        self.numbering = Numbering(model)
        for seed, node in enumerate(filter(is_random, self.numbering.nodes), job.seed + 1):
            if not any(each.value for each in node.attributes if each.name in ("seed", "seed2")):
                node.attributes = (Attribute("seed", Kind.INT, seed),)


class Parts:
    """Writes parts of one graph, by default the main one, as models of their own."""

    def __init__(self, snapshot: Snapshot, graph: Graph | None = None) -> None:
        self.snapshot = snapshot
        self._graph = graph = graph or snapshot.model.graph
        self.inputs, self.nodes, self.outputs = graph.inputs, graph.nodes, graph.outputs
        self._weights = graph.initializers

    def compute(self, count: int, wanted: Sequence[Value], feeds: Mapping[int, Data]) -> list[Data]:
        """By running the first `count` nodes."""
        return invoke(self.write(self.inputs, self.nodes[:count], wanted), feeds)[0]

    def write(self, inputs: Sequence[Value], nodes: Sequence[Node], outputs: Sequence[Value]) -> Path:
        model, graph = copy.copy(self.snapshot.model), self._graph
        used = dict.fromkeys([*(value for node in nodes for value in node.inputs), *inputs, *outputs])
        model.graph = graph
        graph.inputs, graph.nodes, graph.outputs = ValueList(inputs), NodeList(nodes), ValueList(outputs)
        graph.initializers = ValueList(value for value in used if value and value in self._weights)
        try:
            write_snapshot(model, self.snapshot.part_path, ignore_progress)
        finally:
            graph.inputs, graph.nodes, graph.outputs = self.inputs, self.nodes, self.outputs
            graph.initializers = self._weights
        return self.snapshot.part_path


def invoke(path: Path, feeds: Mapping[int, Data], warm: bool = False) -> tuple[list[Data], float]:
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
