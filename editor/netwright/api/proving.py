"""Running a document, and comparing it with another. What that takes is imported when it is first asked for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from netwright import codecs
from netwright.api.base import Editor, PathLike, collector_paused
from netwright.errors import Error
from netwright.graph import Model, OptionalType, SequenceType, Value
from netwright.graph.types import element_type
from netwright.progress import Progress, ignore_progress, portion
from netwright.text import quoted

if TYPE_CHECKING:
    from netwright.analysis.diff import Diff
    from netwright.analysis.running.comparison import Comparison
    from netwright.analysis.running.runs import Run

Inputs = Mapping[str, object] | PathLike | None
"""Arrays or .npy files by the name of the input, one .npz file, or one .npy file for a model with one input."""


class Proving(Editor):
    def run(
        self,
        inputs: Inputs = None,
        *,
        dims: Mapping[str, int] | None = None,
        seed: int = 0,
        library: PathLike | None = None,
        progress: Progress = ignore_progress,
    ) -> Run:
        """Run the model as edited. Inputs that are not given are generated from `seed`, at the sizes in `dims`.

        `library` is a file of custom operators, which is native code. Raises `RunError`, which knows its `node`.
        """
        run = self.prepare_run(inputs, dims=dims, seed=seed, library=library, progress=portion(progress, 0, 0.05))
        return run.execute(portion(progress, 0.05, 1))

    def prepare_run(
        self,
        inputs: Inputs = None,
        *,
        dims: Mapping[str, int] | None = None,
        seed: int = 0,
        library: PathLike | None = None,
        progress: Progress = ignore_progress,
    ) -> Run:
        """`run` without computing the outputs, for looking inside a model that fails on the way to them."""
        from netwright.analysis.running.inputs import generated_notes, make_inputs
        from netwright.analysis.running.runs import Run

        model, history, step = self.model, self.history, self.history.latest
        given = read_inputs(model, inputs)
        feeds = make_inputs(model, given, dims or {}, seed, progress)
        return Run(model, feeds, seed, _path(library), lambda: history.latest is step, generated_notes(model, given))

    def compare(
        self,
        original: Editor | PathLike | None = None,
        inputs: Inputs = None,
        *,
        dims: Mapping[str, int] | None = None,
        seed: int = 0,
        library: PathLike | None = None,
        progress: Progress = ignore_progress,
    ) -> Comparison:
        """Run the model and its original on the same inputs: by default, itself as opened, whatever was saved."""
        from netwright.analysis.diff import match_models
        from netwright.analysis.running.comparison import compare_models

        given = read_inputs(self.model, inputs)
        with collector_paused():
            if original is None:
                old = codecs.codec(self.model.format).as_opened(self.model, portion(progress, 0, 0.05))
            else:
                old = _model(original, portion(progress, 0, 0.05))
            former_names = self._former_names() if original is None else None
            matching = match_models(old, self.model, former_names, portion(progress, 0.05, 0.15))
        return compare_models(matching, given, dims or {}, seed, _path(library), portion(progress, 0.15, 1))

    def _former_names(self) -> dict[Value, str]:
        from netwright.edits.primitives import Rename

        names: dict[Value, str] = {}
        for step in self.history.steps[: self.history.position]:
            for each in step.primitives:
                if isinstance(each, Rename) and isinstance(each.element, Value):
                    names.setdefault(each.element, each.old)
        return names


def diff(old: Editor | PathLike, new: Editor | PathLike, *, progress: Progress = ignore_progress) -> Diff:
    """What differs between two documents or files. Names that differ are listed apart from the changes."""
    from netwright.analysis.diff import diff_models

    with collector_paused():
        models = _model(old, portion(progress, 0, 0.15)), _model(new, portion(progress, 0.15, 0.3))
        return diff_models(*models, portion(progress, 0.3, 1))


def read_inputs(model: Model, inputs: Inputs) -> dict[str, object]:
    """`inputs` with the arrays in place of the files."""
    from netwright.api import weights

    dtypes = {value.name: element_type(value.type) or "" for value in model.graph.inputs}
    if isinstance(inputs, str | os.PathLike):
        path = Path(inputs).expanduser()
        if path.suffix.lower() == ".npy":
            return read_inputs(model, {_only_input(model, path): path})
        arrays = weights.read_npz(path, dtypes)
        if list(arrays) == ["arr_0"] and "arr_0" not in dtypes:  # as numpy names an array that was given no name
            return {_only_input(model, path): arrays["arr_0"]}
        return _with_sequences(model, arrays)
    if not isinstance(inputs, Mapping | None):
        raise Error(f"Inputs are given by name or as a .npz file, not as {type(inputs).__name__}.")
    found = dict(inputs or {})
    for name, given in found.items():
        if isinstance(given, os.PathLike) or (
            isinstance(given, str) and (dtypes.get(name) != "string" or given.endswith(".npy"))
        ):
            found[name] = weights.read_npy(Path(given).expanduser(), dtypes.get(name, ""))
    return found


def _only_input(model: Model, path: Path) -> str:
    required = model.graph.required_inputs()
    if len(required) != 1:
        raise Error(f"{quoted(path.name)} does not say which input it is, and the model has {len(required):,}.")
    return required[0].name


def _with_sequences(model: Model, arrays: Mapping[str, object]) -> dict[str, object]:
    """The items of a sequence are `name.0`, `name.1`, as in the file that a run writes."""
    found = dict(arrays)
    for value in model.graph.inputs:
        wanted = value.type.element if isinstance(value.type, OptionalType) else value.type
        keys = list(takewhile(found.__contains__, (f"{value.name}.{at}" for at in count())))
        if keys and isinstance(wanted, SequenceType):
            found[value.name] = [found.pop(key) for key in keys]
    return found


def _model(source: Editor | PathLike, progress: Progress) -> Model:
    return source.model if isinstance(source, Editor) else codecs.read(Path(source).expanduser(), progress)[0]


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser()
