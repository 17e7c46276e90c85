"""Bytes to document and back, and nothing else. Each format is imported when it is first needed."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, cast

from netwright.codecs import impostors
from netwright.codecs.atomic import reporting_failure
from netwright.codecs.origin import Origin, SavePlan
from netwright.codecs.storage import FileStore, MemoryStore, Stamp
from netwright.errors import DataError, LossError, OpenError, SaveError
from netwright.graph import Model
from netwright.progress import Progress, ignore_progress, portion
from netwright.text import quoted

FORMATS = ("onnx", "tflite")
"""Each is also the suffix of its files."""


class Codec(Protocol):
    """What the package of a format offers."""

    TITLE: str
    SUFFIX: str
    HAS_EXTERNAL_DATA: bool
    TEXT_FORMS: Mapping[str, str]
    """The forms of text that a model can be saved in, by suffix."""

    def read(self, origin: Origin, progress: Progress) -> Model:
        """Raises `OpenError` with the rest of a sentence that begins with the file's name."""

    def plan_save(
        self, model: Model, origin: Origin, destination: Path, external_data: bool | None, progress: Progress
    ) -> SavePlan: ...

    def dump(self, model: Model) -> bytes: ...

    def as_opened(self, model: Model, progress: Progress) -> Model:
        """Another model, only to be read, which is what `model` was before any edit or save."""

    def clone(self, model: Model, independent: bool, progress: Progress = ignore_progress) -> tuple[Model, Origin]:
        """A copy with elements of its own. Its weights stay in the original's files, unless it is `independent`."""

    def empty(self, name: str, opset: int) -> bytes:
        """Only of the format that new models are in."""


def codec(format: str) -> Codec:
    return cast(Codec, importlib.import_module(f"{__name__}.{format}"))


def file_filter() -> str:
    """For a dialog that opens a model of any format."""
    models = " ".join(f"*.{name} *.{name.upper()}" for name in FORMATS)
    return f"Models ({models});;ONNX as text ({' '.join(f'*{suffix}' for suffix in codec('onnx').TEXT_FORMS)})"


def read(source: Path | bytes, progress: Progress) -> tuple[Model, Origin]:
    """The model in a file or in bytes. The content decides the format, never the name."""
    name = quoted(source.name or str(source)) if isinstance(source, Path) else "The data"
    try:
        if isinstance(source, Path):
            origin = Origin(FileStore(source), source.absolute())
        else:
            origin = Origin(MemoryStore(source), None)
        with origin.store.open() as file:
            head = file.read(impostors.HEAD)
        try:  # a protobuf has no mark to be known by
            return codec("tflite" if head[4:8] == b"TFL3" else "onnx").read(origin, progress), origin
        except OpenError as error:
            raise OpenError(f"{name} {impostors.identify(head) or error}.") from error
    except OSError as error:
        raise OpenError(f"Cannot open {name}: {error.strerror}.") from error
    except DataError as error:
        raise OpenError(str(error)) from error


def save(
    model: Model,
    origin: Origin,
    destination: Path,
    *,
    external_data: bool | None,
    progress: Progress,
    overwrite: bool = False,
    as_copy: bool = False,
    strict: bool = True,
) -> list[str]:
    """Returns, and logs, the sentences that the user must be told. Only a save that is not `strict` loses anything."""
    destination = destination.absolute()
    named = destination.suffix[1:].lower()
    if named in FORMATS and named != model.format and not origin.is_at(destination):
        title = codec(model.format).TITLE
        raise SaveError(f"The model is {title}, and saving it as {quoted(destination.name)} would not convert it.")
    with reporting_failure(destination):
        expected = Stamp.at(destination)
        origin.check_destination(destination, overwrite)
        plan = codec(model.format).plan_save(model, origin, destination, external_data, portion(progress, 0, 0.1))
        remarks = [plan.notice] if plan.notice else []
        if plan.losses:
            verb = "would lose" if strict else "has lost"
            remarks.append(f"As {plan.text_form}, {quoted(destination.name)} {verb} {'; '.join(plan.losses)}.")
            if strict:
                raise LossError(remarks[-1])
        origin.save(destination, plan, expected, portion(progress, 0.1, 1), adopt=not as_copy)
    for remark in remarks:
        import logging

        logging.getLogger("netwright").warning(remark)
    return remarks
