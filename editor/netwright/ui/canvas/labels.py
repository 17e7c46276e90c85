"""The shapes that are written beside the edges."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netwright.graph import Dim, TensorType, Type, Value, format_shape
from netwright.text import printable, shorten
from netwright.ui.canvas.paths import Points
from netwright.ui.diagram.diagram import Area, Diagram, Extents
from netwright.ui.diagram.fonts import Font

WIDEST = 300.0
HEIGHT = 12.0
_DROP = 9.0  # from the bottom of a box to the middle of a label
_FARTHEST_SLIDE = 90.0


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
        x0, y0, x1, y1 = geometry.segments[roots[first]].T
        self._starts = np.column_stack([x0 + 3, y0 - 8] if geometry.horizontal else [x0 + 5, y0 + _DROP])
        upright = (x0 == x1) & (y1 > y0)
        self._lowest = self._starts[:, 1] + np.where(upright, np.minimum(y1 - y0, _FARTHEST_SLIDE), 0)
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
        """A label that a taller box beside its own would cut short slides down its wire, to below that box."""
        starts, lowest = self._starts[indices], self._lowest[indices]
        near = Area.around(starts).grown(WIDEST)
        boxes, others = self._diagram.box_extents.touching(near), self._extents.touching(near)
        solid = self._diagram.geometry.boxes[boxes[~self._diagram.is_frame[boxes]]][:, [0, 1, 3]]
        labels = np.column_stack([self._starts[others], self._lowest[others]]) + np.array([-5, -HEIGHT / 2, HEIGHT / 2])
        obstacles = np.vstack([solid, labels])
        x, y = starts.T
        below = np.where(_in_the_way(solid, x, y), solid[:, 2] + _DROP, 0).max(axis=1, initial=0)
        slid = np.where((below > y) & (below <= lowest), below, y)
        places = [zip(each.tolist(), _rooms(obstacles, x, each).tolist(), strict=True) for each in (y, slid)]
        for index, left, *options in zip(indices, x.tolist(), *places, strict=True):
            value = self._diagram.values[int(self._nets[index])]
            wordings = _measured_wordings(self._inferred.get(value) or value.type, value.quantization is not None)
            fitting = ((text, middle, width) for text, width in wordings for middle, room in options if width <= room)
            self._known[index] = next((Label(text, left, middle, width) for text, middle, width in fitting), None)


def _in_the_way(obstacles: Points, x: Points, y: Points) -> NDArray[np.bool_]:
    """(labels, obstacles), where an obstacle is its left, top and bottom."""
    (left, top, bottom), x, y = obstacles.T, x[:, None], y[:, None]
    level: NDArray[np.bool_] = (top < y + HEIGHT / 2 - 1) & (bottom > y - HEIGHT / 2 + 1)
    level &= (left > x) & (left < x + WIDEST)
    return level


def _rooms(obstacles: Points, x: Points, y: Points) -> Points:
    rooms: Points = np.where(_in_the_way(obstacles, x, y), obstacles[:, 0] - x[:, None] - 4, WIDEST).min(axis=1)
    return rooms


@lru_cache(maxsize=1024)
def _measured_wordings(kind: Type | None, quantized: bool) -> list[tuple[str, float]]:
    return [(text, Font.EDGE.width(text)) for text in dict.fromkeys(_wordings(kind, quantized))]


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
