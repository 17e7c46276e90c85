"""Boxes and wires with their places, and finding them by position."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netwright.analysis.groups import Group
from netwright.graph import Node, Value
from netwright.layout import Geometry, LayoutCache, Wire, layered_layout, wiring_graph
from netwright.progress import Progress
from netwright.ui.diagram.contents import Contents, Edge, Subject
from netwright.ui.diagram.faces import ROW_HEIGHT, TITLE_HEIGHT, Look, Row, Terminal

Item = Node | Value | Group | Edge
"""What can be selected."""

Indices = NDArray[np.int64]


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, corners: NDArray[np.float64]) -> Area:
        points = corners.reshape(-1, 2)
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def center(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, margin: float) -> Area:
        return Area(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)


class Extents:
    """Rectangles in columns, so that a test of 100,000 against an area takes a tenth of a millisecond."""

    def __init__(self, corners: NDArray[np.float64]) -> None:
        x0, y0, x1, y1 = corners.T
        self._columns = np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)

    def touching(self, area: Area) -> Indices:
        left, top, right, bottom = self._columns
        return np.flatnonzero((top <= area.bottom) & (bottom >= area.top) & (left <= area.right) & (right >= area.left))


_NONE: Indices = np.empty(0, np.int64)


class Marked(NamedTuple):
    """Some of a diagram's boxes and segments."""

    boxes: Indices = _NONE
    segments: Indices = _NONE


class Hit(NamedTuple):
    """What is under a point."""

    item: Item
    box: int = -1
    row: Row | None = None
    on_floor: bool = False
    """It is the empty inside of a frame, not its title."""


def frame_mask(contents: Contents) -> NDArray[np.bool_]:
    frame = Look.FRAME
    return np.array([face.look is frame for face in contents.faces], bool)


def wire_table(contents: Contents) -> Indices:
    """(wires, 3): the source box, the target box and the net of each."""
    return np.fromiter(chain.from_iterable(contents.wires), np.int64).reshape(-1, len(Wire._fields))[:, :3]


