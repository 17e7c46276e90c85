"""Inferring types and looking for problems in the background, again after each edit."""

from __future__ import annotations

import gc
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from netwright.analysis import topology
from netwright.api import collector_paused
from netwright.edits.changes import Change
from netwright.errors import Error
from netwright.graph import Function, Model, Type, Value
from netwright.progress import Progress
from netwright.ui.tasks import Task, run_task

if TYPE_CHECKING:
    from netwright.analysis.problems import Examination, Problem

_SETTLE = 250  # ms of quiet before it starts
_PATIENCE = 1500  # ms
_MOST_TRACED = 400  # nodes; following more would hold the window up


class Examiner(QObject):
    types_changed = Signal()
    problems_changed = Signal()
    _found = Signal(int, object)

    def __init__(self, model: Model, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self._task: Task | None = None
        self._round = 0
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE)
        self._timer.timeout.connect(self._start)
        self._found.connect(self._take)
        self._answered = -1
        self._waiting: Callable[[], object] | None = None
        self._impatient = False
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(self._lose_patience)
        self.types: Mapping[Value, Type] = {}
        self.problems: Sequence[Problem] | None = None
        """None until the first are known."""
        self.finished = False
        self.note = ""
        """Why the last round could not finish."""

    def stop(self) -> None:
        """Until the next `schedule`."""
        if self._task:
            self._task.abandon()
        self._round += 1
        self.finished = False
        self._timer.stop()

    def schedule(self) -> None:
        self.stop()
        self._timer.start()

    def when_current(self, then: Callable[[], object]) -> None:
        """Call `then` once `problems` are those of the model as it is. Past a moment, the quick checks will do."""
        if self.finished:
            then()
            return
        self._waiting, self._impatient = then, False
        self._patience.start()
        if self._timer.isActive():
            self._timer.stop()
            self._start()

    def _lose_patience(self) -> None:
        self._impatient = True
        self._release()

    def _release(self) -> None:
        if self._waiting and (self.finished or (self._impatient and self._answered == self._round)):
            then, self._waiting = self._waiting, None
            then()

    def follow(self, change: Change) -> None:
        """A type that is shown must be true, so those that `change` may have made false go at once."""
        self.schedule()
        if not change.cosmetic and self.types:
            self.types = _unaffected(self.types, change)
            self.types_changed.emit()

    def _start(self) -> None:
        model, this_round, is_first = self._model, self._round, self._answered < 0

        def work(progress: Progress) -> Examination:
            from netwright.analysis.problems import examine

            with collector_paused():
                found = examine(model, progress, lambda partial: self._found.emit(this_round, partial))
                if is_first:  # it has decoded every attribute, and going through those would stall each collection
                    gc.freeze()
            return found

        self._task = run_task(self, work, self._finish, self._fail)

    def _take(self, its_round: int, found: Examination) -> None:
        if its_round != self._round:
            return
        if found.types:
            self.types = found.types
            self.types_changed.emit()
        self.problems, self.note, self._answered = found.problems, "", its_round
        self.problems_changed.emit()
        self._release()

    def _finish(self, found: Examination) -> None:
        self.finished = True
        self._take(self._round, found)

    def _fail(self, error: Error) -> None:
        self.finished, self.problems, self.note = True, self.problems or (), str(error)
        self.problems_changed.emit()
        self._release()


def _unaffected(types: Mapping[Value, Type], change: Change) -> dict[Value, Type]:
    graphs = {node.graph for node in change.nodes} | {value.graph for value in change.values}
    if len(graphs) != 1 or any(graph.outer or isinstance(graph, Function) for graph in graphs):
        return {}
    kept = dict(types)
    stale = set(change.values)
    waiting = [*change.nodes, *(user for value in stale for user in topology.consumers(value))]
    seen = set(waiting)
    while waiting:
        node = waiting.pop()
        if len(seen) > _MOST_TRACED or node.subgraphs:
            return {}
        for value in filter(None, node.outputs):
            stale.add(value)
            fresh = set(topology.consumers(value)) - seen
            seen |= fresh
            waiting += fresh
    for value in stale:
        kept.pop(value, None)
    return kept
