"""The weights of a model: its initializers and what its constant nodes yield, in every graph."""

from collections.abc import Iterator
from typing import NamedTuple

from netwright import ops
from netwright.errors import DataError
from netwright.graph import Model, Tensor, Value
from netwright.progress import Progress, ignore_progress

_REPORT_EVERY = 128  # values


class Weight(NamedTuple):
    value: Value
    tensor: Tensor
    nbytes: int
    """0 if the tensor is too damaged to tell."""


def weights(model: Model, progress: Progress = ignore_progress) -> Iterator[Weight]:
    """Graph by graph, initializers first."""
    candidates: list[Value] = []
    for graph in model.graphs():
        candidates += graph.initializers
        candidates += (value for node in graph.nodes for value in node.outputs[:1] if value is not None)
    for done, value in enumerate(candidates):
        if done % _REPORT_EVERY == 0:
            progress(done / len(candidates))
        if (tensor := ops.constant_of(model, value)) is not None:
            yield Weight(value, tensor, size_in_bytes(tensor))


def size_in_bytes(tensor: Tensor) -> int:
    """0 for one of an unknown type in a file that is gone."""
    try:
        return tensor.nbytes
    except DataError:
        return 0
