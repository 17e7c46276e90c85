"""Changing a drawn graph a little, where laying it out afresh would take long and move everything.

Boxes that remain stay where they are, except that a band is opened where a new or larger one needs room. Wires that
remain keep their routes, and new ones take the nearest free lane. It is worked out top to bottom, and transposed for
a drawing that runs left to right.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from netwright.layout.geometry import Geometry
from netwright.layout.lanes import Lanes, crossed
from netwright.layout.plans import HORIZONTAL_RANK_GAP, RANK_GAP
from netwright.layout.wiring import Wire

Indices = NDArray[np.int64]
Point = tuple[float, float]

_CLEARANCE = 12.0
_SIDEWAYS = np.array([1, 0, 1, 0])
_SIDESTEPS = np.array([0, *(side * 20 * step for step in range(1, 60) for side in (1, -1))])


@dataclass(frozen=True)
class Amendment:
    """A graph, as `wiring_graph` takes it, with what it has in common with an earlier drawing."""

    sizes: NDArray[np.float64]
    wires: Sequence[Wire]
    ends: Indices
    """(wires, 3): the source, target and net of each."""
    parents: Sequence[int]
    is_frame: NDArray[np.bool_]
    old_boxes: Indices
    """For each box its index in the earlier drawing, or -1. Every frame has one."""
    old_wires: Indices
    """Likewise. A wire has one only if it joins the same boxes with the same value, and neither is pinned."""
    pins: Mapping[int, Point]
    """The centres of boxes that the user has placed."""
    spare: Point
    """Where a new box goes that is joined to nothing."""


def amend(old: Geometry, amendment: Amendment) -> tuple[Geometry, bool]:
    """The new drawing, and whether it is tidy: no wire runs against the flow."""
    drawing = _Drawing(old, amendment)
    drawing.resize()
    drawing.place_new_boxes()
    return drawing.finish()


class _Drawing:
    def __init__(self, old: Geometry, new: Amendment) -> None:
        self._new = new
        self._horizontal = old.horizontal
        self._axes = [1, 0, 3, 2] if old.horizontal else [0, 1, 2, 3]
        self._gap = HORIZONTAL_RANK_GAP if old.horizontal else RANK_GAP
        self._sizes = new.sizes[:, self._axes[:2]]
        self._placed = new.old_boxes >= 0
        self._boxes = np.full((len(new.sizes), 4), np.nan)
        self._boxes[self._placed] = old.boxes[new.old_boxes[self._placed]][:, self._axes]
        self._kept = new.old_wires >= 0
        self._keep_segments(old)
        for box, center in new.pins.items():
            self._put(box, *np.array(center)[self._axes[:2]] - (0, self._sizes[box, 1] / 2))

    def _keep_segments(self, old: Geometry) -> None:
        old_wires = self._new.old_wires[self._kept]
        gone = np.ones(len(old.wire_end), bool)
        gone[old_wires] = False
        branches = np.bincount(old.segment_parent[old.segment_parent >= 0], minlength=len(old.segments))
        alive = np.ones(len(old.segments), bool)
        for segment in old.wire_end[gone].tolist():
            while segment >= 0 and not branches[segment]:
                alive[segment] = False
                segment = old.segment_parent.item(segment)
                branches[segment] -= segment >= 0
        renumbered = np.append(np.cumsum(alive) - 1, -1)  # the extra entry keeps -1 as it is
        nets = np.zeros(old.segment_net.max(initial=0) + 1, np.int64)
        nets[old.segment_net[old.wire_end[old_wires]]] = self._new.ends[self._kept, 2]
        self._segments = old.segments[alive][:, self._axes]
        self._nets = nets[old.segment_net[alive]]
        self._parents = renumbered[old.segment_parent[alive]]
        self._wire_ends = np.full(len(self._kept), -1)
        self._wire_ends[self._kept] = renumbered[old.wire_end[old_wires]]

    def _put(self, box: int, middle: float, top: float) -> None:
        width, height = self._sizes[box]
        self._boxes[box] = middle - width / 2, top, middle + width / 2, top + height
        self._placed[box] = True

    def _solid(self, but: int | None = None) -> NDArray[np.float64]:
        solid = self._placed & ~self._new.is_frame
        if but is not None:
            solid[but] = False
        return self._boxes[solid]

    def _open_band(self, axis: int, start: float, size: float) -> None:
        """Move all that lies beyond `start` by `size`. Frames and wires that reach across it stretch."""
        sides = self._boxes[:, axis::2]
        deciding = sides[:, :1] if axis else sides.mean(axis=1, keepdims=True)
        sides += size * (np.where(self._new.is_frame[:, None], sides, deciding) >= start)
        self._segments[:, axis::2] += size * (self._segments[:, axis::2] >= start)

    def resize(self) -> None:
        extents = self._boxes[:, 2:] - self._boxes[:, :2]
        differs = (np.abs(extents - self._sizes) > 0.5).any(axis=1) & self._placed & ~self._new.is_frame
        for box in np.flatnonzero(differs).tolist():
            left, top, right, bottom = self._boxes[box].tolist()
            wider, taller = self._sizes[box] - extents[box]
            if taller > 0:
                self._open_band(1, bottom, taller)
            self._put(box, (left + right) / 2, top)
            beside = self._boxes[box] + (-6, 1, 6, -1)
            if wider > 0 and (crossed(self._solid(but=box), beside) or crossed(self._segments, beside)):
                self._open_band(0, right, wider / 2)
                self._open_band(0, left, wider / 2)
                self._put(box, (left + right + wider) / 2, top)
            self._enclose(box)

    def place_new_boxes(self) -> None:
        sources, targets, _ = self._new.ends.T
        waiting = {
            box: (sources[targets == box], targets[sources == box]) for box in np.flatnonzero(~self._placed).tolist()
        }
        while waiting:
            joined = (box for box, near in waiting.items() if any(self._placed[side].any() for side in near))
            box = next(joined, next(iter(waiting)))
            above, below = (self._boxes[side[self._placed[side]]] for side in waiting.pop(box))
            self._place(box, above, below)
            self._enclose(box)

    def _place(self, box: int, above: NDArray[np.float64], below: NDArray[np.float64]) -> None:
        width, height = self._sizes[box]
        if len(above):
            source = above[above[:, 3].argmax()]
            middle, top = source[::2].mean(), source[3] + self._gap
            room = below[:, 1].min(initial=np.inf) - source[3]
            if 0 < room < height + 2 * self._gap:
                middle = below[below[:, 1].argmin(), ::2].mean() if len(below) == 1 else middle
                self._open_band(1, source[3] + 1, height + 2 * self._gap - room)
        elif len(below):
            target = below[below[:, 1].argmin()]
            middle, top = target[::2].mean(), target[1] - self._gap - height
        else:
            middle, top = np.array(self._new.spare)[self._axes[:2]] - (0, height / 2)
        spot = np.array([middle - width / 2, top, middle + width / 2, top + height]) + _CLEARANCE * np.array(
            [-1, -1, 1, 1]
        )
        boxes, segments = (
            each[(each[:, 1::2].max(axis=1) > spot[1]) & (each[:, 1::2].min(axis=1) < spot[3])]
            for each in (self._solid(), self._segments)
        )
        beyond = [boxes[:, 2].max(initial=spot[0]) - spot[0]]
        free = [step for step in (*_SIDESTEPS.tolist(), *beyond) if not crossed(boxes, spot + step * _SIDEWAYS)]
        clear = (step for step in free[:20] if not crossed(segments, spot + step * _SIDEWAYS))
        self._put(box, middle + next(clear, free[0]), top)

    def _enclose(self, box: int) -> None:
        while (frame := self._new.parents[box]) >= 0:
            self._boxes[frame, :2] = np.minimum(self._boxes[frame, :2], self._boxes[box, :2] - _CLEARANCE)
            self._boxes[frame, 2:] = np.maximum(self._boxes[frame, 2:], self._boxes[box, 2:] + _CLEARANCE)
            box = frame

    def _reattach(self) -> None:
        """Put the ends of the remaining wires back on their boxes."""
        sources, targets, nets = self._new.ends[self._kept].T
        source_of_net = np.zeros(self._new.ends[:, 2].max(initial=0) + 1, np.int64)
        source_of_net[nets] = sources
        roots = np.flatnonzero(self._parents < 0)
        for segments, boxes, x, side in (
            (roots, source_of_net[self._nets[roots]], 0, 3),
            (self._wire_ends[self._kept], targets, 2, 1),
        ):
            self._segments[segments, x] = np.clip(
                self._segments[segments, x], self._boxes[boxes, 0], self._boxes[boxes, 2]
            )
            self._segments[segments, x + 1] = self._boxes[boxes, side]

    def finish(self) -> tuple[Geometry, bool]:
        self._reattach()
        lanes = Lanes(self._solid(), self._segments, self._gap)
        roots = self._parents < 0
        nets: list[int] = []
        parents: list[int] = []
        count, tidy = len(self._segments), True
        starts: dict[int, float] = {}
        for index in np.flatnonzero(~self._kept).tolist():
            wire = self._new.wires[index]
            source, target = self._boxes[wire.source], self._boxes[wire.target]
            if wire.net not in starts:
                shared = self._segments[roots & (self._nets == wire.net), 0]
                starts[wire.net] = shared[0] if len(shared) else lanes.port(source, 3, target[::2].mean())
            start = starts[wire.net]
            pieces = lanes.route((start, source[3]), (lanes.port(target, 1, start), target[1]))
            parents += [-1, *range(count, count + pieces - 1)]
            nets += [wire.net] * pieces
            count += pieces
            self._wire_ends[index] = count - 1
            tidy = tidy and target[1] > source[3]
        geometry = Geometry(
            self._boxes[:, self._axes],
            lanes.segments()[:, self._axes],
            np.append(self._nets, nets).astype(np.int64),
            np.append(self._parents, parents).astype(np.int64),
            self._wire_ends,
            self._horizontal,
        )
        return geometry, bool(tidy)
