"""Whole-model jobs. Each works on a draft, which leaves the model alone, and comes back as primitives."""

import importlib
from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

from netwright.edits.primitives import Primitive
from netwright.errors import EditError
from netwright.graph import Model
from netwright.jobs.differences import differences
from netwright.jobs.draft import Draft
from netwright.jobs.guard import check_no_harm
from netwright.jobs.reports import Report
from netwright.progress import Progress, portion

_PACKAGES = {"onnx": "netwright.jobs.onnx"}
"""Each has `runtime_refusal`, `independent_copy`, and for each job a function of a `Draft` and its arguments."""


class Plan(NamedTuple):
    primitives: list[Primitive]
    """They fit the model only for as long as it stays as it was."""
    report: Report


def check_format(model: Model) -> None:
    if model.format not in _PACKAGES:
        raise EditError("The jobs are only for ONNX models, since they rest on ONNX's operators and versions.")


def copy_to_merge(model: Model, other: Model, progress: Progress) -> Model:
    """A copy of `other` that needs nothing more of it or of its files."""
    copy: Model = _package(model).independent_copy(other, progress)
    return copy


def plan(model: Model, job: str, arguments: Mapping[str, Any], progress: Progress) -> Plan:
    """Work a job out. This only reads the model, so it can run on any thread."""
    package = _package(model)
    primitives = []
    with Draft(model, portion(progress, 0, 0.7)) as draft:
        getattr(package, job)(draft, **arguments)
        if draft.changes:
            check_no_harm(draft, package.runtime_refusal, portion(progress, 0.7, 0.98))
            primitives = differences(draft, portion(progress, 0.98, 1))
    return Plan(primitives, Report(draft.title, tuple(draft.changes if primitives else ()), tuple(draft.remarks)))


def _package(model: Model) -> ModuleType:
    check_format(model)
    return importlib.import_module(_PACKAGES[model.format])
