"""What the child process does with a skeleton."""

from collections.abc import Generator
from typing import NamedTuple

from netwright.analysis.onnx.call import Conflict
from netwright.analysis.onnx.inference import Inference, Sites
from netwright.analysis.onnx.snapshot import Skeleton
from netwright.analysis.onnx.stale import Stale
from netwright.graph import Type
from netwright.progress import Progress, portion


class Report(NamedTuple):
    types: list[Type | None]
    conflicts: list[Conflict]
    stale: list[Stale]


def examine(skeleton: Skeleton, ask_runtime: bool, progress: Progress) -> Generator[Report, None, list[Conflict]]:
    """Yields what inference finds, and returns what onnxruntime refuses."""
    inferring = portion(progress, 0, 0.7 if ask_runtime else 1)
    inference = _infer(skeleton, inferring)
    yield Report(inference.types(), inference.conflicts, inference.stale)
    if not ask_runtime:
        return []
    from netwright.analysis.onnx.runtime import refusals

    return list(refusals(skeleton, inference.calls, portion(progress, 0.7, 1)))


def types_by_call(skeleton: Skeleton, progress: Progress) -> dict[Sites, dict[int, Type]]:
    return _infer(skeleton, progress).types_by_call()


def _infer(skeleton: Skeleton, progress: Progress) -> Inference:
    inference = Inference(skeleton, True, progress)
    if inference.stale and inference.trusted:  # where some stored shapes are out of date, the others may be too
        return Inference(skeleton, False, progress)
    return inference
