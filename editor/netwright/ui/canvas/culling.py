"""Finding what is worth painting: what is in view, and not hidden by something on the same pixels."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from netwright.ui.canvas import paths
from netwright.ui.diagram.diagram import Area, Extents, Indices

_FEW = 1500
_LONG, _MOST_LONG = 200, 500  # pixels, lines
_SPREAD = (0x9E3779B97F4A7C1, 0x2545F4914F6CDD1, 0x1B87359364DB3C5, 0x6A09E667F3BCC91)


class Window:
    """An area of the diagram, and the pixels that it covers. The minimap scales its two directions differently."""

    def __init__(self, area: Area, scale: float, vertical_scale: float | None = None) -> None:
        self.area = area
        self._origin = np.array([area.left, area.top] * 2)
        self._scales = np.array([scale, vertical_scale or scale] * 2)
        self.scale = min(scale, vertical_scale or scale)
        self.cell = tuple(round(0.5 - math.log2(each)) for each in self._scales[:2])
        """The powers of two that are one to two pixels, across and down."""

    def project(self, corners: paths.Points, clipped: bool = False) -> paths.Points:
        """Clipping suits boxes and straight runs. It spares Qt coordinates in the millions."""
        if clipped:
            limit = self.area.grown(30 / self.scale)
            corners = np.clip(corners, limit[:2] * 2, limit[2:] * 2)
        projected: paths.Points = (corners - self._origin) * self._scales
        return projected


class Thinned:
    """Some of a diagram's rectangles or segments. Where very many are in view, one stands for all on its pixels."""

    def __init__(self, corners: paths.Points, candidates: Indices) -> None:
        self._corners = corners
        self._candidates = candidates
        self._levels: dict[tuple[int, ...], tuple[Indices, Extents]] = {}

    @cached_property
    def _all(self) -> tuple[Indices, Extents]:
        return self._candidates, Extents(self._corners[self._candidates])

    def visible(self, window: Window) -> Indices:
        kept, extents = self._levels.get(window.cell, self._all)
        seen = kept[extents.touching(window.area)]
        if len(seen) <= _FEW or window.cell in self._levels:
            return seen
        finer = [kept for cell, (kept, _) in self._levels.items() if all(map(int.__le__, cell, window.cell))]
        kept = min(finer, key=len, default=kept)
        kept = kept[_distinct((self._corners[kept] * np.exp2(window.cell * 2) ** -1).astype(np.int64))]
        self._levels[window.cell] = kept, Extents(self._corners[kept])
        return self.visible(window)


def legible(lines: paths.Points) -> paths.Points:
    """Projected lines, without some of the long ones where there are so many that they fill the view anyway."""
    if len(lines) <= _MOST_LONG:
        return lines
    long = np.abs(lines[:, 2:] - lines[:, :2]).max(axis=1) > _LONG
    return np.vstack([lines[~long], lines[long][:: long.sum() // _MOST_LONG + 1]])


def _distinct(cells: Indices) -> Indices:
    """One of each row, and at worst a few more. A hash table takes a tenth of the time of sorting."""
    keys = sum(cells[:, column] * spread for column, spread in enumerate(_SPREAD))
    assert isinstance(keys, np.ndarray)
    bits, rows = len(cells).bit_length() + 1, np.arange(len(cells))
    slots = keys >> (64 - bits)
    table = np.empty(1 << bits, np.int64)
    table[slots] = rows
    winners = table[slots]
    return np.flatnonzero((winners == rows) | (keys[winners] != keys))
