"""Finds what runs a model, by its format."""

import importlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from netwright.analysis.running.data import Data
from netwright.codecs.storage import FileStore
from netwright.errors import Error, RunError
from netwright.graph import Model, Node
from netwright.progress import Progress

Port = tuple[int, int]
"""A node's number and the position of one of its outputs. Nodes are numbered in the order of `Model.graphs`."""


def input_port(graph: int, position: int) -> Port:
    """Of an input of a subgraph or a function. Graphs are numbered in the same order."""
    return ~graph, position


class Job(NamedTuple):
    """All that the child process needs to run a model."""

    engine: str
    """The module that is the `Engine`."""
    path: Path
    """The snapshot, in a folder of its own that the engine may write to."""
    order: list[int]
    """The numbers of the main graph's nodes, in an order in which they can run."""
    feeds: Mapping[int, Data]
    """By the position of the input."""
    seed: int
    library: Path | None
    one_by_one: bool = False
    """Whether a trace gives each node's results before it touches the next node, which is slow."""
    within: frozenset[int] = frozenset()
    """The nodes that a trace steps into before it runs them: the branch taken, the first iteration, or the function."""


class Refusal(RunError):
    """As the child process raises it: the end of a sentence, and the number of the node."""

    node: int | None


class LibraryError(Error):
    """The custom-operator library cannot be used, which is no fault of any model or node."""


class Runner(Protocol):
    """The side of a format that works on the document. It loads no runtime."""

    ENGINE: str
    TAKES_LIBRARY: bool

    def write_snapshot(self, model: Model, path: Path, progress: Progress) -> set[FileStore]:
        """Write the model as it is, changing nothing in it. Gives the files whose weights are used where they lie."""

    def is_random(self, node: Node) -> bool: ...

    def is_loop(self, node: Node) -> bool: ...

    def can_enter(self, model: Model, node: Node) -> bool:
        """Whether the node may be among a job's `within`."""


class Engine(Protocol):
    """The side of a format that works in the child process. Each function raises `Refusal`."""

    def run(self, job: Job, progress: Progress) -> tuple[list[Data], float]:
        """The outputs in order, and the seconds that computing them took."""

    def trace(self, job: Job, progress: Progress) -> Iterator[tuple[Port, Data]]:
        """What each node of the main graph yields, in order, holding only what later nodes need."""

    def profile(self, job: Job, progress: Progress) -> dict[int, float]:
        """The seconds that each node takes, its subgraphs and its function included."""


def runner(model: Model) -> Runner:
    return cast(Runner, importlib.import_module(f"netwright.analysis.{model.format}.runner"))


def engine(job: Job) -> Engine:
    return cast(Engine, importlib.import_module(job.engine))
