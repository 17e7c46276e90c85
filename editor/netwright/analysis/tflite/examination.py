"""The stored types, which TFLite has for every tensor, and what LiteRT says to them in the child process."""

import importlib.util
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from netwright import child
from netwright.analysis.shapes.results import Examination, Problem, Severity, TypesByCall
from netwright.codecs.storage import write_chunks
from netwright.codecs.stored import StoredTensor
from netwright.codecs.tflite import saving, tables
from netwright.codecs.tflite.tensors import BufferTensor, buffer_of
from netwright.errors import DataError, SaveError
from netwright.graph import Model, TensorType, Type, Value, format_shape
from netwright.graph.types import shape_of
from netwright.ops import check_node
from netwright.progress import Progress, portion
from netwright.text import counted, printable, quoted, shorten

UNAVAILABLE = "LiteRT is not installed, since it has no build for this system, so TFLite models cannot be run here."

_MOST_COPIED = 4096  # bytes of a buffer; no larger one decides a shape
_NODE = re.compile(r"Node number (\d+) \(\S+\) failed to (?:prepare|invoke)\.?")
_NOISE = re.compile(r"\S+\.(?:cc|h):\d+\s*|Failed to apply the default TensorFlow Lite delegate.*")
_ADVICE = re.compile(r"(?:See instructions:|Make sure you apply/link).*", re.DOTALL)  # for those who build LiteRT


def infer(
    model: Model, progress: Progress, ask_runtime: bool, on_partial: Callable[[Examination], None] | None
) -> Examination:
    types = {value: stated for graph in model.graphs() for value in graph.values() if (stated := value.type)}
    progress(0.1)
    if on_partial:
        on_partial(Examination(types, []))
    return Examination(types, list(_ask_runtime(model, portion(progress, 0.1, 1))) if ask_runtime else [])


def infer_calls(model: Model, inputs: Mapping[Value, Type], progress: Progress) -> TypesByCall:
    return {(): {**infer(model, progress, False, None).types, **inputs}}


def _ask_runtime(model: Model, progress: Progress) -> Iterator[Problem]:
    if importlib.util.find_spec("ai_edge_litert") is None:
        yield Problem(Severity.WARNING, UNAVAILABLE, model.graph)
        return
    if not _is_wired(model, portion(progress, 0, 0)):
        return
    try:
        with tempfile.TemporaryDirectory(prefix="netwright-", ignore_cleanup_errors=True) as folder:
            _write_skeleton(model, path := Path(folder, "model.tflite"), portion(progress, 0, 0.5))
            refusal, shapes = child.call(f"{__package__}.job:prepare", path, progress=portion(progress, 0.5, 1))
    except (SaveError, DataError, OSError) as error:
        yield Problem(Severity.WARNING, f"LiteRT was not asked about the model. {error}", model.graph)
    except child.CrashError:
        yield Problem(Severity.ERROR, "LiteRT crashes when it loads this model.", model.graph)
    else:
        yield from _refused(model, refusal) if refusal else _stale(model, shapes)


def _is_wired(model: Model, progress: Progress) -> bool:
    """A half-wired graph has its problems listed already, and would crash the runtime."""
    for graph in model.graphs():
        for node in graph.nodes:
            progress(0)
            if any(value and value.dangling for value in node.inputs) or (
                None in node.inputs and check_node(model, node)
            ):
                return False
    return not any(value.dangling for graph in model.graphs() for value in graph.outputs)


def _write_skeleton(model: Model, path: Path, progress: Progress) -> None:
    """The model's file with holes for its weights, which preparing does not look at."""
    tensors = (value.tensor for graph in model.graphs() for value in graph.initializers)
    weights = {id(buffer_of(each)) for each in tensors if isinstance(each, BufferTensor | StoredTensor)}
    with path.open("wb") as file:
        for chunk in saving.chunks(model, progress):
            if id(chunk) in weights and len(chunk) > _MOST_COPIED:
                file.seek(len(chunk), os.SEEK_CUR)
            else:
                write_chunks(file, [chunk], lambda size: progress(0))
        file.truncate()


def _refused(model: Model, refusal: str) -> Iterator[Problem]:
    if "unresolved custom op" in refusal or "Select TensorFlow op" in refusal:
        return  # the operator has its warning as an unknown one
    message, number = read_refusal(refusal)
    node = model.graph.nodes[number] if number is not None and number < len(model.graph.nodes) else None
    yield Problem(Severity.ERROR, message, model.graph, node)


def read_refusal(refusal: str) -> tuple[str, int | None]:
    """LiteRT's error as a sentence, and the number of the node of the main graph that it blames, if any."""
    places = _NODE.findall(refusal)  # from the innermost subgraph outwards
    first = _ADVICE.sub("", _NODE.split(refusal)[0])
    cause = " ".join(_NOISE.sub("", first).split()).rstrip(".") or "it gives no reason"
    subject = "this node" if places else "the model"
    return f"LiteRT refuses {subject}: {shorten(printable(cause), 300)}.", int(places[-1]) if places else None


def _stale(model: Model, shapes: dict[int, tuple[int, ...]]) -> Iterator[Problem]:
    """Only the first, from which the others mostly follow."""
    rows = {value: index for index, value in enumerate(tables.numbered(model.graph))}
    stale = [
        (value, found)
        for node in model.graph.nodes
        for value in node.outputs
        if value and (found := shapes.get(rows.get(value, -1))) is not None and not _agree(shape_of(value.type), found)
    ]
    for value, found in stale[:1]:
        assert isinstance(value.type, TensorType)
        message = f"{quoted(value.name)} is stored as {value.type}, but LiteRT makes it {format_shape(found)}"
        others = f"; {counted(len(stale) - 1, 'stored shape')} after it went stale too" if stale[1:] else ""
        yield Problem(Severity.WARNING, f"{printable(message)}{others}.", value.graph, value.producer, value)


def _agree(stored: tuple[object, ...] | None, found: tuple[int, ...]) -> bool:
    if stored is None:
        return True
    return len(stored) == len(found) and all(size in (None, other) for size, other in zip(stored, found, strict=True))
