"""Deciding where a save puts each tensor's data.

A data file that exists is never changed, since another model may share it. Tensors that cannot stay where they are go
to one new file.
"""

from __future__ import annotations

import os
from collections import defaultdict
from itertools import count
from pathlib import Path

from netwright.codecs.external import is_inside
from netwright.codecs.onnx import text, wire
from netwright.codecs.onnx.tensor_writer import Place, known_span, span_of
from netwright.codecs.onnx.tensors import OnnxTensor
from netwright.codecs.onnx.writer import Writer, source_of
from netwright.codecs.origin import DataFile, Origin, SavePlan
from netwright.codecs.storage import Chunk, FileStore, Span, Store, holds, join
from netwright.errors import SaveError
from netwright.graph import Model, Tensor
from netwright.progress import Progress, ignore_progress, portion
from netwright.text import byte_size, quoted

MAX_FILE_SIZE = 2**31 - 1
"""What protobuf can read."""

_ALIGNMENT = 4096  # lets a runtime map the data
_SMALLEST_EXTERNAL = 1024  # shape inference needs small tensors inline
_LONGEST_PADDING = 1 << 16
_CHEAP_TO_REWRITE = 64 << 20
_TOO_LARGE = "The model is larger than the 2 GiB that one ONNX file can hold."


def dump(model: Model) -> bytes:
    writer = Writer(model, {}, ignore_progress)
    message = writer.encode()
    external = [tensor for tensors in _by_data_file(model, writer).values() for tensor in tensors]
    if external:
        message = Writer(model, dict.fromkeys(external), ignore_progress).encode()
    if wire.size(message) > MAX_FILE_SIZE:
        raise SaveError(_TOO_LARGE)
    return join(wire.chunks(message))


def plan_save(
    model: Model, origin: Origin, destination: Path, external_data: bool | None, progress: Progress
) -> SavePlan:
    form = text.form_for(origin, destination)
    limit = text.MAX_INLINE if form else MAX_FILE_SIZE
    survey = Writer(model, {}, portion(progress, 0, 0.4))
    message = survey.encode()
    edited = message is not source_of(model).message or origin.path is None
    for external in (None, True) if external_data is None else (external_data,):
        planner = _Planner(model, origin, destination, edited, portion(progress, 0.4, 0.6))
        planner.place(survey, external)
        placed = Writer(model, planner.places, portion(progress, 0.6, 1)).encode() if planner.places else message
        if wire.size(placed) <= limit:
            break
    else:
        too_much_text = f"The model is larger than the {byte_size(limit)} that are written as text."
        raise SaveError(too_much_text if form else _TOO_LARGE)
    plan = planner.plan
    plan.model = list(wire.chunks(placed))
    if external and external_data is None:
        beside = quoted([*plan.new_files, *plan.found_files][-1].location)
        plan.notice = f"The model is too large for one file, so its weights are in {beside}; keep the two together."
    if form:
        _spell(plan, form, origin, destination, portion(progress, 1, 1))
    return plan


def _spell(plan: SavePlan, form: str, origin: Origin, destination: Path, progress: Progress) -> None:
    written, plan.losses = text.write_text(join(plan.model), form, progress)
    plan.model, plan.text_form = [written], form
    if origin.is_own_file(destination) and text.has_comments(origin):
        plan.losses.append("the comments in the file")


def _by_data_file(model: Model, writer: Writer) -> dict[Store, list[Tensor]]:
    groups = defaultdict(list)
    for tensor in writer.tensors.written:
        span = known_span(source_of(model), tensor)
        if span is not None and span.store.is_data_file:
            groups[span.store].append(tensor)
    return groups


