"""The layout of one frame by itself, and the memory of those already made."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from threading import Lock

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from netwright.layout.parts import OUTSIDE, Connection, Drawing, Shape
from netwright.layout.siblings import draw_siblings
from netwright.progress import Progress, paced, portion

RANK_GAP = 22.0
HORIZONTAL_RANK_GAP = 90.0
PADDING = 16.0
CACHED_ITEMS = 200_000
"""The boxes and wires that a cache holds, over all its frames."""

Structure = tuple[tuple[Shape, ...], tuple[Connection, ...], tuple[float, float] | None, bool]
"""All that a frame's layout depends on: its children, its wires, its own size (None at the top), and `horizontal`."""


@dataclass(frozen=True)
class Plan:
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
        self._plans: OrderedDict[Structure, Plan] = OrderedDict()
        self._items = 0
        self._lock = Lock()

    def recall(self, structure: Structure) -> Plan | None:
        with self._lock:
            if plan := self._plans.get(structure):
                self._plans.move_to_end(structure)
            return plan

    def remember(self, structure: Structure, plan: Plan) -> None:
        items = len(plan.boxes) + len(plan.wire_end)
        with self._lock:
            if items <= CACHED_ITEMS and self._plans.setdefault(structure, plan) is plan:
                self._items += items
            while self._items > CACHED_ITEMS:
                _, oldest = self._plans.popitem(last=False)
                self._items -= len(oldest.boxes) + len(oldest.wire_end)


def plan_frame(structure: Structure, graph: nx.DiGraph[int], progress: Progress) -> Plan:
    """Draw a frame's children, put the frame around them, and lead the wires that cross it to its border."""
    shapes, wires, size, horizontal = structure
    rank_gap = HORIZONTAL_RANK_GAP if horizontal else RANK_GAP
    drawing = draw_siblings(graph, shapes, wires, rank_gap, portion(progress, 0.0, 0.98))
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

    inlets = _lead_in(drawing, entry_nets, -above) if entry_nets else ()
    outlets = tuple([_lead_out(drawing, wire, height - above) for wire in exit_wires])

    axes, tops = np.array(drawing.x), np.array(drawing.y) + above
    extents = _table([shape[:3] for shape in paced(shapes, progress, 0.98, 0.985)], 3, portion(progress, 0.985, 0.99))
    return Plan(
        Shape(left, right, height, inlets, outlets),
        np.stack([axes - extents[:, 0], tops, axes + extents[:, 1], tops + extents[:, 2]], axis=1),
        axes,
        _table(drawing.segments, 4, portion(progress, 0.99, 1.0)) + np.array([0.0, above, 0.0, above]),
        np.array(drawing.segment_net, dtype=np.int64),
        np.array(drawing.segment_parent, dtype=np.int64),
        np.array(drawing.wire_end, dtype=np.int64),
    )


def _lead_in(drawing: Drawing, ports: dict[int, int], border: float) -> tuple[float, ...]:
    """Start the nets that have `ports` at the frame's top border. Returns the x of each port."""
    inlets = [0.0] * len(ports)
    leads: dict[int, int] = {}
    for segment in range(len(drawing.segments)):
        net = drawing.segment_net[segment]
        if drawing.segment_parent[segment] < 0 and net in ports:
            inlets[ports[net]] = x = drawing.segments[segment][0]
            if net not in leads:
                leads[net] = drawing.draw((x, border, x, 0.0), net, -1) if border else -1
            drawing.segment_parent[segment] = leads[net]
    return tuple(inlets)


def _lead_out(drawing: Drawing, wire: int, border: float) -> float:
    """End a wire at the frame's bottom border. Returns its x there."""
    last = drawing.wire_end[wire]
    _, _, x, y = drawing.segments[last]
    if y < border:
        drawing.wire_end[wire] = drawing.draw((x, y, x, border), drawing.segment_net[last], last)
    return x


def _table(rows: Sequence[tuple[float, ...]], width: int, progress: Progress) -> NDArray[np.float64]:
    """The rows as an array, read in strides so that other threads get their turns."""
    return np.fromiter(chain.from_iterable(paced(rows, progress)), np.float64).reshape(-1, width)
