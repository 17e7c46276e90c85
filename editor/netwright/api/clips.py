"""Copied nodes."""

from __future__ import annotations

import weakref

from netwright import codecs
from netwright.edits.pasteable import Pasteable
from netwright.graph import Model
from netwright.progress import ignore_progress


class Clip(Pasteable):
    """Nodes with their constants, subgraphs and functions. It needs nothing more of the model that they came from."""

    def __init__(self, part: Model, source: Model | None = None) -> None:
        self._part = part
        self._source = weakref.ref(source) if source else None

    @classmethod
    def load(cls, data: bytes) -> Clip:
        """The inverse of `dump`."""
        return cls(codecs.read(bytes(data), ignore_progress)[0])

    def dump(self) -> bytes:
        """The clip as a model file, for another process."""
        return codecs.codec(self._part.format).dump(self._part)

    def is_from(self, model: Model) -> bool:
        return self._source is not None and self._source() is model

    def contents(self) -> Model:
        return codecs.codec(self._part.format).clone(self._part, independent=False)[0]
