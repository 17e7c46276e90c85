"""Saving and copying. A model that says what its file says is that file, byte for byte."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from netwright.codecs.external import is_inside
from netwright.codecs.origin import DataFile, Origin, SavePlan
from netwright.codecs.spool import detach
from netwright.codecs.storage import Chunk, FileStore, MemoryStore, Span, holds, join
from netwright.codecs.tflite.building import build
from netwright.codecs.tflite.composing import compose, source_of
from netwright.codecs.tflite.flatbuffer import Record
from netwright.codecs.tflite.packing import ALIGNMENT, Outside, Pointing, TooLargeError, pack
from netwright.codecs.tflite.sources import File
from netwright.errors import SaveError
from netwright.graph import Model
from netwright.ops.tflite.limits import UNSUPPORTED
from netwright.progress import Progress, ignore_progress, portion
from netwright.text import quoted

_LARGE = 256  # bytes; smaller buffers are not worth a page of padding


def chunks(model: Model, progress: Progress) -> list[Chunk]:
    """The model's file. Its weights are spans, which nothing has read."""
    file, pace = source_of(model).file, portion(progress, 0, 0)
    root = compose(model, pace)
    if file.pieces is not None and root == compose(as_opened(model, pace), pace):
        return file.pieces
    try:
        return _packed(root, file, pace)
    except TooLargeError:
        return _packed(compose(model, pace, outside=True), file, pace)


def _packed(root: Record, file: File, progress: Progress) -> list[Chunk]:
    body = pack(root, lambda data: file.alignment if len(data) > _LARGE else ALIGNMENT, progress)
    return body + file.appendix.after(sum(map(len, body)))


def dump(model: Model) -> bytes:
    if source_of(model).file.external:
        raise SaveError("The model keeps weights in other files, so it cannot be given as the bytes of one.")
    return join(chunks(model, ignore_progress))


def plan_save(
    model: Model, origin: Origin, destination: Path, external_data: bool | None, progress: Progress
) -> SavePlan:
    external = source_of(model).file.external
    if external_data is not None and external_data != bool(external):
        raise SaveError(UNSUPPORTED["external_data"])
    plan = SavePlan(chunks(model, progress))
    for store in dict.fromkeys(span.store for span in external.values()):
        path = destination.parent / store.location
        moves = [(span, span.offset) for span in external.values() if span.store is store]
        if store.is_at(path) if isinstance(store, FileStore) else origin.loses_nothing_at(destination):
            plan.kept_files.append(store)
            continue
        for span, _ in moves:
            span.check()
        whole: list[Chunk] = [Span(store, 0, store.size)]
        if not os.path.lexists(path) and is_inside(path, destination.parent):
            plan.new_files.append(DataFile(store.location, whole, moves))
        elif holds(path, whole, portion(progress, 1, 1)):
            plan.found_files.append(DataFile(store.location, [], moves))
        else:
            raise SaveError(
                f"The model needs its file {quoted(store.location)}, and that folder has another of the name."
            )
    return plan


def as_opened(model: Model, progress: Progress) -> Model:
    return build(source_of(model).file, progress)


def clone(model: Model, independent: bool, progress: Progress = ignore_progress) -> tuple[Model, Origin]:
    """The copy has spans of its own, since a save moves them. If `independent`, their bytes are copied too."""
    file = source_of(model).file
    spans: dict[Span, Span] = {}

    def own(item: Any) -> Any:
        if isinstance(item, Span):
            return spans.get(item) or spans.setdefault(item, Span(item.store, item.offset, item.length))
        if isinstance(item, Outside | Pointing):
            return item._replace(data=own(item.data))
        if isinstance(item, dict):
            return {name: own(each) for name, each in item.items()}
        return list(map(own, item)) if isinstance(item, list) else item

    root = compose(model, portion(progress, 0, 0.3))
    copy = replace(file, root=own(root), appendix=file.appendix._replace(data=own(file.appendix.data)), pieces=None)
    if independent:
        detach(spans.values(), portion(progress, 0.3, 0.8))
    copy.external = own(file.external)
    return build(copy, portion(progress, 0.8, 1)), Origin(MemoryStore(b""), None)
