"""Routing single wires through a top-to-bottom drawing that is otherwise finished."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Corners = NDArray[np.float64]
Point = tuple[float, float]

_BESIDE_BOX = 12.0
_BESIDE_WIRE = 7.0
_STUB = 10.0
_SAMPLES = np.linspace(0, 1, 24)[1:-1]


def crossed(corners: Corners, area: Corners) -> bool:
    """Whether any of the rectangles, or of the rectangles around segments, reaches into `area`."""
    x0, y0, x1, y1 = corners.T
    left, top, right, bottom = area
    sideways = (np.maximum(x0, x1) > left) & (np.minimum(x0, x1) < right)
    return bool((sideways & (np.maximum(y0, y1) > top) & (np.minimum(y0, y1) < bottom)).any())


class Lanes:
    def __init__(self, boxes: Corners, segments: Corners, gap: float) -> None:
        self._boxes = boxes
        self._segments = segments
        self._gap = gap

    def segments(self) -> Corners:
        """Those that were there, and then those of each route."""
        return self._segments

    def port(self, box: Corners, side: int, towards: float) -> float:
        """A free place on the top (1) or bottom (3) of `box`: the middle, or else on the side of `towards`."""
        column = 2 if side == 1 else 0
        taken = self._segments[self._segments[:, column + 1] == box[side], column]
        middle, half = box[::2].mean(), (box[2] - box[0]) / 2 - 6
        offsets = np.array([0, 0.6, -0.6, 1, -1, 0.3, -0.3, 0.8, -0.8]) * half * (1 if towards >= middle else -1)
        clearances = np.abs(taken - (middle + offsets)[:, None]).min(axis=1, initial=10)
        return float(middle + offsets[clearances.argmax()])

    def route(self, start: Point, end: Point) -> int:
        """Add a route, and return its number of segments."""
        (x0, y0), (x1, y1) = start, end
        if y1 <= y0:
            lane = self._lane(y1 - _STUB, y0 + _STUB, (x0 + x1) / 2)
            points = [start, (x0, y0 + _STUB), (lane, y0 + _STUB), (lane, y1 - _STUB), (x1, y1 - _STUB), end]
        elif y1 - y0 > 2 * self._gap and self._hits_a_box(start, end):
            bend = self._gap - 4
            lane = self._lane(y0 + bend, y1 - bend, (x0 + x1) / 2)
            points = [start, (lane, y0 + bend), (lane, y1 - bend), end]
        else:
            points = [start, end]
        self._segments = np.vstack([self._segments, [(*first, *second) for first, second in pairwise(points)]])
        return len(points) - 1

    def _between(self, top: float, bottom: float) -> Corners:
        return self._boxes[(self._boxes[:, 3] > top) & (self._boxes[:, 1] < bottom)]

    def _hits_a_box(self, start: Point, end: Point) -> bool:
        left, top, right, bottom = self._between(start[1], end[1]).T
        share = _SAMPLES
        xs = start[0] + (end[0] - start[0]) * share * share * (3 - 2 * share)
        ys = start[1] + (end[1] - start[1]) * share * (1.5 - 1.5 * share + share * share)
        at_top, at_bottom = (
            np.interp(side, [start[1], *ys, end[1]], [start[0], *xs, end[0]]) for side in (top, bottom)
        )
        return bool(((np.maximum(at_top, at_bottom) > left - 4) & (np.minimum(at_top, at_bottom) < right + 4)).any())

    def _lane(self, top: float, bottom: float, near: float) -> float:
        """The x nearest to `near` at which a straight run from `top` to `bottom` meets no box and no other run."""
        x0, y0, x1, y1 = self._segments.T
        runs = x0[(x0 == x1) & (np.maximum(y0, y1) > top) & (np.minimum(y0, y1) < bottom)]
        boxes = self._between(top, bottom)
        lefts = np.concatenate([boxes[:, 0] - _BESIDE_BOX, runs - _BESIDE_WIRE])
        rights = np.concatenate([boxes[:, 2] + _BESIDE_BOX, runs + _BESIDE_WIRE])
        order = lefts.argsort()
        gap_starts = np.append(-np.inf, np.maximum.accumulate(rights[order]))
        gap_ends = np.append(lefts[order], np.inf)
        spots = np.clip(near, gap_starts, gap_ends)[gap_starts <= gap_ends]
        return float(spots[np.abs(spots - near).argmin()])
