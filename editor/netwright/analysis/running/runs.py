"""Running a model as it is, unsaved, in the child process."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from netwright import child, ops
from netwright.analysis.running.data import Data
from netwright.analysis.running.formats import Job, LibraryError, Port, Refusal, runner
from netwright.analysis.running.nesting import holders_from, nodes_around, why_hidden
from netwright.analysis.running.numbering import Numbering
from netwright.analysis.shapes.order import dependency_order
from netwright.analysis.titles import first_few, node_title
from netwright.errors import DataError, RunError
from netwright.graph import Model, Node, Value
from netwright.ops.catalog import constant_from
from netwright.progress import Progress, ignore_progress, portion
from netwright.text import counted, quoted

_ROOM = 128 << 20
"""The bytes of inner values that are kept, so that a click on a neighbouring edge needs no new run."""


def ask_child(function: str, *arguments: object, progress: Progress, **options: Any) -> Any:
    """A runtime reports nothing while it works, so only the user decides that it has taken too long."""
    return child.call(
        f"{__package__}.questions:{function}", *arguments, progress=progress, patience=math.inf, **options
    )


class Run:
    """One state of a model with one set of inputs. Each question runs it again, always with the same result."""

    def __init__(
        self,
        model: Model,
        feeds: Mapping[Value, Data],
        seed: int = 0,
        library: Path | None = None,
        is_current: Callable[[], bool] = lambda: True,
        notes: Sequence[str] = (),
    ) -> None:
        """`library` holds custom operators. `is_current` says whether the model is still as it was."""
        if library and not runner(model).TAKES_LIBRARY:
            raise LibraryError("The runtime of this format cannot load custom operators from a library.")
        if library and not library.is_file():
            raise LibraryError(f"There is no custom-operator library at {quoted(str(library))}.")
        self.model = model
        self.feeds = feeds
        self._seed = seed
        self._library = library and library.absolute()
        self._is_current = is_current
        self._inner: dict[Value, Data] = {}
        self.inputs = {value.name: data for value, data in feeds.items()}
        self.results: dict[Value, Data] = {}
        self.seconds = 0.0
        self._notes = notes
        self._seeded: list[str] = []

    @property
    def outputs(self) -> dict[str, Data]:
        """The `results` by name."""
        return {value.name: data for value, data in self.results.items()}

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        return [*self._notes, *self._seeded]

    def execute(self, progress: Progress = ignore_progress) -> Run:
        """Compute the outputs. After a `RunError`, the values before its node can still be asked for."""
        if not self.model.graph.outputs:
            raise RunError("The model has no outputs, so there is nothing to compute.")
        try:
            outputs, self.seconds = self._ask("run", progress=progress)
        except child.ChildError as crash:
            node = self._fatal_node(progress)
            raise RunError(f"The run stopped at {node_title(node)}. {crash}" if node else str(crash), node) from crash
        self.results = dict(zip(self.model.graph.outputs, outputs, strict=True))
        if random := list(filter(runner(self.model).is_random, self.numbering.nodes)):
            named = first_few(map(node_title, random), 3)
            self._seeded = [f"Seeded {counted(len(random), 'random node')}: {named}."]
        return self

    def _fatal_node(self, progress: Progress) -> Node | None:
        """The one at which the child process dies again."""
        finished: list[int] = []
        try:
            self._ask("finished_nodes", progress=progress, on_partial=finished.append)
        except child.ChildError:
            if finished or not self._library:  # or else it may have died loading the library
                nodes = dependency_order(self.model.graph, progress).nodes
                left = nodes[nodes.index(self.numbering.nodes[finished[-1]]) + 1 :] if finished else nodes
                return next((node for node in left if not constant_from(self.model, node)), None)
        return None

    def copy(self) -> Run:
        """With the inputs and outputs, and nothing else that has been worked out."""
        run = Run(self.model, self.feeds, self._seed, self._library, self._is_current, self.notes)
        run.results, run.seconds = self.results, self.seconds
        return run

    def knows(self, value: Value) -> bool:
        """Whether `value` can answer without running anything."""
        return value in self.feeds or value in self.results or value in self._inner

    def value(self, value: Value | str, progress: Progress = ignore_progress) -> Data:
        """What flowed along any edge: in a loop on its first iteration, and in a function at its first call."""
        self._check_current()
        value = self.model.value(value) if isinstance(value, str) else value
        for known in self.feeds, self.results, self._inner:
            if value in known:
                return known[value]
        if tensor := ops.constant_of(self.model, value):
            return tensor.numpy()
        if reason := why_hidden(self.model, value):
            raise RunError(reason)
        inner: dict[Value, Data] = {}
        self._inner = {}

        def take(batch: list[tuple[Port, Data]]) -> None:
            inner.update((self.numbering.value_at(port), data) for port, data in batch)

        around = nodes_around(self.model, value.graph)
        self._ask("fetch", self.numbering.port_of(value), _ROOM, progress=progress, within=around, on_partial=take)
        self._inner = inner
        if value not in inner:
            cause = "this run does not reach it" if around else "the runtime does not keep it"
            raise RunError(f"{quoted(value.name)} cannot be observed, since {cause}.")
        return inner[value]

    def first_non_finite(self, progress: Progress = ignore_progress) -> Value | None:
        """The first result of a node that holds NaN or infinity. Its `producer` is that node.

        Branches and the first iteration of loops are searched too. A function's call stands for its body.
        """
        holders = [holder for node in self.model.graph.nodes for holder in holders_from(self.model, node)]
        port = self._ask("first_non_finite", progress=progress, within=holders)
        return self.numbering.value_at(port) if port else None

    def times(self, progress: Progress = ignore_progress) -> dict[Node, float]:
        """The seconds that each node takes, without the runtime's fusions. Nodes that did not run are left out."""
        return {
            self.numbering.nodes[number]: seconds for number, seconds in self._ask("profile", progress=progress).items()
        }

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.model)

    @contextmanager
    def job(self, progress: Progress, within: Sequence[Node] = ()) -> Iterator[Job]:
        """A snapshot that lasts as long as the block."""
        self._check_current()
        model, writer = self.model, runner(self.model)
        order = dependency_order(model.graph, portion(progress, 0, 0))
        if order.cycles:
            raise RunError(f"The model cannot run: {node_title(order.cycles[0][0])} is in a cycle.", order.cycles[0][0])
        feeds = {
            position: self.feeds[value] for position, value in enumerate(model.graph.inputs) if value in self.feeds
        }
        with tempfile.TemporaryDirectory(prefix="netwright-run-") as folder:
            path = Path(folder, "model").resolve()
            try:
                borrowed = writer.write_snapshot(model, path, progress)
            except OSError as error:
                raise DataError(f"Cannot write a copy of the model to run: {error.strerror}.") from error
            number = self.numbering.numbers.__getitem__
            job = Job(writer.ENGINE, path, list(map(number, order.nodes)), feeds, self._seed, self._library)
            try:
                yield job._replace(within=frozenset(map(number, within)))
            finally:
                if self._library:  # its code would stay loaded, also after it is rebuilt or no longer chosen
                    child.stop_children()
        for store in borrowed:
            if not store.is_at(store.path):
                raise DataError(f"{quoted(store.path.name)} was written while the model ran; run it again.")

    def _ask(
        self, function: str, *arguments: object, progress: Progress, within: Sequence[Node] = (), **options: Any
    ) -> Any:
        with self.job(portion(progress, 0, 0.3), within) as job:
            try:
                return ask_child(function, job, *arguments, progress=portion(progress, 0.3, 1), **options)
            except Refusal as refusal:
                node = None if refusal.node is None else self.numbering.nodes[refusal.node]
                where = f"The run stopped at {node_title(node)}" if node else "The model cannot run"
                raise RunError(f"{where}: {refusal}.", node) from None

    def _check_current(self) -> None:
        if not self._is_current():
            raise RunError("The model has been edited since this run; run it again.")
