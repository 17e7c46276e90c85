"""The deployment jobs. What does the work is imported when the first one runs."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from netwright.api.base import Editor, collector_paused
from netwright.api.clips import Clip
from netwright.edits.history import Call, Step
from netwright.errors import EditError
from netwright.progress import Progress, ignore_progress, portion

if TYPE_CHECKING:
    from netwright.jobs import Plan
    from netwright.jobs.reports import Report

_MAPPINGS = ("axes", "connections", "dims", "shapes")


class JobCommands(Editor):
    """Each is one step of undo, and returns a report. A refusal because of nodes has them all in its `blockers`.

    Within `step(progress=...)`, each says how far it is and can be cancelled.
    """

    def make_batch_dynamic(self, name: str = "batch", axes: Mapping[str, int] | None = None) -> Report:
        """Make the batch a symbol, and mend the nodes that have it baked in. The report names those that it cannot.

        `axes` gives the batch's axis for each input that has one. By default it is the first of the first input, and
        of every other input where that is as large.
        """
        return self._job("make_batch_dynamic", name=name, axes=axes)

    def freeze_dimensions(
        self, dims: Mapping[str, int] | None = None, shapes: Mapping[str, Any] | None = None, simplify: bool = False
    ) -> Report:
        """Fix sizes by their symbols, or by the shapes of inputs, in which None leaves a size as it is."""
        return self._job("freeze_dimensions", dims=dims, shapes=shapes, simplify=simplify)

    def simplify(self) -> Report:
        """Fold constants, fuse normalizations, and remove what does nothing or is not needed. Quantize pairs stay."""
        return self._job("simplify")

    def convert_opset(self, version: int) -> Report:
        """Rewrite the nodes for another version of the default domain."""
        return self._job("convert_opset", version=version)

    def convert_ir_version(self, version: int) -> Report:
        return self._job("convert_ir_version", version=version)

    def convert_to_float16(self, keep_io_types: bool = False) -> Report:
        return self._job("convert_to_float16", keep_io_types=keep_io_types)

    def merge(
        self, other: Editor | Clip, connections: Mapping[str, str] | None = None, keep_outputs: bool = False
    ) -> Report:
        """Append another open model, which stays as it is. A recipe keeps a copy of it, and never its path.

        `connections` gives, for inputs of the other model, the output or input of this one that feeds it. By default
        namesakes are connected, or else the only output to the only input.
        """
        return self._job("merge", other=other, connections=connections, keep_outputs=keep_outputs)

    def inline_functions(self) -> Report:
        return self._job("inline_functions")

    def store_shapes(self) -> Report:
        """Write the inferred types and shapes into the model."""
        return self._job("store_shapes")

    def _job(self, command: str, **given: Any) -> Report:
        with self.history.transaction() as step:
            progress, step.progress = portion(step.progress, 0, 0.95), portion(step.progress, 0.95, 1)
            return finish(self, self.history.attendant.run(lambda: prepare(self, command, given, progress)))


class Prepared(NamedTuple):
    plan: Plan
    call: Call
    after: Step | None
    """The step that was the latest when it was worked out."""


def prepare(editor: Editor, command: str, given: Mapping[str, Any], progress: Progress = ignore_progress) -> Prepared:
    """The slow part of the method of this name. It changes nothing, so it can run on a worker."""
    from netwright import jobs
    from netwright.edits import arguments

    jobs.check_format(editor.model)
    formal = list(inspect.signature(getattr(JobCommands, command)).parameters.values())[1:]
    with collector_paused():
        values = {each.name: _checked(each, given.get(each.name, each.default)) for each in formal}
        if isinstance(other := values.get("other"), Editor):
            values["other"] = Clip(jobs.copy_to_merge(editor.model, other.model, portion(progress, 0, 0.4)))
            progress = portion(progress, 0.4, 1)
        recorded = {
            each.name: arguments.encode(editor.model, values[each.name])
            for each in formal
            if values[each.name] not in (each.default, {})
        }
        plan = jobs.plan(editor.model, command, values, progress)
        editor.model.value_index, editor.model.node_index  # noqa: B018 - built here, they do not hold up `finish`
    return Prepared(plan, Call(command, recorded, plan.report.title, {}, len(plan.primitives)), editor.history.latest)


def finish(editor: Editor, prepared: Prepared) -> Report:
    """Make the changes, as one step."""
    if editor.history.latest is not prepared.after:
        raise EditError("The model was changed while the job was being worked out; run the job again.")

    def apply() -> None:
        for primitive in step.through(prepared.plan.primitives):
            step.do(primitive)

    with collector_paused(), editor.history.transaction(prepared.call.label) as step:
        editor.history.attendant.run(apply)
        step.findings.shapeless.clear()
        step.findings.sorted.clear()
        step.calls.append(prepared.call)
    return prepared.plan.report


def _checked(parameter: inspect.Parameter, given: Any) -> Any:
    name, kind = parameter.name, type(given).__name__
    if name in _MAPPINGS:
        if given is not None and not isinstance(given, Mapping):
            raise EditError(f"{name} is a mapping by name, not {kind}.")
        return dict(given or {})
    if isinstance(parameter.default, bool) and not isinstance(given, bool):
        raise EditError(f"{name} is True or False, not {kind}.")
    if name == "other" and not isinstance(given, Editor | Clip):
        raise EditError(f"The other model is one that is open, such as netwright.open(path), not {kind}.")
    return given
