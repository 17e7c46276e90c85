"""Lay out each frame by itself, from the innermost outward, and put the results together."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from threading import Lock

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from netwright.layout.geometry import Geometry, join_straight_runs
from netwright.layout.pacing import paced
from netwright.layout.parts import Connection, Shape
from netwright.layout.siblings import OUTSIDE, draw_siblings
from netwright.layout.wiring import Wire
from netwright.progress import Progress, ignore_progress, portion

RANK_GAP = 34.0
HORIZONTAL_RANK_GAP = 90.0
PADDING = 16.0
CACHED_ITEMS = 200_000
"""The boxes and wires that a cache holds, over all its frames."""

TOP = -1
"""The frame of boxes that have none."""

_Structure = tuple[tuple[Shape, ...], tuple[Connection, ...], tuple[float, float] | None, bool]
"""All that a frame's layout depends on: its children, its wires, its own size (None at the top), and `horizontal`."""


@dataclass(frozen=True)
class _Plan:
    """A frame laid out, measured from the top of its axis, with nets and wires by their numbers in the frame."""

    shape: Shape
    boxes: NDArray[np.float64]
    axes: NDArray[np.float64]
    segments: NDArray[np.float64]
    segment_net: NDArray[np.int64]
    segment_parent: NDArray[np.int64]
    wire_end: NDArray[np.int64]


class LayoutCache:
    """Remembers frames by their structure, so that identical or unchanged ones are laid out once.

    It forgets the least recently used, and may be shared between threads.
    """

    def __init__(self) -> None:
        self._plans: OrderedDict[_Structure, _Plan] = OrderedDict()
        self._items = 0
        self._lock = Lock()

    def _recall(self, structure: _Structure) -> _Plan | None:
        with self._lock:
            if plan := self._plans.get(structure):
                self._plans.move_to_end(structure)
            return plan

    def _remember(self, structure: _Structure, plan: _Plan) -> None:
        items = len(plan.boxes) + len(plan.wire_end)
        with self._lock:
            if items <= CACHED_ITEMS and self._plans.setdefault(structure, plan) is plan:
                self._items += items
            while self._items > CACHED_ITEMS:
                _, oldest = self._plans.popitem(last=False)
                self._items -= len(oldest.boxes) + len(oldest.wire_end)


