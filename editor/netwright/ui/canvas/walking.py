"""Where an arrow key leads."""

import numpy as np

from netwright.graph import Value
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Diagram, Indices, Item


def step(diagram: Diagram, start: Item, dx: int, dy: int, came_from: int | None) -> int | None:
    """The next box: along a wire in the direction of flow, or beside this one across it.

    Where wires fork, the way back to `came_from` is taken if it is one of them, and otherwise the straightest.
    """
    along, across = (dx, dy) if diagram.geometry.horizontal else (dy, dx)
    sources, targets = diagram.wire_ends.T
    if isinstance(start, Edge | Value) and not diagram.boxes_of(start):
        wires = diagram.wire_at_end[diagram.segments_of(start)]
        wires = wires[wires >= 0]
        return int((targets if along > 0 else sources)[wires.min()]) if along and len(wires) else None
    box = diagram.anchor_of(start)
    if box is None:
        return None
    if across:
        return _beside(diagram, box, across)
    if diagram.is_frame[box]:
        inside = [each for each, parent in enumerate(diagram.contents.parents) if parent == box]
        return _nearest(diagram, box, np.array(inside, np.int64)) if along > 0 else None
    ahead = targets[sources == box] if along > 0 else sources[targets == box]
    return came_from if came_from is not None and came_from in ahead else _nearest(diagram, box, ahead)


def _centers(diagram: Diagram, boxes: Indices | slice) -> Indices:
    """(n, 2): across the flow, then along it."""
    corners = diagram.geometry.boxes[boxes]
    centers = ((corners[:, :2] + corners[:, 2:]) / 2).astype(np.int64)
    return centers[:, ::-1] if diagram.geometry.horizontal else centers


def _nearest(diagram: Diagram, box: int, candidates: Indices) -> int | None:
    if not len(candidates):
        return None
    offsets = np.abs(_centers(diagram, candidates) - _centers(diagram, np.array([box])))
    return int(candidates[offsets.sum(axis=1).argmin()])


def _beside(diagram: Diagram, box: int, direction: int) -> int | None:
    centers = _centers(diagram, slice(None))
    sideways, lengthways = (centers - centers[box]).T
    candidates = np.flatnonzero((sideways * direction > 10) & (np.abs(lengthways) < 150) & ~diagram.is_frame)
    if not len(candidates):
        return None
    return int(candidates[(np.abs(sideways) + 20 * np.abs(lengthways))[candidates].argmin()])
