"""Sends a snapshot to the child process, and puts what comes back on the model's own nodes and values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from netwright import child
from netwright.analysis.onnx.snapshot import OMITTED, Snapshot
from netwright.analysis.shapes.results import Examination, Problem, Severity, TypesByCall
from netwright.graph import Model, Type, Value
from netwright.progress import Progress, paced, portion
from netwright.text import counted, printable, quoted

if TYPE_CHECKING:
    from netwright.analysis.onnx.call import Conflict
    from netwright.analysis.onnx.job import Report
    from netwright.analysis.onnx.stale import Stale


def infer(
    model: Model, progress: Progress, ask_runtime: bool, on_partial: Callable[[Examination], None] | None
) -> Examination:
    snapshot = Snapshot(model, portion(progress, 0, 0.3))
    found = Examination({}, [])
    done = 0.3

    def advance(share: float) -> None:
        nonlocal done
        done = max(done, 0.3 + 0.7 * share)
        progress(done)

    def take(report: Report) -> None:
        for value, type in zip(paced(snapshot.values, progress, done, done), report.types, strict=True):
            if type is not None:
                found.types[value] = type
        found.problems.extend(_conflicts(model, snapshot, report.conflicts))
        found.problems.extend(_stale(snapshot, each) for each in {each.value: each for each in report.stale}.values())
        if on_partial:
            on_partial(found)

    job = f"{__package__}.job:examine"
    refusals = child.call(job, snapshot.skeleton, ask_runtime, progress=advance, on_partial=take)
    return Examination(found.types, [*found.problems, *_conflicts(model, snapshot, refusals)])


def infer_calls(model: Model, inputs: Mapping[Value, Type], progress: Progress) -> TypesByCall:
    snapshot = Snapshot(model, portion(progress, 0, 0.3))
    values, stored = snapshot.values, snapshot.skeleton.stored
    skeleton = snapshot.skeleton._replace(stored=list(map(inputs.get, values, stored)))
    found = child.call(f"{__package__}.job:types_by_call", skeleton, progress=portion(progress, 0.3, 1))
    return {
        tuple(snapshot.nodes[site] for site in sites): {values[number]: type for number, type in types.items()}
        for sites, types in found.items()
    }


def _conflicts(model: Model, snapshot: Snapshot, conflicts: list[Conflict]) -> Iterator[Problem]:
    for number, message, certain in conflicts:
        node = None if number == OMITTED else snapshot.nodes[number]
        yield Problem(
            Severity.ERROR if certain else Severity.WARNING, message, node.graph if node else model.graph, node
        )


def _stale(snapshot: Snapshot, stale: Stale) -> Problem:
    value = snapshot.values[stale.value]
    stored, inferred = printable(str(snapshot.skeleton.stored[stale.value])), printable(str(stale.inferred))
    message = f"{quoted(value.name)} is stored as {stored}, but is {inferred}"
    if stale.followers:
        message += f"; {counted(stale.followers, 'stored type')} after it went stale too"
    severity = Severity.ERROR if stale.contradicts else Severity.WARNING
    return Problem(severity, f"{message}.", value.graph, value.producer, value)