@dataclass
class _Frame:
    """A frame's children, and the stretch of each wire that runs among them."""

    depth: int = 0
    children: list[int] = field(default_factory=list)
    wires: list[Connection] = field(default_factory=list)
    nets: dict[int, int] = field(default_factory=dict)
    """The number here of each net."""
    entries: dict[int, int] = field(default_factory=dict)
    """The port of each net that comes in."""
    exits: dict[int, int] = field(default_factory=dict)
    """The port of each net that goes out."""
    feeds: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each net that starts in another frame: that frame, and its wire that brings the net to the border."""

    def add(self, source: int, target: int, net: int, source_port: int, target_port: int) -> int:
        self.wires.append((source, target, self.nets.setdefault(net, len(self.nets)), source_port, target_port))
        return len(self.wires) - 1


def layered_layout(
    graph: nx.DiGraph[int],
    *,
    horizontal: bool = False,
    cache: LayoutCache | None = None,
    progress: Progress = ignore_progress,
) -> Geometry:
    """Draw a `wiring_graph` from top to bottom, or from left to right. The same graph gives the same geometry.

    No boxes overlap, no wire runs through a box, and no two nets share a stretch.
    """
    sizes: Sequence[tuple[float, float]] = graph.graph["sizes"]
    parents: Sequence[int] = graph.graph["parents"]
    if parents is None:
        parents = [TOP] * len(sizes)
    cache = cache or LayoutCache()
    frames = _nest(parents, portion(progress, 0.0, 0.01))
    last_stretches = _split_wires(graph.graph["wires"], parents, frames, portion(progress, 0.01, 0.05))

    plain = {(w, h): Shape(h / 2, h / 2, w) if horizontal else Shape(w / 2, w / 2, h) for w, h in set(sizes)}
    plans: dict[int, _Plan] = {}
    done, total = 0, max(len(sizes), 1)
    for index, frame in reversed(frames.items()):
        share = portion(progress, 0.05 + 0.9 * done / total, 0.05 + 0.9 * (done + len(frame.children)) / total)
        done += len(frame.children)
        shapes = tuple([plans[box].shape if box in plans else plain[sizes[box]] for box in frame.children])
        structure = shapes, tuple(frame.wires), None if index == TOP else sizes[index], horizontal
        if (plan := cache._recall(structure)) is None:
            plan = _plan(structure, graph if len(frames) == 1 else _sibling_graph(frame), share)
            cache._remember(structure, plan)
        plans[index] = plan
        share(1.0)
    return join_straight_runs(_assemble(frames, plans, last_stretches, horizontal, portion(progress, 0.95, 1.0)))


def _nest(parents: Sequence[int], progress: Progress) -> dict[int, _Frame]:
    """Every frame, each before those inside it."""
    children: dict[int, list[int]] = {TOP: []}
    for box, parent in enumerate(paced(parents, progress)):
        children.setdefault(parent, []).append(box)
    frames = {TOP: _Frame(0, children[TOP])}
    pending = [TOP]
    for outer in pending:
        for box in children[outer]:
            if box in children:
                frames[box] = _Frame(frames[outer].depth + 1, children[box])
                pending.append(box)
    return frames


def _split_wires(
    wires: Sequence[Wire], parents: Sequence[int], frames: dict[int, _Frame], progress: Progress
) -> list[tuple[int, int]]:
    """Give each frame its stretches of the wires. Returns the frame and number of each wire's last stretch."""
    position = {box: at for frame in frames.values() for at, box in enumerate(frame.children)}
    last_stretches = []
    for source, target, net, source_port, target_port in paced(wires, progress):
        here, there = parents[source], parents[target]
        to_enter = []
        while here != there and net not in frames[there].entries:
            if frames[here].depth > frames[there].depth:
                frame = frames[here]
                if net not in frame.exits:
                    frame.exits[net] = len(frame.exits)
                    leaving = frame.add(position[source], OUTSIDE, net, source_port, frame.exits[net])
                    frames[parents[here]].feeds[net] = here, leaving
                source, source_port, here = here, frame.exits[net], parents[here]
            else:
                to_enter.append(there)
                there = parents[there]
        frame = frames[there]
        start, port = (position[source], source_port) if here == there else (OUTSIDE, frame.entries[net])
        for index in reversed(to_enter):
            inner = frames[index]
            inner.entries[net] = len(inner.entries)
            inner.feeds[net] = there, frame.add(start, position[index], net, port, inner.entries[net])
            there, frame, start, port = index, inner, OUTSIDE, inner.entries[net]
        last_stretches.append((there, frame.add(start, position[target], net, port, target_port)))
    return last_stretches


def _sibling_graph(frame: _Frame) -> nx.DiGraph[int]:
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(frame.children)))
    graph.add_edges_from(wire[:2] for wire in frame.wires)
    return graph


