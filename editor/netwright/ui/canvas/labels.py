"""The shapes that are written beside the edges."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from netwright.graph import Dim, TensorType, Type, Value, format_shape
from netwright.text import printable, shorten
from netwright.ui.diagram.diagram import Area, Diagram, Extents
from netwright.ui.diagram.fonts import Font

WIDEST = 300.0
HEIGHT = 12.0


class Label(NamedTuple):
    text: str
    x: float
    middle: float
    width: float


class Labels:
    """One label a value, where it leaves its box. Each is worked out when it first comes into view."""

    def __init__(self, diagram: Diagram, inferred: Mapping[Value, Type]) -> None:
        self._diagram = diagram
        self._inferred = inferred
        geometry = diagram.geometry
        roots = np.flatnonzero(geometry.segment_parent < 0)
        self._nets, first = np.unique(geometry.segment_net[roots], return_index=True)
        self._starts = geometry.segments[roots[first], :2] + ((3, -8) if geometry.horizontal else (5, 9))
        self._extents = Extents(np.hstack([self._starts, self._starts]))
        self._known: dict[int, Label | None] = {}

    def within(self, area: Area) -> list[Label]:
        reaching = Area(area.left - WIDEST, area.top - HEIGHT, area.right, area.bottom + HEIGHT)
        wanted = self._extents.touching(reaching).tolist()
        for first in range(0, len(wanted), 256):  # in batches, since each is compared with all that is near any
            if new := [index for index in wanted[first : first + 256] if index not in self._known]:
                self._place(new)
        return [label for index in wanted if (label := self._known[index])]

    def _place(self, indices: list[int]) -> None:
        starts = self._starts[indices]
        near = Area(*starts.min(axis=0), *starts.max(axis=0)).grown(WIDEST)
        boxes = self._diagram.box_extents.touching(near)
        others = self._starts[self._extents.touching(near)]
        obstacles = np.vstack(
            [
                self._diagram.geometry.boxes[boxes[~self._diagram.is_frame[boxes]]][:, [0, 1, 3]],
                others[:, [0, 1, 1]] + (-5, -HEIGHT / 2, HEIGHT / 2),
            ]
        )
        left, top, bottom = obstacles.T
        x, y = starts[:, :1], starts[:, 1:]
        in_the_way = (left > x) & (top < y + HEIGHT / 2 - 1) & (bottom > y - HEIGHT / 2 + 1)
        rooms = np.where(in_the_way, left - x - 4, WIDEST).min(axis=1, initial=WIDEST)
        for index, start, room in zip(indices, starts.tolist(), rooms.tolist(), strict=True):
            value = self._diagram.values[int(self._nets[index])]
            wordings = _wordings(self._inferred.get(value) or value.type, value.quantization is not None)
            text = next((text for text in wordings if Font.EDGE.width(text) <= room), "")
            self._known[index] = Label(text, start[0], start[1], Font.EDGE.width(text)) if text else None


def _wordings(kind: Type | None, quantized: bool) -> Iterator[str]:
    """Ever shorter ways to write a type. Symbols give way before numbers do."""
    if not isinstance(kind, TensorType):
        text = printable(str(kind or ""))
    elif kind.shape is None:
        return
    else:
        if quantized:
            yield printable(f"{format_shape(kind.shape)} {kind.dtype}")
        for longest in (60, 10, 6, 3, 2):
            text = printable(format_shape(tuple(_clipped(dim, longest) for dim in kind.shape)))
            yield text
    yield from (shorten(text, length) for length in (32, 20, 14, 10, 7, 5))


def _clipped(dim: Dim, longest: int) -> Dim:
    if not isinstance(dim, str):
        return dim
    if len(dim) > longest:
        return f"{dim[: longest - 1]}…"
    return f"({dim})" if re.search(r".[-+*/]", dim) else dim  # or 4×a+b×16 would read as a sum