class _Planner:
    def __init__(self, model: Model, origin: Origin, destination: Path, edited: bool, progress: Progress) -> None:
        self._progress = progress
        self._model = model
        self._origin = origin
        self._destination = destination
        self._folder = destination.parent
        self._edited = edited
        self.plan = SavePlan()
        self.places: dict[Tensor, Place | None] = {}

    def place(self, survey: Writer, external: bool | None) -> None:
        """`external` puts every large tensor outside the model file or inside it; None leaves each as it is."""
        groups = _by_data_file(self._model, survey)
        outside = {tensor for tensors in groups.values() for tensor in tensors}
        if external is False:
            self.places = dict.fromkeys(outside)
            return
        moving = [
            tensor
            for tensor in survey.tensors.written
            if tensor not in outside
            and (external or (self._origin.data_files and self._is_unplaced(tensor)))
            and tensor.dtype != "string"
            and tensor.nbytes >= _SMALLEST_EXTERNAL
        ]
        writes_anyway = bool(moving)
        for store, tensors in groups.items():
            spans = [span_of(source_of(self._model), tensor) for tensor in tensors]
            if self._stays(store, spans, writes_anyway):
                self.plan.kept_files.append(store)
            elif not self._carry_whole(store, spans):
                moving += tensors
        if moving:
            self._pack(moving)

    def _is_unplaced(self, tensor: Tensor) -> bool:
        """Whether an edit made the tensor, or its data file has gone since."""
        return not isinstance(tensor, OnnxTensor) or tensor.stated_place is not None

    def _stays(self, store: Store, spans: list[Span], writes_anyway: bool) -> bool:
        if self._edited and not self._origin.is_at(self._destination):
            return False  # the new model gets weights of its own
        if not isinstance(store, FileStore):
            return self._origin.loses_nothing_at(self._destination)
        if self._origin.alone_uses(store, self._destination):  # keep repeated saves from piling up bytes and files
            if 2 * sum(len(span) + _ALIGNMENT for span in spans) < store.size:
                return False
            if writes_anyway and store.size < _CHEAP_TO_REWRITE:
                return False
        path = self._folder / store.location
        return store.is_at(path) and is_inside(path, self._folder)

    def _carry_whole(self, store: Store, spans: list[Span]) -> bool:
        """Bring the file along under its own name, so that the model's references to it need no change."""
        for span in spans:
            span.check()
        assert isinstance(store, FileStore)
        path = self._folder / store.location
        if path == self._destination or not is_inside(path, self._folder) or store.is_at(path):
            return False
        if self._edited and not _holds_only(store, spans):
            return False
        moves = [(span, span.offset) for span in spans]
        if not os.path.lexists(path):
            self.plan.new_files.append(DataFile(store.location, [Span(store, 0, store.size)], moves))
        elif self._can_share(path, [Span(store, 0, store.size)]):
            self.plan.found_files.append(DataFile(store.location, [], moves))
        else:
            return False
        return True

    def _can_share(self, path: Path, chunks: list[Chunk]) -> bool:
        return is_inside(path, self._folder) and holds(path, chunks, self._progress)

    def _pack(self, tensors: list[Tensor]) -> None:
        chunks: list[Chunk] = []
        offsets: dict[tuple[Store, int, int], int] = {}  # tied weights stay tied
        moves = []
        size = 0
        for tensor in tensors:
            span = span_of(source_of(self._model), tensor)
            key = span.store, span.offset, span.length
            if key not in offsets:
                padding = -size % _ALIGNMENT
                chunks += [bytes(padding), span]
                offsets[key] = size + padding
                size += padding + len(span)
            moves.append((span, offsets[key]))
        taken = {each.location for each in self.plan.new_files + self.plan.found_files}
        for number in count():
            location = f"{self._destination.name}{f'.{number}' if number else ''}.data"
            is_free = not os.path.lexists(self._folder / location)
            if location not in taken and (is_free or self._can_share(self._folder / location, chunks)):
                break
        (self.plan.new_files if is_free else self.plan.found_files).append(DataFile(location, chunks, moves))
        for tensor, (span, offset) in zip(tensors, moves, strict=True):
            self.places[tensor] = Place(location, offset, len(span))


def _holds_only(store: Store, spans: list[Span]) -> bool:
    """Whether there is nothing in `store` but `spans` and padding."""
    covered = 0
    for start, end in [*sorted((span.offset, span.offset + span.length) for span in spans), (store.size, store.size)]:
        gap = start - covered
        if gap >= _LONGEST_PADDING or (gap > 0 and Span(store, covered, gap).read().strip(b"\0")):
            return False
        covered = max(covered, end)
    return True