def _plan(structure: _Structure, graph: nx.DiGraph[int], progress: Progress) -> _Plan:
    """Draw a frame's children, put the frame around them, and lead the wires that cross it to its border."""
    shapes, wires, size, horizontal = structure
    drawing = draw_siblings(graph, shapes, wires, HORIZONTAL_RANK_GAP if horizontal else RANK_GAP, progress)
    entry_nets = {net: port for source, _, net, port, _ in wires if source == OUTSIDE}
    exit_wires = [number for number, wire in enumerate(wires) if wire[1] == OUTSIDE]

    left, right, above, height = -drawing.left, drawing.right, 0.0, drawing.height
    if size is not None:
        least_width, title = size
        left, right = left + PADDING, right + PADDING
        above = max(PADDING - min(drawing.y), 0.0)  # the gaps next to entries and exits count as padding
        height = above + max(
            height, max(y + shape.height for y, shape in zip(drawing.y, shapes, strict=True)) + PADDING
        )
        if horizontal:
            left, height = left + title, max(height, least_width)
        else:
            spare = max(least_width - left - right, 0.0) / 2
            left, right, above, height = left + spare, right + spare, above + title, height + title

    inlets = [0.0] * len(entry_nets)
    if entry_nets:
        leads: dict[int, int] = {}
        for segment in range(len(drawing.segments)):
            net = drawing.segment_net[segment]
            if drawing.segment_parent[segment] < 0 and net in entry_nets:
                inlets[entry_nets[net]] = x = drawing.segments[segment][0]
                if net not in leads:
                    leads[net] = drawing.draw((x, -above, x, 0.0), net, -1) if above else -1
                drawing.segment_parent[segment] = leads[net]
    outlets = []
    for wire in exit_wires:
        _, _, x, y = drawing.segments[drawing.wire_end[wire]]
        outlets.append(x)
        if y < height - above:
            drawing.wire_end[wire] = drawing.draw((x, y, x, height - above), wires[wire][2], drawing.wire_end[wire])

    axes, tops = np.array(drawing.x), np.array(drawing.y) + above
    extents = _table([shape[:3] for shape in shapes], 3)
    return _Plan(
        Shape(left, right, height, tuple(inlets), tuple(outlets)),
        np.stack([axes - extents[:, 0], tops, axes + extents[:, 1], tops + extents[:, 2]], axis=1),
        axes,
        _table(drawing.segments, 4) + np.array([0.0, above, 0.0, above]),
        np.array(drawing.segment_net, dtype=np.int64),
        np.array(drawing.segment_parent, dtype=np.int64),
        np.array(drawing.wire_end, dtype=np.int64),
    )


def _table(rows: Sequence[tuple[float, ...]], width: int) -> NDArray[np.float64]:
    """The rows as an array, read in strides so that other threads get their turns."""
    return np.fromiter(chain.from_iterable(paced(rows, ignore_progress)), np.float64).reshape(-1, width)


def _assemble(
    frames: dict[int, _Frame],
    plans: dict[int, _Plan],
    last_stretches: list[tuple[int, int]],
    horizontal: bool,
    progress: Progress,
) -> Geometry:
    """Move each frame's plan to its place, and join the stretches of each net across the borders."""
    ends: dict[int, list[int]] = {}
    count = 0
    for index in frames:
        ends[index] = (plans[index].wire_end + count).tolist()
        count += len(plans[index].segments)

    boxes = np.empty((sum(len(frame.children) for frame in frames.values()), 4))
    axes = np.empty(len(boxes))
    segments, nets, parents = [], [], []
    count = 0
    for done, (index, frame) in enumerate(frames.items()):
        progress(done / len(frames))
        plan = plans[index]
        x, y = (plan.shape.left, 0.0) if index == TOP else (axes[index], boxes[index, 1])
        shift, children = np.array([x, y, x, y]), np.array(frame.children, dtype=np.int64)
        boxes[children], axes[children] = plan.boxes + shift, plan.axes + x
        feeds = np.full(len(frame.nets), -1)
        for net, (other, wire) in frame.feeds.items():
            feeds[frame.nets[net]] = ends[other][wire]
        segments.append(plan.segments + shift)
        nets.append(np.array(list(frame.nets), dtype=np.int64)[plan.segment_net])
        parents.append(np.where(plan.segment_parent < 0, feeds[plan.segment_net], plan.segment_parent + count))
        count += len(plan.segments)

    sides = [1, 0, 3, 2] if horizontal else [0, 1, 2, 3]
    return Geometry(
        boxes.take(sides, axis=1),
        np.concatenate(segments).take(sides, axis=1),
        np.concatenate(nets),
        np.concatenate(parents),
        np.array([ends[index][wire] for index, wire in last_stretches], dtype=np.int64),
        horizontal,
    )
