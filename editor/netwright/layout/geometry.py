"""What the layout returns: boxes and curves, in arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Geometry:
    """A drawn graph. Each net is a tree of segments, so a trunk that several wires share is stored once."""

    boxes: NDArray[np.float64]
    """(n, 4): left, top, right, bottom."""
    segments: NDArray[np.float64]
    """(m, 4): x0, y0, x1, y1 in the direction of flow, drawn as the cubic (x0, y0) (x0, ym) (x1, ym) (x1, y1).

    ym is the mid height. The axes swap when `horizontal`.
    """
    segment_net: NDArray[np.int64]
    segment_parent: NDArray[np.int64]
    """The segment that ends where this one starts, or -1 at the source box."""
    wire_end: NDArray[np.int64]
    """The last segment of each wire, which no other wire uses. It ends on the target's top (or left) edge."""
    horizontal: bool

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of all boxes and segments; zeros when there are none."""
        if not len(self.boxes):
            return 0.0, 0.0, 0.0, 0.0
        corners = np.concatenate([self.boxes, self.segments])
        xs, ys = corners[:, 0::2], corners[:, 1::2]
        return float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max())

    def route(self, wire: int) -> list[int]:
        """The segments of a wire, from its source to its target."""
        route = []
        segment = self.wire_end.item(wire)
        while segment >= 0:
            route.append(segment)
            segment = self.segment_parent.item(segment)
        return route[::-1]

    def sample(self, segments: NDArray[np.int64], steps: int) -> NDArray[np.float64]:
        """(k, steps + 1, 2) points along the given segments as they are drawn."""
        t = np.linspace(0.0, 1.0, steps + 1)
        across, along = t * t * (3 - 2 * t), t * (1.5 - 1.5 * t + t * t)
        share = np.stack([along, across] if self.horizontal else [across, along], axis=1)
        ends = self.segments[segments]
        start, end = ends[:, None, :2], ends[:, None, 2:]
        points: NDArray[np.float64] = start + (end - start) * share
        return points


def join_straight_runs(drawn: Geometry) -> Geometry:
    """The same picture, with one segment for each straight run from which nothing branches."""
    segments, parent = drawn.segments, drawn.segment_parent
    across = int(drawn.horizontal)
    straight = segments[:, across] == segments[:, across + 2]
    children = np.bincount(parent[parent >= 0], minlength=len(parent))
    continues = (parent >= 0) & straight & straight[parent] & (children[parent] == 1)

    first = np.where(continues, parent, np.arange(len(parent)))
    while not np.array_equal(further := first[first], first):
        first = further
    last = np.ones(len(parent), dtype=bool)
    last[parent[continues]] = False
    first = first[last]
    renumbered = np.append(np.cumsum(last) - 1, -1)  # the extra entry keeps -1 as it is
    return Geometry(
        drawn.boxes,
        np.hstack([segments[first, :2], segments[last, 2:]]),
        drawn.segment_net[last],
        renumbered[parent[first]],
        renumbered[drawn.wire_end],
        drawn.horizontal,
    )
