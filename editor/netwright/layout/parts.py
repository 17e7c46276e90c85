"""The terms that the stages of the layout share. Inside the package, flow is always downward."""

from dataclasses import dataclass, field
from typing import NamedTuple

BOX_GAP = 24.0
LANE_GAP = 10.0

OUTSIDE = -1
"""The source of a wire that enters the frame, or the target of one that leaves. Its port numbers the crossing."""

Connection = tuple[int, int, int, int, int]
"""The fields of a `Wire`, numbered within one frame or part. A plain tuple is several times quicker to make."""

Segment = tuple[float, float, float, float]


class Shape(NamedTuple):
    """A box as its siblings see it. Boxes line up on their axes, which lie `left` from their left edges."""

    left: float
    right: float
    height: float
    inlets: tuple[float, ...] = ()
    """Where wires must enter a frame, from the axis, by target port. A plain box takes them anywhere."""
    outlets: tuple[float, ...] = ()
    """Likewise where they leave, by source port."""


POINT = Shape(0.0, 0.0, 0.0)


class Part(NamedTuple):
    """Boxes that are laid out together. Every wire runs from a lower number to a higher, and nets count from 0."""

    shapes: tuple[Shape, ...]
    wires: tuple[Connection, ...]
    entries: int
    """So many of the first boxes are the points where values come into the frame, in a rank above all others."""
    exits: int
    """So many of the last are the points where values leave it, in a rank below all others."""


@dataclass
class Drawing:
    """Placed boxes, and wires as trees of segments, as in `Geometry`."""

    x: list[float]
    """The axis of each box."""
    y: list[float]
    """The top of each box."""
    wire_end: list[int]
    left: float = 0.0
    right: float = 0.0
    height: float = 0.0
    segments: list[Segment] = field(default_factory=list)
    segment_net: list[int] = field(default_factory=list)
    segment_parent: list[int] = field(default_factory=list)

    def draw(self, segment: Segment, net: int, parent: int) -> int:
        """Add a segment and return its number."""
        self.segments.append(segment)
        self.segment_net.append(net)
        self.segment_parent.append(parent)
        return len(self.segments) - 1