class Diagram:
    def __init__(self, contents: Contents, geometry: Geometry) -> None:
        self.contents = contents
        self.geometry = geometry
        self.values = list(contents.net_of)
        """By net."""
        self.is_frame = frame_mask(contents)
        self.box_extents = Extents(geometry.boxes)
        self.segment_extents = Extents(geometry.segments)
        self.wire_at_end = np.full(len(geometry.segments), -1)
        """For each segment, the wire that ends with it, or -1."""
        self.wire_at_end[geometry.wire_end] = np.arange(len(geometry.wire_end))
        self.bounds = Area(*geometry.bounds())

    @classmethod
    def laid_out(cls, contents: Contents, horizontal: bool, cache: LayoutCache | None, progress: Progress) -> Diagram:
        graph = wiring_graph([face.size for face in contents.faces], contents.wires, contents.parents)
        diagram = cls(contents, layered_layout(graph, horizontal=horizontal, cache=cache, progress=progress))
        diagram.wire_table = wire_table(contents)  # here, on the worker's thread, and not at the first click
        return diagram

    @cached_property
    def wire_table(self) -> Indices:
        return wire_table(self.contents)

    @property
    def wire_ends(self) -> Indices:
        """(wires, 2): the source and target box of each."""
        return self.wire_table[:, :2]

    def area(self, box: int) -> Area:
        return Area(*self.geometry.boxes[box].tolist())

    def entry(self, box: int) -> tuple[float, float]:
        """The middle of the side at which the flow enters a box."""
        area = self.area(box)
        return (area.left, area.center[1]) if self.geometry.horizontal else (area.center[0], area.top)

    def nearest_box(self, x: float, y: float) -> int | None:
        """Frames do not count."""
        solid = np.flatnonzero(~self.is_frame)
        corners = self.geometry.boxes[solid]
        distances = np.abs((corners[:, :2] + corners[:, 2:]) / 2 - (x, y)).sum(axis=1)
        return int(solid[distances.argmin()]) if len(solid) else None

    def item(self, box: int) -> Item:
        subject: Subject = self.contents.subjects[box]
        return subject.values[0] if isinstance(subject, Terminal) else subject

    def boxes_of(self, item: Item) -> list[int]:
        """The boxes that show `item`. A weight or a constant is shown by those that use it."""
        box_of = self.contents.box_of
        if isinstance(item, Edge):
            return []
        if isinstance(item, Value):
            if item in self.contents.terminals_of:
                return self.contents.terminals_of[item]
            if item in self.contents.net_of:
                return []
            near = [item.producer] if item.producer in box_of else item.uses
            return list(dict.fromkeys(box_of[node] for node in near if node in box_of))
        if item in box_of:
            return [box_of[item]]
        return self._holding(item) if isinstance(item, Node) else []

    def _holding(self, node: Node) -> list[int]:
        """The boxes of which a constant node is a row."""
        box_of, value = self.contents.box_of, None if node.inputs or not node.outputs else node.outputs[0]
        return [box_of[user] for user in value.uses if user in box_of] if value else []

    def anchor_of(self, item: Item) -> int | None:
        """The one box to bring into view for `item`."""
        value = item.value if isinstance(item, Edge) else item
        if boxes := self.boxes_of(value):
            return boxes[0]
        return self.contents.box_of.get(value.producer) if isinstance(value, Value) and value.producer else None

    def segments_of(self, item: Item) -> Indices:
        if isinstance(item, Edge):
            wire = self.wire_of(item)
            return np.array([] if wire is None else self.geometry.route(wire), np.int64)
        net = self.contents.net_of.get(item, -1) if isinstance(item, Value) else -1
        return np.flatnonzero(self.geometry.segment_net == net)

    def locate(self, items: Iterable[Item]) -> Marked:
        boxes: list[int] = []
        nets: list[int] = []
        segments = []
        box_of: Mapping[Any, int] = self.contents.box_of
        for item in items:
            if item in box_of:  # the common case, of which a search has thousands
                boxes.append(box_of[item])
                continue
            if isinstance(item, Node):
                boxes += self._holding(item)
                continue
            boxes += self.boxes_of(item)
            if isinstance(item, Edge):
                segments.append(self.segments_of(item))
            elif isinstance(item, Value) and item in self.contents.net_of:
                nets.append(self.contents.net_of[item])
        if nets:
            segments.append(np.flatnonzero(np.isin(self.geometry.segment_net, nets)))
        return Marked(np.unique(np.array(boxes, np.int64)), np.concatenate(segments) if segments else _NONE)

    def segments_into(self, wires: Indices) -> Indices:
        """All the segments of `wires`, each once."""
        parents = self.geometry.segment_parent
        found: set[int] = set()
        for segment in self.geometry.wire_end[wires].tolist():
            while segment >= 0 and segment not in found:
                found.add(segment)
                segment = parents.item(segment)
        return np.fromiter(found, np.int64, len(found))

    def wire_of(self, edge: Edge) -> int | None:
        ends = self.wire_at_end[self.segments_of(edge.value)]
        return next((wire for wire in ends[ends >= 0].tolist() if self.contents.edges[wire] == edge), None)

    def pick(self, x: float, y: float, reach: float) -> Hit | None:
        """A box comes before an edge within `reach`, and that before the innermost frame."""
        under = self.box_extents.touching(Area(x, y, x, y))
        solid = under[~self.is_frame[under]]
        if len(solid):
            box = int(solid[-1])
            rows = self.contents.faces[box].rows
            index = int((y - self.geometry.boxes[box, 1] - TITLE_HEIGHT - 2) // ROW_HEIGHT)
            return Hit(self.item(box), box, rows[index] if 0 <= index < len(rows) else None)
        segment = self._nearest_segment(x, y, reach)
        if segment is not None:
            return Hit(self._edge_through(segment))
        if not len(under):
            return None
        frame = int(under[-1])
        return Hit(self.item(frame), frame, on_floor=y > self.area(frame).top + TITLE_HEIGHT)

    def _nearest_segment(self, x: float, y: float, reach: float) -> int | None:
        near = self.segment_extents.touching(Area(x, y, x, y).grown(reach))[:2000]
        if not len(near):
            return None
        points = self.geometry.sample(near, 24)
        starts, steps = points[:, :-1], np.diff(points, axis=1)
        offsets = np.array([x, y]) - starts
        along = np.clip((offsets * steps).sum(axis=2) / np.maximum((steps * steps).sum(axis=2), 1e-9), 0, 1)
        distances = np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1)
        return int(near[distances.argmin()]) if distances.min() <= reach else None

    def _edge_through(self, segment: int) -> Edge | Value:
        """A trunk that several uses share stands for the value, and so does a wire into a closed group."""
        while self.wire_at_end[segment] < 0:
            following = np.flatnonzero(self.geometry.segment_parent == segment)
            if len(following) != 1:
                return self.values[int(self.geometry.segment_net[segment])]
            segment = int(following[0])
        wire = int(self.wire_at_end[segment])
        edge = self.contents.edges[wire]
        return edge.value if isinstance(self.contents.subjects[self.contents.wires[wire].target], Group) else edge
